#pragma once

#include <weft/algorithms/detail/first_hit.hpp>
#include <weft/parallel.hpp>

#include <cstddef>

namespace weft {
namespace detail {

WEFT_NAME_CALL(find_if);

template <class In, class Pred>
struct satisfies {
    using element = value_of<In>;
    static constexpr std::size_t least = 0;
    In first;
    Pred functor;

    template <class Index>
    WEFT_HD auto operator()(const Index& i) const {
        return detail::holds(functor, detail::peek(first, i));
    }
};

template <class System, class In, class Pred, class Slot>
auto find_satisfying(In first, size_on<System> n, Pred& pred, Slot slot) {
    auto call = counting<System, find_if_call>(slot, n.bound());
    n = call.reads(first, n);
    require_pure<System, value_of<In>>(first, pred);
    const satisfies<decltype(detail::unwrap(first)), Pred> test{detail::unwrap(first), pred};
    return call.run([&](auto found) { find_first_hit(n, test, found); });
}

} // namespace detail

/// The position of the first element that satisfies `pred`, or `n`. Later elements may be tested
/// too, but an early hit ends the search early.
template <class System, iterator_on<System> In, class Pred>
std::size_t find_if(In first, size_on<System> n, Pred pred) {
    return detail::find_satisfying(first, n, pred, detail::no_slot{});
}

/// Leaves the position in `slot`, and returns it as a size without waiting.
template <class System, iterator_on<System> In, class Pred>
size_on<System> find_if(In first, size_on<System> n, Pred pred, count_slot<System> slot) {
    return detail::find_satisfying(first, n, pred, slot);
}

} // namespace weft
