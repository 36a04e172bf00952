// The devices of a machine, and the choice of one.
#pragma once

#include <weft/core/environment.hpp>
#include <weft/core/error.hpp>
#include <weft/systems/vulkan/device/api.hpp>

#include <algorithm>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace weft {

/// What decides between several devices. A software driver comes last either way.
enum class prefer { speed, low_power };

/// A device as `vulkan_devices` lists it.
struct vulkan_device {
    int index = 0;
    std::string name;
    std::string driver;
    VkPhysicalDeviceType type = VK_PHYSICAL_DEVICE_TYPE_OTHER;
    std::uint32_t api_version = 0;
    unsigned subgroup_size = 0;
    std::uint64_t memory_bytes = 0;
    std::uint64_t max_allocation_bytes = 0;
    VkPhysicalDeviceLimits limits{};
    std::string problem; ///< Why weft cannot use it; empty if it can.
};

namespace detail::vulkan_impl {

/// All that weft knows about a device before it opens it.
struct physical_device : vulkan_device {
    VkPhysicalDevice handle = nullptr;
    VkPhysicalDeviceProperties core{};
    VkPhysicalDeviceVulkan11Properties v11{};
    VkPhysicalDeviceVulkan12Properties v12{};
    VkPhysicalDeviceSubgroupSizeControlProperties subgroups{}; ///< Zeros before Vulkan 1.3.
    VkPhysicalDeviceMemoryProperties memory{};
    std::vector<VkExtensionProperties> extensions;

    physical_device(const instance_functions& vk, VkPhysicalDevice device) : handle(device) {
        auto all =
            typed<VkPhysicalDeviceProperties2>(VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2);
        vk.vkGetPhysicalDeviceProperties2(handle, &all);
        core = all.properties;
        name = core.deviceName;
        type = core.deviceType;
        api_version = core.apiVersion;
        limits = core.limits;
        if (api_version >= VK_API_VERSION_1_2)
            read_details(vk);
        else
            problem = "it lacks Vulkan 1.2";
    }

    bool has_extension(std::string_view wanted) const {
        return std::any_of(extensions.begin(), extensions.end(), [&](const auto& extension) {
            return extension.extensionName == wanted;
        });
    }

    bool is_lavapipe() const { return v12.driverID == VK_DRIVER_ID_MESA_LLVMPIPE; }
    bool is_nvidia() const { return v12.driverID == VK_DRIVER_ID_NVIDIA_PROPRIETARY; }
    bool is_intel() const { return core.vendorID == 0x8086; }
    bool is_software() const { return type == VK_PHYSICAL_DEVICE_TYPE_CPU; }

private:
    void read_details(const instance_functions& vk) {
        auto all =
            typed<VkPhysicalDeviceProperties2>(VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2);
        v11.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_PROPERTIES;
        v12.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_PROPERTIES;
        all.pNext = &v11;
        v11.pNext = &v12;
        // Before Vulkan 1.3, a buffer has no limit of its own.
        VkPhysicalDeviceMaintenance4Properties buffers{
            VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MAINTENANCE_4_PROPERTIES, nullptr, UINT64_MAX};
        subgroups.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_SIZE_CONTROL_PROPERTIES;
        buffers.pNext = &subgroups;
        if (api_version >= VK_API_VERSION_1_3) v12.pNext = &buffers;
        vk.vkGetPhysicalDeviceProperties2(handle, &all);
        v11.pNext = v12.pNext = nullptr;
        driver = message(v12.driverName, " ", v12.driverInfo);
        subgroup_size = v11.subgroupSize;
        max_allocation_bytes = std::min(v11.maxMemoryAllocationSize, buffers.maxBufferSize);

        auto heaps = typed<VkPhysicalDeviceMemoryProperties2>(
            VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MEMORY_PROPERTIES_2);
        vk.vkGetPhysicalDeviceMemoryProperties2(handle, &heaps);
        memory = heaps.memoryProperties;
        for (const VkMemoryHeap& heap : memory.memoryHeaps)
            if ((heap.flags & VK_MEMORY_HEAP_DEVICE_LOCAL_BIT) != 0)
                memory_bytes = std::max(memory_bytes, heap.size);
        extensions = enumerate<VkExtensionProperties>([&](auto* count, auto* found) {
            require_vulkan(vk.vkEnumerateDeviceExtensionProperties(handle, nullptr, count, found));
        });

        auto features =
            typed<VkPhysicalDeviceFeatures2>(VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2);
        auto addresses = typed<VkPhysicalDeviceBufferDeviceAddressFeatures>(
            VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_BUFFER_DEVICE_ADDRESS_FEATURES);
        features.pNext = &addresses;
        vk.vkGetPhysicalDeviceFeatures2(handle, &features);
        constexpr VkSubgroupFeatureFlags needed =
            VK_SUBGROUP_FEATURE_BALLOT_BIT | VK_SUBGROUP_FEATURE_SHUFFLE_BIT;
        if (addresses.bufferDeviceAddress == VK_FALSE) problem = "it lacks bufferDeviceAddress";
        if ((v11.subgroupSupportedOperations & needed) != needed)
            problem = "it lacks subgroup ballots or shuffles";
        if (subgroup_size < 4) problem = "its subgroups have fewer than 4 lanes";
    }
};

class vulkan_instance {
public:
    explicit vulkan_instance(PFN_vkGetInstanceProcAddr loader) : vk{{loader, create(loader)}} {}
    vulkan_instance(const vulkan_instance&) = delete;
    vulkan_instance& operator=(const vulkan_instance&) = delete;
    ~vulkan_instance() { vk.vkDestroyInstance(vk.handle, nullptr); }

