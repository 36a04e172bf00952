// A single-pass scan for any type and any associative operator.
//
// CUB serves the operators that weft knows. It cannot serve the user's own: its reduction reorders
// operands, and its look-back shows the operator padding. Here the operator only ever sees the
// folds of two neighbouring stretches of the input, in order.
//
// Blocks take tiles by ticket, so a tile's predecessors are always running or done.
#pragma once

#include <weft/core/error.hpp>
#include <weft/core/iterator_traits.hpp>
#include <weft/core/systems.hpp>
#include <weft/core/workspace.hpp>
#include <weft/lanes/functional.hpp>
#include <weft/systems/cuda/call.hpp>
#include <weft/systems/cuda/tuning.hpp>

#include <cuda/atomic>

#include <climits>
#include <cstddef>
#include <cstring>

namespace weft::detail {

inline constexpr unsigned warp_size = 32;
inline constexpr unsigned whole_warp = 0xffffffff;

/// The `value` of lane `source`, or the lane's own if there is no such lane.
template <class T>
__device__ T from_lane(T value, unsigned source) {
    unsigned words[(sizeof(T) + 3) / 4] = {};
    std::memcpy(words, &value, sizeof(T));
    for (unsigned& word : words)
        word = __shfl_sync(whole_warp, word, source < warp_size ? source : threadIdx.x % warp_size);
    std::memcpy(static_cast<void*>(&value), words, sizeof(T));
    return value;
}

/// What the tiles tell each other, in global memory.
template <class T>
struct chain_links {
    enum : unsigned { pending, has_own, has_through };

    unsigned* next_ticket;
    unsigned* states;
    T* own;     ///< The fold of a tile.
    T* through; ///< The fold of the input up to the end of a tile.

    __device__ auto state(unsigned tile) const {
        return ::cuda::atomic_ref<unsigned, ::cuda::thread_scope_device>(states[tile]);
    }

    __device__ void publish(unsigned tile, unsigned what, const T& value) const {
        (what == has_own ? own : through)[tile] = value;
        state(tile).store(what, ::cuda::memory_order_release);
    }

