// The accuracy that docs/functors.md states.
#pragma once

#include "data.hpp"

#include <weft/weft.hpp>

#include <bit>
#include <cmath>
#include <type_traits>

namespace test {

/// In ULPs.
template <class System>
struct accuracy {
    static constexpr u64 quotients = 0, double_quotients = 0, fma = 0, functions = 4;
    static constexpr bool flushes = false, has_double_functions = true;
};

template <>
struct accuracy<weft::vulkan> {
    static constexpr u64 quotients = 3, double_quotients = 3, fma = 1, functions = 8;
    static constexpr bool flushes = true, has_double_functions = false;
};

template <class System, class T>
bool agrees(T actual, T expected, u64 ulps) {
    if (std::isnan(actual) || std::isnan(expected))
        return std::isnan(actual) && std::isnan(expected);
    // A double may also have been a float on the way.
    if (accuracy<System>::flushes && actual == 0 && expected != 0 &&
        (std::fpclassify(expected) == FP_SUBNORMAL ||
         std::fpclassify(static_cast<float>(expected)) == FP_SUBNORMAL))
        return true;
    using bits = std::conditional_t<sizeof(T) == 4, u32, u64>;
    const auto a = std::bit_cast<bits>(actual), b = std::bit_cast<bits>(expected);
    return (a < b ? b - a : a - b) <= ulps;
}

} // namespace test
