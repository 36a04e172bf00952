#pragma once

#include <weft/algorithms/detail/histogram_groups.hpp>
#include <weft/algorithms/detail/histogram_threads.hpp>
#include <weft/dispatch/pure_inputs.hpp>
#include <weft/parallel.hpp>

#include <algorithm>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <utility>

namespace weft {
namespace detail {

/// The bin of a value between `low` and `high`, or `bins` for any other.
struct even_bin {
    using is_lanewise = void;
    double low, high, bins;

    template <class U>
    WEFT_HD auto operator()(const U& value) const {
        const auto x = cast<double>(value);
        const auto bin = weft::min((x - low) * bins / (high - low), bins - 1);
        return cast<std::uint32_t>(select(x >= low && x < high, bin, bins));
    }
};

/// `counts` does not overlap the input or its count.
template <class System, class In, class Count>
void count_bins(In first, size_on<System> n, pointer<System, Count> counts) {
    require_pure_inputs<System>(first);
    parallel<System>::fill(counts.begin(), counts.size(), 0);
    // Without the bins that no element can reach, a negative one falls past the last.
    constexpr auto greatest = static_cast<std::size_t>(std::numeric_limits<value_of<In>>::max());
    const auto reached = counts.subspan(0, std::min(counts.size() - 1, greatest) + 1);

    constexpr std::size_t slice = std::size_t{1} << 31; // both forms count in 32 bits
    for (std::size_t done = 0; done < n.bound(); done += slice) {
        const auto size = static_cast<std::uint32_t>(std::min(slice, n.bound() - done));
        if constexpr (host_system<System>)
            count_on_threads(detail::unwrap(first + static_cast<std::ptrdiff_t>(done)), size,
                             reached);
        else if constexpr (has_address<In>)
            count_on_groups(
                stretched_input(memory_iterator<System, const value_of<In>>(detail::unwrap(first)),
                                n, done, size),
                reached);
        else
            count_on_groups(stretched_input(first, n, done, size), reached);
    }
}

} // namespace detail

/// Sets `counts[b]` to the number of elements that equal `b`, and ignores elements that have no
/// bin. Counts are 32- or 64-bit integers, of a type that can hold `n`.
template <class System, iterator_on<System> In, writable_range_on<System> Counts>
void histogram(In first, size_on<System> n, Counts&& counts) {
    using count = detail::range_value<Counts>;
    static_assert(
        std::integral<detail::value_of<In>>,
        "histogram counts integers: for other values use histogram_even or a transform_iterator");
    if (std::cmp_greater(n.bound(), std::numeric_limits<count>::max()))
        throw invalid_argument(
            detail::message("histogram: ", n.bound(), " elements need 64-bit counts"));

    detail::require_room("histogram", "the input", first, n.bound());

    const auto bins = detail::view_of<System>(counts);
    if (bins.empty()) return;
    detail::require_count_apart("histogram", n, bins.begin(), bins.size());
    n = detail::for_system(n);
    if (detail::are_apart<System>(first, n.bound(), bins.begin(), bins.size()))
        return detail::count_bins(first, n, bins);
    const detail::temporary<System, count> apart(bins.size());
    detail::count_bins(first, n, apart.view());
    weft::copy(apart.view(), bins);
}

/// As `histogram`, with bins of equal width from `low` up to, but not including, `high`. Values
/// are binned as `double`; NaNs have no bin.
template <class System, iterator_on<System> In, writable_range_on<System> Counts>
void histogram_even(In first, size_on<System> n, Counts&& counts, double low, double high) {
    const auto bins = static_cast<double>(std::size(counts));
    if (!(low < high) || !std::isfinite((high - low) * bins))
        throw invalid_argument(detail::message("histogram_even: ", low, " to ", high,
                                               " is not a finite, rising range"));
    if (std::size(counts) > UINT32_MAX)
        throw invalid_argument(detail::message("histogram_even: ", std::size(counts),
                                               " bins are more than ", UINT32_MAX));
    histogram<System>(transform_iterator(first, detail::even_bin{low, high, bins}), n, counts);
}

} // namespace weft
