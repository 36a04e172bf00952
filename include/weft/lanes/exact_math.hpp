// The part of math.hpp whose results are exact or correctly rounded.
#pragma once

#include <weft/core/config.hpp>
#include <weft/lanes/control.hpp>
#include <weft/lanes/operations.hpp>
#include <weft/lanes/operators.hpp>
#include <weft/lanes/tuples.hpp>
#include <weft/lanes/varying.hpp>

#include <cmath>
#include <limits>
#include <type_traits>

namespace weft {
namespace detail {

template <class... Operands>
using common_of = std::common_type_t<plain_t<Operands>...>;

/// The type in which <cmath> would compute on these operands: integers count as `double`.
template <class... Operands>
using real_of = std::common_type_t<
    std::conditional_t<std::is_floating_point_v<plain_t<Operands>>, plain_t<Operands>, double>...>;

/// `Pick` is `min` or `max`.
template <class Pick, class A, class B>
WEFT_HD inline auto pick(Pick, const A& a, const B& b) {
    if constexpr (is_tuple<A>)
        return weft::select(beats<Pick>(b, a), b, a);
    else
        return apply_as<common_of<A, B>>(Pick{}, a, b);
}

} // namespace detail

/// As `std::min`: `a`, unless `b < a`. The operands may differ in type.
template <class A, class B>
WEFT_HD inline auto min(A a, B b) {
    return detail::pick(detail::op::min{}, a, b);
}

/// As `std::max`: `a`, unless `a < b`. The operands may differ in type.
template <class A, class B>
WEFT_HD inline auto max(A a, B b) {
    return detail::pick(detail::op::max{}, a, b);
}

template <detail::operand U, detail::operand Low, detail::operand High>
WEFT_HD inline auto clamp(U x, Low low, High high) {
    return weft::min(weft::max(x, low), high);
}

template <detail::operand U>
WEFT_HD inline auto abs(U x) {
    return detail::apply_as<detail::promoted<U>>(detail::op::abs{}, x);
}

template <detail::operand U>
WEFT_HD inline lane<bool, U> isnan(U x) {
    return x != x;
}

template <detail::operand U>
WEFT_HD inline lane<bool, U> isinf(U x) {
    using real = detail::real_of<U>;
    return weft::abs(cast<real>(x)) == std::numeric_limits<real>::infinity();
}

template <detail::operand U>
WEFT_HD inline lane<bool, U> isfinite(U x) {
    using real = detail::real_of<U>;
    return weft::abs(cast<real>(x)) < std::numeric_limits<real>::infinity();
}

// `weft::name`, which applies its tag. math.hpp uses these two macros too, and undefines them.
#define WEFT_FUNCTION_OF_REALS(name)                                                               \
    template <detail::operand... U>                                                                \
    WEFT_HD inline auto name(U... x) {                                                             \
        return detail::apply_as<detail::real_of<U...>>(detail::op::name{}, x...);                  \
    }

// `weft::name` and its tag, both meaning `std::name`.
#define WEFT_REAL_FUNCTION(name)                                                                   \
    namespace detail::op {                                                                         \
    struct name {                                                                                  \
        WEFT_HD auto operator()(auto... x) const {                                                 \
            return std::name(x...);                                                                \
        }                                                                                          \
    };                                                                                             \
    }                                                                                              \
    WEFT_FUNCTION_OF_REALS(name)

WEFT_REAL_FUNCTION(floor)
WEFT_REAL_FUNCTION(ceil)
WEFT_REAL_FUNCTION(trunc)
WEFT_REAL_FUNCTION(round)
WEFT_REAL_FUNCTION(copysign)
WEFT_REAL_FUNCTION(sqrt)
WEFT_REAL_FUNCTION(fma)

} // namespace weft
