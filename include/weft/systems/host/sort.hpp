// The stable radix sort of the host.
//
// One parallel pass over memory partitions the rows by the highest digit in which their keys
// differ. Each bucket is then small enough for one thread to sort in its cache; a bucket that is
// not, because the keys are many or skewed, is partitioned again.
#pragma once

#include <weft/core/arguments.hpp>
#include <weft/core/rows.hpp>
#include <weft/core/systems.hpp>
#include <weft/core/workspace.hpp>
#include <weft/lanes/key_rank.hpp>
#include <weft/systems/host/digits.hpp>
#include <weft/systems/host/presorted.hpp>
#include <weft/systems/host/schedule.hpp>
#include <weft/systems/host/serial_sort.hpp>
#include <weft/systems/host/tuning.hpp>

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <numeric>
#include <utility>

namespace weft::detail {

/// Moves all rows, whatever fails.
template <host_system System, class Key, class Value>
void move_rows(rows<Key, Value> from, std::size_t n, rows<Key, Value> to,
               stores mode = stores::cached) {
    const tiling tiles{n, host_tuning::max_tile_size};
    run_workers<System>(workers_for<System>(tiles.count()), tiles.count(),
                        [&](std::size_t, tickets& queue) {
                            for (std::size_t k = 0; queue.take(k);)
                                copy_rows<System>(from + tiles[k].offset, tiles[k].size,
                                                  to + tiles[k].offset, mode);
                        });
}

template <class System, class Key, class Value>
class radix_sorter {
    using table = rows<Key, Value>;

    static constexpr std::size_t row_bytes = table::row_bytes;
    static constexpr std::size_t max_buckets = std::size_t{1} << host_tuning::max_partition_bits;
    static constexpr std::size_t line = host_tuning::line_rows;

    /// A stretch of the input that one worker partitions.
    struct chunk {
        rank_of<Key> differing;
        std::size_t place[max_buckets]; ///< First the rows for each bucket, then where they go.
    };

    /// A worker's own memory: a line for each bucket, and later the spare rows of a serial sort.
    struct alignas(64) worker_memory {
        static constexpr std::size_t capacity = max_buckets * line;

        Key keys[capacity];
        Value values[table::has_values ? capacity : 1];
        chunk chunks[host_tuning::chunks_per_worker];

        table rows() { return {keys, values}; }
    };

public:
    radix_sorter(std::size_t n, key_rank<Key> rank, workspace<System>& scratch)
        : rank_(rank), workers_(workers_for<System>(2 * n / host_tuning::serial_sort_rows)),
          memory_(scratch.template reserve<worker_memory>(workers_)),
          mode_(stores{n >= host_tuning::streaming_bytes / row_bytes}) {}

    /// Sorts `n` rows of `data`. They end in `spare` if `move`, else where they began. Their keys
    /// differ in the `possible` bits at most.
    void sort(table data, table spare, std::size_t n, bit_range possible, bool move) {
        const std::size_t chunk_count = workers_ * host_tuning::chunks_per_worker;
        const tiling chunks{n, (n + chunk_count - 1) / chunk_count};

        // If the first keys already differ from the highest bit to the lowest, the others cannot
        // add to that.
        bit_range open = span_of(differing_bits<System>(
            data.keys, std::min(n, host_tuning::rows_ahead), rank_, data.keys[0]));
        if (open.width() < possible.width()) open = differing_span(data.keys, chunks);
        if (open.width() == 0) {
            if (move) move_rows<System>(data, n, spare, mode_);
            return;
        }
        const digit_of<Key> digit{rank_,
                                  open.top(std::clamp(bits_for(n), host_tuning::min_partition_bits,
                                                      host_tuning::max_partition_bits))};
        const std::size_t buckets = std::size_t{1} << digit.bits.width();

        std::size_t bounds[max_buckets + 1];
        count(data.keys, chunks, digit, bounds);
        for_jobs(chunks.count(), [&](std::size_t k, worker_memory& own) {
            scatter(data + chunks[k].offset, chunks[k].size, spare, digit, chunk_at(k).place,
                    own.rows());
        });

        if (digit.bits.low == open.low) {
            if (!move) move_rows<System>(spare, n, data, mode_);
        } else {
            sort_buckets(spare, data, bounds, buckets, {open.low, digit.bits.low}, !move);
        }
    }

private:
    chunk& chunk_at(std::size_t k) const {
        return memory_[k / host_tuning::chunks_per_worker]
            .chunks[k % host_tuning::chunks_per_worker];
    }

    template <class Job>
    void for_jobs(std::size_t jobs, const Job& job) const {
        run_workers<System>(workers_, jobs, [&](std::size_t worker, tickets& queue) {
            for (std::size_t k = 0; queue.take(k);)
                job(k, memory_[worker]);
        });
    }

    bit_range differing_span(const Key* keys, tiling chunks) const {
        for_jobs(chunks.count(), [&](std::size_t k, worker_memory&) {
            chunk_at(k).differing =
                differing_bits<System>(keys + chunks[k].offset, chunks[k].size, rank_, keys[0]);
        });
        rank_of<Key> differing = 0;
        for (std::size_t k = 0; k < chunks.count(); ++k)
            differing |= chunk_at(k).differing;
        return span_of(differing);
    }

