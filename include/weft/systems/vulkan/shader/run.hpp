// A user's shader on a device: its limits, its pipelines and its dispatch.
#pragma once

#include <weft/core/error.hpp>
#include <weft/systems/vulkan/device/pipeline.hpp>
#include <weft/systems/vulkan/device/spirv.hpp>
#include <weft/systems/vulkan/runtime.hpp>
#include <weft/systems/vulkan/shader/loop_guard.hpp>
#include <weft/systems/vulkan/shader/reflection.hpp>
#include <weft/systems/vulkan/shader/sliced_grid.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace weft::detail::vulkan_impl {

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
                std::size_t words = vulkan_tuning::words_of_a_thread;
                for (unsigned axis = 0; axis < 3; ++axis)
                    words *= std::size_t{slice[axis]} * interface.group_size[axis];
                runtime.commands.dispatch(runtime.programs.pipeline_for(own), buffers,
                                          push_constants, slice, words, own.name);
            }
}

/// The same for a device that may cut loops short. The shader then reports that in the runtime's
/// word for faults, which is bound behind its own buffers.
inline void run_guarded_shader(vulkan_runtime& runtime, const shader_interface& interface,
                               pipeline_recipe recipe, std::vector<VkDescriptorBufferInfo> buffers,
                               std::string_view push_constants, extent groups) {
    std::vector<descriptor> descriptors(recipe.descriptors.begin(), recipe.descriptors.end());
    descriptor fault{0, 0, 1, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER};
    if (!descriptors.empty()) {
        fault.set = descriptors.back().set;
        fault.binding = descriptors.back().binding + 1;
    }
    descriptors.push_back(fault);
    const buffer_place word = runtime.host_memory.place_of(runtime.faults, sizeof(std::uint32_t));
    buffers.push_back({word.buffer, word.offset, sizeof(std::uint32_t)});

    const loop_guard guarded(recipe.code, recipe.entry, fault, vulkan_runtime::cut_loops);
    recipe.code = guarded.edited;
    recipe.descriptors = descriptors;
    run_shader(runtime, interface, recipe, buffers, push_constants, groups);
}

} // namespace weft::detail::vulkan_impl
