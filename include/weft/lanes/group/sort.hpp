// A merge sort within a group, of a whole tile or of each segment in it. It is stable, and `less`
// sees only elements of the input.
#pragma once

#include <weft/core/config.hpp>
#include <weft/lanes/control.hpp>
#include <weft/lanes/functional.hpp>
#include <weft/lanes/group/group.hpp>
#include <weft/lanes/group/merge.hpp>
#include <weft/lanes/group/tiles.hpp>
#include <weft/lanes/math.hpp>

#include <array>
#include <cstddef>
#include <functional>

namespace weft {
namespace detail {

/// The positions from `begin` up to `end`.
template <class U>
struct positions {
    U begin, end;
};

/// The first `count` items of a tile as one segment. Other kinds of segments have the same members.
template <class U>
struct one_segment {
    U count, own; ///< `own` is the position of this thread's first item.

    /// No segment has more items.
    WEFT_HD U longest() const { return count; }

    /// Whether this thread's items `k - 1` and `k` lie in one segment.
    WEFT_HD auto joins(unsigned k) const { return own + k < count; }

    /// The segment in which the items of a thread begin. It may be empty if it begins with them.
    WEFT_HD positions<U> around(const U&) const { return {U(0u), count}; }
};

/// Sorts a thread's own items by odd-even transposition, which needs a round for each item of the
/// longest segment.
template <class Lanes, std::size_t Items, class Segments, class Less>
WEFT_HD inline void transpose_own(std::array<Lanes, Items>& items, const Segments& segments,
                                  const Less& less) {
    const auto round = [&](unsigned parity) {
        unrolled<Items - 1>([&](unsigned k) {
            if (k % 2 != parity) return;
            const Lanes a = items[k], b = items[k + 1];
            const auto swaps = segments.joins(k + 1) && call_on_lanes(less, b, a);
            items[k] = weft::select(swaps, b, a);
            items[k + 1] = weft::select(swaps, a, b);
        });
    };
    auto left = weft::min(segments.longest(), unsigned{Items});
    weft::while_([&] { return left > 1u; },
                 [&] {
                     round(0);
                     round(1);
                     left -= 2u;
                 });
    weft::if_(left == 1u, [&] { round(0); });
}

/// Merges two runs within `staging`, unless one is empty, and passes a barrier. This thread gives
/// the `Items` elements from `diagonal` on, and others may merge other runs.
template <std::size_t Items, class Group, class Staging, class U, class Less>
WEFT_HD inline void merge_in_place(Group group, Staging staging, const U& first, const U& middle,
                                   const U& last, const U& diagonal, const Less& less) {
    const U own = first + diagonal;
    const auto merges = first < middle && middle < last && own < last;
    auto items = blank_items<lane<typename Staging::value_type, Group>, Items>();
    weft::if_(merges, [&] {
        items = merge_from<Items, Staging, U>(staging, first, middle, last, diagonal, less);
    });
    group.barrier();
    weft::if_(merges, [&] {
        const U room = last - own;
        unrolled<Items>([&](unsigned k) {
            weft::if_(k < room, [&] { weft::store(staging, own + k, items[k]); });
        });
    });
    group.barrier();
}

/// Sorts each segment of the blocked items, and leaves them in `staging`, behind a barrier.
///
/// Each round merges the runs of `width` threads in pairs, of which only the segment that lies in
/// both can be out of order. Once no segment is longer than a run, each has at most two pieces, and
/// a last round joins those that lie in different pairs.
template <class Group, class Lanes, std::size_t Items, class Staging, class Segments, class Less>
WEFT_HD inline void sort_segments(Group group, std::array<Lanes, Items> items, Staging staging,
                                  const Segments& segments, const Less& less) {
    using number = count_in<Group>;
    constexpr unsigned each = Items;
    transpose_own(items, segments, less);
    stage_blocked(group, items, staging);

    number width = 1u, shift = 0u;
    const auto round = [&] {
        const number rank = (group.thread() + shift) & (2u * width - 1u), run = width * each;
        const number right = group.thread() + width - rank, middle = right * each;
        const positions<number> segment = segments.around(right);
        merge_in_place<Items>(group, staging, number(weft::max(segment.begin + run, middle) - run),
                              middle, number(weft::min(segment.end, middle + run)),
                              number(rank * each), less);
        const auto is_wide = run >= segments.longest();
        width = weft::select(shift > 0u, Group::size(), weft::select(is_wide, width, 2u * width));
        shift = weft::select(is_wide, width, 0u);
    };
    weft::while_([&] { return (width + shift) * each < segments.count; }, round);
}

} // namespace detail

namespace cooperative {

/// Sorts the first `count` blocked items, through a shared array with room for a tile. To move
/// values with their keys, sort structs or tuples.
template <class Group, class Lanes, std::size_t Items, class Staging, class Less = std::less<>>
WEFT_HD inline void sort(Group group, std::array<Lanes, Items>& items, Staging staging,
                         const Less& less = {},
                         const detail::count_in<Group>& count = Items * Group::size()) {
    using number = detail::count_in<Group>;
    const number own = group.thread() * unsigned{Items};
    const detail::one_segment<number> all{weft::min(count, unsigned{Items} * Group::size()), own};
    detail::sort_segments(group, items, staging, all, less);
    detail::unrolled<Items>([&](unsigned k) { items[k] = weft::load(staging, own + k); });
}

} // namespace cooperative
} // namespace weft
