// The stable radix sort of the host.
//
// One parallel pass over memory partitions the rows by the highest digit in which their keys
// differ. Each bucket is then small enough for one thread to sort in its cache; a bucket that is
// not, because the keys are many or skewed, is partitioned again. If the digit would leave most
// rows together, sampled splitters take its place.
#pragma once

#include <weft/core/arguments.hpp>
#include <weft/core/divide_up.hpp>
#include <weft/core/systems.hpp>
#include <weft/core/temporary.hpp>
#include <weft/systems/common/key_rank.hpp>
#include <weft/systems/common/rows.hpp>
#include <weft/systems/host/key_kernels.hpp>
#include <weft/systems/host/partition.hpp>
#include <weft/systems/host/presorted.hpp>
#include <weft/systems/host/schedule.hpp>
#include <weft/systems/host/serial_sort.hpp>
#include <weft/systems/host/splitters.hpp>
#include <weft/systems/host/tuning.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <utility>

namespace weft::detail::host_impl {

/// Moves all rows, whatever fails.
template <host_system System, class Key, class Value>
void do_move_rows(on<System> system, rows<Key, Value> from, std::size_t n, rows<Key, Value> to,
                  stores mode = stores::cached) {
    const tiling tiles{n, tuning::max_tile_size};
    const auto copy = [&](const auto* source, auto* target, tile part) {
        copy_bytes(system, source + part.offset, part.size * sizeof *source, target + part.offset,
                   mode);
    };
    run_workers<System>(workers_for<System>(tiles.count()), tiles.count(),
                        [&](std::size_t, tickets& queue) {
                            for (std::size_t k = 0; queue.take(k);) {
                                copy(from.keys, to.keys, tiles[k]);
                                if (from.has_values) copy(from.values, to.values, tiles[k]);
                            }
                        });
}

template <class System>
std::size_t sort_workers(std::size_t n) {
    return workers_for<System>(2 * n / tuning::serial_sort_rows);
}

/// `SortBucket` takes the arguments of `sort_bucket`, and does its job.
template <class System, class Key, class Value, class SortBucket>
class radix_sorter {
    using table = rows<Key, Value>;

    static constexpr std::size_t row_bytes = table::row_bytes;

    /// A stretch of the input that one worker partitions.
    struct chunk {
        rank_of<Key> differing;
        std::size_t place[max_buckets]; ///< First the rows for each bucket, then where they go.
    };

    struct alignas(64) worker_memory {
        Key keys[worker_rows];
        Value values[table::has_values ? worker_rows : 1];
        chunk chunks[tuning::chunks_per_worker];

        table rows() { return {keys, values}; }
    };

    /// Rows of `data` that all workers sort. They end in `spare` if `move`, else where they began.
    /// Their keys differ in the `possible` bits at most.
    struct piece {
        table data, spare;
        std::size_t n;
        bit_range possible;
        bool move;
    };

    static constexpr std::size_t least_piece_rows = 2 * tuning::serial_sort_rows;

public:
    radix_sorter(const key_kernels<Key>& kernels, std::size_t n, SortBucket sort_bucket)
        : kernels_(kernels), sort_bucket_(sort_bucket), workers_(sort_workers<System>(n)),
          memory_(workers_), pieces_(n / least_piece_rows),
          mode_(stores{n >= tuning::streaming_bytes / row_bytes}) {}

    void sort(table data, table spare, std::size_t n, int bits) {
        split({data, spare, n, {0, bits}, false}, n >= tuning::least_sampled_rows);
        while (waiting_ > 0)
            split(pieces_.data()[--waiting_], false);
    }

private:
    /// Partitions a piece, and sorts all its buckets but those that become pieces themselves. Only
    /// the first `may_sample`, so that all others use up bits.
    void split(piece own, bool may_sample) {
        const table data = own.data, spare = own.spare;
        const std::size_t n = own.n;
        const std::size_t chunk_count = workers_ * tuning::chunks_per_worker;
        const tiling chunks{n, divide_up(n, chunk_count)};

        // If the first keys already differ from the highest bit to the lowest, the others cannot
        // add to that.
        bit_range open = span_of(
            kernels_.differing_bits(data.keys, std::min(n, tuning::rows_ahead), data.keys[0]));
        if (open.width() < own.possible.width()) open = differing_span(data.keys, chunks);
        if (open.width() == 0) {
            if (own.move) do_move_rows(on<System>{}, data, n, spare, mode_);
            return;
        }
        const bit_range digit = open.top(std::clamp(
            partition_bits(n * row_bytes), tuning::min_partition_bits, tuning::max_partition_bits));
        std::optional<splitters<Key>> sampled;
        if (may_sample && open.width() > tuning::max_unsampled_bits &&
            splitters<Key>::are_needed(kernels_, data.keys, n, digit))
            sampled.emplace(kernels_, data.keys, n);
        const classifier<Key> by{digit, sampled ? &*sampled : nullptr};

        std::size_t bounds[max_buckets + 1];
        count(data.keys, chunks, by, bounds);
        for_jobs(chunks.count(), [&, this](std::size_t k, worker_memory& worker) {
            scatter_rows(kernels_, data + chunks[k].offset, chunks[k].size, spare, by,
                         chunk_at(k).place, worker.rows(), mode_);
        });

        if (digit.low == open.low) {
            if (!own.move) do_move_rows(on<System>{}, spare, n, data, mode_);
        } else {
            sort_buckets(spare, data, bounds, by.buckets(),
                         {open.low, sampled ? open.high : digit.low}, !own.move);
        }
    }

