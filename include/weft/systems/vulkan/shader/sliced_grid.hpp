// Runs a shader on a grid with more groups than the device allows.
//
// vkCmdDispatchBase obeys the same limit, so the grid is cut into slices, and the module is edited
// for each: it sees the group ids and the count of the whole grid.
#pragma once

#include <weft/systems/vulkan/device/spirv.hpp>

#include <array>
#include <cstdint>
#include <map>

namespace weft::detail::vulkan_impl {

using extent = std::array<std::uint32_t, 3>;

class slice_editor : public spirv_editor {
public:
    slice_editor(spirv_view code, extent group_size, extent all_groups, extent first_group,
                 extent slice_groups)
        : spirv_editor(code) {
        for (unsigned axis = 0; axis < 3; ++axis) {
            addends_[SpvBuiltInWorkgroupId][axis] = first_group[axis];
            addends_[SpvBuiltInGlobalInvocationId][axis] = first_group[axis] * group_size[axis];
            addends_[SpvBuiltInNumWorkgroups][axis] = all_groups[axis] - slice_groups[axis];
        }
        for_each_instruction(code,
                             [&, this](SpvOp op, spirv_view operands) { edit(op, operands); });
    }

private:
    /// A pointer to one of the built-in vectors, or to its element `index`.
    struct built_in {
        std::uint32_t addend; ///< The id of a constant vector.
        std::uint32_t index = 0;
    };

    void edit(SpvOp op, spirv_view operands) {
        if (op == SpvOpLoad && pointers_.contains(operands[2])) return add_to_load(operands);
        emit(op, operands);
        if (op == SpvOpDecorate && operands[1] == SpvDecorationBuiltIn &&
            addends_.contains(operands[2]))
            variables_[operands[0]] = addends_[operands[2]];
        if (op == SpvOpTypeVector) part_types_[operands[0]] = operands[1];
        if (op == SpvOpTypePointer) part_types_[operands[0]] = operands[2];
        if (op == SpvOpVariable && variables_.contains(operands[1]))
            pointers_[operands[1]] = {constant(part_types_[operands[0]], variables_[operands[1]])};
        if ((op == SpvOpAccessChain || op == SpvOpInBoundsAccessChain || op == SpvOpCopyObject) &&
            pointers_.contains(operands[2]))
            pointers_[operands[1]] = {pointers_[operands[2]].addend,
                                      operands.size() > 3 ? operands[3]
                                                          : pointers_[operands[2]].index};
    }

    void add_to_load(spirv_view load) {
        const std::uint32_t type = load[0], loaded = value(SpvOpLoad, type, {load[2]});
        const built_in source = pointers_[load[2]];
        const std::uint32_t addend = source.index != 0 ? value(SpvOpVectorExtractDynamic, type,
                                                               {source.addend, source.index})
                                                       : source.addend;
        emit(SpvOpIAdd, {type, load[1], loaded, addend});
    }

    std::uint32_t constant(std::uint32_t vector_type, extent parts) {
        for (std::uint32_t& part : parts)
            part = value(SpvOpConstant, part_types_[vector_type], {part});
        return value(SpvOpConstantComposite, vector_type, {parts[0], parts[1], parts[2]});
    }

    std::map<std::uint32_t, extent> addends_;   // by built-in
    std::map<std::uint32_t, extent> variables_; // by id, as are the next two
    std::map<std::uint32_t, std::uint32_t> part_types_;
    std::map<std::uint32_t, built_in> pointers_;
};

} // namespace weft::detail::vulkan_impl
