// Validating and specialising SPIR-V, by SPIRV-Tools.
#pragma once

#include <weft/core/error.hpp>
#include <weft/systems/vulkan/spirv.hpp>

#include <spirv-tools/libspirv.h>
#include <spirv-tools/optimizer.hpp>

#include <cstdint>
#include <map>
#include <memory>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace weft::detail {

/// Throws unless `code` is valid for Vulkan. A driver given anything else may crash.
inline void require_valid_spirv(spirv_view code, std::string_view name) {
    if (code.size() < spirv_header_words || code[0] != SpvMagicNumber)
        throw invalid_argument(message(
            name,
            " is not SPIR-V: it lacks the header. A file of GLSL must end in .comp or .glsl"));
    const std::unique_ptr<spv_context_t, void (*)(spv_context)> context(
        spvContextCreate(SPV_ENV_VULKAN_1_3), spvContextDestroy);
    const std::unique_ptr<spv_validator_options_t, void (*)(spv_validator_options)> options(
        spvValidatorOptionsCreate(), spvValidatorOptionsDestroy);
    spvValidatorOptionsSetScalarBlockLayout(options.get(), true);
    spvValidatorOptionsSetAllowLocalSizeId(options.get(), true);
    spv_const_binary_t binary{code.data(), code.size()};
    spv_diagnostic raw = nullptr;
    const spv_result_t result = spvValidateWithOptions(context.get(), options.get(), &binary, &raw);
    const std::unique_ptr<spv_diagnostic_t, void (*)(spv_diagnostic)> diagnostic(
        raw, spvDiagnosticDestroy);
    if (result != SPV_SUCCESS)
        throw invalid_argument(message(name, " is cut off, or is not valid SPIR-V for Vulkan: ",
                                       raw != nullptr ? raw->error : ""));
}

/// The words of specialisation constants, by id.
using constant_words = std::unordered_map<std::uint32_t, std::vector<std::uint32_t>>;

/// The module with its specialisation done, so that all sizes in it are plain numbers.
inline spirv specialised(spirv_view code, const constant_words& values, std::string_view name) {
    spvtools::Optimizer passes(SPV_ENV_VULKAN_1_3);
    passes.RegisterPass(spvtools::CreateSetSpecConstantDefaultValuePass(values))
        .RegisterPass(spvtools::CreateFreezeSpecConstantValuePass())
        .RegisterPass(spvtools::CreateFoldSpecConstantOpAndCompositePass());
    spvtools::OptimizerOptions options;
    options.set_run_validator(false);
    spirv result;
    if (!passes.Run(code.data(), code.size(), &result, options))
        throw invalid_argument(message(name, " cannot be specialised"));
    return result;
}

/// The shared memory of a specialised module, without padding; 0 if it has several entry points.
inline std::uint64_t shared_bytes_of(spirv_view code) {
    std::map<std::uint32_t, std::uint64_t> amounts; // a type's bytes, or a constant's value
    std::uint64_t total = 0, entry_points = 0;
    for_each_instruction(code, [&](SpvOp op, spirv_view in) {
        if (op == SpvOpEntryPoint) ++entry_points;
        if (op == SpvOpConstant) amounts[in[1]] = in[2];
        if (op == SpvOpTypeBool) amounts[in[0]] = 4;
        if (op == SpvOpTypeInt || op == SpvOpTypeFloat) amounts[in[0]] = in[1] / 8;
        if (op == SpvOpTypeVector || op == SpvOpTypeMatrix) amounts[in[0]] = amounts[in[1]] * in[2];
        if (op == SpvOpTypeArray) amounts[in[0]] = amounts[in[1]] * amounts[in[2]];
        if (op == SpvOpTypePointer && in[1] == SpvStorageClassWorkgroup)
            amounts[in[0]] = amounts[in[2]];
        if (op == SpvOpVariable) total += amounts[in[0]];
        if (op == SpvOpTypeStruct)
            for (const std::uint32_t member : in.subspan(1))
                amounts[in[0]] += amounts[member];
    });
    return entry_points == 1 ? total : 0;
}

} // namespace weft::detail
