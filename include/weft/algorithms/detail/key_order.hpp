// The order of the radix sorts as a comparison, which all algorithms on ordered keys share.
#pragma once

#include <weft/core/arguments.hpp>
#include <weft/lanes.hpp>

#include <algorithm>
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

/// Their common type, but a `double` where that would be a `float` that rounds the integer.
template <class A, class B, class Common = std::common_type_t<A, B>>
using floating_for =
    std::conditional_t<(std::max(std::numeric_limits<A>::digits, std::numeric_limits<B>::digits) >
                        std::numeric_limits<Common>::digits),
                       std::common_type_t<Common, double>, Common>;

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
            using common = floating_for<plain_t<A>, plain_t<B>>;
            const auto x = cast<common>(a), y = cast<common>(b);
            // Both are computed first, so that compilers need no branch.
            const auto is_number = !weft::isnan(x), precedes = !(up ? x >= y : x <= y);
            return is_number && precedes;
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

/// What an algorithm compares `Key`s by, given its `less` argument: a `key_order` for
/// `weft::ascending`, `weft::descending`, `std::less` and `std::greater`, or else the user's own.
template <class Key, class Less>
constexpr auto order_for(Less less) {
    if constexpr (sort_order<Less>)
        return key_order<Less>{};
    else if constexpr (one_of<Less, std::less<>, std::ranges::less> ||
                       (has_only_numbers<Key> && std::same_as<Less, std::less<Key>>))
        return key_order<ascending_t>{};
    else if constexpr (one_of<Less, std::greater<>, std::ranges::greater> ||
                       (has_only_numbers<Key> && std::same_as<Less, std::greater<Key>>))
        return key_order<descending_t>{};
    else
        return less;
}

} // namespace weft::detail
