// The numbers that tune vulkan. Those for GPUs were measured on an NVIDIA H100.
#pragma once

#include <chrono>
#include <cstddef>
#include <optional>

namespace weft::detail::vulkan_impl {

/// Which group takes which tile of a look-back. Any order is right, but one in which a tile begins
/// long before the earlier ones makes it recompute them.
enum class tile_order {
    by_group,  ///< GPUs start groups in order.
    by_ticket, ///< A software driver gives each of its threads a stretch of the groups.
    backwards  ///< For tests.
};

struct vulkan_tuning {
    static constexpr std::size_t slab_bytes = std::size_t{64} << 20;
    static constexpr std::size_t staging_bytes = std::size_t{16} << 20;
    /// Of the shaders and pipelines on disk: room for a few thousand, and weft-link uses over 100.
    static constexpr std::size_t cache_bytes = std::size_t{256} << 20;
    /// This many commands go to the device although nobody has asked for a result.
    static constexpr unsigned commands_in_a_batch = 1024;
    /// How long a wait polls before it sleeps.
    static constexpr std::chrono::milliseconds polling_time{50};
    static constexpr std::size_t cache_line_bytes = 128;
    static constexpr unsigned each_threads = 256;
    /// A `for_each` whose trace is longer than this takes one element a thread.
    static constexpr std::size_t short_trace = 100;

    /// Drivers reset a GPU whose submission runs for 0.5 s (msm) or 2 s (amdgpu, Windows). This
    /// many words are read and written in 0.1 s at 10 GB/s, which the slowest GPUs reach.
    std::size_t words_in_a_batch = std::size_t{1} << 27;
    /// A discrete GPU's memory is at least this many times faster. An H100's batch takes 6 ms.
    static constexpr std::size_t discrete_speed = 16;
    /// What a thread of a group or of a user's shader is taken to move: as much as one of a sort.
    static constexpr std::size_t words_of_a_thread = 16;

    /// From this size on, whole tiles are worth a pipeline and a dispatch of their own.
    std::size_t whole_tiles_from = std::size_t{1} << 21;
    unsigned subgroups = 8; ///< In a group; fewer if they have more than 32 lanes.

    // The 32-bit words that a thread takes. Wider elements get fewer items.
    unsigned each_words = 4;
    unsigned reduce_words = 16;
    unsigned ordered_reduce_words = 8;
    unsigned scan_words = 46;
    unsigned compact_words = 32;
    unsigned run_words = 92; ///< Key and value together.
    unsigned length_words = 46;
    /// Below `whole_tiles_from`, more items would leave most of a GPU idle.
    unsigned few_items = 15;

    // The rows that a thread takes in a radix pass, if they fit in shared memory.
    unsigned sort_keys = 24;
    unsigned sort_wide_keys = 20; ///< Of 64 bits; the registers for more would halve the groups.
    unsigned sort_pairs = 22;
    unsigned sort_wide_pairs = 16; ///< Of 128 bits; more would not fit the registers.
    /// Pairs are written to two places, and need a larger tile to fill whole sectors of each.
    unsigned pair_subgroups = 16;

    /// Up to this many rows, common/small_sort.hpp takes fewer dispatches and less time.
    std::size_t small_sort_rows = std::size_t{1} << 17;

    bool has_sample_sort = true;
    /// The subgroups of the sample sort, and the rows of a thread. Keys of 64 bits get 4 fewer.
    unsigned sample_subgroups = 16, sample_items = 16;
    /// With more rows in the last kernels, their registers would halve the groups.
    unsigned finishing_items = 12;
    std::size_t resident_groups = 264; ///< Of that size.
    /// From this size on, waiting for a sample of the keys costs a sort less than a wrong choice.
    std::size_t rows_worth_a_look = std::size_t{1} << 23;
    /// A factor on the size of its last buckets. For tests.
    std::size_t overfill = 1;

    tile_order order = tile_order::by_group;
    /// How often a tile polls earlier ones before it recomputes their summaries. Without any such
    /// fallback, a kernel compiles in about two thirds of the time.
    std::optional<unsigned> patience = 64;
    /// If not 0, one tile in this many publishes nothing, as if it had stalled. For tests.
    unsigned stall_one_in = 0;
    /// Whether to take the path of subgroups with more than 32 lanes on any device. For tests.
    bool wide_ballots = false;

    /// NVIDIA's GPUs run every group that they have started to its end, as cuda relies on too.
    static constexpr vulkan_tuning for_nvidia() { return {.patience = std::nullopt}; }

    /// A software driver compiles long shaders slowly, and gains nothing from them.
    static constexpr vulkan_tuning for_software() {
        return {.each_words = 1,
                .reduce_words = 8,
                .scan_words = 7,
                .compact_words = 8,
                .run_words = 10,
                .length_words = 7,
                .sort_keys = 8,
                .sort_wide_keys = 8,
                .sort_pairs = 8,
                .sort_wide_pairs = 8,
                .pair_subgroups = 8,
                .small_sort_rows = 8192,
                .has_sample_sort = false,
                .sample_items = 8,
                .finishing_items = 8,
                .resident_groups = 4,
                .order = tile_order::by_ticket};
    }
};

} // namespace weft::detail::vulkan_impl
