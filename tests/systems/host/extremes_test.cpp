// The floating minimum and maximum, for which cpu keeps several totals.
#include "support/conformance.hpp"
#include "support/data.hpp"

#include <cmath>
#include <cstddef>
#include <limits>
#include <numeric>
#include <vector>

namespace test {
namespace {

WEFT_SUITE(host_extremes);

TYPED_TEST(host_extremes, choose_the_zero_or_nan_that_a_serial_fold_does) {
    const float inf = std::numeric_limits<float>::infinity(), nan = std::nanf("1"),
                other_nan = -std::nanf("2");
    const std::vector<float> choices[] = {
        {0.0F, -0.0F, nan}, {nan, other_nan}, {nan, inf}, {nan, -inf}};
    for (const std::vector<float>& values : choices)
        for (std::size_t n = 49; n < 2000; n += 97) {
            std::vector<float> in;
            for (const u32 k : random_below<u32>(n, 40, n))
                in.push_back(k < values.size() ? values[k] : nan);
            const auto expect_serial = [&](auto op) {
                EXPECT_TRUE(same<float>({weft::parallel<TypeParam>::reduce(in.data(), n, nan, op)},
                                        {std::accumulate(in.begin(), in.end(), nan, op)}));
            };
            expect_serial(weft::minimum{});
            expect_serial(weft::maximum{});
        }
}

} // namespace
} // namespace test
