// The atomic operations of a shader, since each kind of memory has its own features for them.
#pragma once

#include <weft/systems/vulkan/device/spirv.hpp>

#include <cstdint>
#include <map>
#include <vector>

namespace weft::detail::vulkan_impl {

struct atomic_use {
    std::uint32_t bits = 0;
    bool is_float = false, is_shared = false, adds_floats = false;
};

inline std::vector<atomic_use> atomics_in(spirv_view code) {
    std::map<std::uint32_t, atomic_use> known; // numeric types, pointer types and pointers
    std::vector<atomic_use> found;
    for_each_instruction(code, [&](SpvOp op, spirv_view operands) {
        if (op == SpvOpTypeInt || op == SpvOpTypeFloat) {
            known[operands[0]] = {operands[1], op == SpvOpTypeFloat};
        } else if (op == SpvOpTypePointer) {
            atomic_use& pointer = known[operands[0]] = known[operands[2]];
            pointer.is_shared = operands[1] == SpvStorageClassWorkgroup;
        } else if (op == SpvOpVariable || op == SpvOpFunctionParameter || op == SpvOpCopyObject ||
                   op == SpvOpSelect || op == SpvOpPhi || op == SpvOpConvertUToPtr ||
                   (op >= SpvOpAccessChain && op <= SpvOpPtrAccessChain)) {
            known[operands[1]] = known[operands[0]];
        } else if ((op >= SpvOpAtomicLoad && op <= SpvOpAtomicXor) || op == SpvOpAtomicFAddEXT) {
            found.push_back(known[operands[op == SpvOpAtomicStore ? 0 : 2]]);
            found.back().adds_floats = op == SpvOpAtomicFAddEXT;
        }
    });
    return found;
}

} // namespace weft::detail::vulkan_impl
