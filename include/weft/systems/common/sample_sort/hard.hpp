// Sorts the buckets that bins cannot, whatever their keys and their size, by radix passes in shared
// memory. It is also the whole sort of rows that fit a tile.
//
// A bucket exceeds a tile only by bad luck with a sample, and then not by much. Its tiles are
// sorted one by one, and merged.
#pragma once

#include <weft/lanes/atomics.hpp>
#include <weft/systems/common/key_rank.hpp>
#include <weft/systems/common/row_count.hpp>
#include <weft/systems/common/sample_sort/columns.hpp>
#include <weft/systems/common/sample_sort/order.hpp>
#include <weft/systems/common/sample_sort/plan.hpp>

#include <cstdint>

namespace weft::detail::sample_sort {

/// Where row `i` of `n` goes if sorted runs of `width` are merged in pairs.
template <class U, class RankAt>
WEFT_HD inline U merged_place(const U& i, const U& width, const U& n, const RankAt& rank_at) {
    const U first = i / width / 2u * 2u * width, middle = first + weft::min(width, n - first);
    const auto is_left = i < middle;
    U low = weft::select(is_left, middle, first),
      high = weft::select(is_left, middle + weft::min(width, n - middle), middle);
    const auto own = rank_at(i);
    weft::while_([&] { return low < high; },
                 [&] {
                     const U probe = low + (high - low) / 2u;
                     const auto other = rank_at(probe);
                     const auto precedes = other < own || (other == own && !is_left);
                     low = weft::select(precedes, probe + 1u, low);
                     high = weft::select(precedes, high, probe);
                 });
    return i + low - middle;
}

template <class Key>
struct sort_hard_buckets {
    key_rank<Key> rank_of_key;
    columns<Key> source, data, spare; ///< The first two differ only if the rows fit a tile.
    const slots<std::uint32_t>* hard;
    /// Of that list; or if `is_whole`, of the rows, which are then the only bucket.
    row_count count;
    std::uint32_t is_whole;

    template <class Tile, class U = typename Tile::number>
    WEFT_HD void operator()(const Tile& tile) const {
        const U n = count.as<U>(), buckets = weft::select(U(is_whole) != 0u, 1u, n);
        U next = tile.group.index();
        weft::while_([&] { return next < buckets; },
                     [&, this] {
                         slots<U> own{0u, n};
                         weft::if_(U(is_whole) == 0u, [&] { own = tile.read(hard, next); });
                         sort(tile, own.first, own.count);
                         next += tile.group.count();
                     });
    }

private:
    template <class Tile, class U>
    WEFT_HD void sort(const Tile& tile, const U& first, const U& n) const {
        U done = 0u;
        weft::while_([&] { return done < n; },
                     [&, this] {
                         sort_tile(tile, U(first + done), U(weft::min(n - done, tile.size())));
                         done += tile.size();
                     });
        U width = tile.size();
        weft::while_([&] { return width < n; },
                     [&, this] {
                         move_each(tile, data, spare, first, n, [&](const U& i) {
                             return merged_place(i, width, n, [&](const U& row) {
                                 return rank_of_key.of_bits(tile.read(data.keys, first + row));
                             });
                         });
                         move_each(tile, spare, data, first, n, [](const U& i) { return i; });
                         width += weft::min(width, n - width);
                     });
    }

    template <class Tile, class U>
    WEFT_HD void sort_tile(const Tile& tile, const U& first, const U& n) const {
        const auto read = [&] { return tile.read_ranks(source.keys, first, n, rank_of_key); };
        const auto order = order_by_rank(tile, n, tile.range_of(read(), n), read);
        move_rows(
            tile, source, data, first, n,
            [&](auto& items) { tile.gather(items, n, [&](unsigned k) { return order[k]; }); },
            in_tile_at(tile, first));
    }

    /// It first waits for all that the group has written.
    template <class Tile, class U, class Place>
    WEFT_HD void move_each(const Tile& tile, columns<Key> from, columns<Key> to, const U& first,
                           const U& n, const Place& place_of) const {
        weft::fence();
        tile.group.barrier();
        weft::fence();
        tile.each_index(n, [&](const U& i) {
            const U place = place_of(i);
            for_each_unit(tile, from, to,
                          [&](auto source, auto out, unsigned units, const U& unit) {
                              tile.write(out, (first + place) * units + unit,
                                         tile.read(source, (first + i) * units + unit));
                          });
        });
    }
};

} // namespace weft::detail::sample_sort
