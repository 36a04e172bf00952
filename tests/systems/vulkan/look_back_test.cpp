// The kernels assume nothing about how groups are scheduled, or how wide a subgroup is.
#include "primitives.hpp"
#include "support/counted.hpp"
#include "support/rounding.hpp"

#include <cstddef>
#include <functional>
#include <string>
#include <vector>

namespace test {
namespace {

using weft::detail::vulkan_impl::tile_order;

class look_back : public vulkan_test {
protected:
    template <class Change>
    static void expect_right_after(std::size_t n, Change change) {
        const vulkan_context own = pretending();
        const auto scope = own.make_current();
        const auto lanes = weft::detail::environment("WEFT_TEST_LANES");
        if (!lanes.empty() && lanes != std::to_string(own.capabilities().lane_width))
            GTEST_SKIP() << "this device has no subgroups of " << lanes;
        own.native().runtime().tuning.patience = 64; // also where a device needs no fallback
        change(own.native().runtime().tuning);
        expect_serial_primitives(n);
    }
};

TEST_F(look_back, recomputes_tiles_that_stay_silent) {
    for (const unsigned one_in : {1u, 3u})
        expect_right_after(one_in == 1 ? 20'001 : many,
                           [&](auto& tuning) { tuning.stall_one_in = one_in; });
}

TEST_F(look_back, finishes_when_later_groups_run_first) {
    expect_right_after(30'001, [](auto& tuning) {
        tuning.order = tile_order::backwards;
        tuning.patience = 0;
    });
}

TEST_F(look_back, gives_floats_the_same_bits_whoever_summarises_a_tile) {
    const vulkan_context own = pretending();
    const auto scope = own.make_current();
    const rounding_folds<weft::vulkan> folds(many);
    const auto first = folds.run();
    own.native().runtime().tuning.patience = 0;
    own.native().runtime().tuning.stall_one_in = 3;
    EXPECT_TRUE(same(folds.run(), first));
}

struct as_it_is {
    template <class U>
    U operator()(const U& x) const {
        weft::check(x < 4u, "a functor has seen an element that was overwritten");
        return x;
    }
};

TEST_F(look_back, in_place_takes_nothing_that_a_tile_has_overwritten) {
    const vulkan_context own = pretending();
    const auto scope = own.make_current();
    own.native().runtime().tuning.patience = 0; // so tiles are recomputed while their owners run
    const std::size_t n = 4 * many;
    const std::vector<u32> in = random_below<u32>(n, 4, 1),
                           sums = serial::inclusive_scan<u32>(in, std::plus<>{});
    on_vulkan<u32> plain(in), fused(in);
    vulkan::inclusive_scan(plain.begin(), n, plain.begin(), std::plus<>{});
    vulkan::inclusive_scan(weft::transform_iterator(fused.begin(), as_it_is{}), n, fused.begin(),
                           std::plus<>{});
    EXPECT_TRUE(same(weft::to_vector(plain), sums));
    EXPECT_TRUE(same(weft::to_vector(fused), sums));
}

TEST_F(look_back, works_with_the_ballots_of_wide_subgroups) {
    expect_right_after(many, [](auto& tuning) { tuning.wide_ballots = true; });
}

TEST_F(look_back, works_with_a_pipeline_for_whole_tiles) {
    expect_right_after(many, [](auto& tuning) {
        tuning.whole_tiles_from = 0;
        tuning.stall_one_in = 5;
    });
}

TEST_F(look_back, finds_the_tile_that_a_count_cuts_short) {
    const vulkan_context own = pretending();
    const auto scope = own.make_current();
    auto& tuning = own.native().runtime().tuning;
    tuning.whole_tiles_from = 0;
    tuning.order = tile_order::backwards;
    tuning.patience = 64;
    const std::size_t tile = std::size_t{own.native().runtime().threads()} * tuning.compact_words;
    for (const std::size_t count : {std::size_t{0}, tile - 1, 2 * tile, 3 * tile + 1, 5 * tile})
        expect_counted_primitives<weft::vulkan>(5 * tile, count);
}

TEST_F(vulkan_test, the_tile_sizes_of_a_gpu_work_on_any_device) {
    const vulkan_context own = pretending();
    const auto scope = own.make_current();
    own.native().runtime().tuning = {.few_items = 32, .order = tile_order::by_ticket};
    expect_serial_primitives(many);
}

TEST_F(vulkan_test, keys_that_overfill_the_shared_memory_get_fewer_threads) {
    const vulkan_context usual = pretending();
    const unsigned threads = usual.native().runtime().threads();
    pretend.properties = [=](VkPhysicalDeviceProperties& all) {
        all.limits.maxComputeSharedMemorySize = 14 * threads;
    };
    const vulkan_context own = pretending();
    const auto scope = own.make_current();
    const on_vulkan<u64> keys(1001, 5);
    on_vulkan<u32> length(1);
    ASSERT_EQ(vulkan::run_length_encode(keys.begin(), keys.size(), weft::discard_iterator{},
                                        length.begin()),
              1u);
    EXPECT_EQ(length.get(0), 1001u);
}

TEST_F(vulkan_test, one_run_of_100000_equal_keys) {
    const on_vulkan<u32> keys(100'000, 5);
    on_vulkan<u32> key(1), length(1);
    EXPECT_EQ(vulkan::run_length_encode(keys.begin(), keys.size(), key.begin(), length.begin()),
              1u);
    EXPECT_EQ(weft::to_vector(length)[0], 100'000u);
}

TEST_F(vulkan_test, subnormal_keys_are_told_apart) {
    const on_vulkan<float> keys{0, 1e-45F, 3e-45F, 3e-45F};
    EXPECT_EQ(vulkan::run_length_encode(keys.begin(), 4, weft::discard_iterator{},
                                        weft::discard_iterator{}),
              3u);
}

} // namespace
} // namespace test
