#include "reference.hpp"

#include <cstdint>
#include <map>
#include <numbers>
#include <numeric>
#include <thread>

namespace test {
namespace {

WEFT_LINALG_SUITE(sparse);

struct triplets {
    std::size_t rows, columns;
    std::vector<std::uint32_t> row_of{};
    std::vector<std::int64_t> column_of{};
    std::vector<double> values{};

    void add(std::size_t row, std::size_t column, double value) {
        row_of.push_back(static_cast<std::uint32_t>(row));
        column_of.push_back(static_cast<std::int64_t>(column));
        values.push_back(value);
    }

    /// With small whole values, whose sums are exact.
    triplets& add_random(std::size_t count, std::size_t first_row, std::size_t end_row) {
        std::mt19937 bits(static_cast<unsigned>(count));
        for (; count > 0; --count) {
            const std::size_t row = first_row + bits() % (end_row - first_row),
                              column = bits() % columns;
            add(row, column, static_cast<double>(bits() % 7) - 3);
        }
        return *this;
    }

    grid operator*(const grid& b) const {
        grid c{rows, b.columns};
        for (std::size_t k = 0; k < values.size(); ++k)
            for (std::size_t j = 0; j < b.columns; ++j)
                c(row_of[k], j) += values[k] * b(column_of[k], j);
        return c;
    }

    template <class Setting>
    auto on() const {
        return la::from_triplets(
            rows, columns, column_of_type<Setting>(row_of), column_of_type<Setting>(column_of),
            column_of_type<Setting>(std::vector<real_of<Setting>>(values.begin(), values.end())));
    }

