#pragma once

#include <weft/systems/cpu/driver.hpp>
#include <weft/systems/host/loops.hpp>
#include <weft/systems/host/marks.hpp>
#include <weft/systems/host/schedule.hpp>

#include <concepts>
#include <cstddef>
#include <optional>
#include <utility>

namespace weft::detail::cpu_impl {

template <bool Exclusive, class In, class Out, class Acc, class Op>
WEFT_SCALAR_KERNEL void scan_tile(on<cpu>, In first, std::size_t n, Out out, Acc carry, Op& op,
                                  traffic) {
    scan_onto<Exclusive>(std::move(carry), first, n, out, op);
}

/// Scans each run of values that ends at a set bit. `open` is the fold of what the first run has
/// in earlier tiles.
template <class In, class Acc, class Out, class Init, class Op>
WEFT_SCALAR_KERNEL void scan_runs_tile(on<cpu>, In values, std::size_t n, const mark_word* ends,
                                       const std::optional<Acc>& open, Out out, const Init& init,
                                       Op& op, traffic) {
    if (n == 0) return;
    constexpr bool exclusive = !std::same_as<Init, no_init>;
    Acc carry = open ? *open : static_cast<Acc>(at(values, 0));
    bool starts = !open;
    if constexpr (exclusive) {
        if (!starts) carry = combine(op, init, carry);
    }
    for (std::size_t i = 0; i < n; starts = is_marked(ends, i++)) {
        const Acc value = static_cast<Acc>(at(values, i));
        if constexpr (exclusive) {
            if (starts) carry = init;
            at(out, i) = static_cast<value_of<Out>>(carry);
            carry = combine(op, carry, value);
        } else {
            carry = starts ? value : combine(op, carry, value);
            at(out, i) = static_cast<value_of<Out>>(carry);
        }
    }
}

} // namespace weft::detail::cpu_impl
