// The steps of the set operations.
//
// They walk both inputs in steps. A step takes the lesser head, or both if they tie, so the k-th
// copy of a key in one input pairs with its k-th copy in the other. The balanced path (Baxter,
// moderngpu) is the merge path with ties in that order, so a cut may lie within a run of any
// length.
#pragma once

#include <weft/algorithms/detail/merge_cuts.hpp>
#include <weft/algorithms/partition_point.hpp>
#include <weft/groups.hpp>

namespace weft::detail {

/// A set operation is the sum of the kinds of steps whose element it keeps. Bit `k` stands for the
/// step in which `k` is `takes_a + 2 * takes_b`. Of a pair, the element of `a` is kept.
inline constexpr unsigned only_in_a = 1 << 1, only_in_b = 1 << 2, in_both = 1 << 3;

/// Moves a cut of the merge path to the same diagonal of the balanced path, or to the next if that
/// would part a pair. `b` has `m` elements.
struct to_balanced_path {
    template <class A, class B, class U, class Less>
    WEFT_HD cut<U> operator()(cut<U> at, const A& a, const B& b, const U& m,
                              const Less& less) const {
        const U i = at.in_a, j = at.in_b;

        // The merge path has taken copies of the next key from `a` first. Share those out evenly.
        weft::if_(i > 0u && j < m && !call_on_lanes(less, a(i - 1u), b(j)), [&] {
            const auto& key = b(j);
            const U a_start = partition_near_high<U>(
                0u, i - 1u, [&](const U& k) { return call_on_lanes(less, a(k), key); });
            const U b_start = partition_near_high<U>(
                0u, j, [&](const U& k) { return call_on_lanes(less, b(k), key); });
            const U taken = (i - a_start) + (j - b_start), half = (taken + 1u) >> 1;
            weft::if_(b_start + half > j, [&] {
                at.in_b =
                    weft::partition_point<U>(j + 1u, weft::min(b_start + half, m), [&](const U& k) {
                        return !call_on_lanes(less, key, b(k));
                    });
                at.in_a = a_start + weft::max(half, taken - (at.in_b - b_start));
            });
        });
        return at;
    }
};

/// A thread's steps from `start` on. Bit `k` of a mask says whether step `k` takes from that input.
template <class U>
struct set_steps {
    cut<U> start;
    U from_a, from_b;
};

/// The steps that begin at `Items` diagonals from `diagonal` on. The stretch of `a` ends at
/// `middle` in `staging`, and that of `b` at `last`.
template <unsigned Items, class Staging, class U, class Less>
WEFT_HD inline set_steps<U> walk_sets(Staging staging, const U& middle, const U& last,
                                      const U& diagonal, const Less& less) {
    const auto in_a = [&](const U& k) { return weft::load(staging, k); };
    const auto in_b = [&](const U& k) { return weft::load(staging, middle + k); };
    const U taken = cooperative::merge_path(in_a, middle, in_b, last - middle, diagonal, less);
    const cut<U> start =
        to_balanced_path{}(cut<U>{taken, diagonal - taken}, in_a, in_b, U(last - middle), less);

    // Keeping the elements here would take twice the registers on vulkan.
    const U end = middle + diagonal + Items;
    U i = start.in_a, j = middle + start.in_b, from_a = 0u, from_b = 0u, bit = 1u;
    auto a = weft::load(staging, i), b = weft::load(staging, j);
    weft::while_([&] { return both(i + j < end, both(i < middle, j < last)); },
                 [&] {
                     const lane<bool, U> a_leads(call_on_lanes(less, a, b)),
                         b_leads(call_on_lanes(less, b, a));
                     weft::if_(!b_leads, [&] {
                         from_a |= bit;
                         a = weft::load(staging, ++i);
                     });
                     weft::if_(either(b_leads, !a_leads), [&] {
                         from_b |= bit;
                         b = weft::load(staging, ++j);
                     });
                     bit <<= 1u;
                 });

    // If one stretch has ended, the other has all steps that are left.
    const U left = weft::max(end, i + j) - (i + j);
    from_a |= (bit << weft::min(left, middle - i)) - bit;
    from_b |= (bit << weft::min(left, last - j)) - bit;
    return {{start.in_a, middle + start.in_b}, from_a, from_b};
}

} // namespace weft::detail