    /// The instance on the system's loader. It is never destroyed, as static objects may use it.
    static const std::shared_ptr<vulkan_instance>& shared() {
        static const auto* const instance =
            new auto(std::make_shared<vulkan_instance>(system_loader()));
        return *instance;
    }

    std::vector<physical_device> devices() const {
        require_own_process();
        std::vector<physical_device> all;
        for (VkPhysicalDevice handle : enumerate<VkPhysicalDevice>([&](auto* count, auto* found) {
                 require_vulkan(vk.vkEnumeratePhysicalDevices(vk.handle, count, found));
             })) {
            all.emplace_back(vk, handle);
            all.back().index = static_cast<int>(all.size()) - 1;
        }
        return all;
    }

    /// Of the devices that `wanted` names, the one that suits `preference` best. Processes that
    /// take turns share out those of the best type.
    physical_device choose(std::string_view wanted, prefer preference) const {
        const auto best = preference == prefer::speed ? VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU
                                                      : VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU;
        const auto grade = [&](const physical_device& device) {
            return std::pair(!device.is_software(), device.type == best);
        };
        std::vector<physical_device> usable;
        std::string present;
        for (const physical_device& device : devices()) {
            if (device.problem.empty() && names_device(wanted, device.index, device.name))
                usable.push_back(device);
            present +=
                message(device.index == 0 ? ", only " : ", ", device.index, " (", device.name,
                        device.problem.empty() ? "" : ": ", device.problem, ")");
        }
        if (usable.empty())
            vulkan_is_unavailable(
                wanted.empty() ? "there is no usable device" + present
                               : message("there is no usable device \"", wanted, "\"", present));
        std::ranges::stable_sort(usable, std::greater{}, [&](const physical_device& device) {
            return std::pair(grade(device), preference == prefer::speed ? device.memory_bytes : 0);
        });
        const int turn = wanted.empty() ? std::max(gpu_turn.load(), 0) : 0;
        return usable.begin()[turn % std::ranges::count(usable, grade(usable[0]), grade)];
    }

    const instance_functions vk;

private:
    static VkInstance create(PFN_vkGetInstanceProcAddr loader) {
        require_own_process();
        watch_forks();
        auto application = typed<VkApplicationInfo>(VK_STRUCTURE_TYPE_APPLICATION_INFO);
        application.pEngineName = "weft";
        application.apiVersion = VK_API_VERSION_1_3; // the newest that weft may use, not a demand
        auto info = typed<VkInstanceCreateInfo>(VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO);
        info.pApplicationInfo = &application;
        const loader_functions vk{{loader, nullptr}};
        // Without the second, the loader hides drivers that are not fully conformant, as MoltenVK.
        const char* const wanted[] = {VK_EXT_DEBUG_UTILS_EXTENSION_NAME,
                                      VK_KHR_PORTABILITY_ENUMERATION_EXTENSION_NAME};
        // Asking for the list of extensions first would load every driver twice.
        VkInstance instance = nullptr;
        VkResult result = VK_SUCCESS;
        for (const auto& [first, end] : {std::pair(0u, 2u), {0u, 1u}, {1u, 2u}, {0u, 0u}}) {
            info.ppEnabledExtensionNames = wanted + first;
            info.enabledExtensionCount = end - first;
            info.flags = end == 2 ? VK_INSTANCE_CREATE_ENUMERATE_PORTABILITY_BIT_KHR : 0;
            result = vk.vkCreateInstance(&info, nullptr, &instance);
            if (result != VK_ERROR_EXTENSION_NOT_PRESENT) break;
        }
        require_vulkan(result);
        return instance;
    }
};

} // namespace detail::vulkan_impl

/// Every Vulkan device of this machine. Throws `unavailable` if there is no loader or driver.
inline std::vector<vulkan_device> vulkan_devices() {
    const auto all = detail::vulkan_impl::vulkan_instance::shared()->devices();
    return {all.begin(), all.end()};
}

} // namespace weft
