// Groups on devices that differ from the one at hand.
#include "fixture.hpp"

#include <weft/algorithms/for_each_in_segments.hpp>
#include <weft/algorithms/histogram.hpp>

#include <cstddef>
#include <functional>
#include <string>
#include <vector>

namespace test {
namespace {

class vulkan_groups : public vulkan_test {
protected:
    /// Ranks the odd numbers of each 128 twice: by a scan, and by ballots within subgroups.
    static void expect_ranks(u32 groups) {
        const std::vector<u32> values = random_bits<u32>(std::size_t{128} * groups, 1);
        const on_vulkan<u32> in(values);
        on_vulkan<u32> scanned(in.size()), balloted(in.size());
        weft::for_each_group<weft::vulkan, 128>(groups, [&](auto group) {
            const auto i = group.index() * 128u + group.thread();
            const auto odd = weft::load(in.view(), i) & 1u;
            auto rank = odd;
            weft::cooperative::exclusive_scan(group, rank, 0, std::plus<>{});
            const auto lower = group.ballot(odd) & ((1u << group.lane()) - 1u);
            weft::store(scanned.view(), i, rank);
            weft::store(balloted.view(), i, group.shuffle(rank, 0u) + weft::popcount(lower));
        });
        std::vector<u32> expected(values.size());
        for (std::size_t i = 0; i < values.size(); ++i)
            expected[i] = i % 128 == 0 ? 0 : expected[i - 1] + values[i - 1] % 2;
        EXPECT_TRUE(same(weft::to_vector(scanned), expected));
        EXPECT_TRUE(same(weft::to_vector(balloted), expected));
    }
};

TEST_F(vulkan_groups, work_with_whole_subgroups_and_with_parts_of_them) {
    const vulkan_context own = pretending();
    const auto scope = own.make_current();
    const auto lanes = weft::detail::environment("WEFT_TEST_LANES");
    if (!lanes.empty() && lanes != std::to_string(own.capabilities().lane_width))
        GTEST_SKIP() << "this device has no subgroups of " << lanes;
    expect_ranks(3);
    own.native().runtime().tuning.wide_ballots = true;
    expect_ranks(3);
}

TEST_F(vulkan_groups, work_on_the_weakest_device_and_name_its_limits) {
    pretend.properties = [](VkPhysicalDeviceProperties& device) {
        device.limits.maxComputeWorkGroupInvocations = 128;
        device.limits.maxComputeSharedMemorySize = 16384;
        device.limits.maxComputeWorkGroupCount[0] = 7;
    };
    pretend.features = [](VkPhysicalDeviceFeatures& has) {
        has.shaderInt64 = has.shaderFloat64 = VK_FALSE;
    };
    const auto scope = pretending().make_current();
    expect_ranks(20);
    EXPECT_EQ(pretend.most_groups, 7u);
    for (const u32 bins : {5000u, 100'000u}) {
        on_vulkan<u32> counts(bins);
        weft::histogram<weft::vulkan>(weft::counting_iterator(0u), many, counts);
        EXPECT_EQ(weft::to_vector(counts), std::vector<u32>(bins, 1));
    }

    EXPECT_TRUE(throws<weft::invalid_argument>(
        "allows at most 128", [] { weft::for_each_group<weft::vulkan, 256>(1, [](auto) {}); }));
    EXPECT_TRUE(throws<weft::invalid_argument>("maxComputeSharedMemorySize is 16384", [] {
        weft::for_each_group<weft::vulkan, 64>(1, [](auto, auto) {}, weft::shared<u8>{5000});
    }));
}

TEST_F(vulkan_groups, name_a_missing_feature_and_need_none_to_shuffle) {
    pretend.features_1_2 = [](VkPhysicalDeviceVulkan12Features& has) {
        has.shaderSharedInt64Atomics = has.shaderSubgroupExtendedTypes = VK_FALSE;
    };
    const auto scope = pretending().make_current();
    EXPECT_TRUE(throws<weft::unavailable>("shaderSharedInt64Atomics", [] {
        weft::for_each_group<weft::vulkan, 64>(
            1, [](auto, auto cells) { weft::atomic_add(cells, 0, 1); }, weft::shared<u64>{1});
    }));
    on_vulkan<u64> total(1);
    weft::for_each_group<weft::vulkan, 64>(1, [&](auto group) {
        const auto own = weft::cast<u64>(group.thread()) << 40;
        const auto sum = weft::cooperative::reduce(group, own, std::plus<>{});
        weft::if_(group.thread() == 0u, [&] { weft::store(total.view(), 0, sum); });
    });
    EXPECT_EQ(weft::to_vector(total)[0], u64{2016} << 40);
}

TEST_F(vulkan_groups, share_the_words_of_equal_arguments_only_while_they_are_equal) {
    const auto scope = pretending().make_current();
    on_vulkan<u32> a(64, 1), b(64, 0);
    const auto add = [](weft::pointer<weft::vulkan, u32> from, weft::pointer<weft::vulkan, u32> to,
                        u32 x, u32 y) {
        weft::for_each_group<weft::vulkan, 64>(1, [&](auto group) {
            auto sum = weft::load(to, group.thread()) + x;
            for (int k = 0; k < 3; ++k)
                sum += weft::load(from, group.thread()) + y;
            weft::store(to, group.thread(), sum);
        });
    };
    add(a, a, 1000, 1000);
    const int compiled = pretend.pipelines;
    u32 expected = 0;
    for (u32 k = 1; k <= 20; ++k) {
        add(a, b, k, 1000);
        expected += k + 3 * (4004 + 1000);
    }
    EXPECT_EQ(weft::to_vector(b), std::vector<u32>(64, expected));
    EXPECT_EQ(pretend.pipelines, compiled + 1);
}

TEST_F(vulkan_groups, watch_a_users_branches_within_wefts_own_kernel) {
    const on_vulkan<u32> offsets{0, 3};
    const auto mark_with = [&](u32 mark) {
        weft::for_each_in_segments<weft::vulkan>(
            offsets.begin(), 1, [=](const auto& i, const auto&, const auto&) {
                u32 plain = 0;
                weft::if_(i == 1u, [&] { plain = mark; });
                weft::check(i + plain < 100u, "the index is too large");
            });
    };
    mark_with(0);
    EXPECT_TRUE(throws<weft::invalid_argument>("changes a plain variable", [&] { mark_with(1); }));
}

} // namespace
} // namespace test
