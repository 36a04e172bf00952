#pragma once

#include <weft/core/divide_up.hpp>

#include <cstddef>
#include <utility>

namespace weft::detail {

/// Deals out a block of a GPU's memory in pieces that are zero. On a small input, clearing takes as
/// long to launch as the kernel does, so the block is cleared once for many kernels. Each must be
/// queued before the next piece is taken.
class zero_stock {
public:
    /// The largest piece has the statuses of several million elements, which hide a launch.
    static constexpr std::size_t bytes = std::size_t{1} << 20, largest_piece = bytes / 16;

    /// Returns the offset of a piece. `clear()` queues the clearing of the whole block.
    template <class Clear>
    std::size_t take(std::size_t piece, const Clear& clear) {
        if (used_ + piece > bytes) {
            clear();
            used_ = 0;
        }
        return std::exchange(used_, used_ + divide_up(piece, cache_line) * cache_line);
    }

private:
    static constexpr std::size_t cache_line = 128;

    std::size_t used_ = bytes;
};

} // namespace weft::detail
