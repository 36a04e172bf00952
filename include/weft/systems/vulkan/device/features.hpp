// The features that a device was opened with, and the shaders that they allow.
#pragma once

#include <weft/core/error.hpp>
#include <weft/systems/vulkan/device/api.hpp>
#include <weft/systems/vulkan/device/atomics.hpp>
#include <weft/systems/vulkan/device/spirv.hpp>

#include <algorithm>
#include <cstdint>
#include <iterator>
#include <string_view>

namespace weft::detail::vulkan_impl {

struct vulkan_features {
    VkPhysicalDeviceFeatures core{};
    VkPhysicalDeviceVulkan11Features v11{};
    VkPhysicalDeviceVulkan12Features v12{};
    VkPhysicalDeviceVulkan13Features v13{};
    VkPhysicalDeviceShaderAtomicFloatFeaturesEXT float_atomics{};
    VkSubgroupFeatureFlags subgroup_operations = 0;
    bool subgroups_reconverge = false;
    /// weft has opened the device, and so knows which extensions of SPIR-V it takes.
    bool is_own = false;

    vulkan_features(const VkDeviceCreateInfo& info, VkSubgroupFeatureFlags operations, bool own)
        : subgroup_operations(operations), is_own(own) {
        if (info.pEnabledFeatures != nullptr) core = *info.pEnabledFeatures;
        for (const void* link = info.pNext; link != nullptr;
             link = static_cast<const VkBaseInStructure*>(link)->pNext)
            take(link);
    }

    bool full_subgroups() const { return v13.computeFullSubgroups != VK_FALSE; }

    /// An instance cannot be asked for its version, but only one of 1.3 takes that structure.
    bool is_vulkan_1_3() const {
        return v13.sType == VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES;
    }

    /// Throws, with the name of the feature, if a shader needs one that is off.
    void require_for(spirv_view code, std::string_view shader) const {
        const auto refuse_if = [&](const char* lacking) {
            if (lacking != nullptr)
                throw unavailable(message("vulkan: ", shader, " needs the feature ", lacking,
                                          ", which this device does not offer"));
        };
        for_each_instruction(code, [&, this](SpvOp op, spirv_view operands) {
            const std::string_view extension =
                op == SpvOpExtension ? bytes_of(operands).data() : "";
            if (op == SpvOpExtension && is_own && !takes(extension))
                throw unavailable(
                    message("vulkan: ", shader, " needs the extension ", extension,
                            ", which weft does not enable; give it a device of your own"));
            refuse_if(lacking_for(op, operands));
        });
        for (const atomic_use& each : atomics_in(code))
            refuse_if(lacking_for(each));
    }

private:
    /// Those that are part of Vulkan 1.3, and those that `device_request` enables.
    static bool takes(std::string_view extension) {
        constexpr std::string_view known[] = {"SPV_EXT_descriptor_indexing",
                                              "SPV_EXT_physical_storage_buffer",
                                              "SPV_EXT_shader_atomic_float_add",
                                              "SPV_KHR_16bit_storage",
                                              "SPV_KHR_8bit_storage",
                                              "SPV_KHR_device_group",
                                              "SPV_KHR_float_controls",
                                              "SPV_KHR_integer_dot_product",
                                              "SPV_KHR_no_integer_wrap_decoration",
                                              "SPV_KHR_non_semantic_info",
                                              "SPV_KHR_physical_storage_buffer",
                                              "SPV_KHR_storage_buffer_storage_class",
                                              "SPV_KHR_subgroup_uniform_control_flow",
                                              "SPV_KHR_variable_pointers",
                                              "SPV_KHR_vulkan_memory_model"};
        return std::find(std::begin(known), std::end(known), extension) != std::end(known);
    }

    template <class Features>
    static const Features& as(const void* link) {
        return *static_cast<const Features*>(link);
    }

    void take(const void* link) {
        switch (static_cast<const VkBaseInStructure*>(link)->sType) {
        case VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2:
            core = as<VkPhysicalDeviceFeatures2>(link).features;
            break;
        case VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES:
            v11 = as<decltype(v11)>(link);
            break;
        case VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES:
            v12 = as<decltype(v12)>(link);
            break;
        case VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES:
            v13 = as<decltype(v13)>(link);
            break;
        case VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_SUBGROUP_UNIFORM_CONTROL_FLOW_FEATURES_KHR:
            subgroups_reconverge =
                as<VkPhysicalDeviceShaderSubgroupUniformControlFlowFeaturesKHR>(link)
                    .shaderSubgroupUniformControlFlow;
            break;
        case VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MAINTENANCE_4_FEATURES:
            v13.maintenance4 = as<VkPhysicalDeviceMaintenance4Features>(link).maintenance4;
            break;
        case VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_INTEGER_DOT_PRODUCT_FEATURES:
            v13.shaderIntegerDotProduct =
                as<VkPhysicalDeviceShaderIntegerDotProductFeatures>(link).shaderIntegerDotProduct;
            break;
        case VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_MEMORY_MODEL_FEATURES: {
            const auto& model = as<VkPhysicalDeviceVulkanMemoryModelFeatures>(link);
            v12.vulkanMemoryModel = model.vulkanMemoryModel;
            v12.vulkanMemoryModelDeviceScope = model.vulkanMemoryModelDeviceScope;
            break;
        }
        case VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_SIZE_CONTROL_FEATURES:
            v13.computeFullSubgroups =
                as<VkPhysicalDeviceSubgroupSizeControlFeatures>(link).computeFullSubgroups;
            v13.subgroupSizeControl =
                as<VkPhysicalDeviceSubgroupSizeControlFeatures>(link).subgroupSizeControl;
            break;
        case VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_BUFFER_DEVICE_ADDRESS_FEATURES:
            v12.bufferDeviceAddress =
                as<VkPhysicalDeviceBufferDeviceAddressFeatures>(link).bufferDeviceAddress;
            break;
        case VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SCALAR_BLOCK_LAYOUT_FEATURES:
            v12.scalarBlockLayout =
                as<VkPhysicalDeviceScalarBlockLayoutFeatures>(link).scalarBlockLayout;
            break;
        case VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_UNIFORM_BUFFER_STANDARD_LAYOUT_FEATURES:
            v12.uniformBufferStandardLayout =
                as<VkPhysicalDeviceUniformBufferStandardLayoutFeatures>(link)
                    .uniformBufferStandardLayout;
            break;
        case VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_ATOMIC_FLOAT_FEATURES_EXT:
            float_atomics = as<decltype(float_atomics)>(link);
            break;
        default:
            break;
        }
    }