    /// Finds the bounds of the buckets, and each chunk's place within each bucket.
    void count(const Key* keys, tiling chunks, digit_of<Key> digit, std::size_t* bounds) const {
        const std::size_t buckets = std::size_t{1} << digit.bits.width();
        for_jobs(chunks.count(), [&](std::size_t k, worker_memory&) {
            std::size_t* const counts = chunk_at(k).place;
            std::fill_n(counts, buckets, 0);
            for_each_digit<System>(keys + chunks[k].offset, chunks[k].size, digit,
                                   rows<const Key, no_value>{keys + chunks[k].offset},
                                   host_tuning::rows_ahead,
                                   [=](std::size_t, std::uint32_t d) { ++counts[d]; });
        });
        std::size_t total = 0;
        for (std::size_t d = 0; d < buckets; ++d) {
            bounds[d] = total;
            for (std::size_t k = 0; k < chunks.count(); ++k)
                total += std::exchange(chunk_at(k).place[d], total);
        }
        bounds[buckets] = total;
    }

    /// Moves a chunk's rows to their places. They gather in a line for each bucket and go out
    /// together, so that memory sees whole cache lines and never has to read them first.
    void scatter(table from, std::size_t n, table to, digit_of<Key> digit, std::size_t* place,
                 table lines) const {
        const std::size_t buckets = std::size_t{1} << digit.bits.width();
        const std::size_t phase = reinterpret_cast<std::uintptr_t>(to.keys) / sizeof(Key);
        // A row takes the slot that matches its address, so only a bucket's first line is ragged.
        const auto first_slot = [&](std::size_t d) { return d * line + (phase + place[d]) % line; };

        std::uint32_t slot[max_buckets] = {};
        const auto flush = [&](std::size_t d) {
            const std::size_t first = first_slot(d), count = slot[d] - first;
            copy_rows<System>(lines + first, count, to + place[d], mode_);
            place[d] += count;
            slot[d] = static_cast<std::uint32_t>(d * line);
        };

        for (std::size_t d = 0; d < buckets; ++d)
            slot[d] = static_cast<std::uint32_t>(first_slot(d));
        for_each_digit<System>(from.keys, n, digit, from, host_tuning::rows_ahead,
                               [&, from, lines](std::size_t i, std::uint32_t d) {
                                   const std::uint32_t taken = slot[d]++;
                                   lines.put(taken, from, i);
                                   if ((taken + 1) % line == 0) [[unlikely]]
                                       flush(d);
                               });
        for (std::size_t d = 0; d < buckets; ++d)
            flush(d);
    }

    /// Small buckets take a worker each. One that would keep the others waiting gets all of them.
    void sort_buckets(table data, table spare, const std::size_t* bounds, std::size_t buckets,
                      bit_range possible, bool move) {
        const std::size_t large =
            std::clamp(bounds[buckets] / (8 * workers_), 2 * host_tuning::serial_sort_rows,
                       host_tuning::largest_bucket_rows);
        // A sort prefetches the rows after its own, so a worker takes neighbours.
        const tiling batches{buckets, std::max<std::size_t>(buckets / (32 * workers_), 1)};
        for_jobs(batches.count(), [&](std::size_t k, worker_memory& own) {
            for (std::size_t d = batches[k].offset; d < batches[k].end(); ++d) {
                const std::size_t offset = bounds[d], n = bounds[d + 1] - offset;
                if (n <= large) sort_alone(data + offset, spare + offset, n, move, own);
            }
        });
        for (std::size_t d = 0; d < buckets; ++d) {
            const std::size_t offset = bounds[d], n = bounds[d + 1] - offset;
            if (n > large) sort(data + offset, spare + offset, n, possible, move);
        }
    }

    /// One worker's `sort`. It splits rows that exceed its cache, in so few ways that they need no
    /// lines to gather in.
    void sort_alone(table data, table spare, std::size_t n, bool move, worker_memory& own) const {
        const table home = move ? spare : data;
        if (n <= std::min(own.capacity, host_tuning::cached_sort_bytes / row_bytes + 1))
            return serial_sort<System, Key, Value>({data, own.rows(), home}, n, rank_);
        const bit_range open = span_of(differing_bits<System>(data.keys, n, rank_, data.keys[0]));
        if (open.width() == 0) return copy_rows<System>(data, n, home, mode_);

        const int bits = std::min(bits_for(n), host_tuning::max_split_bits);
        const digit_of<Key> digit{rank_, open.top(bits)};
        std::uint32_t place[1 << host_tuning::max_split_bits] = {};
        for_each_digit<System>(data.keys, n, digit, spare, 0,
                               [&](std::size_t, std::uint32_t d) { ++place[d]; });
        std::exclusive_scan(std::begin(place), std::end(place), place, 0u);
        for_each_digit<System>(
            data.keys, n, digit, data, host_tuning::rows_ahead,
            [&, data, spare](std::size_t i, std::uint32_t d) { spare.put(place[d]++, data, i); });
        for (std::size_t first = 0; const std::size_t last : place) {
            if (last > first) sort_alone(spare + first, data + first, last - first, !move, own);
            first = last;
        }
    }

    /// Of a digit that cuts `n` uniform rows into buckets of the wanted size.
    static int bits_for(std::size_t n) {
        return static_cast<int>(std::bit_width((n * row_bytes - 1) / host_tuning::bucket_bytes));
    }

    key_rank<Key> rank_;
    std::size_t workers_;
    worker_memory* memory_;
    stores mode_;
};

template <host_system System, class Key, class Value, class Order>
void sort(on<System>, rows<Key, Value> data, rows<Key, Value> spare, std::size_t n, int bits,
          Order order, workspace<System>& scratch) {
    const key_rank<Key> rank(bits, order);
    if (n <= host_tuning::serial_sort_rows)
        serial_sort<System, Key, Value>({data, spare, data}, n, rank);
    else if (!settle_if_ordered<System>(data, n, rank))
        radix_sorter<System, Key, Value>(n, rank, scratch).sort(data, spare, n, {0, bits}, false);
}

} // namespace weft::detail
