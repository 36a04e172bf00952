// group_by on the host's threads: each folds stretches of the input into hash tables of its own,
// which leaves few rows to sort. The stretches depend only on the size, and so do floating sums.
#pragma once

#include <weft/algorithms/detail/hash.hpp>
#include <weft/algorithms/detail/stretches.hpp>
#include <weft/core/divide_up.hpp>
#include <weft/parallel.hpp>

#include <algorithm>
#include <atomic>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <utility>
#include <vector>

namespace weft::detail::grouping {

/// Enough stretches to balance the threads, each long enough to pay for its table.
inline constexpr std::size_t host_stretches = 64, shortest_host_stretch = 1 << 14;
/// A sort is faster than a table that has fewer rows for each key, or outgrows a core's cache.
inline constexpr std::size_t rows_per_host_key = 8, most_host_keys = 1 << 15;

/// The first key and the fold of each group of each stretch, or nothing if they are too many.
template <class System, class Folded, class Keys, class Values, class Op>
auto fold_on_threads(Keys keys, std::size_t n, Values values, Op& op) {
    using row = std::pair<value_of<Keys>, Folded>;
    const std::size_t length = std::max(divide_up(n, host_stretches), shortest_host_stretch);
    const std::size_t most = std::min({n, length / rows_per_host_key, most_host_keys});
    std::vector<std::vector<row>> found(divide_up(n, length));
    std::atomic<bool> is_full = false;

    for_each_stretch<System, Op>(n, length, [&](std::size_t k, std::size_t from, std::size_t to) {
        if (is_full) return;
        std::vector<row> rows;
        // A slot has the number of a row, from 1 on. Most are free, since a collision is a branch
        // that cannot be predicted.
        std::vector<std::uint16_t> table(std::bit_ceil(8 * most));
        const probing probes(table.size());
        for (auto i = static_cast<std::ptrdiff_t>(from); std::cmp_less(i, to); ++i) {
            const value_of<Keys> key = keys[i];
            const auto value = static_cast<Folded>(value_of<Values>(values[i]));
            const std::uint32_t hash = hash_key(key);
            std::uint32_t slot = probes.first(hash);
            while (table[slot] != 0 && !ties(rows[table[slot] - 1].first, key))
                slot = probes.next(slot, hash);
            if (table[slot] != 0) {
                Folded& folded = rows[table[slot] - 1].second;
                folded = combine(op, folded, value);
            } else {
                if (rows.size() == most) return is_full.store(true);
                rows.emplace_back(key, value);
                table[slot] = static_cast<std::uint16_t>(rows.size());
            }
        }
        found[k] = std::move(rows);
    });

    std::vector<row> all;
    if (!is_full)
        for (std::vector<row>& rows : found)
            std::move(rows.begin(), rows.end(), std::back_inserter(all));
    return all;
}

} // namespace weft::detail::grouping
