#include "support/conformance.hpp"
#include "support/data.hpp"

#include <weft/algorithms/unique.hpp>

#include <algorithm>
#include <vector>

namespace test {
namespace {

WEFT_SUITE(unique);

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
