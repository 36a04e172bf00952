// Function objects, and what the systems may assume about them.
#pragma once

#include <weft/core/config.hpp>
#include <weft/core/systems.hpp>
#include <weft/lanes/control.hpp>
#include <weft/lanes/math.hpp>
#include <weft/lanes/operators.hpp>
#include <weft/lanes/structs.hpp>
#include <weft/lanes/tuples.hpp>
#include <weft/lanes/varying.hpp>

#include <concepts>
#include <functional>
#include <tuple>
#include <type_traits>
#include <utility>

namespace weft {
namespace detail {

template <class T, class U>
using unless_void = std::conditional_t<std::is_void_v<T>, U, T>;

/// Whether a tuple can have a NaN only in its first part, as that of an argmin. It then beats
/// nothing if it has one.
template <class T>
inline constexpr bool only_first_may_be_nan = false;
template <class First, class... Rest>
inline constexpr bool only_first_may_be_nan<std::tuple<First, Rest...>> =
    lane_scalar<First> && (std::integral<Rest> && ...);

/// `Pick` is `min` or `max`. A NaN gives way to any number, or the result would not be associative.
template <class T, class Pick>
struct extreme {
    template <class A, class B>
    WEFT_HD auto operator()(const A& a, const B& b) const {
        using type = unless_void<T, common_of<A, B>>;
        if constexpr (only_first_may_be_nan<plain_t<B>>)
            return weft::select(!are_equal(a, a) || beats<Pick>(b, a), b, a);
        else if constexpr (is_tuple<A>)
            return weft::select(!are_equal(a, a) || (are_equal(b, b) && beats<Pick>(b, a)), b, a);
        else if constexpr (built_on_lanes<A>)
            return weft::select(beats<Pick>(b, a), b, a);
        else if constexpr (std::is_floating_point_v<type>)
            return weft::select(weft::isnan(a), cast<type>(b), apply_as<type>(Pick{}, a, b));
        else
            return apply_as<type>(Pick{}, a, b);
    }
};

} // namespace detail

/// The smaller of two values, and the first if they tie. It passes over NaNs.
template <class T = void>
struct minimum : detail::extreme<T, detail::op::min> {};

/// The larger of two values, and the first if they tie. It passes over NaNs.
template <class T = void>
struct maximum : detail::extreme<T, detail::op::max> {};

/// Declares a generic lambda lanewise, as `using is_lanewise = void;` declares a struct.
template <class F>
struct lanewise : F {
    using is_lanewise = void;
};

template <class F>
lanewise(F) -> lanewise<F>;

namespace detail {

/// Converts to `T`, and is the identity on a `T`.
template <class T>
struct cast_to {
    using is_lanewise = void;

    WEFT_HOST_CALLS_ALLOWED
    template <class U>
    WEFT_HD auto operator()(const U& x) const {
        if constexpr (is_varying<U>)
            return cast<T>(x);
        else
            return static_cast<T>(x);
    }
};

/// Splits `std::plus<T>` and its like into `std::plus<>` and `T`.
template <class F>
struct family {
    using generic = F;
    using operand_type = void;
};
template <template <class> class F, class T>
    requires one_of<F<T>, std::plus<T>, std::minus<T>, std::multiplies<T>, std::divides<T>,
                    std::modulus<T>, std::negate<T>, std::bit_and<T>, std::bit_or<T>,
                    std::bit_xor<T>, std::bit_not<T>, std::logical_and<T>, std::logical_or<T>,
                    std::logical_not<T>, minimum<T>, maximum<T>>
struct family<F<T>> {
    using generic = F<void>;
    using operand_type = T;
    using is_standard = void;
};

/// A function object whose meaning weft knows: it is pure, total and works on lanes.
template <class F>
concept standard_function = requires { typename family<F>::is_standard; };

template <class F>
concept lanewise_function =
    requires { typename F::is_lanewise; } || std::same_as<F, std::identity> ||
    (standard_function<F> && lane_scalar<unless_void<typename family<F>::operand_type, int>>);

/// `Op` is one of `Generic...`, and computes in `T` without narrowing it.
template <class Op, class T, class... Generic>
concept is_operator = one_of<typename family<Op>::generic, Generic...> &&
                      one_of<typename family<Op>::operand_type, void, T>;

/// Whether operands may change places. For floats `minimum` says which zero or NaN wins, so no.
template <class Op, class T>
concept commutes =
    lane_scalar<T> &&
    (is_operator<Op, T, std::plus<>, std::multiplies<>> ||
     (std::integral<T> &&
      is_operator<Op, T, std::bit_and<>, std::bit_or<>, std::bit_xor<>, minimum<>, maximum<>>));

/// Whether the fold of a stretch is the difference of two running totals.
template <class Op, class T>
concept adds_integers =
    lane_scalar<T> && std::integral<T> && !std::same_as<T, bool> && is_operator<Op, T, std::plus<>>;

/// Calls a lanewise function on lanes. `std::plus<T>` takes only a `T`, so it is taken apart.
WEFT_HOST_CALLS_ALLOWED
template <class F, class... Lanes>
WEFT_HD inline auto call_on_lanes(F& f, Lanes&&... lanes) {
    using parts = family<std::remove_const_t<F>>;
    using operand_type = typename parts::operand_type;
    if constexpr (std::is_void_v<operand_type>) {
        return f(std::forward<Lanes>(lanes)...);
    } else if constexpr (std::is_class_v<operand_type>) {
        static_assert((std::same_as<plain_t<Lanes>, operand_type> && ...));
        return typename parts::generic{}(lanes...);
    } else {
        using result = decltype(f(std::declval<plain_t<Lanes>>()...));
        return cast<result>(typename parts::generic{}(cast<operand_type>(lanes)...));
    }
}

/// `op(a, b)`, narrowed to the accumulator's type as an assignment would narrow it. Sums of
/// integers wrap: a partial sum may overflow where no prefix of a serial loop does.
WEFT_HOST_CALLS_ALLOWED
template <class T, class Op>
WEFT_HD inline T combine(Op& op, const T& a, const T& b) {
    if constexpr (adds_integers<std::remove_const_t<Op>, T>)
        return static_cast<T>(static_cast<std::make_unsigned_t<T>>(a) +
                              static_cast<std::make_unsigned_t<T>>(b));
    else
        return static_cast<T>(op(a, b));
}

} // namespace detail
} // namespace weft
