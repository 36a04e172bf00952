// What the set operations share on every system.
//
// They walk both inputs in steps. A step takes the lesser head, or both if they tie, so the k-th
// copy of a key in one input pairs with its k-th copy in the other. The balanced path (Baxter,
// moderngpu) is the merge path with ties in that order, so a cut may lie within a run of any
// length.
#pragma once

#include <weft/algorithms/detail/merge_cuts.hpp>
#include <weft/algorithms/partition_point.hpp>
#include <weft/lanes.hpp>

namespace weft::detail {

/// A set operation is the sum of the kinds of steps whose element it keeps. Bit `k` stands for the
/// step in which `k` is `takes_a + 2 * takes_b`. Of a pair, the element of `a` is kept.
inline constexpr unsigned only_in_a = 1 << 1, only_in_b = 1 << 2, in_both = 1 << 3;

/// Cuts after `diagonal` elements, or after one more if that would part a pair.
struct along_balanced_path {
    template <class A, class B, class U, class Less>
    WEFT_HD cut<U> operator()(const A& a, const U& n, const B& b, const U& m, const U& diagonal,
                              const Less& less) const {
        cut<U> at = along_merge_path{}(a, n, b, m, diagonal, less);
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

} // namespace weft::detail
