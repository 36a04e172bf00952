// What the kernels of a GPU's sort do with the rows of one tile.
//
// Each subgroup has a stretch of the tile, and its lanes take those rows in turn. Every step that
// writes to shared memory first passes a barrier, so steps may follow each other in any order.
//
// A system supplies a `Shape`, whose numbers are constants by the time a kernel is compiled:
//
//     most_items, items()     the rows of a thread: 8, 12 or 16
//     threads()               a power of two. Their tile has at most 2^13 rows
//     buckets()               the most of a partition: a power of two, and no more than the threads
//     has_values()
//     with_values(f)          calls `f(unit, units)` if it has: a value is so many of that integer
//     is_backwards()          for tests: whether a thread counts its last row first
#pragma once

#include <weft/core/config.hpp>
#include <weft/lanes/atomics.hpp>
#include <weft/lanes/bits.hpp>
#include <weft/lanes/control.hpp>
#include <weft/lanes/group/tiles.hpp>
#include <weft/lanes/trust.hpp>

#include <array>
#include <bit>
#include <cstdint>
#include <type_traits>

namespace weft::detail::sample_sort {

using detail::written_in_weft;

/// Any thread may raise these for its group.
enum flag : unsigned { crowded, disordered };
inline constexpr unsigned flags = 2;

template <class Rank>
struct rank_range {
    Rank lowest, highest;
};

/// `room` has a word for each row, and one for each bucket of each subgroup. `ranks` has one for
/// each bucket, and two for each subgroup. `notes` has the flags, and a word for each of both.
template <class Shape, class Group, class Words, class Ranks>
struct tile_group {
    using number = count_in<Group>;
    using rank = lane<typename Ranks::value_type, Group>;
    template <class Lanes>
    using items_of = std::array<Lanes, Shape::most_items>;
    using numbers = items_of<number>;

    Shape shape;
    Group group;
    Words room, notes;
    Ranks ranks;
    number thread = group.thread();
    number own = group.subgroup() * ahead(shape.items()) + group.lane(); ///< Its first row.

    WEFT_HD unsigned size() const { return shape.threads() * shape.items(); }
    WEFT_HD unsigned subgroups() const { return shape.threads() / group.subgroup_size(); }
    WEFT_HD unsigned ahead(unsigned k) const { return k * group.subgroup_size(); }
    WEFT_HD number row(unsigned k) const { return own + ahead(k); }
    WEFT_HD auto is_busy(const number& n) const { return own - group.lane() < n; }
    WEFT_HD number note_of(const number& bucket) const { return bucket + (flags + subgroups()); }

    // As those of a group, for the addresses that the systems see.

    template <class T>
    WEFT_HD auto read(const T* first, const number& index, unsigned further = 0) const {
        return read_element<engine_of<Group>>(first, index, further);
    }

    template <class T, class Value>
    WEFT_HD void write(T* first, const number& index, Value value, unsigned further = 0) const {
        write_element<engine_of<Group>>(first, index, value, further);
    }

    template <class F>
    WEFT_HD void each_item(const F& f) const {
#ifdef __CUDA_ARCH__
#pragma unroll
#endif
        for (unsigned k = 0; k < shape.items(); ++k)
            f(k);
    }

    /// The items that are among the first `n` rows. Most threads test only their last.
    template <class F>
    WEFT_HD void each_row(const number& n, const F& f) const {
        weft::if_(
            row(shape.items() - 1) < n, [&, this] { each_item(f); },
            [&, this] {
                weft::if_(own < n, [&, this] {
                    const number left = n - own;
                    each_item([&, this](unsigned k) { weft::if_(left > ahead(k), [&] { f(k); }); });
                });
            });
    }

    /// All items of the subgroups that have any of those rows. Their other items are *padding*.
    template <class F>
    WEFT_HD void each_padded(const number& n, const F& f) const {
        weft::if_(is_busy(n), [&, this] { each_item(f); });
    }

    /// Sets the padding to `value(k)`.
    template <class Value>
    WEFT_HD void pad(numbers& items, const number& n, const Value& value) const {
        weft::if_(is_busy(n) && row(shape.items() - 1) >= n, [&, this] {
            each_item(
                [&, this](unsigned k) { items[k] = weft::select(row(k) < n, items[k], value(k)); });
        });
    }

    /// Calls `f(i)` in some thread for each `i` below `count`.
    template <class F>
    WEFT_HD void each_index(const number& count, const F& f) const {
        number i = thread;
        weft::while_([&] { return i < count; },
                     [&] {
                         f(i);
                         i += shape.threads();
                     });
    }

