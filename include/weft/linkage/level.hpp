// The levels on which two values of a field can agree.
#pragma once

#include <weft/linkage/base.hpp>

#include <array>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <utility>

namespace weft::linkage {
namespace detail {

class custom_test;

} // namespace detail

/// A pair of values has the first level of their field whose test it passes.
struct level {
    enum test_kind : std::uint8_t {
        is_equal,
        edits,
        edits_without_swaps,
        is_similar,
        overlaps,
        has_similar_part,
        has_same_key,
        is_swapped,
        is_within,
        is_within_percent,
        is_custom,
        has_cosine,
        is_abbreviated,
        has_other_numbers
    };
    /// As model files spell them.
    static constexpr std::array<std::string_view, 14> test_names{
        "equal",          "edits",         "edits_without_swaps",
        "jaro_winkler",   "token_overlap", "similar_part",
        "same_key",       "swapped",       "within",
        "within_percent", "custom",        "cosine",
        "abbreviated",    "other_numbers"};

    test_kind test = is_equal;
    double amount = 0;
    std::string name{}; ///< The other field of `swapped`, or what a custom level is called.
    std::shared_ptr<const detail::custom_test> custom{};

    static level equal() { return {}; }

    /// At most that many edits. Swapping two neighbours is one edit, or else two. In a field that
    /// has a level of `cosine`, values of less than eight characters are too short to pass.
    static level within_edits(unsigned count, bool transpositions = true) {
        return {transpositions ? edits : edits_without_swaps, static_cast<double>(count)};
    }

    // Similarities are from 0 to 1, and their thresholds are rounded down to millionths.

    static level jaro_winkler(double least) { return {is_similar, least}; }
    static level token_overlap(double least) { return {overlaps, least}; }

    /// The cosine of their words and 3-grams, each weighted by its rarity in the field (TF-IDF).
    static level cosine(double least) { return {has_cosine, least}; }

    /// Each word of one starts a word of the other, as in "R Watson" and "Watson, Robert J". With
    /// `cosine`, the pair must also pass a later level of at least that cosine; and from 0.5 on,
    /// one word does not stand for several, as a surname alone would for any of a family.
    static level abbreviated(double cosine = 0) { return {is_abbreviated, cosine}; }

    /// Unlike other levels, it takes pairs from those before it: the ones in which each value has a
    /// number that the other lacks, such as "Flat 3A" and "Flat 3C". Jr, Sr and II to IX count too.
    static level other_numbers() { return {has_other_numbers}; }

    /// A word or alias of one has that Jaro-Winkler similarity with one of the other.
    static level similar_part(double least) { return {has_similar_part, least}; }

    /// The same Soundex code. For a date: day and month may have changed places. For a phone: the
    /// same last seven digits. For an email: the same before the @. For an id: the same but for
    /// leading zeros.
    static level same_key() { return {has_same_key}; }

    /// The earlier record's value of this field is the later one's value of `other`, a field of the
    /// same kind. Give both fields this level, and each finds one half of a swap.
    static level swapped_with(std::string other) { return {is_swapped, 0, std::move(other)}; }

    /// Days between dates, seconds between timestamps, metres between coordinates, or the
    /// difference of numbers.
    static level within(double distance) { return {is_within, distance}; }

    /// Numbers that differ by at most this share of the larger magnitude.
    static level within_percent(double percent) { return {is_within_percent, percent}; }

    /// Such as "jaro_winkler 0.9".
    std::string label() const {
        if (test == is_custom) return name;
        std::string kind(test_names.at(test));
        if (test == is_equal || test == has_same_key || (test == is_abbreviated && amount == 0) ||
            test == has_other_numbers)
            return kind;
        return kind + " " + (test == is_swapped ? name : detail::message(amount));
    }

    /// Custom levels are equal if their names are.
    bool operator==(const level& other) const {
        return test == other.test && amount == other.amount && name == other.name;
    }
};

} // namespace weft::linkage
