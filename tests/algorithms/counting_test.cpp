#include "support/conformance.hpp"
#include "support/data.hpp"

#include <weft/algorithms/histogram.hpp>
#include <weft/algorithms/unique.hpp>

#include <algorithm>
#include <limits>
#include <vector>

namespace test {
namespace {

WEFT_SUITE(histogram);
WEFT_SUITE(unique);

template <class System, class Count>
void expect_serial_histogram(std::size_t n, std::size_t bins) {
    std::vector<i32> values = random_below<i32>(n, bins + 4, n);
    std::vector<Count> expected(bins);
    for (i32& value : values)
        if (const auto bin = static_cast<std::size_t>(value -= 2); bin < bins) ++expected[bin];
    const weft::allocation<System, i32> input(values);
    fenced<System, Count> counts(bins);
    weft::histogram<System>(input.begin(), n, counts.view());
    EXPECT_TRUE(counts.holds(expected));
}

TYPED_TEST(histogram, counts_values_and_ignores_those_without_a_bin) {
    for (const std::size_t n : {std::size_t{0}, std::size_t{100}, many})
        for (const std::size_t bins : {0u, 1u, 256u, 2'000'003u}) {
            expect_serial_histogram<TypeParam, u32>(n, bins);
            expect_serial_histogram<TypeParam, i64>(n, bins);
        }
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

TYPED_TEST(unique, matches_the_standard_library) {
    for (const std::size_t n : edge_sizes()) {
        std::vector<u16> values = random_runs<u16>(n, 3, n);
        fenced<TypeParam, u16> in(values), out(n);
        values.erase(std::unique(values.begin(), values.end()), values.end());
        EXPECT_EQ(weft::unique<TypeParam>(in.begin(), n, out.begin()), values.size());
        EXPECT_TRUE(out.holds(values));
    }
}

} // namespace
} // namespace test
