// The host's form of histogram, with each of its tallies and each way to count a block.
#include "support/conformance.hpp"
#include "support/data.hpp"

#include <weft/algorithms/histogram.hpp>

#include <algorithm>
#include <cstddef>
#include <functional>
#include <iterator>
#include <utility>
#include <vector>

namespace test {
namespace {

WEFT_SUITE(host_histogram);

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

template <class System, class Count, class T, class MakeIterator>
void expect_private_bins(MakeIterator iterator) {
    for (const std::size_t n : {std::size_t{0}, std::size_t{127}, std::size_t{9001}, many})
        for (const std::size_t bins : {0u, 1u, 8u, 200u, 1025u, 200'003u, 3'000'000u}) {
            if (n != many && bins > 1025) continue;
            const std::vector<T> values = stretches_of_bins<T>(n, bins);
            std::vector<Count> expected(bins);
            for (const T value : values)
                if (std::cmp_greater_equal(+value, 0) && std::cmp_less(+value, bins))
                    ++expected[static_cast<std::size_t>(+value)];
            fenced<System, Count> counts(bins);
            weft::histogram<System>(iterator(values), n, counts.view());
            EXPECT_TRUE(counts.holds(expected)) << n << " elements, " << bins << " bins";
        }
}

TYPED_TEST(host_histogram, matches_a_serial_loop_on_any_input) {
    const auto direct = [](const auto& values) { return values.begin(); };
    expect_private_bins<TypeParam, u32, i32>(direct);
    expect_private_bins<TypeParam, i64, i8>(direct);
    expect_private_bins<TypeParam, u32, u64>([](const std::vector<u64>& values) {
        return weft::transform_iterator(values.begin(), std::identity{});
    });
}

} // namespace
} // namespace test
