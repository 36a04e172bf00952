// A pass of a GPU's merge sort. It merges four runs at a time, so that half as many passes read and
// write the rows as with pairs.
//
// Exact cuts through four runs take a long search. So they are found by regular sampling (Shi and
// Schaeffer, 1992): every `stride`-th row is a sample, and the cut for an edge between windows lies
// before the sample that a merge of the samples alone would put there. A tile then has at most
// three strides more than a window.
#pragma once

#include <weft/algorithms/detail/merge_tiles.hpp>
#include <weft/algorithms/detail/sort_windows.hpp>
#include <weft/groups.hpp>

#include <array>
#include <cstddef>
#include <cstdint>

namespace weft::detail {

/// The bounds of the four runs that hold window `k` of a segment. The last runs may be empty.
template <class Shape, class U>
WEFT_HD inline std::array<U, 5> runs_around(const window_edge<U>& segment, const U& k,
                                            std::uint32_t passes_left) {
    const U windows = U(1u) << 2u * cast<std::uint32_t>(segment.passes - passes_left),
            base = segment.begin / Shape::window,
            first = base + ((k - base) & ~(4u * windows - 1u));
    auto bounds = blank_items<U, 5>();
    unrolled<5>([&](unsigned j) {
        bounds[j] = weft::min((first + j * windows) * Shape::window, segment.end);
    });
    bounds[0] = weft::max(bounds[0], segment.begin);
    return bounds;
}

template <class System>
struct merge_pass {
    pointer<System, const window_edge<std::size_t>> edges;
    pointer<System, std::size_t> cuts; ///< A position in each run, for each edge.
    std::uint32_t passes_left;
};

/// Ranks one sample among those of the four runs. If it belongs at an edge, it makes the cut.
template <class System, class Shape, class From, class Less>
struct cut_at_sample {
    merge_pass<System> pass;
    From from;
    Less less;

    template <class U>
    WEFT_HD void operator()(const U& sample) const {
        constexpr unsigned stride = Shape::stride, per_window = Shape::window / stride;
        const U row = sample * stride, k = sample / per_window;
        const window_edge<U> left = weft::load(pass.edges, k),
                             right = weft::load(pass.edges, k + 1u),
                             segment = select(row < right.begin, left, right);
        weft::if_(segment.passes >= pass.passes_left && row < segment.end, [&] {
            const std::array<U, 5> runs = runs_around<Shape>(segment, k, pass.passes_left);
            auto cuts = blank_items<U, 4>();
            unrolled<4>([&](unsigned j) { cuts[j] = (runs[j] + (stride - 1)) / stride * stride; });
            const U others = cuts[1] + cuts[2] + cuts[3];
            const U longest = weft::max(runs[1] - runs[0], runs[2] - runs[1]) / stride + 1u;
            advance<stride>(cuts, runs, row, cast<std::uint32_t>(longest));

            const U place = (cuts[0] + cuts[1] + cuts[2] + cuts[3] - others) / stride;
            weft::if_(place % per_window == 0u, [&] {
                unrolled<4>([&](unsigned j) {
                    cuts[j] = weft::max(cuts[j], runs[j] + (stride - 1)) - (stride - 1);
                });
                advance<1>(cuts, runs, row, lane<std::uint32_t, U>(stride - 1));
                unrolled<4>([&](unsigned j) {
                    weft::store(pass.cuts, place / per_window * 4u + j, cuts[j]);
                });
            });
        });
    }

