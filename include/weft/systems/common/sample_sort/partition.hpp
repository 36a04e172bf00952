// The stable partition of a level's segments: one kernel counts each tile's rows for each bucket, a
// scan turns those counts into places, and another kernel moves the rows there.
//
// A group counts a chunk of tiles in turn, and notes for each tile what the earlier ones of the
// chunk had. So only the chunks' totals are scanned. A segment's part of those has a row for each
// bucket and a column for each chunk. The parts follow each other as the segments do, so one scan
// serves all.
#pragma once

#include <weft/systems/common/sample_sort/columns.hpp>
#include <weft/systems/common/sample_sort/order.hpp>
#include <weft/systems/common/sample_sort/plan.hpp>

#include <concepts>
#include <cstdint>

namespace weft::detail::sample_sort {

/// The place of a splitter in shared memory. With a gap after every 32, the first steps of a search
/// meet in no bank.
template <class U>
WEFT_HD inline U spread(const U& splitter) {
    return splitter + splitter / 32u;
}

/// Of `partition::shares`, for each chunk and bucket.
template <class U>
WEFT_HD inline U share_words(const U& chunk_bits) {
    return ((1u << chunk_bits) + 1u) / 2u;
}

template <class Key>
struct partition : level<Key> {
    columns<Key> from, to;
    std::uint32_t* totals;
    /// Of each tile and bucket: the low 16 bits of the chunk's rows up to the tile's end. Two tiles
    /// of a chunk share a word.
    std::uint32_t* shares;

protected:
    // These entries are for the bucket that has the thread's number.

    template <class Tile, class Plan, class U>
    WEFT_HD U entry_of_chunk(const Tile& tile, const Plan& plan, const U& number) const {
        return plan.chunks.first * this->most_buckets + tile.thread * plan.chunks.count +
               (number - plan.chunks.first);
    }

    template <class Tile, class U>
    WEFT_HD U entry_of_tile(const Tile& tile, const U& chunk_number, const U& turn) const {
        const U words = share_words(U(this->chunk_bits));
        return (chunk_number * words + turn / 2u) * this->most_buckets + tile.thread;
    }

    /// Puts the splitters in shared memory, and passes a barrier. The last fills what is left.
    template <class Tile, class Plan>
    WEFT_HD void stage_splitters(const Tile& tile, const Plan& plan) const {
        weft::if_(plan.has_splitters != 0u, [&] {
            weft::if_(tile.thread > 0u && tile.thread < tile.shape.buckets(), [&] {
                const auto slot = plan.first_bucket + weft::min(tile.thread, plan.buckets - 1u);
                weft::store(tile.ranks, spread(tile.thread), tile.read(this->splitters, slot));
            });
            tile.group.barrier();
        });
    }

    template <class Tile, class Ranks, class Plan, class U = typename Tile::number>
    WEFT_HD typename Tile::numbers buckets_of(const Tile& tile, const Ranks& ranks,
                                              const Plan& plan) const {
        typename Tile::numbers found{};
        const auto search = [&] {
            U step = 1u << U(weft::bit_width(plan.buckets - 1u)) >> 1;
            tile.each_item([&](unsigned k) { found[k] = spread(step); });
            weft::while_([&] { return step > 0u; },
                         [&] {
                             const U up = spread(U(step / 2u)), down = up - spread(step);
                             tile.each_item([&](unsigned k) {
                                 const auto splitter = weft::load(tile.ranks, found[k]);
                                 found[k] += weft::select(ranks[k] >= splitter, up, down);
                             });
                             step /= 2u;
                         });
            // This undoes `spread`, by a product with 32 / 33 that is rounded up.
            tile.each_item([&](unsigned k) {
                const U bucket = (found[k] + 1u) * 63'552u >> 16;
                found[k] = weft::min(bucket, plan.buckets - 1u);
            });
        };
        weft::if_(plan.has_splitters != 0u, search, [&] {
            tile.each_item([&](unsigned k) { found[k] = plan.even.part_of(ranks[k]); });
        });
        return found;
    }
};

/// A sort must end where it began. So before an odd number of levels, this also copies the rows.
template <class Key>
struct count_buckets : partition<Key> {
    std::uint32_t copies;

