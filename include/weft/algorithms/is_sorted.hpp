#pragma once

#include <weft/algorithms/detail/first_hit.hpp>
#include <weft/parallel.hpp>

#include <cstddef>
#include <functional>

namespace weft {
namespace detail {

WEFT_NAME_CALL(is_sorted);
WEFT_NAME_CALL(is_sorted_until);

template <class In, class Less>
struct falls_at {
    using element = value_of<In>;
    static constexpr std::size_t least = 1;
    In first;
    Less functor;

    template <class Index>
    WEFT_HD auto operator()(const Index& i) const {
        return detail::holds(functor, detail::peek(first, i), detail::peek(first, i - 1u));
    }
};

template <class Name, class System, class In, class Less, class Slot>
auto find_fall(In first, size_on<System> n, Less less, Slot slot) {
    auto call = counting<System, Name>(slot, n.bound());
    n = call.reads(first, n);
    auto order = order_to_sweep<System>(first, less);
    const falls_at<decltype(detail::unwrap(first)), decltype(order)> test{detail::unwrap(first),
                                                                          order};
    return call.run([&](auto found) { find_first_hit(n, test, found); });
}

} // namespace detail

/// Whether no element goes before the one that precedes it. By default NaNs belong at the end.
template <class System, iterator_on<System> In, class Less = std::less<>>
bool is_sorted(In first, size_on<System> n, Less less = {}) {
    return detail::find_fall<detail::is_sorted_call>(first, n, less, detail::no_slot{}) == n.get();
}

/// The position of the first element that is out of order, or `n`.
template <class System, iterator_on<System> In, detail::not_a_slot<System> Less = std::less<>>
std::size_t is_sorted_until(In first, size_on<System> n, Less less = {}) {
    return detail::find_fall<detail::is_sorted_until_call>(first, n, less, detail::no_slot{});
}

/// Leaves the position in `slot`, and returns it as a size without waiting.
template <class System, iterator_on<System> In, class Less>
size_on<System> is_sorted_until(In first, size_on<System> n, Less less, count_slot<System> slot) {
    return detail::find_fall<detail::is_sorted_until_call>(first, n, less, slot);
}

template <class System, iterator_on<System> In>
size_on<System> is_sorted_until(In first, size_on<System> n, count_slot<System> slot) {
    return weft::is_sorted_until<System>(first, n, std::less<>{}, slot);
}

} // namespace weft
