// The maths of <cmath> and <algorithm>, on scalars and lanes. docs/functors.md gives the accuracy.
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

// `weft::name` and its tag, both meaning `std::name`.
#define WEFT_REAL_FUNCTION(name)                                                                   \
    namespace detail::op {                                                                         \
    struct name {                                                                                  \
        WEFT_HD auto operator()(auto... x) const {                                                 \
            return std::name(x...);                                                                \
        }                                                                                          \
    };                                                                                             \
    }                                                                                              \
    template <detail::operand... U>                                                                \
    WEFT_HD inline auto name(U... x) {                                                             \
        return detail::apply_as<detail::real_of<U...>>(detail::op::name{}, x...);                  \
    }

WEFT_REAL_FUNCTION(floor)
WEFT_REAL_FUNCTION(ceil)
WEFT_REAL_FUNCTION(trunc)
WEFT_REAL_FUNCTION(round)
WEFT_REAL_FUNCTION(copysign)
WEFT_REAL_FUNCTION(sqrt)
WEFT_REAL_FUNCTION(fma)
WEFT_REAL_FUNCTION(exp)
WEFT_REAL_FUNCTION(exp2)
WEFT_REAL_FUNCTION(log)
WEFT_REAL_FUNCTION(log2)
WEFT_REAL_FUNCTION(log10)
WEFT_REAL_FUNCTION(pow)
WEFT_REAL_FUNCTION(sin)
WEFT_REAL_FUNCTION(cos)
WEFT_REAL_FUNCTION(tan)
WEFT_REAL_FUNCTION(asin)
WEFT_REAL_FUNCTION(acos)
WEFT_REAL_FUNCTION(atan)
WEFT_REAL_FUNCTION(atan2)
WEFT_REAL_FUNCTION(sinh)
WEFT_REAL_FUNCTION(cosh)
WEFT_REAL_FUNCTION(tanh)

#undef WEFT_REAL_FUNCTION

namespace detail::op {
struct rsqrt {
    template <class T>
    WEFT_HD T operator()(T x) const {
#ifdef __CUDA_ARCH__
        return ::rsqrt(x);
#else
        return 1 / std::sqrt(x);
#endif
    }
};
} // namespace detail::op

/// `1 / sqrt(x)`, which is one instruction on a GPU.
template <detail::operand U>
WEFT_HD inline auto rsqrt(U x) {
    return detail::apply_as<detail::real_of<U>>(detail::op::rsqrt{}, x);
}

} // namespace weft
