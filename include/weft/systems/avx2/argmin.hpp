// The minimum or maximum of values that are zipped with their indices.
#pragma once

#include <weft/core/iterator_traits.hpp>
#include <weft/core/iterators.hpp>
#include <weft/lanes/functional.hpp>
#include <weft/systems/avx2/engine.hpp>
#include <weft/systems/avx2/memory.hpp>
#include <weft/systems/avx2/pack_access.hpp>
#include <weft/systems/host/schedule.hpp>

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <limits>
#include <optional>
#include <tuple>
#include <type_traits>

namespace weft::detail::avx2_impl {

/// An index that wraps at most once in a tile.
template <class T>
concept long_index = std::integral<T> && sizeof(T) >= 4;

template <class Op, class In, class Acc>
inline constexpr bool is_argmin = false;
template <class Op, class Values, long_index Count, lane_number T, long_index Index>
inline constexpr bool
    is_argmin<Op, zip_iterator<Values, counting_iterator<Count>>, std::tuple<T, Index>> =
        is_operator<Op, std::tuple<T, Index>, minimum<>, maximum<>>;

/// The value that any other beats.
template <bool IsMinimum, class T>
constexpr T worst_value() {
    using limits = std::numeric_limits<T>;
    if constexpr (limits::has_infinity)
        return IsMinimum ? limits::infinity() : -limits::infinity();
    else
        return IsMinimum ? limits::max() : limits::min();
}

/// For each lane, the start of the pack with its first least value, or with its last greatest.
template <bool IsMinimum, class T, class Values>
WEFT_AVX2_KERNEL pack<std::uint32_t> best_packs(Values values, std::size_t n) {
    const lane_scope scope;
    pack<T> best = splat(worst_value<IsMinimum, T>());
    pack<std::uint32_t> found = splat(0u), start = splat(0u);
    for (std::size_t i = 0; i < n; i += pack_width) {
        const pack<T> x = read_pack<T>(values, i);
        using wins = std::conditional_t<IsMinimum, std::less<>, std::greater_equal<>>;
        overwrite(found, blend(compute(wins{}, x, best), start, found));
        overwrite(best, compute(std::conditional_t<IsMinimum, op::min, op::max>{}, best, x));
        overwrite(start, compute(std::plus<>{}, start, splat(pack_width)));
    }
    return recast<std::uint32_t>(found);
}

/// The fold of whole packs. Rising indices settle every tie, so the lanes compare only values, and
/// need not keep in order. It gives nothing if the indices wrap, or if there are only NaNs and
/// worst values, which no lane has taken note of.
template <class Acc, class In, class Op>
WEFT_AVX2 std::optional<Acc> argmin_packs(const In& first, std::size_t n, Op& op) {
    using value = std::tuple_element_t<0, Acc>;
    using index = std::tuple_element_t<1, Acc>;
    constexpr bool is_minimum = is_operator<Op, Acc, minimum<>>;
    const auto& [values, indices] = first.parts();
    if (static_cast<index>(at(indices, n - 1)) < static_cast<index>(at(indices, 0)))
        return std::nullopt;

    const spilled starts(best_packs<is_minimum, value>(values, n));
    auto total = static_cast<Acc>(at(first, starts.lanes[0]));
    for (unsigned k = 1; k < pack_width; ++k)
        total = combine(op, total, static_cast<Acc>(at(first, starts.lanes[k] + k)));
    const value best = std::get<0>(total);
    if (weft::isnan(best) || best == worst_value<is_minimum, value>()) return std::nullopt;
    return total;
}

} // namespace weft::detail::avx2_impl