    template <class Tile, class U = typename Tile::number>
    WEFT_HD void operator()(const Tile& tile) const {
        const chunk<U> own = tile.read(this->chunks, tile.group.index());
        const auto plan = tile.read(this->plans, own.segment);
        weft::store(tile.room, tile.thread, 0u);
        this->stage_splitters(tile, plan);
        U count = 0u, done = 0u, turn = 0u;
        const auto count_tile = [&] {
            const U first = own.first + done, n = weft::min(own.size - done, tile.size());
            const U before = count;
            weft::if_(
                plan.buckets > 1u,
                [&] {
                    const auto ranks =
                        tile.read_ranks(this->from.keys, first, n, this->rank_of_key);
                    const auto found = this->buckets_of(tile, ranks, plan);
                    tile.group.barrier();
                    tile.each_row(n,
                                  [&](unsigned k) { weft::atomic_add(tile.room, found[k], 1u); });
                    tile.group.barrier();
                    count = weft::load(tile.room, tile.thread);
                },
                [&] { count += weft::select(tile.thread == 0u, n, 0u); });
            weft::if_(tile.thread < plan.buckets, [&] {
                tile.write(this->shares, this->entry_of_tile(tile, U(tile.group.index()), turn),
                           weft::select(turn % 2u == 0u, count & 0xffffu, count << 16 | before));
            });
            weft::if_(U(copies) != 0u, [&] {
                move_rows(
                    tile, this->from, this->to, first, n, [](const auto&) {},
                    in_tile_at(tile, first));
            });
            done += n;
            ++turn;
        };
        weft::while_([&] { return done < own.size; }, count_tile);
        weft::if_(tile.thread < this->most_buckets, [&] {
            tile.write(this->totals, this->entry_of_chunk(tile, plan, tile.group.index()), count);
        });
    }
};

/// The tile is ordered in shared memory first, so that neighbouring threads write to neighbouring
/// places.
template <class Key>
struct scatter_rows : partition<Key> {
    template <class Tile, class U = typename Tile::number>
    WEFT_HD void operator()(const Tile& tile) const {
        const U number = tile.group.index(), in_chunk = number >> U(this->chunk_bits),
                turn = number - (in_chunk << U(this->chunk_bits)), skipped = turn * tile.size();
        const chunk<U> own = tile.read(this->chunks, in_chunk);
        weft::if_(own.size > skipped, [&, this] {
            const U first = own.first + skipped, n = weft::min(own.size - skipped, tile.size());
            const auto plan = tile.read(this->plans, own.segment);
            U start = 0u, pair = 0u, earlier_pair = 0u;
            weft::if_(tile.thread < plan.buckets, [&] {
                start = tile.read(this->totals, this->entry_of_chunk(tile, plan, in_chunk));
                pair = tile.read(this->shares, this->entry_of_tile(tile, in_chunk, turn));
                weft::if_(turn > 0u, [&] {
                    earlier_pair =
                        tile.read(this->shares, this->entry_of_tile(tile, in_chunk, U(turn - 1u)));
                });
            });
            auto keys = tile.read_rows(this->from.keys, first, n);
            this->stage_splitters(tile, plan);

            weft::if_(
                in_chunk == plan.chunks.first && skipped == 0u && tile.thread < plan.buckets,
                [&] { tile.write(this->buckets.starts, plan.first_bucket + tile.thread, start); });
            auto found = this->buckets_of(tile, tile.ranks_of(keys, this->rank_of_key), plan);
            const U shift = turn % 2u * 16u, before = earlier_pair >> (16u - shift) & 0xffffu;
            start += before;
            if constexpr (std::integral<Key>) {
                if (!tile.shape.has_values())
                    return scatter_keys(tile, keys, found, n, plan, start,
                                        U(((pair >> shift) - before) & 0xffffu));
            }
            U place = 0u;
            const auto tags = order_by_digit(tile, n, found, plan.buckets, place);
            note_offset(tile, U(start - place));
            move_rows(
                tile, this->from, this->to, first, n,
                [&](auto& items) {
                    tile.gather(items, n, [&](unsigned k) { return place_in(tags[k]); });
                },
                [&](unsigned k, const auto& write) {
                    write(target(tile, k, digit_in(tags[k])), 0);
                });
        });
    }

private:
    /// From a place in the ordered tile to that in the output, for the thread's bucket.
    template <class Tile, class U>
    WEFT_HD static void note_offset(const Tile& tile, const U& offset) {
        weft::if_(tile.thread < tile.shape.buckets(),
                  [&] { weft::store(tile.notes, tile.note_of(tile.thread), offset); });
    }

    template <class Tile, class U>
    WEFT_HD static U target(const Tile& tile, unsigned k, const U& bucket) {
        return weft::load(tile.notes, tile.note_of(bucket)) + tile.row(k);
    }

    /// Integers that tie cannot be told apart, so any order within a bucket will do. The counters
    /// start at the buckets' places, and atomics hand those out.
    template <class Tile, class Keys, class U, class Plan>
    WEFT_HD void scatter_keys(const Tile& tile, Keys& keys, typename Tile::numbers& buckets,
                              const U& n, const Plan& plan, const U& start, const U& count) const {
        tile.clear_notes();
        tile.group.barrier();
        const U place = tile.sum_before(count);
        note_offset(tile, U(start - place));
        tile.pad(buckets, n, [&](unsigned) { return tile.shape.threads(); });
        const auto places = count_in_subgroup(tile, n, buckets, U(0u), [&] {
            weft::store(tile.room, tile.thread, place);
            weft::if_(tile.thread == 0u, [&] { weft::store(tile.room, tile.shape.threads(), n); });
        });
        const auto deal = [&](auto& items) {
            tile.exchange(
                items, n, [&](unsigned k) { return places[k]; },
                [&](unsigned k) { return tile.row(k); });
        };
        deal(keys);
        weft::if_(
            plan.has_splitters != 0u, [&] { deal(buckets); },
            [&] {
                tile.each_item([&](unsigned k) {
                    buckets[k] = plan.even.part_of(this->rank_of_key.of_bits(keys[k]));
                });
            });
        tile.each_row(n, [&](unsigned k) {
            tile.write(this->to.keys, target(tile, k, buckets[k]), keys[k]);
        });
    }
};

} // namespace weft::detail::sample_sort
