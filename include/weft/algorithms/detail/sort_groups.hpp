// A GPU's stable merge sort of segments, on the windows of sort_windows.hpp.
//
// Passes go back and forth between the rows and a spare copy. Each segment takes part in as many
// of the last passes as it needs, so all end in the rows.
#pragma once

#include <weft/algorithms/detail/merge_cuts.hpp>
#include <weft/algorithms/detail/merge_tiles.hpp>
#include <weft/algorithms/detail/sort_windows.hpp>
#include <weft/algorithms/detail/temporary_columns.hpp>
#include <weft/core/divide_up.hpp>
#include <weft/groups.hpp>
#include <weft/parallel.hpp>

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>

namespace weft::detail {

template <class System, class Rows, class Spare, class Offsets, class Less, unsigned Items>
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
        const number thread = group.thread();
        const window_edge<position> left = weft::load(edges, group.index()),
                                    right = weft::load(edges, group.index() + 1u);
        const position first = left.cut, last = right.cut;
        const number count = cast<std::uint32_t>(last - first);

        stage_stretches<Items>(group, staging, rows, rows,
                               merge_stretches<Group>{first, first, count, number(0u)});
        const auto marked = mark_segments<Items>(group, segments, first, count, left.segment,
                                                 right.segment, heads, spans);
        auto items = blank_items<lane<typename Staging::value_type, Group>, Items>();
        unrolled<Items>([&](unsigned k) { items[k] = weft::load(staging, thread * Items + k); });
        sort_segments(group, items, staging, marked, less);

        // The run of a segment with an odd number of passes goes to the spare rows.
        const auto within = [&](const position& row) {
            return cast<std::uint32_t>(weft::clamp(row, first, last) - first);
        };
        const number low = select(left.passes % 2u == 1u, within(left.end), 0u),
                     high = select(right.passes % 2u == 1u, within(right.begin), count);
        weft::if_(
            low == 0u && high == count,
            [&] { write_staged<Items>(group, staging, count, rows, first); },
            [&] {
                cooperative::for_each_index(group, count, [&](const number& i) {
                    const auto row = weft::load(staging, i);
                    weft::if_(
                        low <= i && i < high, [&] { weft::store(rows, first + i, row); },
                        [&] { weft::store(spare, first + i, row); });
                });
            });
    }
};

/// What one group merges in a pass: `count` rows, of which those of the left run end at `a_last`.
template <class U>
struct merge_task {
    U out_first, count, a_first, b_first;
};

template <class System>
struct merge_plan {
    pointer<System, const window_edge<std::size_t>> edges;
    pointer<System, merge_task<std::size_t>> tasks;
    pointer<System, std::size_t> a_lasts;
    std::size_t window, tile;
    std::uint32_t slots; ///< The tasks of a window.
    std::uint32_t passes_left;
};

/// The first slots of a window merge the segment that ends in it, and the last the one that goes on
/// to the next. So the slot before a task always has the rows before it.
template <class System, class From, class Less>
struct plan_merge {
    merge_plan<System> plan;
    From from;
    Less less;

    template <class Index>
    WEFT_HD void operator()(const Index& slot) const {
        using U = lane<std::size_t, Index>;
        const Index k = slot / plan.slots, own = slot % plan.slots;
        const window_edge<U> left = weft::load(plan.edges, k),
                             right = weft::load(plan.edges, k + 1u);
        const U start = k * plan.window, stop = start + plan.window,
                ahead = start + own * plan.tile, behind = (plan.slots - own) * plan.tile;
        const auto ends_here = left.end <= stop && ahead < left.end;
        const window_edge<U> edge = select(ends_here, left, right);
        const U lowest = weft::max(start, edge.begin);
        const auto back = [&](const U& rows) { return weft::max(stop, lowest + rows) - rows; };
        const U out_first = select(ends_here, ahead, back(behind)),
                out_last = select(ends_here, weft::min(ahead + plan.tile, left.end),
                                  back(behind - plan.tile));

        merge_task<U> task{out_first, U(0u), U(0u), U(0u)};
        weft::if_(edge.passes >= plan.passes_left, [&] {
            const U runs = U(1u) << (edge.passes - plan.passes_left),
                    base = edge.begin / plan.window,
                    pair = (base + ((k - base) & ~(2u * runs - 1u))) * plan.window;
            const U first = weft::max(pair, edge.begin),
                    middle = weft::min(pair + runs * plan.window, edge.end),
                    last = weft::min(pair + 2u * runs * plan.window, edge.end);
            const U taken = cooperative::merge_path(
                [&](const U& i) { return weft::load(from, first + i); }, middle - first,
                [&](const U& i) { return weft::load(from, middle + i); }, last - middle,
                U(out_first - first), less);
            task = {out_first, out_last - out_first, first + taken,
                    middle + (out_first - first - taken)};
            weft::if_(out_first > first,
                      [&] { weft::store(plan.a_lasts, slot - 1u, task.a_first); });
            weft::if_(out_last == last, [&] { weft::store(plan.a_lasts, slot, middle); });
        });
        weft::store(plan.tasks, slot, task);
    }
};

