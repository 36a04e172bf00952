// A sort across ranks: a sample sort with one level, whose buckets are the ranks.
#pragma once

#include <weft/algorithms/stable_sort.hpp>
#include <weft/distributed/communicator.hpp>
#include <weft/distributed/detail/deal.hpp>
#include <weft/distributed/detail/rows.hpp>
#include <weft/distributed/detail/splitters.hpp>
#include <weft/distributed/detail/transfer.hpp>

#include <algorithm>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace weft {
namespace detail::distribution {

/// Stands for the values of a sort that has none.
struct keys_alone {};

/// No rank's part may be further from an even one, which a sample misses once in 200 times or so.
inline constexpr double most_imbalance = 0.08;

inline bool is_balanced(const share& own, const positions& cuts) {
    std::vector<std::uint64_t> parts(own.ranks().size());
    for (std::size_t r = 0; r < parts.size(); ++r)
        parts[r] = cuts[r + 1] - cuts[r];
    add_up(own.ranks(), parts);
    const double even = static_cast<double>(own.total()) / static_cast<double>(parts.size());
    return std::ranges::all_of(parts, [&](std::uint64_t part) {
        return std::abs(static_cast<double>(part) - even) <= most_imbalance * even;
    });
}

/// Leaves each rank with the rows of its part of the order, as they stood in the input.
template <class System, class Keys, class Values, class Order>
void deal_rows(const share& own, Keys& keys, Values& values, Order order) {
    for (std::size_t step = sample_step(own);; step = std::max<std::size_t>(step / 4, 1)) {
        const splitters<value_of<decltype(keys.begin())>> cut(System{}, own, keys.begin(), step,
                                                              order);
        const deal<System> dealt(own, keys.begin(), cut, order);
        if (step > 1 && !is_balanced(own, dealt.cuts)) continue;

        const transfer slices(own.ranks(), dealt.cuts);
        const auto send = [&]<class Column>(Column& column, Column&) {
            using element = range_value<Column>;
            const temporary<System, element> leaving(column.size());
            dealt.arrange(view_of<System>(column), leaving.view());
            if (slices.size() > column.capacity()) column.resize(0); // so growing copies nothing
            column.resize(slices.size());
            slices.move<System, element>(leaving.view(), view_of<System>(column));
        };
        for_each_column_of(keys, keys, send);
        if constexpr (!std::same_as<Values, keys_alone>) for_each_column_of(values, values, send);
        return;
    }
}

/// Keys and values, each of which is rows or a vector.
template <class System, class Keys, class Values, class Order>
void sort_rows(const communicator& ranks, Keys& keys, Values& values, Order order) {
    constexpr bool has_values = !std::same_as<Values, keys_alone>;
    if constexpr (has_values)
        require_same_size("sort_by_key", "keys", keys.size(), "values", values.size());
    if (const share own(ranks, keys.size()); !ranks.is_alone() && own.total() > 0)
        deal_rows<System>(own, keys, values, order);
    if constexpr (has_values)
        weft::stable_sort_by_key<System>(keys.begin(), keys.size(), values.begin(), order);
    else
        weft::stable_sort<System>(keys.begin(), keys.size(), order);
}

/// An `allocation` on `System` or, on the host systems, a vector.
template <class Range, class System>
concept resizable_on =
    writable_range_on<Range, System> && requires(Range& range) { range.resize(range.capacity()); };

} // namespace detail::distribution

namespace distributed {

/// Sorts the ranks' keys as one array, stably, and resizes `keys` to this rank's stretch of it. The
/// stretches are within 8% of an even share. The two zeros tie, and NaNs come last in either order.
template <class System, detail::distribution::resizable_on<System> Keys,
          sort_order Order = ascending_t>
void sort(const communicator& ranks, Keys& keys, Order order = {}) {
    detail::distribution::keys_alone none;
    ranks.together([&] { detail::distribution::sort_rows<System>(ranks, keys, none, order); });
}

/// As `sort`, and moves each value with its key.
template <class System, detail::distribution::resizable_on<System> Keys,
          detail::distribution::resizable_on<System> Values, sort_order Order = ascending_t>
void sort_by_key(const communicator& ranks, Keys& keys, Values& values, Order order = {}) {
    ranks.together([&] { detail::distribution::sort_rows<System>(ranks, keys, values, order); });
}

} // namespace distributed
} // namespace weft
