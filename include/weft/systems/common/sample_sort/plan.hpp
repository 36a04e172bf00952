// The first kernel of a level: a group looks at a sample of one segment, and chooses its buckets.
//
// If a ruler spreads the sample evenly, that is all. Otherwise the sample is sorted and gives
// splitters, and a key that is common enough to be two of them gets a bucket to itself.
//
// A segment's chunks of tiles and its buckets have *slots* in the lists of the level. They begin at
// its first row over their size, plus its own number. That leaves enough for each, and takes no
// scan.
#pragma once

#include <weft/systems/common/key_rank.hpp>
#include <weft/systems/common/row_count.hpp>
#include <weft/systems/common/sample_sort/columns.hpp>
#include <weft/systems/common/sample_sort/order.hpp>
#include <weft/systems/common/sample_sort/ruler.hpp>

#include <cstdint>

namespace weft::detail::sample_sort {

/// Each starts where the one before ends. One that is *settled* has only equal keys.
struct bucket_list {
    std::uint32_t *starts, *settled;
};

template <class U>
struct slots {
    U first, count;
};

template <class U>
struct chunk {
    U first, size, segment;
};

template <class Rank, class U>
struct segment_plan {
    ruler<Rank, U> even;
    U has_splitters; ///< Or else it goes by the ruler.
    U buckets, first_bucket;
    slots<U> chunks;
};

/// With more copies of each key, so many buckets are hard that radix passes are faster.
inline constexpr unsigned most_copies = 6;
/// With a tile drawn for so many rows, that many copies show as about one pair. Four times as many
/// tiles would be surer, but cost distinct keys 2% on an H100.
inline constexpr unsigned rows_for_a_round = 1u << 27;

/// What a plan tells the host about the keys, in one word.
struct sighting {
    std::uint32_t word;

    template <class Rank, class U>
    WEFT_HD static U word_for(const segment_plan<Rank, U>& plan) {
        return 2u * U(weft::bit_width(plan.even.lowest ^ plan.even.highest)) + plan.has_splitters;
    }

    bool is_even() const { return word % 2 == 0; }
    /// Above so many bits, the ranks of the sample agree.
    int bits() const { return static_cast<int>(word / 2); }
};

/// What the kernels of a level share.
template <class Key>
struct level {
    using rank = rank_of<Key>;

    key_rank<Key> rank_of_key;
    segment_plan<rank, std::uint32_t>* plans;
    chunk<std::uint32_t>* chunks;
    bucket_list buckets;
    rank* splitters;            ///< The lowest rank of each bucket.
    std::uint32_t most_buckets; ///< Of a segment.
    std::uint32_t chunk_bits;   ///< A chunk has 2 to this power of tiles.
};

template <class Key>
struct plan_segments : level<Key> {
    const rank_of<Key>* keys;
    row_count n;          ///< Of the only segment, if there is no list of them.
    bucket_list segments; ///< The buckets of the level before.
    std::uint32_t bucket_rows, chunk_slots, bucket_slots, seed;
    std::uint32_t oversampling; ///< The keys to draw for each bucket, as far as a tile has room.
    std::uint32_t only_looks;   ///< Whether it leaves out the splitters that a segment needs.
    std::uint32_t* verdict;     ///< Gets the first segment's `sighting`.
    std::uint32_t* hard_count;  ///< Its two words are cleared for the last kernels.

