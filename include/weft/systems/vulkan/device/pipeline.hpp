// Compute pipelines, with their layouts.
#pragma once

#include <weft/core/error.hpp>
#include <weft/systems/vulkan/device/api.hpp>
#include <weft/systems/vulkan/device/disk_cache.hpp>
#include <weft/systems/vulkan/device/logical_device.hpp>
#include <weft/systems/vulkan/device/spirv.hpp>

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace weft::detail::vulkan_impl {

/// A binding of `count` buffers.
struct descriptor {
    std::uint32_t set, binding, count;
    VkDescriptorType type;
};

struct pipeline_recipe {
    std::string_view name; ///< For error messages.
    spirv_view code;
    const char* entry = "main";
    std::span<const descriptor> descriptors{}; ///< In order of set and binding.
    std::uint32_t push_bytes = 0;
    std::span<const VkSpecializationMapEntry> constants{};
    std::string_view constant_bytes{};
    bool full_subgroups = false;

    /// Equal for equal pipelines. The descriptors follow from the code and the constants.
    std::string key() const {
        return message(entry, full_subgroups ? " full " : " any ", push_bytes, " ", code.size(),
                       " ", constants.size(), " ", bytes_of(code), bytes_of(constants),
                       constant_bytes);
    }
};

class pipeline {
public:
    pipeline(const logical_device& device, const pipeline_recipe& recipe)
        : vk_(device.vk), descriptors_(recipe.descriptors.begin(), recipe.descriptors.end()) {
        device.features.require_for(recipe.code, recipe.name);
        make_layout(recipe.push_bytes);

        const VkPhysicalDeviceProperties& core = device.physical.core;
        const cache_entry stored(message(core.vendorID, " ", core.deviceID, " ", core.driverVersion,
                                         " ", bytes_of(core.pipelineCacheUUID), recipe.key()),
                                 ".pipeline");
        const std::string earlier = stored.load().value_or("");
        const VkPipelineCacheCreateInfo info{VK_STRUCTURE_TYPE_PIPELINE_CACHE_CREATE_INFO, nullptr,
                                             0, earlier.size(), earlier.data()};
        const auto cache = create_object(vk_.handle, info, vk_.vkCreatePipelineCache,
                                         vk_.vkDestroyPipelineCache, "creating a pipeline cache");
        compile(device, recipe, cache.get());
        if (earlier.empty()) stored.store(contents_of(cache.get()));
    }

    VkPipeline handle() const { return pipeline_.get(); }
    VkPipelineLayout layout() const { return layout_.get(); }

    /// Binds a buffer to each descriptor, in order. The result must live until the commands end.
    owned<VkDescriptorPool> bind(VkCommandBuffer commands,
                                 std::span<const VkDescriptorBufferInfo> buffers) const {
        const auto set_count = static_cast<std::uint32_t>(set_layouts_.size());
        std::vector<VkDescriptorPoolSize> sizes;
        sizes.reserve(descriptors_.size());
        for (const descriptor& each : descriptors_)
            sizes.push_back({each.type, each.count});
        const VkDescriptorPoolCreateInfo pool_info{
            VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO, nullptr,     0, set_count,
            static_cast<std::uint32_t>(sizes.size()),      sizes.data()};
        auto pool = create_object(vk_.handle, pool_info, vk_.vkCreateDescriptorPool,
                                  vk_.vkDestroyDescriptorPool, "creating a descriptor pool");

        std::vector<VkDescriptorSet> sets(set_count);
        const VkDescriptorSetAllocateInfo set_info{VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
                                                   nullptr, pool.get(), set_count,
                                                   set_layouts_.data()};
        check_vulkan(vk_.vkAllocateDescriptorSets(vk_.handle, &set_info, sets.data()),
                     "allocating descriptors");
        for (const descriptor& each : descriptors_) {
            const VkWriteDescriptorSet write{VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                             nullptr,
                                             sets[each.set],
                                             each.binding,
                                             0,
                                             each.count,
                                             each.type,
                                             nullptr,
                                             buffers.data(),
                                             nullptr};
            vk_.vkUpdateDescriptorSets(vk_.handle, 1, &write, 0, nullptr);
            buffers = buffers.subspan(each.count);
        }
        vk_.vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, layout(), 0,
                                    set_count, sets.data(), 0, nullptr);
        return pool;
    }

private:
    void make_layout(std::uint32_t push_bytes) {
        for (std::uint32_t set = 0; !descriptors_.empty() && set <= descriptors_.back().set;
             ++set) {
            std::vector<VkDescriptorSetLayoutBinding> bindings;
            for (const descriptor& each : descriptors_)
                if (each.set == set)
                    bindings.push_back({each.binding, each.type, each.count,
                                        VK_SHADER_STAGE_COMPUTE_BIT, nullptr});
            const VkDescriptorSetLayoutCreateInfo info{
                VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO, nullptr, 0,
                static_cast<std::uint32_t>(bindings.size()), bindings.data()};
            owned_set_layouts_.push_back(
                create_object(vk_.handle, info, vk_.vkCreateDescriptorSetLayout,
                              vk_.vkDestroyDescriptorSetLayout, "creating a set layout"));
            set_layouts_.push_back(owned_set_layouts_.back().get());
        }
        const VkPushConstantRange range{VK_SHADER_STAGE_COMPUTE_BIT, 0, push_bytes};
        const VkPipelineLayoutCreateInfo info{VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                                              nullptr,
                                              0,
                                              static_cast<std::uint32_t>(set_layouts_.size()),
                                              set_layouts_.data(),
                                              push_bytes > 0 ? 1u : 0u,
                                              &range};
        layout_ = create_object(vk_.handle, info, vk_.vkCreatePipelineLayout,
                                vk_.vkDestroyPipelineLayout, "creating a pipeline layout");
    }

    void compile(const logical_device& device, const pipeline_recipe& recipe,
                 VkPipelineCache cache) {
        const VkShaderModuleCreateInfo source{VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, nullptr,
                                              0, recipe.code.size_bytes(), recipe.code.data()};
        const auto code =
            create_object(vk_.handle, source, vk_.vkCreateShaderModule, vk_.vkDestroyShaderModule,
                          message("loading ", recipe.name));
        const VkSpecializationInfo constants{static_cast<std::uint32_t>(recipe.constants.size()),
                                             recipe.constants.data(), recipe.constant_bytes.size(),
                                             recipe.constant_bytes.data()};
        auto info =
            typed<VkComputePipelineCreateInfo>(VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO);
        info.stage = {VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                      nullptr,
                      0,
                      VK_SHADER_STAGE_COMPUTE_BIT,
                      code.get(),
                      recipe.entry,
                      &constants};
        const VkPipelineShaderStageRequiredSubgroupSizeCreateInfo lanes{
            VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO, nullptr,
            device.subgroup_size()};
        if (recipe.full_subgroups && device.features.full_subgroups()) {
            info.stage.flags = VK_PIPELINE_SHADER_STAGE_CREATE_REQUIRE_FULL_SUBGROUPS_BIT;
            if (device.narrows_subgroups()) info.stage.pNext = &lanes;
        }
        info.layout = layout();
        VkPipeline made = nullptr;
        check_vulkan(vk_.vkCreateComputePipelines(vk_.handle, cache, 1, &info, nullptr, &made),
                     message("compiling ", recipe.name));
        pipeline_ = {made, {vk_.handle, vk_.vkDestroyPipeline}};
    }

    std::string contents_of(VkPipelineCache cache) const {
        std::size_t size = 0;
        vk_.vkGetPipelineCacheData(vk_.handle, cache, &size, nullptr);
        std::string bytes(size, '\0');
        if (vk_.vkGetPipelineCacheData(vk_.handle, cache, &size, bytes.data()) != VK_SUCCESS)
            size = 0;
        return bytes.substr(0, size);
    }

    const device_functions& vk_;
    std::vector<descriptor> descriptors_;
    std::vector<owned<VkDescriptorSetLayout>> owned_set_layouts_;
    std::vector<VkDescriptorSetLayout> set_layouts_;
    owned<VkPipelineLayout> layout_;
    owned<VkPipeline> pipeline_;
};

} // namespace weft::detail::vulkan_impl
