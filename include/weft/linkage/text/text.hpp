// A value in each lane, as the measures and the user's comparisons get it.
#pragma once

#include <weft/lanes.hpp>
#include <weft/linkage/base.hpp>
#include <weft/linkage/text/table.hpp>

#include <cstdint>

namespace weft::linkage {

/// `U` is the lane type of `std::uint32_t`.
template <class System, class U>
struct text {
    using word = U;

    const detail::table_view<System>& table;
    U entry;
    U slot; ///< The pair's place in its batch.

    /// In characters.
    WEFT_HD U size() const { return load(table.lengths, entry); }

    /// Whether the value was read as a date, a time, a number or a place.
    WEFT_HD lane<bool, U> has_number() const { return number() != detail::no_number; }

    /// Days or seconds since 1970, or millionths of a number. A place has three, in centimetres
    /// from the centre of the Earth.
    WEFT_HD lane<std::int64_t, U> number(unsigned axis = 0) const {
        return load(table.numbers, entry * 3u + axis);
    }

    /// 0, or what it shares with values that sound alike, or are alike in their kind's way.
    WEFT_HD U key() const { return load(table.keys, entry); }

    /// Its distinct words or aliases are `part(k)`, for `k` from `first_part()` up to `end_part()`.
    WEFT_HD U first_part() const { return load(table.first_parts, entry); }
    WEFT_HD U end_part() const { return load(table.first_parts, entry + 1u); }
    WEFT_HD text part(const U& k) const { return {table, load(table.parts, k), slot}; }

    WEFT_HD U scratch(const U& k) const {
        return load(table.scratch, slot * table.scratch_words + k);
    }
    WEFT_HD void set_scratch(const U& k, const U& x) const {
        store(table.scratch, slot * table.scratch_words + k, x);
    }
};

/// A similarity from 0 to 1, held exactly.
template <class U>
struct fraction {
    lane<std::uint64_t, U> numerator, denominator;

    template <class Real = float>
    WEFT_HD lane<Real, U> value() const {
        return cast<Real>(numerator) / cast<Real>(denominator);
    }

    /// Whether it is at least `millionths / 10^6`. The products have 96 bits.
    WEFT_HD lane<bool, U> reaches(std::uint32_t millionths) const {
        constexpr std::uint64_t low = 0xffffffff;
        const auto own_low = (numerator & low) * 1000000u,
                   least_low = (denominator & low) * millionths;
        const auto own = (numerator >> 32) * 1000000u + (own_low >> 32);
        const auto least = (denominator >> 32) * millionths + (least_low >> 32);
        return own > least || (own == least && (own_low & low) >= (least_low & low));
    }
};

namespace detail {

/// The low `count` bits; all of them from 32 on.
template <class U>
WEFT_HD inline U low_bits(const U& count) {
    return select(count >= 32u, ~0u, (1u << (count & 31u)) - 1u);
}

/// 32 characters of a text.
template <class System, class U>
class block {
public:
    /// Those from `first` on, which is a multiple of 32.
    WEFT_HD block(const text<System, U>& of, const U& first) : block(of, start_of(of, first), 0) {}

    WEFT_HD void become(const block& other) {
        start_ = other.start_;
        for (u32 k = 0; k < near_planes; ++k)
            planes_[k] = other.planes_[k];
    }

    /// The number of its first character, modulo 16.
    WEFT_HD U initial() const {
        U number = 0u;
        for (u32 k = 0; k < 4; ++k)
            number |= (planes_[k] & 1u) << k;
        return number;
    }

    /// The positions that hold character `j` of `other`.
    WEFT_HD U equal_to(const block& other, const U& j) const {
        const U up = 31u - j;
        return ~any_plane(other, [&](const U& own, const U& theirs) {
            return own ^ cast<u32>(cast<i32>(theirs << up) >> 31);
        });
    }

    /// Bit k says whether character `i + k` differs from character `j + k` of `other`.
    WEFT_HD U differs(const U& i, const block& other, const U& j) const {
        return any_plane(other,
                         [&](const U& own, const U& theirs) { return own >> i ^ theirs >> j; });
    }

private:
    WEFT_HD block(const text<System, U>& of, const U& start, int)
        : table_(of.table), start_(start),
          planes_{plane(0), plane(1),      plane(2),      plane(3),
                  plane(4), rare_plane(5), rare_plane(6), rare_plane(7)} {}

    WEFT_HD static U start_of(const text<System, U>& of, const U& first) {
        U place = of.entry;
        if (of.table.scratch_words > 0)
            if_(first > 0u,
                [&] { place = load(of.table.second_blocks, of.entry) + (first >> 5) - 1u; });
        return place * weft::max(of.table.plane_count, u32{near_planes});
    }

    WEFT_HD U plane(u32 k) const { return load(table_.planes, start_ + k); }
    WEFT_HD U rare_plane(u32 k) const { return k < table_.plane_count ? plane(k) : U(0u); }

    /// The OR of `f` over the planes of two blocks. Five serve an alphabet of 32.
    template <class F>
    WEFT_HD U any_plane(const block& other, const F& f) const {
        const auto near = [&](u32 k) { return f(planes_[k], other.planes_[k]); };
        U any = near(0) | near(1) | near(2) | near(3) | near(4);
        if (table_.plane_count > 5) {
            any |= near(5) | near(6) | near(7);
            for (u32 k = near_planes; k < table_.plane_count; ++k)
                any |= f(plane(k), other.plane(k));
        }
        return any;
    }

    const table_view<System>& table_;
    U start_;
    U planes_[near_planes];
};

/// Calls `visit(first)` for the start of each block of a string of `size` characters.
template <class U, class Visit>
WEFT_HD inline void for_each_block(const U& size, const Visit& visit) {
    U first = 0u;
    while_([&] { return first < size; },
           [&] {
               visit(first);
               first += 32u;
           });
}

} // namespace detail
} // namespace weft::linkage
