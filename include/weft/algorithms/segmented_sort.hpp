// Sorting each of many segments.
#pragma once

#include <weft/algorithms/detail/offsets.hpp>
#include <weft/algorithms/detail/pure_order.hpp>
#include <weft/algorithms/detail/sort_rows.hpp>
#include <weft/parallel.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

namespace weft {
namespace detail {

/// Where the keys allow it, a longer segment gets a radix sort of its own. That is about where
/// one overtakes the comparisons, on 16 threads of a Xeon and on an H100.
template <class System>
inline constexpr std::size_t most_compared_rows = host_system<System> ? 512 : std::size_t{1} << 23;

struct is_longer {
    using is_lanewise = void;
    std::size_t rows;

    template <class Bounds>
    WEFT_HD auto operator()(const Bounds& bounds) const {
        return cast<std::size_t>(std::get<1>(bounds) - std::get<0>(bounds)) > rows;
    }
};

/// Calls `sort(begin, size)` for each segment of more than `most` rows.
template <class System, class Offsets, class Sort>
void for_long_segments(const sorted_segments<System, Offsets>& segments, std::size_t most,
                       const Sort& sort) {
    const std::size_t room = segments.rows.bound() / most;
    const temporary<System, std::size_t> bounds(2 * room);
    const auto found = bounds.view().begin();
    const std::size_t count = parallel<System>::copy_if(
        make_zip_iterator(segments.offsets, segments.offsets + 1), segments.count,
        make_zip_iterator(found, found + static_cast<std::ptrdiff_t>(room)), is_longer{most});
    const auto each = [&](const auto& known, std::size_t k) {
        sort(static_cast<std::ptrdiff_t>(known[k] - segments.base), known[room + k] - known[k]);
    };
    if constexpr (host_system<System>) {
        const context<System>& callers = context<System>::current();
        parallel<System>::for_each(count, [&](std::size_t k) {
            const auto scope = callers.make_current();
            each(bounds.view(), k);
        });
    } else {
        const std::vector<std::size_t> known = to_vector(bounds.view());
        for (std::size_t k = 0; k < count; ++k)
            each(known, k);
    }
}

template <class System, class Keys, class Values, class Offsets, class Less>
void sort_each_segment(const Keys& keys, const Values& values,
                       const sorted_segments<System, Offsets>& segments, const Less& less,
                       std::size_t most = most_compared_rows<System>) {
    if constexpr (!sorts_by_radix<Keys, Less>) {
        sort_by_comparison(keys, values, segments, less);
    } else if constexpr (!carried_values<System, Values>) {
        sort_positions(values, segments.rows, [&](const auto& positions) {
            sort_each_segment(keys, positions, segments, less, most);
        });
    } else {
        if (segments.longest == segments.rows.bound())
            return sort_by_radix(keys, segments.rows, values, typename Less::order{});
        if (segments.longest > most)
            for_long_segments(segments, most, [&](std::ptrdiff_t begin, std::size_t size) {
                sort_by_radix<System>(keys + begin, size, values + begin, typename Less::order{});
            });
        sort_by_comparison(keys, values, segments, less, most);
    }
}

template <class System, class Keys, class Values, class Offsets, class Less>
void sort_in_segments(std::string_view call, const Keys& keys, const Offsets& offsets,
                      size_on<System> count, const Values& values, const Less& less) {
    const segments_extent all = check_offsets(call, offsets, count);
    require_rows<System>(call, keys, values, all.last);
    const auto first = static_cast<std::ptrdiff_t>(all.first);
    const std::size_t n = all.last - all.first;
    if (n == 0) return;
    require_apart<System>(call, offsets, all.segments + 1, rows_of(keys, values) + first, n);
    if (all.longest < 2) return;
    sort_each_segment(
        keys + first, values + first,
        sorted_segments<System, Offsets>{offsets, all.segments, all.first, all.longest, n}, less);
}

} // namespace detail

/// Sorts the elements from `first[offsets[s]]` up to `first[offsets[s + 1]]` as `stable_sort` does,
/// for each `s` below `segments`. No other element changes. It waits to check the offsets, which
/// must not fall or overlap the elements.
template <class System, output_on<System> It, iterator_on<System> Offsets, class Less = std::less<>>
void segmented_sort(It first, Offsets offsets, size_on<System> segments, Less less = {}) {
    detail::sort_in_segments("segmented_sort", first, offsets, segments, detail::no_values{},
                             detail::pure_order<System, detail::value_of<It>>(std::move(less)));
}

/// As `segmented_sort`, and moves each value with its key. The two must not overlap.
template <class System, output_on<System> Keys, iterator_on<System> Offsets,
          output_on<System> Values, class Less = std::less<>>
void segmented_sort_by_key(Keys keys, Offsets offsets, size_on<System> segments, Values values,
                           Less less = {}) {
    detail::sort_in_segments("segmented_sort_by_key", keys, offsets, segments, values,
                             detail::pure_order<System, detail::value_of<Keys>>(std::move(less)));
}

} // namespace weft
