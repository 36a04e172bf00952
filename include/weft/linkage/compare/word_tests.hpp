// The tests that look at the words, terms and numbers within two values.
#pragma once

#include <weft/lanes.hpp>
#include <weft/linkage/compare/pass.hpp>
#include <weft/linkage/compare/tests.hpp>
#include <weft/linkage/text/terms.hpp>

namespace weft::linkage::detail {

template <class System>
struct cosine_test {
    input<System> left, right, text_of, firsts, terms;
    level_thresholds thresholds;

    template <class U>
    WEFT_HD U operator()(const text<System, U>& a, const text<System, U>&) const {
        constexpr int bits = term_vectors::weight_bits;
        constexpr u32 unit = term_vectors::unit;
        const U one = load(text_of, load(left, a.slot)), other = load(text_of, load(right, a.slot));
        const U i_end = load(firsts, one + 1u), j_end = load(firsts, other + 1u);
        U i = load(firsts, one), j = load(firsts, other), product = 0u;
        while_([&] { return i < i_end && j < j_end; },
               [&] {
                   const U x = load(terms, i), y = load(terms, j);
                   product += select(x >> bits == y >> bits, (x & u32{unit}) * (y & u32{unit}), 0u);
                   i += x >> bits <= y >> bits;
                   j += y >> bits <= x >> bits;
               });
        return thresholds.lowest_passed<U>(
            [&](i64 least) { return product >= static_cast<u32>(least * unit * unit / 1000000); });
    }
};

/// Each word of the value with fewer starts a word of the other, or is started by one.
struct abbreviation_test {
    using is_screened = void;
    u32 level, last_level; ///< It takes no pair that has a level beyond the last so far.
    bool takes_one_word;   ///< Whether one word can stand for several.

    template <class U>
    WEFT_HD lane<bool, U> could_pass(const sketch<U>& a, const sketch<U>& b,
                                     const U& so_far) const {
        return a.may_be_within(b) & (so_far <= last_level);
    }

    template <class System, class U>
    WEFT_HD U operator()(const text<System, U>& a, const text<System, U>& b) const {
        return select(shortens(a, b) || shortens(b, a), level, u32{missing_level});
    }

private:
    template <class System, class U>
    WEFT_HD lane<bool, U> shortens(const text<System, U>& a, const text<System, U>& b) const {
        const U a_end = a.end_part(), b_first = b.first_part(), b_end = b.end_part();
        U i = a.first_part(), j = b_first;
        while_([&] { return i < a_end && j < b_end; },
               [&] {
                   const text<System, U> start = a.part(i), whole = b.part(j);
                   const U size = start.size();
                   const U differences =
                       block<System, U>(start, 0u).differs(0u, block<System, U>(whole, 0u), 0u);
                   const auto is_found =
                       size <= whole.size() && (differences & low_bits(size)) == 0u;
                   i += is_found;
                   j = select(is_found, b_first, j + 1u);
               });
        return i == a_end &&
               a_end - a.first_part() >= weft::min(b_end - b_first, takes_one_word ? 1u : 2u);
    }
};

/// Gives `level` to the pairs of closer levels in which each value has a number that the other
/// lacks. It is a field's last pass.
template <class System>
struct demote_other_numbers {
    using is_lanewise = void;
    field_batch<System> batch;
    u32 level;

    template <class U>
    WEFT_HD void operator()(const U& pair) const {
        const U word = load(batch.words, pair);
        if_((word >> batch.shift & 15u) < level, [&] {
            const auto a = batch.text_of(batch.left, pair).number(1),
                       b = batch.text_of(batch.right, pair).number(1);
            if_((a & ~b) != 0 && (b & ~a) != 0, [&] { batch.set_level(pair, word, U(level)); });
        });
    }
};

} // namespace weft::linkage::detail
