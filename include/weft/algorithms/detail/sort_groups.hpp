// A GPU's stable merge sort of segments: a group sorts each window of sort_windows.hpp, and the
// passes of sort_passes.hpp merge the segments that cross windows.
//
// Passes go back and forth between the rows and a spare copy. Each segment takes part in as many
// of the last passes as it needs, so all end in the rows.
#pragma once

#include <weft/algorithms/detail/merge_cuts.hpp>
#include <weft/algorithms/detail/merge_tiles.hpp>
#include <weft/algorithms/detail/sort_cuts.hpp>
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

/// Measured on an NVIDIA H100, where twice or half the threads take up to a fifth longer. The wider
/// a tile, the fewer its searches, and 30 KB fit nearly every Vulkan device.
template <class System, class Row>
struct sort_shape {
    static constexpr unsigned threads = staged_bytes<System, Row> <= 40 ? 256 : 128;
    /// With more than 23, the sort of a window has too few groups on a multiprocessor.
    static constexpr unsigned merge_items =
        std::clamp(detail::merge_items<System, Row, 120>, 3u, 23u);
    /// A merge keeps the rest for three strides. Narrow rows can spare more, for half the samples.
    static constexpr unsigned items = merge_items - (merge_items > 15 ? 4 : 2);
    static constexpr unsigned window = threads * items,
                              stride = threads * (merge_items - items) / 4;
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
        using edge = window_edge<lane<std::size_t, Group>>;
        const edge left = weft::load(edges, group.index()),
                   right = weft::load(edges, group.index() + 1u);
        constexpr unsigned each = Shape::items;
        // Such a window is empty, or lies within a segment that is too long to be merged.
        const auto is_left_alone = left.begin == right.begin && right.passes == 0u;
        const count_in<Group> thread = group.thread(),
                              count = select(is_left_alone, 0u,
                                             cast<std::uint32_t>(right.cut - left.cut));

        // With a condition on each load, vulkan needs more registers and a quarter more time.
        auto items = blank_items<lane<typename Staging::value_type, Group>, each>();
        weft::if_(count > 0u, [&] {
            unrolled<each>([&](unsigned k) {
                items[k] =
                    weft::load(rows, left.cut + weft::min(thread + k * Group::size(), count - 1u));
            });
            unrolled<each>(
                [&](unsigned k) { weft::store(staging, thread + k * Group::size(), items[k]); });
        });
        const auto marked = mark_segments<each>(group, segments, left.cut, count, left.segment,
                                                right.segment, heads, spans);
        unrolled<each>([&](unsigned k) { items[k] = weft::load(staging, thread * each + k); });
        sort_segments(group, items, staging, marked, less);

        // A segment's first pass may read either copy. And if `less` is no order, a pass may leave
        // gaps, which then still hold rows of the input.
        write_staged<each>(group, staging, count, rows, left.cut);
        weft::if_(left.passes + right.passes > 0u,
                  [&] { write_staged<each>(group, staging, count, spare, left.cut); });
    }
};

/// Sorts each segment of up to `most_merged` rows. A longer one keeps its ties in their order.
template <class System, class Rows, class Offsets, class Less>
void sort_on_groups(Rows rows, const sorted_segments<System, Offsets>& segments, const Less& less,
                    std::size_t most_merged) {
    using row = value_of<Rows>;
    using shape = sort_shape<System, row>;
    const std::size_t n = segments.rows.bound();
    // Up to here, the room that a tile keeps for a whole segment costs less than a pass.
    const bool moves_edges = segments.longest <= shape::window * 2 / 5;
    const std::size_t window = shape::window - (moves_edges ? segments.longest : 0),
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
    const shared<std::uint32_t> words{shape::threads + 1};
    for_each_group<System, shape::threads>(
        windows,
        sort_window<System, shape, Rows, decltype(spare), Offsets, Less>{rows, spare, less,
                                                                         segments, edges.view()},
        shared<row>{shape::window}, words, words);

    merge_pass<System> pass{edges.view(), cuts.view(), passes};
    const auto run = [&]<class From, class To>(const From& from, const To& to) {
        using cut = cut_at_sample<System, shape, From, Less>;
        for_each_group<System, cut::threads>(
            divide_up(n, std::size_t{shape::stride} * cut::threads), cut{pass, from, less});
        for_each_group<System, shape::threads>(
            windows, merge_window<System, shape, From, To, Less>{pass, from, to, less},
            shared<row>{shape::threads * shape::merge_items}, shared<four_way_tile>{2});
    };
    for (; pass.passes_left > 0; --pass.passes_left)
        pass.passes_left % 2 == 1 ? run(spare, rows) : run(rows, spare);
}

} // namespace weft::detail
