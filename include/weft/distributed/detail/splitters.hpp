// Cuts the ranks' sorted keys into even stretches of their merged order, by regular sampling (Shi
// and Schaeffer, 1992).
#pragma once

#include <weft/algorithms/binary_search.hpp>
#include <weft/algorithms/detail/key_order.hpp>
#include <weft/algorithms/gather.hpp>
#include <weft/distributed/detail/rows.hpp>
#include <weft/distributed/detail/transfer.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <vector>

namespace weft::detail::distribution {

/// A splitter is off by less than one step of the sample on each rank. With this many times the
/// ranks in samples for each stretch, no stretch is more than 3% off, whatever the keys.
inline constexpr std::size_t oversampling = 64;

/// For each needle, how many of the sorted keys go before it; with `Upper`, or tie with it.
template <class System, bool Upper, class Keys, class Needles, sort_order Order = ascending_t>
positions bounds_of(Keys keys, std::size_t n, Needles needles, std::size_t m, Order order = {}) {
    allocation<System, std::size_t> found(m);
    if constexpr (Upper)
        weft::upper_bound<System>(keys, n, needles, m, found.begin(), order);
    else
        weft::lower_bound<System>(keys, n, needles, m, found.begin(), order);
    return to_vector(found);
}

/// Copies of some keys, on every rank's host.
template <class System, class Keys>
rows<plain_host, value_of<Keys>> published(const transfer& to_all, Keys keys,
                                           const positions& which) {
    const allocation<System, std::size_t> map(which);
    rows<System, value_of<Keys>> picked(which.size());
    weft::gather<System>(map.begin(), map.size(), keys, picked.begin());
    return to_all.send<plain_host>(moved_to<plain_host>(picked));
}

enum class ties : std::uint8_t { may_part, stay_together };

/// Where each rank's stretch starts among this rank's `n` sorted keys, and then `n`. Ties are in
/// the order of their ranks, so a key that fills half of the array is cut like any others.
template <class System, class Keys, sort_order Order>
positions even_cuts(const communicator& ranks, Keys keys, std::size_t n, Order order, ties rule) {
    const std::size_t parts = ranks.size(),
                      step = std::max<std::size_t>(
                          sum_over(ranks, n) / (parts * parts * oversampling), 1);
    positions sampled;
    for (std::size_t i = step - 1; i < n; i += step)
        sampled.push_back(i);
    const transfer to_all = transfer::to_all(ranks, sampled.size());
    auto sample = published<System>(to_all, keys, sampled);
    positions cuts(parts + 1, n);
    cuts[0] = 0;
    if (sample.size() == 0) return cuts;

    positions ranked(sample.size()), chosen;
    std::iota(ranked.begin(), ranked.end(), 0);
    std::ranges::stable_sort(ranked, key_order<Order>{},
                             [&](std::size_t k) { return sample.get(k); });
    for (std::size_t r = 1; r < parts; ++r)
        chosen.push_back(ranked[r * ranked.size() / parts]);
    auto splitters = moved_to<System>(
        copy_of<plain_host>(permutation_iterator(sample.begin(), chosen.data()), chosen.size()));
    const positions lower = bounds_of<System, false>(keys, n, splitters.begin(), parts - 1, order),
                    upper = bounds_of<System, true>(keys, n, splitters.begin(), parts - 1, order),
                    arrivals = to_all.arrivals();
    const std::size_t own = arrivals[ranks.rank()];
    for (std::size_t k = 0; k + 1 < parts; ++k)
        cuts[k + 1] = rule == ties::stay_together || chosen[k] < own ? lower[k]
                      : chosen[k] - own < sampled.size()             ? sampled[chosen[k] - own]
                                                                     : upper[k];
    return cuts;
}

} // namespace weft::detail::distribution
