// Listing and choosing devices, sharing one with an application, and the order of calls.
#include "fixture.hpp"

#include <algorithm>
#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace test {
namespace {

class devices : public vulkan_test {
protected:
    static const weft::vulkan_device& own() { return vulkan_context::current().native().device(); }
};

TEST_F(devices, are_listed_with_their_limits_and_chosen_by_index_or_name) {
    const weft::vulkan_device listed =
        weft::vulkan_devices().at(static_cast<std::size_t>(own().index));
    EXPECT_EQ(listed.name, vulkan::capabilities().device);
    EXPECT_EQ(listed.problem, "");
    EXPECT_GE(listed.limits.maxComputeWorkGroupCount[0], 65535u);
    EXPECT_EQ(vulkan_context(listed.index).native().device().name, listed.name);
    EXPECT_EQ(vulkan_context(listed.name.substr(1, 6)).native().device().name, listed.name);
    EXPECT_TRUE(
        throws<weft::unavailable>("no usable device \"99\", only 0 (", [] { vulkan_context(99); }));
    EXPECT_TRUE(
        throws<weft::unavailable>("no usable device \"abacus\"", [] { vulkan_context("abacus"); }));
}

/// Lists the first device three times. They claim to be software, integrated and discrete.
PFN_vkVoidFunction three_devices(VkInstance instance, const char* name) {
    if (std::string_view(name) != "vkEnumeratePhysicalDevices")
        return interposed::find(instance, name);
    const PFN_vkEnumeratePhysicalDevices list = [](VkInstance owner, std::uint32_t* count,
                                                   VkPhysicalDevice* found) {
        const auto real = reinterpret_cast<PFN_vkEnumeratePhysicalDevices>(
            weft::detail::vulkan_impl::system_loader()(owner, "vkEnumeratePhysicalDevices"));
        const auto all = weft::detail::vulkan_impl::enumerate<VkPhysicalDevice>(
            [&](auto* n, auto* each) { real(owner, n, each); });
        *count = 3;
        if (found != nullptr) std::fill_n(found, 3, all.at(0));
        return VK_SUCCESS;
    };
    return reinterpret_cast<PFN_vkVoidFunction>(list);
}

TEST_F(devices, are_chosen_for_speed_or_for_low_power) {
    const auto chosen = [](weft::prefer preference) {
        // weft asks twice about each.
        pretend.properties = [asked = 0](VkPhysicalDeviceProperties& device) mutable {
            device.deviceType =
                std::array{VK_PHYSICAL_DEVICE_TYPE_CPU, VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU,
                           VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU}
                    .at(asked++ / 2);
        };
        return vulkan_context(
                   weft::vulkan_options{.preference = preference, .loader = three_devices})
            .native()
            .device()
            .index;
    };
    EXPECT_EQ(chosen(weft::prefer::speed), 2);
    EXPECT_EQ(chosen(weft::prefer::low_power), 1);
}

TEST_F(devices, of_the_best_type_are_taken_in_turn_by_the_ranks_of_a_machine) {
    std::vector<int> chosen;
    for (int turn = 0; turn < 3; ++turn) {
        pretend.properties = [asked = 0](VkPhysicalDeviceProperties& device) mutable {
            device.deviceType =
                asked++ < 2 ? VK_PHYSICAL_DEVICE_TYPE_CPU : VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU;
        };
        weft::detail::gpu_turn = turn;
        chosen.push_back(
            vulkan_context(weft::vulkan_options{.loader = three_devices}).native().device().index);
    }
    weft::detail::gpu_turn = -1;
    EXPECT_EQ(chosen, (std::vector{1, 2, 1}));
}

TEST_F(devices, of_a_portability_driver_are_found) {
    pretend.is_portability_driver = true;
    for (const bool has_debug_utils : {true, false}) {
        pretend.has_debug_utils = has_debug_utils;
        EXPECT_EQ(pretending().native().device().name, own().name);
    }
}

TEST_F(devices, older_than_vulkan_1_2_are_refused) {
    pretend.properties = [](VkPhysicalDeviceProperties& device) {
        device.apiVersion = VK_API_VERSION_1_1;
    };
    EXPECT_TRUE(throws<weft::unavailable>("it lacks Vulkan 1.2", pretending));
}

TEST_F(devices, a_software_driver_is_detected_only_when_asked_for) {
    if (!weft::detail::environment("WEFT_DEVICE").empty() ||
        !weft::detail::environment("WEFT_BACKEND").empty())
        GTEST_SKIP() << "the environment asks for it";
    const bool software = own().type == VK_PHYSICAL_DEVICE_TYPE_CPU;
    EXPECT_EQ(weft::backend::auto_detect().name() == "vulkan", !software);
    EXPECT_EQ(weft::backend::available().back().name() == "vulkan", software);
}

TEST_F(devices, an_applications_own_device_and_buffer_are_used) {
    const weft::detail::vulkan_impl::logical_device& standard =
        weft::detail::vulkan_impl::current_runtime().device;
    weft::vulkan_handles handles = standard.handles;

    // The least that weft needs.
    auto features = weft::detail::vulkan_impl::typed<VkPhysicalDeviceVulkan12Features>(
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES);
    features.bufferDeviceAddress = VK_TRUE;
    const float priority = 1;
    const VkDeviceQueueCreateInfo queue{
        VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, nullptr, 0, handles.queue_family, 1, &priority};
    auto info =
        weft::detail::vulkan_impl::typed<VkDeviceCreateInfo>(VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO);
    info.pNext = &features;
    info.queueCreateInfoCount = 1;
    info.pQueueCreateInfos = &queue;
    ASSERT_EQ(
        standard.instance.vkCreateDevice(handles.physical_device, &info, nullptr, &handles.device),
        VK_SUCCESS);
    const weft::detail::vulkan_impl::device_functions vk{
        {standard.instance.vkGetDeviceProcAddr, handles.device}};
    vk.vkGetDeviceQueue(handles.device, handles.queue_family, 0, &handles.queue);
    EXPECT_TRUE(throws<weft::invalid_argument>("created_with",
                                               [&] { const vulkan_context refused(handles); }));
    handles.created_with = &info;
    {
        // Memory that a second context owns is as foreign to the first as the application's.
        const vulkan_context application(handles), adopted(handles);
        const auto outer = application.make_current();
        const on_vulkan<u32> buffer(3);
        const auto inner = adopted.make_current();
        const weft::pointer<weft::vulkan, u32> wrapped(
            VkDeviceAddress{weft::detail::vulkan_impl::address_of(buffer.data())}, 3);
        weft::copy(std::vector<u32>{3, 1, 2}, wrapped);
        vulkan::sort(wrapped);
        EXPECT_EQ(weft::to_vector(wrapped), (std::vector<u32>{1, 2, 3}));
        on_vulkan<u32> several_tiles(random_bits<u32>(20'000, 1));
        vulkan::sort(several_tiles);
        EXPECT_TRUE(std::ranges::is_sorted(weft::to_vector(several_tiles)));

        vulkan::fill(wrapped.begin(), 3, 9);
        adopted.native().submit();
        const auto back = application.make_current();
        EXPECT_EQ(weft::to_vector(buffer), (std::vector<u32>{9, 9, 9}));
    }
    features.vulkanMemoryModel = VK_TRUE;
    EXPECT_TRUE(throws<weft::unavailable>("without vulkanMemoryModelDeviceScope",
                                          [&] { const vulkan_context refused(handles); }));
    features.bufferDeviceAddress = VK_FALSE;
    EXPECT_TRUE(throws<weft::unavailable>("without the feature bufferDeviceAddress",
                                          [&] { const vulkan_context refused(handles); }));
    vk.vkDestroyDevice(handles.device, nullptr);
}

struct labelled_operator {
    auto operator()(auto a, auto b) const { return a + b; }
};

TEST_F(devices, label_each_dispatch_if_the_instance_can) {
    const auto labels_in = [](const vulkan_context& context) {
        const auto scope = context.make_current();
        pretend.labels.clear();
        EXPECT_EQ(vulkan::reduce(weft::counting_iterator(0u), 100, 0u, labelled_operator{}), 4950u);
        EXPECT_EQ(vulkan::sum(weft::counting_iterator(0u), 100), 4950u);
        return pretend.labels;
    };
    const std::vector<std::string> labelled{
        "reduce: " + std::string(weft::detail::type_name<labelled_operator>()), "reduce"};
    for (const bool has_debug_utils : {true, false}) {
        pretend.has_debug_utils = has_debug_utils;
        const auto expected = has_debug_utils ? labelled : std::vector<std::string>(2);
        const vulkan_context own = pretending();
        EXPECT_EQ(labels_in(own), expected);

        const weft::detail::vulkan_impl::logical_device& device = own.native().runtime().device;
        const weft::detail::vulkan_impl::device_request request(device.instance, device.physical);
        weft::vulkan_handles handles = device.handles;
        handles.created_with = &request.info;
        EXPECT_EQ(
            labels_in(vulkan_context(handles, weft::vulkan_options{.loader = interposed::find})),
            expected);
    }
}

TEST_F(devices, need_no_64_bit_integers_to_check_and_print) {
    pretend.features = [](VkPhysicalDeviceFeatures& features) { features.shaderInt64 = VK_FALSE; };
    const auto scope = pretending().make_current();
    vulkan::for_each(1u, [](auto i) {
        weft::print("{} {}", i, std::int64_t{-1} << 40);
        weft::check(i > 0u, "no 64 bits");
    });
    ::testing::internal::CaptureStdout();
    EXPECT_TRUE(throws<weft::failed_check>("no 64 bits", vulkan::synchronize));
    EXPECT_EQ(::testing::internal::GetCapturedStdout(), "0 -1099511627776\n");
}

TEST_F(devices, a_copy_crosses_from_one_to_another) {
    const on_vulkan<u32> first{1, 2, 3};
    const auto scope = pretending().make_current();
    const on_vulkan<u32> second(first); // NOLINT(performance-unnecessary-copy-initialization)
    EXPECT_EQ(vulkan::sum(second.begin(), 3), 6u);
}

TEST_F(devices, dependent_calls_run_in_order_and_are_submitted_together) {
    const auto scope = pretending().make_current();
    on_vulkan<u32> a(std::vector<u32>(1000, 0)), b(1000);
    const auto step = [&] {
        vulkan::for_each(
            1000u, [&](auto i) { weft::store(b.view(), i, weft::load(a.view(), 999u - i) + 1u); });
        a.swap(b);
    };
    for (int k = 0; k < 100; ++k)
        step();
    EXPECT_EQ(pretend.submissions, 0);
    EXPECT_EQ(vulkan::sum(a.begin(), 1000), 100'000u);
    EXPECT_EQ(pretend.submissions, 1);

    for (int k = 0; k < 2500; ++k) // more than two command buffers hold
        step();
    EXPECT_EQ(weft::to_vector(a), std::vector<u32>(1000, 2600));
}

} // namespace
} // namespace test
