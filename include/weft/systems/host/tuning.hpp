// The numbers that tune cpu and avx2. Measured on AMD Zen 3 to 5, Ice Lake and Sapphire Rapids.
#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>

namespace weft::detail::host_impl::tuning {

/// A tile is read twice, and must still be in L2 the second time.
inline constexpr std::size_t tile_bytes = std::size_t{64} << 10;
inline constexpr std::size_t max_tile_size = 16384;

/// The elements in a tile whose columns have these types.
template <class... T>
inline constexpr std::size_t tile_size = std::clamp<std::size_t>(
    std::bit_floor(tile_bytes / std::max({sizeof(T)...})), 256, max_tile_size);

/// Up to this many elements, a plain loop is done before a kernel has started.
inline constexpr std::size_t few_elements = 48;

/// A scatter prefetches if its positions span more than a core's cache holds. It stays a block
/// ahead: four times as far costs a third more time within the shared cache.
inline constexpr std::size_t scattered_bytes = std::size_t{1} << 20, scatter_block = 32;

/// An output of this size would not stay in the cache, so it is written past it.
inline constexpr std::size_t streaming_bytes = std::size_t{8} << 20;

/// An output that is less far ahead of its input within a page is not streamed. On Ice Lake a
/// polynomial would take ten times as long at 48 bytes, and twice as long at 256.
inline constexpr std::size_t shadow_bytes = 512;

/// How far ahead avx2 prefetches the input of a user's functor: a memory latency's worth of a short
/// one.
inline constexpr std::size_t functor_ahead_bytes = 2048;

/// The eighths of the next tile that are prefetched while a tile emits. The rest is prefetched
/// while the first part is marked.
inline constexpr unsigned early_eighths = 6;

/// A tile is fetched in this many interleaved streams. One is a fifth slower on Ice Lake, and
/// eight are half as slow again on Zen 4.
inline constexpr std::size_t reduce_streams = 4;
inline constexpr std::size_t prefetch_streams = 4;

/// cpu's reduction keeps this many totals, which hides the operator's latency.
inline constexpr std::size_t scalar_totals = 16;

/// cpu folds the runs of 64 elements without a loop for each if this many end there. Longer runs
/// would wait for their totals to pass through memory for longer than a misprediction takes.
inline constexpr int short_runs_per_word = 6;
/// That copies the accumulator twice more, which is cheap while one register holds it.
inline constexpr std::size_t light_accumulator_bytes = 16;

/// Allocations of this size ask for huge pages.
inline constexpr std::size_t huge_page_bytes = std::size_t{2} << 20;

/// How long a worker waits for an earlier tile beyond the time its own took, before recomputing it.
inline constexpr int patience_microseconds = 20;

// avx2's race between packs and scalars.

/// A heat lasts about this long, which is some thirty readings of the clock.
inline constexpr double heat_seconds = 1.5e-6;
/// The cheapest loops take that long for this many elements. It bounds a heat if the clock is
/// coarse.
inline constexpr std::size_t max_heat_size = 1024;
/// A stint is at most 2 to this power heats, so a form that is five times as slow costs 1%.
inline constexpr unsigned max_lead = 9;
/// Packs begin with this lead, so a thread's first few hundred elements are not timed at all.
inline constexpr unsigned first_lead = 5;
/// The share of idle lanes is taken over about this many rounds, which is a millisecond of packs.
inline constexpr std::size_t remembered_rounds = std::size_t{1} << 18;

// The sort.

/// Up to this many rows, comparing each with each is quicker than clearing a pass's counters.
inline constexpr std::size_t counting_sort_rows = 24;
/// Up to this many rows, one thread is done before a partition has paid for itself.
inline constexpr std::size_t serial_sort_rows = 32768;
/// A larger bucket is partitioned again by all threads, whatever its share of the input.
inline constexpr std::size_t largest_bucket_rows = std::size_t{1} << 22;
/// One worker sorts a bucket of up to its share of the rows. Fewer workers count as this many,
/// since a larger bucket needs another pass over memory anyway.
inline constexpr std::size_t least_shares = 8;
/// Buckets that are larger than one in so many of a share start first, since a late one would show.
inline constexpr std::size_t light_buckets_per_share = 16;
/// A partition aims at buckets that fit L1.
inline constexpr std::size_t bucket_bytes = std::size_t{32} << 10;
/// A worker takes several chunks of a partition, so that a slow thread holds up little.
inline constexpr std::size_t chunks_per_worker = 4;
/// The rows whose digits are found at once. Their digits take 1 KB of L1.
inline constexpr std::size_t digit_block_rows = 256;
/// The digit of a partition. Fewer buckets would not spread over the workers, and the
/// write-combining lines of more would leave L2.
inline constexpr int min_partition_bits = 6, max_partition_bits = 11;
/// Splitters replace a digit that leaves this many of so many samples together. They cost as much
/// as one more pass, and such keys would need two or three more.
inline constexpr std::size_t crowding_samples = 128;
inline constexpr std::ptrdiff_t crowded_samples = 90;
/// Keys that differ in no more bits than this cannot take enough passes for that.
inline constexpr int max_unsampled_bits = 32;
/// Each bit costs a step of the search. These buckets are many enough for 64 workers, and with
/// these samples few have more than twice their share.
inline constexpr int splitter_bits = 8;
inline constexpr std::size_t samples_per_splitter = 4;
/// So many searches, which have no branch, hide each other's latency and still fit the registers.
inline constexpr std::size_t searches_at_once = 8;
/// One thread sorts those samples in 50 microseconds, which would show on fewer rows.
inline constexpr std::size_t least_sampled_rows = std::size_t{1} << 18;
/// A larger bucket and its spare rows would not fit L2, so one thread splits it first.
inline constexpr std::size_t cached_sort_bytes = std::size_t{256} << 10;
/// The digit of such a split, which writes to no more pages than the first TLB holds.
inline constexpr int max_split_bits = 6;
/// The digit of a pass within the cache. The counters of two such passes take 16 KB.
inline constexpr int max_digit_bits = 11;
/// Passes in the cache leave about one row in 2 to this power tied.
inline constexpr int tie_bits = 6;
/// Fewer wide rows fit L1 as they are, and gain nothing from proxies.
inline constexpr std::size_t least_proxy_rows = 1024;
/// The bits of a proxy that number its row. Two arrays of that many proxies take 128 KB of stack.
inline constexpr int max_proxy_bits = 14;
/// How many rows ahead a pass over memory prefetches: about a memory latency's worth.
inline constexpr std::size_t rows_ahead = 1024;
/// The rows of a write-combining line, which fill two cache lines with 32-bit keys.
inline constexpr std::size_t line_rows = 32;

// avx2's sort of keys alone.

/// The registers of the largest sorting network. Twice as many would save a tenth of the time for
/// 64-bit keys, but add a second to the time of compiling a sort of both widths.
inline constexpr std::size_t network_rows = 16;
/// A larger piece and its spare keys would crowd L1, so it is split in place.
inline constexpr std::size_t in_place_bytes = std::size_t{16} << 10;
/// Such a split reads this much from one end, which pays for a mispredicted choice of the end.
inline constexpr std::size_t split_block_bytes = 512;
/// How far ahead a pass prefetches. Without that, keys beyond the cache take a fifth longer.
inline constexpr std::size_t keys_ahead_bytes = 4096;
/// From each of these sizes on, a better pivot pays for three times the samples.
inline constexpr std::size_t more_samples_bytes[] = {std::size_t{8} << 10, std::size_t{128} << 10};
/// Up to this many keys, a few that are out of order are moved one by one. More moves, or longer
/// ones, would cost too large a part of a sort when they prove to be in vain.
inline constexpr std::size_t max_keys_with_strays = 256;
inline constexpr int max_strays = 4;
/// Threads share a quicksort as this many pieces for each, so that uneven ones even out.
inline constexpr std::size_t pieces_per_worker = 8;
/// The first splits leave threads idle, so more of them begin with the radix partition. This is an
/// estimate from the cost of each on one thread.
inline constexpr std::size_t max_quicksort_workers = 6;

} // namespace weft::detail::host_impl::tuning
