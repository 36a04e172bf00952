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
    for (std::size_t i = 0; i < n; ++i) {
        Acc next = combine(op, carry, static_cast<Acc>(at(first, i)));
        at(out, i) = static_cast<value_of<Out>>(Exclusive ? carry : next);
        carry = std::move(next);
    }
}

} // namespace weft::detail
