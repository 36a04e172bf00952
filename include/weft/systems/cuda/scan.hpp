#pragma once

#include <weft/core/systems.hpp>
#include <weft/core/workspace.hpp>
#include <weft/lanes/functional.hpp>
#include <weft/systems/cuda/call.hpp>
#include <weft/systems/cuda/interop.hpp>
#include <weft/systems/cuda/tile_chain.hpp>

#include <cub/device/device_scan.cuh>

#include <cstddef>

namespace weft::detail {

template <class T, class Out>
struct inclusive_sink {
    Out out;

    __device__ void operator()(std::size_t i, const T&, const T& through) const {
        put(out, i, through);
    }
};

template <class T, class Out>
struct exclusive_sink {
    Out out;
    T init;

    __device__ void operator()(std::size_t i, const T& before, const T&) const {
        put(out, i, i == 0 ? init : before);
    }
};

template <class Acc, class In, class Out, class Op>
void inclusive_scan(on<cuda>, In first, std::size_t n, Out out, Op& op, workspace<cuda>& scratch) {
    const cuda_call call("inclusive_scan");
    if (n == 0) return;
    if constexpr (commutes<Op, Acc>)
        call.run_cub(scratch, [&](void* storage, std::size_t& bytes) {
            return cub::DeviceScan::InclusiveScan(storage, bytes, cub_input<Acc>(first),
                                                  cub_output<Acc>(out), cub_operator<Op>(), n,
                                                  call.stream());
        });
    else
        chain_tiles<Acc>(call, n, element_source<Acc, In>{first}, op, inclusive_sink<Acc, Out>{out},
                         scratch);
}

template <class In, class Out, class Acc, class Op>
void exclusive_scan(on<cuda>, In first, std::size_t n, Out out, const Acc& init, Op& op,
                    workspace<cuda>& scratch) {
    const cuda_call call("exclusive_scan");
    if (n == 0) return;
    if constexpr (commutes<Op, Acc>)
        call.run_cub(scratch, [&](void* storage, std::size_t& bytes) {
            return cub::DeviceScan::ExclusiveScan(storage, bytes, cub_input<Acc>(first),
                                                  cub_output<Acc>(out), cub_operator<Op>(), init, n,
                                                  call.stream());
        });
    else
        chain_tiles<Acc>(call, n, seeded_source<Acc, In, Op>{{first}, init, op}, op,
                         exclusive_sink<Acc, Out>{out, init}, scratch);
}

} // namespace weft::detail
