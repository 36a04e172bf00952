// SPIR-V as a sequence of instructions.
#pragma once

#include <spirv_cross/spirv.h>

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

namespace weft::detail {

using spirv = std::vector<std::uint32_t>;
using spirv_view = std::span<const std::uint32_t>;

inline constexpr std::size_t spirv_header_words = 5;

/// Calls `visit(opcode, operands)` for each instruction of a valid module.
template <class Visit>
void for_each_instruction(spirv_view code, Visit visit) {
    for (std::size_t at = spirv_header_words; at < code.size();) {
        const std::size_t words = code[at] >> SpvWordCountShift;
        visit(static_cast<SpvOp>(code[at] & SpvOpCodeMask), code.subspan(at + 1, words - 1));
        at += words;
    }
}

template <class Range>
std::string_view bytes_of(const Range& elements) {
    return {reinterpret_cast<const char*>(std::data(elements)), std::span(elements).size_bytes()};
}

} // namespace weft::detail
