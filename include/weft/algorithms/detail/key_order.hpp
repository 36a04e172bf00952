// The order of the radix sorts as a comparison, which all algorithms on ordered keys share.
#pragma once

#include <weft/core/arguments.hpp>
#include <weft/lanes.hpp>

#include <concepts>
#include <cstddef>
#include <functional>
#include <limits>
#include <tuple>
#include <type_traits>

namespace weft::detail {

/// `a < b` by value, also where only one is signed.
WEFT_HOST_CALLS_ALLOWED
template <class A, class B>
WEFT_HD inline auto is_below(const A& a, const B& b) {
    using left = plain_t<A>;
    using right = plain_t<B>;
    if constexpr (!std::integral<left> || !std::integral<right>) {
        return a < b;
    } else {
        using common = decltype(left{} + right{});
        const auto below = cast<common>(a) < cast<common>(b);
        if constexpr (std::is_signed_v<common> || std::is_signed_v<left> == std::is_signed_v<right>)
            return below;
        else if constexpr (std::is_signed_v<left>)
            return a < left{0} || below;
        else
            return b > right{0} && below;
    }
}

/// Whether the floating type `Real` holds every value of `T`.
template <class Real, class T>
concept is_exact_in = std::numeric_limits<T>::digits <= std::numeric_limits<Real>::digits;

/// The sign of what `number` loses when it is rounded to `Real`.
template <class Real, class U>
WEFT_HD inline auto lost_in_rounding([[maybe_unused]] const U& number) {
    using type = plain_t<U>;
    if constexpr (is_exact_in<Real, type>) {
        return 0;
    } else {
        // NOLINTNEXTLINE(bugprone-integer-division): half of a power of two is exact
        constexpr Real end = 2 * static_cast<Real>(std::numeric_limits<type>::max() / 2 + 1);
        const auto rounded = cast<Real>(number);
        const auto back = cast<type>(weft::select(rounded < +end, rounded, Real{0}));
        return weft::select(rounded >= +end || number < back, -1, cast<int>(number > back));
    }
}

/// Whether `a` goes before `b`. The two zeros tie, and in either `Order` NaNs tie and come last.
/// Tuples compare field by field, and other types by their own `<`.
template <sort_order Order>
struct key_order {
    using order = Order;

    template <std::size_t k = 0, class A, class B>
    WEFT_HD auto operator()(const A& a, const B& b) const {
        constexpr bool up = std::same_as<Order, ascending_t>;
        if constexpr (is_tuple<A>) {
            const auto& x = std::get<k>(a);
            const auto& y = std::get<k>(b);
            if constexpr (k + 1 == std::tuple_size_v<A>)
                return (*this)(x, y);
            else
                return (*this)(x, y) || (!(*this)(y, x) && operator()<k + 1>(a, b));
        } else if constexpr (std::floating_point<plain_t<A>> || std::floating_point<plain_t<B>>) {
            using common = std::common_type_t<plain_t<A>, plain_t<B>>;
            const auto x = cast<common>(a), y = cast<common>(b);
            // Both are computed first, so that compilers need no branch.
            const auto is_number = !weft::isnan(x), precedes = !(up ? x >= y : x <= y);
            if constexpr (is_exact_in<common, plain_t<A>> && is_exact_in<common, plain_t<B>>) {
                return is_number && precedes;
            } else {
                const auto lead = lost_in_rounding<common>(b) - lost_in_rounding<common>(a);
                return (is_number && precedes) || (x == y && (up ? lead > 0 : lead < 0));
            }
        } else if constexpr (up) {
            return is_below(a, b);
        } else {
            return is_below(b, a);
        }
    }
};

template <class Less>
inline constexpr bool is_key_order = false;
template <class Order>
inline constexpr bool is_key_order<key_order<Order>> = true;

/// `std::less<T>` and `std::greater<T>` first convert their operands to `T`.
template <class T, sort_order Order>
struct converting_order {
    template <class A, class B>
    WEFT_HD auto operator()(const A& a, const B& b) const {
        return key_order<Order>{}(cast_to<T>{}(a), cast_to<T>{}(b));
    }
};

template <class Less>
struct typed_comparison {
    using operand = void;
};
template <class T>
struct typed_comparison<std::less<T>> {
    using operand = T;
    using order = ascending_t;
};
template <class T>
struct typed_comparison<std::greater<T>> {
    using operand = T;
    using order = descending_t;
};

/// What an algorithm compares `Key`s by, with each other or with `Other`s, given its `less`: a
/// `key_order` for `weft::ascending`, `weft::descending`, `std::less` and `std::greater`, or else
/// the user's own.
template <class Key, class Other = Key, class Less>
constexpr auto order_for(Less less) {
    using typed = typed_comparison<Less>;
    using operand = typename typed::operand;
    if constexpr (sort_order<Less>)
        return key_order<Less>{};
    else if constexpr (one_of<Less, std::less<>, std::ranges::less>)
        return key_order<ascending_t>{};
    else if constexpr (one_of<Less, std::greater<>, std::ranges::greater>)
        return key_order<descending_t>{};
    else if constexpr (has_only_numbers<Key> && std::same_as<operand, Key> &&
                       std::same_as<operand, Other>)
        return key_order<typename typed::order>{};
    else if constexpr (std::is_arithmetic_v<operand>)
        return converting_order<operand, typename typed::order>{};
    else
        return less;
}

} // namespace weft::detail
