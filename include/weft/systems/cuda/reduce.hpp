// Reductions on cuda. How they group their operands follows from the size and the alignment of the
// input, and never from the bound.
#pragma once

#include <weft/core/divide_up.hpp>
#include <weft/core/size.hpp>
#include <weft/core/systems.hpp>
#include <weft/core/temporary.hpp>
#include <weft/lanes/functional.hpp>
#include <weft/lanes/size.hpp>
#include <weft/systems/cuda/call.hpp>
#include <weft/systems/cuda/scan.hpp>
#include <weft/systems/cuda/slice.hpp>
#include <weft/systems/cuda/tuning.hpp>
#include <weft/systems/cuda/warp.hpp>
#include <weft/systems/cuda/zeroed.hpp>

#include <cuda/atomic>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <limits>
#include <type_traits>

namespace weft::detail::cuda_impl {

/// Each warp writes the fold of its slice to `totals`, or the only one to `result` if that is null.
/// An element stands for `stretch` of the `size` that the reduction began with.
template <class Pass, class Acc, class Out>
__global__ __launch_bounds__(Pass::shape.warps* warp_size) void summarise_slices_kernel(
    size_on<cuda> size, std::size_t stretch, Pass pass, Acc init, Acc* totals, Out result) {
    using part = typename Pass::part;
    __shared__ typename Pass::shared memory[Pass::shape.warps];
    follow_earlier_work();
    const std::size_t all = weft::load(size), n = stretch == 1 ? all : divide_up(all, stretch);
    const unsigned warp = threadIdx.x / warp_size;
    const std::size_t number = std::size_t{blockIdx.x} * Pass::shape.warps + warp;
    if (n == 0 && totals == nullptr && threadIdx.x == 0) put(result, 0, init);
    if (number * part::capacity >= n) return;
    const Acc total = pass.summarise(part::at(number * part::capacity, n), memory[warp]).total;
    if (this_lane() != 0) return;
    if (totals != nullptr)
        totals[number] = total;
    else
        put(result, 0, pass.fold(init, total));
}

/// A look-back would group the operands by chance. This folds slices, then slices of their totals.
template <class In, class Acc, class Op, class Out>
void reduce_in_order(const cuda_call& call, In first, size_on<cuda> size, std::size_t stretch,
                     Acc init, Op& op, Acc* totals, Out result) {
    using pass = summary_pass<Acc, In, Op>;
    constexpr unsigned capacity = pass::part::capacity, warps = pass::shape.warps;
    const std::size_t slices = divide_up(divide_up(size.bound(), stretch), capacity);
    call.launch<summarise_slices_kernel<pass, Acc, Out>>(
        {count_tiles(slices, warps), warps * warp_size}, size, stretch, pass{first, op}, init,
        slices > 1 ? totals : nullptr, result);
    if (slices > 1)
        reduce_in_order(call, totals, size, stretch * capacity, init, op, totals + slices, result);
}

/// What leaves every bit of the other operand as it is.
template <class T, class Op>
constexpr T identity_of() {
    if constexpr (is_operator<Op, T, std::multiplies<>>)
        return T{1};
    else if constexpr (is_operator<Op, T, std::bit_and<>>)
        return static_cast<T>(-1);
    else if constexpr (is_operator<Op, T, minimum<>>)
        return std::numeric_limits<T>::max();
    else if constexpr (is_operator<Op, T, maximum<>>)
        return std::numeric_limits<T>::min();
    else
        return static_cast<T>(-0.0);
}

/// Folds this thread's share of a whole tile onto `total`, with 16 bytes to a load where it can.
template <class Acc, class In, class Op>
__device__ Acc fold_share(Acc total, const In& first, std::size_t base, Op& op) {
    constexpr unsigned threads = tuning::reduce_threads, items = tuning::reduce_items;
    using element = value_of<In>;
    if constexpr (std::is_pointer_v<In> && lane_scalar<element>) {
        constexpr unsigned width = 16 / sizeof(element);
        struct alignas(16) chunk {
            element parts[width];
        };
        if (reinterpret_cast<std::uintptr_t>(first) % sizeof(chunk) == 0) {
            chunk loaded[items / width];
#pragma unroll
            for (unsigned k = 0; k < items / width; ++k)
                loaded[k] = reinterpret_cast<const chunk*>(first + base)[k * threads + threadIdx.x];
#pragma unroll
            for (unsigned k = 0; k < items; ++k)
                total = combine(op, total, static_cast<Acc>(loaded[k / width].parts[k % width]));
            return total;
        }
    }
    const In own = first + static_cast<std::ptrdiff_t>(base + threadIdx.x);
    Acc loaded[items];
#pragma unroll
    for (unsigned k = 0; k < items; ++k)
        loaded[k] = element_at<Acc>(own, k * threads);
#pragma unroll
    for (unsigned k = 0; k < items; ++k)
        total = combine(op, total, loaded[k]);
    return total;
}

/// The fold of every `stride`-th tile from `tile` on, in the block's first thread.
template <class Acc, class In, class Op>
__device__ Acc fold_tiles(const In& first, std::size_t n, unsigned tile, unsigned stride, Op& op) {
    constexpr unsigned threads = tuning::reduce_threads, warps = threads / warp_size;
    constexpr std::size_t tile_size = threads * tuning::reduce_items;
    const auto fold = [&](const Acc& a, const Acc& b) { return combine(op, a, b); };

    Acc total = identity_of<Acc, Op>();
    std::size_t base = tile * tile_size;
    for (; base + tile_size <= n; base += stride * tile_size)
        total = fold_share(total, first, base, op);
#pragma unroll 4
    for (std::size_t i = base + threadIdx.x; i < n; i += threads)
        total = fold(total, element_at<Acc>(first, i));

    __shared__ Acc of_warp[warps];
    total = scan_lanes(total, warp_size, fold);
    if (this_lane() == warp_size - 1) of_warp[threadIdx.x / warp_size] = total;
    __syncthreads();
    if (threadIdx.x != 0) return total;
    total = of_warp[0];
    for (unsigned warp = 1; warp < warps; ++warp)
        total = fold(total, of_warp[warp]);
    return total;
}

/// Each block folds its tiles into `totals`, and the last of them to arrive folds those.
template <class In, class Acc, class Op, class Out>
__global__ __launch_bounds__(tuning::reduce_threads) void reduce_tiles_kernel(
    In first, size_on<cuda> size, Acc init, Op op, Acc* totals, unsigned* arrivals, Out result) {
    follow_earlier_work();
    Acc total = fold_tiles<Acc>(first, weft::load(size), blockIdx.x, gridDim.x, op);
    if (gridDim.x > 1) {
        bool is_last = false;
        if (threadIdx.x == 0) {
            totals[blockIdx.x] = total;
            ::cuda::atomic_ref<unsigned, ::cuda::thread_scope_device> arrived(*arrivals);
            is_last = arrived.fetch_add(1, ::cuda::memory_order_acq_rel) == gridDim.x - 1;
        }
        if (__syncthreads_or(is_last) == 0) return;
        total = fold_tiles<Acc>(totals, gridDim.x, 0, 1, op);
    }
    if (threadIdx.x == 0) put(result, 0, combine(op, init, total));
}

template <class In, class Acc, class Op, class Out>
void reduce_in_any_order(const cuda_call& call, In first, size_on<cuda> n, Acc init, Op op,
                         Out result) {
    constexpr unsigned threads = tuning::reduce_threads, tile = threads * tuning::reduce_items;
    static_assert(tuning::reduce_blocks < tile);
    const auto blocks =
        static_cast<unsigned>(std::min(divide_up(n.bound(), tile), tuning::reduce_blocks));
    const temporary<cuda, Acc> totals(blocks > 1 ? blocks : 0);
    const zeroed<unsigned> arrivals(call, blocks > 1 ? 1 : 0);
    call.launch<reduce_tiles_kernel<In, Acc, Op, Out>>({blocks, threads}, first, n, init, op,
                                                       totals.data(), arrivals.data(), result);
}

template <class In, class Acc, class Op, class Out>
void do_reduce(on<cuda>, In first, size_on<cuda> n, Acc init, Op& op, Out result) {
    const cuda_call call("reduce");
    if constexpr (commutes<Op, Acc>) {
        reduce_in_any_order(call, first, n, init, op, result);
    } else {
        // Each level is at most half as long as the one before.
        const temporary<cuda, Acc> totals(
            2 * (n.bound() / summary_pass<Acc, In, Op>::part::capacity + 1));
        reduce_in_order(call, first, n, 1, init, op, totals.data(), result);
    }
}

} // namespace weft::detail::cuda_impl
