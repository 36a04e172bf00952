// The stable sort of one thread, for rows that fit its cache.
//
// Two radix passes order the rows by the highest bits in which their keys differ. That leaves few
// ties, and each run of those is sorted again in the same way. So a 64-bit key seldom costs more
// passes than a 32-bit one.
#pragma once

#include <weft/core/config.hpp>
#include <weft/core/iterators.hpp>
#include <weft/core/rows.hpp>
#include <weft/lanes/key_rank.hpp>
#include <weft/systems/host/digits.hpp>
#include <weft/systems/host/marks.hpp>
#include <weft/systems/host/schedule.hpp>
#include <weft/systems/host/tuning.hpp>

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <iterator>
#include <tuple>
#include <utility>

namespace weft::detail {

template <class Key, class Value>
void insertion_sort(rows<Key, Value> data, std::size_t n, key_rank<Key> rank) {
    Key key;
    [[maybe_unused]] Value value;
    const rows<Key, Value> held{&key, &value};
    for (std::size_t i = 1; i < n; ++i) {
        held.put(0, data, i);
        const auto own = rank(key);
        std::size_t hole = i;
        for (; hole > 0 && own < rank(data.keys[hole - 1]); --hole)
            data.put(hole, data, hole - 1);
        data.put(hole, held, 0);
    }
}

/// Orders `data` by `window`, which is one or two digits of at most `digit_bits`, lower one first.
/// Returns whichever of `data` and `spare` holds the result. It prefetches `n` rows from `next` on.
/// Not inlined, so that its counters leave the stack before the caller recurses.
template <class System, class Key, class Value, class Next>
[[gnu::noinline]] rows<Key, Value> sort_by_window(rows<Key, Value> data, rows<Key, Value> spare,
                                                  std::size_t n, digit_of<Key> window,
                                                  int digit_bits, Next next) {
    const int low_bits = window.bits.width() > digit_bits ? window.bits.width() / 2 : 0;
    const int split = window.bits.low + low_bits;
    const digit_of<Key> digits[2] = {{window.rank, {window.bits.low, split}},
                                     {window.rank, {split, window.bits.high}}};

    std::uint32_t counts[2][std::size_t{1} << host_tuning::max_digit_bits];
    for (int pass = 0; pass < 2; ++pass)
        std::fill_n(counts[pass], 1u << digits[pass].bits.width(), 0u);
    if (low_bits == 0) {
        for_each_digit<System>(data.keys, n, window, next.keys, 0,
                               [&](std::size_t, std::uint32_t d) { ++counts[1][d]; });
    } else {
        for_each_digit<System>(
            data.keys, n, window, next.keys, 0,
            [&, low_bits, low_mask = (1u << low_bits) - 1](std::size_t, std::uint32_t d) {
                ++counts[0][d & low_mask];
                ++counts[1][d >> low_bits];
            });
    }

    const auto* const next_values = [&] {
        if constexpr (Next::has_values)
            return next.values;
        else
            return next.keys;
    }();
    rows<Key, Value> from = data, to = spare;
    for (int pass = low_bits == 0 ? 1 : 0; pass < 2; ++pass) {
        std::uint32_t* const place = counts[pass];
        if (place[digits[pass](from.keys[0])] == n) continue; // all keys agree on this digit
        std::plus<> add;
        scan_tile<true>(on<System>{}, place, 1u << digits[pass].bits.width(), place, 0u, add, {});
        for_each_digit<System>(
            from.keys, n, digits[pass], next_values, 0,
            [=](std::size_t i, std::uint32_t d) { to.put(place[d]++, from, i); });
        std::swap(from, to);
    }
    return from;
}

/// A row's bits of the window, above its number.
template <class Key>
struct proxy_of {
    using is_lanewise = void;
    digit_of<Key> window;
    int number_bits;

