// Sums of millions of floats. Equal terms are the worst case, as their roundings all go one way.
#include "reference.hpp"

#include <numeric>

namespace test {
namespace {

WEFT_SUITE(long_sums);

constexpr std::size_t terms = 2'000'003;
constexpr float tenth = 0.1F;
constexpr double hundredth = double{tenth} * tenth;

template <class System>
using floats = weft::allocation<System, float>;
template <class System>
using integers = weft::allocation<System, int>;

/// A single running total would be hundreds of times further off.
testing::AssertionResult is_accurate(double got, double wanted) {
    if (std::abs(got - wanted) <= 5e-5 * std::abs(wanted)) return testing::AssertionSuccess();
    return testing::AssertionFailure() << got << " is not " << wanted;
}

TYPED_TEST(long_sums, of_vectors) {
    constexpr std::size_t n = 10'000'019;
    const floats<TypeParam> x(n, tenth);
    EXPECT_TRUE(is_accurate(la::dot(x, x), hundredth * n));
    EXPECT_TRUE(is_accurate(la::norm(x), std::sqrt(hundredth * n)));
    EXPECT_TRUE(is_accurate(la::norm(floats<TypeParam>(40'000, 1e30F)), 2e32));
}

TYPED_TEST(long_sums, of_dense_products) {
    const floats<TypeParam> tenths(4 * terms, tenth);
    const auto matrix = [&](std::size_t rows, std::size_t columns, layout order) {
        return la::matrix_view(tenths.subspan(0, rows * columns), rows, columns, order);
    };
    for (const auto& [m, n] :
         {std::pair(1u, 1u), {3u, 1u}, {40u, 1u}, {1u, 3u}, {4u, 4u}, {17u, 16u}})
        for (const layout order : layouts) {
            const std::size_t k = tenths.size() / std::max({m, n, 4u});
            floats<TypeParam> c(m * n);
            la::gemm(1, matrix(m, k, order), matrix(k, n, layout::row_major), 0,
                     la::matrix_view(c, m, n));
            for (const float sum : weft::to_vector(c))
                ASSERT_TRUE(is_accurate(sum, hundredth * static_cast<double>(k)))
                    << m << " x " << n;
        }
}

TYPED_TEST(long_sums, take_each_term_of_a_batch_once) {
    constexpr std::size_t k = 40'001;
    const auto signs = [](std::size_t rows, std::size_t columns, unsigned seed) {
        const grid noise = grid::random(rows, columns, seed);
        return grid::of(rows, columns, [&](auto i, auto j) { return noise(i, j) < 0 ? -1 : 1; });
    };
    const std::vector<grid> a{signs(2, k, 1), signs(2, k, 2)};
    const grid b = signs(k, 3, 3), c = signs(2, 3, 4);
    for (const layout order : layouts) {
        staged_batch<TypeParam, float> left(a, order), result({c, c}, order);
        staged<TypeParam, float> right(b, order);
        la::gemm(2, left.view(), right.view(), -3, result.view());
        for (const std::size_t i : {0, 1})
            EXPECT_EQ(result.read(i), (a[i] * b * 2).plus(c, -3));
    }
}

TYPED_TEST(long_sums, of_sparse_rows) {
    const std::vector<int> lengths{2, terms, 0, 5000, 4097, 1, 20'000};
    std::vector<int> offsets{0}, indices;
    for (const int length : lengths) {
        offsets.push_back(offsets.back() + length);
        indices.resize(offsets.back());
        std::iota(indices.end() - length, indices.end(), 0);
    }
    const std::size_t rows = lengths.size();
    la::sparse_matrix<TypeParam, float> a(rows, terms, integers<TypeParam>(offsets),
                                          integers<TypeParam>(indices),
                                          floats<TypeParam>(indices.size(), tenth));
    const floats<TypeParam> b(4 * terms, tenth);
    for (const std::size_t n : {1, 4}) {
        floats<TypeParam> c(rows * n, 1);
        la::gemm(2, a, la::matrix_view(b.subspan(0, terms * n), terms, n, layout::row_major), 3,
                 la::matrix_view(c, rows, n, layout::row_major));
        const std::vector<float> sums = weft::to_vector(c);
        for (std::size_t i = 0; i < sums.size(); ++i)
            EXPECT_TRUE(is_accurate(sums[i], 2 * hundredth * lengths[i / n] + 3)) << i;
    }

    const float infinity = std::numeric_limits<float>::infinity();
    weft::copy(std::vector{infinity}, a.values().subspan(2, 1));
    floats<TypeParam> y(rows, std::numeric_limits<float>::quiet_NaN());
    la::gemv(1, a, b.subspan(0, terms), 0, y);
    EXPECT_EQ(weft::to_vector(y)[1], infinity);
}

TYPED_TEST(long_sums, of_repeated_triplets) {
    constexpr std::size_t n = 300'007;
    std::vector<int> places(n, 1);
    places[7] = 0;
    places[9] = places[n - 1] = 2;
    const integers<TypeParam> own(places);
    const auto a = la::from_triplets(3, 3, own, own, floats<TypeParam>(n, tenth));
    EXPECT_EQ(weft::to_vector(a.view().indices()), (std::vector{0, 1, 2}));
    const std::vector<float> sums = weft::to_vector(a.values());
    ASSERT_EQ(sums.size(), 3u);
    EXPECT_EQ(sums[0], tenth);
    EXPECT_TRUE(is_accurate(sums[1], double{tenth} * (n - 3)));
    EXPECT_EQ(sums[2], 2 * tenth);
}

TYPED_TEST(long_sums, of_least_squares) {
    std::vector<float> design(2 * terms, 1), y(terms);
    for (std::size_t i = 0; i < terms; ++i) {
        design[terms + i] = static_cast<float>(i % 10);
        y[i] = 3 + 2 * design[terms + i];
    }
    floats<TypeParam> own(design), line(2);
    la::qr(la::matrix_view(own, terms, 2)).solve(floats<TypeParam>(y), line);
    EXPECT_TRUE(is_accurate(weft::to_vector(line)[0], 3));
    EXPECT_TRUE(is_accurate(weft::to_vector(line)[1], 2));
}

TYPED_TEST(long_sums, of_a_dense_row_in_a_sparse_factor) {
    // The identity, and a last row of tenths. The solution is all ones.
    constexpr int n = 30'000;
    const auto corner = static_cast<float>(2 * hundredth * n);
    std::vector<int> offsets(n + 2), indices(2 * n + 1);
    std::iota(offsets.begin(), offsets.end(), 0);
    offsets.back() = 2 * n + 1;
    std::iota(indices.begin(), indices.begin() + n, 0);
    std::iota(indices.begin() + n, indices.end(), 0);
    std::vector<float> values(n, 1), b(n, 1 + tenth);
    values.resize(2 * n, tenth);
    values.push_back(corner);
    b.push_back(static_cast<float>(double{tenth} * n + corner));
    const la::sparse_matrix<TypeParam, float> a(n + 1, n + 1, integers<TypeParam>(offsets),
                                                integers<TypeParam>(indices),
                                                floats<TypeParam>(values));
    floats<TypeParam> x(b);
    la::sparse_cholesky(a).solve(x, x);
    EXPECT_TRUE(is_accurate(weft::to_vector(x).back(), 1));
}

} // namespace
} // namespace test
