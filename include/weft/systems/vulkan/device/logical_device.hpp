// An open device and its queue: weft's own, or the application's.
#pragma once

#include <weft/core/error.hpp>
#include <weft/systems/vulkan/device/api.hpp>
#include <weft/systems/vulkan/device/features.hpp>
#include <weft/systems/vulkan/device/physical_device.hpp>

#include <algorithm>
#include <cstdint>
#include <memory>
#include <mutex>
#include <string_view>
#include <utility>
#include <vector>

namespace weft {

/// An application's own device, which must outlive the context and its allocations.
struct vulkan_handles {
    VkInstance instance = nullptr; ///< Created for Vulkan 1.2 or later.
    VkPhysicalDevice physical_device = nullptr;
    VkDevice device = nullptr;
    /// What `device` was created with. weft reads its features when the context is made.
    const VkDeviceCreateInfo* created_with = nullptr;
    VkQueue queue = nullptr; ///< One that can compute.
    std::uint32_t queue_family = 0;
    /// Held while weft submits. Needed if other threads use the queue meanwhile.
    std::mutex* queue_mutex = nullptr;
};

namespace detail::vulkan_impl {

/// The request for a device with one compute queue and every feature that it has, so that any
/// shader which it could run does.
class device_request {
public:
    device_request(const instance_functions& vk, const physical_device& device) {
        const auto enable = [&](const char* extension) {
            if (device.has_extension(extension)) extensions_.push_back(extension);
            return device.has_extension(extension);
        };
        link(v11_, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES);
        link(v12_, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES);
        if (device.api_version >= VK_API_VERSION_1_3)
            link(v13_, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES);
        else if (enable(VK_EXT_SUBGROUP_SIZE_CONTROL_EXTENSION_NAME))
            link(subgroups_, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_SIZE_CONTROL_FEATURES);
        if (enable(VK_EXT_SHADER_ATOMIC_FLOAT_EXTENSION_NAME))
            link(float_atomics_,
                 VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_ATOMIC_FLOAT_FEATURES_EXT);
        if (enable(VK_KHR_SHADER_SUBGROUP_UNIFORM_CONTROL_FLOW_EXTENSION_NAME))
            link(
                reconvergence_,
                VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_SUBGROUP_UNIFORM_CONTROL_FLOW_FEATURES_KHR);
        enable(VK_KHR_SHADER_NON_SEMANTIC_INFO_EXTENSION_NAME);
        enable("VK_KHR_portability_subset"); // a device that has it demands it
        vk.vkGetPhysicalDeviceFeatures2(device.handle, &features_);
        v11_.protectedMemory = VK_FALSE;
        v12_.bufferDeviceAddressCaptureReplay = v12_.bufferDeviceAddressMultiDevice = VK_FALSE;
        v12_.vulkanMemoryModel &= v12_.vulkanMemoryModelDeviceScope; // or atomics lose that scope
        // Some devices offer these and robustBufferAccess, but not together.
        v12_.descriptorBindingUniformBufferUpdateAfterBind = VK_FALSE;
        v12_.descriptorBindingStorageBufferUpdateAfterBind = VK_FALSE;
        v12_.descriptorBindingUniformTexelBufferUpdateAfterBind = VK_FALSE;
        v12_.descriptorBindingStorageTexelBufferUpdateAfterBind = VK_FALSE;

        queue_.queueFamilyIndex = compute_family(vk, device);
        queue_.queueCount = 1;
        queue_.pQueuePriorities = &priority_;
        info.pNext = &features_;
        info.queueCreateInfoCount = 1;
        info.pQueueCreateInfos = &queue_;
        info.enabledExtensionCount = static_cast<std::uint32_t>(extensions_.size());
        info.ppEnabledExtensionNames = extensions_.data();
    }

    device_request(const device_request&) = delete;
    device_request& operator=(const device_request&) = delete;

    VkDeviceCreateInfo info = typed<VkDeviceCreateInfo>(VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO);

private:
    template <class Features>
    void link(Features& more, VkStructureType type) {
        more.sType = type;
        more.pNext = std::exchange(features_.pNext, &more);
    }

    static std::uint32_t compute_family(const instance_functions& vk,
                                        const physical_device& device) {
        const auto families = enumerate<VkQueueFamilyProperties>([&](auto* count, auto* found) {
            vk.vkGetPhysicalDeviceQueueFamilyProperties(device.handle, count, found);
        });
        // On an H100, a queue that can also draw copies a fifth more slowly.
        for (const VkQueueFlags unwanted : {VkQueueFlags{VK_QUEUE_GRAPHICS_BIT}, VkQueueFlags{0}})
            for (std::uint32_t k = 0; k < families.size(); ++k)
                if ((families[k].queueFlags & (VK_QUEUE_COMPUTE_BIT | unwanted)) ==
                    VK_QUEUE_COMPUTE_BIT)
                    return k;
        vulkan_is_unavailable(device.name + " has no queue that can compute");
    }

