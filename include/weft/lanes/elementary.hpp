// exp, log, sin and their like, by range reduction and a polynomial, on scalars and lanes.
//
// Each function has `of(x)`, which is right in every rounding mode for the arguments that
// `covers(x)` accepts. Its callers leave the rest to the C library: infinities, NaNs, and whatever
// would be subnormal. No product feeds a sum except through `fma`, so a compiler finds nothing to
// contract, and scalars and lanes get the same bits. Each polynomial is a Remez fit for the least
// relative error of the whole function.
#pragma once

#include <weft/core/config.hpp>
#include <weft/lanes/exact_math.hpp>
#include <weft/lanes/operators.hpp>
#include <weft/lanes/varying.hpp>

#include <bit>
#include <concepts>
#include <cstdint>
#include <limits>
#include <numbers>
#include <type_traits>

namespace weft::detail::elementary {

/// The bits of the floating numbers in `U`.
template <class U>
struct format {
    using real = plain_t<U>;
    using word = std::conditional_t<sizeof(real) == 4, std::uint32_t, std::uint64_t>;

    static constexpr int fraction_bits = std::numeric_limits<real>::digits - 1;
    static constexpr int bias = std::numeric_limits<real>::max_exponent - 1;
    static constexpr word sign = word{1} << (8 * sizeof(real) - 1);
    static constexpr word least_normal = word{1} << fraction_bits;
    static constexpr word one = word{bias} << fraction_bits;
};

/// The constant for the precision of `U`.
template <class U>
WEFT_HD constexpr plain_t<U> by_precision(float single, double twice) {
    if constexpr (std::same_as<plain_t<U>, float>)
        return single;
    else
        return twice;
}

template <class U>
WEFT_HD inline auto bits_in(const U& x) {
    return weft::bit_cast<typename format<U>::word>(x);
}

template <class U, class Bits>
WEFT_HD inline U from_bits(const Bits& bits) {
    return weft::bit_cast<plain_t<U>>(bits);
}

/// Horner's rule in `square`, on pairs of terms. Its chain is half as long as that of the plain
/// rule.
template <class U, class... Rest>
WEFT_HD inline U by_pairs(const U& x, const U& square, plain_t<U> first, plain_t<U> second,
                          Rest... rest) {
    const U pair = weft::fma(x, second, first);
    if constexpr (sizeof...(rest) == 0)
        return pair;
    else if constexpr (sizeof...(rest) == 1)
        return weft::fma(square, rest..., pair);
    else
        return weft::fma(by_pairs(x, square, rest...), square, pair);
}

/// The coefficients begin with the constant term.
template <class U, class... Coefficients>
WEFT_HD inline U polynomial(const U& x, Coefficients... coefficients) {
    return by_pairs<U>(x, x * x, coefficients...);
}

/// The whole number nearest to `x * scale`, whatever the rounding mode.
template <class U>
WEFT_HD inline U nearest(const U& x, plain_t<U> scale) {
    return weft::floor(weft::fma(x, scale, plain_t<U>{0.5}));
}

/// A word whose low bits are those of the whole number `n`, in two's complement.
template <class U>
WEFT_HD inline auto low_bits_of(const U& n) {
    // Around this number, the last bit of the fraction counts ones.
    constexpr auto shifter = static_cast<plain_t<U>>(format<U>::least_normal) * 3 / 2;
    return bits_in(n + shifter);
}

/// Whether `x` is positive and normal, and below `2^Exponent`. One comparison of words tells.
template <int Exponent, class U>
WEFT_HD inline auto is_normal_below(const U& x) {
    using f = format<U>;
    using signed_word = std::make_signed_t<typename f::word>;
    constexpr typename f::word span = f::least_normal * (Exponent + f::bias - 1);
    return weft::cast<signed_word>(bits_in(x) + (f::sign - f::least_normal)) <
           static_cast<signed_word>(f::sign + span);
}

// Exponentials: e^x = 2^n e^r, where r is at most ln(2) / 2 in size.

/// `x * 2^n`, where both that and `x` are normal.
template <class U>
WEFT_HD inline U scaled(const U& x, const U& n) {
    return from_bits<U>(bits_in(x) + (low_bits_of(n) << int{format<U>::fraction_bits}));
}

/// `x - n ln(2)`, with the constant in two parts.
template <class U>
WEFT_HD inline U minus_ln2_times(const U& n, const U& x) {
    return weft::fma(n, by_precision<U>(0x1.05c61p-29f, -0x1.abc9e3b39803fp-56),
                     weft::fma(n, -std::numbers::ln2_v<plain_t<U>>, x));
}

/// `(e^r - 1 - r) / r^2`.
template <class U>
WEFT_HD inline U exp_tail(const U& r) {
    if constexpr (std::same_as<plain_t<U>, float>)
        return polynomial(r, 0.49999997f, 0.166665435f, 0.0416672006f, 0.00836658012f,
                          0.00138825085f);
    else
        return polynomial(r, 0.5000000000000006, 0.16666666666666588, 0.04166666666657611,
                          0.008333333333389958, 0.0013888888931794744, 0.00019841269718345625,
                          2.4801504979169024e-05, 2.75574078607171e-06, 2.7626161313919905e-07,
                          2.5053777990350894e-08);
}

template <class U>
WEFT_HD inline U expm1_near_zero(const U& r) {
    return weft::fma(exp_tail(r), r * r, r);
}

struct exp {
    template <class U>
    WEFT_HD static auto covers(const U& x) {
        return weft::abs(x) < by_precision<U>(87, 708); // the result is normal
    }

