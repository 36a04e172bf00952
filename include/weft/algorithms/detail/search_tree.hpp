// A GPU's binary searches, through a static B+ tree whose leaves are the sorted keys themselves.
//
// A plain search takes one key from each cache line that it touches. Here each level holds the last
// key of each node of the level below, so a search makes the same probes but finds several in one
// line. All but the lowest levels then stay in the cache, whatever the order of the needles.
#pragma once

#include <weft/algorithms/partition_point.hpp>
#include <weft/groups.hpp>
#include <weft/parallel.hpp>

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>

namespace weft::detail {

/// A node has 2^bits keys: a cache line of 128 bytes. On an H100, half a line takes up to 5%
/// longer.
template <class Key>
inline constexpr unsigned node_bits = sizeof(Key) <= 4   ? 5
                                      : sizeof(Key) <= 8 ? 4
                                                         : 3;

/// Building the tree reads all keys and takes a launch, which fewer needles do not repay.
inline constexpr std::size_t fewest_tree_needles = std::size_t{1} << 17, most_keys_a_needle = 64;

/// A top level of at least 2^5 keys takes a line or more.
inline constexpr unsigned top_level_bits = 5;

template <class System, unsigned Bits, class Sorted>
struct search_tree {
    using key = value_of<Sorted>;

    Sorted sorted;
    size_on<System> n;
    /// The level with each 2^shift-th key begins at `span >> shift`, for shifts up to `top_shift`.
    pointer<System, key> nodes;
    unsigned top_shift;
    std::uint32_t span;

    /// Builds the tree: enters the last key of one leaf in each level that has it.
    template <class U>
    WEFT_HD void operator()(const U& leaf) const {
        const U end = (leaf + 1u) << Bits;
        weft::if_(end <= weft::load(n), [&] {
            const auto last = weft::load(sorted, end - 1u);
            for (unsigned shift = Bits; shift <= top_shift; shift += Bits)
                weft::if_((end & ((1u << shift) - 1)) == 0u,
                          [&] { weft::store(nodes, (span >> shift) + (end >> shift) - 1u, last); });
        });
    }

    /// How many keys pass, in `U`'s lanes.
    template <class U, class Test>
    WEFT_HD lane<std::size_t, U> count_passing(const Test& passes) const {
        using number = lane<std::uint32_t, U>;
        const auto in_leaves = [&](const auto& i) { return passes(weft::load(sorted, i)); };
        const lane<std::size_t, U> wide_size = weft::load(n);
        if (n.bound() > INT32_MAX)
            return weft::partition_point<lane<std::size_t, U>>(0u, wide_size, in_leaves);
        const number size = cast<std::uint32_t>(wide_size);
        if (top_shift == 0) return weft::partition_point<number>(0u, size, in_leaves);

        const auto in_level = [&](unsigned shift) {
            return [&passes, level = nodes, first = span >> shift](const number& i) {
                return passes(weft::load(level, first + i));
            };
        };
        number passed = weft::partition_point<number>(0u, size >> top_shift, in_level(top_shift));
        const auto descend = [&](const number& keys, const auto& passes_at) {
            passed <<= Bits;
            weft::if_(keys > 0u, [&] {
                unrolled<Bits>([&](unsigned k) {
                    const number end = weft::min(passed + (1u << (Bits - 1 - k)), keys);
                    passed = weft::select(passes_at(end - 1u), end, passed);
                });
            });
        };
        for (unsigned shift = top_shift - Bits; shift > 0; shift -= Bits)
            descend(size >> shift, in_level(shift));
        descend(size, in_leaves);
        return passed;
    }
};

template <class Tree, class Before, class Finish>
struct find_in_tree {
    Tree tree;
    Before before;
    Finish finish;

    template <class Needle>
    WEFT_HD auto operator()(const Needle needle) const {
        const auto passes = [&](const auto& key) { return before(key, needle); };
        return finish(needle, tree.template count_passing<Needle>(passes));
    }
};

template <class System, unsigned Bits, class Sorted, class Needles, class Out, class Before,
          class Finish>
void search_through_tree(Sorted sorted, size_on<System> n, Needles needles, size_on<System> m,
                         Out out, const Before& before, const Finish& finish) {
    using tree = search_tree<System, Bits, Sorted>;
    const std::size_t keys = n.bound(), leaves = keys >> Bits;
    unsigned top_shift = 0;
    if (keys <= INT32_MAX && m.bound() >= std::max(fewest_tree_needles, keys / most_keys_a_needle))
        while (keys >> (top_shift + Bits + top_level_bits) != 0)
            top_shift += Bits;
    const auto span = static_cast<std::uint32_t>(top_shift > 0 ? std::bit_ceil(keys) : 0);
    const temporary<System, value_of<Sorted>> nodes(top_shift > 0 ? (span >> Bits) + leaves : 0);
    const tree built{sorted, n, nodes.view(), top_shift, span};
    if (top_shift > 0) parallel<System>::for_each(static_cast<std::uint32_t>(leaves), built);
    parallel<System>::transform(needles, m, out,
                                find_in_tree<tree, Before, Finish>{built, before, finish});
}

} // namespace weft::detail
