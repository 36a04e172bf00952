// The similarities of Jaro and Winkler.
//
// Each character of `a`, in order, takes the first equal and free one of `b` within a window. What
// it takes in one block of `b` does not depend on later blocks, so those can be served in turn.
// Nor does it depend on other characters, so two long texts merge their sorted occurrences instead,
// in linear time.
#pragma once

#include <weft/lanes.hpp>
#include <weft/linkage/text/text.hpp>
#include <weft/linkage/tuning.hpp>

namespace weft::linkage {
namespace detail {

template <class System, class U>
class jaro_counts {
public:
    WEFT_HD jaro_counts(const text<System, U>& a, const text<System, U>& b)
        : a_(a, 0u), b_(b, 1u),
          prefix_(weft::min(
              weft::min(a_.size, b_.size),
              cast<u32>(countr_zero(a_.characters.differs(0u, b_.characters, 0u) | 16u)))) {
        match();
        count_misplaced();
    }

    WEFT_HD fraction<U> similarity(bool with_prefix) const {
        // With up to 512 characters the products fit in 32 bits.
        if (a_.whole.table.scratch_words <= 3 * 16) return similarity_in<u32>(with_prefix);
        return similarity_in<u64>(with_prefix);
    }

private:
    /// A text, at one of its blocks. The marks of its other blocks lie in scratch.
    struct side {
        const text<System, U>& whole;
        u32 parity;
        U size = whole.size(), first = 0u, marks = 0u;
        block<System, U> characters{whole, first};

        WEFT_HD side(const text<System, U>& of, u32 own_parity) : whole(of), parity(own_parity) {}

        WEFT_HD U place(const U& start) const { return (start >> 4) + parity; }

        /// Sets the marks in scratch to `pattern`, wherever there is a character.
        WEFT_HD void fill_marks(u32 pattern) const {
            if_(size > 32u, [&, this] {
                for_each_block(size, [&, this](const U& start) {
                    whole.set_scratch(place(start), low_bits(U(size - start)) & pattern);
                });
            });
        }

        WEFT_HD void move_to(const U& start) {
            if (whole.table.scratch_words == 0) return;
            if_(start != first, [&] {
                whole.set_scratch(place(first), marks);
                first = start;
                marks = whole.scratch(place(first));
                characters.become({whole, first});
            });
        }
    };

    /// Two empty texts are equal.
    template <class T>
    WEFT_HD fraction<U> similarity_in(bool with_prefix) const {
        const auto m = cast<T>(matches_), sizes = cast<T>(a_.size * b_.size);
        const auto part = m * m * (a_.size + b_.size) + (m - (misplaced_ >> 1)) * sizes +
                          cast<T>((a_.size | b_.size) == 0u);
        const auto whole = weft::max(3u * m * sizes, 1u);
        if (!with_prefix) return {part, whole};
        return {10u * part + select(10u * part > 7u * whole, prefix_, 0u) * (whole - part),
                10u * whole};
    }

    WEFT_HD static U bits_between(const lane<i32, U>& low, const lane<i32, U>& high) {
        return low_bits(cast<u32>(weft::max(high, 0))) & ~low_bits(cast<u32>(weft::max(low, 0)));
    }

    WEFT_HD void match() {
        const U reach = weft::max(weft::max(a_.size, b_.size) >> 1, 1u) - 1u;
        U unserved = b_.size;
        if (a_.whole.table.occurrences.size() > 0)
            if_(weft::min(a_.size, b_.size) > u32{tuning::long_string}, [&, this] {
                match_by_merging(reach);
                unserved = 0u;
            });
        match_by_blocks(cast<i32>(reach), unserved);
    }

