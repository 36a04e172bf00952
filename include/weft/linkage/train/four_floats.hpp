// Four floats in one register, for EM's loops over its classes. Compilers do not vectorise those by
// themselves, since they are short and compare floats.
#pragma once

#include <weft/linkage/base.hpp>

#include <cstdint>
#include <cstring>

namespace weft::linkage::detail {

using four_floats = float __attribute__((vector_size(16)));
using four_words = u32 __attribute__((vector_size(16)));

inline four_floats four_at(const float* first) {
    four_floats four;
    std::memcpy(&four, first, sizeof four);
    return four;
}

inline void put_four(float* first, four_floats four) {
    std::memcpy(first, &four, sizeof four);
}

inline four_words where_greater(four_floats a, four_floats b) {
    return reinterpret_cast<four_words>(a > b);
}

inline four_floats larger(four_floats a, four_floats b) {
    const four_words takes_a = where_greater(a, b);
    return reinterpret_cast<four_floats>((reinterpret_cast<four_words>(a) & takes_a) |
                                         (reinterpret_cast<four_words>(b) & ~takes_a));
}

/// 2 to the power of an `x` from -126 to 0, to 2 parts in 10^7; or 0 where `x` is not above
/// `least`.
inline four_floats power_of_two(four_floats x, four_floats least) {
    using four_integers = i32 __attribute__((vector_size(16)));
    const four_integers whole = __builtin_convertvector(x - 0.5f, four_integers);
    const four_floats part = x - __builtin_convertvector(whole, four_floats);
    // Taylor's series, on [-0.5, 0.5].
    const four_floats power =
        1 + part * (6.9314718e-1f +
                    part * (2.4022651e-1f +
                            part * (5.5504109e-2f +
                                    part * (9.6181291e-3f +
                                            part * (1.3333558e-3f + part * 1.5403530e-4f)))));
    return reinterpret_cast<four_floats>(
        (reinterpret_cast<four_words>(power) + (reinterpret_cast<four_words>(whole) << 23)) &
        where_greater(x, least));
}

} // namespace weft::linkage::detail
