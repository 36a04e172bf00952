// The manual's code on groups, on every system present.
#include <weft/weft.hpp>

#include <gtest/gtest.h>

#include <cstdint>
#include <functional>
#include <vector>

namespace manual {

#include <groups.1.inc>
#include <groups.3.inc>

TEST(manual, groups) {
    for (const weft::backend& backend : weft::backend::available())
        backend.visit([]<class System>(System) {
            const weft::allocation<System, std::uint8_t> text(10'000, 'e');
            weft::allocation<System, std::uint32_t> counts(256, 0);
#include <groups.2.inc>
            std::vector<std::uint32_t> expected(256);
            expected['e'] = 10'000;
            EXPECT_EQ(weft::to_vector(counts), expected) << System::name;

            weft::allocation<System, int> rows{5, -1, 3, 2, 9, 0};
            sort_rows<System>{rows, 3}.run();
            EXPECT_EQ(weft::to_vector(rows), (std::vector{-1, 3, 5, 0, 2, 9})) << System::name;
        });
}

} // namespace manual