    chunk& chunk_at(std::size_t k) const {
        return memory_.data()[k / tuning::chunks_per_worker].chunks[k % tuning::chunks_per_worker];
    }

    template <class Job>
    void for_jobs(std::size_t jobs, const Job& job) const {
        run_workers<System>(workers_, jobs, [&](std::size_t worker, tickets& queue) {
            for (std::size_t k = 0; queue.take(k);)
                job(k, memory_.data()[worker]);
        });
    }

    bit_range differing_span(const Key* keys, tiling chunks) const {
        for_jobs(chunks.count(), [&, this](std::size_t k, worker_memory&) {
            chunk_at(k).differing =
                kernels_.differing_bits(keys + chunks[k].offset, chunks[k].size, keys[0]);
        });
        rank_of<Key> differing = 0;
        for (std::size_t k = 0; k < chunks.count(); ++k)
            differing |= chunk_at(k).differing;
        return span_of(differing);
    }

    /// Finds the bounds of the buckets, and each chunk's place within each bucket.
    void count(const Key* keys, tiling chunks, classifier<Key> by, std::size_t* bounds) const {
        const std::size_t buckets = by.buckets();
        for_jobs(chunks.count(), [&, this](std::size_t k, worker_memory&) {
            count_digits(kernels_, keys + chunks[k].offset, chunks[k].size, by, chunk_at(k).place);
        });
        std::size_t total = 0;
        for (std::size_t d = 0; d < buckets; ++d) {
            bounds[d] = total;
            for (std::size_t k = 0; k < chunks.count(); ++k)
                total += std::exchange(chunk_at(k).place[d], total);
        }
        bounds[buckets] = total;
    }

    /// Buckets take a worker each, the heavy ones first, so that the light ones fill the gaps. One
    /// that would keep the others waiting even so gets all workers.
    void sort_buckets(table data, table spare, const std::size_t* bounds, std::size_t buckets,
                      bit_range possible, bool move) {
        const auto size_of = [=](std::size_t d) { return bounds[d + 1] - bounds[d]; };
        const std::size_t shares = std::max(workers_, tuning::least_shares),
                          light =
                              std::min(bounds[buckets] / shares / tuning::light_buckets_per_share,
                                       tuning::largest_bucket_rows);
        std::uint16_t heavy[max_buckets];
        std::size_t heavy_count = 0;
        for (std::size_t d = 0; d < buckets; ++d)
            if (size_of(d) > light) heavy[heavy_count++] = static_cast<std::uint16_t>(d);
        std::ranges::sort(heavy, heavy + heavy_count, std::greater{}, size_of);

        // The first of those are large: each exceeds a worker's share of the rows that remain.
        std::size_t large_count = 0;
        for (std::size_t rest = bounds[buckets]; large_count < heavy_count; ++large_count) {
            const std::size_t n = size_of(heavy[large_count]);
            if (n <= std::clamp(rest / shares, least_piece_rows, tuning::largest_bucket_rows))
                break;
            rest -= n;
        }
        const std::size_t alone = heavy_count - large_count;

        // A sort prefetches the rows after its own, so a worker takes light neighbours.
        const tiling batches{buckets, std::max<std::size_t>(buckets / (32 * workers_), 1)};
        for_jobs(alone + batches.count(), [&](std::size_t k, worker_memory& own) {
            const auto sort_alone = [&](std::size_t d) {
                sort_bucket_(kernels_, data + bounds[d], spare + bounds[d], size_of(d), move,
                             own.rows(), mode_);
            };
            if (k < alone) return sort_alone(heavy[large_count + k]);
            const tile batch = batches[k - alone];
            for (std::size_t d = batch.offset; d < batch.end(); ++d)
                if (size_of(d) <= light) sort_alone(d);
        });
        for (const std::size_t d : std::span(heavy, large_count))
            pieces_.data()[waiting_++] = {data + bounds[d], spare + bounds[d], size_of(d), possible,
                                          move};
    }

    const key_kernels<Key>& kernels_;
    SortBucket sort_bucket_;
    std::size_t workers_;
    temporary<System, worker_memory> memory_;
    temporary<System, piece> pieces_; ///< A recursion would take 20 KB of stack for each level.
    std::size_t waiting_ = 0;
    stores mode_;
};

template <class System, class Key, class Value>
void sort_rows(const key_kernels<Key>& kernels, rows<Key, Value> data, rows<Key, Value> spare,
               std::size_t n, int bits) {
    if (n <= tuning::serial_sort_rows)
        serial_sort<Key, Value>(kernels, {data, spare, data}, n);
    else if (!settle_if_ordered<System>(kernels, data, n))
        radix_sorter<System, Key, Value, decltype(&sort_bucket<Key, Value>)>(
            kernels, n, sort_bucket<Key, Value>)
            .sort(data, spare, n, bits);
}

template <host_system System, class Key, class Value, class Order>
void do_sort(on<System>, rows<Key, Value> data, rows<Key, Value> spare, std::size_t n, int bits,
             Order order) {
    using word = opaque_of<Key>;
    sort_rows<System, word, Value>(key_kernels_on<System, Key>({bits, order}),
                                   {reinterpret_cast<word*>(data.keys), data.values},
                                   {reinterpret_cast<word*>(spare.keys), spare.values}, n, bits);
}

} // namespace weft::detail::host_impl
