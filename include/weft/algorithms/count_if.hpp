#pragma once

#include <weft/dispatch/predicates.hpp>
#include <weft/parallel.hpp>

#include <cstddef>
#include <functional>

namespace weft {
namespace detail {

WEFT_NAME_CALL(count_if);

template <class System, class In, class Pred, class Slot>
auto count_satisfying(In first, size_on<System> n, Pred& pred, Slot slot) {
    auto call = counting<System, count_if_call>(slot, n.bound());
    n = call.reads(first, n);
    const auto flags = weft::make_transform_iterator(first, answering<true, value_of<In>>(pred));
    return call.run([&](pointer<System, std::size_t> count) {
        parallel<System>::reduce(flags, n, std::size_t{0}, std::plus<>{}, count.begin());
    });
}

} // namespace detail

/// How many elements satisfy `pred`.
template <class System, iterator_on<System> In, class Pred>
std::size_t count_if(In first, size_on<System> n, Pred pred) {
    return detail::count_satisfying(first, n, pred, detail::no_slot{});
}

/// Leaves the count in `slot`, and returns it as a size without waiting.
template <class System, iterator_on<System> In, class Pred>
size_on<System> count_if(In first, size_on<System> n, Pred pred, count_slot<System> slot) {
    return detail::count_satisfying(first, n, pred, slot);
}

} // namespace weft
