// The loops of the host's sort that partition rows by a digit. Each runs on one thread.
#pragma once

#include <weft/systems/common/key_rank.hpp>
#include <weft/systems/common/rows.hpp>
#include <weft/systems/host/digits.hpp>
#include <weft/systems/host/key_kernels.hpp>
#include <weft/systems/host/serial_sort.hpp>
#include <weft/systems/host/splitters.hpp>
#include <weft/systems/host/tuning.hpp>

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <numeric>

namespace weft::detail::host_impl {

inline constexpr std::size_t max_buckets = std::size_t{1} << tuning::max_partition_bits;

/// The rows of a worker's own memory: a line for each bucket, and later a serial sort's spare rows.
inline constexpr std::size_t worker_rows = max_buckets * tuning::line_rows;

/// Of a digit that cuts `bytes` of uniform rows into buckets of the wanted size.
inline int partition_bits(std::size_t bytes) {
    return static_cast<int>(std::bit_width((bytes - 1) / tuning::bucket_bytes));
}

template <class Key>
void count_digits(const key_kernels<Key>& kernels, const Key* keys, std::size_t n,
                  classifier<Key> by, std::size_t* counts) {
    std::fill_n(counts, by.buckets(), 0);
    for_each_digit(kernels, keys, n, by, rows<const Key, no_value>{keys}, tuning::rows_ahead,
                   [=](std::size_t, std::uint32_t d) { ++counts[d]; });
}

/// Moves rows to their buckets' places. They gather in a write-combining line for each bucket and
/// go out together, so that memory sees whole cache lines and never has to read them first.
template <class Key, class Value>
void scatter_rows(const key_kernels<Key>& kernels, rows<Key, Value> from, std::size_t n,
                  rows<Key, Value> to, classifier<Key> by, std::size_t* place,
                  rows<Key, Value> lines, stores mode) {
    constexpr std::size_t line = tuning::line_rows;
    const std::size_t buckets = by.buckets();
    const std::size_t phase = reinterpret_cast<std::uintptr_t>(to.keys) / sizeof(Key);
    // A row takes the slot that matches its address, so only a bucket's first line is ragged.
    const auto first_slot = [&](std::size_t d) { return d * line + (phase + place[d]) % line; };

    std::uint32_t slot[max_buckets] = {};
    const auto flush = [&](std::size_t d) {
        const std::size_t first = first_slot(d), count = slot[d] - first;
        copy_rows(kernels, lines + first, count, to + place[d], mode);
        place[d] += count;
        slot[d] = static_cast<std::uint32_t>(d * line);
    };

    for (std::size_t d = 0; d < buckets; ++d)
        slot[d] = static_cast<std::uint32_t>(first_slot(d));
    for_each_digit(kernels, from.keys, n, by, from, tuning::rows_ahead,
                   [&, from, lines](std::size_t i, std::uint32_t d) {
                       const std::uint32_t taken = slot[d]++;
                       lines.put(taken, from, i);
                       if ((taken + 1) % line == 0) [[unlikely]]
                           flush(d);
                   });
    for (std::size_t d = 0; d < buckets; ++d)
        flush(d);
}

/// Sorts a bucket, which ends in `spare` if `move`. It first splits rows that exceed the cache, in
/// so few ways that they need no lines to gather in. `own` has `worker_rows`.
template <class Key, class Value>
void sort_bucket(const key_kernels<Key>& kernels, rows<Key, Value> data, rows<Key, Value> spare,
                 std::size_t n, bool move, rows<Key, Value> own, stores mode) {
    constexpr std::size_t row_bytes = rows<Key, Value>::row_bytes;
    const rows<Key, Value> home = move ? spare : data;
    if (n <= std::min(worker_rows, tuning::cached_sort_bytes / row_bytes + 1))
        return serial_sort<Key, Value>(kernels, {data, own, home}, n);
    const bit_range open = span_of(kernels.differing_bits(data.keys, n, data.keys[0]));
    if (open.width() == 0) return copy_rows(kernels, data, n, home, mode);

    const bit_range digit =
        open.top(std::min(partition_bits(n * row_bytes), tuning::max_split_bits));
    std::uint32_t place[1 << tuning::max_split_bits] = {};
    for_each_digit(kernels, data.keys, n, digit, spare, 0,
                   [&](std::size_t, std::uint32_t d) { ++place[d]; });
    std::exclusive_scan(std::begin(place), std::end(place), place, 0u);
    for_each_digit(
        kernels, data.keys, n, digit, data, tuning::rows_ahead,
        [&, data, spare](std::size_t i, std::uint32_t d) { spare.put(place[d]++, data, i); });
    for (std::size_t first = 0; const std::size_t last : place) {
        if (last > first)
            sort_bucket(kernels, spare + first, data + first, last - first, !move, own, mode);
        first = last;
    }
}

} // namespace weft::detail::host_impl
