// Prefetching for a scatter. Stores leave a core in order, so each miss holds up the next, and this
// halves their time. The loads of a gather overlap without help.
#pragma once

#include <weft/core/iterator_traits.hpp>
#include <weft/systems/host/schedule.hpp>
#include <weft/systems/host/tuning.hpp>

#include <algorithm>
#include <cstddef>
#include <span>
#include <utility>

namespace weft::detail::host_impl {

template <class It>
inline constexpr bool picks_from_memory = false;
template <class T, class Map>
inline constexpr bool picks_from_memory<permutation_iterator<T*, Map>> = true;

/// Covers `n` elements with calls of `body(tile, picked)`, where `picked` has the elements of
/// `places` in that tile. The map is read a block ahead, and only once, to prefetch what it picks.
/// That stops if the first block lies close together, since the cache then serves it anyway.
template <class T, class Map, class Body>
void for_each_prefetched(const permutation_iterator<T*, Map>& places, std::size_t n,
                         const Body& body) {
    using index = value_of<Map>;
    constexpr std::size_t block = tuning::scatter_block;
    index positions[2][block];
    const auto look_ahead = [&](std::size_t offset) {
        const std::span own(positions[offset / block % 2], std::min(block, n - offset));
        const Map map = advanced(places.map(), offset);
        for (std::size_t i = 0; i < own.size(); ++i) {
            own[i] = at(map, i);
            __builtin_prefetch(places.base() + own[i], 1);
        }
        return own;
    };

    std::size_t done = 0;
    if (n > block) {
        std::span<index> own = look_ahead(0);
        const auto [least, most] = std::ranges::minmax(own);
        const bool is_scattered = std::cmp_greater((places.base() + most) - (places.base() + least),
                                                   tuning::scattered_bytes / sizeof(T));
        while (!own.empty()) {
            const tile part{done, own.size()};
            done += own.size();
            const auto next = is_scattered && done < n ? look_ahead(done) : std::span<index>();
            body(part, permutation_iterator(places.base(), own.data()));
            own = next;
        }
    }
    body(tile{done, n - done}, advanced(places, done));
}

} // namespace weft::detail::host_impl
