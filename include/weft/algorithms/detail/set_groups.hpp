// The set operations on a GPU, in one pass over the inputs.
#pragma once

#include <weft/algorithms/detail/balanced_path.hpp>
#include <weft/algorithms/detail/merge_cuts.hpp>
#include <weft/algorithms/detail/merge_tiles.hpp>
#include <weft/algorithms/detail/tile_offsets.hpp>
#include <weft/groups.hpp>
#include <weft/parallel.hpp>

#include <array>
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

    /// Takes the steps that begin at `Items` diagonals from `diagonal` on, which lies before
    /// `last`. Returns a bit for each item that is kept.
    template <class Staging, class U, class Item>
    WEFT_HD U walk(Staging staging, const U& middle, const U& last, const U& diagonal,
                   std::array<Item, Items>& items) const {
        const cut<U> start =
            along_balanced_path{}([&](const U& k) { return weft::load(staging, k); }, middle,
                                  [&](const U& k) { return weft::load(staging, middle + k); },
                                  last - middle, diagonal, in.less);
        const U end = middle + diagonal + Items;
        U i = start.in_a, j = middle + start.in_b, from_a = 0u, from_b = 0u;
        // The head of a run that has ended is some other element, so it can still be compared.
        Item a = weft::load(staging, weft::min(i, last - 1u)),
             b = weft::load(staging, weft::min(j, last - 1u));
        unrolled<Items>([&](unsigned k) {
            const lane<bool, U> a_leads(call_on_lanes(in.less, a, b)),
                b_leads(call_on_lanes(in.less, b, a));
            const auto has_a = i < middle, has_b = j < last, goes_on = i + j < end;
            const auto takes_a = both(both(goes_on, has_a), !both(has_b, b_leads)),
                       takes_b = both(both(goes_on, has_b), !both(has_a, a_leads));
            items[k] = weft::select(takes_a, a, b);
            from_a = weft::select(takes_a, from_a | 1u << k, from_a);
            from_b = weft::select(takes_b, from_b | 1u << k, from_b);
            i = weft::select(takes_a, i + 1u, i);
            j = weft::select(takes_b, j + 1u, j);
            weft::if_(both(takes_a, i < middle), [&] { a = weft::load(staging, i); });
            weft::if_(both(takes_b, j < last), [&] { b = weft::load(staging, j); });
        });
        const auto if_kept = [&](unsigned kind) { return (keeps & kind) != 0 ? ~0u : 0u; };
        return (from_a & ~from_b & if_kept(only_in_a)) | (~from_a & from_b & if_kept(only_in_b)) |
               (from_a & from_b & if_kept(in_both));
    }

    /// Leaves the results of a tile at the start of `staging`, and returns their number.
    template <class Group, class Staging>
    WEFT_HD count_in<Group> stage_results(Group group, Staging staging,
                                          const count_in<Group>& index) const {
        using number = count_in<Group>;
        const auto tile = in.template stretches<Group>(index, Items * Group::size());
        stage_stretches<Items>(group, staging, in.a, in.b, tile);
        group.barrier();

        const number last = tile.a_count + tile.b_count, diagonal = group.thread() * Items;
        auto items = blank_items<lane<typename Inputs::key, Group>, Items>();
        number chosen = 0u;
        weft::if_(diagonal < last,
                  [&] { chosen = walk(staging, tile.a_count, last, diagonal, items); });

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
        shared<typename Inputs::key>{step + 1});
}

} // namespace weft::detail
