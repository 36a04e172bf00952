// The code of the manual's page on structs. It runs on every system present.
#include <weft/weft.hpp>

#include <gtest/gtest.h>

#include <cstdint>

namespace manual::structs {

#include <structs.1.inc>
#include <structs.2.inc>

TEST(manual, structs_are_reduced_and_their_members_moved) {
    for (const weft::backend& backend : weft::backend::available())
        backend.visit([]<class System>(System) {
            const weft::allocation<System, interval<float>> parts{{1, 2}, {-3, 0}, {4, 5}};
            const interval<float> bounds = bounds_of(parts);
            EXPECT_EQ(bounds.low, -3);
            EXPECT_EQ(bounds.high, 5);

            weft::allocation<System, particle> particles(100, particle{1, 2, 0});
            EXPECT_EQ(step(particles), 300);
        });
}

} // namespace manual::structs
