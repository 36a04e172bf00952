// The last step of a GPU's sort: a group sorts a bucket where it lies.
//
// Atomics deal its rows into about as many bins, which cut its range evenly. Each row then finds
// its place among the few others of its bin. A bucket with a crowded bin, or with more rows than a
// tile, is *hard*, and goes on a list for the next kernel.
#pragma once

#include <weft/core/pointer.hpp>
#include <weft/systems/common/key_rank.hpp>
#include <weft/systems/common/sample_sort/columns.hpp>
#include <weft/systems/common/sample_sort/order.hpp>
#include <weft/systems/common/sample_sort/plan.hpp>
#include <weft/systems/common/sample_sort/ruler.hpp>

#include <bit>
#include <cstdint>

namespace weft::detail::sample_sort {

/// Ranking bins of more rows than this takes longer than radix passes do.
inline constexpr unsigned most_bin_rows = 20;
/// So many rows of a bin are compared without a loop. One row in 250 has more in its bin.
inline constexpr unsigned usual_bin_rows = 4;

template <class System, class Key>
struct finish_buckets {
    key_rank<Key> rank_of_key;
    columns<Key> data;
    bucket_list buckets;
    slots<std::uint32_t>* hard;
    pointer<System, std::uint32_t> hard_count;

    template <class Tile, class U = typename Tile::number>
    WEFT_HD void operator()(const Tile& tile) const {
        const auto& group = tile.group;
        const U first = tile.read(buckets.starts, group.index()),
                n = tile.read(buckets.starts, group.index(), 1) - first,
                settled = tile.read(buckets.settled, group.index());
        weft::if_(n > 1u && settled == 0u, [&, this] {
            lane<bool, U> is_hard = n > tile.size();
            weft::if_(!is_hard, [&, this] { is_hard = !try_sort(tile, first, n); });
            weft::if_(is_hard && tile.thread == 0u, [&] {
                tile.write(hard, weft::atomic_add(hard_count, U(0u), 1u), slots<U>{first, n});
            });
        });
    }

private:
    static constexpr bool is_wide = sizeof(Key) > 4;

    /// A row's *proxy* is the low bits of its position, without the last two, above its number. The
    /// difference of two in one bin fits 31 bits, and so its sign orders them. Proxies tell all
    /// ranks apart unless the range has more than 30 bits.
    template <class Tile>
    WEFT_HD static unsigned row_bits(const Tile& tile) {
        return static_cast<unsigned>(std::bit_width(tile.size() - 1));
    }

