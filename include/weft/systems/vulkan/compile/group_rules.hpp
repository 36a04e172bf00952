// What the trace of a group's kernel must keep to before a driver sees it.
#pragma once

#include <weft/core/error.hpp>
#include <weft/lanes/group/group.hpp>
#include <weft/systems/vulkan/device/logical_device.hpp>
#include <weft/systems/vulkan/trace/trace.hpp>

#include <cstddef>
#include <string_view>
#include <vector>

namespace weft::detail::vulkan_impl {

/// Divergence analysis. A value may differ among threads if it comes from the thread's number, an
/// atomic, a collective or a local array, or is assigned where only some threads get. A branch or a
/// loop on such a value lets only some in. Loops carry that backwards, so it runs to a fixed point.
inline void require_uniform_collectives(const trace& call) {
    const std::vector<operation>& operations = call.operations;
    std::vector<bool> differs(
        operations.size()); // of a value, or of the block that a statement opens
    for (bool has_changed = true; has_changed;) {
        has_changed = false;
        const auto mark = [&](trace_id id, bool condition) {
            if (condition && !differs[id]) has_changed = differs[id] = true;
        };
        std::vector<trace_id> blocks;
        for (trace_id id = 0; id < operations.size(); ++id) {
            const operation& op = operations[id];
            const bool is_parted = !blocks.empty() && differs[blocks.back()];
            bool depends = false;
            trace::for_each_operand(op, [&](trace_id operand, std::size_t) {
                depends = depends || (operand < id && differs[operand]);
            });

            const std::string_view text = op.text;
            if (op.kind == role::collective && is_parted)
                throw invalid_argument("for_each_group: " WEFT_DIVERGENT_BARRIER);
            if (op.kind == role::assignment && op.operands[0] < id) {
                mark(op.operands[0], depends || is_parted);
            } else if (op.text == loop_test) {
                mark(blocks.back(), depends);
            } else if (op.kind == role::statement || op.kind == role::function) {
                if (text.starts_with('}')) blocks.pop_back();
                if (text.ends_with('{') || op.kind == role::function) blocks.push_back(id);
                mark(id, depends || is_parted); // an else inherits from its if
            } else {
                mark(id, depends || op.kind == role::thread || op.kind == role::atomic ||
                             op.kind == role::collective || op.kind == role::local_array);
            }
        }
    }
}

inline void require_shared_memory(const trace& call, const logical_device& device) {
    std::size_t bytes = 0;
    for (const operation& op : call.operations)
        if (op.kind == role::shared_array) bytes += std::size_t{op.operands[0]} * op.count;
    if (const std::size_t most = device.physical.limits.maxComputeSharedMemorySize; bytes > most)
        throw invalid_argument(message(
            "for_each_group: ", bytes, " bytes of shared memory, with that of cooperative ",
            "calls and at least 4 for each number, but maxComputeSharedMemorySize is ", most));
}

} // namespace weft::detail::vulkan_impl
