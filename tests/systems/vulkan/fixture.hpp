// A context on a device that a test can weaken or break, through a loader of the test's own.
#pragma once

#include "support/conformance.hpp"
#include "support/data.hpp"

#include <weft/weft.hpp>

#include <algorithm>
#include <chrono>
#include <climits>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace test {

using vulkan = weft::parallel<weft::vulkan>;
using vulkan_context = weft::context<weft::vulkan>;

template <class T>
using on_vulkan = weft::allocation<weft::vulkan, T>;

/// What the device claims, and how its calls end.
struct pretence {
    std::function<void(VkPhysicalDeviceProperties&)> properties = [](auto&) {};
    std::function<void(VkPhysicalDeviceFeatures&)> features = [](auto&) {};
    std::function<void(VkPhysicalDeviceVulkan12Properties&)> properties_1_2 = [](auto&) {};
    std::function<void(VkPhysicalDeviceVulkan12Features&)> features_1_2 = [](auto&) {};
    std::function<void(VkPhysicalDeviceVulkan11Properties&)> properties_1_1 = [](auto&) {};
    VkResult allocating = VK_SUCCESS, submitting = VK_SUCCESS, waiting = VK_SUCCESS;
    bool drops_work = false; ///< It still signals the fence, as a lost device may.
    bool has_debug_utils = true;
    bool is_portability_driver = false;
    int objects_left = INT_MAX; ///< Until the device is out of memory.

    int blocks = 0; ///< Of memory, alive.
    int submissions = 0;
    int pipelines = 0;
    unsigned most_groups = 0;
    unsigned required_lanes = 0; ///< By the last pipeline that named any.
    std::string open_label;
    std::vector<std::string> labels; ///< Of each dispatch.
};

inline pretence pretend;

