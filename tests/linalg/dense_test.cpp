#include "reference.hpp"

#include <array>
#include <thread>

namespace test {
namespace {

WEFT_LINALG_SUITE(dense);

TYPED_TEST(dense, vectors_match_the_textbook) {
    using real = real_of<TypeParam>;
    EXPECT_TRUE(flags<TypeParam>().dense_linear_algebra);
    for (const std::size_t n : {0, 1, 33, 100'003}) {
        const grid x = grid::random(n, 1, 1), y = grid::random(n, 1, 2);
        on_device<TypeParam> own_x(x), own_y(y);
        const auto number = [](double value) { return grid::filled(1, 1, value); };
        EXPECT_TRUE(is_close<real>(number(la::dot(own_x.vector(), own_y.vector())),
                                   x.transposed() * y,
                                   x.magnitudes().transposed() * y.magnitudes()));
        const grid square = x.transposed() * x;
        EXPECT_TRUE(
            is_close<real>(number(std::pow(la::norm(own_x.vector()), 2)), square, square * 4));

        la::scale(-2, own_x.vector());
        EXPECT_EQ(own_x.read(), x * -2);
        la::axpy(0.25, own_x.vector(), own_y.vector());
        EXPECT_TRUE(is_close<real>(own_y.read(), y.plus(x, -0.5), grid::filled(n, 1, 1)));
        la::axpy(1, own_x.vector(), own_x.vector());
        EXPECT_EQ(own_x.read(), x * -4);
    }
}

TYPED_TEST(dense, the_norm_survives_squares_out_of_range) {
    using limits = std::numeric_limits<real_of<TypeParam>>;
    for (const auto unit : {limits::max() / 8, limits::min() * 8}) {
        const column_of<TypeParam> x{3 * unit, 0, -4 * unit};
        EXPECT_NEAR(la::norm(x) / unit, 5, 1e-5);
    }
    EXPECT_EQ(la::norm(column_of<TypeParam>(5, 0)), 0);
    EXPECT_TRUE(std::isnan(la::norm(column_of<TypeParam>{1, limits::quiet_NaN()})));
}

template <class Setting>
void expect_product(std::size_t m, std::size_t n, std::size_t k, std::array<layout, 3> order,
                    double beta) {
    SCOPED_TRACE(testing::Message() << m << " x " << n << " x " << k << ", layouts "
                                    << int(order[0]) << int(order[1]) << int(order[2]));
    const grid a = grid::random(m, k, 1), b = grid::random(k, n, 2), c = grid::random(m, n, 3);
    on_device<Setting> left(a, order[0]), right(b, order[1]),
        result(beta == 0 ? grid::filled(m, n, not_a_number) : c, order[2]);
    la::gemm(1.5, left.view(), right.view(), static_cast<real_of<Setting>>(beta), result.view());
    EXPECT_TRUE(is_close<real_of<Setting>>(result.read(), (a * b * 1.5).plus(c, beta),
                                           (a.magnitudes() * b.magnitudes()).plus(c.magnitudes())));
}

TYPED_TEST(dense, gemm_takes_any_shape_in_any_layout) {
    const std::array<std::size_t, 3> shapes[] = {
        {0, 3, 2},   {3, 0, 2},    {3, 2, 0},   {1, 1, 1},      {5, 7, 3},
        {1, 300, 9}, {300, 1, 70}, {32, 33, 8}, {129, 131, 75}, {9, 11, 5000}};
    for (const auto [m, n, k] : shapes)
        for (unsigned mix = 0; mix < 8; ++mix)
            expect_product<TypeParam>(m, n, k,
                                      {layouts[mix & 1], layouts[mix >> 1 & 1], layouts[mix >> 2]},
                                      mix % 3 == 0 ? 0 : -0.5);
}

TYPED_TEST(dense, gemv_takes_tall_and_wide_matrices_and_their_transposes) {
    for (const auto& [m, n] : {std::pair(1, 1), {257, 130}, {200'003, 3}, {3, 200'003}}) {
        const grid a = grid::random(m, n, 1), x = grid::random(n, 1, 2), y = grid::random(m, 1, 3);
        on_device<TypeParam> straight(a), turned(a.transposed()), own_x(x);
        for (const auto& matrix : {straight.view(), turned.view().transposed()}) {
            on_device<TypeParam> own_y(y);
            la::gemv(2, matrix, own_x.vector(), 1, own_y.vector());
            EXPECT_TRUE(
                is_close<real_of<TypeParam>>(own_y.read(), y.plus(a * x, 2),
                                             y.magnitudes().plus(a.magnitudes() * x.magnitudes())));
        }
    }
}

TYPED_TEST(dense, what_counts_for_nothing_is_not_read) {
    const grid holes = grid::filled(4, 4, not_a_number), c = grid::random(4, 4, 1);
    on_device<TypeParam> unknown(holes), result(c), x(grid::filled(4, 1, not_a_number)),
        y(grid::filled(4, 1, 1));
    la::gemm(0, unknown.view(), unknown.view(), 2, result.view());
    EXPECT_EQ(result.read(), c * 2);
    la::axpy(0, x.vector(), y.vector());
    EXPECT_EQ(y.read(), grid::filled(4, 1, 1));
    la::axpy(-1, x.vector(), x.vector()); // no factor is zero here
    EXPECT_TRUE(std::isnan(x.read()(0, 0)));
    la::scale(0, x.vector());
    EXPECT_EQ(x.read(), grid::filled(4, 1, 0));
}

TYPED_TEST(dense, batches_multiply_matrix_by_matrix) {
    EXPECT_TRUE(flags<TypeParam>().batched_linear_algebra);
    for (const auto [count, m, n, k] : {std::array<unsigned, 4>{1, 2, 3, 4},
                                        {301, 3, 4, 5},
                                        {7, 6, 1, 300},
                                        {5, 33, 20, 140},
                                        {2, 70, 80, 90}})
        for (const layout order : layouts) {
            std::vector<grid> a, b;
            for (unsigned i = 0; i < count; ++i) {
                a.push_back(grid::random(k, m, i));
                b.push_back(grid::random(k, n, count + i));
            }
            batch_on_device<TypeParam> left(a), right(b, order),
                result(std::vector(count, grid{m, n}), order);
            la::gemm(1, left.view().transposed(), right.view(), 0, result.view());
            la::gemm(1, left.view()[0].transposed(), right.view(), -1, result.view());
            for (const unsigned i : {0u, count / 2, count - 1})
                EXPECT_TRUE(is_close<real_of<TypeParam>>(result.read(i),
                                                         a[0].plus(a[i], -1).transposed() * b[i],
                                                         grid::filled(m, n, k)));
        }
}

TYPED_TEST(dense, triangular_solve_reads_only_its_triangle) {
    using enum la::triangle;
    for (const auto& [n, sides] : {std::pair(0, 2), {1, 1}, {32, 3}, {33, 1}, {150, 131}})
        for (const la::triangle part : {lower, upper, unit_lower, unit_upper})
            for (unsigned mix = 0; mix < 4; ++mix) {
                const bool is_lower = part == lower || part == unit_lower,
                           is_unit = part >= unit_lower;
                const grid noise = grid::random(n, n, 1), b = grid::random(n, sides, 2);
                const auto with = [&](double outside, double unit) {
                    return grid::of(noise.rows, noise.rows, [&](auto i, auto j) {
                        if (i == j) return is_unit ? unit : 2 + noise(i, j);
                        return (j < i) == is_lower ? noise(i, j) / 8 : outside;
                    });
                };
                on_device<TypeParam> a(with(not_a_number, 0), layouts[mix & 1]),
                    x(b, layouts[mix >> 1]);
                la::triangular_solve(a.view(), part, x.view());
                EXPECT_TRUE(solves<real_of<TypeParam>>(with(0, 1), x.read(), b))
                    << int(part) << ", " << mix;
            }
}

TYPED_TEST(dense, a_prepared_matrix_keeps_its_elements) {
    using real = real_of<TypeParam>;
    using matrix = la::dense_matrix<typename TypeParam::system, real>;
    EXPECT_TRUE(flags<TypeParam>().prepared_dense_matrices);
    const grid a = grid::random(301, 5, 1);
    const std::vector<real> host(a.by_rows.begin(), a.by_rows.end());
    matrix first(host, 301, 5, layout::row_major), gram(5, 5);
    const matrix kept = std::move(first);
    EXPECT_EQ(kept.view().stride() * sizeof(real) % 128, 0u);
    EXPECT_EQ(la::to_vector(kept, layout::row_major), host);
    for (int call = 0; call < 2; ++call)
        la::gemm(0.5, kept.transposed(), kept, 1, gram);

    staged<weft::cpu, real> back(grid{5, 5}, layout::row_major);
    la::copy(la::dense_matrix(gram.view()), back.view());
    EXPECT_TRUE(is_close<real>(back.read(), a.transposed() * a, grid::filled(5, 5, 100)));
}

TYPED_TEST(dense, a_line_of_a_matrix_is_a_vector) {
    const grid a{2, 3, {1, 2, 3, 4, 5, 6}};
    on_device<TypeParam> by_columns(a), by_rows(a, layout::row_major);
    EXPECT_EQ(la::dot(by_columns.view().column(0), by_columns.view().column(2)), 27);
    la::scale(2, by_rows.view().row(1));
    EXPECT_EQ(by_rows.read(), (grid{2, 3, {1, 2, 3, 8, 10, 12}}));
    EXPECT_TRUE(throws<weft::invalid_argument>("5 apart", [&] { by_columns.view().row(0); }));
    EXPECT_TRUE(
        throws<weft::invalid_argument>("pass the end", [&] { by_columns.view().column(3); }));
}

TYPED_TEST(dense, blocks_of_one_matrix_may_interleave_but_not_overlap) {
    on_device<TypeParam> whole(grid::filled(6, 6, 1));
    const auto at = [&](std::size_t row, std::size_t column) {
        return whole.view().block(row, column, 2, 2);
    };
    for (std::size_t row = 0; row <= 4; ++row)
        for (std::size_t column = 0; column <= 4; ++column) {
            const auto multiply = [&] {
                la::gemm(0.5, at(2, 2), at(2, 2).transposed(), 0, at(row, column));
            };
            if (row % 4 != 0 && column % 4 != 0)
                EXPECT_TRUE(
                    throws<weft::invalid_argument>("gemm: the output overlaps an input", multiply));
            else
                multiply();
        }
    EXPECT_EQ(whole.read(), grid::filled(6, 6, 1));
}

TYPED_TEST(dense, the_systems_of_the_host_share_their_memory) {
    using real = real_of<TypeParam>;
    if constexpr (weft::host_system<typename TypeParam::system>) {
        column_of<TypeParam> x(4, 1);
        EXPECT_TRUE(throws<weft::invalid_argument>("overlaps", [&] {
            la::copy(weft::pointer<weft::cpu, real>(x.data(), 3), x.subspan(1));
        }));
    } else {
        GTEST_SKIP() << "this system has memory of its own";
    }
}

TYPED_TEST(dense, wrong_arguments_are_named_and_change_nothing) {
    using weft::invalid_argument;
    const grid ones = grid::filled(3, 1, 1);
    on_device<TypeParam> wide(grid::filled(2, 3, 1)), flat(grid{3, 3, {1, 0, 0, 1, 0, 0, 1, 1, 1}}),
        x(ones), y(ones);
    column_of<TypeParam> six(6, 0), twelve(12, 0);
    EXPECT_TRUE(throws<invalid_argument>("x has 3 elements but y has 6",
                                         [&] { la::dot(x.vector(), six); }));
    EXPECT_TRUE(throws<invalid_argument>("x has 6 elements but y has 3",
                                         [&] { la::axpy(1, six, y.vector()); }));
    EXPECT_TRUE(throws<invalid_argument>("overlaps",
                                         [&] { la::axpy(1, six.subspan(1), six.subspan(0, 5)); }));
    EXPECT_TRUE(
        throws<invalid_argument>("gemv: wrong shapes: 2 x 3 times 3 x 1 does not give 3 x 1",
                                 [&] { la::gemv(1, wide.view(), x.vector(), 0, y.vector()); }));
    EXPECT_TRUE(throws<invalid_argument>("does not give 3 matrices of 2 x 2", [&] {
        la::gemm(1, wide.view().block(0, 0, 2, 1), la::batch_view(six.subspan(2), 2, 1, 2), 0,
                 la::batch_view(twelve, 3, 2, 2));
    }));
    EXPECT_TRUE(throws<invalid_argument>("must be square, not 2 x 3", [&] {
        la::triangular_solve(wide.view(), la::triangle::lower, y.vector());
    }));
    EXPECT_TRUE(throws<invalid_argument>("the right side is 6 x 1", [&] {
        la::triangular_solve(flat.view(), la::triangle::lower, six);
    }));
    EXPECT_TRUE(throws<la::singular_matrix>("singular: its diagonal is zero or NaN in row 1", [&] {
        la::triangular_solve(flat.view(), la::triangle::lower, y.vector());
    }));
    EXPECT_TRUE(throws<invalid_argument>("copy: wrong shapes", [&] { la::copy(six, y.vector()); }));
    EXPECT_EQ(y.read(), ones);

    EXPECT_TRUE(throws<invalid_argument>("2 x 2 needs 4 elements, not 6",
                                         [&] { la::matrix_view(six, 2, 2); }));
    EXPECT_TRUE(throws<invalid_argument>(
        "needs 7 elements", [&] { la::matrix_view(six, 2, 3, layout::row_major, 4); }));
    EXPECT_TRUE(throws<invalid_argument>(
        "stride 2 is too short", [&] { la::matrix_view(six, 2, 3, layout::row_major, 2); }));
    EXPECT_TRUE(throws<invalid_argument>("at most 2147483647 rows",
                                         [&] { la::matrix_view(six, SIZE_MAX, 0); }));
    EXPECT_TRUE(
        throws<invalid_argument>("6 elements do not make", [&] { la::batch_view(six, 2, 2, 2); }));
    EXPECT_TRUE(
        throws<invalid_argument>("no matrix 2 among 2", [&] { la::batch_view(six, 2, 1, 3)[2]; }));
    EXPECT_TRUE(
        throws<invalid_argument>("pass the end of 2 x 3", [&] { wide.view().block(1, 1, 2, 1); }));
}

TYPED_TEST(dense, threads_share_a_context_or_have_their_own) {
    std::vector<std::jthread> threads;
    for (const bool has_own : {false, false, true})
        threads.emplace_back([has_own] {
            using context = weft::context<typename TypeParam::system>;
            constexpr int threads_or_device = weft::host_system<typename TypeParam::system> ? 1 : 0;
            const auto scope =
                (has_own ? context(threads_or_device) : context::current()).make_current();
            for (int round = 0; round < 5; ++round)
                expect_product<TypeParam>(40, 30, 200, {}, 1);
        });
}

} // namespace
} // namespace test
