// The order in which sorts put keys.
#pragma once

#include <weft/core/arguments.hpp>
#include <weft/core/config.hpp>
#include <weft/lanes/control.hpp>
#include <weft/lanes/operators.hpp>
#include <weft/lanes/varying.hpp>

#include <bit>
#include <concepts>
#include <cstdint>
#include <limits>
#include <type_traits>

namespace weft::detail {

template <class Key>
inline constexpr int key_bits = 8 * sizeof(Key);

/// The smallest unsigned type of 32 bits or more that has room for a `Key`.
#ifdef __SIZEOF_INT128__
template <class Key>
using rank_of =
    std::conditional_t<sizeof(Key) <= 4, std::uint32_t,
                       std::conditional_t<sizeof(Key) <= 8, std::uint64_t, __uint128_t>>;
#else
template <class Key>
using rank_of = std::conditional_t<sizeof(Key) <= 4, std::uint32_t, std::uint64_t>;
#endif

/// Maps keys to unsigned integers that ascend in the order of the sort. Keys that tie, as the two
/// zeros or any two NaNs do, have one rank.
template <class Key>
class key_rank {
public:
    using is_lanewise = void;
    using rank = rank_of<Key>;

    /// Only the low `bits` of an integer key count.
    template <sort_order Order>
    key_rank(int bits, Order)
        : flip_((std::same_as<Order, descending_t> ? last : 0) ^
                (std::integral<Key> && std::is_signed_v<Key> ? sign : 0)),
          mask_(bits == 0 ? 0 : last >> (key_bits<rank> - bits)) {}

    template <class U>
    WEFT_HD lane<rank, U> operator()(const U& key) const {
        if constexpr (std::integral<Key>)
            return of_bits(cast<rank>(key));
        else
            return of_bits(weft::bit_cast<rank>(key));
    }

    template <class U>
    WEFT_HD U of_bits(const U& raw) const {
        if constexpr (std::integral<Key>) {
            return (raw ^ flip_) & mask_;
        } else {
            const rank top = sign; // device code cannot refer to a static member
            const auto magnitude = raw & (sign - 1);
            const rank infinity =
                weft::bit_cast<rank>(std::numeric_limits<Key>::infinity()) & (sign - 1);
            const auto ascending = select((raw & top) != 0u, top - magnitude, top + magnitude);
            return select(magnitude > infinity, rank{last}, ascending ^ flip_);
        }
    }

    /// Whether keys of all their bits that tie within these ranks are the same.
    template <class Rank>
    WEFT_HD lane<bool, Rank> tells_apart(const Rank& lowest, const Rank& highest) const {
        if constexpr (std::integral<Key>) {
            return true;
        } else {
            const Rank zero = Rank(flip_) ^ rank { sign };
            return (zero < lowest || highest < zero) && ~highest != 0u;
        }
    }

    /// The same order, for the bits of signed keys as unsigned ones.
    template <class Bits>
    key_rank<Bits> for_bits() const {
        key_rank<Bits> made(0, ascending);
        made.flip_ = flip_;
        made.mask_ = mask_;
        return made;
    }

private:
    template <class>
    friend class key_rank;

    // An x87 long double fills 80 of its 128 bits.
    static constexpr bool padded = !std::integral<Key> && std::numeric_limits<Key>::digits == 64;
    static constexpr rank sign = rank{1} << (padded ? 79 : key_bits<Key> - 1);
    static constexpr rank last = ~rank{0};

    rank flip_;
    rank mask_;
};

/// The bits from `low` up to, but not including, `high`.
struct bit_range {
    int low = 0;
    int high = 0;

    int width() const { return high - low; }

    /// The highest `count` bits of this range, or all of it.
    bit_range top(int count) const { return {width() > count ? high - count : low, high}; }
};

/// The narrowest range that holds every set bit of `mask`.
template <class Rank>
bit_range span_of(Rank mask) {
    if constexpr (sizeof(Rank) > 8) {
        const bit_range lower = span_of(static_cast<std::uint64_t>(mask));
        const bit_range upper = span_of(static_cast<std::uint64_t>(mask >> 64));
        if (upper.width() == 0) return lower;
        return {lower.width() > 0 ? lower.low : 64 + upper.low, 64 + upper.high};
    } else {
        if (mask == 0) return {};
        return {std::countr_zero(mask), static_cast<int>(std::bit_width(mask))};
    }
}

} // namespace weft::detail
