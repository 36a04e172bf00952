#pragma once

#include <weft/core/iterator_traits.hpp>
#include <weft/lanes/functional.hpp>
#include <weft/systems/cpu/driver.hpp>
#include <weft/systems/host/schedule.hpp>

#include <cstddef>
#include <utility>

namespace weft::detail {

template <bool Exclusive, class In, class Out, class Acc, class Op>
WEFT_SCALAR_KERNEL void scan_tile(on<cpu>, In first, std::size_t n, Out out, Acc carry, Op& op,
                                  traffic) {
    const auto step = [&](std::size_t i) __attribute__((always_inline)) {
        Acc next = combine(op, carry, static_cast<Acc>(at(first, i)));
        at(out, i) = static_cast<value_of<Out>>(Exclusive ? carry : next);
        carry = std::move(next);
    };
    // A loop of single steps runs at half its speed if it happens to cross a line of code.
    std::size_t i = 0;
    for (; i + 4 <= n; i += 4)
        step(i), step(i + 1), step(i + 2), step(i + 3);
    for (; i < n; ++i)
        step(i);
}

} // namespace weft::detail
