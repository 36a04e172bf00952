// A Vulkan loader that passes every device off as a GPU. If WEFT_TEST_NO_INT64 is set, they lack
// 64-bit integers, as a Raspberry Pi's does.
#include <vulkan/vulkan_core.h>

#include <dlfcn.h>

#include <cstdlib>
#include <string_view>

namespace {

PFN_vkGetPhysicalDeviceProperties2 real_properties;
PFN_vkGetPhysicalDeviceFeatures2 real_features;

void properties(VkPhysicalDevice device, VkPhysicalDeviceProperties2* all) {
    real_properties(device, all);
    all->properties.deviceType = VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU;
}

void features(VkPhysicalDevice device, VkPhysicalDeviceFeatures2* all) {
    real_features(device, all);
    if (secure_getenv("WEFT_TEST_NO_INT64") != nullptr) all->features.shaderInt64 = VK_FALSE;
}

} // namespace

extern "C" PFN_vkVoidFunction vkGetInstanceProcAddr(VkInstance instance, const char* name) {
    static const auto real_find = reinterpret_cast<PFN_vkGetInstanceProcAddr>(
        dlsym(dlopen(WEFT_REAL_LOADER, RTLD_NOW | RTLD_LOCAL), "vkGetInstanceProcAddr"));
    const PFN_vkVoidFunction found = real_find(instance, name);
    const auto by = [found]<class Function>(Function own, Function& real) {
        real = reinterpret_cast<Function>(found);
        return reinterpret_cast<PFN_vkVoidFunction>(own);
    };
    const std::string_view wanted = name;
    if (wanted == "vkGetPhysicalDeviceProperties2") return by(&properties, real_properties);
    if (wanted == "vkGetPhysicalDeviceFeatures2") return by(&features, real_features);
    return found;
}
