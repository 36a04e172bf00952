// A comparison may run any number of times, so it must be pure, also in kernels that write.
#pragma once

#include <weft/algorithms/detail/key_order.hpp>
#include <weft/parallel.hpp>

#include <utility>

namespace weft::detail {

template <class Less>
struct traced_purely {
    Less less;

    auto operator()(const auto& a, const auto& b) const {
        return purely<Less>([&] { return call_on_lanes(less, a, b); });
    }
};

/// `order_for`, where a `less` of the user's that writes to memory is an error on a GPU. It is
/// called with an `A` and then a `B`. On the host, pass `Less` to `for_each_stretch`.
template <class System, class Key, class A = Key, class B = Key, class Less>
auto pure_order(Less less) {
    auto order = order_for<Key>(std::move(less));
    if constexpr (is_key_order<decltype(order)> || host_system<System>) {
        return order;
    } else if constexpr (traces_functors<System>) {
        return traced_purely<Less>{order};
    } else {
        purely<Less>([&] { vetting<System>(1).template function<A, B>(order); });
        return order;
    }
}

/// The same for the operator of a fold, which `folding` has shown to the system.
template <class System, class Op>
auto pure_operator(const Op& op) {
    if constexpr (traces_functors<System> && !standard_function<Op>)
        return traced_purely<Op>{op};
    else
        return op;
}

} // namespace weft::detail
