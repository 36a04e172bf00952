// Looks into an aggregate without its help: counts its members by trying to initialise it, and
// reaches them by a structured binding.
#pragma once

#include <weft/core/config.hpp>

#include <cstddef>
#include <type_traits>
#include <utility>

namespace weft::detail {

/// The most that `with_members` spells out.
inline constexpr std::size_t max_members = 24;

/// An initialiser of any type, which is never evaluated. It tells by `noexcept` whether
/// `Test::holds` for that type.
template <class Test>
struct any_value {
    template <class T>
    operator T() const noexcept(Test::template holds<T>());
};

struct no_test {
    template <class T>
    static constexpr bool holds() {
        return true;
    }
};

template <class Test, std::size_t>
using value_at = any_value<Test>;

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wmissing-braces"
#pragma GCC diagnostic ignored "-Wmissing-field-initializers"
/// Whether `T` takes a value for each `k`, and `Test` holds for what each initialises. An array
/// takes one for each of its elements, unless each value stands in braces.
template <class T, bool Braced, class Test = no_test, std::size_t... k>
constexpr bool takes_values(std::index_sequence<k...>) {
    if constexpr (Braced)
        return requires { T{{value_at<Test, k>()}...}; };
    else if constexpr (!requires { T{value_at<Test, k>()...}; })
        return false;
    else
        return std::is_same_v<Test, no_test> || noexcept(T{value_at<Test, k>()...});
}
#pragma GCC diagnostic pop

/// How many values `T` takes, or `Limit + 1` if that is more.
template <class T, bool Braced, std::size_t Limit, std::size_t Known = 0>
constexpr std::size_t count_values() {
    if constexpr (Known <= Limit && takes_values<T, Braced>(std::make_index_sequence<Known + 1>{}))
        return count_values<T, Braced, Limit, Known + 1>();
    else
        return Known;
}

template <class T>
inline constexpr std::size_t member_count = count_values<T, true, max_members>();

#define WEFT_BIND(count, ...)                                                                      \
    if constexpr (Count == (count)) {                                                              \
        auto& [__VA_ARGS__] = whole;                                                               \
        return visit(__VA_ARGS__);                                                                 \
    }

/// `visit(members...)`, for an aggregate that has `Count` of them.
template <std::size_t Count, class T, class Visit>
WEFT_HD constexpr decltype(auto) with_members(T& whole, Visit visit) {
    WEFT_BIND(1, a)
    WEFT_BIND(2, a, b)
    WEFT_BIND(3, a, b, c)
    WEFT_BIND(4, a, b, c, d)
    WEFT_BIND(5, a, b, c, d, e)
    WEFT_BIND(6, a, b, c, d, e, f)
    WEFT_BIND(7, a, b, c, d, e, f, g)
    WEFT_BIND(8, a, b, c, d, e, f, g, h)
    WEFT_BIND(9, a, b, c, d, e, f, g, h, i)
    WEFT_BIND(10, a, b, c, d, e, f, g, h, i, j)
    WEFT_BIND(11, a, b, c, d, e, f, g, h, i, j, k)
    WEFT_BIND(12, a, b, c, d, e, f, g, h, i, j, k, l)
    WEFT_BIND(13, a, b, c, d, e, f, g, h, i, j, k, l, m)
    WEFT_BIND(14, a, b, c, d, e, f, g, h, i, j, k, l, m, n)
    WEFT_BIND(15, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o)
    WEFT_BIND(16, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p)
    WEFT_BIND(17, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q)
    WEFT_BIND(18, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r)
    WEFT_BIND(19, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s)
    WEFT_BIND(20, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t)
    WEFT_BIND(21, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t, u)
    WEFT_BIND(22, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t, u, v)
    WEFT_BIND(23, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t, u, v, w)
    WEFT_BIND(24, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t, u, v, w, x)
}

#undef WEFT_BIND

} // namespace weft::detail