    template <class Tile, class U>
    WEFT_HD lane<bool, U> try_sort(const Tile& tile, const U& first, const U& n) const {
        const auto& room = tile.room;
        const unsigned bins_each = tile.shape.items() - 1; // odd, so that threads meet in no bank
        const unsigned bins = bins_each * tile.shape.threads();
        const auto for_own_bins = [&](const auto& f) {
            const U own = tile.thread * bins_each;
            tile.each_item([&](unsigned k) {
                if (k < bins_each) f(U(own + k), k);
            });
        };
        const auto ranks = tile.read_ranks(data.keys, first, n, rank_of_key);
        for_own_bins([&](const U& bin, unsigned) { weft::store(room, bin, 0u); });
        weft::store(room, tile.size() - 1u - tile.thread, 0u); // the bins of padding
        tile.clear_notes();
        const auto range = tile.range_of(ranks, n);
        const auto is_coarse = (range.highest - range.lowest) >> 30 != 0u;

        lane<bool, U> is_sorted = range.lowest == range.highest;
        weft::if_(!is_sorted, [&, this] {
            const auto even = ruler_for(range.lowest, range.highest, U(bins));
            typename Tile::numbers proxies{}, tags{};
            tile.each_padded(n, [&](unsigned k) {
                const U position = even.position(ranks[k]);
                proxies[k] = (position >> 2 << row_bits(tile)) + tile.row(k);
                tags[k] = even.part_at(position);
            });
            tile.pad(tags, n, [&](unsigned) { return tile.size() - 1u - tile.group.lane(); });
            tile.each_padded(n, [&](unsigned k) {
                tags[k] = (tags[k] << 16) + weft::atomic_add(room, tags[k], 1u);
            });
            tile.group.barrier();

            typename Tile::numbers counts{};
            U total = 0u, most = 0u;
            for_own_bins([&](const U& bin, unsigned k) {
                counts[k] = weft::load(room, bin);
                total += counts[k];
                most = weft::max(most, counts[k]);
            });
            // If each rank has its own bin, and no tie shows, the rows of a bin may stay as they
            // are.
            lane<bool, U> is_counted = false;
            if (!tile.shape.has_values())
                is_counted = range.highest - range.lowest < bins - 1 &&
                             rank_of_key.tells_apart(range.lowest, range.highest);
            tile.raise_if(most > +most_bin_rows && !is_counted, crowded);
            if constexpr (!is_wide) tile.raise_if(is_coarse, crowded);
            U start = tile.sum_before(total);
            is_sorted = !tile.is_up(crowded);
            weft::if_(is_sorted, [&, this] {
                const U step = weft::select(is_counted, 0u, 1u << 8);
                for_own_bins([&](const U& bin, unsigned k) {
                    weft::store(room, bin, (start << 16) + counts[k] * step);
                    start += counts[k];
                });
                tile.group.barrier();
                tile.each_padded(n, [&](unsigned k) {
                    tags[k] = weft::load(room, digit_in(tags[k])) + place_in(tags[k]);
                });
                tile.pad(tags, n, [&](unsigned k) { return tile.row(k) << 16; });
                weft::if_(
                    is_counted,
                    [&] {
                        tile.each_item(
                            [&](unsigned k) { tags[k] = digit_in(tags[k]) + place_in(tags[k]); });
                    },
                    [&, this] { find_places(tile, first, n, is_coarse, proxies, tags); });
                move_rows(
                    tile, data, data, first, n,
                    [&](auto& items) {
                        tile.exchange(
                            items, n, [&](unsigned k) { return tags[k]; },
                            [&](unsigned k) { return tile.row(k); });
                    },
                    in_tile_at(tile, first));
            });
        });
        return is_sorted;
    }

    /// Each tag has the start of a row's bin, above a byte with that bin's count, above a byte with
    /// the row's turn there. It becomes the row's place.
    template <class Tile, class U>
    WEFT_HD void find_places(const Tile& tile, const U& first, const U& n,
                             const lane<bool, U>& is_coarse, const typename Tile::numbers& proxies,
                             typename Tile::numbers& tags) const {
        const auto& room = tile.room;
        tile.group.barrier();
        tile.each_padded(n, [&](unsigned k) {
            weft::store(room, (tags[k] >> 16) + (tags[k] & 0xffu), proxies[k]);
        });
        tile.group.barrier();

        const U row_mask = (1u << row_bits(tile)) - 1, tie = weft::select(is_coarse, row_mask, 0u);
        const auto rank_at = [&](const U& proxy) {
            return rank_of_key.of_bits(tile.read(data.keys, first + (proxy & row_mask)));
        };
        tile.each_padded(n, [&](unsigned k) {
            const U& own = proxies[k];
            const U start = tags[k] >> 16, count = tags[k] >> 8 & 0xffu;
            U place = start, nearest = ~0u;
            unrolled<usual_bin_rows>([&](unsigned i) {
                U other = own;
                weft::if_(count > (i > 0 ? i : 1), [&] { other = weft::load(room, start + i); });
                place += (other - own) >> 31;
                if constexpr (is_wide) nearest = weft::min(nearest, U((other ^ own) - 1u));
            });
            // The bits of `left` stand for the rest of the bin. nvcc would unroll a counted loop.
            U i = usual_bin_rows;
            if constexpr (is_wide) i = weft::select(nearest < tie, 0u, i);
            weft::if_(i < count, [&] {
                if constexpr (is_wide) place = weft::select(i == 0u, start, place);
                U left = ((1u << count) - 1u) >> i;
                weft::while_([&] { return left != 0u; },
                             [&] {
                                 const U other = weft::load(room, start + i++);
                                 U precedes = (other - own) >> 31;
                                 if constexpr (is_wide)
                                     weft::if_((other ^ own) - 1u < tie, [&] {
                                         const auto a = rank_at(other), b = rank_at(own);
                                         precedes = weft::select(a == b, precedes,
                                                                 weft::select(a < b, 1u, 0u));
                                     });
                                 place += precedes;
                                 left &= left - 1u;
                             });
            });
            tags[k] = place;
        });
    }
};

} // namespace weft::detail::sample_sort
