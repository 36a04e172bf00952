// Tuples of lane values compare part by part, as tuples of numbers do.
#pragma once

#include <weft/core/config.hpp>
#include <weft/lanes/operations.hpp>
#include <weft/lanes/operators.hpp>
#include <weft/lanes/structs.hpp>
#include <weft/lanes/varying.hpp>

#include <concepts>
#include <cstddef>
#include <tuple>
#include <type_traits>

namespace weft {
namespace detail {

/// `a == b`, of numbers, lanes, or tuples from their part `k` on.
template <std::size_t k = 0, class A, class B>
WEFT_HD constexpr auto are_equal(const A& a, const B& b) {
    if constexpr (!is_tuple<A>)
        return a == b;
    else if constexpr (k + 1 == std::tuple_size_v<A>)
        return are_equal(std::get<k>(a), std::get<k>(b));
    else
        return are_equal(std::get<k>(a), std::get<k>(b)) && are_equal<k + 1>(a, b);
}

/// `a < b`, likewise. As with `<=>`, a NaN ends the comparison with false.
template <std::size_t k = 0, class A, class B>
WEFT_HD constexpr auto precedes(const A& a, const B& b) {
    if constexpr (!is_tuple<A>)
        return a < b;
    else if constexpr (k + 1 == std::tuple_size_v<A>)
        return precedes(std::get<k>(a), std::get<k>(b));
    else
        return precedes(std::get<k>(a), std::get<k>(b)) ||
               (are_equal(std::get<k>(a), std::get<k>(b)) && precedes<k + 1>(a, b));
}

/// Whether `Pick`, which is `min` or `max`, would take `a` even if it came second.
template <class Pick, class A, class B>
WEFT_HD inline auto beats(const A& a, const B& b) {
    if constexpr (std::same_as<Pick, op::min>)
        return precedes(a, b);
    else
        return precedes(b, a);
}

/// In device code, nvcc 13's `<=>` takes a NaN as equal to any number, and the standard library
/// orders tuples with it. So there weft orders the tuples of floating numbers too.
template <class... Parts>
concept misordered_by_nvcc = (std::is_arithmetic_v<std::remove_cvref_t<Parts>> && ...) &&
                             (std::floating_point<std::remove_cvref_t<Parts>> || ...);

template <class... Parts>
concept has_lanes = !std::is_void_v<engine_of<Parts...>>;

} // namespace detail

// The signature is that of the standard library's operators, so the constraint decides.
#define WEFT_COMPARE_TUPLES(applies, symbol, ...)                                                  \
    template <class... A, class... B>                                                              \
        requires(sizeof...(A) == sizeof...(B) && weft::detail::applies<A..., B...>)                \
    WEFT_HD constexpr auto operator symbol(const std::tuple<A...>& a, const std::tuple<B...>& b) { \
        using namespace weft::detail;                                                              \
        return __VA_ARGS__;                                                                        \
    }

#define WEFT_ORDER_TUPLES(applies)                                                                 \
    WEFT_COMPARE_TUPLES(applies, <, precedes(a, b))                                                \
    WEFT_COMPARE_TUPLES(applies, >, precedes(b, a))                                                \
    WEFT_COMPARE_TUPLES(applies, <=, precedes(a, b) || are_equal(a, b))                            \
    WEFT_COMPARE_TUPLES(applies, >=, precedes(b, a) || are_equal(a, b))

WEFT_COMPARE_TUPLES(has_lanes, ==, are_equal(a, b))
WEFT_COMPARE_TUPLES(has_lanes, !=, !are_equal(a, b))
WEFT_ORDER_TUPLES(has_lanes)

} // namespace weft

#ifdef __CUDA_ARCH__
namespace std { // the only namespace in which a call on such tuples looks
WEFT_ORDER_TUPLES(misordered_by_nvcc)
}
#endif

#undef WEFT_ORDER_TUPLES
#undef WEFT_COMPARE_TUPLES
