// A logarithm, a square root and a sine in integers, for results that are the same on every system.
// Floating ones would not be: libraries differ, and compilers fuse products with sums.
//
// Operands are unsigned words of 32 or 64 bits, plain or in lanes. A word of w bits stands for
// itself times 2^-w, a fraction from 0 up to 1. Results are good to all but the last few bits.
#pragma once

#include <weft/core/config.hpp>
#include <weft/lanes/bits.hpp>
#include <weft/lanes/control.hpp>
#include <weft/lanes/math.hpp>
#include <weft/lanes/operations.hpp>
#include <weft/lanes/operators.hpp>
#include <weft/lanes/varying.hpp>

#include <cstdint>

namespace weft::detail::fixed_point {

template <class U>
inline constexpr int width = 8 * int{sizeof(plain_t<U>)};

/// A 64-bit fraction, cut to the width of `U`.
template <class U>
WEFT_HD constexpr plain_t<U> constant(std::uint64_t fraction) {
    return static_cast<plain_t<U>>(fraction >> (64 - width<U>));
}

/// `a * b`, rounded down; with 64 bits, by up to three units.
template <class U>
WEFT_HD inline U product(const U& a, const U& b) {
    if constexpr (width<U> == 32) {
        return apply_as<std::uint32_t>(op::multiply_high{}, a, b);
    } else {
        const U a_high = a >> 32, b_high = b >> 32;
        return a_high * b_high + (a_high * (b & UINT32_MAX) >> 32) +
               ((a & UINT32_MAX) * b_high >> 32);
    }
}

/// `-ln(x) / 64`, for `x` above 0.
template <class U>
WEFT_HD inline U minus_log(const U& x) {
    // ln(1 + 2^-k)
    constexpr std::uint64_t logs[] = {0xb17217f7d1cf79ab, 0x67cc8fb2fe612fca, 0x391fef8f35344358,
                                      0x1e27076e2af2e5e9, 0x0f85186008b15330, 0x07e0a6c39e0cc013,
                                      0x03f815161f807c79};
    const U doublings = cast<plain_t<U>>(weft::countl_zero(x));

    // Briggs's method: factors of 1 + 2^-k take x to within 2^-6 of 1.
    U near_one = x << doublings, sum = 0u;
    for (int k = 1; k <= 6; ++k) {
        const U larger = near_one + (near_one >> k);
        const auto fits = larger > near_one;
        near_one = weft::select(fits, larger, near_one);
        sum += weft::select(fits, constant<U>(logs[k]), 0u);
    }

    // -ln(1 - t) = t + t^2 / 2 + t^3 / 3 + ..., of which each term gives six bits or more.
    const U t = -near_one;
    U tail = 0u;
    for (unsigned k = width<U> == 32 ? 4 : 9; k > 1; --k)
        tail = product<U>(t, tail + constant<U>(UINT64_MAX / k));
    return doublings * (constant<U>(logs[0]) >> 6) + ((sum + t + product(t, tail)) >> 6);
}

/// `sqrt(x) / 2`, by Goldschmidt's iteration.
template <class U>
WEFT_HD inline U half_root(const U& x) {
    const U doublings = cast<plain_t<U>>(weft::countl_zero(x | 1u)) & ~plain_t<U>{1};
    const U scaled = x << doublings; // 1/4 or more, or 0

    // `inverse` nears 1 / (4 sqrt(scaled)) from below. It starts on a line that is within 17%.
    constexpr plain_t<U> eighth = constant<U>(std::uint64_t{1} << 61);
    U inverse = constant<U>(std::uint64_t{125} << 56) - (scaled >> 2) - (scaled >> 5);
    U root = product(scaled, inverse) << 1;
    for (int round = 0; round < (width<U> == 32 ? 4 : 5); ++round) {
        const U shortfall = (eighth - weft::min(product(root, inverse), eighth)) << 2;
        root += product(root, shortfall);
        inverse += product(inverse, shortfall);
    }
    return root >> (doublings >> 1);
}

/// `sin(x pi / 2) / sqrt(8)`, by Taylor's series.
template <class U>
WEFT_HD inline U quarter_sine(const U& x) {
    // (pi / 2)^(2k + 1) / (2k + 1)! / sqrt(8)
    constexpr std::uint64_t terms[] = {0x8e2c18d6eb17214e, 0x3a774b838be8fbba, 0x07368418e08385fe,
                                       0x006c7a7cd32a47c5, 0x0003b7adfaad5fcd, 0x00001558d827798a,
                                       0x000000566f876ac2, 0x0000000103fcf07b, 0x00000000025bc282,
                                       0x0000000000045b1c, 0x000000000000068d};
    constexpr int last = width<U> == 32 ? 6 : 10;
    const U square = product(x, x);
    U sum = constant<U>(terms[last]);
    for (int k = last - 1; k >= 0; --k)
        sum = constant<U>(terms[k]) - product(square, sum);
    return product(x, sum);
}

} // namespace weft::detail::fixed_point
