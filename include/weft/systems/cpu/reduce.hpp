#pragma once

#include <weft/lanes/functional.hpp>
#include <weft/systems/cpu/driver.hpp>
#include <weft/systems/host/loops.hpp>
#include <weft/systems/host/schedule.hpp>
#include <weft/systems/host/tuning.hpp>

#include <concepts>
#include <cstddef>
#include <limits>
#include <utility>

namespace weft::detail::cpu_impl {

/// The minimum or maximum of floats. Totals that start at an infinity never become NaN, which
/// leaves one instruction for each element. Each has a stretch of its own, so the first zero wins.
template <bool IsMinimum, class Acc, class In, class Op>
WEFT_SCALAR_KERNEL Acc floating_extreme(In first, std::size_t n, Op& op) {
    constexpr Acc none = (IsMinimum ? 1 : -1) * std::numeric_limits<Acc>::infinity();
    const auto better = [](Acc total, Acc x) {
        return (IsMinimum ? x < total : total < x) ? x : total;
    };
    const std::size_t stretch = n / tuning::reduce_streams;
    const Acc total = [&]<std::size_t... k>(std::index_sequence<k...>) {
        Acc totals[] = {(void(k), none)...}, all = none;
        for (std::size_t i = 0; i < stretch; ++i)
            ((totals[k] = better(totals[k], static_cast<Acc>(at(first, k * stretch + i)))), ...);
        ((all = better(all, totals[k])), ...);
        return all;
    }(std::make_index_sequence<tuning::reduce_streams>{});

    // If nothing has beaten the infinity, the elements may all be NaNs.
    const std::size_t done = total == none ? 1 : stretch * tuning::reduce_streams;
    return fold_onto(total == none ? static_cast<Acc>(at(first, 0)) : total, advanced(first, done),
                     n - done, op);
}

/// The reduction of one or more elements.
template <class Acc, class In, class Op>
WEFT_SCALAR_KERNEL Acc reduce_tile(on<cpu>, In first, std::size_t n, Op& op) {
    if constexpr (std::floating_point<Acc> && is_operator<Op, Acc, minimum<>, maximum<>>) {
        return floating_extreme<is_operator<Op, Acc, minimum<>>, Acc>(first, n, op);
    } else if constexpr (commutes<Op, Acc>) {
        constexpr std::size_t ways = tuning::scalar_totals, width = ways / tuning::reduce_streams;
        if (n >= ways) {
            const std::size_t stride = n / ways * width, done = n - n % ways;
            const auto term = [&](std::size_t i, std::size_t k) __attribute__((always_inline)) {
                return static_cast<Acc>(at(first, k / width * stride + i + k % width));
            };
            Acc totals[ways];
            for (std::size_t k = 0; k < ways; ++k)
                totals[k] = term(0, k);
            for (std::size_t i = width; i < stride; i += width)
                [&]<std::size_t... k>(std::index_sequence<k...>) {
                    ((totals[k] = combine(op, totals[k], term(i, k))), ...);
                }(std::make_index_sequence<ways>{});
            return fold_onto(fold_onto(totals[0], totals + 1, ways - 1, op), advanced(first, done),
                             n - done, op);
        }
    }
    return fold_onto(static_cast<Acc>(at(first, 0)), advanced(first, 1), n - 1, op);
}

} // namespace weft::detail::cpu_impl
