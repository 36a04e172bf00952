// A user's shader on a device: its limits, its pipelines and its dispatch.
#pragma once

#include <weft/core/error.hpp>
#include <weft/systems/vulkan/pipeline.hpp>
#include <weft/systems/vulkan/reflection.hpp>
#include <weft/systems/vulkan/runtime.hpp>
#include <weft/systems/vulkan/sliced_grid.hpp>
#include <weft/systems/vulkan/spirv.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace weft::detail {

/// Memory that is bound to a shader.
struct bound_range {
    const void* data;
    std::size_t bytes;
};

/// Throws, naming the binding, if the device cannot bind the range to it.
inline VkDescriptorBufferInfo descriptor_for(const vulkan_runtime& runtime, std::string_view shader,
                                             const shader_interface::buffer& buffer,
                                             bound_range range) {
    const auto refuse = [&](const auto&... reason) {
        throw invalid_argument(message(shader, ": ", buffer.label(), reason...));
    };
    const VkPhysicalDeviceLimits& limits = runtime.device.physical.limits;
    const bool uniform = buffer.where.type == VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER;
    const char* const kind = uniform ? "Uniform" : "Storage";
    const std::uint64_t most =
        uniform ? limits.maxUniformBufferRange : limits.maxStorageBufferRange;
    const std::uint64_t alignment =
        uniform ? limits.minUniformBufferOffsetAlignment : limits.minStorageBufferOffsetAlignment;

    if (const std::size_t least = std::max<std::size_t>(buffer.least_bytes, 1); range.bytes < least)
        refuse(" needs at least ", least, " bytes, not ", range.bytes);
    if (range.bytes > most)
        refuse(" is given ", range.bytes, " bytes, but the device's max", kind, "BufferRange is ",
               most);
    const auto place = runtime.memory.find(range.data, range.bytes);
    if (!place)
        throw invalid_argument(
            message(shader, ": ", buffer.label(),
                    " is given memory that is not from an allocation on this device"));
    if (place->offset % alignment != 0)
        refuse(" is given a view that does not start at a multiple of the device's min", kind,
               "BufferOffsetAlignment, ", alignment, " bytes");
    return {place->buffer, place->offset, range.bytes};
}

inline void require_fit(const physical_device& device, std::string_view shader,
                        const shader_interface& interface, const pipeline_recipe& recipe) {
    const VkPhysicalDeviceLimits& limits = device.limits;
    const auto require = [&](const char* what, std::uint64_t value, const char* name,
                             std::uint64_t limit) {
        if (value > limit)
            throw invalid_argument(message(shader, ": ", what, " is ", value, ", but the device's ",
                                           name, " is ", limit));
    };
    const auto count_of = [&](VkDescriptorType type) {
        std::uint64_t count = 0;
        for (const descriptor& each : recipe.descriptors)
            count += each.type == type ? each.count : 0;
        return count;
    };
    const auto [x, y, z] = interface.group_size;
    for (unsigned axis = 0; axis < 3; ++axis)
        require("a side of its group", interface.group_size[axis], "maxComputeWorkGroupSize",
                limits.maxComputeWorkGroupSize[axis]);
    require("its group size", std::uint64_t{x} * y * z, "maxComputeWorkGroupInvocations",
            limits.maxComputeWorkGroupInvocations);
    require("its shared memory", interface.shared_bytes, "maxComputeSharedMemorySize",
            limits.maxComputeSharedMemorySize);
    require("the size of its push constants", recipe.push_bytes, "maxPushConstantsSize",
            limits.maxPushConstantsSize);
    require("its number of sets",
            recipe.descriptors.empty() ? 0 : recipe.descriptors.back().set + std::uint64_t{1},
            "maxBoundDescriptorSets", limits.maxBoundDescriptorSets);
    require("its number of storage buffers", count_of(VK_DESCRIPTOR_TYPE_STORAGE_BUFFER),
            "maxPerStageDescriptorStorageBuffers", limits.maxPerStageDescriptorStorageBuffers);
    require("its number of uniform buffers", count_of(VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER),
            "maxPerStageDescriptorUniformBuffers", limits.maxPerStageDescriptorUniformBuffers);
    if (recipe.code[1] > 0x00010500 && device.api_version < VK_API_VERSION_1_3)
        throw unavailable(message(shader, " is SPIR-V 1.6, which needs a device with Vulkan 1.3"));
}

/// Records `groups` of a shader. `buffers` has one entry for each descriptor of the recipe.
inline void run_shader(vulkan_runtime& runtime, const shader_interface& interface,
                       const pipeline_recipe& recipe,
                       std::span<const VkDescriptorBufferInfo> buffers,
                       std::string_view push_constants, extent groups) {
    require_fit(runtime.device.physical, recipe.name, interface, recipe);
    const auto& most = runtime.device.physical.limits.maxComputeWorkGroupCount;
    const auto lock = runtime.lock();
    for (std::uint64_t z = 0; z < groups[2]; z += most[2])
        for (std::uint64_t y = 0; y < groups[1]; y += most[1])
            for (std::uint64_t x = 0; x < groups[0]; x += most[0]) {
                const extent first{static_cast<std::uint32_t>(x), static_cast<std::uint32_t>(y),
                                   static_cast<std::uint32_t>(z)};
                extent slice{};
                for (unsigned axis = 0; axis < 3; ++axis)
                    slice[axis] = std::min(most[axis], groups[axis] - first[axis]);
                pipeline_recipe own = recipe;
                spirv edited;
                if (slice != groups)
                    own.code = edited =
                        slice_editor(recipe.code, interface.group_size, groups, first, slice)
                            .edited;
                runtime.commands.dispatch(runtime.programs.pipeline_for(own), buffers,
                                          push_constants, slice);
            }
}

} // namespace weft::detail
