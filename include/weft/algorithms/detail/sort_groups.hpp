// A GPU's stable merge sort of segments: a group sorts each window of sort_windows.hpp, and the
// passes of sort_passes.hpp merge the segments that cross windows.
//
// Passes go back and forth between the rows and a spare copy. Each segment takes part in as many
// of the last passes as it needs, so all end in the rows.
#pragma once

#include <weft/algorithms/detail/merge_cuts.hpp>
#include <weft/algorithms/detail/merge_tiles.hpp>
#include <weft/algorithms/detail/sort_passes.hpp>
#include <weft/algorithms/detail/sort_windows.hpp>
#include <weft/algorithms/detail/temporary_columns.hpp>
#include <weft/core/divide_up.hpp>
#include <weft/groups.hpp>
#include <weft/parallel.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>

namespace weft::detail {

/// A merge has two more items in each thread than a window, which is room for three strides.
template <unsigned Threads, unsigned Items, unsigned More = 2>
struct sort_shape {
    static constexpr unsigned threads = Threads, items = Items, merge_items = Items + More;
    static constexpr unsigned window = Threads * Items, stride = Threads * More / 4;
};

template <class System, class Shape, class Rows, class Spare, class Offsets, class Less>
struct sort_window {
    using is_trusted = void;
    Rows rows;
    Spare spare;
    Less less;
    sorted_segments<System, Offsets> segments;
    pointer<System, const window_edge<std::size_t>> edges;

    template <class Group, class Staging, class Words>
    WEFT_HD void operator()(Group group, Staging staging, Words heads, Words spans) const {
        using number = count_in<Group>;
        using position = lane<std::size_t, Group>;
        constexpr unsigned each = Shape::items;
        const window_edge<position> left = weft::load(edges, group.index()),
                                    right = weft::load(edges, group.index() + 1u);
        const number count = cast<std::uint32_t>(right.cut - left.cut);

        stage_stretches<each>(group, staging, rows, rows,
                              merge_stretches<Group>{left.cut, left.cut, count, number(0u)});
        const auto marked = mark_segments<each>(group, segments, left.cut, count, left.segment,
                                                right.segment, heads, spans);
        auto items = blank_items<lane<typename Staging::value_type, Group>, each>();
        unrolled<each>(
            [&](unsigned k) { items[k] = weft::load(staging, group.thread() * each + k); });
        sort_segments(group, items, staging, marked, less);

        // A segment's first pass may read either copy. And if `less` is no order, a pass may leave
        // gaps, which then still hold rows of the input.
        write_staged<each>(group, staging, count, rows, left.cut);
        weft::if_(left.passes + right.passes > 0u,
                  [&] { write_staged<each>(group, staging, count, spare, left.cut); });
    }
};

/// Sorts each segment of up to `most_merged` rows. It leaves a longer one in sorted runs.
template <class System, class Shape, class Rows, class Offsets, class Less>
void merge_sort_in_shape(Rows rows, const sorted_segments<System, Offsets>& segments,
                         const Less& less, std::size_t most_merged) {
    using row = value_of<Rows>;
    const std::size_t n = segments.rows.bound();
    // Up to here, the room that a tile keeps for a whole segment costs less than a pass.
    const bool moves_edges = segments.longest <= Shape::window * 2 / 5;
    const std::size_t window = Shape::window - (moves_edges ? segments.longest : 0),
                      windows = divide_up(n, window);
    const std::size_t crossed = divide_up(std::min(segments.longest, most_merged) - 1, window);
    const std::uint32_t passes = moves_edges ? 0 : passes_for(std::min(crossed, windows - 1));

    const temporary<System, window_edge<std::size_t>> edges(windows + 1);
    const temporary<System, std::size_t> cuts(passes > 0 ? 4 * edges.size() : 0);
    temporary_columns<System, row> spare_rows(passes > 0 ? n : 0);
    auto spare = spare_rows.begin();

    parallel<System>::for_each(
        edges.size(), find_window_edge<System, Offsets>{segments, edges.view(), window,
                                                        passes > 0 ? most_merged : 0, moves_edges});
    const shared<std::uint32_t> words{Shape::threads + 1};
    for_each_group<System, Shape::threads>(
        windows,
        sort_window<System, Shape, Rows, decltype(spare), Offsets, Less>{rows, spare, less,
                                                                         segments, edges.view()},
        shared<row>{Shape::window}, words, words);

    merge_pass<System> pass{edges.view(), cuts.view(), passes};
    const auto run = [&]<class From, class To>(const From& from, const To& to) {
        parallel<System>::for_each(divide_up(n, Shape::stride),
                                   cut_at_sample<System, Shape, From, Less>{pass, from, less});
        for_each_group<System, Shape::threads>(
            windows, merge_window<System, Shape, From, To, Less>{pass, from, to, less},
            shared<row>{Shape::threads * Shape::merge_items}, shared<four_way_tile>{2});
    };
    for (; pass.passes_left > 0; --pass.passes_left)
        pass.passes_left % 2 == 1 ? run(spare, rows) : run(rows, spare);
}

template <class System, class Rows, class Offsets, class Less>
void sort_on_groups(const Rows& rows, const sorted_segments<System, Offsets>& segments,
                    const Less& less, std::size_t most_merged) {
    using shape = sort_shape<traces_functors<System> ? merge_threads : 256,
                             merge_items<System, value_of<Rows>, 84>>;
    merge_sort_in_shape<System, shape>(rows, segments, less, most_merged);
}

} // namespace weft::detail
