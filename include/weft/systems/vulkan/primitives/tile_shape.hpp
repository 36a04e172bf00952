#pragma once

#include <weft/core/error.hpp>
#include <weft/systems/vulkan/runtime.hpp>
#include <weft/systems/vulkan/trace/trace.hpp>

#include <algorithm>
#include <climits>
#include <cstddef>
#include <cstdint>

namespace weft::detail::vulkan_impl {

/// The shape of a kernel whose groups take a tile each.
struct tile_shape {
    static constexpr std::size_t never = SIZE_MAX;

    unsigned threads;
    unsigned items;             ///< Of each thread.
    std::size_t words_each = 1; ///< The work of an item, by which dispatches are cut.
    /// From so many elements on, whole tiles have a pipeline of their own.
    std::size_t whole_from = never;

    std::size_t size() const { return std::size_t{threads} * items; }

    void define(trace& out) const {
        out.define("THREADS", threads);
        out.define("ITEMS", items);
        out.define("WHOLE_TILES_FROM", std::min<std::size_t>(whole_from, INT_MAX));
    }
};

/// The shared memory that group.glsl and look_back.glsl need for summaries of `words`.
inline unsigned group_bytes(const vulkan_runtime& runtime, unsigned words, unsigned threads) {
    return 4 * (threads / runtime.subgroup_size() + 1) * words + 64;
}

/// As many items of `words` as `budget` gives a thread, and at least one. If `staged_words` of each
/// pass through shared memory, they fit there beside `other_bytes`.
inline tile_shape shape_for(const vulkan_runtime& runtime, unsigned budget, unsigned words,
                            unsigned staged_words = 0, unsigned other_bytes = 0,
                            unsigned threads = 0) {
    tile_shape shape{.threads = threads != 0 ? threads : runtime.threads(),
                     .items = std::clamp(budget / words, 1u, 32u),
                     .whole_from = runtime.tuning.whole_tiles_from};
    const unsigned limit = runtime.device.physical.limits.maxComputeSharedMemorySize;
    const auto bytes = [&] { return other_bytes + 4 * staged_words * shape.size(); };
    while (shape.items > 1 && bytes() > limit)
        --shape.items;
    if (bytes() > limit)
        throw invalid_argument(
            message("vulkan: elements of ", 4 * std::max(words, staged_words), " bytes need ",
                    bytes(), " bytes of shared memory, but maxComputeSharedMemorySize is ", limit));
    return shape;
}

} // namespace weft::detail::vulkan_impl