    template <class Setting, class T>
    static weft::allocation<typename Setting::system, T>
    column_of_type(const std::vector<T>& host) {
        return weft::allocation<typename Setting::system, T>(host);
    }
};

grid whole_numbers(std::size_t rows, std::size_t columns, unsigned seed) {
    const grid noise = grid::random(rows, columns, seed);
    return grid::of(rows, columns, [&](auto i, auto j) { return std::round(4 * noise(i, j)); });
}

/// No entries; few; even rows; and rows longer than any tile among thousands of empty ones.
std::vector<triplets> patterns() {
    return {triplets{0, 0},
            triplets{3, 0},
            triplets{4, 5},
            triplets{1, 1}.add_random(2, 0, 1),
            triplets{7, 9}.add_random(20, 0, 7),
            triplets{1500, 700}.add_random(12'000, 0, 1500),
            triplets{9000, 8000}
                .add_random(20'000, 4000, 4002)
                .add_random(900, 0, 30)
                .add_random(5000, 8999, 9000)};
}

TYPED_TEST(sparse, triplets_are_sorted_and_summed) {
    for (const triplets& given : patterns()) {
        std::map<std::pair<std::size_t, int>, real_of<TypeParam>> sums;
        for (std::size_t k = 0; k < given.values.size(); ++k)
            sums[{given.row_of[k], static_cast<int>(given.column_of[k])}] +=
                static_cast<real_of<TypeParam>>(given.values[k]);
        std::vector<int> offsets(given.rows + 1), indices;
        std::vector<real_of<TypeParam>> values;
        for (const auto& [place, sum] : sums) {
            ++offsets[place.first + 1];
            indices.push_back(place.second);
            values.push_back(sum);
        }
        std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());

        const auto a = given.on<TypeParam>();
        EXPECT_EQ(weft::to_vector(a.view().offsets()), offsets);
        EXPECT_EQ(weft::to_vector(a.view().indices()), indices);
        EXPECT_EQ(weft::to_vector(a.values()), values);
    }
}

TYPED_TEST(sparse, times_a_vector_with_new_values_each_time) {
    EXPECT_TRUE(flags<TypeParam>().sparse_linear_algebra &&
                flags<TypeParam>().prepared_sparse_matrices);
    for (const triplets& given : patterns()) {
        auto a = given.on<TypeParam>();
        const grid x = whole_numbers(given.columns, 1, 1);
        on_device<TypeParam> own_x(x), y(grid::filled(given.rows, 1, not_a_number)),
            z(grid{given.rows, 1});
        la::gemv(1, a, own_x.vector(), 0, y.vector());
        EXPECT_EQ(y.read(), given * x);
        la::scale(2, a.values());
        la::gemv(-1, a, own_x.vector(), 0, z.vector());
        EXPECT_EQ(z.read(), given * x * -2);
        la::gemv(0.5, a.view(), own_x.vector(), 3, y.vector());
        EXPECT_EQ(y.read(), given * x * 4);
    }
}

TYPED_TEST(sparse, one_matrix_serves_several_contexts_at_once) {
    using context = weft::context<typename TypeParam::system>;
    const triplets given = patterns().back();
    const auto a = given.on<TypeParam>();
    context::current().synchronize();
    std::vector<std::jthread> threads;
    for (const unsigned seed : {0, 1, 2, 3})
        threads.emplace_back([&, seed] {
            constexpr int threads_or_device = weft::host_system<typename TypeParam::system> ? 1 : 0;
            const auto scope = (seed < 2 ? a.context() : context(threads_or_device)).make_current();
            const grid x = whole_numbers(given.columns, 1, seed);
            on_device<TypeParam> own_x(x), y(grid{given.rows, 1});
            for (int round = 0; round < 20; ++round)
                la::gemv(1, a, own_x.vector(), 1, y.vector());
            EXPECT_EQ(y.read(), given * x * 20);
        });
}

#if WEFT_HAS_VULKAN && !WEFT_HAS_CUDA
TYPED_TEST(sparse, a_matrix_on_another_device_is_refused) {
    const auto a = triplets{1, 1, {0}, {0}, {1}}.on<TypeParam>();
    const auto scope = weft::context<weft::vulkan>(weft::vulkan_options{}).make_current();
    column_of<TypeParam> x{1}, y{0};
    EXPECT_TRUE(throws<weft::invalid_argument>("another device", [&] { la::gemv(1, a, x, 0, y); }));
}
#endif

TYPED_TEST(sparse, an_output_may_not_overlap_the_pattern) {
    using real = real_of<TypeParam>;
    column_of<TypeParam, int> numbers{0, 1, 0, 0};
    const column_of<TypeParam> one{1};
    const la::csr_view a(1, 1, numbers.subspan(0, 2), numbers.subspan(2, 1), one);
    for (int* const start : {numbers.data(), numbers.data() + 2}) {
        const weft::pointer<typename TypeParam::system, real> y(reinterpret_cast<real*>(start), 1);
        EXPECT_TRUE(throws<weft::invalid_argument>("overlaps", [&] { la::gemv(1, a, one, 0, y); }));
    }
}

TYPED_TEST(sparse, times_a_dense_matrix_in_any_layout) {
    for (const triplets& given : patterns()) {
        const auto a = given.on<TypeParam>();
        for (const std::size_t n : {0, 1, 3, 5, given.rows < 2000 ? 130 : 9})
            for (unsigned mix = 0; mix < 4; ++mix) {
                const grid b = whole_numbers(given.columns, n, 1),
                           c = whole_numbers(given.rows, n, 2);
                const int beta = mix == n % 4 ? 0 : -1;
                on_device<TypeParam> right(b, layouts[mix & 1]),
                    result(beta == 0 ? c * not_a_number : c, layouts[mix >> 1]);
                la::gemm(2, a, right.view(), beta, result.view());
                EXPECT_EQ(result.read(), (given * b * 2).plus(c, beta))
                    << given.rows << " x " << n << ", " << mix;
            }
    }
}

TYPED_TEST(sparse, malformed_rows_are_named_and_change_nothing) {
    using numbers = column_of<TypeParam, int>;
    using matrix = la::sparse_matrix<typename TypeParam::system, real_of<TypeParam>>;
    const auto expect_refusal = [](const char* cause, const std::vector<int>& offsets,
                                   const std::vector<int>& indices) {
        numbers own_offsets(offsets), own_indices(indices);
        column_of<TypeParam> values(3, 1), x(4, 1), y(3, 7);
        EXPECT_TRUE(throws<weft::invalid_argument>(cause, [&] {
            la::gemv(1, la::csr_view(3, 4, own_offsets, own_indices, values), x, 0, y);
        }));
        EXPECT_TRUE(throws<weft::invalid_argument>("malformed CSR", [&] {
            matrix(3, 4, std::move(own_offsets), std::move(own_indices), std::move(values));
        }));
        EXPECT_EQ(weft::to_vector(own_offsets), offsets);
        EXPECT_EQ(weft::to_vector(y), std::vector<real_of<TypeParam>>(3, 7));
    };
    expect_refusal("need 4 offsets and 3 columns, not 3 and 3", {0, 1, 3}, {0, 1, 2});
    expect_refusal("need 4 offsets and 3 columns, not 4 and 2", {0, 1, 2, 3}, {0, 1});
    expect_refusal("row 0 runs from 1 to 1", {1, 1, 2, 3}, {0, 1, 2});
    expect_refusal("row 1 runs from 2 to 1", {0, 2, 1, 3}, {0, 1, 2});
    expect_refusal("row 0 runs from 0 to 99", {0, 99, 99, 3}, {0, 1, 2});
    expect_refusal("row 2 runs from 2 to 2", {0, 1, 2, 2}, {0, 1, 2});
    expect_refusal("entry 1 is in column 4, outside 3 x 4", {0, 1, 2, 3}, {0, 4, 2});
    expect_refusal("entry 0 is in column -1", {0, 1, 2, 3}, {-1, 1, 2});
    expect_refusal("entry 2 has 1 after 3", {0, 1, 1, 3}, {3, 3, 1});
    expect_refusal("entry 1 has 2 after 2", {0, 3, 3, 3}, {2, 2, 3});
}

TYPED_TEST(sparse, comes_from_the_host_with_unsigned_indices) {
    using real = real_of<TypeParam>;
    const weft::allocation<weft::cpu, std::uint32_t> offsets{0, 2, 2, 3}, indices{0, 1, 1};
    const weft::allocation<weft::cpu, real> values{1, 2, 3};
    const la::sparse_matrix<typename TypeParam::system, real> a(
        la::csr_view(3, 2, offsets, indices, values));
    column_of<TypeParam> x{10, 100}, y(3);
    la::gemv(1, a, x, 0, y);
    EXPECT_EQ(weft::to_vector(y), (std::vector<real>{210, 0, 300}));
    EXPECT_TRUE(throws<weft::invalid_argument>("3 x 2 times 3 x 1 does not give 2 x 1",
                                               [&] { la::gemv(1, a, y, 0, x); }));
    EXPECT_TRUE(
        throws<weft::invalid_argument>("overlaps", [&] { la::gemv(1, a, y.subspan(1), 0, y); }));
    EXPECT_TRUE(throws<weft::invalid_argument>("must be square", [&] { la::sparse_cholesky{a}; }));
}

TYPED_TEST(sparse, a_triplet_outside_is_named) {
    const triplets below{2, 3, {0, 2}, {0, 0}, {1, 1}}, left{2, 3, {0, 1}, {0, -1}, {1, 1}},
        uneven{2, 3, {0}, {0, 1}, {1}};
    EXPECT_TRUE(throws<weft::invalid_argument>("entry 1 is in row 2, column 0, outside 2 x 3",
                                               [&] { below.on<TypeParam>(); }));
    EXPECT_TRUE(throws<weft::invalid_argument>("row 1, column -1", [&] { left.on<TypeParam>(); }));
    EXPECT_TRUE(throws<weft::invalid_argument>("column_of has 2 elements",
                                               [&] { uneven.on<TypeParam>(); }));
}

/// The Laplacian of a ring, plus `shift` times the identity.
triplets ring(std::size_t n, double shift, bool with_upper = true) {
    triplets a{n, n};
    for (std::size_t k = 0; k < n; ++k) {
        const std::size_t low = std::min(k, (k + 1) % n), high = std::max(k, (k + 1) % n);
        a.add(k, k, 2 + shift);
        a.add(high, low, -1);
        if (with_upper) a.add(low, high, -1);
    }
    return a;
}

TYPED_TEST(sparse, cholesky_analyses_once_and_refactors) {
    using real = real_of<TypeParam>;
    EXPECT_TRUE(flags<TypeParam>().reusable_sparse_factorizations);
    EXPECT_EQ(flags<TypeParam>().native_sparse_factorizations,
              weft::host_system<typename TypeParam::system>);
    constexpr std::size_t n = 500;
    const grid b = grid::random(n, 3, 1);
    for (const bool with_upper : {false, true}) {
        la::sparse_cholesky factors(ring(n, 1, with_upper).on<TypeParam>());
        const auto expect_shift = [&](double shift) {
            on_device<TypeParam> x(b, layouts[with_upper ? 1 : 0]);
            factors.solve(x.view(), x.view());
            EXPECT_TRUE(is_close<real>(ring(n, shift) * x.read(), b, grid::filled(n, 3, 4)));
            double log_eigenvalues = 0;
            for (std::size_t k = 0; k < n; ++k)
                log_eigenvalues += std::log(
                    2 + shift - 2 * std::cos(2 * std::numbers::pi * static_cast<double>(k) / n));
            EXPECT_NEAR(factors.log_determinant(), log_eigenvalues,
                        40 * n * std::numeric_limits<real>::epsilon());
        };
        expect_shift(1);
        factors.refactor(ring(n, 0.5, with_upper).on<TypeParam>());
        expect_shift(0.5);
        for (const double shift : {-1.0, 0.0, not_a_number})
            EXPECT_TRUE(throws<la::not_positive_definite>("not positive definite", [&] {
                factors.refactor(ring(n, shift, with_upper).on<TypeParam>());
            })) << shift;
        EXPECT_TRUE(throws<weft::invalid_argument>(
            "another pattern", [&] { factors.refactor(ring(n, 1, !with_upper).on<TypeParam>()); }));
        EXPECT_TRUE(throws<weft::invalid_argument>(
            "wrong shapes", [&] { factors.refactor(ring(3, 1).on<TypeParam>()); }));
        expect_shift(0.5);
    }
    EXPECT_THROW(la::sparse_cholesky{(triplets{3, 3}.on<TypeParam>())}, la::not_positive_definite);
    EXPECT_EQ(la::sparse_cholesky(triplets{0, 0}.on<TypeParam>()).log_determinant(), 0);
}

TYPED_TEST(sparse, cholesky_judges_a_pivot_by_its_own_row) {
    constexpr std::size_t n = 200'000;
    triplets a{n, n};
    for (std::size_t k = 0; k < n; ++k)
        a.add(k, k, 1);
    a.add(1, 0, 1 - 0x1p-14);
    EXPECT_NEAR(la::sparse_cholesky(a.on<TypeParam>()).log_determinant(), std::log(0x1p-13), 1e-3);
}

TYPED_TEST(sparse, what_has_been_moved_from_is_empty) {
    auto a = ring(3, 1).on<TypeParam>();
    la::sparse_cholesky factors(a);
    la::dense_matrix<typename TypeParam::system, real_of<TypeParam>> dense(3, 2);
    const auto moved = std::tuple(std::move(a), std::move(factors), std::move(dense));
    column_of<TypeParam> x(3, 1), y(3, 0);
    // NOLINTBEGIN(bugprone-use-after-move, clang-analyzer-cplusplus.Move)
    EXPECT_TRUE(throws<weft::invalid_argument>("0 x 0", [&] { la::gemv(1, a, x, 0, y); }));
    EXPECT_TRUE(throws<weft::invalid_argument>("0 x 0", [&] { factors.solve(x, y); }));
    EXPECT_EQ(dense.rows() + dense.columns(), 0);
    // NOLINTEND(bugprone-use-after-move, clang-analyzer-cplusplus.Move)
    la::gemv(1, std::get<0>(moved), x, 0, y);
    EXPECT_EQ(weft::to_vector(y), weft::to_vector(x));
}

} // namespace
} // namespace test
