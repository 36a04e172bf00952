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

template <unsigned Threads, unsigned Items>
struct set_shape {
    static_assert(Items < 32, "a thread's steps are the bits of one word");
    static constexpr unsigned threads = Threads, items = Items, staged = Threads * Items;
    /// Cuts are `step` apart. A tile may have one element more, and a thread reads one past that.
    static constexpr unsigned step = staged - 2, most = step + 1;
};

/// A tile mostly waits, and takes about as long at any size, so this is the largest that fits 32
/// KB. With `small_set_shape`, a union takes 20% longer on an H200.
template <class System, class Key>
using large_set_shape = set_shape<256, merge_items<System, Key, 124>>;
template <class System, class Key>
using small_set_shape = set_shape<merge_threads, merge_items<System, Key>>;

template <class System, class Shape, class Inputs>
struct cut_sets {
    Inputs in;
    tile_offsets<System> offsets;

    template <class U>
    WEFT_HD void operator()(const U& tile) const {
        offsets.clear(tile);
        in.template find_cut<Shape::step>(tile, to_balanced_path{});
    }
};

template <class System, class Shape, class Inputs, class Out>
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
        using number = count_in<Group>;
        using position = lane<std::size_t, Group>;
        const number own = offsets.take_tile(group);
        const position first = position(own) * +Shape::step, size = in.template size<position>();
        weft::if_(first <= size, [&, this] {
            const number kept = stage_results(group, staging, own);
            const position before =
                offsets.results_before(group, own, kept, [&, this](const number& tile) {
                    return count_alone<Group>(tile);
                });
            // An output that lacks room is an error, so its last tile need not be written.
            weft::if_(before + kept <= room,
                      [&] { write_staged<Shape::items>(group, staging, kept, out, before); });
            weft::if_(size - first < +Shape::step && group.thread() == 0u,
                      [&] { weft::store(total, 0u, before + kept); });
        });
    }

    /// Stores a tile's results at the start of `staging`, and publishes and returns their number.
    /// The barrier that must follow is that of the look-back.
    template <class Group, class Staging>
    WEFT_HD count_in<Group> stage_results(Group group, Staging staging,
                                          const count_in<Group>& index) const {
        using number = count_in<Group>;
        constexpr unsigned each = Shape::items;
        const auto tile = in.template stretches<Group>(index, Shape::most);
        stage_stretches<each>(group, staging, in.a, in.b, tile);
        group.barrier();

        const number last = tile.a_count + tile.b_count;
        const set_steps<number> own = walk_sets<each, Staging, number>(
            staging, tile.a_count, last, weft::min(group.thread() * each, last), in.less);
        const number chosen = kept_of<number>(own.from_a & ~own.from_b, ~own.from_a & own.from_b,
                                              own.from_a & own.from_b);
        number place = weft::popcount(chosen);
        const number count = cooperative::exclusive_scan(group, place, 0u, std::plus<>{});
        weft::if_(group.thread() == 0u, [&] { offsets.publish_count(index, count); });

        // Take the steps again, now for their elements.
        auto items = blank_items<lane<typename Inputs::key, Group>, each>();
        number i = own.start.in_a, j = own.start.in_b;
        unrolled<each>([&](unsigned k) {
            const auto takes_a = (own.from_a & 1u << k) != 0u;
            items[k] = weft::load(staging, weft::select(takes_a, i, j));
            i = weft::select(takes_a, i + 1u, i);
            j = weft::select((own.from_b & 1u << k) != 0u, j + 1u, j);
        });
        group.barrier();
        unrolled<each>([&](unsigned k) {
            weft::if_((chosen & 1u << k) != 0u, [&] { weft::store(staging, place++, items[k]); });
        });
        return count;
    }

    /// The number of a tile's results, by one thread and without shared memory.
    template <class Group>
    WEFT_HD count_in<Group> count_alone(const count_in<Group>& index) const {
        using number = count_in<Group>;
        const auto tile = in.template stretches<Group>(index, Shape::most);
        number i = 0u, j = 0u, pairs = 0u;
        weft::while_([&] { return i < tile.a_count && j < tile.b_count; },
                     [&] {
                         const auto a = in.key_at(in.a, tile.a_first + i),
                                    b = in.key_at(in.b, tile.b_first + j);
                         const lane<bool, Group> b_leads(call_on_lanes(in.less, b, a)),
                             is_pair(!b_leads && !call_on_lanes(in.less, a, b));
                         pairs += is_pair;
                         i += !b_leads;
                         j += either(b_leads, is_pair);
                     });
        return kept_of<number>(tile.a_count - pairs, tile.b_count - pairs, pairs);
    }

    /// The sum of those counts, or masks, whose kind of step is kept.
    template <class U>
    WEFT_HD U kept_of(const U& a_alone, const U& b_alone, const U& pairs) const {
        const U kinds = keeps; // as lanes, so that all operations share one shader
        const auto if_kept = [&](unsigned kind, const U& number) {
            return weft::select((kinds & kind) != 0u, number, 0u);
        };
        return if_kept(only_in_a, a_alone) + if_kept(only_in_b, b_alone) + if_kept(in_both, pairs);
    }
};

template <class System, class Shape, class Inputs, class Out>
void combine_in_shape(Inputs in, unsigned keeps, const Out& out, std::size_t room,
                      pointer<System, std::size_t> total) {
    const std::size_t tiles = (in.n.bound() + in.m.bound()) / Shape::step + 1;
    const temporary<System, std::size_t> cuts(2 * (tiles + 1));
    const temporary<System, std::uint32_t> words(tile_offsets<System>::words_for(tiles));
    in.cuts = cuts.view();
    const tile_offsets<System> offsets(words.view());
    parallel<System>::for_each(tiles + 1, cut_sets<System, Shape, Inputs>{in, offsets});
    for_each_group<System, Shape::threads>(
        tiles, combine_sets<System, Shape, Inputs, Out>{in, offsets, keeps, out, room, total},
        shared<typename Inputs::key>{Shape::staged});
}

template <class System, class Inputs, class Out>
void combine_on_groups(const Inputs& in, unsigned keeps, const Out& out, std::size_t room,
                       pointer<System, std::size_t> total) {
    using key = typename Inputs::key;
    using large = large_set_shape<System, key>;
    if constexpr (traces_functors<System>) {
        const group_limits most = limits_of_groups<System>();
        if (most.threads < large::threads ||
            most.shared_bytes < large::staged * staged_bytes<System, key>)
            return combine_in_shape<System, small_set_shape<System, key>>(in, keeps, out, room,
                                                                          total);
    }
    combine_in_shape<System, large>(in, keeps, out, room, total);
}

} // namespace weft::detail