    /// Of `n` rows from `first` on, each of which is so many `units`. Padding repeats the last.
    template <class T>
    WEFT_HD items_of<lane<T, Group>> read_rows(const T* column, const number& first,
                                               const number& n, unsigned units = 1,
                                               const number& unit = 0u) const {
        items_of<lane<T, Group>> found{};
        const number start = (first + own) * units + unit;
        weft::if_(
            row(shape.items() - 1) < n,
            [&, this] {
                each_item(
                    [&, this](unsigned k) { found[k] = read(column, start, ahead(k) * units); });
            },
            [&, this] {
                each_padded(n, [&, this](unsigned k) {
                    found[k] = read(column, (first + weft::min(row(k), n - 1u)) * units + unit);
                });
            });
        return found;
    }

    template <class Keys, class RankOf>
    WEFT_HD items_of<rank> ranks_of(const Keys& keys, const RankOf& rank_of_key) const {
        items_of<rank> made{};
        each_item([&](unsigned k) { made[k] = rank_of_key.of_bits(keys[k]); });
        return made;
    }

    template <class Key, class RankOf>
    WEFT_HD items_of<rank> read_ranks(const Key* keys, const number& first, const number& n,
                                      const RankOf& rank_of_key) const {
        return ranks_of(read_rows(keys, first, n), rank_of_key);
    }

    /// Lowers the flags and readies `sum_before`. Barriers must part it from those on both sides.
    WEFT_HD void clear_notes() const {
        weft::if_(thread < flags + subgroups(), [&] { weft::store(notes, thread, 0u); });
    }

    WEFT_HD auto is_up(flag which) const { return weft::load(notes, unsigned{which}) != 0u; }
    WEFT_HD void raise_if(const lane<bool, Group>& holds, flag which) const {
        weft::if_(holds, [&] { weft::store(notes, unsigned{which}, 1u); });
    }

    /// The sum of `x` over the earlier threads. It passes a barrier.
    WEFT_HD number sum_before(const number& x) const {
        const unsigned width = group.subgroup_size();
        const number lane = group.lane();
        number sum = x;
        for (unsigned step = 1; step < width; step *= 2)
            sum += weft::select(lane >= step, group.shuffle(sum, lane - step), 0u);
        const number total = group.shuffle(sum, number(width - 1));
        for (unsigned first = 0; first < subgroups(); first += width) {
            const number later = first + lane;
            weft::if_(later > group.subgroup() && later < subgroups(),
                      [&] { weft::atomic_add(notes, +flags + later, total); });
        }
        group.barrier();
        return sum - x + weft::load(notes, +flags + group.subgroup());
    }

    /// Of the first `n` items, whose padding must be among them. It ends in a barrier, and another
    /// must lie between two calls.
    WEFT_HD rank_range<rank> range_of(const items_of<rank>& items, const number& n) const {
        rank lowest = ~typename Ranks::value_type{0}, highest = 0u;
        const auto widen = [&](const rank& low, const rank& high) {
            lowest = weft::min(lowest, low);
            highest = weft::max(highest, high);
        };
        const auto note = [&] {
            weft::store(ranks, 2u * group.subgroup(), lowest);
            weft::store(ranks, 2u * group.subgroup() + 1u, highest);
        };
        each_padded(n, [&](unsigned k) { widen(items[k], items[k]); });
        for (unsigned step = 1; step < group.subgroup_size(); step *= 2)
            widen(group.shuffle(lowest, group.lane() ^ step),
                  group.shuffle(highest, group.lane() ^ step));
        weft::if_(group.lane() == 0u, note);
        group.barrier();
        weft::if_(thread == 0u, [&] {
            for (unsigned s = 1; s < subgroups(); ++s)
                widen(weft::load(ranks, 2 * s), weft::load(ranks, 2 * s + 1));
            note();
        });
        group.barrier();
        return {weft::load(ranks, 0u), weft::load(ranks, 1u)};
    }

    /// Item `k` of each thread goes to `to(k)`, and is replaced from `from(k)`, for `n` rows and
    /// their padding. Wide ones go a word at a time, so that they get as large a tile.
    template <class Lanes, class To, class From>
    WEFT_HD void exchange(items_of<Lanes>& items, const number& n, const To& to,
                          const From& from) const {
        using plain = plain_t<Lanes>;
        const auto trade = [&, this](const auto& replace) {
            group.barrier();
            each_padded(
                n, [&](unsigned k) { weft::store(room, to(k), cast<std::uint32_t>(items[k])); });
            group.barrier();
            each_padded(
                n, [&](unsigned k) { items[k] = replace(items[k], weft::load(room, from(k))); });
        };
        unrolled<(sizeof(plain) + 3) / 4>([&](unsigned) {
            trade([](const Lanes& item, const number& word) {
                if constexpr (sizeof(plain) == 8)
                    return cast<plain>(cast<std::uint64_t>(item) >> 32 | cast<std::uint64_t>(word)
                                                                             << 32);
                else
                    return cast<plain>(word);
            });
        });
    }

    /// Each item becomes that of row `from(k)`.
    template <class Lanes, class From>
    WEFT_HD void gather(items_of<Lanes>& items, const number& n, const From& from) const {
        exchange(items, n, [&, this](unsigned k) { return row(k); }, from);
    }
};

} // namespace weft::detail::sample_sort
