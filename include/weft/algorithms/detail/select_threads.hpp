// A round of a selection on the host's threads.
#pragma once

#include <weft/algorithms/detail/select_round.hpp>
#include <weft/algorithms/detail/stretches.hpp>
#include <weft/parallel.hpp>

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace weft::detail::selection {

/// Compares the elements at two positions.
template <class In, class Less>
auto by_element(const In& first, const Less& less) {
    return [&](std::ptrdiff_t i, std::ptrdiff_t j) {
        return goes_before<Less, value_of<In>>(less, first[i], i, first[j], j);
    };
}

/// As `std::nth_element`, which may leave its range under a comparison that is no order.
template <class It, class Before>
void quickselect(It first, It nth, It last, const Before& before) {
    while (first <= nth && nth < last) {
        std::iter_swap(first + (last - first) / 2, last - 1);
        const It pivot =
            std::partition(first, last - 1, [&](auto x) { return before(x, last[-1]); });
        std::iter_swap(pivot, last - 1);
        if (nth <= pivot)
            last = pivot;
        else
            first = pivot + 1;
    }
}

/// Writes the wanted ranks of few candidates.
template <host_system System, class In, class Less, class Outputs>
void rank_directly(const candidates<System, In, Less>& from, const Outputs& out) {
    std::vector<std::ptrdiff_t> order(from.size);
    for (std::size_t i = 0; i < from.size; ++i)
        order[i] = static_cast<std::ptrdiff_t>(from.position_of(i));
    const auto low = order.begin() + from.low, high = order.begin() + from.high;
    const auto before = by_element(from.first, from.less);
    quickselect(order.begin(), high, order.end(), before);
    quickselect(order.begin(), low, high, before);
    std::stable_sort(low, high, before);
    const rules_scope may_write({});
    for (auto at = low; at != high; ++at)
        out.put(at - low, value_of<In>(from.first[*at]), *at);
}

/// Lists the candidates between the pivots in `kept`, as far as it has room. If they are few, it
/// goes on to write those of the wanted ranks.
template <host_system System, class In, class Less, class Outputs>
round_counts run_round(const candidates<System, In, Less>& from, const sample<std::size_t>& drawn,
                       pointer<System, std::size_t> kept, const Outputs& out) {
    std::vector<std::ptrdiff_t> samples(drawn.size);
    for (std::size_t i = 0; i < drawn.size; ++i)
        samples[i] = static_cast<std::ptrdiff_t>(from.position_of(drawn[i]));
    const auto pivot = [&](std::size_t rank) {
        const auto at = samples.begin() + static_cast<std::ptrdiff_t>(rank);
        quickselect(samples.begin(), at, samples.end(), by_element(from.first, from.less));
        return at == samples.end() ? 0 : *at;
    };
    const std::ptrdiff_t low = pivot(drawn.low), high = pivot(drawn.high);

    std::atomic<std::size_t> all_skipped = 0, all_kept = 0;
    for_each_stretch<System, Less>(
        from.size, host_stretch, [&](std::size_t, std::size_t start, std::size_t end) {
            const value_of<In> least = from.first[low], limit = from.first[high];
            const bool has_low = drawn.has_low(), has_high = drawn.has_high();
            std::uint16_t marks[host_stretch];
            std::size_t skipped = 0, marked = 0;
            for (std::size_t i = 0; i < end - start; ++i) {
                const auto at = static_cast<std::ptrdiff_t>(from.position_of(start + i));
                const value_of<In>& x = from.first[at];
                if (!has_low && from.less(limit, x) && has_high) continue; // as most do in a top_k
                // Around a median no branch can be predicted, so all comparisons are made.
                const auto precedes = [&](const value_of<In>& y, std::ptrdiff_t place) {
                    return bool(from.less(x, y)) | ((at < place) & !from.less(y, x));
                };
                const bool is_low = has_low && precedes(least, low);
                marks[marked] = static_cast<std::uint16_t>(i);
                marked += (!has_high || precedes(limit, high)) & !is_low;
                skipped += is_low;
            }
            all_skipped += skipped;
            const std::size_t to = all_kept.fetch_add(marked);
            for (std::size_t k = 0; k < marked && to + k < kept.size(); ++k)
                kept[to + k] = from.position_of(start + marks[k]);
        });

    const round_counts found{all_skipped, all_kept};
    if (found.kept <= few && from.are_within(found)) rank_directly(from.narrowed(found, kept), out);
    return found;
}

} // namespace weft::detail::selection
