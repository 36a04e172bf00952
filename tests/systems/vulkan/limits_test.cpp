// What one large GPU would hide.
#include "primitives.hpp"

#include <array>
#include <cstddef>
#include <functional>
#include <vector>

namespace test {
namespace {

class device_limits : public vulkan_test {};

TEST_F(device_limits, the_weakest_device_that_vulkan_allows_runs_every_kernel) {
    pretend.properties = [](VkPhysicalDeviceProperties& device) {
        device.apiVersion = VK_API_VERSION_1_2;
        device.limits.maxComputeWorkGroupInvocations = device.limits.maxComputeWorkGroupSize[0] =
            128;
        device.limits.maxComputeSharedMemorySize = 16384;
        device.limits.maxPushConstantsSize = 128;
        device.limits.maxComputeWorkGroupCount[0] = 7; // stands for 65,535 and a larger input
    };
    pretend.features = [](VkPhysicalDeviceFeatures& has) {
        has.shaderInt64 = has.shaderFloat64 = VK_FALSE;
    };
    const auto scope = pretending().make_current();
    expect_serial_primitives(many);
    EXPECT_EQ(pretend.most_groups, 7u);

    EXPECT_FALSE(vulkan::capabilities().double_precision);
    EXPECT_FALSE(vulkan::capabilities().long_integers);
    EXPECT_TRUE(throws<weft::unavailable>("needs the feature shaderFloat64",
                                          [] { vulkan::sum(weft::constant_iterator(0.5), 9); }));
    EXPECT_TRUE(throws<weft::unavailable>("needs the feature shaderInt64",
                                          [] { vulkan::sum(weft::constant_iterator(u64{1}), 9); }));
    EXPECT_EQ(vulkan::sum(weft::constant_iterator(0.5F), 9), 4.5F);

    using point = std::array<double, 2>;
    on_vulkan<point> points(2), kept(2);
    const on_vulkan<u32> flags{0, 1};
    vulkan::fill(points.begin(), 2, point{1, 2});
    vulkan::transform(points.begin(), 1, kept.begin(), std::identity{});
    vulkan::copy_flagged(points.begin(), 2, kept.begin() + 1, flags.begin());
    EXPECT_EQ(weft::to_vector(kept), std::vector(2, point{1, 2}));
}

TEST_F(device_limits, no_submission_has_more_work_than_a_watchdog_allows) {
    pretend.properties = [](auto& device) { device.deviceType = VK_PHYSICAL_DEVICE_TYPE_CPU; };
    const vulkan_context own = pretending();
    const auto scope = own.make_current();
    constexpr std::size_t batch = 1 << 14;
    own.native().runtime().tuning.words_in_a_batch = batch;
    on_vulkan<u32> large(8 * batch, 1), small(batch / 4, 0);
    const auto submissions_of = [](const auto& work) {
        vulkan::synchronize();
        pretend.submissions = 0;
        work();
        vulkan::synchronize();
        return pretend.submissions;
    };
    const auto count_up = [](auto& x) { x += 1u; };
    EXPECT_EQ(submissions_of([&] {
                  for (int k = 0; k < 12; ++k)
                      vulkan::for_each(small, count_up);
              }),
              3);
    EXPECT_EQ(submissions_of([&] { vulkan::for_each(large, count_up); }), 8);
    EXPECT_GE(submissions_of([&] {
                  vulkan::inclusive_scan(large.begin(), large.size(), large.begin(), std::plus<>{});
              }),
              8);
    EXPECT_EQ(weft::to_vector(small), std::vector<u32>(small.size(), 12));
    EXPECT_EQ(large.get(large.size() - 1), 2 * large.size());
    expect_serial_primitives(many);
}

// The real subgroups stand for the narrow ones.
TEST_F(device_limits, intels_subgroups_are_narrowed) {
    const auto& real = vulkan_context::current().native().runtime().device;
    const unsigned lanes = real.subgroup_size();
    if (lanes < 8 || real.physical.is_intel() ||
        real.physical.subgroups.requiredSubgroupSizeStages == 0)
        GTEST_SKIP() << "this device cannot stand for one with a choice of sizes";
    pretend.properties = [](auto& device) { device.vendorID = 0x8086; };
    pretend.properties_1_1 = [](auto& device) { device.subgroupSize *= 2; };
    const auto scope = pretending().make_current();
    EXPECT_EQ(vulkan::capabilities().lane_width, lanes);
    expect_serial_primitives(many);
    EXPECT_EQ(pretend.required_lanes, lanes);
}

TEST_F(device_limits, columns_of_structs_swap_in_place) {
    using point = std::array<float, 2>;
    on_vulkan<point> a(1, point{1, 2}), b(1, point{3, 4});
    vulkan::transform(weft::zip_iterator(a.begin(), b.begin()), 1,
                      weft::zip_iterator(b.begin(), a.begin()), std::identity{});
    EXPECT_EQ(weft::to_vector(a)[0], (point{3, 4}));
    EXPECT_EQ(weft::to_vector(b)[0], (point{1, 2}));
}

TEST_F(device_limits, a_reduction_that_is_too_long_names_its_elements) {
    EXPECT_TRUE(throws<weft::invalid_argument>("not 1125899906842624", [] {
        vulkan::sum(weft::constant_iterator(0.5F), std::size_t{1} << 50);
    }));
}

TEST_F(device_limits, more_than_65535_groups_visit_each_item_once) {
    pretend.properties = [](VkPhysicalDeviceProperties& device) {
        device.limits.maxComputeWorkGroupCount[0] = 65535;
    };
    const auto scope = pretending().make_current();
    constexpr u32 n = 70'001 * 4;
    on_vulkan<u32> visits(n, 0);
    vulkan::for_each(n, [&](auto i) { weft::atomic_add(visits.view(), i, 1); }, {70'001, 4});
    EXPECT_EQ(weft::to_vector(visits), std::vector<u32>(n, 1));
    EXPECT_EQ(pretend.most_groups, 65535u);
}

TEST_F(device_limits, primitives_pass_the_storage_buffer_range_but_a_binding_does_not) {
    constexpr std::size_t n = (std::size_t{128} << 20) / 8 + 1;
    pretend.properties = [](VkPhysicalDeviceProperties& device) {
        device.limits.maxStorageBufferRange = 128 << 20;
    };
    const auto scope = pretending().make_current();
    on_vulkan<u64> large(n);
    vulkan::inclusive_scan(weft::constant_iterator(1u), n, large.begin(), std::plus<>{});
    EXPECT_EQ(vulkan::sum(large.begin(), n), u64{n} * (n + 1) / 2);
    EXPECT_EQ(weft::to_vector(large).back(), n);

    auto shader = weft::shader::from_glsl(
        "#version 450\nlayout(binding = 0) buffer all { uint x[]; };\nvoid main() { x[0] = 1; }");
    EXPECT_TRUE(throws<weft::invalid_argument>("maxStorageBufferRange is 134217728",
                                               [&] { shader.bind(large); }));
}

TEST_F(device_limits, ten_thousand_allocations_take_few_of_the_devices) {
    const vulkan_context own = pretending();
    const auto scope = own.make_current();
    const int before = pretend.blocks;
    std::vector<on_vulkan<u32>> all;
    all.reserve(10'000);
    for (u32 k = 0; k < 10'000; ++k)
        all.emplace_back(std::vector<u32>(k % 2000 + 1, k));
    EXPECT_LE(pretend.blocks, before + 2);
    for (u32 k = 0; k < all.size(); k += 99)
        ASSERT_EQ(weft::to_vector(all[k]), std::vector<u32>(k % 2000 + 1, k));

    const on_vulkan<u8> large(std::size_t{100} << 20);
    all.clear();
    own.trim();
    EXPECT_EQ(pretend.blocks, before + 1);
}

TEST_F(device_limits, an_allocation_past_the_devices_largest_names_the_limit) {
    const std::size_t most = vulkan_context::current().native().device().max_allocation_bytes;
    EXPECT_TRUE(throws<weft::out_of_memory>("maxMemoryAllocationSize",
                                            [&] { const on_vulkan<u8> all(most); }));
}

TEST_F(device_limits, a_reduction_passes_32_bits) {
    if (vulkan_context::current().native().device().type == VK_PHYSICAL_DEVICE_TYPE_CPU)
        GTEST_SKIP() << "it would take minutes on a software driver";
    constexpr u64 n = (u64{1} << 32) + 5;
    EXPECT_EQ(vulkan::sum(weft::counting_iterator(u64{1}), n), n * ((n + 1) / 2));
    on_vulkan<u64> late{0};
    vulkan::for_each(
        n, [&](auto i) { weft::if_(i >= n - 10, [&] { weft::atomic_add(late.view(), 0, i); }); });
    EXPECT_EQ(weft::to_vector(late)[0], 10 * n - 55);
}

TEST_F(device_limits, a_long_loop_is_right_or_reported) {
    on_vulkan<u32> steps{200'000};
    vulkan::for_each(steps, [](auto& x) {
        const auto limit = x;
        auto k = x = 0u;
        weft::while_([&] { return k < limit; }, [&] { x = x * 3u + ++k; });
    });
    u32 expected = 0;
    for (u32 k = 1; k <= 200'000; ++k)
        expected = expected * 3 + k;
    const auto reported = throws<weft::device_error>("65535 rounds", vulkan::synchronize);
    EXPECT_NE(static_cast<bool>(reported), weft::to_vector(steps)[0] == expected);
    EXPECT_EQ(vulkan::sum(weft::counting_iterator(0u), 100), 4950u);
}

} // namespace
} // namespace test