    template <class U>
    WEFT_HD static U of(const U& x) {
        const U n = nearest(x, std::numbers::log2e_v<plain_t<U>>);
        return scaled<U>(1 + expm1_near_zero(minus_ln2_times(n, x)), n);
    }
};

struct exp2 {
    template <class U>
    WEFT_HD static auto covers(const U& x) {
        return weft::abs(x) < by_precision<U>(125, 1021); // the result is normal
    }

    template <class U>
    WEFT_HD static U of(const U& x) {
        const U n = nearest(x, 1);
        return scaled<U>(1 + expm1_near_zero<U>((x - n) * std::numbers::ln2_v<plain_t<U>>), n);
    }
};

/// `t / (t + 2)`, where `t = e^2x - 1`.
struct tanh {
    template <class U>
    WEFT_HD static auto covers(const U& x) {
        return is_normal_below<format<U>::bias + 1>(weft::abs(x));
    }

    template <class U>
    WEFT_HD static U of(const U& x) {
        const U twice = weft::min(weft::abs(x), 20) * 2; // from 20 on, the result rounds to 1
        const U n = nearest(twice, std::numbers::log2e_v<plain_t<U>>),
                r = minus_ln2_times(n, twice), power = scaled<U>(1, n);
        const U t = weft::fma(power, expm1_near_zero(r), power - 1);
        // One step of Newton's method takes out the rounding of the sum and of the quotient.
        constexpr plain_t<U> half = 0.5;
        const U y = t / (t + 2), residual = weft::fma(-y, t, weft::fma(y, plain_t<U>{-2}, t));
        return weft::copysign(weft::min(weft::fma(residual, weft::fma(y, -half, half), y), 1), x);
    }
};

// Logarithms: x = 2^n m, where m lies between the roots of a half and of two.

/// `Base::join(n, -ln(m))`.
template <class Base>
struct logarithm {
    template <class U>
    WEFT_HD static auto covers(const U& x) {
        return is_normal_below<format<U>::bias + 1>(x);
    }

