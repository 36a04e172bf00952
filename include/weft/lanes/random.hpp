// Counter-based random numbers: each is a pure function of a seed, a counter and a stream, and has
// the same bits on every system. Those three are integers of up to 64 bits, plain or in lanes.
#pragma once

#include <weft/core/config.hpp>
#include <weft/core/systems.hpp>
#include <weft/lanes/bits.hpp>
#include <weft/lanes/control.hpp>
#include <weft/lanes/fixed_point.hpp>
#include <weft/lanes/operators.hpp>
#include <weft/lanes/varying.hpp>

#include <concepts>
#include <cstdint>
#include <limits>
#include <tuple>
#include <type_traits>

namespace weft {
namespace detail {

template <class U>
concept random_word = std::unsigned_integral<plain_t<U>> && sizeof(plain_t<U>) >= 4;

/// The floating type that is as wide as a word.
template <class U>
using real_like = std::conditional_t<sizeof(plain_t<U>) == 4, float, double>;

/// The high and the low half of a product. Scalars get both from one multiplication.
template <class U>
WEFT_HD inline std::tuple<U, U> multiply_wide(const U& a, std::uint32_t b) {
    if constexpr (is_varying<U>) {
        return weft::tuple_of(fixed_point::product<U>(a, b), a * b);
    } else {
        const std::uint64_t whole = std::uint64_t{a} * b;
        return weft::tuple_of(static_cast<U>(whole >> 32), static_cast<U>(whole));
    }
}

/// Word `k` of a block, in words as wide as `T`.
template <class T, int k, class Block>
WEFT_HD inline auto word_of_block(const Block& block) {
    if constexpr (sizeof(T) == 4)
        return std::get<k>(block);
    else
        return cast<std::uint64_t>(std::get<2 * k + 1>(block)) << 32 | std::get<2 * k>(block);
}

} // namespace detail

/// A tuple of four random 32-bit words: Philox4x32-10, of Salmon, Moraes, Dror and Shaw (2011). Its
/// key is `seed`, and its counter is `counter` and then `stream`, each with its low word first.
template <detail::integer_operand Seed, detail::integer_operand Counter,
          detail::integer_operand Stream = unsigned>
WEFT_HD inline auto random_words(Seed seed, Counter counter, Stream stream = 0) {
    using word = lane<std::uint32_t, std::tuple<Seed, Counter, Stream>>;
    using wide = lane<std::uint64_t, word>;
    const auto low = [](const wide& x) { return cast<std::uint32_t>(x); };
    const auto high = [](const wide& x) { return cast<std::uint32_t>(x >> 32); };

    const wide key = cast<std::uint64_t>(seed), first = cast<std::uint64_t>(counter),
               second = cast<std::uint64_t>(stream);
    word a = low(first), b = high(first), c = low(second), d = high(second);
    for (std::uint32_t round = 0; round < 10; ++round) {
        const auto [a_high, a_low] = detail::multiply_wide(a, 0xd2511f53u);
        const auto [c_high, c_low] = detail::multiply_wide(c, 0xcd9e8d57u);
        a = c_high ^ b ^ (low(key) + round * 0x9e3779b9u);
        b = c_low;
        c = a_high ^ d ^ (high(key) + round * 0xbb67ae85u);
        d = a_low;
    }
    return weft::tuple_of(a, b, c, d);
}

/// The first of `random_words`; or, for a `T` of 64 bits, the first two.
template <detail::random_word T = std::uint32_t, detail::integer_operand Seed,
          detail::integer_operand Counter, detail::integer_operand Stream = unsigned>
WEFT_HD inline auto random_bits(Seed seed, Counter counter, Stream stream = 0) {
    return cast<T>(detail::word_of_block<T, 0>(weft::random_words(seed, counter, stream)));
}

/// A uniform number from 0 up to, but not including, 1: a `float` from the high 24 of 32 random
/// bits, or a `double` from the high 53 of 64.
template <detail::random_word U>
WEFT_HD inline auto uniform_from(U bits) {
    using real = detail::real_like<U>;
    using whole = std::make_signed_t<detail::plain_t<U>>; // which converts faster
    constexpr int digits = std::numeric_limits<real>::digits;
    return cast<real>(cast<whole>(bits >> (detail::fixed_point::width<U> - digits))) *
           (real{1} / static_cast<real>(whole{1} << digits));
}

/// A normal number of mean 0 and variance 1, by the Box-Muller transform: a `float` from two random
/// words of 32 bits, or a `double` from two of 64.
template <detail::random_word U>
WEFT_HD inline auto normal_from(U radius_bits, U angle_bits) {
    using namespace detail::fixed_point;
    using real = detail::real_like<U>;
    using whole = std::make_signed_t<detail::plain_t<U>>;
    // The scales of the three functions leave a 64th of sqrt(-2 ln u) sin(v pi / 2).
    const auto size = cast<whole>(
        product<U>(half_root(minus_log<U>(radius_bits | 1u)), quarter_sine<U>(angle_bits | 1u)));
    return cast<real>(weft::select((angle_bits & 1u) == 0u, size, -size)) *
           (real{1} / static_cast<real>(whole{1} << (width<U> - 6)));
}

/// `uniform_from` the first words of `random_words`.
template <detail::one_of<float, double> T = float, detail::integer_operand Seed,
          detail::integer_operand Counter, detail::integer_operand Stream = unsigned>
WEFT_HD inline auto random_uniform(Seed seed, Counter counter, Stream stream = 0) {
    return weft::uniform_from(
        detail::word_of_block<T, 0>(weft::random_words(seed, counter, stream)));
}

/// `normal_from` the first words of `random_words`.
template <detail::one_of<float, double> T = float, detail::integer_operand Seed,
          detail::integer_operand Counter, detail::integer_operand Stream = unsigned>
WEFT_HD inline auto random_normal(Seed seed, Counter counter, Stream stream = 0) {
    const auto block = weft::random_words(seed, counter, stream);
    return weft::normal_from(detail::word_of_block<T, 0>(block),
                             detail::word_of_block<T, 1>(block));
}

} // namespace weft
