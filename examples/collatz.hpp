#pragma once

#include <weft/lanes.hpp>

#include <cstdint>

/// From this odd number up, 3n + 1 does not fit in 32 bits, and the steps are given as `overflow`.
inline constexpr std::uint32_t too_large = 0x55555555, overflow = 0xffffffff;

struct collatz_steps {
    using is_lanewise = void;

    template <class U>
    WEFT_HD U operator()(U n) const {
        U steps = 0u; // a U, not an auto: each lane counts for itself
        weft::while_([&] { return n > 1u && ((n & 1u) == 0u || n < U(too_large)); },
                     [&] {
                         n = weft::select((n & 1u) == 0u, n >> 1u, n * 3u + 1u);
                         steps += 1u;
                     });
        return weft::select(n > 1u, U(overflow), steps);
    }
};
