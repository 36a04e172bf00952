// Vulkan's functions, found at run time, and its failures as exceptions.
#pragma once

#include <weft/core/error.hpp>
#include <weft/core/platform.hpp>

#include <vulkan/vulkan_core.h>

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

namespace weft::detail::vulkan_impl {

static_assert(sizeof(void*) == sizeof(VkDeviceAddress), "weft's vulkan system needs a 64-bit host");

inline std::string describe(VkResult result) {
    switch (result) {
    case VK_ERROR_OUT_OF_HOST_MEMORY:
        return "the host is out of memory";
    case VK_ERROR_OUT_OF_DEVICE_MEMORY:
        return "the device is out of memory";
    case VK_ERROR_DEVICE_LOST:
        return "the device is lost";
    case VK_ERROR_INCOMPATIBLE_DRIVER:
        return "there is no Vulkan driver";
    case VK_ERROR_INITIALIZATION_FAILED:
        return "the driver cannot start";
    default:
        return message("VkResult ", static_cast<int>(result));
    }
}

inline void check_vulkan(VkResult result, std::string_view action) {
    if (result == VK_SUCCESS) return;
    const std::string text = message("vulkan: ", action, " failed: ", describe(result));
    if (result == VK_ERROR_OUT_OF_HOST_MEMORY || result == VK_ERROR_OUT_OF_DEVICE_MEMORY)
        throw out_of_memory(text);
    throw device_error(text);
}

[[noreturn]] inline void vulkan_is_unavailable(std::string_view reason) {
    throw unavailable(message("vulkan is unavailable: ", reason));
}

inline void require_vulkan(VkResult result) {
    if (result < VK_SUCCESS) vulkan_is_unavailable(describe(result));
}

/// A forked child lacks the driver's threads, and would wait for them for ever.
inline constinit bool is_forked_child = false;

inline void watch_forks() {
    [[maybe_unused]] static const bool once =
        (platform::call_in_forked_children([] { is_forked_child = true; }), true);
}

inline void require_own_process() {
    if (is_forked_child) vulkan_is_unavailable("this process was forked from one that had used it");
}

/// The entry to the system's loader, which then stays open for the life of the process.
inline PFN_vkGetInstanceProcAddr system_loader() {
    void* const entry =
        platform::function_in_library(platform::vulkan_loader, "vkGetInstanceProcAddr");
    if (entry == nullptr)
        vulkan_is_unavailable(message("there is no Vulkan loader (", platform::vulkan_loader, ')'));
    return reinterpret_cast<PFN_vkGetInstanceProcAddr>(entry);
}

/// Finds functions by name, for an instance or for a device.
template <class Handle>
struct function_table {
    PFN_vkVoidFunction (*find)(Handle, const char*);
    Handle handle;
};

// NOLINTBEGIN(bugprone-macro-parentheses)
#define WEFT_VK(name) PFN_##name name = reinterpret_cast<PFN_##name>(find(handle, #name))
// NOLINTEND(bugprone-macro-parentheses)

struct loader_functions : function_table<VkInstance> {
    WEFT_VK(vkCreateInstance);
};

struct instance_functions : function_table<VkInstance> {
    WEFT_VK(vkCreateDevice);
    WEFT_VK(vkDestroyInstance);
    WEFT_VK(vkEnumerateDeviceExtensionProperties);
    WEFT_VK(vkEnumeratePhysicalDevices);
    WEFT_VK(vkGetDeviceProcAddr);
    WEFT_VK(vkGetPhysicalDeviceFeatures2);
    WEFT_VK(vkGetPhysicalDeviceMemoryProperties2);
    WEFT_VK(vkGetPhysicalDeviceProperties2);
    WEFT_VK(vkGetPhysicalDeviceQueueFamilyProperties);

    // Of VK_EXT_debug_utils.
    WEFT_VK(vkCmdBeginDebugUtilsLabelEXT);
    WEFT_VK(vkCmdEndDebugUtilsLabelEXT);
    WEFT_VK(vkCreateDebugUtilsMessengerEXT);

