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

/// Where a sort takes its rows from, and leaves them. `home` may be `data`, but `spare` is neither.
template <class Key, class Value>
struct route {
    rows<Key, Value> data, spare, home;
};

/// Puts each of a few rows behind as many as precede it. No branch depends on the keys.
template <class Key, class Value>
void sort_by_counting(route<Key, Value> way, std::size_t n, key_rank<Key> rank) {
    rank_of<Key> ranks[host_tuning::counting_sort_rows];
    for (std::size_t i = 0; i < n; ++i) {
        ranks[i] = rank(way.data.keys[i]);
        way.spare.put(i, way.data, i);
    }
    std::uint32_t places[host_tuning::counting_sort_rows];
    for (std::size_t i = 0; i < n; ++i) {
        std::uint32_t own = 0;
        for (std::size_t earlier = 0; earlier < i; ++earlier) {
            const std::uint32_t overtakes = ranks[i] < ranks[earlier];
            places[earlier] += overtakes;
            own += 1 - overtakes;
        }
        places[i] = own;
    }
    for (std::size_t i = 0; i < n; ++i)
        way.home.put(places[i], way.spare, i);
}

/// Orders rows by `window`, which is one or two digits of at most `digit_bits`, lower one first. It
/// prefetches `n` rows of `soon`, and then of `later`.
/// Not inlined, so that its counters leave the stack before the caller recurses.
template <class System, class Key, class Value, class Wanted>
[[gnu::noinline]] void sort_by_window(route<Key, Value> way, std::size_t n, digit_of<Key> window,
                                      int digit_bits, Wanted soon, Wanted later) {
    const rows<Key, Value> data = way.data;
    const int low_bits = window.bits.width() > digit_bits ? window.bits.width() / 2 : 0;
    const int split = window.bits.low + low_bits;
    const digit_of<Key> digits[2] = {{window.rank, {window.bits.low, split}},
                                     {window.rank, {split, window.bits.high}}};

    std::uint32_t counts[2][std::size_t{1} << host_tuning::max_digit_bits];
    for (int pass = 0; pass < 2; ++pass)
        std::fill_n(counts[pass], 1u << digits[pass].bits.width(), 0u);
    if (low_bits == 0) {
        for_each_digit<System>(data.keys, n, window, soon, 0,
                               [&](std::size_t, std::uint32_t d) { ++counts[1][d]; });
    } else {
        for_each_digit<System>(
            data.keys, n, window, soon, 0,
            [&, low_bits, low_mask = (1u << low_bits) - 1](std::size_t, std::uint32_t d) {
                ++counts[0][d & low_mask];
                ++counts[1][d >> low_bits];
            });
    }

    rows<Key, Value> from = data;
    for (int pass = low_bits == 0 ? 1 : 0; pass < 2; ++pass) {
        std::uint32_t* const place = counts[pass];
        if (place[digits[pass](from.keys[0])] == n) continue; // all keys agree on this digit
        const rows<Key, Value> to = pass == 1 && from.keys != way.home.keys ? way.home : way.spare;
        std::plus<> add;
        scan_tile<true>(on<System>{}, place, 1u << digits[pass].bits.width(), place, 0u, add, {});
        for_each_digit<System>(
            from.keys, n, digits[pass], later, 0,
            [=](std::size_t i, std::uint32_t d) { to.put(place[d]++, from, i); });
        from = to;
    }
    copy_rows<System>(from, n, way.home, stores::cached);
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

/// The same for wide rows, which move only once: the passes sort 32-bit proxies.
template <class System, class Key, class Value>
[[gnu::noinline]] void sort_by_proxy(route<Key, Value> way, std::size_t n, proxy_of<Key> proxy,
                                     int digit_bits) {
    alignas(64) std::uint32_t proxies[std::size_t{1} << host_tuning::max_proxy_bits],
        spare[std::size(proxies)];
    transform_tile<proxy_of<Key>>(on<System>{}, zip_iterator(way.data.keys, counting_iterator(0u)),
                                  n, +proxies, proxy, stores::cached);
    const digit_of<std::uint32_t> window{
        {32, ascending}, {proxy.number_bits, proxy.number_bits + proxy.window.bits.width()}};
    sort_by_window<System, std::uint32_t, no_value>({{proxies}, {spare}, {proxies}}, n, window,
                                                    digit_bits, way.home, way.data + n);

    const rows<Key, Value> to = way.home.keys != way.data.keys ? way.home : way.spare;
    const std::uint32_t mask = (1u << proxy.number_bits) - 1;
    for (std::size_t i = 0; i < n; ++i)
        to.put(i, way.data, proxies[i] & mask);
    copy_rows<System>(to, n, way.home, stores::cached);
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

/// Sorts fewer than 2^32 rows, and prefetches as many that follow them.
template <class System, class Key, class Value>
void serial_sort(route<Key, Value> way, std::size_t n, key_rank<Key> rank) {
    if (n <= host_tuning::counting_sort_rows) return sort_by_counting(way, n, rank);

    const bit_range open =
        span_of(differing_bits<System>(way.data.keys, n, rank, way.data.keys[0]));
    if (open.width() == 0) return copy_rows<System>(way.data, n, way.home, stores::cached);

    // A digit has no more values than there are rows, and two of them make ties rare.
    const int log_n = static_cast<int>(std::bit_width(n)) - 1,
              number_bits = static_cast<int>(std::bit_width(n - 1));
    const int digit_bits = std::min(log_n, host_tuning::max_digit_bits);
    const int enough = log_n + host_tuning::tie_bits;
    digit_of<Key> window{
        rank,
        open.top(open.width() <= 2 * digit_bits ? open.width() : std::min(2 * digit_bits, enough))};
    if (rows<Key, Value>::row_bytes > 4 && window.bits.width() > digit_bits &&
        n >= host_tuning::least_proxy_rows && number_bits <= host_tuning::max_proxy_bits) {
        window.bits = window.bits.top(32 - number_bits);
        sort_by_proxy<System>(way, n, {window, number_bits}, digit_bits);
    } else {
        sort_by_window<System>(way, n, window, digit_bits,
                               way.home.keys != way.data.keys ? way.home : way.spare, way.data + n);
    }

    if (window.bits.low > open.low)
        for_each_tie<System>(way.home.keys, n, window, [&](tile run) {
            const rows<Key, Value> tied = way.home + run.offset;
            serial_sort<System, Key, Value>({tied, way.spare, tied}, run.size, rank);
        });
}

} // namespace weft::detail
