// Moving values between the lanes of a pack.
#pragma once

#include <weft/systems/avx2/pack.hpp>

#include <array>
#include <bit>
#include <cstdint>

namespace weft::detail::avx2_impl {

/// Four words from `a` (0 to 3) and `b` (4 to 7).
template <class T, int... from>
WEFT_AVX2 vec<T> pick_four(vec<T> a, vec<T> b) {
#ifdef __clang__
    return __builtin_shufflevector(a, b, from...);
#else
    return __builtin_shuffle(a, b, vec<std::int64_t>{from...});
#endif
}

/// Eight words from `a` (0 to 7) and `b` (8 to 15).
template <class T, int... from>
WEFT_AVX2 vec<T> pick_eight(vec<T> a, vec<T> b) {
#ifdef __clang__
    return __builtin_shufflevector(a, b, from...);
#else
    return __builtin_shuffle(a, b, vec<std::int32_t>{from...});
#endif
}

/// Lane `k` of the result is the lane of `x` that the `k`-th number names.
template <int k0, int k1, int k2, int k3, int k4, int k5, int k6, int k7, class T>
WEFT_AVX2 pack<T> shuffle(const pack<T>& x) {
    if constexpr (pack<T>::wide)
        return make_pack<T>(pick_four<T, k0, k1, k2, k3>(low(x), high(x)),
                            pick_four<T, k4, k5, k6, k7>(low(x), high(x)));
    else
        return make_pack<T>(pick_eight<T, k0, k1, k2, k3, k4, k5, k6, k7>(low(x), low(x)));
}

template <class T>
WEFT_AVX2 pack<T> splat_last(const pack<T>& x) {
    return shuffle<7, 7, 7, 7, 7, 7, 7, 7>(x);
}

/// In each half of the result: every second lane of that half of `a`, from lane `First` on, and
/// then likewise of `b`. A shuffle that stays within the halves of a register is the cheap kind.
template <int First, class T>
WEFT_AVX2 pack<T> alternate(const pack<T>& a, const pack<T>& b) {
    constexpr int k = First;
    if constexpr (pack<T>::wide)
        return make_pack<T>(pick_four<T, k, k + 2, k + 4, k + 6>(low(a), low(b)),
                            pick_four<T, k, k + 2, k + 4, k + 6>(high(a), high(b)));
    else
        return make_pack<T>(_mm256_shuffle_ps(_mm256_castsi256_ps(raw(low(a))),
                                              _mm256_castsi256_ps(raw(low(b))),
                                              k == 0 ? 0x88 : 0xdd));
}

/// A lane of `a` and one of `b` in turn, from their low or their high `Half`.
template <int Half, class T>
WEFT_AVX2 pack<T> interleave(const pack<T>& a, const pack<T>& b) {
    if constexpr (pack<T>::wide) {
        const vec<T> x = Half == 0 ? low(a) : high(a), y = Half == 0 ? low(b) : high(b);
        return make_pack<T>(pick_four<T, 0, 4, 1, 5>(x, y), pick_four<T, 2, 6, 3, 7>(x, y));
    } else {
        constexpr int k = 4 * Half;
        return make_pack<T>(
            pick_eight<T, k, k + 8, k + 1, k + 9, k + 2, k + 10, k + 3, k + 11>(low(a), low(b)));
    }
}

/// For each mask of `Lanes` lanes, the 32-bit words that bring its lanes to the front. The others
/// follow, and both keep their order.
template <unsigned Lanes>
alignas(64) inline constexpr auto compress_table = [] {
    constexpr unsigned words = pack_width / Lanes;
    std::array<std::array<std::uint32_t, pack_width>, 1u << Lanes> table{};
    for (unsigned mask = 0; mask < table.size(); ++mask)
        for (unsigned word = 0, front = 0, back = words * std::popcount(mask); word < pack_width;
             ++word)
            table[mask][(mask >> word / words & 1) != 0 ? front++ : back++] = word;
    return table;
}();

template <unsigned Lanes>
WEFT_AVX2 __m256i compress(__m256i x, unsigned mask) {
    return _mm256_permutevar8x32_epi32(x,
                                       raw(load_vector<int>(compress_table<Lanes>[mask].data())));
}

} // namespace weft::detail::avx2_impl
