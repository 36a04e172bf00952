// Where a pass of a GPU's merge sort cuts four runs into tiles.
//
// Exact cuts through four runs take a long search. So they are found by regular sampling (Shi and
// Schaeffer, 1992): every `stride`-th row is a sample, and the cut for an edge between windows lies
// before the sample that a merge of the samples alone would put there. A tile then has at most
// three strides more than a window.
#pragma once

#include <weft/algorithms/detail/sort_windows.hpp>
#include <weft/groups.hpp>

#include <array>
#include <cstddef>
#include <cstdint>

namespace weft::detail {

/// The bounds of the four runs that hold window `k` of a segment. The last runs may be empty.
template <class Shape, class U>
WEFT_HD inline std::array<U, 5> runs_around(const window_edge<U>& segment, const U& k,
                                            std::uint32_t passes_left) {
    const U windows = U(1u) << 2u * cast<std::uint32_t>(segment.passes - passes_left),
            base = segment.begin / Shape::window,
            first = base + ((k - base) & ~(4u * windows - 1u));
    auto bounds = blank_items<U, 5>();
    unrolled<5>([&](unsigned j) {
        bounds[j] = weft::min((first + j * windows) * Shape::window, segment.end);
    });
    bounds[0] = weft::max(bounds[0], segment.begin);
    return bounds;
}

template <class System>
struct merge_pass {
    pointer<System, const window_edge<std::size_t>> edges;
    pointer<System, std::size_t> cuts; ///< A position in each run, for each edge.
    std::uint32_t passes_left;
};

/// Ranks one sample among those of the four runs. If it belongs at an edge, it makes the cut. Its
/// threads share nothing, but as a `for_each` they would get too few registers to overlap loads.
template <class System, class Shape, class From, class Less>
struct cut_at_sample {
    using is_trusted = void;
    static constexpr unsigned threads = 128;
    merge_pass<System> pass;
    From from;
    Less less;

    template <class Group>
    WEFT_HD void operator()(Group group) const {
        const auto sample = cast<std::size_t>(group.index()) * Group::size() + group.thread();
        weft::if_(sample * Shape::stride < (pass.edges.size() - 1) * Shape::window,
                  [&, this] { rank(sample); });
    }

    template <class U>
    WEFT_HD void rank(const U& sample) const {
        constexpr unsigned stride = Shape::stride, per_window = Shape::window / stride;
        const U row = sample * stride, k = sample / per_window;
        const window_edge<U> left = weft::load(pass.edges, k),
                             right = weft::load(pass.edges, k + 1u),
                             segment = select(row < right.begin, left, right);
        weft::if_(segment.passes >= pass.passes_left && row < segment.end, [&, this] {
            const std::array<U, 5> runs = runs_around<Shape>(segment, k, pass.passes_left);
            auto cuts = blank_items<U, 4>();
            unrolled<4>([&](unsigned j) { cuts[j] = (runs[j] + (stride - 1)) / stride * stride; });
            const U others = cuts[1] + cuts[2] + cuts[3];
            advance<stride>(cuts, runs, row, UINT32_MAX);

            // Which sample this one would be, if the samples were merged.
            const U place = (cuts[0] + cuts[1] + cuts[2] + cuts[3] - others) / stride;
            weft::if_(place % per_window == 0u, [&, this] {
                unrolled<4>([&](unsigned j) {
                    cuts[j] = weft::max(cuts[j], runs[j] + (stride - 1)) - (stride - 1);
                });
                advance<1>(cuts, runs, row, stride - 1);
                unrolled<4>([&](unsigned j) {
                    weft::store(pass.cuts, place / per_window * 4u + j, cuts[j]);
                });
            });
        });
    }

    /// Moves each cut past those of its next `most` rows, `Stride` apart, that go before `row`. The
    /// searches wait for memory, so all four run together, and each round leaves a quarter.
    template <unsigned Stride, class U>
    WEFT_HD void advance(std::array<U, 4>& cuts, const std::array<U, 5>& runs, const U& row,
                         std::uint32_t most) const {
        using number = lane<std::uint32_t, U>;
        constexpr int bits = 2; // that a round finds
        auto counts = blank_items<number, 4>(), passed = counts;
        auto bases = cuts; // a search that has no rows to look at reads `row`
        unrolled<4>([&](unsigned j) {
            const U end = select(runs[j] <= row, weft::min(runs[j + 1], row), runs[j + 1]);
            counts[j] =
                cast<std::uint32_t>(weft::min((end + (Stride - 1) - cuts[j]) / Stride, most));
            bases[j] = select(counts[j] > 0u, cuts[j] - Stride, row);
            passed[j] = 0u;
        });
        const auto own = weft::load(from, row);
        const number longest = counts[0] | counts[1] | counts[2] | counts[3] | 1u;
        number step = 1u << (weft::bit_width(longest) - 1) / bits * bits;
        const auto narrow = [&](unsigned j) {
            const number known = passed[j];
            const auto wins_ties = runs[j] <= row;
            unrolled<(1 << bits) - 1>([&](unsigned k) {
                const number tried = weft::min(known + (k + 1) * step, counts[j]);
                const auto other = weft::load(from, bases[j] + cast<std::size_t>(tried) * Stride);
                const lane<bool, U> loses(call_on_lanes(less, select(wins_ties, own, other),
                                                        select(wins_ties, other, own)));
                passed[j] = select(loses != wins_ties, tried, passed[j]);
            });
        };
        weft::while_([&] { return step > 0u; },
                     [&] {
                         unrolled<4>(narrow);
                         step /= 1u << bits;
                     });
        unrolled<4>([&](unsigned j) { cuts[j] += cast<std::size_t>(passed[j]) * Stride; });
    }
};

} // namespace weft::detail