namespace interposed {

template <class Function>
inline Function real;

/// Calls `change` with the structure of that `type`, if the chain has one.
template <class Structure>
void change_in(void* chain, VkStructureType type, const std::function<void(Structure&)>& change) {
    for (; chain != nullptr; chain = static_cast<VkBaseOutStructure*>(chain)->pNext)
        if (static_cast<VkBaseOutStructure*>(chain)->sType == type)
            change(*static_cast<Structure*>(chain));
}

inline void properties(VkPhysicalDevice device, VkPhysicalDeviceProperties2* all) {
    real<PFN_vkGetPhysicalDeviceProperties2>(device, all);
    pretend.properties(all->properties);
    change_in(all, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_PROPERTIES, pretend.properties_1_1);
    change_in(all, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_PROPERTIES, pretend.properties_1_2);
}

inline void features(VkPhysicalDevice device, VkPhysicalDeviceFeatures2* all) {
    real<PFN_vkGetPhysicalDeviceFeatures2>(device, all);
    pretend.features(all->features);
    change_in(all, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES, pretend.features_1_2);
}

template <class Info, class Object>
VkResult create(VkDevice device, const Info* info, const VkAllocationCallbacks* host,
                Object* made) {
    if (pretend.objects_left-- <= 0) return VK_ERROR_OUT_OF_DEVICE_MEMORY;
    return real<decltype(&create<Info, Object>)>(device, info, host, made);
}

inline VkResult allocate(VkDevice device, const VkMemoryAllocateInfo* info,
                         const VkAllocationCallbacks* host, VkDeviceMemory* memory) {
    if (pretend.allocating != VK_SUCCESS) return pretend.allocating;
    const VkResult result = create(device, info, host, memory);
    if (result == VK_SUCCESS) ++pretend.blocks;
    return result;
}

inline void free(VkDevice device, VkDeviceMemory memory, const VkAllocationCallbacks* host) {
    --pretend.blocks;
    real<PFN_vkFreeMemory>(device, memory, host);
}

inline VkResult submit(VkQueue queue, std::uint32_t count, const VkSubmitInfo* infos,
                       VkFence fence) {
    ++pretend.submissions;
    if (pretend.drops_work) count = 0;
    return pretend.submitting != VK_SUCCESS ? pretend.submitting
                                            : real<PFN_vkQueueSubmit>(queue, count, infos, fence);
}

/// The real work ends either way, so that the validation layers have no complaint.
inline VkResult wait(VkDevice device, std::uint32_t count, const VkFence* fences, VkBool32 all,
                     std::uint64_t timeout) {
    const VkResult result = real<PFN_vkWaitForFences>(
        device, count, fences, all, pretend.waiting != VK_SUCCESS ? UINT64_MAX : timeout);
    return pretend.waiting != VK_SUCCESS ? pretend.waiting : result;
}

inline VkResult compile(VkDevice device, VkPipelineCache cache, std::uint32_t count,
                        const VkComputePipelineCreateInfo* infos, const VkAllocationCallbacks* host,
                        VkPipeline* made) {
    if (pretend.objects_left-- <= 0) return VK_ERROR_OUT_OF_DEVICE_MEMORY;
    ++pretend.pipelines;
    if (const auto* lanes = static_cast<const VkPipelineShaderStageRequiredSubgroupSizeCreateInfo*>(
            infos->stage.pNext))
        pretend.required_lanes = lanes->requiredSubgroupSize;
    return real<PFN_vkCreateComputePipelines>(device, cache, count, infos, host, made);
}

inline void dispatch(VkCommandBuffer commands, std::uint32_t x, std::uint32_t y, std::uint32_t z) {
    pretend.most_groups = std::max({pretend.most_groups, x, y, z});
    pretend.labels.push_back(pretend.open_label);
    real<PFN_vkCmdDispatch>(commands, x, y, z);
}

inline void begin_label(VkCommandBuffer commands, const VkDebugUtilsLabelEXT* label) {
    pretend.open_label += label->pLabelName;
    real<PFN_vkCmdBeginDebugUtilsLabelEXT>(commands, label);
}

inline void end_label(VkCommandBuffer commands) {
    pretend.open_label.clear();
    real<PFN_vkCmdEndDebugUtilsLabelEXT>(commands);
}

inline VkResult create_instance(const VkInstanceCreateInfo* info, const VkAllocationCallbacks* host,
                                VkInstance* made) {
    if (!pretend.has_debug_utils &&
        std::count(info->ppEnabledExtensionNames,
                   info->ppEnabledExtensionNames + info->enabledExtensionCount,
                   std::string_view(VK_EXT_DEBUG_UTILS_EXTENSION_NAME)) > 0)
        return VK_ERROR_EXTENSION_NOT_PRESENT;
    if (pretend.is_portability_driver &&
        (info->flags & VK_INSTANCE_CREATE_ENUMERATE_PORTABILITY_BIT_KHR) == 0)
        return VK_ERROR_INCOMPATIBLE_DRIVER;
    return real<PFN_vkCreateInstance>(info, host, made);
}

inline PFN_vkVoidFunction find_for_device(VkDevice device, const char* name);

inline PFN_vkVoidFunction replace(std::string_view name, PFN_vkVoidFunction found) {
    const auto by = [&]<class Function>(Function own) {
        real<Function> = reinterpret_cast<Function>(found);
        return reinterpret_cast<PFN_vkVoidFunction>(own);
    };
    if (found == nullptr) return nullptr;
    if (name == "vkCreateInstance") return by(&create_instance);
    if (name == "vkGetDeviceProcAddr") return by(&find_for_device);
    if (name == "vkGetPhysicalDeviceProperties2") return by(&properties);
    if (name == "vkGetPhysicalDeviceFeatures2") return by(&features);
    if (name == "vkAllocateMemory") return by(&allocate);
    if (name == "vkCreateBuffer") return by(PFN_vkCreateBuffer{create});
    if (name == "vkCreateCommandPool") return by(PFN_vkCreateCommandPool{create});
    if (name == "vkCreateFence") return by(PFN_vkCreateFence{create});
    if (name == "vkCreatePipelineCache") return by(PFN_vkCreatePipelineCache{create});
    if (name == "vkCreatePipelineLayout") return by(PFN_vkCreatePipelineLayout{create});
    if (name == "vkCreateShaderModule") return by(PFN_vkCreateShaderModule{create});
    if (name == "vkFreeMemory") return by(&free);
    if (name == "vkQueueSubmit") return by(&submit);
    if (name == "vkWaitForFences") return by(&wait);
    if (name == "vkCreateComputePipelines") return by(&compile);
    if (name == "vkCmdDispatch") return by(&dispatch);
    if (name == "vkCmdBeginDebugUtilsLabelEXT") return by(&begin_label);
    if (name == "vkCmdEndDebugUtilsLabelEXT") return by(&end_label);
    return found;
}

inline PFN_vkVoidFunction find_for_device(VkDevice device, const char* name) {
    return replace(name, real<PFN_vkGetDeviceProcAddr>(device, name));
}

inline PFN_vkVoidFunction find(VkInstance instance, const char* name) {
    return replace(name, weft::detail::vulkan_impl::system_loader()(instance, name));
}

} // namespace interposed

class vulkan_test : public on_system<weft::vulkan> {
protected:
    void TearDown() override { pretend = {}; }

    /// A context on a device of its own, which follows `pretend`.
    static vulkan_context pretending() {
        return vulkan_context(
            weft::vulkan_options{.device = std::string(weft::detail::environment("WEFT_DEVICE")),
                                 .timeout = std::chrono::minutes(5),
                                 .loader = interposed::find});
    }
};

} // namespace test
