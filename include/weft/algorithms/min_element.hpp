// The positions of extreme elements. Of several that tie, each call gives the first, and with no
// elements it gives 0, which is `n`. In the default order, NaNs are the greatest.
//
// With a slot, a call leaves the position there and returns it as a size, without waiting.
#pragma once

#include <weft/algorithms/detail/extremes.hpp>
#include <weft/parallel.hpp>

#include <concepts>
#include <cstddef>
#include <functional>
#include <type_traits>
#include <utility>

namespace weft {
namespace detail {

WEFT_NAME_CALL(min_element);
WEFT_NAME_CALL(max_element);
WEFT_NAME_CALL(minmax_element);

template <class Name, class System, class In, class Less, class Slot>
auto find_extreme(In first, size_on<System> n, const Less& less, Slot slot) {
    using search = extreme_search<System, std::same_as<Name, max_element_call>>;
    auto call = counting<System, Name>(slot, n.bound());
    n = call.reads(first, n);
    const auto order = order_to_sweep<System>(first, less);
    return call.run(
        [&](auto found) { find_extremes(detail::unwrap(first), n, order, search{found}); });
}

template <class System, class In, class Less, class Slot>
auto find_both_extremes(In first, size_on<System> n, const Less& less, Slot min_slot,
                        Slot max_slot) {
    auto low = counting<System, minmax_element_call>(min_slot, n.bound()),
         high = counting<System, minmax_element_call>(max_slot, n.bound());
    n = high.reads(first, low.reads(first, n));
    const auto order = order_to_sweep<System>(first, less);
    if (n.bound() == 0) return std::pair(low.run([](auto) {}), high.run([](auto) {}));
    std::conditional_t<std::same_as<Slot, no_slot>, std::size_t, size_on<System>> greatest{};
    const auto least = low.run([&](auto to_least) {
        greatest = high.run([&](auto to_greatest) {
            find_extremes(detail::unwrap(first), n, order, extreme_search<System, false>{to_least},
                          extreme_search<System, true>{to_greatest});
        });
    });
    return std::pair(least, greatest);
}

} // namespace detail

template <class System, iterator_on<System> In, detail::not_a_slot<System> Less = std::less<>>
std::size_t min_element(In first, size_on<System> n, Less less = {}) {
    return detail::find_extreme<detail::min_element_call>(first, n, less, detail::no_slot{});
}

template <class System, iterator_on<System> In, class Less>
size_on<System> min_element(In first, size_on<System> n, Less less, count_slot<System> slot) {
    return detail::find_extreme<detail::min_element_call>(first, n, less, slot);
}

template <class System, iterator_on<System> In>
size_on<System> min_element(In first, size_on<System> n, count_slot<System> slot) {
    return weft::min_element<System>(first, n, std::less<>{}, slot);
}

template <class System, iterator_on<System> In, detail::not_a_slot<System> Less = std::less<>>
std::size_t max_element(In first, size_on<System> n, Less less = {}) {
    return detail::find_extreme<detail::max_element_call>(first, n, less, detail::no_slot{});
}

template <class System, iterator_on<System> In, class Less>
size_on<System> max_element(In first, size_on<System> n, Less less, count_slot<System> slot) {
    return detail::find_extreme<detail::max_element_call>(first, n, less, slot);
}

template <class System, iterator_on<System> In>
size_on<System> max_element(In first, size_on<System> n, count_slot<System> slot) {
    return weft::max_element<System>(first, n, std::less<>{}, slot);
}

/// Both positions, in one pass. Unlike `std::minmax_element`, it gives the first greatest.
template <class System, iterator_on<System> In, class Less = std::less<>>
std::pair<std::size_t, std::size_t> minmax_element(In first, size_on<System> n, Less less = {}) {
    return detail::find_both_extremes(first, n, less, detail::no_slot{}, detail::no_slot{});
}

template <class System, iterator_on<System> In, class Less>
std::pair<size_on<System>, size_on<System>> minmax_element(In first, size_on<System> n, Less less,
                                                           count_slot<System> min_slot,
                                                           count_slot<System> max_slot) {
    if (min_slot == max_slot) detail::refuse_overlap("minmax_element");
    return detail::find_both_extremes(first, n, less, min_slot, max_slot);
}

template <class System, iterator_on<System> In>
std::pair<size_on<System>, size_on<System>> minmax_element(In first, size_on<System> n,
                                                           count_slot<System> min_slot,
                                                           count_slot<System> max_slot) {
    return weft::minmax_element<System>(first, n, std::less<>{}, min_slot, max_slot);
}

} // namespace weft
