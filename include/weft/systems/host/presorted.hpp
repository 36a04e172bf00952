// Keys that are already in order, or in reverse. A radix sort is at its slowest on those, because
// each row waits for the counter that the row before has just changed.
#pragma once

#include <weft/core/config.hpp>
#include <weft/core/iterators.hpp>
#include <weft/core/rows.hpp>
#include <weft/lanes/key_rank.hpp>
#include <weft/systems/host/for_each.hpp>
#include <weft/systems/host/marks.hpp>
#include <weft/systems/host/schedule.hpp>
#include <weft/systems/host/tuning.hpp>

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <tuple>
#include <utility>

namespace weft::detail {

template <class Key>
struct falls {
    using is_lanewise = void;
    key_rank<Key> rank;

    template <class Pair>
    WEFT_HD auto operator()(const Pair& pair) const {
        return rank(std::get<1>(pair)) < rank(std::get<0>(pair));
    }
};

/// Sorts two or more rows if no key falls below the one before, or each does. Returns whether it
/// did.
template <class System, class Key, class Value>
bool settle_if_ordered(rows<Key, Value> data, std::size_t n, key_rank<Key> rank) {
    const bool is_reversed = rank(data.keys[1]) < rank(data.keys[0]);
    const auto holds_in = [&](tile part) {
        tile_marks marks;
        const zip_iterator neighbours(data.keys + part.offset, data.keys + part.offset + 1);
        return mark_tile<falls<Key>>(on<System>{}, neighbours, part.size, {rank}, marks.words) ==
               (is_reversed ? part.size : 0);
    };
    if (!holds_in({0, std::min(n - 1, mark_bits)})) return false;

    const tiling pairs{n - 1, host_tuning::max_tile_size};
    std::atomic<bool> holds = true;
    share_range<System>(pairs.count(), [&](std::size_t k, std::size_t last) {
        for (; k < last && holds; ++k)
            if (!holds_in(pairs[k])) holds = false;
    });
    if (holds && is_reversed)
        share_elements<System>(n / 2, host_tuning::max_tile_size, [&](tile part) {
            for (std::size_t i = part.offset; i < part.end(); ++i) {
                std::swap(data.keys[i], data.keys[n - 1 - i]);
                if constexpr (rows<Key, Value>::has_values)
                    std::swap(data.values[i], data.values[n - 1 - i]);
            }
        });
    return holds;
}

} // namespace weft::detail
