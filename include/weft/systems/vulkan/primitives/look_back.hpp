// Decoupled look-back: the single pass over memory behind scan, compaction and reduction by key.
// look_back.glsl has the kernel.
#pragma once

#include <weft/core/columns.hpp>
#include <weft/core/divide_up.hpp>
#include <weft/core/iterators.hpp>
#include <weft/core/systems.hpp>
#include <weft/core/temporary.hpp>
#include <weft/systems/common/zero_stock.hpp>
#include <weft/systems/vulkan/device/heap.hpp>
#include <weft/systems/vulkan/driver.hpp>
#include <weft/systems/vulkan/primitives/kernel.hpp>
#include <weft/systems/vulkan/primitives/size.hpp>
#include <weft/systems/vulkan/runtime.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace weft::detail::vulkan_impl {

inline constexpr const char* statuses_glsl =
#include <weft/systems/vulkan/primitives/statuses.glsl>
    ;
inline constexpr const char* fallback_glsl =
#include <weft/systems/vulkan/primitives/fallback.glsl>
    ;
inline constexpr const char* look_back_glsl =
#include <weft/systems/vulkan/primitives/look_back.glsl>
    ;
inline constexpr const char* staging_glsl =
#include <weft/systems/vulkan/primitives/staging.glsl>
    ;

/// A look-back keeps the summaries that it passes, in windows of one for each lane. It keeps only
/// this many words for each lane, since long summaries would fill the shared memory.
inline constexpr unsigned most_seen_words = 12;

inline unsigned windows_for(unsigned summary_words) {
    return std::clamp(most_seen_words / summary_words, 1u, 4u);
}

/// The tile of a pass over `n` elements of `words`, whose summary has at most one word more than
/// the `staged_words` that pass through shared memory. Very wide elements get fewer threads.
inline tile_shape pass_shape(const vulkan_runtime& runtime, size_on<vulkan> n, unsigned budget,
                             unsigned words, unsigned staged_words = 0) {
    const unsigned seen_bytes =
        4 * std::max(staged_words + 1, most_seen_words) * runtime.subgroup_size();
    const auto other_bytes = [&](unsigned threads) {
        return group_bytes(runtime, staged_words + 1, threads) + seen_bytes;
    };
    unsigned threads = runtime.threads();
    while (threads % (2 * runtime.subgroup_size()) == 0 &&
           other_bytes(threads) + 4 * staged_words * threads >
               runtime.device.physical.limits.maxComputeSharedMemorySize)
        threads /= 2;
    tile_shape shape =
        shape_for(runtime, budget, words, staged_words, other_bytes(threads), threads);
    if (n.bound() < runtime.tuning.whole_tiles_from)
        shape.items = std::min(shape.items, runtime.tuning.few_items);
    return shape;
}

/// With an odd number of items, threads that read their own consecutive ones hit different banks.
inline tile_shape staged_shape(const vulkan_runtime& runtime, size_on<vulkan> n, unsigned budget,
                               unsigned words, unsigned staged_words) {
    tile_shape shape = pass_shape(runtime, n, budget, words, staged_words);
    shape.items = (shape.items - 1) | 1;
    return shape;
}

/// How a pass learns the summary of a tile that stays silent.
enum class fallback {
    recompute,
    /// In place: it recomputes, but drops what the tile's owner may have overwritten.
    guarded,
    /// In place, where overwritten elements would reach a functor or serve as positions: an earlier
    /// pass summarises all tiles.
    saved
};

template <class In>
inline constexpr bool reads_plainly = std::is_pointer_v<In>;
template <class... Columns>
inline constexpr bool reads_plainly<zip_iterator<Columns...>> = (reads_plainly<Columns> && ...);

template <class In, class Out>
fallback fallback_for(const In& first, std::size_t n, const Out& out) {
    if (!clearance_of<vulkan>(out, n, first, n).in_place) return fallback::recompute;
    return reads_plainly<In> ? fallback::guarded : fallback::saved;
}

struct pass_settings {
    const char* name;
    tile_shape tile{};
    unsigned summary_words = 1;
    bool seeded = true;
    fallback when_silent = fallback::recompute;
    VkDeviceAddress count = 0; ///< Where the kernel writes how many results there are.
    std::size_t room = 0;      ///< For that many results. A tile that would pass it writes none.
};

/// `describe` includes a pass, and traces its functions.
inline void run_pass(vulkan_runtime& runtime, const pass_settings& job, size_on<vulkan> size,
                     description describe) {
    struct parameters {
        VkDeviceAddress ticket, statuses, saved, count;
        std::uint32_t n, only_summarise = 0, first_group = 0, room = 0;
    };
    const std::uint32_t count = kernel_size(job.name, size.bound());
    const std::size_t tiles = divide_up(size.bound(), job.tile.size()),
                      n = to_dispatch(size, count);
    // Tiles whose statuses shared a cache line would take it from each other's readers.
    constexpr std::size_t line = vulkan_tuning::cache_line_bytes, ticket_bytes = line;
    const std::size_t status_bytes = divide_up(std::size_t{8} * job.summary_words, line) * line,
                      all_status_bytes = tiles * status_bytes;
    const vulkan_tuning& tuning = runtime.tuning;
    const bool saves = tuning.patience && job.when_silent == fallback::saved,
               is_guarded = tuning.patience && job.when_silent == fallback::guarded;
    const std::size_t bytes = ticket_bytes + all_status_bytes * (saves ? 2 : 1);
    const temporary<vulkan, std::byte> memory(bytes > zero_stock::largest_piece ? bytes : 0);

    const kernel pass(runtime, {job.name, sizeof(parameters)}, [&](trace& out) {
        job.tile.define(out);
        out.define("SUMMARY_WORDS", job.summary_words);
        out.define("STATUS_BYTES", status_bytes);
        out.define("SEEDED", job.seeded);
        out.define("COUNTS_RESULTS", job.count != 0);
        out.define("GUARDED", is_guarded);
        out.define("WINDOWS", windows_for(job.summary_words));
        out.define("TILE_ORDER", static_cast<std::size_t>(tuning.order));
        out.define("HAS_FALLBACK", tuning.patience.has_value());
        out.define("PATIENCE", tuning.patience.value_or(0));
        out.define("STALL_ONE_IN", tuning.stall_one_in);
        trace_tiles(out, size);
        out.include(statuses_glsl);
        if (tuning.patience) out.include(fallback_glsl);
        out.include(look_back_glsl);
        if (is_guarded) out.function("void order_accesses()", [&] { out.statement(fence_text); });
        describe(out);
    });
    if (memory.size() > 0) runtime.clear(memory.data(), bytes);
    const VkDeviceAddress ticket =
        address_of(memory.size() > 0 ? memory.data() : runtime.take_zeros(bytes));
    const VkDeviceAddress statuses = ticket + ticket_bytes;
    const VkDeviceAddress saved = saves && tiles > 1 ? statuses + all_status_bytes : 0;
    // A group that is made for whole tiles must not draw the ticket of the last.
    const bool last_waits = tuning.order != tile_order::by_group;
    if (saved != 0)
        pass.dispatch_tiles(n, job.tile, parameters{ticket + 4, saved, 0, 0, count, 1}, last_waits);
    pass.dispatch_tiles(n, job.tile,
                        parameters{ticket, statuses, saved, job.count, count, 0, 0,
                                   static_cast<std::uint32_t>(job.room)},
                        last_waits);
}

} // namespace weft::detail::vulkan_impl