    template <class Tile, class U = typename Tile::number, class Rank = typename Tile::rank>
    WEFT_HD void operator()(const Tile& tile) const {
        const auto& group = tile.group;
        const U segment = group.index();
        U begin = 0u, end = 0u, settled = 0u;
        weft::if_(
            group.count() == 1u, [&] { end = n.as<U>(); },
            [&] {
                begin = tile.read(segments.starts, segment);
                end = tile.read(segments.starts, segment, 1);
                settled = tile.read(segments.settled, segment);
            });
        const auto is_last = segment + 1u == group.count();
        const auto slots_of = [&](const U& rows, const U& all) {
            const U first = begin / rows + segment;
            return slots<U>{first, weft::select(is_last, all, end / rows + segment + 1u) - first};
        };
        const U chunk_rows = tile.size() << U(this->chunk_bits);
        const slots<U> own_chunks = slots_of(chunk_rows, chunk_slots),
                       own_buckets = slots_of(bucket_rows, bucket_slots);
        tile.each_index(own_chunks.count, [&](const U& k) {
            const U first = begin + weft::min(k * chunk_rows, end - begin);
            tile.write(this->chunks, own_chunks.first + k,
                       chunk<U>{first, weft::min(end - first, chunk_rows), segment});
        });
        // All buckets are empty until the partition finds their starts.
        tile.each_index(own_buckets.count + weft::select(is_last, 1u, 0u), [&](const U& k) {
            tile.write(this->buckets.starts, own_buckets.first + k, end);
            tile.write(this->buckets.settled, own_buckets.first + k, settled);
        });

        const U wanted = (weft::max(end - begin, 1u) - 1u) / U(bucket_rows) + 1u;
        segment_plan<Rank, U> plan{
            {0u, 0u, 0u, 0u},
            0u,
            weft::select(settled != 0u, 1u, weft::min(wanted, this->most_buckets)),
            own_buckets.first,
            own_chunks};
        weft::if_(plan.buckets > 1u, [&, this] { choose(tile, begin, U(end - begin), plan); });
        weft::if_(tile.thread == 0u, [&] {
            tile.write(this->plans, segment, plan);
            weft::if_(segment == 0u, [&] { tile.write(verdict, 0u, sighting::word_for(plan)); });
            tile.write(hard_count, 0u, 0u);
            tile.write(hard_count, 1u, 0u);
        });
    }

private:
    template <class U>
    WEFT_HD static U hash_below(const U& limit, const U& number) {
        U x = number * 0x9e3779b1u;
        x = (x ^ x >> 15) * 0x85ebca6bu;
        return apply_as<std::uint32_t>(op::multiply_high{}, U((x ^ x >> 13) * 0xc2b2ae35u), limit);
    }

    template <class U>
    WEFT_HD U row_drawn(const U& begin, const U& size, const U& k) const {
        return begin + hash_below(size, U(begin + k + seed));
    }

    /// Hashed ids look even, but their copies crowd the bins of the last kernel. Of `s` rows drawn,
    /// about `s * s / 2 * copies / size` pairs have equal keys, and two thirds of those are found.
    template <class Tile, class U>
    WEFT_HD void look_for_copies(const Tile& tile, const U& begin, const U& size) const {
        const U rounds = size / rows_for_a_round + 1u;
        U round = 0u, pairs = 0u;
        weft::while_(
            [&] { return round < rounds; },
            [&, this] { pairs += equal_pairs(tile, begin, size, U(round++ * tile.size())); });
        const U most_pairs = U(tile.size() * tile.size() / 3 * most_copies) / (size / rounds);
        tile.raise_if(tile.sum_before(pairs) + pairs > most_pairs, crowded);
        tile.group.barrier();
    }

    /// Draws a tile of rows into a hash table that keeps one in each slot. Returns how many of this
    /// thread's find another row with their key there.
    template <class Tile, class U>
    WEFT_HD U equal_pairs(const Tile& tile, const U& begin, const U& size, const U& first) const {
        typename Tile::numbers rows{}, ranks{};
        const auto rank_at = [&, this](const U& row) {
            return cast<std::uint32_t>(this->rank_of_key.of_bits(tile.read(keys, row)));
        };
        tile.each_item([&, this](unsigned k) {
            rows[k] = row_drawn(begin, size, U(first + tile.row(k)));
            ranks[k] = rank_at(rows[k]);
        });
        const auto slot_of = [&](unsigned k) { return hash_below(U(tile.size()), ranks[k]); };
        tile.group.barrier();
        tile.each_item([&](unsigned k) { weft::atomic_exchange(tile.room, slot_of(k), rows[k]); });
        tile.group.barrier();
        U pairs = 0u;
        tile.each_item([&](unsigned k) {
            const U other = weft::load(tile.room, slot_of(k));
            pairs += weft::select(other != rows[k] && rank_at(other) == ranks[k], 1u, 0u);
        });
        return pairs;
    }

