// A round of a selection on the host's threads.
#pragma once

#include <weft/algorithms/detail/select_round.hpp>
#include <weft/algorithms/detail/stretches.hpp>
#include <weft/parallel.hpp>

#include <algorithm>
#include <atomic>
#include <bit>
#include <cstddef>
#include <type_traits>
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

/// Compilers vectorise a loop of this constant length, which gives a word with a bit for each.
inline constexpr unsigned host_block = 32;

/// The two pivots of a round, with their positions.
template <class Value, class Less>
struct bracket {
    Less less;
    Value least, limit;
    std::size_t low, high;
    unsigned has_low, has_high; ///< 0 or 1. Compilers do not vectorise logic on `bool`.

    /// Writes the positions of those candidates from `i` up to `end` that lie between the pivots.
    /// Without a `list`, those are the candidates' own numbers.
    template <class In, class List>
    round_counts filter(In first, std::size_t i, std::size_t end, List list,
                        std::size_t* out) const {
        constexpr bool is_listed = std::is_pointer_v<List>;
        const auto position = [&](std::size_t k) {
            if constexpr (is_listed)
                return list[i + k];
            else
                return i + k;
        };
        // Whether the block's element `k` lies before `place`, in 32 bits where that is possible.
        const auto lies_before = [&](std::size_t place) {
            if constexpr (is_listed)
                return [&position, place](std::size_t k) { return position(k) < place; };
            else
                return [end = static_cast<int>(std::clamp(place, i, i + host_block) - i)](
                           std::size_t k) { return static_cast<int>(k) < end; };
        };
        round_counts found{};
        const auto filter_block = [&, this](auto size) {
            const auto before_low = lies_before(low), before_high = lies_before(high);
            unsigned keeps = 0, skipped = 0;
            for (std::size_t k = 0; k < size; ++k) {
                const Value& x = first[static_cast<std::ptrdiff_t>(position(k))];
                const unsigned is_low = precedes(has_low, x, least, before_low(k));
                const unsigned is_kept =
                    (precedes(has_high, x, limit, before_high(k)) | (has_high ^ 1)) & ~is_low;
                keeps |= is_kept << static_cast<unsigned>(k);
                skipped += is_low;
            }
            found.skipped += skipped;
            for (; keeps != 0; keeps &= keeps - 1)
                out[found.kept++] = position(std::countr_zero(keeps));
        };
        for (; i + host_block <= end; i += host_block)
            filter_block(std::integral_constant<unsigned, host_block>{});
        filter_block(end - i);
        return found;
    }

private:
    /// Around a median no branch can be predicted, so numbers get all their comparisons.
    unsigned precedes(unsigned exists, const Value& x, const Value& pivot,
                      unsigned wins_tie) const {
        if constexpr (has_only_numbers<Value>) {
            const unsigned is_less = bool(less(x, pivot)), is_more = bool(less(pivot, x));
            return exists & (is_less | (wins_tie & ~is_more));
        } else {
            return exists != 0 && (less(x, pivot) || (wins_tie != 0 && !less(pivot, x)));
        }
    }
};

/// Lists the candidates between the pivots in `kept`, as far as it has room. If they are few, it
/// goes on to write those of the wanted ranks.
template <host_system System, class In, class Less, class Outputs>
round_counts run_round(const candidates<System, In, Less>& from,
                       const sample<position_on<System>>& drawn,
                       pointer<System, position_on<System>> kept, const Outputs& out) {
    std::vector<std::ptrdiff_t> samples(drawn.size);
    for (std::size_t i = 0; i < drawn.size; ++i)
        samples[i] = static_cast<std::ptrdiff_t>(from.position_of(drawn[i]));
    const auto pivot = [&](std::size_t rank, std::size_t among) {
        const auto at = samples.begin() + static_cast<std::ptrdiff_t>(rank);
        quickselect(samples.begin(), at, samples.begin() + static_cast<std::ptrdiff_t>(among),
                    by_element(from.first, from.less));
        return at == samples.end() ? 0 : *at;
    };
    const std::ptrdiff_t high = pivot(drawn.high, drawn.size), low = pivot(drawn.low, drawn.high);
    const bracket<value_of<In>, Less> pivots{from.less,
                                             from.first[low],
                                             from.first[high],
                                             static_cast<std::size_t>(low),
                                             static_cast<std::size_t>(high),
                                             drawn.has_low(),
                                             drawn.has_high()};

    std::atomic<std::size_t> all_skipped = 0, all_kept = 0;
    const auto filter_stretch = [&](std::size_t, std::size_t start,
                                    std::size_t end) WEFT_VECTORISED {
        std::size_t own[host_stretch];
        const auto [skipped, count] =
            from.list.empty() ? pivots.filter(from.first, start, end, nullptr, own)
                              : pivots.filter(from.first, start, end, from.list.data(), own);
        if (skipped > 0) all_skipped += skipped;
        const std::size_t to = count > 0 ? all_kept.fetch_add(count) : kept.size();
        if (to < kept.size()) std::copy_n(own, std::min(count, kept.size() - to), kept.data() + to);
    };
    for_each_stretch<System, Less>(from.size, host_stretch, filter_stretch);

    const round_counts found{all_skipped, all_kept};
    if (found.kept <= few && from.are_within(found)) rank_directly(from.narrowed(found, kept), out);
    return found;
}

} // namespace weft::detail::selection
