// The merge path of segments and their elements (Baxter's load-balancing search).
//
// The path takes one step to enter a segment, and then one for each of its elements. So stretches
// of equal length are equal work, be they a part of one huge segment or thousands of empty ones.
// Segment `s` is entered at step `offsets[s] - offsets[0] + s`, which rises with `s`.
//
// With bad offsets, a search still reads only offsets, and gives a segment from 0 to their number.
#pragma once

#include <weft/algorithms/detail/offsets.hpp>
#include <weft/groups.hpp>

#include <cstddef>
#include <cstdint>

namespace weft::detail {

/// A place on the path: the first segment that is not complete there, and the next element.
template <class U>
struct path_point {
    U segment, index;
};

template <class U>
struct path_stretch {
    path_point<U> from, to;
};

/// `U` is `std::size_t`, or its lanes.
template <class Offsets, class U>
struct segment_path {
    const Offsets& offsets;
    U segments;
    U first = offset_at(offsets, segments * 0u), last = offset_at(offsets, segments);

    WEFT_HD U length() const { return last - first + segments; }

    /// Whether the first offset and the last lie in order within an input of `room` elements. With
    /// no segments, the one offset may be anything.
    WEFT_HD auto lies_within(std::size_t room) const {
        return segments == 0u || (first <= last && last <= room);
    }

    /// Whether sound offsets could give this stretch of `steps`. If so, its elements are the
    /// input's. If that holds of all stretches, then each segment is complete in exactly one.
    WEFT_HD auto is_sound(const path_stretch<U>& own, const U& steps) const {
        const auto& [from, to] = own;
        return first <= from.index && from.index <= to.index && to.index <= last &&
               from.segment <= to.segment && to.index - from.index <= steps &&
               offset_at(offsets, from.segment) <= from.index;
    }

    /// The place after `step` steps, by a binary search.
    path_point<U> point_at(U step) const {
        U low = 0, high = weft::min(segments, step);
        while (low < high) {
            const U middle = high - (high - low) / 2;
            if (is_entered_by(middle, step))
                low = middle;
            else
                high = middle - 1;
        }
        return point_in(low, step);
    }

    /// The `steps` that fall to this group, for all of its threads. Half of the subgroups search
    /// for each end, with a probe in each lane. `ends` is a shared array of two points.
    template <class Group, class Ends>
    WEFT_HD path_stretch<U> stretch_of(Group group, const U& steps, Ends ends) const {
        using number = lane<std::uint32_t, Group>;
        const number which = group.thread() / (Group::size() / 2);
        const U step = (group.index() + which) * steps, most = weft::min(segments, step);
        const unsigned bits = weft::max(weft::bit_width(group.subgroup_size()) - 1, 1);

        U segment = 0u;
        number shift = (cast<std::uint32_t>(weft::bit_width(segments)) + (bits - 1)) / bits * bits;
        weft::while_([&] { return shift > 0u; },
                     [&, this] {
                         shift -= bits;
                         const U probe = segment + (U(group.lane() + 1u) << shift);
                         const number entered =
                             group.ballot(probe <= most && is_entered_by(probe, step));
                         segment += U(weft::popcount(entered)) << shift;
                     });
        weft::if_(group.thread() % (Group::size() / 2) == 0u,
                  [&, this] { weft::store(ends, which, point_in(segment, step)); });
        group.barrier();
        return {weft::load(ends, 0u), weft::load(ends, 1u)};
    }

private:
    WEFT_HD auto is_entered_by(const U& segment, const U& step) const {
        return offset_at(offsets, segment) - first + segment <= step;
    }

    /// A segment that is not complete has an element left, or has not been entered.
    WEFT_HD path_point<U> point_in(const U& segment, const U& step) const {
        const U next = weft::max(offset_at(offsets, segment) + 1u, first + step - segment) - 1u;
        const auto is_over = step >= length();
        return {select(is_over, segments, segment), select(is_over, last, next)};
    }
};

} // namespace weft::detail
