#pragma once

#include <weft/lanes.hpp>

#include <cstdint>

struct fibonacci {
    using is_lanewise = void;

    template <class U>
    WEFT_HD auto operator()(U n) const {
        weft::lane<std::uint64_t, U> current = 0u, previous = 1u; // 64 bits in each of n's lanes
        weft::while_([&] { return n > 0u; },
                     [&] {
                         const auto next = current + previous;
                         previous = current;
                         current = next;
                         n -= 1u;
                     });
        return current;
    }
};
