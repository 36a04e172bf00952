// A pass of a GPU's merge sort. It merges four runs at a time, so that half as many passes read and
// write the rows as with pairs.
#pragma once

#include <weft/algorithms/detail/merge_tiles.hpp>
#include <weft/algorithms/detail/sort_cuts.hpp>
#include <weft/algorithms/detail/sort_windows.hpp>
#include <weft/groups.hpp>

#include <array>
#include <cstddef>
#include <cstdint>

namespace weft::detail {

/// A stretch of each of four runs. `at` has their bounds in shared memory.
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
        weft::if_(group.thread() < 2u, [&, this] {
            weft::store(tiles, group.thread(), plan(position(group.index()), group.thread()));
        });
        group.barrier();
        number side = 0u;
        weft::while_([&] { return side < 2u; },
                     [&, this] {
                         const lane<four_way_tile, Group> tile = weft::load(tiles, side);
                         weft::if_(tile.at[4] > 0u, [&, this] { merge(group, staging, tile); });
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
        number first = select(is_first, 0u, at[2]), middle = select(is_first, at[1], at[3]),
               last = select(is_first, at[2], at[4]), diagonal = select(is_first, own, own - split);
        number levels = select(at[2] < at[4], 2u, 1u);
        weft::while_([&] { return levels > 0u; },
                     [&] {
                         merge_in_place<items>(group, staging, first, middle, last, diagonal, less);
                         first = 0u, middle = at[2], last = at[4], diagonal = own;
                         levels -= 1u;
                     });
        write_staged<items>(group, staging, at[4], to, tile.out_first);
        group.barrier();
    }
};

} // namespace weft::detail
