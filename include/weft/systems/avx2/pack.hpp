// Eight lanes in memory, and in registers.
//
// weft is built without -mavx2, so user code may be compiled for a processor with no 256-bit
// registers, which passes vectors differently. Hence two rules: only functions marked WEFT_AVX2
// touch a vector type, and what leaves them is a `pack`, a plain array. A WEFT_AVX2_KERNEL inlines
// the user's functor and all of these, and there the arrays turn back into registers.
#pragma once

#include <weft/core/config.hpp>

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <type_traits>

#include <immintrin.h>

// No FMA: the compiler would contract `a * b + c`, and results would differ from cpu's.
#define WEFT_AVX2 __attribute__((target("avx2,bmi,bmi2,popcnt"))) inline
#define WEFT_AVX2_KERNEL __attribute__((flatten)) WEFT_AVX2

namespace weft::detail::avx2_impl {

inline constexpr unsigned pack_width = 8;

/// What holds a `T` in a pack. Narrow integers are widened, as C++ widens them to compute, and
/// `bool` is all zeros or all ones.
template <class T>
using word_of = std::conditional_t<
    std::is_floating_point_v<T>, T,
    std::conditional_t<
        (sizeof(T) < 4), std::int32_t,
        std::conditional_t<sizeof(T) == 4,
                           std::conditional_t<std::is_signed_v<T>, std::int32_t, std::uint32_t>,
                           std::conditional_t<std::is_signed_v<T>, std::int64_t, std::uint64_t>>>>;

/// The vector of `Bytes / sizeof(Word)` words. nvcc drops the attribute from a dependent type, so
/// each is spelled out.
template <class Word>
struct vector_of;

// NOLINTBEGIN(bugprone-macro-parentheses)
#define WEFT_VECTOR_OF(Word)                                                                       \
    template <>                                                                                    \
    struct vector_of<Word> {                                                                       \
        typedef Word type __attribute__((vector_size(32)));                                        \
        typedef Word unaligned __attribute__((vector_size(32), aligned(1), may_alias));            \
    }
// NOLINTEND(bugprone-macro-parentheses)
WEFT_VECTOR_OF(std::int32_t);
WEFT_VECTOR_OF(std::uint32_t);
WEFT_VECTOR_OF(std::int64_t);
WEFT_VECTOR_OF(std::uint64_t);
WEFT_VECTOR_OF(float);
WEFT_VECTOR_OF(double);
#undef WEFT_VECTOR_OF

template <class T>
using vec = typename vector_of<word_of<T>>::type;

/// Eight lanes of `T`: one register of 32-bit words, or two halves of 64-bit words.
template <class T>
struct pack {
    static constexpr bool wide = sizeof(T) == 8;

