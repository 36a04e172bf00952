// The operations of lanes/operations.hpp on packs.
#pragma once

#include <weft/core/systems.hpp>
#include <weft/lanes/math.hpp>
#include <weft/lanes/operations.hpp>
#include <weft/systems/avx2/convert.hpp>
#include <weft/systems/avx2/pack.hpp>

#include <concepts>
#include <cstdint>
#include <functional>
#include <limits>
#include <type_traits>

namespace weft::detail::avx2_impl {

/// Signed words compute as unsigned ones, because overflow in an inactive lane must be harmless.
template <class T>
using wrapping_word =
    std::conditional_t<std::is_floating_point_v<T>, T,
                       std::conditional_t<sizeof(T) == 8, std::uint64_t, std::uint32_t>>;

template <class Op>
concept comparison = one_of<Op, std::equal_to<>, std::not_equal_to<>, std::less<>,
                            std::less_equal<>, std::greater<>, std::greater_equal<>>;

template <class Op>
concept rounding = one_of<Op, op::floor, op::ceil, op::trunc>;

/// The operations that `on_register` has for `T`.
template <class Op, class T>
concept register_operation =
    comparison<Op> || rounding<Op> ||
    one_of<Op, std::plus<>, std::minus<>, std::multiplies<>, std::negate<>, std::bit_and<>,
           std::bit_or<>, std::bit_xor<>, std::bit_not<>, std::logical_and<>, std::logical_or<>,
           std::logical_not<>, op::shift_left, op::shift_right, op::min, op::max, op::abs, op::sqrt,
           op::round, op::copysign> ||
    (std::same_as<Op, std::divides<>> && std::is_floating_point_v<T>);

template <class T>
WEFT_AVX2 __m256i sign_bits() {
    return sizeof(T) == 8 ? _mm256_set1_epi64x(INT64_MIN) : _mm256_set1_epi32(INT32_MIN);
}

template <class T, class Op>
WEFT_AVX2 __m256i on_register(Op, vec<T> a, vec<T> b) {
    using std::same_as;
    [[maybe_unused]] const auto x = as<wrapping_word<T>>(a);
    [[maybe_unused]] const auto y = as<wrapping_word<T>>(b);
    [[maybe_unused]] constexpr unsigned count_mask = 8 * sizeof(word_of<T>) - 1;

    if constexpr (same_as<Op, std::plus<>>) return raw(x + y);
    if constexpr (same_as<Op, std::minus<>>) return raw(x - y);
    if constexpr (same_as<Op, std::multiplies<>>) return raw(x * y);
    if constexpr (same_as<Op, std::divides<>>) return raw(a / b);
    if constexpr (one_of<Op, std::bit_and<>, std::logical_and<>>) return raw(a & b);
    if constexpr (one_of<Op, std::bit_or<>, std::logical_or<>>) return raw(a | b);
    if constexpr (same_as<Op, std::bit_xor<>>) return raw(a ^ b);
    if constexpr (same_as<Op, op::shift_left>) return raw(x << (y & count_mask));
    if constexpr (same_as<Op, op::shift_right>) return raw(a >> (b & word_of<T>{count_mask}));
    if constexpr (same_as<Op, std::equal_to<>>) return raw(a == b);
    if constexpr (same_as<Op, std::not_equal_to<>>) return raw(a != b);
    if constexpr (same_as<Op, std::less<>>) return raw(a < b);
    if constexpr (same_as<Op, std::less_equal<>>) return raw(a <= b);
    if constexpr (same_as<Op, std::greater<>>) return raw(a > b);
    if constexpr (same_as<Op, std::greater_equal<>>) return raw(a >= b);
    if constexpr (same_as<Op, op::min>)
        return same_as<T, bool> ? raw(a) & raw(b) : raw(b < a ? b : a);
    if constexpr (same_as<Op, op::max>)
        return same_as<T, bool> ? raw(a) | raw(b) : raw(a < b ? b : a);
    if constexpr (same_as<Op, op::copysign>)
        return (raw(a) & ~sign_bits<T>()) | (raw(b) & sign_bits<T>());
}

template <class T, class Op>
WEFT_AVX2 __m256i on_register(Op, vec<T> a) {
    using std::same_as;
    using wrapping = wrapping_word<T>;

    if constexpr (same_as<Op, std::negate<>>) {
        return raw(-as<wrapping>(a));
    } else if constexpr (one_of<Op, std::bit_not<>, std::logical_not<>>) {
        return raw(~a);
    } else if constexpr (same_as<Op, op::abs>) {
        if constexpr (std::is_floating_point_v<T>)
            return raw(a) & ~sign_bits<T>();
        else if constexpr (std::is_signed_v<T>)
            return raw(a < 0 ? -as<wrapping>(a) : as<wrapping>(a));
        else
            return raw(a);
    } else if constexpr (same_as<Op, op::sqrt>) {
        if constexpr (same_as<T, float>)
            return raw(_mm256_sqrt_ps(a));
        else
            return raw(_mm256_sqrt_pd(a));
    } else if constexpr (same_as<Op, op::round>) {
        // Halves go away from zero: add the number just below a half, and cut.
        constexpr T almost_half = T{0.5} - std::numeric_limits<T>::epsilon() / 4;
        const auto nudge = as<T>(on_register<T>(op::copysign{}, vec<T>{} + almost_half, a));
        return on_register<T>(op::trunc{}, a + nudge);
    } else {
        constexpr int mode = same_as<Op, op::floor>  ? _MM_FROUND_FLOOR
                             : same_as<Op, op::ceil> ? _MM_FROUND_CEIL
                                                     : _MM_FROUND_TRUNC;
        if constexpr (same_as<T, float>)
            return raw(_mm256_round_ps(a, mode));
        else
            return raw(_mm256_round_pd(a, mode));
    }
}

/// What AVX2 has no instruction for runs lane by lane.
template <class Op, class T, class... Rest>
WEFT_AVX2 auto compute(Op op, const pack<T>& x, const Rest&... rest) {
    using result = std::conditional_t<comparison<Op>, bool, T>;
    if constexpr (!register_operation<Op, T>)
        return generate<T>([&](unsigned k) { return op(x.words[k], rest.words[k]...); });
    else if constexpr (!pack<T>::wide)
        return make_pack<result>(on_register<T>(op, low(x), low(rest)...));
    else if constexpr (comparison<Op>)
        return narrow_mask(on_register<T>(op, low(x), low(rest)...),
                           on_register<T>(op, high(x), high(rest)...));
    else
        return make_pack<result>(on_register<T>(op, low(x), low(rest)...),
                                 on_register<T>(op, high(x), high(rest)...));
}

template <class To, class From>
WEFT_AVX2 pack<To> compute(op::convert<To>, const pack<From>& x) {
    return convert<To>(x);
}

template <class To, class From>
WEFT_AVX2 pack<To> compute(op::reinterpret<To>, const pack<From>& x) {
    if constexpr (sizeof(To) < 4)
        return convert<To>(x);
    else
        return recast<To>(x);
}

template <class T>
WEFT_AVX2 pack<T> compute(op::rsqrt, const pack<T>& x) {
    return compute(std::divides<>{}, splat<T>(1), compute(op::sqrt{}, x));
}

/// In assembly, because a compiler that may use FMA also contracts every `a * b + c`.
template <class T>
WEFT_AVX2 vec<T> fused(vec<T> a, vec<T> b, vec<T> c) {
    if constexpr (std::same_as<T, float>)
        asm("vfmadd231ps %2, %1, %0" : "+x"(c) : "x"(a), "x"(b));
    else
        asm("vfmadd231pd %2, %1, %0" : "+x"(c) : "x"(a), "x"(b));
    return c;
}

template <class T>
WEFT_AVX2 pack<T> compute(op::fma, const pack<T>& a, const pack<T>& b, const pack<T>& c) {
    if constexpr (pack<T>::wide)
        return make_pack<T>(fused<T>(low(a), low(b), low(c)), fused<T>(high(a), high(b), high(c)));
    else
        return make_pack<T>(fused<T>(low(a), low(b), low(c)));
}

WEFT_AVX2 pack<std::uint32_t> compute(op::multiply_high, const pack<std::uint32_t>& a,
                                      const pack<std::uint32_t>& b) {
    const __m256i x = raw(low(a)), y = raw(low(b));
    const __m256i evens = _mm256_mul_epu32(x, y),
                  odds = _mm256_mul_epu32(_mm256_srli_epi64(x, 32), _mm256_srli_epi64(y, 32));
    return make_pack<std::uint32_t>(_mm256_blend_epi32(_mm256_srli_epi64(evens, 32), odds, 0xaa));
}

// Integer division never traps: an inactive lane may hold any divisor.

template <std::integral T>
WEFT_AVX2 pack<T> compute(std::divides<>, const pack<T>& a, const pack<T>& b) {
    if constexpr (pack<T>::wide) {
        return generate<T>([&](unsigned k) {
            const auto n = a.words[k], d = b.words[k];
            if (std::is_signed_v<T> && d == static_cast<word_of<T>>(-1))
                return static_cast<T>(0 - static_cast<std::uint64_t>(n));
            return d == 0 ? T{0} : static_cast<T>(n / d);
        });
    } else {
        // The compiler turns division by a constant into a multiplication.
        const vec<T> d = low(b);
        const bool positive = (d[0] > 0) & (d[1] > 0) & (d[2] > 0) & (d[3] > 0) & (d[4] > 0) &
                              (d[5] > 0) & (d[6] > 0) & (d[7] > 0);
        if (__builtin_constant_p(positive) && positive) return make_pack<T>(low(a) / d);
        // A double holds the quotient of 32-bit integers closely enough to be cut exactly.
        return convert<T>(compute(std::divides<>{}, convert<double>(a), convert<double>(b)));
    }
}

template <std::integral T>
WEFT_AVX2 pack<T> compute(std::modulus<>, const pack<T>& a, const pack<T>& b) {
    return compute(std::minus<>{}, a,
                   compute(std::multiplies<>{}, compute(std::divides<>{}, a, b), b));
}

// Bit counts, on unsigned lanes.

/// The ones in each byte, from a table of the sixteen nibbles.
WEFT_AVX2 __m256i popcount_bytes(__m256i x) {
    const __m256i ones =
        _mm256_broadcastsi128_si256(_mm_setr_epi8(0, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4));
    const __m256i nibble = _mm256_set1_epi8(0x0f);
    return _mm256_add_epi8(_mm256_shuffle_epi8(ones, x & nibble),
                           _mm256_shuffle_epi8(ones, _mm256_srli_epi16(x, 4) & nibble));
}

template <class T>
WEFT_AVX2 pack<int> compute(op::popcount, const pack<T>& x) {
    if constexpr (pack<T>::wide) {
        const __m256i zero = _mm256_setzero_si256();
        return convert<int>(make_pack<T>(_mm256_sad_epu8(popcount_bytes(raw(low(x))), zero),
                                         _mm256_sad_epu8(popcount_bytes(raw(high(x))), zero)));
    } else {
        const __m256i pairs =
            _mm256_maddubs_epi16(popcount_bytes(raw(low(x))), _mm256_set1_epi8(1));
        return make_pack<int>(_mm256_madd_epi16(pairs, _mm256_set1_epi16(1)));
    }
}

template <class T>
WEFT_AVX2 pack<int> compute(op::countr_zero, const pack<T>& x) {
    const pack<T> below_lowest = compute(std::bit_and<>{}, compute(std::minus<>{}, x, splat<T>(1)),
                                         compute(std::bit_xor<>{}, x, splat(static_cast<T>(-1))));
    return compute(op::popcount{}, below_lowest);
}

/// `x` with every bit below its highest one set.
template <unsigned Shift = 1, class T>
WEFT_AVX2 pack<T> smear_right(const pack<T>& x) {
    if constexpr (Shift == 8 * sizeof(T))
        return recast<T>(x);
    else
        return smear_right<2 * Shift>(
            compute(std::bit_or<>{}, x, compute(op::shift_right{}, x, splat<T>(Shift))));
}

template <class T>
WEFT_AVX2 pack<int> compute(op::countl_zero, const pack<T>& x) {
    return compute(std::minus<>{}, splat<int>(8 * sizeof(T)),
                   compute(op::popcount{}, smear_right(x)));
}

} // namespace weft::detail::avx2_impl