    /// All characters start out marked. Each step pairs the next two occurrences if they are within
    /// reach, and else unmarks the lower, which nothing later can reach.
    WEFT_HD void match_by_merging(const U& reach) {
        const text<System, U>&a = a_.whole, &b = b_.whole;
        a_.fill_marks(~0u);
        b_.fill_marks(~0u);
        U i = load(a.table.first_occurrences, a.entry),
          j = load(a.table.first_occurrences, b.entry);
        U left = a_.size + b_.size;
        while_([&] { return left > 0u; },
               [&] {
                   const U x = load(a.table.occurrences, i), y = load(a.table.occurrences, j);
                   const U lower = weft::min(x, y);
                   const U pairs = cast<u32>(weft::max(x, y) - lower <= reach);
                   if_(pairs == 0u, [&] {
                       const U start = lower & 0xffe0u;
                       const U place = select(x < y, a_.place(start), b_.place(start));
                       a.set_scratch(place, a.scratch(place) & ~(1u << (lower & 31u)));
                   });
                   i += pairs | cast<u32>(x < y);
                   j += pairs | cast<u32>(y < x);
                   matches_ += pairs;
                   left -= 1u + pairs;
               });
        a_.marks = a.scratch(a_.place(0u));
        b_.marks = b.scratch(b_.place(0u));
    }

    /// Serves the first `b_size` characters of `b`, which are all or none.
    WEFT_HD void match_by_blocks(const lane<i32, U>& reach, const U& b_size) {
        if_(b_size > 0u, [&] {
            a_.fill_marks(0u);
            b_.fill_marks(0u);
        });
        for_each_block(b_size, [&](const U& b_first) {
            b_.move_to(b_first);
            const U present = low_bits(U(b_.size - b_first));
            U free = present & ~b_.marks;
            for_each_block(a_.size, [&](const U& a_first) {
                a_.move_to(a_first);
                // The window of character j is from `low + j` up to `high + j`, within this block.
                const auto apart = cast<i32>(a_first) - cast<i32>(b_first);
                const auto low = apart - reach, high = apart + reach + 1;
                const U count = weft::min(a_.size - a_first, 32u);
                const U grows = bits_between(-high, -low), taken_before = a_.marks;
                U window = bits_between(low, high), j = 0u;
                while_([&] { return j < count; },
                       [&] {
                           U found = b_.characters.equal_to(a_.characters, j) & window & free;
                           if (a_.whole.table.scratch_words > 0)
                               found &= (taken_before >> j & 1u) - 1u;
                           free ^= found & (0u - found);
                           a_.marks |= weft::min(found, 1u) << j;
                           window = window << 1 | (grows >> j & 1u);
                           j += 1u;
                       });
            });
            b_.marks = present & ~free;
            matches_ += popcount(b_.marks);
        });
    }

    /// Walks the marked characters of both texts side by side.
    WEFT_HD void count_misplaced() {
        a_.move_to(0u);
        b_.move_to(0u);
        U left = matches_;
        while_([&] { return left > 0u; },
               [&] {
                   while_([&] { return a_.marks != 0u && b_.marks != 0u; },
                          [&] {
                              misplaced_ += a_.characters.differs(
                                                cast<u32>(countr_zero(a_.marks)), b_.characters,
                                                cast<u32>(countr_zero(b_.marks))) &
                                            1u;
                              a_.marks &= a_.marks - 1u;
                              b_.marks &= b_.marks - 1u;
                              left -= 1u;
                          });
                   a_.move_to(select(left > 0u && a_.marks == 0u, a_.first + 32u, a_.first));
                   b_.move_to(select(left > 0u && b_.marks == 0u, b_.first + 32u, b_.first));
               });
    }

    side a_, b_;
    U prefix_, matches_ = 0u, misplaced_ = 0u;
};

} // namespace detail

/// Jaro's similarity. Half the misplaced characters, rounded down, count as transpositions.
struct jaro {
    template <class System, class U>
    WEFT_HD fraction<U> operator()(const text<System, U>& a, const text<System, U>& b) const {
        return detail::jaro_counts<System, U>(a, b).similarity(false);
    }
};

/// Above 0.7, each of up to four equal leading characters closes a tenth of the gap to 1.
struct jaro_winkler {
    template <class System, class U>
    WEFT_HD fraction<U> operator()(const text<System, U>& a, const text<System, U>& b) const {
        return detail::jaro_counts<System, U>(a, b).similarity(true);
    }
};

} // namespace weft::linkage
