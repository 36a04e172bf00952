// The first `k` of each segment. It sorts a random sample of each, whose element of rank `k` bounds
// the wanted ones, and then sorts only the elements within that bound. Short segments are sorted
// whole.
#pragma once

#include <weft/algorithms/binary_search.hpp>
#include <weft/algorithms/detail/offsets.hpp>
#include <weft/algorithms/detail/pure_order.hpp>
#include <weft/algorithms/detail/select_round.hpp>
#include <weft/algorithms/detail/temporary_columns.hpp>
#include <weft/algorithms/for_each_in_segments.hpp>
#include <weft/algorithms/segmented_sort.hpp>
#include <weft/dispatch/pure_inputs.hpp>
#include <weft/parallel.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>

namespace weft::detail::selection {

/// With a shorter stride, two sorts and a filter cost more than one sort of all.
inline constexpr std::size_t shortest_stride = 4;

/// Some elements of each segment, sorted: those of segment `s` begin at `cuts[s]`.
template <class System, class Value, class Position>
struct ranked_view {
    columns_of<System, Value> values;
    pointer<System, const Position> positions;
    pointer<System, const std::size_t> cuts;

    /// Calls `f(value, position)` on that of a `rank`, if the segment has so many.
    template <class U, class Rank, class F>
    WEFT_HD void visit(const U& segment, const Rank& rank, const F& f) const {
        const U start = weft::load(cuts, segment);
        weft::if_(rank < weft::load(cuts, segment + 1u) - start, [&] {
            f(weft::load(values, U(start + rank)), weft::load(positions, U(start + rank)));
        });
    }
};

/// Sorts the elements at `positions`, which ascend, within their segments, and calls `use(view)`.
template <class System, class In, class Offsets, class Position, class Order, class Use>
void with_ranked(In first, Offsets offsets, std::size_t segments,
                 pointer<System, Position> positions, const Order& order, const Use& use) {
    temporary_columns<System, value_of<In>> values(positions.size());
    const temporary<System, std::size_t> cuts(segments + 1);
    transform_purely<System>(permutation_iterator(first, positions.begin()), positions.size(),
                             values.begin());
    weft::lower_bound<System>(positions.begin(), positions.size(), offsets, segments + 1,
                              cuts.view().begin());
    segmented_sort_by_key<System>(values.begin(), cuts.view().begin(), segments, positions.begin(),
                                  order);
    use(ranked_view<System, value_of<In>, Position>{values.begin(), positions, cuts.view()});
}

template <class Position>
struct sample_position {
    Position first, stride;
    std::uint32_t seed;

    template <class U>
    WEFT_HD U operator()(const U& i) const {
        return first + draw_from_stratum(i, stride, seed);
    }
};

template <class System, class In, class Less, class Ranked>
struct flag_within_bound {
    In first;
    Less less;
    Ranked sample;
    std::size_t k, start;
    pointer<System, std::uint8_t> flags;

    template <class U>
    WEFT_HD void operator()(const U& index, const U& segment, const U&) const {
        lane<bool, U> is_within = true;
        const lane<value_of<In>, U> x = weft::load(first, index);
        sample.visit(segment, k - 1, [&](const auto& bound, const auto& at) {
            is_within = !goes_before(less, as_item<lane<value_of<In>, U>>(bound), at, x, index);
        });
        weft::store(flags, index - start, cast<std::uint8_t>(is_within));
    }
};

template <class Ranked, class Outputs>
struct take_heads {
    Ranked ranked;
    Outputs out;
    std::size_t k;

    template <class U>
    WEFT_HD void operator()(const U& place) const {
        ranked.visit(U(place / k), U(place % k),
                     [&](const auto& value, const auto& at) { out.put(place, value, at); });
    }
};

/// The offsets are sound, and cover at least one element. `Position` holds the last of them.
template <class System, class Position, class In, class Offsets, class Outputs, class Order>
void top_of_segments(In first, Offsets offsets, const segments_extent& extent, std::size_t k,
                     const Outputs& out, const Order& order) {
    using par = parallel<System>;
    using ranked = ranked_view<System, value_of<In>, Position>;
    const std::size_t n = extent.last - extent.first, segments = extent.segments;
    const auto start = static_cast<Position>(extent.first);
    // About `k * stride` of a segment lie within its bound, so this makes both sorts equally large.
    const auto best = static_cast<std::size_t>(std::sqrt(n / segments / k));
    const std::size_t stride = best < shortest_stride ? 1 : best;

    const temporary<System, Position> memory(n);
    auto chosen = memory.view().subspan(0, n / stride);
    par::transform(counting_iterator<Position>(0), chosen.size(), chosen.begin(),
                   sample_position<Position>{start, static_cast<Position>(stride), new_seed()});
    if (stride > 1) {
        const temporary<System, std::uint8_t> flags(n);
        with_ranked(first, offsets, segments, chosen, order, [&](const ranked& sample) {
            auto less = pure_order<System, value_of<In>>(order);
            visit_segments<System>(offsets, segments, n,
                                   flag_within_bound<System, In, decltype(less), ranked>{
                                       first, less, sample, k, extent.first, flags.view()});
        });
        chosen = memory.view().subspan(0, par::copy_flagged(counting_iterator<Position>(start), n,
                                                            memory.view().begin(),
                                                            flags.view().begin()));
    }
    with_ranked(first, offsets, segments, chosen, order, [&](const ranked& kept) {
        par::for_each(segments * k, take_heads<ranked, Outputs>{kept, out, k});
    });
}

} // namespace weft::detail::selection