    const char* lacking_for(SpvOp op, spirv_view operands) const {
        if (op == SpvOpCapability) return lacking_for(static_cast<SpvCapability>(operands[0]));
        if (!is_execution_mode(op)) return nullptr;
        if (operands[1] == SpvExecutionModeSubgroupUniformControlFlowKHR && !subgroups_reconverge)
            return "shaderSubgroupUniformControlFlow";
        if (operands[1] == SpvExecutionModeLocalSizeId && v13.maintenance4 == VK_FALSE)
            return "maintenance4";
        return nullptr;
    }

    const char* lacking_for(const atomic_use& use) const {
        const auto choose = [&](VkBool32 has_shared, const char* shared, VkBool32 has_buffer,
                                const char* buffer) -> const char* {
            if (use.is_shared) return has_shared != VK_FALSE ? nullptr : shared;
            return has_buffer != VK_FALSE ? nullptr : buffer;
        };
#define WEFT_NEEDS(group, feature)                                                                 \
    choose((group).shaderShared##feature, "shaderShared" #feature, (group).shaderBuffer##feature,  \
           "shaderBuffer" #feature)
        if (!use.is_float) return use.bits == 64 ? WEFT_NEEDS(v12, Int64Atomics) : nullptr;
        if (use.bits == 64)
            return use.adds_floats ? WEFT_NEEDS(float_atomics, Float64AtomicAdd)
                                   : WEFT_NEEDS(float_atomics, Float64Atomics);
        return use.adds_floats ? WEFT_NEEDS(float_atomics, Float32AtomicAdd)
                               : WEFT_NEEDS(float_atomics, Float32Atomics);
#undef WEFT_NEEDS
    }

    const char* lacking_for(SpvCapability capability) const {
        // NOLINTBEGIN(bugprone-macro-parentheses)
#define WEFT_NEEDS(name, group, feature)                                                           \
    case SpvCapability##name:                                                                      \
        return group.feature != VK_FALSE ? nullptr : #feature
#define WEFT_NEEDS_SUBGROUP(name, bit)                                                             \
    case SpvCapabilityGroupNonUniform##name:                                                       \
        return (subgroup_operations & bit) != 0 ? nullptr : #bit
        // NOLINTEND(bugprone-macro-parentheses)
        switch (capability) {
            WEFT_NEEDS(Float16, v12, shaderFloat16);
            WEFT_NEEDS(Float64, core, shaderFloat64);
            WEFT_NEEDS(Int8, v12, shaderInt8);
            WEFT_NEEDS(Int16, core, shaderInt16);
            WEFT_NEEDS(Int64, core, shaderInt64);
            WEFT_NEEDS(StorageBuffer8BitAccess, v12, storageBuffer8BitAccess);
            WEFT_NEEDS(StorageBuffer16BitAccess, v11, storageBuffer16BitAccess);
            WEFT_NEEDS(UniformAndStorageBuffer8BitAccess, v12, uniformAndStorageBuffer8BitAccess);
            WEFT_NEEDS(UniformAndStorageBuffer16BitAccess, v11, uniformAndStorageBuffer16BitAccess);
            WEFT_NEEDS(StoragePushConstant8, v12, storagePushConstant8);
            WEFT_NEEDS(StoragePushConstant16, v11, storagePushConstant16);
            WEFT_NEEDS(VariablePointers, v11, variablePointers);
            WEFT_NEEDS(VariablePointersStorageBuffer, v11, variablePointersStorageBuffer);
            WEFT_NEEDS(VulkanMemoryModel, v12, vulkanMemoryModel);
            WEFT_NEEDS(DotProductKHR, v13, shaderIntegerDotProduct);
            WEFT_NEEDS_SUBGROUP(Vote, VK_SUBGROUP_FEATURE_VOTE_BIT);
            WEFT_NEEDS_SUBGROUP(Arithmetic, VK_SUBGROUP_FEATURE_ARITHMETIC_BIT);
            WEFT_NEEDS_SUBGROUP(ShuffleRelative, VK_SUBGROUP_FEATURE_SHUFFLE_RELATIVE_BIT);
            WEFT_NEEDS_SUBGROUP(Clustered, VK_SUBGROUP_FEATURE_CLUSTERED_BIT);
            WEFT_NEEDS_SUBGROUP(Quad, VK_SUBGROUP_FEATURE_QUAD_BIT);
        default:
            return nullptr;
        }
#undef WEFT_NEEDS
#undef WEFT_NEEDS_SUBGROUP
    }
};

} // namespace weft::detail::vulkan_impl
