// A GPU's sort of few rows, in two kernels. The other sorts spend their time starting more.
//
// Each group of the first sorts a tile. A row's place is then the sum, over all tiles, of the rows
// that go before it. Each group of the second finds those for one pair of tiles.
#pragma once

#include <weft/core/divide_up.hpp>
#include <weft/core/pointer.hpp>
#include <weft/core/size.hpp>
#include <weft/core/temporary.hpp>
#include <weft/lanes/atomics.hpp>
#include <weft/lanes/group/sort.hpp>
#include <weft/lanes/group/tiles.hpp>
#include <weft/systems/common/key_rank.hpp>
#include <weft/systems/common/row_count.hpp>
#include <weft/systems/common/rows.hpp>
#include <weft/systems/contract.hpp>

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace weft::detail::small_sort {

/// On an H100, a larger tile takes longer to sort than its fewer pairs save.
inline constexpr unsigned threads = 512, items = 5, tile = threads * items;
/// The other sorts are faster if the rows fit one group, or need only two radix passes.
inline constexpr std::size_t fewest_rows = 4865;
inline constexpr int fewest_bits = 17;
/// The low bits of a tally add up a row's place, and the others count the tiles that have added.
inline constexpr unsigned place_bits = 20;

/// Keys as bits, which no shader flushes, and values as words of at most 32 bits.
template <class System, class Key, class Value>
struct columns {
    using word =
        std::conditional_t<alignof(Value) >= 4, std::uint32_t,
                           std::conditional_t<alignof(Value) == 2, std::uint16_t, std::uint8_t>>;
    static constexpr unsigned words =
        rows<Key, Value>::has_values ? sizeof(Value) / sizeof(word) : 0;

    pointer<System, rank_of<Key>> keys;
    pointer<System, word> values;

    columns(rows<Key, Value> first, std::size_t n)
        : keys(reinterpret_cast<rank_of<Key>*>(first.keys), n),
          values(reinterpret_cast<word*>(first.values), n * words) {}

    template <class U>
    WEFT_HD void put(const U& to, const columns& source, const U& from) const {
        weft::store(keys, to, weft::load(source.keys, from));
        unrolled<words>([&](unsigned k) {
            weft::store(values, to * unsigned{words} + k,
                        weft::load(source.values, from * unsigned{words} + k));
        });
    }
};

template <class System, class Key, class Value>
struct job {
    using is_trusted = void;
    using is_fixed = void;

    columns<System, Key, Value> data, spare;
    pointer<System, rank_of<Key>> ranks; ///< Of the rows of `spare`, as are the tallies.
    pointer<System, std::uint32_t> tallies;
    row_count size;
};

template <class Rank, class Index>
struct ranked_row {
    Rank rank;
    Index row;
};

template <class System, class Key, class Value>
struct sort_tiles : job<System, Key, Value> {
    key_rank<Key> rank;

    template <class Group, class Staging>
    WEFT_HD void operator()(Group group, Staging staging) const {
        using number = count_in<Group>;
        const number n = this->size.template as<number>(), first = group.index() * tile;
        weft::if_(first < n, [&] {
            const number start = first + group.thread() * items;
            std::array<lane<typename Staging::value_type, Group>, items> own{};
            unrolled<items>([&](unsigned k) {
                const number row = weft::min(start + k, n - 1u);
                own[k] = {rank.of_bits(weft::load(this->data.keys, row)), row};
            });
            cooperative::sort(
                group, own, staging, [](const auto& a, const auto& b) { return a.rank < b.rank; },
                n - first);
            unrolled<items>([&](unsigned k) {
                const number to = start + k;
                weft::if_(to < n, [&] {
                    weft::store(this->ranks, to, own[k].rank);
                    weft::store(this->tallies, to, 0u);
                    this->spare.put(to, this->data, own[k].row);
                });
            });
        });
    }
};

/// The last group to add to a row's tally moves the row.
template <class System, class Key, class Value>
struct place_rows : job<System, Key, Value> {
    template <class Group, class Staging>
    WEFT_HD void operator()(Group group, Staging others) const {
        using number = count_in<Group>;
        const number n = this->size.template as<number>(), tiles = (n + (tile - 1)) / tile;
        weft::if_(group.index() < tiles * tiles, [&] {
            const number own = group.index() / tiles * tile, other = group.index() % tiles * tile;
            const number size = weft::min(n - other, tile), thread = group.thread();
            std::array<lane<rank_of<Key>, Group>, items> ranks{};
            std::array<number, items> before{};
            unrolled<items>([&](unsigned k) {
                const number i = thread + k * threads;
                ranks[k] = weft::load(this->ranks, weft::min(own + i, n - 1u));
                weft::store(others, i, weft::load(this->ranks, weft::min(other + i, n - 1u)));
            });
            group.barrier();

            // A row goes behind the equal ones of earlier tiles, and before those of later tiles.
            number step = std::bit_floor(tile);
            weft::while_([&] { return step > 0u; },
                         [&] {
                             unrolled<items>([&](unsigned k) {
                                 const number probe = weft::min(before[k] + step, size);
                                 const auto found = weft::load(others, probe - 1u);
                                 const auto passes =
                                     weft::select(other < own, found <= ranks[k], found < ranks[k]);
                                 before[k] = weft::select(passes, probe, before[k]);
                             });
                             step /= 2u;
                         });

            unrolled<items>([&](unsigned k) {
                const number i = thread + k * threads, row = own + i;
                weft::if_(row < n, [&] {
                    const number part =
                        weft::select(own == other, i, before[k]) + (1u << place_bits);
                    before[k] = weft::atomic_add(this->tallies, row, part) + part;
                });
            });
            unrolled<items>([&](unsigned k) {
                weft::if_(before[k] >> place_bits == tiles, [&] {
                    this->data.put(before[k] % (1u << place_bits), this->spare,
                                   own + thread + k * threads);
                });
            });
        });
    }
};

/// Sorts as `do_sort` does and returns true, or returns false if another sort suits better. The
/// searches take time with the square of the rows, so each system names the `most`, which is below
/// 2^20.
template <class System, class Key, class Value, class Order>
bool try_sort(on<System> system, rows<Key, Value> data, rows<Key, Value> spare, size_on<System> n,
              int bits, Order order, std::size_t most) {
    using rank = rank_of<Key>;
    if constexpr (key_bits<Key> < fewest_bits) {
        return false;
    } else {
        if (n.bound() < fewest_rows || n.bound() > most || bits < fewest_bits) return false;
        const group_limits limits = do_limits_of_groups(system);
        if (limits.threads < threads || limits.shared_bytes < tile * (sizeof(rank) + 4))
            return false;

        const auto tiles = static_cast<unsigned>(divide_up(n.bound(), tile));
        const temporary<System, rank> ranks(n.bound());
        const temporary<System, std::uint32_t> tallies(n.bound());
        const job<System, Key, Value> work{
            {data, n.bound()}, {spare, n.bound()}, ranks.view(), tallies.view(), row_count(n)};
        do_for_each_group<threads>(system, tiles,
                                   sort_tiles<System, Key, Value>{work, {bits, order}},
                                   shared<ranked_row<rank, std::uint32_t>>{tile});
        do_for_each_group<threads>(system, tiles * tiles, place_rows<System, Key, Value>{work},
                                   shared<rank>{tile});
        return true;
    }
}

} // namespace weft::detail::small_sort
