// A Vulkan loader for a driver that can only compile, as RADV under RADV_FORCE_FAMILY. It stands in
// for the memory and the queue, so every call builds its pipelines and none computes anything.
// The file that WEFT_TEST_PIPELINES names gets "(" before each pipeline, and ")" if it was built.
#include <vulkan/vulkan_core.h>

#include <dlfcn.h>

#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <string_view>

namespace {

struct fake_buffer {
    VkDeviceSize size;
    std::byte* bytes;
};

fake_buffer& fake(VkBuffer buffer) {
    return *reinterpret_cast<fake_buffer*>(buffer);
}

void describe_memory(VkPhysicalDevice, VkPhysicalDeviceMemoryProperties2* all) {
    constexpr VkMemoryPropertyFlags every_kind = 0xf;
    all->memoryProperties = {
        1, {{every_kind, 0}}, 1, {{VkDeviceSize{8} << 30, VK_MEMORY_HEAP_DEVICE_LOCAL_BIT}}};
}

VkResult create_buffer(VkDevice, const VkBufferCreateInfo* info, const void*, fake_buffer** made) {
    *made = new fake_buffer{info->size, nullptr};
    return VK_SUCCESS;
}

void destroy_buffer(VkDevice, VkBuffer buffer, const void*) {
    delete &fake(buffer);
}

void describe_buffer(VkDevice, VkBuffer buffer, VkMemoryRequirements* needs) {
    *needs = {fake(buffer).size, 16, 1};
}

VkResult allocate(VkDevice, const VkMemoryAllocateInfo* info, const void*, void** memory) {
    *memory = std::calloc(info->allocationSize, 1);
    return *memory != nullptr ? VK_SUCCESS : VK_ERROR_OUT_OF_DEVICE_MEMORY;
}

void deallocate(VkDevice, void* memory, const void*) {
    std::free(memory);
}

VkResult bind(VkDevice, VkBuffer buffer, std::byte* memory, VkDeviceSize offset) {
    fake(buffer).bytes = memory + offset;
    return VK_SUCCESS;
}

VkResult map(VkDevice, std::byte* memory, VkDeviceSize offset, VkDeviceSize, VkFlags, void** at) {
    *at = memory + offset;
    return VK_SUCCESS;
}

std::byte* address_of(VkDevice, const VkBufferDeviceAddressInfo* info) {
    return fake(info->buffer).bytes;
}

/// By such a write weft tells that a submission has run.
void update(VkCommandBuffer, VkBuffer to, VkDeviceSize offset, VkDeviceSize size,
            const void* bytes) {
    std::memcpy(fake(to).bytes + offset, bytes, size);
}

VkResult do_nothing() {
    return VK_SUCCESS;
}

PFN_vkGetDeviceProcAddr real_find_for_device;
PFN_vkCreateComputePipelines real_compile;

VkResult compile(VkDevice device, VkPipelineCache cache, std::uint32_t count,
                 const VkComputePipelineCreateInfo* infos, const VkAllocationCallbacks* host,
                 VkPipeline* made) {
    // NOLINTNEXTLINE(concurrency-mt-unsafe)
    std::ofstream log(std::getenv("WEFT_TEST_PIPELINES"), std::ios::app);
    log << '(' << std::flush;
    const VkResult result = real_compile(device, cache, count, infos, host, made);
    if (result == VK_SUCCESS) log << ')';
    return result;
}

PFN_vkVoidFunction find_for_device(VkDevice device, const char* name);

PFN_vkVoidFunction replace(std::string_view name, PFN_vkVoidFunction found) {
    const auto by = [](auto* own) { return reinterpret_cast<PFN_vkVoidFunction>(own); };
    if (found == nullptr) return nullptr;
    if (name == "vkGetDeviceProcAddr") {
        real_find_for_device = reinterpret_cast<PFN_vkGetDeviceProcAddr>(found);
        return by(find_for_device);
    }
    if (name == "vkCreateComputePipelines") {
        real_compile = reinterpret_cast<PFN_vkCreateComputePipelines>(found);
        return by(compile);
    }
    if (name == "vkGetPhysicalDeviceMemoryProperties2") return by(describe_memory);
    if (name == "vkCreateBuffer") return by(create_buffer);
    if (name == "vkDestroyBuffer") return by(destroy_buffer);
    if (name == "vkGetBufferMemoryRequirements") return by(describe_buffer);
    if (name == "vkAllocateMemory") return by(allocate);
    if (name == "vkFreeMemory") return by(deallocate);
    if (name == "vkBindBufferMemory") return by(bind);
    if (name == "vkMapMemory") return by(map);
    if (name == "vkGetBufferDeviceAddress") return by(address_of);
    if (name == "vkCmdUpdateBuffer") return by(update);
    for (const std::string_view idle :
         {"vkCmd", "vkQueue", "vkBeginCommand", "vkEndCommand", "vkReset", "vkWait",
          "vkCreateFence", "vkDestroyFence", "vkUpdateDescriptor"})
        if (name.starts_with(idle)) return by(do_nothing);
    return found;
}

PFN_vkVoidFunction find_for_device(VkDevice device, const char* name) {
    return replace(name, real_find_for_device(device, name));
}

} // namespace

extern "C" PFN_vkVoidFunction vkGetInstanceProcAddr(VkInstance instance, const char* name) {
    static const auto real_find = reinterpret_cast<PFN_vkGetInstanceProcAddr>(
        dlsym(dlopen(WEFT_REAL_LOADER, RTLD_NOW | RTLD_LOCAL), "vkGetInstanceProcAddr"));
    return replace(name, real_find(instance, name));
}
