#include "reference.hpp"

namespace test {
namespace {

WEFT_LINALG_SUITE(factorizations);

/// A lower triangle that is far from singular. It is the factor of its product with its transpose.
grid random_factor(std::size_t n, unsigned seed) {
    const grid noise = grid::random(n, n, seed);
    return grid::of(n, n, [&](auto i, auto j) {
        return j > i ? 0 : i == j ? 2 + noise(i, j) : noise(i, j) / 16;
    });
}

double log_determinant_of(const grid& triangle) {
    double sum = 0;
    for (std::size_t k = 0; k < triangle.rows; ++k)
        sum += std::log(triangle(k, k));
    return sum;
}

template <class T>
double log_tolerance(std::size_t n) {
    return 40 * std::numeric_limits<T>::epsilon() * static_cast<double>(n);
}

/// Solves for a vector in place, and for a matrix.
template <class Setting, class Factors>
void expect_solves(const Factors& factors, const grid& a, layout order) {
    const grid b = grid::random(a.rows, 1, 5), several = grid::random(a.rows, 7, 6);
    on_device<Setting> x(b), sides(several, order), solutions(grid{a.rows, 7}, order);
    factors.solve(x.vector(), x.vector());
    factors.solve(sides.view(), solutions.view());
    EXPECT_TRUE(solves<real_of<Setting>>(a, x.read(), b));
    EXPECT_TRUE(solves<real_of<Setting>>(a, solutions.read(), several));
    EXPECT_EQ(sides.read(), several);
}

TYPED_TEST(factorizations, are_native_except_on_vulkan) {
    using system = typename TypeParam::system;
    EXPECT_EQ(flags<TypeParam>().native_factorizations, system::name != "vulkan");
    EXPECT_EQ(flags<TypeParam>().native_factorizations,
              (std::same_as<la::detail::factoring_system<system>, system>));
}

TYPED_TEST(factorizations, cholesky_finds_the_factor_from_the_lower_triangle) {
    using real = real_of<TypeParam>;
    for (const std::size_t n : {0, 1, 5, 150})
        for (const layout order : layouts) {
            const grid l = random_factor(n, 1), a = l * l.transposed();
            on_device<TypeParam> own(
                grid::of(n, n, [&](auto i, auto j) { return j > i ? not_a_number : a(i, j); }),
                order);
            const la::cholesky factors(own.view());
            expect_solves<TypeParam>(factors, a, order);
            EXPECT_NEAR(factors.log_determinant(), 2 * log_determinant_of(l),
                        log_tolerance<real>(n));
            factors.factor(own.view());
            EXPECT_TRUE(is_close<real>(own.read(), l, grid::filled(n, n, 1)));
        }
}

TYPED_TEST(factorizations, lu_pivots_and_gives_the_sign) {
    for (const std::size_t n : {0, 1, 2, 5, 150})
        for (const layout order : layouts) {
            const grid l = random_factor(n, 1), u = random_factor(n, 2).transposed();
            const grid reversal =
                grid::of(n, n, [&](auto i, auto j) { return i + j + 1 == n ? -1 : 0; });
            const grid a = reversal * l * u;
            const la::lu factors(on_device<TypeParam>(a, order).view());
            expect_solves<TypeParam>(factors, a, order);
            EXPECT_NEAR(factors.log_determinant(), log_determinant_of(l) + log_determinant_of(u),
                        log_tolerance<real_of<TypeParam>>(n));
            EXPECT_EQ(factors.determinant_sign(), (n + n / 2) % 2 == 0 ? 1 : -1);
        }
}

TYPED_TEST(factorizations, qr_solves_square_systems_and_least_squares) {
    using real = real_of<TypeParam>;
    for (const std::size_t n : {0, 1, 5, 150}) {
        const grid l = random_factor(n, 1);
        const la::qr factors(on_device<TypeParam>(l).view());
        expect_solves<TypeParam>(factors, l, layout::column_major);
        EXPECT_NEAR(factors.log_determinant(), log_determinant_of(l), log_tolerance<real>(n));
    }
    for (const layout order : layouts) {
        const grid a = grid::random(700, 70, 1), b = grid::random(700, 3, 2),
                   gram = a.transposed() * a;
        on_device<TypeParam> sides(b, order), x(grid{70, 3}, order), r(grid{70, 70}, order);
        const la::qr factors(on_device<TypeParam>(a, order).view());
        factors.solve(sides.view(), x.view());
        EXPECT_TRUE(solves<real>(gram, x.read(), a.transposed() * b));
        factors.factor(r.view());
        EXPECT_TRUE(solves<real>(r.read().transposed(), r.read(), gram));
        EXPECT_EQ(r.read()(69, 68), 0);
    }
}

TYPED_TEST(factorizations, cholesky_takes_a_batch) {
    using real = real_of<TypeParam>;
    for (const auto& [count, n] : {std::pair(1u, 3u), {203u, 6u}, {3u, 70u}, {70'000u, 2u}}) {
        std::vector<grid> l, a, b;
        for (unsigned k = 0; k < count; ++k) {
            l.push_back(k < 211 ? random_factor(n, k) : l[k % 211]);
            a.push_back(l[k] * l[k].transposed());
            b.push_back(k < 211 ? grid::random(n, 2, k) : b[k % 211]);
        }
        batch_on_device<TypeParam> own(a), x(b, layout::row_major);
        const la::batched_cholesky factors(own.view());
        factors.solve(x.view(), x.view());
        factors.factor(own.view());
        const std::vector<double> logs = factors.log_determinants();
        ASSERT_EQ(logs.size(), count);
        for (const unsigned k : {0u, count / 2, count - 1}) {
            EXPECT_TRUE(solves<real>(a[k], x.read(k), b[k]));
            EXPECT_TRUE(is_close<real>(own.read(k), l[k], grid::filled(n, n, 1)));
            EXPECT_NEAR(logs[k], 2 * log_determinant_of(l[k]), log_tolerance<real>(n));
        }
    }
}

TYPED_TEST(factorizations, a_breakdown_is_named_and_leaves_the_input) {
    const grid counting{3, 3, {1, 2, 3, 4, 5, 6, 7, 8, 9}}, saddle{2, 2, {1, 2, 2, 1}},
        fine{2, 2, {2, 1, 1, 2}};
    on_device<TypeParam> flat(counting), indefinite(saddle), zeros(grid{2, 2}),
        hole(grid{2, 2, {1, 0, not_a_number, 1}});
    EXPECT_TRUE(throws<la::singular_matrix>("lu: the matrix is singular: column 2",
                                            [&] { la::lu{flat.view()}; }));
    EXPECT_TRUE(throws<la::singular_matrix>("qr: the matrix is singular: column 2",
                                            [&] { la::qr{flat.view()}; }));
    EXPECT_TRUE(throws<la::not_positive_definite>("not positive definite: the pivot of row 1",
                                                  [&] { la::cholesky{indefinite.view()}; }));
    EXPECT_EQ(flat.read(), counting);
    EXPECT_EQ(indefinite.read(), saddle);
    for (auto* const staged : {&zeros, &hole}) {
        SCOPED_TRACE(staged == &zeros ? "zeros" : "a NaN");
        const auto a = staged->view();
        EXPECT_THROW(la::lu{a}, la::singular_matrix);
        EXPECT_THROW(la::qr{a}, la::singular_matrix);
        EXPECT_THROW(la::cholesky{a}, la::not_positive_definite);
    }
    batch_on_device<TypeParam> mixed({fine, fine, saddle, saddle});
    EXPECT_TRUE(throws<la::not_positive_definite>("matrix 2 is not",
                                                  [&] { la::batched_cholesky{mixed.view()}; }));
    EXPECT_EQ(mixed.read(0), fine);
}

TYPED_TEST(factorizations, dependent_columns_are_found_through_rounding) {
    for (unsigned seed = 0; seed < 10; ++seed) {
        grid a = grid::random(40, 6, seed);
        for (std::size_t i = 0; i < a.rows; ++i)
            a(i, 4) = a(i, 1) / 3 + a(i, 2) / 7;
        on_device<TypeParam> design(a), gram(a.transposed() * a);
        EXPECT_TRUE(throws<la::singular_matrix>("column 4", [&] { la::qr{design.view()}; }));
        EXPECT_TRUE(throws<la::not_positive_definite>("row 4", [&] { la::cholesky{gram.view()}; }));
        EXPECT_THROW(la::lu{gram.view()}, la::singular_matrix);
    }
}

TYPED_TEST(factorizations, a_small_difference_of_large_columns_is_dependent) {
    for (unsigned seed = 0; seed < 10; ++seed) {
        const grid noise = grid::random(100, 2, seed);
        grid a = grid::of(100, 3, [&](auto i, auto j) {
            const double before = std::round(500 + 200 * noise(i, 0)),
                         gain = std::round(9 * noise(i, 1));
            return j == 0 ? before : j == 1 ? before + gain : gain;
        });
        on_device<TypeParam> design(a), gram(a.transposed() * a * 0.1);
        EXPECT_TRUE(throws<la::singular_matrix>("column 2", [&] { la::qr{design.view()}; }));
        EXPECT_TRUE(throws<la::not_positive_definite>("row 2", [&] { la::cholesky{gram.view()}; }));
        EXPECT_TRUE(throws<la::singular_matrix>("column 2", [&] { la::lu{gram.view()}; }));
        a(0, 2) += 1;
        EXPECT_NO_THROW(la::qr{on_device<TypeParam>(a).view()});
    }
}

TYPED_TEST(factorizations, qr_takes_a_million_rows) {
    const grid a = grid::random(1'000'000, 2, 1), wanted{2, 2, {3, 1, -2, 0}};
    on_device<TypeParam> x(grid{2, 2});
    la::qr(on_device<TypeParam>(a).view()).solve(on_device<TypeParam>(a * wanted).view(), x.view());
    EXPECT_TRUE(is_close<real_of<TypeParam>>(x.read(), wanted, grid::filled(2, 2, 100)));
}

TYPED_TEST(factorizations, qr_takes_a_tall_matrix_with_many_columns_and_empty_rows) {
    const grid noise = grid::random(17'000, 66, 1), wanted = grid::random(66, 2, 2);
    const grid a = grid::of(
        noise.rows, 66, [&](auto i, auto j) { return i < 9000 && j % 2 == 1 ? 0 : noise(i, j); });
    on_device<TypeParam> x(grid{66, 2});
    la::qr(on_device<TypeParam>(a).view()).solve(on_device<TypeParam>(a * wanted).view(), x.view());
    EXPECT_TRUE(is_close<real_of<TypeParam>>(x.read(), wanted, grid::filled(66, 2, 10)));
}

#if WEFT_HAS_CUDA
TYPED_TEST(factorizations, the_limit_of_cusolver_is_named) {
    constexpr std::size_t n = 46'341; // the least whose square passes the limit
    const auto never_read = [](std::size_t rows, std::size_t columns) {
        return la::matrix_view(
            weft::pointer<weft::cuda, real_of<TypeParam>>(nullptr, rows * columns), rows, columns);
    };
    const auto expect_refusal = [](const auto& call) {
        EXPECT_TRUE(throws<weft::invalid_argument>("at most 2147483647 elements", call));
    };
    expect_refusal([&] { la::cholesky{never_read(n, n)}; });
    expect_refusal([&] { la::lu{never_read(n, n)}; });
    expect_refusal([&] { la::qr{never_read(n, n)}; });
    on_device<TypeParam> small(grid{2, 2, {2, 1, 1, 2}});
    const auto sides = never_read(2, std::size_t{1} << 30);
    expect_refusal([&] { la::lu(small.view()).solve(sides, sides); });
    expect_refusal([&] { la::qr(small.view()).solve(sides, sides); });
}
#endif

TYPED_TEST(factorizations, units_do_not_make_a_matrix_singular) {
    const grid units{2, 2, {0x1p20, 0, 0, 0x1p-40}}, a{2, 2, {2, 1, 1, 2}};
    const double log_units = std::log(0x1p-20), log_a = std::log(3);
    on_device<TypeParam> columns(a * units), rows(units * a), both(units * a * units);
    EXPECT_NEAR(la::qr(columns.view()).log_determinant(), log_a + log_units, 1e-5);
    EXPECT_NEAR(la::lu(columns.view()).log_determinant(), log_a + log_units, 1e-5);
    EXPECT_NEAR(la::lu(rows.view()).log_determinant(), log_a + log_units, 1e-5);
    EXPECT_NEAR(la::cholesky(both.view()).log_determinant(), log_a + 2 * log_units, 1e-5);
}

TYPED_TEST(factorizations, wrong_shapes_are_named) {
    using weft::invalid_argument;
    on_device<TypeParam> wide(grid::random(2, 3, 1)), square(grid{2, 2, {2, 1, 1, 2}});
    column_of<TypeParam> two(2, 1), three(3, 1);
    EXPECT_TRUE(
        throws<invalid_argument>("must be square, not 2 x 3", [&] { la::cholesky{wide.view()}; }));
    EXPECT_TRUE(
        throws<invalid_argument>("must be square, not 2 x 3", [&] { la::lu{wide.view()}; }));
    EXPECT_TRUE(throws<invalid_argument>("as many rows as columns", [&] { la::qr{wide.view()}; }));
    EXPECT_TRUE(throws<invalid_argument>("takes one matrix",
                                         [&] { la::cholesky{la::batch_view(two, 2, 1, 1)}; }));
    EXPECT_TRUE(throws<invalid_argument>("2 x 2 times 2 x 1 does not give 3 x 1",
                                         [&] { la::lu(square.view()).solve(three, two); }));
    EXPECT_TRUE(throws<invalid_argument>("wrong shapes",
                                         [&] { la::cholesky(square.view()).factor(wide.view()); }));
    EXPECT_EQ(weft::to_vector(two), std::vector<real_of<TypeParam>>(2, 1));
}

} // namespace
} // namespace test
