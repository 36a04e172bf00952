// The bit counts of <bit>, on scalars and lanes. They count within the operand's own width, take
// signed integers as their bits, and return `int`.
#pragma once

#include <weft/core/config.hpp>
#include <weft/lanes/operations.hpp>
#include <weft/lanes/operators.hpp>
#include <weft/lanes/varying.hpp>

#include <concepts>
#include <type_traits>

namespace weft {
namespace detail {

template <class U>
concept integer_operand = std::integral<plain_t<U>> && !std::same_as<plain_t<U>, bool>;

template <class U>
using unsigned_of = std::make_unsigned_t<plain_t<U>>;

} // namespace detail

template <detail::integer_operand U>
WEFT_HD inline lane<int, U> popcount(U x) {
    return detail::apply_as<detail::unsigned_of<U>>(detail::op::popcount{}, x);
}

/// The zeros above the highest one; the width, for zero.
template <detail::integer_operand U>
WEFT_HD inline lane<int, U> countl_zero(U x) {
    return detail::apply_as<detail::unsigned_of<U>>(detail::op::countl_zero{}, x);
}

/// The zeros below the lowest one; the width, for zero.
template <detail::integer_operand U>
WEFT_HD inline lane<int, U> countr_zero(U x) {
    return detail::apply_as<detail::unsigned_of<U>>(detail::op::countr_zero{}, x);
}

/// The position of the highest one, counted from 1; 0 for zero.
template <detail::integer_operand U>
WEFT_HD inline lane<int, U> bit_width(U x) {
    return 8 * int{sizeof(detail::plain_t<U>)} - weft::countl_zero(x);
}

} // namespace weft
