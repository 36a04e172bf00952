#include "support/conformance.hpp"
#include "support/data.hpp"

#include <weft/algorithms/histogram.hpp>

#include <algorithm>
#include <cstddef>
#include <functional>
#include <iterator>
#include <limits>
#include <utility>
#include <vector>

namespace test {
namespace {

WEFT_SUITE(histogram);

/// Stretches of noise, of runs of several lengths, of one frequent bin, and of values without a
/// bin.
template <class T>
std::vector<T> stretches_of_bins(std::size_t n, std::size_t bins) {
    const std::vector<u64> noise = test::random_bits<u64>(n, bins);
    std::vector<T> values(n);
    for (std::size_t i = 0; i < n; ++i) {
        const u64 near = noise[i] % (bins + 4) - 2, kinds[] = {noise[i] % std::max<u64>(bins, 1),
                                                               near,
                                                               noise[i / 300] % (bins + 1),
                                                               noise[i / 40] % (bins + 1),
                                                               noise[i / 9] % (bins + 1),
                                                               noise[i] >> 62 != 0 ? 1 : near,
                                                               noise[i] << 32,
                                                               ~u64{0}};
        values[i] = static_cast<T>(kinds[i / 1000 % std::size(kinds)]);
    }
    return values;
}

/// The numbers of bins reach each tally of the host, and one window, several and the cache on a
/// GPU.
template <class System, class Count, class T, class Adapt = std::identity>
void expect_serial_histograms(const Adapt& adapt = {}) {
    for (const std::size_t bins : {200u, 0u, 1u, 8u, 1025u, 70'001u, 200'003u, 3'000'000u})
        for (const std::size_t n : {many, std::size_t{9001}, std::size_t{2}, std::size_t{0}}) {
            if (n != many && bins > 200) continue;
            const std::vector<T> values = stretches_of_bins<T>(n, bins);
            std::vector<Count> expected(bins);
            for (const T value : values)
                if (std::cmp_greater_equal(+value, 0) && std::cmp_less(+value, bins))
                    ++expected[static_cast<std::size_t>(+value)];
            fenced<System, T> input(values);
            fenced<System, Count> counts(bins);
            weft::histogram<System>(adapt(input.begin()), n, counts.view());
            EXPECT_TRUE(counts.holds(expected)) << n << " elements, " << bins << " bins";
        }
}

TYPED_TEST(histogram, counts_values_and_ignores_those_without_a_bin) {
    expect_serial_histograms<TypeParam, u32, i32>();
}

TYPED_TEST(histogram, counts_narrow_values_at_odd_addresses) {
    expect_serial_histograms<TypeParam, i64, i8>();
}

TYPED_TEST(histogram, counts_wide_values_from_any_iterator) {
    expect_serial_histograms<TypeParam, u32, u64>(
        [](auto first) { return weft::transform_iterator(first, std::identity{}); });
}

TYPED_TEST(histogram, stops_at_a_count_in_the_system) {
    const std::size_t bound = 100'000;
    const weft::allocation<TypeParam, i8> ones(bound + 1, 1);
    weft::allocation<TypeParam, i64> counts(2);
    for (const std::size_t count : {0, 1, 3, 4, 9, 40'001, 100'000, 100'001}) {
        const weft::result<TypeParam> n(count);
        weft::histogram<TypeParam>(ones.begin() + 1, {bound, n}, counts);
        EXPECT_EQ(weft::to_vector(counts),
                  (std::vector<i64>{0, static_cast<i64>(std::min(count, bound))}));
    }
}

TYPED_TEST(histogram, may_write_over_its_input) {
    weft::allocation<TypeParam, i32> values{2, 0, 2, 9, 1, 2};
    weft::histogram<TypeParam>(values.begin(), values.size(), values.subspan(1, 3));
    EXPECT_EQ(weft::to_vector(values), (std::vector<i32>{2, 1, 1, 3, 1, 2}));
}

TYPED_TEST(histogram, even_bins_include_their_lower_edge_only) {
    using limits = std::numeric_limits<float>;
    const weft::allocation<TypeParam, float> values{
        -1, -0.5, 0, 0.25, 0.99999994F, 1, -1.5, limits::quiet_NaN(), limits::infinity(), 0.5};
    weft::allocation<TypeParam, u32> counts(4);
    weft::histogram_even<TypeParam>(values.begin(), values.size(), counts, -1, 1);
    EXPECT_EQ(weft::to_vector(counts), (std::vector<u32>{1, 1, 2, 2}));
    EXPECT_TRUE(throws<weft::invalid_argument>(
        "rising", [&] { weft::histogram_even<TypeParam>(values.begin(), 1, counts, 1, 1); }));
}

TYPED_TEST(histogram, refuses_counts_that_could_overflow) {
    const weft::allocation<TypeParam, i32> values(1);
    weft::allocation<TypeParam, u32> counts(1);
    EXPECT_TRUE(throws<weft::invalid_argument>("64-bit counts", [&] {
        weft::histogram<TypeParam>(values.begin(), std::size_t{1} << 32, counts);
    }));
}

} // namespace
} // namespace test