    /// The fold of all tiles before `tile`, in lane 0. One warp reads 32 of them at a time,
    /// backwards, until it meets one that knows its own past.
    template <class Op>
    __device__ T look_back(unsigned tile, T before, Op& op) const {
        const unsigned lane = threadIdx.x;
        for (unsigned end = tile;; end -= warp_size) {
            unsigned seen = pending;
            T value = before;
            if (lane < end) {
                const unsigned earlier = end - 1 - lane;
                while ((seen = state(earlier).load(::cuda::memory_order_acquire)) == pending) {
                }
                value = (seen == has_own ? own : through)[earlier];
            }
            const unsigned complete = __ballot_sync(whole_warp, seen == has_through);
            const unsigned last = complete != 0 ? __ffs(complete) - 1 : warp_size - 1;
            for (unsigned step = 1; step < warp_size; step *= 2) {
                const T further = from_lane(value, lane + step);
                if (lane + step <= last) value = combine(op, further, value);
            }
            if (lane == 0) before = end == tile ? value : combine(op, value, before);
            if (complete != 0) return before;
        }
    }
};

/// Scans `source(i)`, and calls `sink(i, before, through)` with the folds up to and including
/// element `i`. For element 0, `before` means nothing.
template <class T, class Source, class Op, class Sink>
__global__ __launch_bounds__(cuda_tuning::chain_threads<T>) void chain_kernel(
    std::size_t n, Source source, Op op, Sink sink, chain_links<T> links) {
    constexpr unsigned threads = cuda_tuning::chain_threads<T>, items = cuda_tuning::chain_items<T>;
    constexpr unsigned tile_size = threads * items, warps = threads / warp_size;

    __shared__ unsigned ticket;
    __shared__ alignas(T) std::byte storage[(warps + 1 + tile_size) * sizeof(T)];
    T* const warp_totals = reinterpret_cast<T*>(storage);
    T* const values = warp_totals + warps + 1; // values[-1] is the fold of the earlier tiles

    const unsigned thread = threadIdx.x, lane = thread % warp_size, warp = thread / warp_size;
    if (thread == 0) ticket = atomicAdd(links.next_ticket, 1);
    __syncthreads();
    const unsigned tile = ticket;
    const std::size_t base = std::size_t{tile} * tile_size;
    const unsigned count = n - base < tile_size ? n - base : tile_size;

    // Load: neighbouring threads read neighbouring elements.
#pragma unroll
    for (unsigned k = 0; k < items; ++k)
        if (const unsigned i = k * threads + thread; i < count) values[i] = source(base + i);
    __syncthreads();

    // Fold: each thread its own consecutive items, then a scan across the warp.
    const unsigned first = thread * items, last_thread = (count - 1) / items;
    const bool busy = thread <= last_thread;
    T total = values[busy ? first : 0];
#pragma unroll
    for (unsigned k = 1; k < items; ++k)
        if (first + k < count) total = combine(op, total, values[first + k]);
    for (unsigned step = 1; step < warp_size; step *= 2) {
        const T earlier = from_lane(total, lane - step);
        if (busy && lane >= step) total = combine(op, earlier, total);
    }
    const T lanes_before = from_lane(total, lane - 1);
    if (busy && (lane == warp_size - 1 || thread == last_thread)) warp_totals[warp] = total;
    __syncthreads();

    // Chain: the first warp publishes the tile's fold, and finds that of the tiles before.
    if (warp == 0) {
        if (lane == 0) {
            total = warp_totals[0];
            for (unsigned w = 1; w <= last_thread / warp_size; ++w)
                warp_totals[w] = total = combine(op, total, warp_totals[w]);
            links.publish(tile, tile == 0 ? links.has_through : links.has_own, total);
        }
        const T before = tile == 0 ? total : links.look_back(tile, total, op);
        if (lane == 0) {
            values[-1] = before;
            if (tile > 0) links.publish(tile, links.has_through, combine(op, before, total));
        }
    }
    __syncthreads();

    // Scan: each thread continues from the tiles, warps and lanes before it.
    if (busy) {
        T carry = values[-1];
        bool started = tile > 0;
        const auto take = [&](const T& value) {
            carry = started ? combine(op, carry, value) : value;
            started = true;
        };
        if (warp > 0) take(warp_totals[warp - 1]);
        if (lane > 0) take(lanes_before);
#pragma unroll
        for (unsigned k = 0; k < items; ++k) {
            if (first + k >= count) break;
            take(values[first + k]);
            values[first + k] = carry;
        }
    }
    __syncthreads();

    // Store, again with neighbouring threads on neighbouring elements.
#pragma unroll
    for (unsigned k = 0; k < items; ++k)
        if (const unsigned i = k * threads + thread; i < count)
            sink(base + i, (values - 1)[i], values[i]);
}

/// Queues `chain_kernel` for one or more elements.
template <class T, class Source, class Op, class Sink>
void chain_tiles(const cuda_call& call, std::size_t n, Source source, Op op, Sink sink,
                 workspace<cuda>& scratch) {
    static_assert(sizeof(T) <= 1024, "on cuda, a scan or reduction accumulates at most 1024 bytes");
    constexpr unsigned threads = cuda_tuning::chain_threads<T>;
    const std::size_t tiles = (n - 1) / (threads * cuda_tuning::chain_items<T>)+1;
    if (tiles > INT_MAX)
        throw invalid_argument(
            message("cuda: ", n, " elements need more than the ", INT_MAX, " blocks of a grid"));

    const std::size_t state_bytes =
        ((tiles + 1) * sizeof(unsigned) / allocation_alignment + 1) * allocation_alignment;
    std::byte* const memory = scratch.reserve<std::byte>(state_bytes + 2 * tiles * sizeof(T));
    auto* const words = reinterpret_cast<unsigned*>(memory);
    auto* const folds = reinterpret_cast<T*>(memory + state_bytes);
    call.check(cudaMemsetAsync(words, 0, state_bytes, call.stream()));
    chain_kernel<T><<<static_cast<unsigned>(tiles), threads, 0, call.stream()>>>(
        n, source, op, sink, chain_links<T>{words, words + 1, folds, folds + tiles});
    call.check(cudaPeekAtLastError());
}

/// The source of a plain scan.
template <class T, class In>
struct element_source {
    In first;

    __device__ T operator()(std::size_t i) const {
        return static_cast<T>(static_cast<value_of<In>>(first[i]));
    }
};

/// The same, with `init` folded into the first element.
template <class T, class In, class Op>
struct seeded_source {
    element_source<T, In> elements;
    T init;
    Op op;

    __device__ T operator()(std::size_t i) {
        return i == 0 ? combine(op, init, elements(0)) : elements(i);
    }
};

/// `out[i] = value`, converted as a host system would convert it.
template <class Out, class T>
__device__ void put(const Out& out, std::size_t i, const T& value) {
    out[i] = static_cast<value_of<Out>>(value);
}

} // namespace weft::detail
