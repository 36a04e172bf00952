// Keys that cut those of all ranks into even parts, from a stratified random sample.
#pragma once

#include <weft/algorithms/binary_search.hpp>
#include <weft/algorithms/detail/hash.hpp>
#include <weft/algorithms/gather.hpp>
#include <weft/algorithms/stable_sort.hpp>
#include <weft/distributed/detail/rows.hpp>
#include <weft/distributed/detail/transfer.hpp>

#include <algorithm>
#include <cstddef>
#include <vector>

namespace weft::detail::distribution {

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

/// The first key of each part but the first, with its position in the whole input. Ties are in the
/// order of their positions, so a key that fills half of the array is cut like any others.
template <class Key>
struct splitters {
    rows<plain_host, Key> keys;
    positions places;

    /// There must be some keys. The sizes of the parts have a standard deviation of one in the root
    /// of `samples_per_part`. It is collective.
    template <class System, class Keys, sort_order Order>
    splitters(System, const share& own, Keys first, std::size_t parts, std::size_t samples_per_part,
              Order order) {
        const std::size_t step = std::max<std::size_t>(own.total() / (parts * samples_per_part), 1);
        const auto drawn_from = [&](std::size_t window) {
            return window * step + hash_key(window) % std::min(step, own.total() - window * step);
        };
        positions sampled, all(divide_up(own.total(), step));
        for (std::size_t window = 0; window < all.size(); ++window) {
            all[window] = drawn_from(window);
            if (own.has(all[window])) sampled.push_back(all[window] - own.first());
        }
        auto sample =
            published<System>(transfer::to_all(own.ranks(), sampled.size()), first, sampled);
        weft::stable_sort_by_key<plain_host>(sample.begin(), all.size(), all.data(), order);

        positions chosen;
        for (std::size_t r = 1; r < parts; ++r) {
            chosen.push_back(r * all.size() / parts);
            places.push_back(all[chosen.back()]);
        }
        keys =
            copy_of<plain_host>(permutation_iterator(sample.begin(), chosen.data()), chosen.size());
    }
};

} // namespace weft::detail::distribution
