// Tuples of lane values compare part by part, as tuples of numbers do.
#pragma once

#include <weft/core/config.hpp>
#include <weft/lanes/operations.hpp>
#include <weft/lanes/operators.hpp>
#include <weft/lanes/varying.hpp>

#include <concepts>
#include <cstddef>
#include <tuple>
#include <type_traits>

namespace weft {
namespace detail {

/// `a == b`, of numbers, lanes, or tuples from their part `k` on.
template <std::size_t k = 0, class A, class B>
WEFT_HD inline auto are_equal(const A& a, const B& b) {
    if constexpr (!is_tuple<A>)
        return a == b;
    else if constexpr (k + 1 == std::tuple_size_v<A>)
        return are_equal(std::get<k>(a), std::get<k>(b));
    else
        return are_equal(std::get<k>(a), std::get<k>(b)) && are_equal<k + 1>(a, b);
}

/// `a < b`, likewise. As with `<=>`, a NaN ends the comparison with false.
template <std::size_t k = 0, class A, class B>
WEFT_HD inline auto precedes(const A& a, const B& b) {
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

} // namespace detail

// The signature is that of the standard library's operators, so the constraint decides.
#define WEFT_COMPARE_TUPLES(symbol, ...)                                                           \
    template <class... A, class... B>                                                              \
        requires(sizeof...(A) == sizeof...(B) && !std::is_void_v<detail::engine_of<A..., B...>>)   \
    WEFT_HD inline auto operator symbol(const std::tuple<A...>& a, const std::tuple<B...>& b) {    \
        return __VA_ARGS__;                                                                        \
    }

WEFT_COMPARE_TUPLES(==, detail::are_equal(a, b))
WEFT_COMPARE_TUPLES(!=, !detail::are_equal(a, b))
WEFT_COMPARE_TUPLES(<, detail::precedes(a, b))
WEFT_COMPARE_TUPLES(>, detail::precedes(b, a))
WEFT_COMPARE_TUPLES(<=, detail::precedes(a, b) || detail::are_equal(a, b))
WEFT_COMPARE_TUPLES(>=, detail::precedes(b, a) || detail::are_equal(a, b))

#undef WEFT_COMPARE_TUPLES

} // namespace weft
