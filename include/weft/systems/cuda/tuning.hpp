// The numbers that tune cuda. Measured on an NVIDIA H100.
#pragma once

#include <algorithm>
#include <cstddef>

namespace weft::detail::cuda_impl::tuning {

inline constexpr std::size_t multiprocessors = 132;

inline constexpr unsigned for_each_threads = 256;
/// Above this many blocks, each thread of a `for_each` takes more than one element.
inline constexpr std::size_t for_each_blocks = 32768;

inline constexpr unsigned transform_threads = 256;
/// What each thread of a `transform` reads, so that a multiprocessor has 48 KB on the way.
inline constexpr std::size_t transform_bytes = 24;
/// A gather cannot prefetch its source, and longer tiles cost it 2 to 6%.
inline constexpr std::size_t gather_items = 2;
/// A thread takes more than one element only once there are this many threads, which fill the GPU.
inline constexpr std::size_t resident_threads = multiprocessors * 2048;

/// The tile of a reduction whose operator commutes: enough loads on the way to hide their latency.
inline constexpr unsigned reduce_threads = 256, reduce_items = 16;
/// Several waves of blocks, which even out their ends, and fewer totals than one tile takes.
inline constexpr std::size_t reduce_blocks = multiprocessors * 30;

/// The shared memory that a tile of a single pass fills. Five tiles share a multiprocessor.
inline constexpr std::size_t tile_bytes = std::size_t{44} << 10;
inline constexpr std::size_t tile_warps = 6;
/// Larger elements that are only tested or copied do not pass through shared memory.
inline constexpr std::size_t largest_staged = 16;
/// How far ahead a tile prefetches. At twice this, a scan's output pushes the input out of L2.
inline constexpr std::size_t prefetch_bytes = std::size_t{2} << 20;
inline constexpr unsigned polling_nanoseconds = 100;

/// Up to this many rows, common/small_sort.hpp is the fastest.
inline constexpr std::size_t small_sort_rows = std::size_t{1} << 17;

/// The tile of the sample sort, for keys of 32 and of 64 bits, and how many share a multiprocessor.
/// A third would spill registers. Half the threads need a third level for 2^28 rows, and twice as
/// many take a tenth longer, since no other block fills the waits at their barriers.
inline constexpr unsigned sort_threads = 512, sort_items = 16, wide_sort_items = 12,
                          sort_blocks = 2;
/// From this size on, waiting for a sample of the keys costs a sort less than a wrong choice.
inline constexpr std::size_t rows_worth_a_look = std::size_t{1} << 22;

struct tile_shape {
    unsigned warps, items;
};

/// For a pass that keeps so many bytes of each element in shared memory. The items of a lane are
/// odd, so that lanes which read their own hit different banks.
constexpr tile_shape tile_shape_for(std::size_t bytes) {
    const std::size_t rows = std::max<std::size_t>(tile_bytes / bytes / 32, 1),
                      warps = std::min(rows, tile_warps);
    return {static_cast<unsigned>(warps),
            static_cast<unsigned>(std::min<std::size_t>(rows / warps, 63) - 1) | 1};
}

} // namespace weft::detail::cuda_impl::tuning
