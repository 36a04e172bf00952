// Portable functors that several tests use.
#pragma once

#include "data.hpp"

#include <weft/weft.hpp>

#include <cstddef>
#include <vector>

namespace test {

struct is_odd {
    using is_lanewise = void;

    template <class U>
    WEFT_HD auto operator()(const U& x) const {
        return (x & 1) != 0;
    }
};

/// Composes maps `x -> m x + c`, each held in the halves of a `T`. It does not commute.
template <class T>
struct compose {
    using is_lanewise = void;
    static constexpr unsigned half = 4 * sizeof(T);

    template <class U>
    WEFT_HD U operator()(const U& f, const U& g) const {
        const T low = (T{1} << half) - 1;
        return ((f >> half) * (g >> half)) << half | (((f & low) * (g >> half) + (g & low)) & low);
    }

    /// Odd factors, so that no map wipes out those before it.
    static std::vector<T> maps(std::size_t n, u64 seed) {
        std::vector<T> values = random_bits<T>(n, seed);
        for (T& value : values)
            value |= T{1} << half;
        return values;
    }
};

/// Joins intervals `first << 32 | last`, and counts each call whose operands are not neighbours.
/// That catches padding, and operands out of order.
template <class System>
struct join_intervals {
    using is_lanewise = void;
    weft::pointer<System, u32> complaints;

    template <class U>
    WEFT_HD U operator()(const U& a, const U& b) const {
        const u64 low = 0xffffffff;
        weft::if_((a >> 32) == 0u || (a & low) != (b >> 32), [&] {
            // From below the check that keeps an operator pure.
            weft::detail::atomic_in<weft::detail::engine_of<U>>(weft::detail::op::atomic_add{},
                                                                complaints, 0, 1);
        });
        return (a & ~low) | (b & low);
    }
};

inline u64 interval(u64 first, u64 last) {
    return first << 32 | last;
}

/// [1, 2), [2, 3) and so on.
inline std::vector<u64> unit_intervals(std::size_t n) {
    std::vector<u64> values(n);
    for (std::size_t i = 0; i < n; ++i)
        values[i] = interval(i + 1, i + 2);
    return values;
}

} // namespace test
