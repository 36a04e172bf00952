// The code of the manual's page on results that stay on the device.
#include <weft/weft.hpp>

#include <gtest/gtest.h>

#include <functional>
#include <vector>

namespace manual {

#include <results.1.inc>

TEST(manual, a_chain_finds_the_share_of_each_key) {
    for (const weft::backend& backend : weft::backend::available())
        backend.visit([]<class System>(System) {
            const weft::allocation<System, int> keys{7, -1, 3, 7, 0, 7};
            EXPECT_EQ(shares(keys), (std::vector{0.25F, 0.75F})) << System::name;
        });
}

} // namespace manual
