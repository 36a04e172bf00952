#pragma once

#include <weft/core/iterator_traits.hpp>
#include <weft/core/iterators.hpp>
#include <weft/lanes/functional.hpp>
#include <weft/systems/cpu/driver.hpp>
#include <weft/systems/host/loops.hpp>
#include <weft/systems/host/marks.hpp>
#include <weft/systems/host/schedule.hpp>
#include <weft/systems/host/tuning.hpp>

#include <algorithm>
#include <bit>
#include <cstddef>
#include <optional>
#include <type_traits>
#include <utility>

namespace weft::detail::cpu_impl {

/// Integer sums of runs, as differences of one running total. A loop for each run would be
/// mispredicted at every end.
template <class In, class Acc, class Out>
WEFT_SCALAR_KERNEL void sum_runs(In values, std::size_t n, const mark_word* ends, Acc open, Out out,
                                 lookahead ahead) {
    using wrapping = std::make_unsigned_t<Acc>;
    auto total = static_cast<wrapping>(open);
    wrapping emitted = 0;
    std::size_t runs = 0;
    for (std::size_t base = 0; base < n; base += mark_bits) {
        fetch_with_word(ahead, base);
        const std::size_t count = std::min(mark_bits, n - base);
        wrapping totals[mark_bits];
        for (std::size_t k = 0; k < count; ++k)
            totals[k] = total += static_cast<wrapping>(at(values, base + k));
        for_each_mark(ends + base / mark_bits, count, [&](std::size_t k) {
            at(out, runs++) = static_cast<value_of<Out>>(static_cast<Acc>(totals[k] - emitted));
            emitted = totals[k];
        });
    }
}

/// An accumulator that is cheap enough to keep for each element of a word of marks.
template <class Acc>
concept light =
    std::is_trivially_default_constructible_v<Acc> && std::is_trivially_copyable_v<Acc> &&
    std::is_copy_assignable_v<Acc> && sizeof(Acc) <= tuning::light_accumulator_bytes;

/// Folds the runs of one word of marks with no loop for each, whose end would be mispredicted. One
/// loop visits the elements that continue a run, and folds each onto its left neighbour. Updates
/// `open`, and returns how many runs it wrote.
template <class In, class Acc, class Out, class Op>
WEFT_SCALAR_KERNEL std::size_t fold_short_runs(In values, mark_word ends, std::optional<Acc>& open,
                                               Out out, Op& op) {
    Acc totals[mark_bits];
    for (std::size_t k = 0; k < mark_bits; ++k)
        totals[k] = static_cast<Acc>(at(values, k));
    if (open) totals[0] = combine(op, *open, totals[0]);
    for_each_bit(~ends << 1,
                 [&](std::size_t k) { totals[k] = combine(op, totals[k - 1], totals[k]); });

    std::size_t runs = 0;
    for_each_bit(ends,
                 [&](std::size_t k) { at(out, runs++) = static_cast<value_of<Out>>(totals[k]); });
    open = totals[mark_bits - 1];
    if (is_marked(&ends, mark_bits - 1)) open.reset();
    return runs;
}

/// Writes the reduction of each run that ends in the tile. `open` is what the first of them has
/// gathered in earlier tiles.
template <class In, class Acc, class Out, class Op>
WEFT_SCALAR_KERNEL void reduce_runs_tile(on<cpu>, In values, std::size_t n, const mark_word* ends,
                                         std::optional<Acc> open, Out out, Op& op, traffic bus) {
    if constexpr (adds_integers<Op, Acc>) {
        sum_runs(values, n, ends, open.value_or(0), out, bus.ahead);
    } else {
        // `open` has the values of the current run that lie before `start`.
        std::size_t start = 0, runs = 0;
        const auto fold_until = [&](std::size_t stop) __attribute__((always_inline)) {
            Acc head = static_cast<Acc>(at(values, start));
            if (open) head = combine(op, *open, head);
            open.reset();
            const std::size_t second = std::exchange(start, stop) + 1;
            return fold_onto(std::move(head), advanced(values, second), stop - second, op);
        };
        for (std::size_t base = 0; base < n; base += mark_bits) {
            fetch_with_word(bus.ahead, base);
            const mark_word word = marks_below(n, ends, base);
            if constexpr (light<Acc>) {
                if (n - base >= mark_bits && std::popcount(word) >= tuning::short_runs_per_word) {
                    if (start < base) open = fold_until(base);
                    runs += fold_short_runs(advanced(values, base), word, open, advanced(out, runs),
                                            op);
                    start = base + mark_bits;
                    continue;
                }
            }
            for_each_bit(word, [&](std::size_t k) {
                at(out, runs++) = static_cast<value_of<Out>>(fold_until(base + k + 1));
            });
        }
    }
}

} // namespace weft::detail::cpu_impl
