// The similarities of Jaro and Winkler.
//
// Each character of `a`, in order, takes the first equal and free one of `b` within a window. What
// it takes in one block of `b` does not depend on later blocks, so those can be served in turn.
#pragma once

#include <weft/lanes.hpp>
#include <weft/linkage/measures/text.hpp>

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

    /// Two empty texts are equal.
    WEFT_HD fraction<U> jaro() const {
        const auto m = cast<u64>(weft::max(matches_, 1u)), sizes = cast<u64>(a_.size * b_.size);
        const auto numerator = m * m * (a_.size + b_.size) + (m - (misplaced_ >> 1)) * sizes;
        const auto empty = cast<u64>((a_.size | b_.size) == 0u);
        return {select(matches_ > 0u, numerator, empty), select(matches_ > 0u, 3u * m * sizes, 1u)};
    }

    WEFT_HD fraction<U> winkler() const {
        const auto [part, whole] = jaro();
        const U counted = select(10u * part > 7u * whole, prefix_, 0u);
        return {10u * part + counted * (whole - part), 10u * whole};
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

        WEFT_HD void clear_marks() const {
            if_(size > 32u, [&] {
                for_each_block(size, [&](const U& start) { whole.set_scratch(place(start), 0u); });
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

    WEFT_HD void match() {
        const auto reach = cast<i32>(weft::max(weft::max(a_.size, b_.size) >> 1, 1u) - 1u);
        a_.clear_marks();
        b_.clear_marks();
        for_each_block(b_.size, [&](const U& b_first) {
            b_.move_to(b_first);
            const U present = low_bits(U(b_.size - b_first));
            for_each_block(a_.size, [&](const U& a_first) {
                a_.move_to(a_first);
                // The window of character j is from `low + j` up to `high + j`, within this block.
                const auto apart = cast<i32>(a_first) - cast<i32>(b_first);
                const auto low = apart - reach, high = apart + reach + 1;
                const U count = weft::min(a_.size - a_first, 32u);
                U window = low_bits(cast<u32>(weft::max(high, 0))) &
                           ~low_bits(cast<u32>(weft::max(low, 0))),
                  j = 0u;
                while_([&] { return j < count; },
                       [&] {
                           const U free = b_.characters.equal_to(a_.characters, j) & window &
                                          present & ~b_.marks;
                           const auto takes = free != 0u && (a_.marks >> j & 1u) == 0u;
                           b_.marks |= select(takes, free & (0u - free), 0u);
                           a_.marks |= cast<u32>(takes) << j;
                           j += 1u;
                           window = window << 1 |
                                    cast<u32>(low + cast<i32>(j) <= 0 && high + cast<i32>(j) > 0);
                       });
            });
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
        return detail::jaro_counts<System, U>(a, b).jaro();
    }
};

/// Above 0.7, each of up to four equal leading characters closes a tenth of the gap to 1.
struct jaro_winkler {
    template <class System, class U>
    WEFT_HD fraction<U> operator()(const text<System, U>& a, const text<System, U>& b) const {
        return detail::jaro_counts<System, U>(a, b).winkler();
    }
};

} // namespace weft::linkage
