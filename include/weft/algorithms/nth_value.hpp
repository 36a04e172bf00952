#pragma once

#include <weft/algorithms/detail/pure_order.hpp>
#include <weft/algorithms/detail/select.hpp>
#include <weft/parallel.hpp>

#include <cstddef>
#include <functional>

namespace weft {
namespace detail {

struct second_operand {
    template <class T>
    WEFT_HD T operator()(const T&, const T& second) const {
        return second;
    }
};

} // namespace detail

/// Returns the element that a stable sort would put at `k`, which is below `n`. It reads the input
/// about once, and does not change it.
template <class System, iterator_on<System> In, class Less = std::less<>>
detail::value_of<In> nth_value(In first, size_on<System> n, std::size_t k, Less less = {}) {
    using value = detail::value_of<In>;
    detail::require_room("nth_value", "the input", first, n.bound());
    const std::size_t size = n.get();
    if (k >= size)
        throw invalid_argument(
            detail::message("nth_value: k is ", k, ", but there are ", size, " elements"));
    const In found =
        first + static_cast<std::ptrdiff_t>(detail::selection::nth_position<System>(
                    "nth_value", first, size, k, detail::pure_order<System, value>(less)));
    if constexpr (host_system<System>)
        return found[0];
    else
        return parallel<System>::reduce(found, 1, detail::skipped<value>(),
                                        detail::second_operand{});
}

} // namespace weft
