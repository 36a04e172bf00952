// A sort across ranks: each sorts its keys, they swap slices once, and each merges what it gets.
#pragma once

#include <weft/algorithms/merge.hpp>
#include <weft/algorithms/stable_sort.hpp>
#include <weft/distributed/communicator.hpp>
#include <weft/distributed/detail/rows.hpp>
#include <weft/distributed/detail/splitters.hpp>
#include <weft/distributed/detail/transfer.hpp>

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <utility>

namespace weft {
namespace detail::distribution {

/// Stands for the values of a sort that has none.
struct keys_alone {};

/// Merges each two neighbouring runs, and leaves in `runs` where the merged ones start.
template <class System, class From, class To, class Order>
void merge_runs(positions& runs, const From& from, const To& to, Order order) {
    positions merged{0};
    for (std::size_t k = 0; k + 1 < runs.size(); k += 2) {
        const std::size_t end = runs[std::min(k + 2, runs.size() - 1)], n = runs[k + 1] - runs[k],
                          m = end - runs[k + 1];
        const auto a = static_cast<std::ptrdiff_t>(runs[k]),
                   b = static_cast<std::ptrdiff_t>(runs[k + 1]);
        if constexpr (std::same_as<typename From::second_type, keys_alone>)
            weft::merge<System>(from.first + a, n, from.first + b, m, to.first + a, order);
        else
            weft::merge_by_key<System>(from.first + a, n, from.second + a, from.first + b, m,
                                       from.second + b, to.first + a, to.second + a, order);
        merged.push_back(end);
    }
    runs = std::move(merged);
}

/// Keys and values, each of which is rows or a vector. Merging goes back and forth between those
/// that have left and those that have arrived.
template <class System, class Keys, class Values, class Order>
void sort_rows(const communicator& ranks, Keys& keys, Values& values, Order order) {
    constexpr bool has_values = !std::same_as<Values, keys_alone>;
    const auto begin_of = [](auto& own_keys, auto& own_values) {
        if constexpr (has_values)
            return std::pair(own_keys.begin(), own_values.begin());
        else
            return std::pair(own_keys.begin(), own_values);
    };
    if constexpr (has_values) {
        require_same_size("sort_by_key", "keys", keys.size(), "values", values.size());
        weft::stable_sort_by_key<System>(keys.begin(), keys.size(), values.begin(), order);
    } else {
        weft::stable_sort<System>(keys.begin(), keys.size(), order);
    }
    if (ranks.is_alone()) return;

    const transfer slices(
        ranks, even_cuts<System>(ranks, keys.begin(), keys.size(), order, ties::may_part));
    const auto swap_slices = [&]<class Rows>(Rows& own) {
        if constexpr (std::same_as<Rows, keys_alone>) {
            return own;
        } else {
            auto arrived = slices.send<System>(own);
            own.resize(0);
            own.resize(arrived.size());
            return arrived;
        }
    };
    auto new_keys = swap_slices(keys);
    auto new_values = swap_slices(values);

    positions runs = slices.arrivals();
    runs.erase(std::unique(runs.begin(), runs.end()), runs.end());
    for (;;) {
        merge_runs<System>(runs, begin_of(new_keys, new_values), begin_of(keys, values), order);
        if (runs.size() <= 2) return;
        merge_runs<System>(runs, begin_of(keys, values), begin_of(new_keys, new_values), order);
    }
}

/// An `allocation` on `System` or, on the host systems, a vector.
template <class Range, class System>
concept resizable_on =
    writable_range_on<Range, System> && requires(Range& range) { range.resize(0); };

} // namespace detail::distribution

namespace distributed {

/// Sorts the ranks' keys as one array, stably, and resizes `keys` to this rank's stretch of it. The
/// stretches are within 3% of an even share. The two zeros tie, and NaNs come last in either order.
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