    template <class Tile, class U, class Rank>
    WEFT_HD void choose(const Tile& tile, const U& begin, const U& size,
                        segment_plan<Rank, U>& plan) const {
        const auto drawn = [&, this](const U& k) {
            return tile.read(keys, row_drawn(begin, size, k));
        };
        const U samples = weft::min(plan.buckets * oversampling, tile.size());
        typename Tile::template items_of<Rank> sample{};
        tile.each_padded(samples, [&](unsigned k) {
            sample[k] = this->rank_of_key.of_bits(drawn(weft::min(tile.row(k), samples - 1u)));
        });
        weft::store(tile.room, tile.thread, 0u);
        tile.clear_notes();
        const rank_range<Rank> range = tile.range_of(sample, samples);

        plan.even = ruler_for(range.lowest, range.highest, plan.buckets);
        tile.each_row(samples, [&](unsigned k) {
            weft::atomic_add(tile.room, plan.even.part_of(sample[k]), 1u);
        });
        tile.group.barrier();
        // Uniform keys pass this bound in all but one bucket of 100,000.
        tile.raise_if(weft::load(tile.room, tile.thread) > 3u * samples / (2u * plan.buckets) + 12u,
                      crowded);
        tile.group.barrier();
        // The last kernel only counts keys that are dense and have no values, however they repeat.
        lane<bool, U> fears_copies = U(only_looks) != 0u && !tile.is_up(crowded);
        if (!tile.shape.has_values())
            fears_copies = fears_copies && range.highest - range.lowest >= Rank(size);
        weft::if_(fears_copies, [&, this] { look_for_copies(tile, begin, size); });

        plan.has_splitters = weft::select(tile.is_up(crowded), 1u, 0u);
        weft::if_(plan.has_splitters != 0u && U(only_looks) == 0u, [&, this] {
            auto rows = order_by_rank(tile, samples, range, [&] { return sample; });
            tile.gather(rows, samples, [&](unsigned k) { return tile.row(k); });
            weft::if_(tile.thread < plan.buckets, [&] {
                const U row = weft::load(tile.room, tile.thread * samples / plan.buckets);
                weft::store(tile.ranks, tile.thread, this->rank_of_key.of_bits(drawn(row)));
            });
            tile.group.barrier();
            weft::if_(tile.thread > 0u && tile.thread < plan.buckets,
                      [&, this] { write_splitter(tile, plan); });
        });
    }

    /// A splitter that repeats becomes the next rank, which leaves the first a bucket of its own.
    template <class Tile, class U, class Rank>
    WEFT_HD void write_splitter(const Tile& tile, const segment_plan<Rank, U>& plan) const {
        const auto splitter = [&](const U& k) {
            const Rank found = weft::load(tile.ranks, k);
            const auto repeats = k > 1u && found == weft::load(tile.ranks, k - 1u) && ~found != 0u;
            return Rank(weft::select(repeats, found + 1u, found));
        };
        const Rank own = splitter(tile.thread);
        Rank next = 0u; // where the last rank wraps around
        weft::if_(tile.thread + 1u < plan.buckets, [&] { next = splitter(U(tile.thread + 1u)); });
        const U slot = plan.first_bucket + tile.thread;
        tile.write(this->splitters, slot, own);
        tile.write(this->buckets.settled, slot, weft::select(next - own == 1u, 1u, 0u));
    }
};

} // namespace weft::detail::sample_sort