template <class System, class From, class To, class Less, unsigned Items>
struct run_merge {
    using is_trusted = void;
    merge_plan<System> plan;
    From from;
    To to;
    Less less;

    template <class Group, class Staging>
    WEFT_HD void operator()(Group group, Staging staging) const {
        using position = lane<std::size_t, Group>;
        const merge_task<position> task = weft::load(plan.tasks, group.index());
        const position a_last = weft::load(plan.a_lasts, group.index());
        weft::if_(task.count > 0u, [&] {
            // Only a `less` that is no strict weak order needs the bounds.
            const auto a_count = cast<std::uint32_t>(
                weft::min(weft::max(a_last, task.a_first) - task.a_first, task.count));
            const merge_stretches<Group> tile{task.a_first, task.b_first, a_count,
                                              cast<std::uint32_t>(task.count) - a_count};
            merge_tile<Items>(group, staging, from, from, tile, to, task.out_first, less);
        });
    }
};

/// `Threads` sort a window and `MergeThreads` merge a tile, with so many items each.
template <unsigned Threads, unsigned Items, unsigned MergeThreads, unsigned MergeItems = Items>
struct sort_shape {
    static constexpr unsigned threads = Threads, items = Items, window = Threads * Items;
    static constexpr unsigned merge_threads = MergeThreads, merge_items = MergeItems,
                              tile = MergeThreads * MergeItems;
};

/// Sorts each segment of up to `most_merged` rows. It leaves a longer one in sorted runs.
template <class System, class Shape, class Rows, class Offsets, class Less>
void merge_sort_in_shape(Rows rows, const sorted_segments<System, Offsets>& segments,
                         const Less& less, std::size_t most_merged) {
    using row = value_of<Rows>;
    const std::size_t n = segments.rows.bound();
    // Up to here, the room that a tile keeps for a whole segment costs less than a pass.
    const bool moves_edges = segments.longest <= Shape::window / 4;
    const std::size_t window = Shape::window - (moves_edges ? segments.longest : 0),
                      windows = divide_up(n, window);
    const std::size_t crossed =
        std::min(divide_up(std::min(segments.longest, most_merged) - 1, window), windows - 1);
    const auto passes = static_cast<std::uint32_t>(moves_edges ? 0 : std::bit_width(crossed));
    const auto slots =
        static_cast<std::uint32_t>(divide_up(window, Shape::tile) + (segments.count > 1 ? 1 : 0));

    const temporary<System, window_edge<std::size_t>> edges(windows + 1);
    const temporary<System, merge_task<std::size_t>> tasks(passes > 0 ? windows * slots : 0);
    const temporary<System, std::size_t> a_lasts(tasks.size());
    temporary_columns<System, row> spare_rows(passes > 0 ? n : 0);
    const auto spare = spare_rows.begin();
    using spare_type = decltype(spare_rows.begin());

    parallel<System>::for_each(
        edges.size(), find_window_edge<System, Offsets>{segments, edges.view(), window,
                                                        passes > 0 ? most_merged : 0, moves_edges});
    const shared<std::uint32_t> words{Shape::threads + 1};
    for_each_group<System, Shape::threads>(
        windows,
        sort_window<System, Rows, spare_type, Offsets, Less, Shape::items>{rows, spare, less,
                                                                           segments, edges.view()},
        shared<row>{Shape::window}, words, words);

    merge_plan<System> plan{edges.view(), tasks.view(), a_lasts.view(), window,
                            Shape::tile,  slots,        passes};
    const auto pass = [&]<class From, class To>(const From& from, const To& to) {
        parallel<System>::for_each(static_cast<std::uint32_t>(tasks.size()),
                                   plan_merge<System, From, Less>{plan, from, less});
        for_each_group<System, Shape::merge_threads>(
            tasks.size(),
            run_merge<System, From, To, Less, Shape::merge_items>{plan, from, to, less},
            shared<row>{Shape::tile});
    };
    for (; plan.passes_left > 0; --plan.passes_left)
        plan.passes_left % 2 == 1 ? pass(spare, rows) : pass(rows, spare);
}

template <class System, class Rows, class Offsets, class Less>
void sort_on_groups(const Rows& rows, const sorted_segments<System, Offsets>& segments,
                    const Less& less, std::size_t most_merged) {
    using row = value_of<Rows>;
    constexpr unsigned items = merge_items<System, row>;
    using large = sort_shape<traces_functors<System> ? 256 : 512, items, merge_threads>;
    using small = sort_shape<merge_threads, items, merge_threads>;
    if constexpr (traces_functors<System>) {
        const group_limits most = limits_of_groups<System>();
        if (most.threads < large::threads ||
            most.shared_bytes <
                large::window * staged_bytes<System, row> + 8 * (large::threads + 1))
            return merge_sort_in_shape<System, small>(rows, segments, less, most_merged);
    }
    merge_sort_in_shape<System, large>(rows, segments, less, most_merged);
}

} // namespace weft::detail