    /// Some loaders give out the labels' functions even if the instance lacks the extension, but
    /// none gives out the messenger's.
    bool has_labels() const {
        return vkCreateDebugUtilsMessengerEXT != nullptr && vkCmdBeginDebugUtilsLabelEXT != nullptr;
    }
};

struct device_functions : function_table<VkDevice> {
    WEFT_VK(vkAllocateCommandBuffers);
    WEFT_VK(vkAllocateDescriptorSets);
    WEFT_VK(vkAllocateMemory);
    WEFT_VK(vkBeginCommandBuffer);
    WEFT_VK(vkBindBufferMemory);
    WEFT_VK(vkCmdBindDescriptorSets);
    WEFT_VK(vkCmdBindPipeline);
    WEFT_VK(vkCmdCopyBuffer);
    WEFT_VK(vkCmdDispatch);
    WEFT_VK(vkCmdFillBuffer);
    WEFT_VK(vkCmdPipelineBarrier);
    WEFT_VK(vkCmdPushConstants);
    WEFT_VK(vkCmdUpdateBuffer);
    WEFT_VK(vkCreateBuffer);
    WEFT_VK(vkCreateCommandPool);
    WEFT_VK(vkCreateComputePipelines);
    WEFT_VK(vkCreateDescriptorPool);
    WEFT_VK(vkCreateDescriptorSetLayout);
    WEFT_VK(vkCreateFence);
    WEFT_VK(vkCreatePipelineCache);
    WEFT_VK(vkCreatePipelineLayout);
    WEFT_VK(vkCreateShaderModule);
    WEFT_VK(vkDestroyBuffer);
    WEFT_VK(vkDestroyCommandPool);
    WEFT_VK(vkDestroyDescriptorPool);
    WEFT_VK(vkDestroyDescriptorSetLayout);
    WEFT_VK(vkDestroyDevice);
    WEFT_VK(vkDestroyFence);
    WEFT_VK(vkDestroyPipeline);
    WEFT_VK(vkDestroyPipelineCache);
    WEFT_VK(vkDestroyPipelineLayout);
    WEFT_VK(vkDestroyShaderModule);
    WEFT_VK(vkEndCommandBuffer);
    WEFT_VK(vkFreeMemory);
    WEFT_VK(vkGetBufferDeviceAddress);
    WEFT_VK(vkGetBufferMemoryRequirements);
    WEFT_VK(vkGetDeviceQueue);
    WEFT_VK(vkGetPipelineCacheData);
    WEFT_VK(vkMapMemory);
    WEFT_VK(vkQueueSubmit);
    WEFT_VK(vkResetCommandPool);
    WEFT_VK(vkResetFences);
    WEFT_VK(vkUpdateDescriptorSets);
    WEFT_VK(vkWaitForFences);
};

#undef WEFT_VK

/// One of Vulkan's structures, zeroed but for its type.
template <class Structure>
Structure typed(VkStructureType type) {
    Structure structure{};
    structure.sType = type;
    return structure;
}

/// What `list(count, elements)` gives when it is called twice, as Vulkan's enumerations want.
template <class T, class List>
std::vector<T> enumerate(List list) {
    std::uint32_t count = 0;
    list(&count, static_cast<T*>(nullptr));
    std::vector<T> elements(count);
    if (count > 0) list(&count, elements.data());
    elements.resize(count);
    return elements;
}

template <class Handle>
struct destroy_object {
    VkDevice device = nullptr;
    void (*destroy)(VkDevice, Handle, const VkAllocationCallbacks*) = nullptr;

    void operator()(Handle handle) const { destroy(device, handle, nullptr); }
};

/// An object of a device.
template <class Handle>
using owned = std::unique_ptr<std::remove_pointer_t<Handle>, destroy_object<Handle>>;

template <class Info, class Handle>
owned<Handle> create_object(VkDevice device, const Info& info,
                            VkResult (*create)(VkDevice, const Info*, const VkAllocationCallbacks*,
                                               Handle*),
                            void (*destroy)(VkDevice, Handle, const VkAllocationCallbacks*),
                            std::string_view action) {
    Handle handle = nullptr;
    check_vulkan(create(device, &info, nullptr, &handle), action);
    return {handle, {device, destroy}};
}

} // namespace weft::detail::vulkan_impl
