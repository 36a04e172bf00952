// Each rank groups its own rows first, so a key leaves a rank at most once, however frequent it is.
#pragma once

#include <weft/algorithms/group_by.hpp>
#include <weft/distributed/communicator.hpp>
#include <weft/distributed/detail/rows.hpp>
#include <weft/distributed/detail/splitters.hpp>
#include <weft/distributed/detail/transfer.hpp>
#include <weft/distributed/share.hpp>

#include <algorithm>
#include <cstddef>
#include <functional>
#include <numeric>

namespace weft {
namespace detail::distribution {

template <class System, class Key, class Folded>
struct grouped_rows {
    rows<System, Key> keys;
    rows<System, Folded> values;

    grouped_rows() = default;

    template <class Keys, class Values, class Op>
    grouped_rows(Keys from_keys, std::size_t n, Values from_values, const Op& op)
        : keys(n), values(n) {
        keys.resize(
            weft::group_by<System>(from_keys, n, from_values, keys.begin(), values.begin(), op));
        values.resize(keys.size());
    }

    /// All rows of a key go to one rank. It has at most one from each.
    transfer by_key_ranges(const share& own) {
        constexpr std::size_t samples_per_rank =
            256; // ranges within a fifth of even, in this middle step
        auto cut = moved_to<System>(splitters<Key>(System{}, own, keys.begin(), own.ranks().size(),
                                                   samples_per_rank, ascending)
                                        .keys);
        positions cuts =
            bounds_of<System, false>(keys.begin(), keys.size(), cut.begin(), cut.size());
        cuts.insert(cuts.begin(), 0);
        cuts.push_back(keys.size());
        return {own.ranks(), cuts};
    }

    void move_by(const transfer& slices) {
        keys = slices.send<System>(keys);
        values = slices.send<System>(values);
    }
};

/// This rank's part of `total`, which is even but that no rank gets more than it has `room` for.
inline std::size_t part_within(const communicator& ranks, std::size_t total, std::size_t room) {
    const positions rooms = of_each_rank(ranks, room);
    positions order(rooms.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {}, [&](std::size_t r) { return rooms[r]; });
    for (std::size_t k = 0;; ++k) {
        const std::size_t part = std::min(rooms[order[k]], total / (order.size() - k));
        if (order[k] == ranks.rank()) return part;
        total -= part;
    }
}

} // namespace detail::distribution

namespace distributed {

/// As `weft::group_by`, over the rows of all ranks. Each gets a stretch of the groups, and returns
/// its size. Those are even, but never more than the rank's `n`, so outputs of `n` have room.
template <class System, iterator_on<System> Keys, iterator_on<System> Values,
          output_on<System> OutKeys, output_on<System> OutValues, class Op>
std::size_t group_by(const communicator& ranks, Keys keys, size_on<System> n, Values values,
                     OutKeys out_keys, OutValues out_values, Op op) {
    using namespace detail::distribution;
    using groups =
        grouped_rows<System, detail::value_of<Keys>, detail::accumulator<Values, OutValues>>;
    if (ranks.is_alone()) return weft::group_by<System>(keys, n, values, out_keys, out_values, op);
    return ranks.together([&] {
        groups own(keys, n.get(), values, op);
        const share partial(ranks, own.keys.size());
        if (partial.total() == 0) return std::size_t{0};
        own.move_by(own.by_key_ranges(partial));
        own = groups(own.keys.begin(), own.keys.size(), own.values.begin(), op);

        const share found(ranks, own.keys.size());
        const share wanted(ranks, part_within(ranks, found.total(), n.get()));
        own.move_by(transfer::between(found, wanted));
        parallel<System>::transform(own.keys.begin(), wanted.size(), out_keys, std::identity{});
        parallel<System>::transform(own.values.begin(), wanted.size(), out_values, std::identity{});
        return wanted.size();
    });
}

} // namespace distributed
} // namespace weft
