// How a GPU's merge sort cuts segments into tiles. A plain sort has one segment.
//
// The rows are cut into windows of one size, and a group sorts each. If all segments are short,
// each edge between windows moves back to the start of its segment, and that is all. Otherwise a
// segment that crosses edges has a sorted run in each of its windows, and passes merge those.
#pragma once

#include <weft/groups.hpp>
#include <weft/parallel.hpp>

#include <cstddef>
#include <cstdint>

namespace weft::detail {

/// The segment that has the first row of a window, or an empty one at the end of all rows.
template <class U>
struct window_edge {
    U segment, begin, end;
    U cut;    ///< The first row of the window's tile.
    U passes; ///< That merge its runs. It is 0 if the segment begins with the window.
};

/// The passes that merge a segment which crosses so many edges.
template <class U>
WEFT_HD inline auto passes_for(const U& edges) {
    return cast<std::uint32_t>(weft::bit_width(edges) + 1) / 2u;
}

/// Segment `s` has the rows from `offsets[s] - base` up to `offsets[s + 1] - base`.
template <class System, class Offsets>
struct sorted_segments {
    Offsets offsets;
    std::size_t count, base, longest;
    size_on<System> rows;

    template <class U>
    WEFT_HD U start(const U& segment) const {
        return cast<std::size_t>(weft::load(offsets, segment)) - base;
    }
};

/// One segment needs no offsets.
template <class System>
using whole_input = sorted_segments<System, memory_iterator<System, std::uint32_t>>;

/// The last segment from `low` up to `high` that starts at `row` or before.
template <class Segments, class U>
WEFT_HD inline U segment_of(const Segments& segments, const U& row, U low, U high) {
    weft::while_([&] { return high - low > 1u; },
                 [&] {
                     const U middle = low + (high - low) / 2u;
                     const auto is_past = segments.start(middle) > row;
                     high = select(is_past, middle, high);
                     low = select(is_past, low, middle);
                 });
    return low;
}

template <class System, class Offsets>
struct find_window_edge {
    sorted_segments<System, Offsets> segments;
    pointer<System, window_edge<std::size_t>> edges;
    std::size_t window;
    std::size_t most_merged; ///< A longer segment gets no passes.
    bool moves_edges;

    template <class U>
    WEFT_HD void operator()(const U& k) const {
        const U row = k * window, rows = weft::load(segments.rows);
        window_edge<U> edge{U(segments.count - 1), U(0u), rows, weft::min(row, rows), U(0u)};
        weft::if_(row >= rows, [&] { edge.begin = rows; });
        if (segments.count > 1)
            weft::if_(row < rows, [&] {
                edge.segment = segment_of(segments, row, U(0u), U(segments.count));
                edge.begin = segments.start(edge.segment);
                edge.end = segments.start(U(edge.segment + 1u));
            });
        weft::if_(edge.begin < row && row < edge.end && edge.end - edge.begin <= most_merged, [&] {
            edge.passes = passes_for((edge.end - 1u) / window - edge.begin / window);
        });
        if (moves_edges) edge.cut = edge.begin;
        weft::store(edges, k, edge);
    }
};

/// The segments within a tile, as `sort_segments` takes them.
template <class U, class Spans>
struct marked_segments {
    U count, most;
    U heads;     ///< A bit for each of this thread's items that begins a segment, or has none.
    Spans spans; ///< Two halves of a word for each thread, and for the end.

    WEFT_HD U longest() const { return most; }
    WEFT_HD auto joins(unsigned k) const { return (heads & 1u << k) == 0u; }

    WEFT_HD positions<U> around(const U& thread) const {
        const U span = weft::load(spans, thread);
        return {span >> 16, span & 0xffffu};
    }
};

/// Finds the segments of the `count` rows from `first` on, which lie between `low` and `high`.
template <unsigned Items, class Group, class Segments, class Words, class Position>
WEFT_HD inline auto mark_segments(Group group, const Segments& segments, const Position& first,
                                  const count_in<Group>& count, const Position& low,
                                  const Position& high, Words heads, Words spans) {
    static_assert(Items < 32 && Items * Group::size() < 1 << 16);
    using number = count_in<Group>;
    const number thread = group.thread(), own = thread * Items;
    weft::store(heads, thread, ~0u << weft::min(weft::max(count, own) - own, Items));
    weft::store(spans, thread + 1u, select(low == high, count, 0u));
    weft::store(spans, 0u, 0u);
    group.barrier();

    // If there are more segments than rows, most are empty, and each row looks for its own.
    const auto by_row = high - low >= count;
    const number tasks =
        select(low == high, 0u, select(by_row, count, cast<std::uint32_t>(high - low) + 1u));
    const auto within = [&](const Position& row) {
        return cast<std::uint32_t>(weft::min(weft::max(row, first) - first, count));
    };
    cooperative::for_each_index(group, tasks, [&](const number& i) {
        Position segment = low + i;
        weft::if_(by_row, [&] {
            segment = segment_of(segments, Position(first + i), low, Position(high + 1u));
        });
        const number begin = within(segments.start(segment)),
                     end = within(segments.start(Position(segment + 1u)));
        weft::if_(begin < end && (!by_row || begin == i), [&] {
            number owner = begin / Items;
            weft::atomic_add(heads, owner, 1u << (begin - owner * Items));
            weft::while_([&] { return (owner + 1u) * Items < end; },
                         [&] {
                             owner += 1u;
                             weft::store(spans, owner, begin << 16 | end);
                         });
        });
    });
    group.barrier();
    return marked_segments<number, Words>{
        count, cast<std::uint32_t>(weft::min(Position(segments.longest), count)),
        weft::load(heads, thread), spans};
}

} // namespace weft::detail
