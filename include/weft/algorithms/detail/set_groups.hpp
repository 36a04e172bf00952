// The set operations on a GPU, in one pass over the inputs.
#pragma once

#include <weft/algorithms/detail/balanced_path.hpp>
#include <weft/algorithms/detail/merge_cuts.hpp>
#include <weft/algorithms/detail/merge_tiles.hpp>
#include <weft/algorithms/detail/tile_offsets.hpp>
#include <weft/groups.hpp>
#include <weft/parallel.hpp>

#include <cstddef>
#include <cstdint>
#include <functional>

namespace weft::detail {

template <class System, class Inputs>
struct cut_sets {
    Inputs in;
    tile_offsets<System> offsets;
    unsigned step;

    template <class U>
    WEFT_HD void operator()(const U& tile) const {
        offsets.clear(tile);
        in.template find_cut<along_balanced_path>(tile, step);
    }
};

template <class System, unsigned Items, class Inputs, class Out, bool Tickets = true>
struct combine_sets {
    using is_trusted = void;
    Inputs in;
    tile_offsets<System> offsets;
    unsigned keeps;
    Out out;
    std::size_t room;
    pointer<System, std::size_t> total;

    template <class Group, class Staging>
    WEFT_HD void operator()(Group group, Staging staging) const {
        using position = lane<std::size_t, Group>;
        constexpr unsigned step = Items * Group::size() - 1; // a tile may have one element more
        const count_in<Group> own = Tickets ? offsets.take_tile(group) : group.index();
        const position first = position(own) * step, size = in.template size<position>();
        weft::if_(first <= size, [&] {
            count_in<Group> kept = 0u;
            const position before = offsets.results_before(group, own, [&](const auto& tile) {
                return kept = stage_results(group, staging, tile);
            });
            // An output that lacks room is an error, so its last tile need not be written.
            weft::if_(before + kept <= room,
                      [&] { write_staged<Items>(group, staging, kept, out, before); });
            weft::if_(first + step > size && group.thread() == 0u,
                      [&] { weft::store(total, 0u, before + kept); });
        });
    }

    /// Leaves the results of a tile at the start of `staging`, and returns their number.
    template <class Group, class Staging>
    WEFT_HD count_in<Group> stage_results(Group group, Staging staging,
                                          const count_in<Group>& index) const {
        using number = count_in<Group>;
        const auto tile = in.template stretches<Group>(index, Items * Group::size());
        stage_stretches<Items>(group, staging, in.a, in.b, tile);
        group.barrier();

        // A thread takes the steps that begin at its `Items` diagonals.
        const number middle = tile.a_count, last = middle + tile.b_count;
        const number diagonal = weft::min(group.thread() * Items, last);
        const cut<number> start =
            along_balanced_path{}([&](const number& k) { return weft::load(staging, k); }, middle,
                                  [&](const number& k) { return weft::load(staging, middle + k); },
                                  tile.b_count, diagonal, in.less);
        const number end = middle + diagonal + Items;
        number i = start.in_a, j = middle + start.in_b, chosen = 0u;
        auto a = weft::load(staging, i), b = weft::load(staging, j);
        auto items = blank_items<decltype(a), Items>();
        unrolled<Items>([&](unsigned k) {
            const auto has_a = i < middle, has_b = j < last;
            const auto takes_a = has_a && (!has_b || !call_on_lanes(in.less, b, a));
            const auto takes_b = has_b && (!has_a || !call_on_lanes(in.less, a, b));
            const auto is_kept = weft::select(
                takes_a, weft::select(takes_b, (keeps & in_both) != 0, (keeps & only_in_a) != 0),
                takes_b & ((keeps & only_in_b) != 0));
            items[k] = weft::select(takes_a, a, b);
            weft::if_(is_kept & (i + j < end), [&] { chosen |= 1u << k; });
            weft::if_(takes_a, [&] { a = weft::load(staging, ++i); });
            weft::if_(takes_b, [&] { b = weft::load(staging, ++j); });
        });

        number place = weft::popcount(chosen);
        const number count = cooperative::exclusive_scan(group, place, 0u, std::plus<>{});
        unrolled<Items>([&](unsigned k) {
            weft::if_((chosen & 1u << k) != 0u, [&] { weft::store(staging, place++, items[k]); });
        });
        group.barrier();
        return count;
    }
};

template <class System, unsigned Threads, unsigned Items, bool Tickets = true, class Inputs,
          class Out>
void combine_on_groups(Inputs in, unsigned keeps, const Out& out, std::size_t room,
                       pointer<System, std::size_t> total) {
    constexpr unsigned step = Threads * Items - 1;
    const std::size_t tiles = (in.n.bound() + in.m.bound()) / step + 1;
    const temporary<System, std::size_t> cuts(2 * (tiles + 1));
    const temporary<System, std::uint32_t> words(2 * (tiles + 1));
    in.cuts = cuts.view();
    const tile_offsets<System> offsets{words.view()};
    parallel<System>::for_each(tiles + 1, cut_sets<System, Inputs>{in, offsets, step});
    for_each_group<System, Threads>(
        tiles,
        combine_sets<System, Items, Inputs, Out, Tickets>{in, offsets, keeps, out, room, total},
        shared<typename Inputs::key>{step + 2}); // a thread reads one element past its last
}

} // namespace weft::detail