    word_of<T> words[pack_width];
};

template <class T>
WEFT_AVX2 vec<T> load_vector(const void* from) {
    return *static_cast<const typename vector_of<word_of<T>>::unaligned*>(from);
}

template <class T>
WEFT_AVX2 void store_vector(void* to, vec<T> x) {
    *static_cast<typename vector_of<word_of<T>>::unaligned*>(to) = x;
}

/// All lanes of a narrow pack; lanes 0 to 3 of a wide one.
template <class T>
WEFT_AVX2 vec<T> low(const pack<T>& x) {
    return load_vector<T>(x.words);
}

/// Lanes 4 to 7 of a wide pack.
template <class T>
WEFT_AVX2 vec<T> high(const pack<T>& x) {
    return load_vector<T>(x.words + 4);
}

/// A register as the intrinsics take it.
template <class Vector>
WEFT_AVX2 __m256i raw(Vector x) {
    return (__m256i)x; // nvcc takes no reinterpret_cast between vectors
}

/// A register as words of `T`.
template <class T, class Vector>
WEFT_AVX2 vec<T> as(Vector x) {
    return (vec<T>)x;
}

/// The pack with the bits of one register, or of two.
template <class T, class... Vectors>
WEFT_AVX2 pack<T> make_pack(Vectors... parts) {
    static_assert(sizeof...(parts) == (pack<T>::wide ? 2 : 1));
    pack<T> result;
    std::size_t k = 0;
    (store_vector<T>(result.words + 4 * k++, as<T>(parts)), ...);
    return result;
}

/// The same bits as a pack of `To`. It is also how packs are copied: g++ copies an array in
/// 16-byte pieces, which keeps it out of the registers.
template <class To, class From>
WEFT_AVX2 pack<To> recast(const pack<From>& x) {
    if constexpr (pack<From>::wide)
        return make_pack<To>(low(x), high(x));
    else
        return make_pack<To>(low(x));
}

template <class T>
WEFT_AVX2 void overwrite(pack<T>& target, const pack<T>& x) {
    store_vector<T>(target.words, low(x));
    if constexpr (pack<T>::wide) store_vector<T>(target.words + 4, high(x));
}

template <class T>
constexpr word_of<T> to_word(T value) {
    if constexpr (std::same_as<T, bool>)
        return -static_cast<word_of<T>>(value);
    else
        return value; // NOLINT(bugprone-signed-char-misuse): it is a number
}

template <class T>
WEFT_AVX2 pack<T> splat(T value) {
    const word_of<T> w = to_word(value);
    if constexpr (pack<T>::wide)
        return make_pack<T>(vec<T>{w, w, w, w}, vec<T>{w, w, w, w});
    else
        return make_pack<T>(vec<T>{w, w, w, w, w, w, w, w});
}

template <class T>
WEFT_AVX2 T lane_of(const pack<T>& x, unsigned k) {
    if constexpr (pack<T>::wide)
        return static_cast<T>(k < 4 ? low(x)[k] : high(x)[k - 4]);
    else
        return static_cast<T>(low(x)[k]);
}

/// The pack of `f(0)` to `f(7)`, called in that order.
template <class T, class F>
WEFT_AVX2 pack<T> generate(F f) {
    const auto word = [&](unsigned k) { return to_word(static_cast<T>(f(k))); };
    if constexpr (pack<T>::wide) {
        const vec<T> first{word(0), word(1), word(2), word(3)};
        return make_pack<T>(first, vec<T>{word(4), word(5), word(6), word(7)});
    } else {
        return make_pack<T>(
            vec<T>{word(0), word(1), word(2), word(3), word(4), word(5), word(6), word(7)});
    }
}

// Masks.

/// Bit `k` is lane `k`.
WEFT_AVX2 unsigned bits_of(const pack<bool>& mask) {
    return static_cast<unsigned>(_mm256_movemask_ps(_mm256_castsi256_ps(raw(low(mask)))));
}

inline constexpr unsigned all_lanes = 0xff;

/// The mask of two halves of 64-bit comparisons.
WEFT_AVX2 pack<bool> narrow_mask(__m256i first, __m256i second) {
    const __m256 evens =
        _mm256_shuffle_ps(_mm256_castsi256_ps(first), _mm256_castsi256_ps(second), 0x88);
    return make_pack<bool>(_mm256_permute4x64_epi64(_mm256_castps_si256(evens), 0xd8));
}

/// Half `Half` of eight 32-bit words, as four of 64 bits.
template <int Half, bool Signed>
WEFT_AVX2 __m256i widen(__m256i x) {
    const __m128i four = Half == 0 ? _mm256_castsi256_si128(x) : _mm256_extracti128_si256(x, 1);
    return Signed ? _mm256_cvtepi32_epi64(four) : _mm256_cvtepu32_epi64(four);
}

/// `mask ? a : b`, in each word of a register. Before a blend of bytes, g++ would compare the mask
/// with zero.
template <class T>
WEFT_AVX2 __m256i blend_words(__m256i mask, vec<T> a, vec<T> b) {
    if constexpr (pack<T>::wide)
        return raw(_mm256_blendv_pd(as<double>(b), as<double>(a), as<double>(mask)));
    else
        return raw(_mm256_blendv_ps(as<float>(b), as<float>(a), as<float>(mask)));
}

/// `mask ? a : b`, in each lane.
template <class T>
WEFT_AVX2 pack<T> blend(const pack<bool>& mask, const pack<T>& a, const pack<T>& b) {
    const vec<bool> m = low(mask);
    // Where the compiler knows that all lanes are active, masking costs nothing.
    const bool all = (m[0] & m[1] & m[2] & m[3] & m[4] & m[5] & m[6] & m[7]) != 0;
    if (__builtin_constant_p(all) && all) return recast<T>(a);
    if constexpr (pack<T>::wide)
        return make_pack<T>(blend_words<T>(widen<0, true>(raw(m)), low(a), low(b)),
                            blend_words<T>(widen<1, true>(raw(m)), high(a), high(b)));
    else
        return make_pack<T>(blend_words<T>(raw(m), low(a), low(b)));
}

} // namespace weft::detail::avx2_impl