    VkPhysicalDeviceFeatures2 features_ =
        typed<VkPhysicalDeviceFeatures2>(VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2);
    VkPhysicalDeviceVulkan11Features v11_{};
    VkPhysicalDeviceVulkan12Features v12_{};
    VkPhysicalDeviceVulkan13Features v13_{};
    VkPhysicalDeviceSubgroupSizeControlFeatures subgroups_{};
    VkPhysicalDeviceShaderAtomicFloatFeaturesEXT float_atomics_{};
    VkPhysicalDeviceShaderSubgroupUniformControlFlowFeaturesKHR reconvergence_{};
    VkDeviceQueueCreateInfo queue_ =
        typed<VkDeviceQueueCreateInfo>(VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO);
    float priority_ = 1;
    std::vector<const char*> extensions_;
};

class logical_device {
public:
    logical_device(const std::shared_ptr<vulkan_instance>& instance, const physical_device& device)
        : logical_device(instance, device, device_request(instance->vk, device)) {}

    logical_device(PFN_vkGetInstanceProcAddr loader, const vulkan_handles& given)
        : instance{{loader, checked_instance(given)}}, physical(instance, given.physical_device),
          features(*given.created_with, physical.v11.subgroupSupportedOperations, false),
          vk{{instance.vkGetDeviceProcAddr, given.device}}, handles(given) {
        if (!physical.problem.empty())
            vulkan_is_unavailable(physical.name + ": " + physical.problem);
        if (features.v12.bufferDeviceAddress == VK_FALSE)
            vulkan_is_unavailable("the device was created without the feature bufferDeviceAddress");
        if (features.v12.vulkanMemoryModel > features.v12.vulkanMemoryModelDeviceScope)
            vulkan_is_unavailable("the device was created with the feature vulkanMemoryModel, but "
                                  "without vulkanMemoryModelDeviceScope");
        handles.created_with = nullptr;
    }

    logical_device(const logical_device&) = delete;
    logical_device& operator=(const logical_device&) = delete;

    ~logical_device() {
        if (owner_ != nullptr) vk.vkDestroyDevice(vk.handle, nullptr);
    }

    /// The lanes of a subgroup in weft's kernels. Intel's drivers report their widest, at which a
    /// thread has too few registers and spills; their own compilers usually take half of that.
    unsigned subgroup_size() const {
        const unsigned half = physical.subgroup_size / 2;
        const bool may_choose =
            features.full_subgroups() && features.v13.subgroupSizeControl != VK_FALSE &&
            (physical.subgroups.requiredSubgroupSizeStages & VK_SHADER_STAGE_COMPUTE_BIT) != 0;
        return physical.is_intel() && may_choose &&
                       half >= std::max(physical.subgroups.minSubgroupSize, 8u)
                   ? half
                   : physical.subgroup_size;
    }

    bool narrows_subgroups() const { return subgroup_size() != physical.subgroup_size; }

    /// In a group of weft's kernels.
    unsigned most_threads() const {
        const VkPhysicalDeviceLimits& limits = physical.limits;
        const unsigned most =
            std::min(limits.maxComputeWorkGroupInvocations, limits.maxComputeWorkGroupSize[0]);
        return narrows_subgroups()
                   ? std::min(most,
                              physical.subgroups.maxComputeWorkgroupSubgroups * subgroup_size())
                   : most;
    }

    const instance_functions instance;
    const physical_device physical;
    const vulkan_features features;
    const device_functions vk;
    vulkan_handles handles;

private:
    logical_device(const std::shared_ptr<vulkan_instance>& owner, const physical_device& device,
                   const device_request& request)
        : instance(owner->vk), physical(device),
          features(request.info, device.v11.subgroupSupportedOperations, true),
          vk{{instance.vkGetDeviceProcAddr, open(request)}}, owner_(owner) {
        handles = {instance.handle, device.handle, vk.handle};
        handles.queue_family = request.info.pQueueCreateInfos->queueFamilyIndex;
        handles.queue_mutex = &queue_mutex_;
        vk.vkGetDeviceQueue(vk.handle, handles.queue_family, 0, &handles.queue);
    }

    VkDevice open(const device_request& request) const {
        VkDevice device = nullptr;
        require_vulkan(instance.vkCreateDevice(physical.handle, &request.info, nullptr, &device));
        return device;
    }

    static VkInstance checked_instance(const vulkan_handles& given) {
        if (given.instance == nullptr || given.physical_device == nullptr ||
            given.device == nullptr || given.created_with == nullptr || given.queue == nullptr)
            throw invalid_argument("vulkan_handles needs an instance, a physical_device, a device, "
                                   "what it was created_with, and a queue");
        return given.instance;
    }

    std::shared_ptr<vulkan_instance> owner_;
    std::mutex queue_mutex_;
};

} // namespace detail::vulkan_impl
} // namespace weft
