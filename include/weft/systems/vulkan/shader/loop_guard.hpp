// Makes a user's shader report that lavapipe has cut its loops short.
//
// Once an invocation has used up its rounds, that driver ends every loop after the first round. So
// the module gets a new entry function, which amounts to this:
//
//     main();
//     uint rounds = 0;
//     while (rounds < fault + 2) ++rounds;
//     if (rounds < 2) fault = code;
//
// The bound is read from memory, so that no compiler can remove the loop.
#pragma once

#include <weft/systems/vulkan/device/pipeline.hpp>
#include <weft/systems/vulkan/device/spirv.hpp>

#include <cstdint>
#include <string_view>

namespace weft::detail::vulkan_impl {

class loop_guard : public spirv_editor {
public:
    /// `fault` is a storage buffer of one word, which gets `fault_code` if the loops were cut.
    loop_guard(spirv_view code, std::string_view entry, descriptor fault, std::uint32_t fault_code)
        : spirv_editor(code), version_(spirv_version(code)), main_(entry_function(code, entry)),
          fault_place_(fault), fault_code_(fault_code) {
        for_each_instruction(code,
                             [&, this](SpvOp op, spirv_view operands) { edit(op, operands); });
        define_entry();
    }

private:
    using id = std::uint32_t;

    void edit(SpvOp op, spirv_view operands) {
        const bool is_type = op >= SpvOpTypeVoid && op <= SpvOpTypeForwardPointer;
        if (block_ == 0 && (is_type || op == SpvOpLine || op == SpvOpNoLine)) decorate();
        if (word_pointer_ == 0 && op == SpvOpFunction) declare();

        // A module may declare each of these types only once.
        if (op == SpvOpTypeBool) bool_ = operands[0];
        if (op == SpvOpTypeInt && operands[1] == 32 && operands[2] == 0) uint_ = operands[0];
        if (op == SpvOpFunction && operands[1] == main_) {
            void_ = operands[0];
            signature_ = operands[3];
        }

        spirv changed(operands.begin(), operands.end());
        if (op == SpvOpEntryPoint && operands[1] == main_) {
            changed[1] = entry_;
            if (version_ >= 14) changed.push_back(fault_); // it lists its buffers from then on
        }
        if (is_execution_mode(op) && operands[0] == main_) changed[0] = entry_;
        emit(op, changed);
    }

    bool has_storage_buffers() const { return version_ >= 13; }

    void decorate() {
        block_ = new_id();
        const std::uint32_t kind =
            has_storage_buffers() ? SpvDecorationBlock : SpvDecorationBufferBlock;
        emit(SpvOpDecorate, {block_, kind});
        emit(SpvOpMemberDecorate, {block_, 0, SpvDecorationOffset, 0});
        emit(SpvOpDecorate, {fault_, SpvDecorationDescriptorSet, fault_place_.set});
        emit(SpvOpDecorate, {fault_, SpvDecorationBinding, fault_place_.binding});
    }

    void declare() {
        const std::uint32_t storage =
            has_storage_buffers() ? SpvStorageClassStorageBuffer : SpvStorageClassUniform;
        if (bool_ == 0) emit(SpvOpTypeBool, {bool_ = new_id()});
        if (uint_ == 0) emit(SpvOpTypeInt, {uint_ = new_id(), 32, 0});
        const id block_pointer = new_id();
        emit(SpvOpTypeStruct, {block_, uint_});
        emit(SpvOpTypePointer, {block_pointer, storage, block_});
        emit(SpvOpTypePointer, {word_pointer_ = new_id(), storage, uint_});
        emit(SpvOpVariable, {block_pointer, fault_, storage});
        zero_ = value(SpvOpConstant, uint_, {0});
        one_ = value(SpvOpConstant, uint_, {1});
        two_ = value(SpvOpConstant, uint_, {2});
        code_ = value(SpvOpConstant, uint_, {fault_code_});
    }

    void define_entry() {
        const id start = new_id(), loop = new_id(), body = new_id(), after = new_id(),
                 report = new_id(), end = new_id(), next = new_id();
        emit(SpvOpFunction, {void_, entry_, SpvFunctionControlMaskNone, signature_});
        emit(SpvOpLabel, {start});
        value(SpvOpFunctionCall, void_, {main_});
        const id word = value(SpvOpAccessChain, word_pointer_, {fault_, zero_});
        const id bound = value(SpvOpIAdd, uint_, {value(SpvOpLoad, uint_, {word}), two_});
        emit(SpvOpBranch, {loop});

        emit(SpvOpLabel, {loop});
        const id rounds = value(SpvOpPhi, uint_, {zero_, start, next, body});
        const id goes_on = value(SpvOpULessThan, bool_, {rounds, bound});
        emit(SpvOpLoopMerge, {after, body, SpvLoopControlMaskNone});
        emit(SpvOpBranchConditional, {goes_on, body, after});
        emit(SpvOpLabel, {body});
        emit(SpvOpIAdd, {uint_, next, rounds, one_});
        emit(SpvOpBranch, {loop});

        emit(SpvOpLabel, {after});
        const id was_cut = value(SpvOpULessThan, bool_, {rounds, two_});
        emit(SpvOpSelectionMerge, {end, SpvSelectionControlMaskNone});
        emit(SpvOpBranchConditional, {was_cut, report, end});
        emit(SpvOpLabel, {report});
        emit(SpvOpStore, {word, code_});
        emit(SpvOpBranch, {end});

        emit(SpvOpLabel, {end});
        emit(SpvOpReturn, {});
        emit(SpvOpFunctionEnd, {});
    }

    unsigned version_;
    id main_;
    descriptor fault_place_;
    std::uint32_t fault_code_;

    // An id is 0 until it has been found or declared.
    id entry_ = new_id(), fault_ = new_id();
    id void_ = 0, signature_ = 0, bool_ = 0, uint_ = 0, block_ = 0, word_pointer_ = 0;
    id zero_ = 0, one_ = 0, two_ = 0, code_ = 0;
};

} // namespace weft::detail::vulkan_impl