    /// Moves each cut past those of its next `most` rows, `Stride` apart, that go before `row`. The
    /// four binary searches wait for memory together.
    template <unsigned Stride, class U, class Count>
    WEFT_HD void advance(std::array<U, 4>& cuts, const std::array<U, 5>& runs, const U& row,
                         const Count& most) const {
        const auto own = weft::load(from, row);
        U step = U(Stride) << (weft::bit_width(most) - 1);
        const auto probe = [&](unsigned j) {
            const U at = cuts[j] + step - Stride;
            const auto is_inside = at < runs[j + 1], wins_ties = at < row;
            const auto other = weft::load(from, select(is_inside, at, row));
            const auto loses = cast<bool>(
                call_on_lanes(less, select(wins_ties, own, other), select(wins_ties, other, own)));
            cuts[j] += select(is_inside && loses != wins_ties, step, 0u);
        };
        weft::while_([&] { return step >= Stride; },
                     [&] {
                         unrolled<4>(probe);
                         step /= 2u;
                     });
    }
};

/// A stretch of each of four runs. In shared memory, stretch `j` lies from `at[j]` up to `at[j +
/// 1]`.
template <class Position, class Number>
struct four_stretches {
    Position firsts[4], out_first;
    Number at[5];
};

using four_way_tile = four_stretches<std::size_t, std::uint32_t>;

/// Copies the stretches to `staging`. It passes no barrier.
template <std::size_t Items, class Group, class Staging, class From, class Tile>
WEFT_HD inline void stage_four(Group group, Staging staging, const From& from, const Tile& tile) {
    const auto& at = tile.at;
    using row = lane<typename Staging::value_type, Group>;
    constexpr unsigned each = (Items + 3) / 4; // so stretches of one length take one round
    const auto longest =
        weft::max(weft::max(at[1], at[2] - at[1]), weft::max(at[3] - at[2], at[4] - at[3]));
    auto own = group.thread();
    const auto for_rows = [&](const auto& f) {
        unrolled<4>([&](unsigned j) {
            const thread_cursor rows(from, tile.firsts[j] + own);
            const auto left = cast<int>(at[j + 1] - at[j] - own);
            unrolled<each>([&](unsigned k) {
                const unsigned ahead = k * Group::size();
                weft::if_(left > static_cast<int>(ahead),
                          [&] { f(j * each + k, rows, at[j] + own + ahead, ahead); });
            });
        });
    };
    weft::while_([&] { return own < longest; },
                 [&] {
                     auto items = blank_items<row, 4 * each>();
                     for_rows([&](unsigned k, const auto& rows, const auto&, unsigned ahead) {
                         items[k] = as_item<row>(rows.read(ahead));
                     });
                     for_rows([&](unsigned k, const auto&, const auto& place, unsigned) {
                         weft::store(staging, place, items[k]);
                     });
                     own += each * Group::size();
                 });
}

/// A group merges the tiles of one window: that of the segment which ends in it, and that of the
/// one which goes on.
template <class System, class Shape, class From, class To, class Less>
struct merge_window {
    using is_trusted = void;
    merge_pass<System> pass;
    From from;
    To to;
    Less less;

    template <class Group, class Staging, class Tiles>
    WEFT_HD void operator()(Group group, Staging staging, Tiles tiles) const {
        using number = count_in<Group>;
        using position = lane<std::size_t, Group>;
        weft::if_(group.thread() < 2u, [&] {
            weft::store(tiles, group.thread(), plan(position(group.index()), group.thread()));
        });
        group.barrier();
        number side = 0u;
        weft::while_([&] { return side < 2u; },
                     [&] {
                         const lane<four_way_tile, Group> tile = weft::load(tiles, side);
                         weft::if_(tile.at[4] > 0u, [&] { merge(group, staging, tile); });
                         side += 1u;
                     });
    }

    /// Only a `less` that is no strict weak order needs the bounds on the stretches.
    template <class U, class Number>
    WEFT_HD four_stretches<U, Number> plan(const U& k, const Number& side) const {
        constexpr unsigned most = Shape::merge_items * (Shape::threads - 1);
        const window_edge<U> segment = weft::load(pass.edges, k + side);
        const U start = k * Shape::window, stop = start + Shape::window;
        auto cuts = blank_items<U, 8>();
        unrolled<8>([&](unsigned j) { cuts[j] = weft::load(pass.cuts, 4u * k + j); });

        auto tile = skipped<four_stretches<U, Number>>();
        tile.at[0] = tile.at[4] = 0u;
        weft::if_(segment.passes >= pass.passes_left && (side == 1u || segment.end <= stop), [&] {
            const std::array<U, 5> runs = runs_around<Shape>(segment, k, pass.passes_left);
            tile.out_first = runs[0];
            unrolled<4>([&](unsigned j) {
                const U first = weft::clamp(select(start > runs[0], cuts[j], runs[j]), runs[j],
                                            runs[j + 1]),
                        last = weft::clamp(select(stop < runs[4], cuts[4 + j], runs[4]), first,
                                           runs[j + 1]);
                tile.firsts[j] = first;
                tile.out_first += first - runs[j];
                tile.at[j + 1] =
                    tile.at[j] + cast<std::uint32_t>(weft::min(last - first, most - tile.at[j]));
            });
        });
        return tile;
    }

    template <class Group, class Staging, class Tile>
    WEFT_HD void merge(Group group, Staging staging, const Tile& tile) const {
        using number = count_in<Group>;
        constexpr unsigned items = Shape::merge_items;
        stage_four<items>(group, staging, from, tile);
        group.barrier();

        // Some threads merge the first pair, and the others the second. Then all merge the results.
        const auto& at = tile.at;
        const number own = group.thread() * items, split = (at[2] + (items - 1)) / items * items;
        const auto is_first = own < split;
        merge_in_place<items>(group, staging, number(select(is_first, 0u, at[2])),
                              number(select(is_first, at[1], at[3])),
                              number(select(is_first, at[2], at[4])),
                              number(select(is_first, own, own - split)), less);
        merge_in_place<items>(group, staging, at[0], at[2], at[4], own, less);
        write_staged<items>(group, staging, at[4], to, tile.out_first);
        group.barrier();
    }
};

} // namespace weft::detail
