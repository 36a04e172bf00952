// The operators of C++ on lane values, with its promotions. `&&` and `||` are in varying.hpp, but
// for one case.
#pragma once

#include <weft/core/config.hpp>
#include <weft/lanes/operations.hpp>
#include <weft/lanes/varying.hpp>

#include <functional>
#include <type_traits>
#include <utility>

namespace weft {

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are operators and types

// `symbol` is `tag`, on operands converted to `type`.
#define WEFT_BINARY(symbol, tag, ...)                                                              \
    template <class A, class B>                                                                    \
        requires detail::any_varying<A, B>                                                         \
    WEFT_HD inline auto operator symbol(A a, B b) {                                                \
        return detail::apply_as<__VA_ARGS__>(tag{}, a, b);                                         \
    }

// The same, with its compound assignment.
#define WEFT_COMPOUND(symbol, tag, ...)                                                            \
    WEFT_BINARY(symbol, tag, __VA_ARGS__)                                                          \
    template <class A, class B>                                                                    \
        requires detail::any_varying<A, B>                                                         \
    WEFT_HD inline A& operator symbol##=(A & a, B b) {                                             \
        static_assert(std::is_convertible_v<decltype(a symbol b), A>,                              \
                      "a variable that takes a lane value must be one: declare it as U or as "     \
                      "weft::lane<T, U>, not as auto or a scalar type");                           \
        return a = a symbol b;                                                                     \
    }

// NOLINTEND(bugprone-macro-parentheses)

WEFT_COMPOUND(+, std::plus<>, detail::promoted<A, B>)
WEFT_COMPOUND(-, std::minus<>, detail::promoted<A, B>)
WEFT_COMPOUND(*, std::multiplies<>, detail::promoted<A, B>)
WEFT_COMPOUND(/, std::divides<>, detail::promoted<A, B>)
WEFT_COMPOUND(%, std::modulus<>, detail::promoted<A, B>)
WEFT_COMPOUND(&, std::bit_and<>, detail::promoted<A, B>)
WEFT_COMPOUND(|, std::bit_or<>, detail::promoted<A, B>)
WEFT_COMPOUND(^, std::bit_xor<>, detail::promoted<A, B>)
WEFT_COMPOUND(<<, detail::op::shift_left, detail::promoted<A>)
WEFT_COMPOUND(>>, detail::op::shift_right, detail::promoted<A>)

WEFT_BINARY(==, std::equal_to<>, detail::promoted<A, B>)
WEFT_BINARY(!=, std::not_equal_to<>, detail::promoted<A, B>)
WEFT_BINARY(<, std::less<>, detail::promoted<A, B>)
WEFT_BINARY(<=, std::less_equal<>, detail::promoted<A, B>)
WEFT_BINARY(>, std::greater<>, detail::promoted<A, B>)
WEFT_BINARY(>=, std::greater_equal<>, detail::promoted<A, B>)

#undef WEFT_COMPOUND
#undef WEFT_BINARY

namespace detail {

/// A number, and recorded lanes that also convert to `bool`. The built-in `&&` would tie with any
/// overload that acts before the right side, so the engine is told afterwards.
template <class Left, class Right>
concept plain_then_recorded =
    !is_varying<Left> && any_varying<Left, std::remove_cvref_t<Right>> &&
    engine_of<Right>::traits.records && std::is_constructible_v<bool, Right>;

template <bool GoesOnIf, class Right>
WEFT_HD inline lane<bool, Right> after_plain(bool left, Right&& right) {
    if (left == GoesOnIf) return right;
    if constexpr (!std::is_lvalue_reference_v<Right>)
        execute<engine_of<Right>>(op::unneeded{}, right.storage());
    return left;
}

} // namespace detail

template <class Left, class Right>
    requires detail::plain_then_recorded<Left, Right>
WEFT_HD inline auto operator&&(Left left, Right&& right) {
    return detail::after_plain<true>(left, std::forward<Right>(right));
}

template <class Left, class Right>
    requires detail::plain_then_recorded<Left, Right>
WEFT_HD inline auto operator||(Left left, Right&& right) {
    return detail::after_plain<false>(left, std::forward<Right>(right));
}

template <class T, class Engine>
WEFT_HD inline auto operator+(const varying<T, Engine>& x) {
    return cast<detail::promoted<T>>(x);
}

template <class T, class Engine>
WEFT_HD inline auto operator-(const varying<T, Engine>& x) {
    return detail::apply_as<detail::promoted<T>>(std::negate<>{}, x);
}

template <class T, class Engine>
WEFT_HD inline auto operator~(const varying<T, Engine>& x) {
    return detail::apply_as<detail::promoted<T>>(std::bit_not<>{}, x);
}

template <class T, class Engine>
WEFT_HD inline auto operator!(const varying<T, Engine>& x) {
    return detail::apply_as<bool>(std::logical_not<>{}, x);
}

template <class T, class Engine>
WEFT_HD inline varying<T, Engine>& operator++(varying<T, Engine>& x) {
    return x += 1;
}

template <class T, class Engine>
WEFT_HD inline varying<T, Engine>& operator--(varying<T, Engine>& x) {
    return x -= 1;
}

template <class T, class Engine>
WEFT_HD inline varying<T, Engine> operator++(varying<T, Engine>& x, int) {
    const varying<T, Engine> before = x;
    ++x;
    return before;
}

template <class T, class Engine>
WEFT_HD inline varying<T, Engine> operator--(varying<T, Engine>& x, int) {
    const varying<T, Engine> before = x;
    --x;
    return before;
}

} // namespace weft
