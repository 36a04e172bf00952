// The binary searches of the host. A thread takes a batch in lockstep and without branches, so that
// the cache misses of its searches overlap.
#pragma once

#include <weft/algorithms/detail/merge_serial.hpp>
#include <weft/algorithms/detail/stretches.hpp>

#include <algorithm>
#include <array>
#include <cstddef>

namespace weft::detail {

/// A core has about this many cache misses under way.
inline constexpr std::size_t search_batch = 16;

/// Sorted needles mostly end within this many keys after the last of the batch before.
inline constexpr std::size_t search_window = 63;

/// A search costs about as much as 32 elements of a plain pass.
inline constexpr std::size_t search_stretch = host_stretch / 32;

template <class System, class Sorted, class Needles, class Out, class Before, class Finish>
void search_on_threads(Sorted sorted, std::size_t n, Needles needles, std::size_t m, Out out,
                       const Before& before, const Finish& finish) {
    const auto search = [&](std::size_t, std::size_t first, std::size_t last) {
        const elements_of<Sorted> key{sorted};
        const elements_of<Needles> needle{needles};
        const auto ends_in_window = [&](std::size_t i, std::size_t start) {
            return before(key(start - 1), needle(i)) &&
                   !before(key(start + search_window), needle(i));
        };
        for (std::size_t start = 0; first < last; first += search_batch) {
            const std::size_t count = std::min(search_batch, last - first);
            bool is_near = start > 0 && n - start > search_window;
            for (std::size_t k = count; is_near && k-- != 0;)
                is_near = ends_in_window(first + k, start);

            std::array<std::size_t, search_batch> low{};
            low.fill(is_near ? start : 0);
            for (std::size_t length = is_near ? search_window : n; length != 0; length /= 2)
                for (std::size_t k = 0; k != count; ++k) { // a step of partition_point
                    const bool passes(before(key(low[k] + length / 2), needle(first + k)));
                    low[k] += (length - length / 2) & -std::size_t{passes};
                }
            for (std::size_t k = 0; k != count; ++k)
                write_element<void>(out, first + k, finish(needle(first + k), low[k]));
            start = low[count - 1];
        }
    };
    for_each_stretch<System, typename Before::order>(m, search_stretch, search);
}

} // namespace weft::detail
