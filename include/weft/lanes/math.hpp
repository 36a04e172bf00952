// The maths of <cmath> and <algorithm>, on scalars and lanes. docs/functors.md gives the accuracy.
#pragma once

#include <weft/core/config.hpp>
#include <weft/lanes/elementary.hpp>
#include <weft/lanes/exact_math.hpp>
#include <weft/lanes/varying.hpp>

#include <cmath>

namespace weft {
namespace detail {

#if defined(__x86_64__) && !defined(__CUDA_ARCH__)
template <class Own, class T>
[[gnu::target("fma"), gnu::flatten]] T with_fma(T x) {
    return Own::of(x);
}
#endif

/// An elementary function of a scalar. On a processor that can run packs it has the bits that a
/// pack gives, so that a result does not depend on which of the two an element came in.
template <class Op, class T>
WEFT_HD inline T elementary_of(T x) {
#if defined(__x86_64__) && !defined(__CUDA_ARCH__)
    if constexpr (lane_scalar<T>) {
        if (Op::own::covers(x) && __builtin_cpu_supports("fma"))
            return with_fma<typename Op::own>(x);
    }
#endif
    return Op::library(x);
}

} // namespace detail

// `weft::name` and its tag, which mean `elementary::name`, or else `std::name`.
#define WEFT_ELEMENTARY_FUNCTION(name)                                                             \
    namespace detail::op {                                                                         \
    struct name {                                                                                  \
        using own = elementary::name;                                                              \
        WEFT_HD static auto library(auto x) {                                                      \
            return std::name(x);                                                                   \
        }                                                                                          \
        WEFT_HD auto operator()(auto x) const {                                                    \
            return elementary_of<name>(x);                                                         \
        }                                                                                          \
    };                                                                                             \
    }                                                                                              \
    WEFT_FUNCTION_OF_REALS(name)

WEFT_ELEMENTARY_FUNCTION(exp)
WEFT_ELEMENTARY_FUNCTION(exp2)
WEFT_ELEMENTARY_FUNCTION(log)
WEFT_ELEMENTARY_FUNCTION(log2)
WEFT_ELEMENTARY_FUNCTION(log10)
WEFT_ELEMENTARY_FUNCTION(sin)
WEFT_ELEMENTARY_FUNCTION(cos)
WEFT_ELEMENTARY_FUNCTION(tanh)

WEFT_REAL_FUNCTION(pow)
WEFT_REAL_FUNCTION(tan)
WEFT_REAL_FUNCTION(asin)
WEFT_REAL_FUNCTION(acos)
WEFT_REAL_FUNCTION(atan)
WEFT_REAL_FUNCTION(atan2)
WEFT_REAL_FUNCTION(sinh)
WEFT_REAL_FUNCTION(cosh)

#undef WEFT_ELEMENTARY_FUNCTION
#undef WEFT_REAL_FUNCTION
#undef WEFT_FUNCTION_OF_REALS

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
