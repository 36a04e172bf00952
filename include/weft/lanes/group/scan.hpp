// Cooperative reductions and scans of one value, or of blocked items, in each thread.
//
// Only the first `count` elements take part, and all threads must agree on that number. Operands
// stay in order, and the operator sees no other element.
#pragma once

#include <weft/core/config.hpp>
#include <weft/lanes/control.hpp>
#include <weft/lanes/functional.hpp>
#include <weft/lanes/group/group.hpp>
#include <weft/lanes/group/tiles.hpp>
#include <weft/lanes/math.hpp>

#include <array>
#include <concepts>
#include <cstddef>
#include <functional>
#include <type_traits>

namespace weft {
namespace detail {

template <class Lanes, class Op>
WEFT_HD inline Lanes fold(const Op& op, const Lanes& a, const Lanes& b) {
    static_assert(!std::same_as<Lanes, lane<bool, Lanes>> || !is_operator<Op, bool, std::plus<>>,
                  "a fold keeps the type of its items: to count, weft::cast them to an integer");
    if constexpr (std::is_void_v<engine_of<Lanes>>)
        return combine(op, a, b);
    else
        return convert_numbers<Lanes>(call_on_lanes(op, a, b));
}

template <class Lanes>
struct folds {
    Lanes before; ///< Of the earlier threads; it means nothing in the first.
    Lanes total;
};

/// Up to this many subgroups, each thread folds their totals, which saves a barrier. A GPU's usual
/// groups have no more.
inline constexpr unsigned few_subgroups = 16;

/// Folds the `x` of the first `busy` threads: within subgroups by shuffles (Kogge-Stone), and then
/// the subgroups' totals in shared memory.
template <class Group, class Lanes, class Op>
WEFT_HD inline folds<Lanes> fold_threads(Group group, Lanes x, const Op& op,
                                         const count_in<Group>& busy) {
    const unsigned width = group.subgroup_size();
    const auto thread = group.thread(), lane = group.lane(), subgroup = group.subgroup();
    const auto is_busy = thread < busy;
    for (unsigned step = 1; step < width; step *= 2) {
        const Lanes earlier = group.shuffle(x, lane - step);
        weft::if_(is_busy && lane >= step, [&] { x = fold(op, earlier, x); });
    }
    Lanes before = group.shuffle(x, lane - 1u);

    const auto totals = group.template scratch<plain_t<Lanes>>();
    weft::if_(thread == weft::min(thread | (width - 1), weft::max(busy, 1u) - 1u),
              [&] { weft::store(totals, subgroup, x); });
    group.barrier();

    const auto last = (weft::max(busy, 1u) - 1u) / width;
    Lanes total = weft::load(totals, 0u), earlier = total;
    if (totals.size() <= few_subgroups) {
        for (unsigned k = 1; k < totals.size(); ++k) {
            earlier = weft::select(subgroup == k, total, earlier);
            weft::if_(last >= k, [&] { total = fold(op, total, weft::load(totals, k)); });
        }
    } else {
        count_in<Group> k = 1u;
        Lanes through = total;
        weft::while_([&] { return thread == 0u && k <= last; },
                     [&] {
                         through = fold(op, through, weft::load(totals, k));
                         weft::store(totals, k++, through);
                     });
        group.barrier();
        total = weft::load(totals, last);
        earlier = weft::load(totals, weft::max(subgroup, 1u) - 1u);
    }
    weft::if_(is_busy && subgroup > 0u, [&] {
        weft::if_(
            lane == 0u, [&] { before = earlier; }, [&] { before = fold(op, earlier, before); });
    });
    return {before, total};
}

/// Calls `f(k)` for each blocked item of this thread that lies within `count`.
template <std::size_t Items, class Group, class F>
WEFT_HD inline void for_own_items(Group group, const count_in<Group>& count, const F& f) {
    const auto first = group.thread() * unsigned{Items};
    unrolled<Items>([&](unsigned k) { weft::if_(first + k < count, [&] { f(k); }); });
}

template <class Group, class Lanes, std::size_t Items, class Op>
WEFT_HD inline folds<Lanes> fold_tile(Group group, const std::array<Lanes, Items>& items,
                                      const Op& op, const count_in<Group>& count) {
    Lanes own = items[0];
    for_own_items<Items>(group, count, [&](unsigned k) {
        if (k > 0) own = fold(op, own, items[k]);
    });
    const auto within = weft::min(count, unsigned{Items} * Group::size());
    return fold_threads(group, own, op, (within + unsigned{Items - 1}) / unsigned{Items});
}

} // namespace detail

namespace cooperative {

/// Returns the fold of the tile to every thread. It means nothing if `count` is 0.
template <class Group, class Lanes, std::size_t Items, class Op>
WEFT_HD inline Lanes reduce(Group group, const std::array<Lanes, Items>& items, const Op& op,
                            const detail::count_in<Group>& count = Items * Group::size()) {
    return detail::fold_tile(group, items, op, count).total;
}

/// Replaces each item by the fold up to it, and returns what `reduce` does.
template <class Group, class Lanes, std::size_t Items, class Op>
WEFT_HD inline Lanes inclusive_scan(Group group, std::array<Lanes, Items>& items, const Op& op,
                                    const detail::count_in<Group>& count = Items * Group::size()) {
    const auto found = detail::fold_tile(group, items, op, count);
    detail::for_own_items<Items>(group, count, [&](unsigned k) {
        if (k > 0)
            items[k] = detail::fold(op, items[k - 1], items[k]);
        else
            weft::if_(group.thread() > 0u,
                      [&] { items[0] = detail::fold(op, found.before, items[0]); });
    });
    return found.total;
}

/// Replaces each item by the fold of `init` and those before it, and returns that of `init` and
/// all.
template <class Group, class Lanes, std::size_t Items, class Init, class Op>
WEFT_HD inline Lanes exclusive_scan(Group group, std::array<Lanes, Items>& items, Init init,
                                    const Op& op,
                                    const detail::count_in<Group>& count = Items * Group::size()) {
    const auto found = detail::fold_tile(group, items, op, count);
    auto total = detail::as_item<Lanes>(init), carry = total;
    detail::for_own_items<Items>(group, count, [&](unsigned k) {
        if (k == 0)
            weft::if_(group.thread() > 0u, [&] { carry = detail::fold(op, carry, found.before); });
        const Lanes item = items[k];
        items[k] = carry;
        if (k + 1 < Items) carry = detail::fold(op, carry, item);
    });
    weft::if_(count > 0u, [&] { total = detail::fold(op, total, found.total); });
    return total;
}

// The same for one value in each thread.

template <class Group, class Value, class Op>
WEFT_HD inline auto reduce(Group group, const Value& x, const Op& op,
                           const detail::count_in<Group>& count = Group::size()) {
    using item = lane<detail::plain_t<Value>, Group>;
    const std::array<item, 1> items{detail::as_item<item>(x)};
    return cooperative::reduce(group, items, op, count);
}

template <class Group, class Lanes, class Op>
WEFT_HD inline Lanes inclusive_scan(Group group, Lanes& x, const Op& op,
                                    const detail::count_in<Group>& count = Group::size()) {
    std::array<Lanes, 1> items{x};
    const Lanes total = cooperative::inclusive_scan(group, items, op, count);
    x = items[0];
    return total;
}

template <class Group, class Lanes, class Init, class Op>
WEFT_HD inline Lanes exclusive_scan(Group group, Lanes& x, Init init, const Op& op,
                                    const detail::count_in<Group>& count = Group::size()) {
    std::array<Lanes, 1> items{x};
    const Lanes total = cooperative::exclusive_scan(group, items, init, op, count);
    x = items[0];
    return total;
}

} // namespace cooperative
} // namespace weft