    template <class Pair>
    WEFT_HD auto operator()(const Pair& key_and_number) const {
        return window(std::get<0>(key_and_number)) << number_bits | std::get<1>(key_and_number);
    }
};

/// The same for wide rows, which move only once, to `spare`: the passes sort 32-bit proxies.
template <class System, class Key, class Value>
[[gnu::noinline]] rows<Key, Value> sort_by_proxy(rows<Key, Value> data, rows<Key, Value> spare,
                                                 std::size_t n, proxy_of<Key> proxy,
                                                 int digit_bits) {
    using proxies = rows<std::uint32_t, no_value>;
    alignas(64) std::uint32_t own[std::size_t{1} << host_tuning::max_proxy_bits],
        other[std::size(own)];
    transform_tile<proxy_of<Key>>(on<System>{}, zip_iterator(data.keys, counting_iterator(0u)), n,
                                  +own, proxy, stores::cached);
    const digit_of<std::uint32_t> window{
        {32, ascending}, {proxy.number_bits, proxy.number_bits + proxy.window.bits.width()}};
    const proxies sorted =
        sort_by_window<System>(proxies{own}, proxies{other}, n, window, digit_bits, data + n);
    const std::uint32_t mask = (1u << proxy.number_bits) - 1;
    for (std::size_t i = 0; i < n; ++i)
        spare.put(i, data, sorted.keys[i] & mask);
    return spare;
}

/// Whether the two keys of a pair agree in a window.
template <class Key>
struct ties_in {
    using is_lanewise = void;
    digit_of<Key> window;

    template <class Pair>
    WEFT_HD auto operator()(const Pair& pair) const {
        return window(std::get<0>(pair)) == window(std::get<1>(pair));
    }
};

/// Calls `visit(tile)` for each run of two or more keys that agree in `window`.
template <class System, class Key, class Visit>
void for_each_tie(const Key* keys, std::size_t n, digit_of<Key> window, const Visit& visit) {
    tile run{0, 0};
    tile_marks tied; // with the next key
    const tiling pairs{n - 1, host_tuning::max_tile_size};
    for (std::size_t k = 0; k < pairs.count(); ++k) {
        const tile part = pairs[k];
        const zip_iterator neighbours(keys + part.offset, keys + part.offset + 1);
        mark_tile<ties_in<Key>>(on<System>{}, neighbours, part.size, {window}, tied.words);
        for_each_mark(tied.words, part.size, [&](std::size_t i) {
            if (part.offset + i + 1 == run.end()) {
                ++run.size;
                return;
            }
            if (run.size > 0) visit(run);
            run = {part.offset + i, 2};
        });
    }
    if (run.size > 0) visit(run);
}

template <class System, class Key, class Value>
void serial_sort_in_place(rows<Key, Value> data, rows<Key, Value> spare, std::size_t n,
                          key_rank<Key> rank);

/// Sorts fewer than 2^32 rows of `data`, and returns whichever of `data` and `spare` holds them.
template <class System, class Key, class Value>
rows<Key, Value> serial_sort(rows<Key, Value> data, rows<Key, Value> spare, std::size_t n,
                             key_rank<Key> rank) {
    if (n <= host_tuning::insertion_sort_rows) return insertion_sort(data, n, rank), data;

    const bit_range open = span_of(differing_bits<System>(data.keys, n, rank, data.keys[0]));
    if (open.width() == 0) return data;

    // A digit has no more values than there are rows, and two of them make ties rare.
    const int log_n = static_cast<int>(std::bit_width(n)) - 1,
              number_bits = static_cast<int>(std::bit_width(n - 1));
    const int digit_bits = std::min(log_n, host_tuning::max_digit_bits);
    const int enough = log_n + host_tuning::tie_bits;
    digit_of<Key> window{
        rank,
        open.top(open.width() <= 2 * digit_bits ? open.width() : std::min(2 * digit_bits, enough))};
    rows<Key, Value> sorted;
    if (rows<Key, Value>::row_bytes > 4 && window.bits.width() > digit_bits &&
        number_bits <= host_tuning::max_proxy_bits) {
        window.bits = window.bits.top(32 - number_bits);
        sorted = sort_by_proxy<System>(data, spare, n, {window, number_bits}, digit_bits);
    } else {
        sorted = sort_by_window<System>(data, spare, n, window, digit_bits, data + n);
    }

    if (window.bits.low > open.low)
        for_each_tie<System>(sorted.keys, n, window, [&](tile run) {
            serial_sort_in_place<System>(sorted + run.offset,
                                         sorted.keys == data.keys ? spare : data, run.size, rank);
        });
    return sorted;
}

template <class System, class Key, class Value>
void serial_sort_in_place(rows<Key, Value> data, rows<Key, Value> spare, std::size_t n,
                          key_rank<Key> rank) {
    if (n <= host_tuning::insertion_sort_rows) return insertion_sort(data, n, rank);
    if (serial_sort<System>(data, spare, n, rank).keys != data.keys)
        copy_rows<System>(spare, n, data, stores::cached);
}

} // namespace weft::detail