    template <class U>
    WEFT_HD static U of(const U& x) {
        using f = format<U>;
        using real = plain_t<U>;
        constexpr auto least_m = std::bit_cast<typename f::word>(std::numbers::sqrt2_v<real> / 2);
        const auto moved = bits_in(x) + (f::one - least_m);
        const U n = weft::cast<real>(weft::cast<int>(moved >> int{f::fraction_bits}) - f::bias);
        const U m = from_bits<U>((moved & (f::least_normal - 1)) + least_m);

        // -ln(m) = 2 atanh(s), whose first term 2s is d + ds. That leaves the exact d in the lead.
        // With these signs, the logarithm of 1 is a positive zero even if rounding is downward.
        const U d = 1 - m, s = d / (1 + m), square = s * s;
        return Base::join(n, weft::fma(s, weft::fma(square, atanh_tail(square), d), d));
    }

private:
    /// `(2 atanh(s) - 2s) / s^3`.
    template <class U>
    WEFT_HD static U atanh_tail(const U& square) {
        if constexpr (std::same_as<plain_t<U>, float>)
            return polynomial(square, 0.666667759f, 0.399775326f, 0.298719972f);
        else
            return polynomial(square, 0.6666666666666734, 0.39999999999413965, 0.2857142874256193,
                              0.2222219855382584, 0.1818356540445242, 0.15314021204311032,
                              0.1479626019720681);
    }
};

struct log : logarithm<log> {
    template <class U>
    WEFT_HD static U join(const U& n, const U& minus_ln_m) {
        // g++ would fold a negation into the `fma` before it, which turns directed rounding around.
        return weft::fma(n, std::numbers::ln2_v<plain_t<U>>, 0 - minus_ln_m);
    }
};

struct log2 : logarithm<log2> {
    template <class U>
    WEFT_HD static U join(const U& n, const U& minus_ln_m) {
        return weft::fma(minus_ln_m, -std::numbers::log2e_v<plain_t<U>>, n);
    }
};

struct log10 : logarithm<log10> {
    /// log10(2) comes in two parts, so that powers of ten give whole numbers.
    template <class U>
    WEFT_HD static U join(const U& n, const U& minus_ln_m) {
        const U rest = weft::fma(minus_ln_m, -std::numbers::log10e_v<plain_t<U>>,
                                 n * by_precision<U>(0x1.09f7ap-26f, 0x1.e623e2566b02ep-55));
        return weft::fma(n, by_precision<U>(0x1.344134p-2f, 0x1.34413509f79fep-2), rest);
    }
};

// Sine and cosine: x = n pi / 2 + r, where r is at most pi / 4 in size.

/// `sin(x + Quarters * pi / 2)`.
template <unsigned Quarters>
struct wave {
    /// For larger arguments `nearest` would miss by more than the polynomials allow. The sine of a
    /// zero must keep its sign.
    template <class U>
    WEFT_HD static auto covers(const U& x) {
        constexpr int exponent = sizeof(plain_t<U>) == 4 ? 15 : 40;
        if constexpr (Quarters == 0)
            return is_normal_below<exponent>(weft::abs(x));
        else
            return weft::abs(x) < static_cast<plain_t<U>>(std::uint64_t{1} << exponent);
    }

    template <class U>
    WEFT_HD static U of(const U& x) {
        using f = format<U>;
        const U n = nearest(x, 2 * std::numbers::inv_pi_v<plain_t<U>>);
        // pi / 2 comes in three parts. The third matters only to the sine of a tiny r.
        const U r = weft::fma(n, by_precision<U>(0x1.777a5cp-25f, -0x1.1a62633145c07p-54),
                              weft::fma(n, -std::numbers::pi_v<plain_t<U>> / 2, x));
        const U rest = n * by_precision<U>(0x1.ee59dap-50f, 0x1.f1976b7ed8fbcp-110), square = r * r;
        const auto sine = bits_in<U>(r + weft::fma(sine_tail(square), square * r, rest)),
                   cosine = bits_in<U>(weft::fma(cosine_tail(square), square, plain_t<U>{1}));

        // The lowest bit of the quadrant chooses the cosine, and the next one negates.
        const auto quadrant = low_bits_of(n) + Quarters;
        const auto chosen = sine ^ ((sine ^ cosine) & -(quadrant & 1u));
        return from_bits<U>(chosen ^ (quadrant << int{8 * sizeof(plain_t<U>) - 2} & f::sign));
    }

private:
    /// `(sin(r) - r) / r^3`.
    template <class U>
    WEFT_HD static U sine_tail(const U& square) {
        if constexpr (std::same_as<plain_t<U>, float>)
            return polynomial(square, -0.166666538f, 0.0083321128f, -0.000195087414f);
        else
            return polynomial(square, -0.16666666666666627, 0.00833333333332094,
                              -0.0001984126982861873, 2.7557313275996527e-06,
                              -2.5050692470952752e-08, 1.58929614358298e-10);
    }

    /// `(cos(r) - 1) / r^2`.
    template <class U>
    WEFT_HD static U cosine_tail(const U& square) {
        if constexpr (std::same_as<plain_t<U>, float>)
            return polynomial(square, -0.5f, 0.0416666158f, -0.001388659f, 2.4375071e-05f);
        else
            return polynomial(square, -0.5, 0.04166666666666644, -0.0013888888888859143,
                              2.480158728262534e-05, -2.755731273715021e-07, 2.0875533951915418e-09,
                              -1.1350903125687681e-11);
    }
};

using sin = wave<0>;
using cos = wave<1>;

} // namespace weft::detail::elementary
