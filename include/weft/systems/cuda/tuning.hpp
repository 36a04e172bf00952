// The numbers that tune cuda. Measured on an NVIDIA H100.
#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>

namespace weft::detail::cuda_tuning {

inline constexpr unsigned for_each_threads = 256;
/// Above this many blocks, each thread of a `for_each` takes more than one element.
inline constexpr std::size_t for_each_blocks = 32768;

/// The shared memory that a tile of the chained scan fills.
inline constexpr std::size_t tile_bytes = std::size_t{36} << 10;

template <class T>
inline constexpr unsigned chain_threads =
    std::clamp<std::size_t>(std::bit_floor(tile_bytes / sizeof(T)), 32, 256);

/// Odd, so that threads reading their own consecutive items hit different banks.
template <class T>
inline constexpr unsigned chain_items =
    (std::clamp<std::size_t>(tile_bytes / sizeof(T) / chain_threads<T>, 1, 23) - 1) | 1;

} // namespace weft::detail::cuda_tuning
