// Stable orders of a tile's rows: by one digit, and by whole ranks.
//
// Each subgroup counts its digits with atomics, whose results rank its rows. That is stable if the
// lanes of one atomic take their turns in order. GPUs do that, but none promises it. So the order
// is checked, which costs far less than ranking by ballots, and mended where it is wrong.
#pragma once

#include <weft/systems/common/sample_sort/tile.hpp>

namespace weft::detail::sample_sort {

/// A *tag* is a row's digit above a place in the tile.
template <class U>
WEFT_HD inline U digit_in(const U& tag) {
    return tag >> 16;
}

template <class U>
WEFT_HD inline U place_in(const U& tag) {
    return tag & 0xffffu;
}

/// Counts each row at `counters` plus its digit, and returns what it found there. `clear()` sets
/// the counters, between two barriers.
///
/// Atomics on one counter take turns. So where many rows have one digit, as in keys that are nearly
/// sorted, those are counted by ballots.
template <class Tile, class Clear, class U = typename Tile::number>
WEFT_HD inline typename Tile::numbers count_in_subgroup(const Tile& tile, const U& n,
                                                        const typename Tile::numbers& digits,
                                                        const U& counters, const Clear& clear) {
    const auto& group = tile.group;
    tile.group.barrier();
    tile.clear_notes();
    clear();
    const U favourite = group.shuffle(digits[1], U(0u)),
            followers = U(weft::popcount(group.ballot(digits[0] == favourite)));
    group.barrier();
    tile.raise_if(tile.row(tile.shape.items() - 1) < n && 3u * followers > group.subgroup_size(),
                  crowded);
    group.barrier();

    typename Tile::numbers earlier{};
    const auto in_turn = [&](unsigned k) {
        return tile.shape.is_backwards() ? tile.shape.items() - 1 - k : k;
    };
    const auto count = [&](unsigned k) {
        earlier[k] = weft::atomic_add(tile.room, counters + digits[k], 1u);
    };
    weft::if_(
        tile.is_up(crowded),
        [&] {
            const U lower_lanes = (1u << group.lane()) - 1u;
            U seen = 0u;
            tile.each_item([&](unsigned k) {
                const U peers = group.ballot(digits[k] == favourite);
                earlier[k] = seen + U(weft::popcount(peers & lower_lanes));
                seen += U(weft::popcount(peers));
                weft::if_(digits[k] != favourite && tile.is_busy(n), [&] { count(k); });
            });
            weft::if_(group.lane() == 0u && tile.is_busy(n),
                      [&] { seen = weft::atomic_add(tile.room, counters + favourite, seen); });
            const U start = group.shuffle(seen, U(0u));
            tile.each_item(
                [&](unsigned k) { earlier[k] += weft::select(digits[k] == favourite, start, 0u); });
        },
        [&] { tile.each_padded(n, [&](unsigned k) { count(in_turn(k)); }); });
    return earlier;
}

/// Sorts the first `n` words of `room`, an even number, by odd-even transposition.
template <class Tile, class U = typename Tile::number>
WEFT_HD inline void mend_order(const Tile& tile, const U& n) {
    U parity = 0u;
    weft::while_([&] { return parity == 1u || tile.is_up(disordered); },
                 [&] {
                     tile.group.barrier();
                     weft::if_(parity == 0u, [&] { tile.clear_notes(); });
                     tile.group.barrier();
                     tile.each_index(n / 2u - parity, [&](const U& pair) {
                         const U i = 2u * pair + parity, a = weft::load(tile.room, i),
                                 b = weft::load(tile.room, i + 1u);
                         weft::store(tile.room, i, weft::min(a, b));
                         weft::store(tile.room, i + 1u, weft::max(a, b));
                         tile.raise_if(b < a, disordered);
                     });
                     tile.group.barrier();
                     parity ^= 1u;
                 });
}

/// Takes a digit below `buckets` for each of `n` rows. Returns them in order, as tags with their
/// rows. The thread with a digit's number gets the place of its first row.
template <class Tile, class U = typename Tile::number>
WEFT_HD inline typename Tile::numbers order_by_digit(const Tile& tile, const U& n,
                                                     typename Tile::numbers digits,
                                                     const U& buckets, U& first_place) {
    const auto& room = tile.room;
    const U counters = tile.group.subgroup() * tile.shape.buckets();
    const auto for_own_counters = [&](const auto& f) {
        weft::if_(tile.thread < buckets, [&] {
            for (unsigned s = 0; s < tile.subgroups(); ++s)
                f(U(tile.thread + s * tile.shape.buckets()));
        });
    };
    tile.pad(digits, n, [&](unsigned) { return buckets - 1u; }); // so it stays behind all rows
    auto places = count_in_subgroup(tile, n, digits, counters, [&] {
        for_own_counters([&](const U& counter) { weft::store(room, counter, 0u); });
    });
    tile.group.barrier();

    U total = 0u;
    for_own_counters([&](const U& counter) { total += weft::load(room, counter); });
    U place = first_place = tile.sum_before(total);
    for_own_counters([&](const U& counter) {
        const U count = weft::load(room, counter);
        weft::store(room, counter, place);
        place += count;
    });
    tile.group.barrier();
    tile.each_padded(n, [&](unsigned k) { places[k] += weft::load(room, counters + digits[k]); });
    tile.group.barrier();
    tile.each_padded(
        n, [&](unsigned k) { weft::store(room, places[k], (digits[k] << 16) + tile.row(k)); });
    tile.group.barrier();

    typename Tile::numbers tags{};
    lane<bool, U> falls = false;
    tile.each_padded(n, [&](unsigned k) {
        const U before = k > 0 ? tile.row(k) : U(weft::max(tile.own, 1u));
        tags[k] = weft::load(room, tile.row(k));
        falls = falls | (weft::load(room, before - 1u) > tags[k]);
    });
    tile.raise_if(falls, disordered);
    tile.group.barrier();
    weft::if_(tile.is_up(disordered), [&] {
        const unsigned stretch = tile.ahead(tile.shape.items());
        mend_order(tile, U((n + (stretch - 1)) / stretch * stretch));
        tile.each_padded(n, [&](unsigned k) { tags[k] = weft::load(room, tile.row(k)); });
    });
    return tags;
}

/// The rows that a stable sort of the first `n` puts at this thread's places. `read()` gives the
/// ranks, which lie in `range`. It makes a pass for each digit of that range, the lowest first.
template <class Tile, class Read, class U = typename Tile::number>
WEFT_HD inline typename Tile::numbers order_by_rank(const Tile& tile, const U& n,
                                                    const rank_range<typename Tile::rank>& range,
                                                    const Read& read) {
    const auto widest = static_cast<unsigned>(std::countr_zero(tile.shape.buckets()));
    const U bits = U(weft::bit_width(range.highest - range.lowest)),
            passes = weft::max(U((bits + (widest - 1)) / widest), 1u),
            width = (bits + passes - 1u) / passes, last = (1u << width) - 1u;
    typename Tile::numbers rows{};
    tile.each_item([&](unsigned k) { rows[k] = tile.row(k); });
    U shift = 0u, unused = 0u;
    weft::while_([&] { return shift < bits; },
                 [&] {
                     const auto ranks = read();
                     typename Tile::numbers digits{};
                     tile.each_padded(n, [&](unsigned k) {
                         digits[k] = cast<std::uint32_t>((ranks[k] - range.lowest) >> shift) & last;
                     });
                     weft::if_(shift > 0u, [&] {
                         tile.gather(digits, n, [&](unsigned k) { return rows[k]; });
                     });
                     const auto tags = order_by_digit(tile, n, digits, U(last + 1u), unused);
                     tile.gather(rows, n, [&](unsigned k) { return place_in(tags[k]); });
                     shift += width;
                 });
    return rows;
}

} // namespace weft::detail::sample_sort
