#pragma once

#include <weft/lanes/functional.hpp>
#include <weft/systems/avx2/argmin.hpp>
#include <weft/systems/avx2/engine.hpp>
#include <weft/systems/avx2/memory.hpp>
#include <weft/systems/avx2/pack_access.hpp>
#include <weft/systems/avx2/shuffle.hpp>
#include <weft/systems/cpu/reduce.hpp>

#include <cstddef>
#include <optional>

namespace weft::detail::avx2_impl {

/// The elements that one step of `reduce_packs` takes.
inline constexpr std::size_t reduce_step = 4 * pack_width;

/// Halves two packs into one. If the operator does not commute, it combines neighbours only, and
/// leaves the results in the order of `alternate`.
template <class T, class Op>
WEFT_AVX2 pack<T> fold_pair(Op& op, const pack<T>& a, const pack<T>& b) {
    if constexpr (commutes<Op, T>)
        return combine_packs(op, a, b);
    else
        return combine_packs(op, alternate<0>(a, b), alternate<1>(a, b));
}

/// Eight partial results of one step, in order.
template <class Acc, class In, class Op>
WEFT_AVX2 pack<Acc> fold_step(const In& first, std::size_t i, Op& op) {
    const pack<Acc> folded =
        fold_pair(op, fold_pair(op, read_pack<Acc>(first, i), read_pack<Acc>(first, i + 8)),
                  fold_pair(op, read_pack<Acc>(first, i + 16), read_pack<Acc>(first, i + 24)));
    if constexpr (commutes<Op, Acc>)
        return recast<Acc>(folded);
    else
        return shuffle<0, 4, 1, 5, 2, 6, 3, 7>(folded);
}

/// Folds the partial results of a step into those of all earlier steps.
template <class T, class Op>
WEFT_AVX2 void append_step(Op& op, pack<T>& totals, const pack<T>& step) {
    if constexpr (commutes<Op, T>)
        overwrite(totals, fold_pair(op, totals, step));
    else
        overwrite(totals, shuffle<0, 1, 4, 5, 2, 3, 6, 7>(fold_pair(op, totals, step)));
}

/// Reduces one or more whole steps to eight partial results, in order.
template <class Acc, class In, class Op>
WEFT_AVX2_KERNEL void reduce_packs(In first, std::size_t n, Op& op, Acc* eight) {
    const lane_scope scope;
    pack<Acc> totals = fold_step<Acc>(first, 0, op);
    constexpr std::size_t streams = commutes<Op, Acc> ? tuning::reduce_streams : 1;
    const std::size_t stride = (n / reduce_step - 1) / streams * reduce_step;

    for (std::size_t i = reduce_step; i <= stride; i += reduce_step)
        for (std::size_t stream = 0; stream < streams; ++stream)
            append_step(op, totals, fold_step<Acc>(first, i + stream * stride, op));
    for (std::size_t i = reduce_step + streams * stride; i < n; i += reduce_step)
        append_step(op, totals, fold_step<Acc>(first, i, op));
    store_pack(eight, totals);
}

template <class Acc, folds_by_stretches In, class Op>
WEFT_AVX2_KERNEL void reduce_packs(In first, std::size_t n, Op& op, Acc* eight) {
    const lane_scope scope;
    const std::size_t stretch = n / pack_width;
    pack<Acc> totals = gather_pack(first, stretch);
    for (std::size_t i = 1; i < stretch; ++i)
        overwrite(totals, combine_packs(op, totals, gather_pack(first + i, stretch)));
    store_pack(eight, totals);
}

template <class Acc, class In, class Op>
WEFT_AVX2 Acc reduce_tile([[maybe_unused]] on<avx2> system, In first, std::size_t n, Op& op) {
    // Gathering a member into a pack takes longer than adding it to one of cpu's many totals.
    if constexpr (accumulates_packs<Op, In, Acc> && !(is_member<In> && commutes<Op, Acc>)) {
        Acc total{};
        const std::size_t done = system.uses_packs ? n - n % reduce_step : 0;
        if (done > 0) {
            if constexpr (is_argmin<Op, In, Acc>) {
                if (const std::optional<Acc> best = argmin_packs<Acc>(first, done, op))
                    return fold_onto(*best, advanced(first, done), n - done, op);
            }
            Acc totals[pack_width];
            reduce_packs(first, done, op, totals);
            total = fold_onto(totals[0], totals + 1, pack_width - 1, op);
        } else {
            total = static_cast<Acc>(at(first, 0));
        }
        const std::size_t used = done > 0 ? done : 1;
        return fold_onto(total, advanced(first, used), n - used, op);
    } else {
        return reduce_tile<Acc>(on<cpu>{}, first, n, op);
    }
}

} // namespace weft::detail::avx2_impl
