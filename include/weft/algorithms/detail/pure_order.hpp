// A comparison may run any number of times, so it must be pure, also in kernels that write.
#pragma once

#include <weft/algorithms/detail/key_order.hpp>
#include <weft/parallel.hpp>

#include <concepts>
#include <utility>

namespace weft::detail {

/// A comparison is pure, so threads may share one whose call operator is not `const`.
template <class Less>
struct called_as_const {
    mutable Less less;

    WEFT_HOST_CALLS_ALLOWED
    template <class A, class B>
    WEFT_HD auto operator()(const A& a, const B& b) const {
        return less(a, b);
    }
};

template <class Less>
struct traced_purely {
    mutable Less less;

    auto operator()(const auto& a, const auto& b) const {
        return purely<Less>([&] { return call_on_lanes(less, a, b); });
    }
};

/// `order_for`, where a `less` of the user's that writes to memory is an error on a GPU. It is
/// called with an `A` and then a `B`. On the host, pass `Less` to `for_each_stretch`.
template <class System, class A, class B = A, class Less>
auto pure_order(Less less) {
    auto order = order_for<A, B>(std::move(less));
    using type = decltype(order);
    if constexpr (is_key_order<type>) {
        return order;
    } else if constexpr (traces_functors<System>) {
        return traced_purely<type>{order};
    } else {
        if constexpr (!host_system<System>)
            purely<Less>([&] { vetting<System>(1).template function<A, B>(order); });
        if constexpr (std::invocable<const type&, const A&, const B&>)
            return order;
        else
            return called_as_const<type>{std::move(order)};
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
