// Decoupled look-back (Merrill and Garland, 2016): the single pass behind scan, compaction,
// run-length encoding and reduce_by_key.
//
// A block takes a tile, and each of its warps a slice of that. A *pass* says what they do:
//
//     summary                             what is known of a stretch of the input
//     fold(a, b)                          that of two neighbouring stretches; it sees no padding
//     is_exact                            whether every grouping of those gives the same bits
//     shared                              a warp's shared memory
//     summarise(slice, shared)            reads; it returns notes, whose `total` is the summary
//     emit(slice, shared, notes, before)  writes; `before` is null for the first slice
//     count                               optional: a slot that is set to 0 if the input is empty
//     overwrites_earlier_tiles            optional, if it is exact: `emit` may write what
//                                         `summarise` has read in this or any earlier tile
//
// Blocks start in order, as CUB assumes too, so a tile's predecessors are running or done.
#pragma once

#include <weft/core/size.hpp>
#include <weft/core/systems.hpp>
#include <weft/lanes/size.hpp>
#include <weft/systems/cuda/call.hpp>
#include <weft/systems/cuda/prefix.hpp>
#include <weft/systems/cuda/slice.hpp>
#include <weft/systems/cuda/tile_status.hpp>
#include <weft/systems/cuda/tuning.hpp>
#include <weft/systems/cuda/warp.hpp>
#include <weft/systems/cuda/zeroed.hpp>

#include <cstddef>

namespace weft::detail::cuda_impl {

template <class Pass>
concept counts_results = requires(Pass pass) { pass.count; };

/// Makes a status that follows a release, and one that precedes an acquire, if the pass needs it.
template <class Pass>
__device__ void order_statuses() {
    if constexpr (requires { typename Pass::overwrites_earlier_tiles; }) {
        asm volatile("fence.acq_rel.gpu;" ::: "memory");
        __syncwarp();
    }
}

template <class Pass>
struct tile_memory {
    typename Pass::shared of_warp[Pass::shape.warps];
    shared_room<typename Pass::summary, Pass::shape.warps> summaries;
};

/// In one warp: turns the totals of a tile's slices into the summaries of all that precedes each.
template <class Pass, class Summaries, class Summary>
__device__ void find_prefixes(Pass& pass, Summaries& summaries, unsigned slices,
                              const tile_statuses<Summary>& statuses) {
    const auto fold = [&](const Summary& a, const Summary& b) { return pass.fold(a, b); };
    const unsigned lane = this_lane();
    const Summary through = scan_lanes(summaries[min(lane, slices - 1)], slices, fold);
    Summary before = from_lane(through, lane - 1);
    const Summary own = from_lane(through, slices - 1);
    Summary earlier = own;
    if constexpr (Pass::is_exact)
        earlier = prefix_as_found(statuses, own, fold, [] { order_statuses<Pass>(); });
    else
        earlier = prefix_in_batches(statuses, own, fold);
    if (blockIdx.x > 0 && lane < slices) before = lane == 0 ? earlier : fold(earlier, before);
    __syncwarp();
    if (lane < slices) summaries[lane] = before;
}

template <class Pass>
__global__ __launch_bounds__(Pass::shape.warps* warp_size) void pass_kernel(
    size_on<cuda> size, Pass pass, tile_statuses<typename Pass::summary> statuses) {
    using part = slice<Pass::shape.items>;
    constexpr unsigned tile_size = Pass::shape.warps * part::capacity;
    __shared__ tile_memory<Pass> memory;

    follow_earlier_work();
    const std::size_t n = weft::load(size);
    if constexpr (counts_results<Pass>) {
        if (n == 0 && blockIdx.x == 0 && threadIdx.x == 0) *pass.count = 0;
    }

    // The warps past the end of the input take no part. A barrier does not wait for those that
    // left.
    const unsigned warp = threadIdx.x / warp_size;
    const std::size_t tile_base = std::size_t{blockIdx.x} * tile_size,
                      base = tile_base + warp * part::capacity;
    if (base >= n) return;
    const part own = part::at(base, n);

    const auto notes = pass.summarise(own, memory.of_warp[warp]);
    if (this_lane() == 0) memory.summaries[warp] = notes.total;
    __syncthreads();
    if (warp == 0)
        find_prefixes(pass, memory.summaries,
                      static_cast<unsigned>(min(n - tile_base, std::size_t{tile_size}) - 1) /
                              part::capacity +
                          1,
                      statuses);
    __syncthreads();
    pass.emit(own, memory.of_warp[warp], notes, base > 0 ? &memory.summaries[warp] : nullptr);
}

/// Queues a pass over a bound of one or more elements.
template <class Pass>
void run_pass(const cuda_call& call, size_on<cuda> n, const Pass& pass) {
    using status_array = tile_statuses<typename Pass::summary>;
    const unsigned tiles = count_tiles(n.bound(), Pass::shape.warps * Pass::part::capacity);
    const zeroed<typename status_array::status> memory(call, tiles > 1 ? count_statuses(tiles) : 0);
    call.launch<pass_kernel<Pass>>({tiles, Pass::shape.warps * warp_size}, n, pass,
                                   status_array{memory.data()});
}

} // namespace weft::detail::cuda_impl
