#pragma once

#include <weft/core/systems.hpp>
#include <weft/core/workspace.hpp>
#include <weft/lanes/functional.hpp>
#include <weft/systems/cuda/call.hpp>
#include <weft/systems/cuda/interop.hpp>
#include <weft/systems/cuda/tile_chain.hpp>

#include <cub/device/device_reduce.cuh>

#include <cstddef>

namespace weft::detail {

template <class T>
struct last_sink {
    std::size_t n;
    T* result;

    __device__ void operator()(std::size_t i, const T&, const T& through) const {
        if (i + 1 == n) *result = through;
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
        chain_tiles<Acc>(call, n, seeded_source<Acc, In, Op>{{first}, init, op}, op,
                         last_sink<Acc>{n, result.address()}, scratch);
    return result.wait();
}

} // namespace weft::detail
