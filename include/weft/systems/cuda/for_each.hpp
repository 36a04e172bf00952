// for_each and transform on cuda.
#pragma once

#include <weft/core/arguments.hpp>
#include <weft/core/divide_up.hpp>
#include <weft/core/error.hpp>
#include <weft/core/iterator_traits.hpp>
#include <weft/core/size.hpp>
#include <weft/core/systems.hpp>
#include <weft/lanes/size.hpp>
#include <weft/systems/cuda/call.hpp>
#include <weft/systems/cuda/slice.hpp>
#include <weft/systems/cuda/tuning.hpp>

#include <algorithm>
#include <climits>
#include <cstddef>
#include <type_traits>
#include <utility>

namespace weft::detail::cuda_impl {

/// Neither CUB nor Thrust lets the caller choose the grid.
template <class In, class F>
__global__ void for_each_kernel(In first, size_on<cuda> size, F f) {
    follow_earlier_work();
    const std::size_t n = weft::load(size);
    const std::size_t stride = std::size_t{gridDim.x} * blockDim.x;
    for (std::size_t i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x; i < n; i += stride) {
        auto&& element = first[i];
        f(element);
    }
}

template <class In, class F>
void do_for_each(on<cuda>, In first, size_on<cuda> n, F& f, launch shape) {
    const cuda_call call("for_each", cuda_call::capturable{});
    constexpr auto kernel = for_each_kernel<In, F>;

    if (shape.threads == 0) {
        shape.threads = tuning::for_each_threads;
    } else {
        const int most = call.facts_of<kernel>().most_threads;
        if (std::cmp_greater(shape.threads, most))
            throw invalid_argument(message("for_each: ", shape.threads,
                                           " threads in a block, but this functor allows at most ",
                                           most));
    }
    if (shape.blocks > INT_MAX)
        throw invalid_argument(
            message("for_each: ", shape.blocks, " blocks, but a grid has at most ", INT_MAX));
    if (n.bound() == 0) return;
    if (shape.blocks == 0)
        shape.blocks = static_cast<unsigned>(
            std::min(divide_up(n.bound(), shape.threads), tuning::for_each_blocks));

    call.launch<kernel>({shape.blocks, shape.threads}, first, n, f);
}

/// Asks L2 for the memory that the first `count` elements of an iterator read in order.
template <unsigned Threads, class In>
__device__ void prefetch_tile(const In& first, unsigned count) {
    if constexpr (std::is_pointer_v<In>) {
#pragma unroll 1
        for (unsigned at = threadIdx.x * cache_line; at < count * sizeof *first;
             at += Threads * cache_line)
            prefetch_line(reinterpret_cast<const std::byte*>(first) + at);
    } else if constexpr (is_transform<In>) {
        prefetch_tile<Threads>(first.base(), count);
    } else if constexpr (is_permutation<In>) {
        prefetch_tile<Threads>(first.map(), count);
    } else if constexpr (is_zip<In>) {
        std::apply([count](const auto&... part) { (prefetch_tile<Threads>(part, count), ...); },
                   first.parts());
    } else if constexpr (is_strided<In>) {
        if (first.stride() == -1)
            prefetch_tile<Threads>(first.base() - (first.position() + count - 1), count);
    }
}

/// A block asks L2 for its whole tile at once, and then takes it an element a thread at a time. So
/// loads overlap however long `f` is, and although `out` may be `first`.
template <class In, class Out, class F>
__global__
__launch_bounds__(tuning::transform_threads) void transform_kernel(In first, size_on<cuda> size,
                                                                   Out out, F f, unsigned tile) {
    follow_earlier_work();
    constexpr unsigned threads = tuning::transform_threads;
    const std::size_t n = weft::load(size), base = std::size_t{blockIdx.x} * tile;
    if (base >= n) return;
    const auto count = static_cast<unsigned>(min(n - base, std::size_t{tile}));
    const In from = first + static_cast<std::ptrdiff_t>(base);
    const Out to = out + static_cast<std::ptrdiff_t>(base);
    prefetch_tile<threads>(from, count);
#pragma unroll 1
    for (unsigned i = threadIdx.x; i < count; i += threads) {
        const value_of<In>& element = from[i];
        put(to, i, f(element));
    }
}

template <class In, class Out, class F>
void do_transform(on<cuda>, In first, size_on<cuda> n, Out out, F& f) {
    const cuda_call call("transform", cuda_call::capturable{});
    if (n.bound() == 0) return;
    constexpr std::size_t most_items =
        is_permutation<In> ? tuning::gather_items
                           : divide_up(tuning::transform_bytes, sizeof(value_of<In>));
    const std::size_t items =
        std::clamp<std::size_t>(n.bound() / tuning::resident_threads, 1, most_items);
    const auto tile = static_cast<unsigned>(items * tuning::transform_threads);
    call.launch<transform_kernel<In, Out, std::remove_const_t<F>>>(
        {count_tiles(n.bound(), tile), tuning::transform_threads}, first, n, out, f, tile);
}

} // namespace weft::detail::cuda_impl
