// Small types that exist to be passed to a primitive.
#pragma once

#include <weft/core/error.hpp>
#include <weft/core/systems.hpp>

#include <concepts>
#include <type_traits>
#include <utility>

namespace weft {

/// The grid of a `for_each` on a GPU; zero leaves the choice to weft. Any grid visits each element
/// once. The host systems ignore it.
struct launch {
    unsigned blocks = 0;
    unsigned threads = 0; ///< In each block.
};

/// The indices from `first` up to, but not including, `last`.
template <std::integral Index>
struct index_range {
    Index first{};
    Index last{};

    index_range() = default;
    /// Throws if `Index` cannot hold both.
    constexpr index_range(std::integral auto from, std::integral auto to)
        : first(static_cast<Index>(from)), last(static_cast<Index>(to)) {
        if (std::cmp_not_equal(+first, +from) || std::cmp_not_equal(+last, +to))
            throw invalid_argument(detail::message("index_range: ", from, " to ", to,
                                                   " do not fit in ", detail::type_name<Index>()));
    }
};

template <class A, class B>
index_range(A, B) -> index_range<std::common_type_t<A, B>>;

struct ascending_t {};
struct descending_t {};

/// The direction of a sort, as its last argument.
inline constexpr ascending_t ascending;
inline constexpr descending_t descending;

template <class Order>
concept sort_order = detail::one_of<Order, ascending_t, descending_t>;

} // namespace weft
