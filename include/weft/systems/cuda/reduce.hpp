#pragma once

#include <weft/core/systems.hpp>
#include <weft/core/workspace.hpp>
#include <weft/lanes/functional.hpp>
#include <weft/systems/cuda/call.hpp>
#include <weft/systems/cuda/interop.hpp>
#include <weft/systems/cuda/scan.hpp>
#include <weft/systems/cuda/tile_chain.hpp>

#include <cub/device/device_reduce.cuh>

#include <cstddef>

namespace weft::detail {

/// CUB's reduction takes its operands out of order.
template <class Acc, class In, class Op>
struct ordered_reduce_pass : fold_pass<Acc, In, Op> {
    Acc init;
    Acc* result;

    template <class Part, class Shared, class Folded>
    __device__ void emit(const Part& own, Shared&, const Folded& found, const Acc* before) {
        if (own.is_last() && this_lane() == 0)
            *result = this->join(before != nullptr ? this->join(init, *before) : init, found.total);
    }
};

template <class In, class Acc, class Op>
Acc reduce(on<cuda>, In first, std::size_t n, Acc init, Op& op, workspace<cuda>& scratch) {
    const cuda_call call("reduce");
    if (n == 0) return init;
    const returned<Acc> result;
    if constexpr (commutes<Op, Acc>)
        call.run_cub(scratch, [&](void* storage, std::size_t& bytes) {
            return cub::DeviceReduce::Reduce(storage, bytes, cub_input<Acc>(first),
                                             result.address(), n, cub_operator<Op>(), init,
                                             call.stream());
        });
    else
        chain_tiles(call, n, ordered_reduce_pass<Acc, In, Op>{{first, op}, init, result.address()},
                    scratch);
    return result.wait();
}

} // namespace weft::detail
