// Merging within a group, along the merge path (Odeh, Green, Mwassi, Shmueli and Birk, 2012). It is
// stable, and `less` sees only elements of the input.
#pragma once

#include <weft/core/config.hpp>
#include <weft/lanes/control.hpp>
#include <weft/lanes/functional.hpp>
#include <weft/lanes/group/group.hpp>
#include <weft/lanes/group/tiles.hpp>
#include <weft/lanes/math.hpp>
#include <weft/lanes/tuples.hpp>

#include <array>
#include <cstddef>
#include <functional>
#include <type_traits>

namespace weft {
namespace cooperative {

/// How many of the first `diagonal` elements of a merge come from `a`. `a(i)` and `b(i)` give the
/// elements of two sorted runs, from any memory. It is one thread's work, so any functor may call
/// it.
template <class A, class B, class U, class Less = std::less<>>
WEFT_HD inline U merge_path(const A& a, const std::type_identity_t<U>& a_count, const B& b,
                            const std::type_identity_t<U>& b_count, const U& diagonal,
                            const Less& less = {}) {
    U low = weft::max(diagonal, b_count) - b_count, high = weft::min(diagonal, a_count);
    weft::while_([&] { return low < high; },
                 [&] {
                     const U middle = low + (high - low) / 2;
                     const auto b_leads =
                         detail::call_on_lanes(less, b(diagonal - 1 - middle), a(middle));
                     high = weft::select(b_leads, middle, high);
                     low = weft::select(b_leads, low, middle + 1);
                 });
    return weft::min(low, high); // `high` is less only past the end of the merge
}

} // namespace cooperative

namespace detail {

/// `&&` and `||` without the short circuit, of which nvcc makes branches and 16-bit flags.
template <class A, class B>
WEFT_HD inline auto both(const A& a, const B& b) {
    return a && b;
}

template <class A, class B>
WEFT_HD inline auto either(const A& a, const B& b) {
    return a || b;
}

/// `Items` elements from `diagonal` on, of the merge of two runs in `staging`: from `first` to
/// `middle`, and from there to `last`, which is not 0.
template <std::size_t Items, class Staging, class U, class Less>
WEFT_HD inline auto merge_from(Staging staging, const U& first, const U& middle, const U& last,
                               U diagonal, const Less& less) {
    diagonal = weft::min(diagonal, last - first);
    const U taken = cooperative::merge_path(
        [&](const U& k) { return weft::load(staging, first + k); }, middle - first,
        [&](const U& k) { return weft::load(staging, middle + k); }, last - middle, diagonal, less);

    // Each step takes one head and reads its successor, with no branch for threads to part at. The
    // head of a run that has ended is some other element, so it can still be compared.
    const auto head = [&](const U& k) { return weft::load(staging, weft::min(k, last - 1u)); };
    U i = first + taken, j = middle + diagonal - taken;
    auto a = head(i), b = head(j);
    auto items = blank_items<decltype(a), Items>();
    unrolled<Items>([&](unsigned k) {
        const lane<bool, U> b_leads(call_on_lanes(less, b, a));
        const auto takes_b = both(j < last, either(i >= middle, b_leads));
        items[k] = weft::select(takes_b, b, a);
        const U successor = weft::select(takes_b, j, i) + 1u;
        i = weft::select(takes_b, i, successor);
        j = weft::select(takes_b, successor, j);
        const auto next = head(successor);
        a = weft::select(takes_b, a, next);
        b = weft::select(takes_b, next, b);
    });
    return items;
}

} // namespace detail

namespace cooperative {

/// Passes a barrier, and returns as blocked items the merge of the two sorted runs with which
/// `staging` begins. Together they are at most a tile.
template <std::size_t Items, class Group, class Staging, class Less = std::less<>>
WEFT_HD inline auto merge(Group group, Staging staging, const detail::count_in<Group>& a_count,
                          const detail::count_in<Group>& b_count, const Less& less = {}) {
    group.barrier();
    auto items = detail::blank_items<lane<typename Staging::value_type, Group>, Items>();
    weft::if_(a_count + b_count > 0u, [&] {
        items = detail::merge_from<Items, Staging, detail::count_in<Group>>(
            staging, 0u, a_count, a_count + b_count, group.thread() * unsigned{Items}, less);
    });
    return items;
}

} // namespace cooperative
} // namespace weft
