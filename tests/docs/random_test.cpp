// The code of the manual's page on random numbers.
#include <weft/weft.hpp>

#include <gtest/gtest.h>

#include <cstdint>

namespace manual {

#include <random.1.inc>

TEST(manual, a_random_walk_ends_where_it_does_on_the_host) {
    const walk walker{7, 3};
    for (const weft::backend& backend : weft::backend::available())
        backend.visit([&]<class System>(System) {
            weft::allocation<System, float> ends(100);
            weft::parallel<System>::transform(weft::counting_iterator(0u), ends.size(),
                                              ends.begin(), walker);
            EXPECT_EQ(weft::to_vector(ends)[42], walker(42u)) << System::name;
        });
}

TEST(manual, one_block_gives_several_numbers) {
    const std::uint64_t seed = 7, counter = 42;
#include <random.2.inc>
    EXPECT_EQ(x, weft::random_uniform(seed, counter));
    EXPECT_NE(x, y);
    EXPECT_NE(z, weft::random_normal(seed, counter));
}

} // namespace manual
