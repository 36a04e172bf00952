// Sorting by any order.
#pragma once

#include <weft/algorithms/detail/pure_order.hpp>
#include <weft/algorithms/detail/sort_rows.hpp>
#include <weft/parallel.hpp>

#include <functional>
#include <string_view>
#include <utility>

namespace weft {
namespace detail {

template <class System, class Keys, class Values, class Less>
void sort_stably(std::string_view call, const Keys& keys, size_on<System> n, const Values& values,
                 const Less& less) {
    require_rows(call, keys, values, n);
    n = for_system(n);
    if (n.bound() < 2) return;
    if constexpr (!sorts_by_radix<Keys, Less>)
        sort_by_comparison(keys, values, whole_input<System>{{}, 1, 0, n.bound(), n}, less);
    else if constexpr (carried_values<System, Values>)
        sort_by_radix(keys, n, values, typename Less::order{});
    else
        sort_positions(values, n, [&](const auto& positions) {
            sort_by_radix(keys, n, positions, typename Less::order{});
        });
}

} // namespace detail

/// Sorts by `less`, and keeps ties in their order. `less` is a pure strict weak order, or
/// `weft::ascending` or `weft::descending`. With one of those, `std::less` or `std::greater`,
/// numbers and zipped numbers are sorted by radix, and NaNs come last.
template <class System, output_on<System> It, class Less = std::less<>>
void stable_sort(It first, size_on<System> n, Less less = {}) {
    detail::sort_stably("stable_sort", first, n, detail::no_values{},
                        detail::pure_order<System, detail::value_of<It>>(std::move(less)));
}

/// As `stable_sort`, and moves each value with its key. The two must not overlap.
template <class System, output_on<System> Keys, output_on<System> Values, class Less = std::less<>>
void stable_sort_by_key(Keys keys, size_on<System> n, Values values, Less less = {}) {
    detail::sort_stably("stable_sort_by_key", keys, n, values,
                        detail::pure_order<System, detail::value_of<Keys>>(std::move(less)));
}

} // namespace weft
