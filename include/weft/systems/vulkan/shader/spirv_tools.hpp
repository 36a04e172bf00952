// Validating and specialising SPIR-V, by SPIRV-Tools.
#pragma once

#include <weft/core/error.hpp>
#include <weft/systems/vulkan/device/spirv.hpp>

#include <spirv-tools/libspirv.h>
#include <spirv-tools/optimizer.hpp>

#include <algorithm>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

namespace weft::detail::vulkan_impl {

/// The rules for the offsets in a block. Each allows more than the one before, and needs a feature.
enum class block_layout { standard, std430_uniforms, scalar };

/// What `check(context, diagnostic)` finds wrong, if anything.
template <class Check>
std::optional<std::string> fault_found_by(const Check& check) {
    const std::unique_ptr<spv_context_t, void (*)(spv_context)> context(
        spvContextCreate(SPV_ENV_VULKAN_1_3), spvContextDestroy);
    spv_diagnostic raw = nullptr;
    const spv_result_t result = check(context.get(), &raw);
    const std::unique_ptr<spv_diagnostic_t, void (*)(spv_diagnostic)> diagnostic(
        raw, spvDiagnosticDestroy);
    if (result == SPV_SUCCESS) return std::nullopt;
    return raw != nullptr ? raw->error : "";
}

/// What is wrong with `code` for Vulkan, if anything.
inline std::optional<std::string> validation_error(spirv_view code, block_layout layout) {
    const std::unique_ptr<spv_validator_options_t, void (*)(spv_validator_options)> options(
        spvValidatorOptionsCreate(), spvValidatorOptionsDestroy);
    spvValidatorOptionsSetUniformBufferStandardLayout(options.get(),
                                                      layout >= block_layout::std430_uniforms);
    spvValidatorOptionsSetScalarBlockLayout(options.get(), layout == block_layout::scalar);
    spvValidatorOptionsSetAllowLocalSizeId(options.get(), true);
    spv_const_binary_t binary{code.data(), code.size()};
    return fault_found_by([&](spv_context context, spv_diagnostic* diagnostic) {
        return spvValidateWithOptions(context, options.get(), &binary, diagnostic);
    });
}

/// Throws unless `code` parses, and ends with the last of the functions that it names.
inline void require_whole_spirv(spirv_view code, std::string_view name) {
    if (code.size() < spirv_header_words || code[0] != SpvMagicNumber)
        throw invalid_argument(message(
            name,
            " is not SPIR-V: it lacks the header. A file of GLSL must end in .comp or .glsl"));
    if (const auto fault = fault_found_by([&](spv_context context, spv_diagnostic* diagnostic) {
            return spvBinaryParse(context, nullptr, code.data(), code.size(), nullptr, nullptr,
                                  diagnostic);
        }))
        throw invalid_argument(message(name, " is cut off, or is not valid SPIR-V: ", *fault));
    std::set<std::uint32_t> named, defined;
    bool is_in_function = false;
    for_each_instruction(code, [&](SpvOp op, spirv_view in) {
        if (op == SpvOpEntryPoint || op == SpvOpFunctionCall)
            named.insert(in[op == SpvOpEntryPoint ? 1 : 2]);
        if (op == SpvOpFunction) defined.insert(in[1]);
        if (op == SpvOpFunction || op == SpvOpFunctionEnd) is_in_function = op == SpvOpFunction;
    });
    if (is_in_function || !std::ranges::includes(defined, named))
        throw invalid_argument(message(name, " is cut off: a function is missing, or has no end"));
}

/// Throws unless `code` is valid for Vulkan. A driver given anything else may crash.
inline void require_valid_spirv(spirv_view code, std::string_view name) {
    if (const auto fault = validation_error(code, block_layout::scalar))
        throw invalid_argument(message(
            name,
            " is not valid SPIR-V for Vulkan. If your driver is known to run it, load it with "
            "from_file(path, weft::unvalidated). The validator says: ",
            *fault));
}

/// The strictest rules that the blocks of a valid module obey. SPIRV-Tools 2023.1 checks only the
/// blocks of variables, so it gets a copy with a variable for each block behind a buffer reference.
inline block_layout layout_of(spirv_view code) {
    std::set<std::uint32_t> blocks, referenced;
    spirv_editor copy(code);
    for_each_instruction(code, [&](SpvOp op, spirv_view in) {
        if (op == SpvOpDecorate && in[1] == SpvDecorationBlock) blocks.insert(in[0]);
        if (op == SpvOpTypePointer && in[1] == SpvStorageClassPhysicalStorageBuffer &&
            blocks.contains(in[2]))
            referenced.insert(in[2]);
        if (op == SpvOpFunction)
            for (const std::uint32_t block : std::exchange(referenced, {})) {
                const std::uint32_t pointer = copy.new_id();
                copy.emit(SpvOpTypePointer, {pointer, SpvStorageClassStorageBuffer, block});
                copy.value(SpvOpVariable, pointer, {SpvStorageClassStorageBuffer});
            }
        copy.emit(op, in);
    });
    for (const block_layout layout : {block_layout::standard, block_layout::std430_uniforms})
        if (!validation_error(copy.edited, layout)) return layout;
    // Of a module that was loaded unvalidated, the validator can tell nothing.
    return validation_error(code, block_layout::scalar) ? block_layout::standard
                                                        : block_layout::scalar;
}

/// What `passes` make of a valid module.
inline spirv optimised(const spvtools::Optimizer& passes, spirv_view code, std::string_view name) {
    spvtools::OptimizerOptions options;
    options.set_run_validator(false);
    spirv result;
    if (!passes.Run(code.data(), code.size(), &result, options))
        throw invalid_argument(message(name, " cannot be specialised"));
    return result;
}

/// The words of specialisation constants, by id.
using constant_words = std::unordered_map<std::uint32_t, std::vector<std::uint32_t>>;

/// The module with its specialisation done, so that all sizes in it are plain numbers.
inline spirv specialised(spirv_view code, const constant_words& values, std::string_view name) {
    spvtools::Optimizer passes(SPV_ENV_VULKAN_1_3);
    passes.RegisterPass(spvtools::CreateSetSpecConstantDefaultValuePass(values))
        .RegisterPass(spvtools::CreateFreezeSpecConstantValuePass())
        .RegisterPass(spvtools::CreateFoldSpecConstantOpAndCompositePass());
    return optimised(passes, code, name);
}

/// The module without its other entry points, and without the variables that only those use.
inline spirv only_entry(spirv_view code, std::string_view entry, std::string_view name) {
    const std::uint32_t function = entry_function(code, entry);
    spirv_editor alone(code);
    for_each_instruction(code, [&](SpvOp op, spirv_view operands) {
        const bool is_of_another = (op == SpvOpEntryPoint && operands[1] != function) ||
                                   (is_execution_mode(op) && operands[0] != function);
        if (!is_of_another) alone.emit(op, operands);
    });
    if (alone.edited.size() == code.size()) return alone.edited;
    spvtools::Optimizer passes(SPV_ENV_VULKAN_1_3);
    passes.RegisterPass(spvtools::CreateEliminateDeadFunctionsPass())
        .RegisterPass(spvtools::CreateDeadVariableEliminationPass());
    return optimised(passes, alone.edited, name);
}

/// The shared memory of a specialised module, without padding.
inline std::uint64_t shared_bytes_of(spirv_view code) {
    std::map<std::uint32_t, std::uint64_t> amounts; // a type's bytes, or a constant's value
    std::uint64_t total = 0;
    for_each_instruction(code, [&](SpvOp op, spirv_view in) {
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
    return total;
}

} // namespace weft::detail::vulkan_impl
