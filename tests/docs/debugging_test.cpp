// The manual's code on debugging.
#include "support/printed.hpp"

#include <weft/weft.hpp>

#include <gtest/gtest.h>

#include <cstdint>
#include <string>
#include <vector>

namespace manual {

#include <debugging.1.inc>

TEST(debugging_page, prints_deep_nodes_and_finds_a_cycle) {
    const auto find_depths = [](const std::vector<std::uint32_t>& parents) {
        std::vector<std::uint32_t> depths(parents.size());
        weft::parallel<weft::cpu>::transform(weft::counting_iterator(0u), parents.size(),
                                             depths.begin(), find_depth<weft::cpu>{parents});
    };
    EXPECT_EQ(test::lines_printed_by<weft::cpu>([&] { find_depths({0, 0, 1, 2}); }),
              std::vector<std::string>{"node 3 has depth 3"});
    EXPECT_THROW(find_depths({1, 0}), weft::failed_check);
}

} // namespace manual
