#pragma once

#include <weft/dispatch/predicates.hpp>
#include <weft/parallel.hpp>

#include <cstddef>
#include <utility>

namespace weft {
namespace detail {

WEFT_NAME_CALL(remove_if);

/// For objects that no temporary memory can hold. Each may land on an earlier one, so one thread
/// moves them.
template <class It, class Pred>
std::size_t move_kept_forward(It first, std::size_t n, const Pred& pred) {
    It to = first;
    for (It from = first; n-- > 0; ++from) {
        if (detail::holds(pred, static_cast<const value_of<It>&>(*from))) continue;
        if (to != from) *to = std::move(*from);
        ++to;
    }
    return static_cast<std::size_t>(to - first);
}

template <class System, class It, class Pred, class Slot>
auto remove_satisfying(It first, size_on<System> n, const Pred& pred, Slot slot) {
    auto call = counting<System, remove_if_call>(slot, n.bound());
    require_count_apart("remove_if", n, first, n.bound());
    n = call.reads(first, n);
    require_pure<System, value_of<It>>(first, pred);
    auto keeps = answering<false, value_of<It>>(pred);
    const auto own = detail::unwrap(first);
    if constexpr (requires { do_keep_if(on<System>{}, own, for_system(n), keeps, nullptr); }) {
        return call.run([&](auto count) { do_keep_if(on<System>{}, own, n, keeps, count.data()); });
    } else if constexpr (host_system<System> && !can_be_staged<decltype(detail::unwrap(first))>) {
        return call.run([&](auto count) {
            count[0] =
                purely<Pred>([&] { return detail::move_kept_forward(own, n.bound(), pred); });
        });
    } else {
        return compact_in_place<System>(n.bound(), own, [&](auto to) {
            return call.run(
                [&](auto count) { queue_copy_if(first, n, to, n.bound(), keeps, count); });
        });
    }
}

} // namespace detail

/// Moves the elements that do not satisfy `pred` to the front, in order, and returns how many.
/// The elements behind those stay as they were, or moved from. `pred` must not load from the range.
/// On the host, one thread takes all elements unless they are trivially copyable.
template <class System, output_on<System> It, class Pred>
std::size_t remove_if(It first, size_on<System> n, Pred pred) {
    return detail::remove_satisfying(first, n, pred, detail::no_slot{});
}

/// Leaves the count in `slot`, which may be that of `n`, and returns the new size without waiting.
template <class System, output_on<System> It, class Pred>
size_on<System> remove_if(It first, size_on<System> n, Pred pred, count_slot<System> slot) {
    return detail::remove_satisfying(first, n, pred, slot);
}

} // namespace weft
