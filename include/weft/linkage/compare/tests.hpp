// The tests of the built-in levels. All decide in integers, so that all systems agree.
#pragma once

#include <weft/lanes.hpp>
#include <weft/linkage/compare/pass.hpp>
#include <weft/linkage/fields/places.hpp>
#include <weft/linkage/level.hpp>
#include <weft/linkage/schema.hpp>
#include <weft/linkage/text/edit_distance.hpp>
#include <weft/linkage/text/jaro.hpp>
#include <weft/linkage/text/words.hpp>

#include <algorithm>
#include <cmath>
#include <cstdint>

namespace weft::linkage::detail {

/// The levels of a field that have one kind of test, lowest first, each with its bound.
struct level_thresholds {
    u32 size = 0;
    u32 levels[schema::max_levels] = {};
    i64 bounds[schema::max_levels] = {};
    i64 smallest = INT64_MAX, largest = 0;

    level_thresholds(const field& of, level::test_kind test) {
        for (u32 k = 0; k < of.levels.size(); ++k)
            if (of.levels[k].test == test) {
                levels[size] = k;
                bounds[size] = bound_of(of.levels[k], traits_of(of.kind));
                smallest = std::min(smallest, bounds[size]);
                largest = std::max(largest, bounds[size++]);
            }
    }

    /// The lowest level for whose bound `passes` holds.
    template <class U, class Passes>
    WEFT_HD U lowest_passed(const Passes& passes) const {
        U found = u32{missing_level};
        for (u32 k = size; k-- > 0;)
            found = select(passes(bounds[k]), levels[k], found);
        return found;
    }

private:
    static i64 bound_of(const level& of, const kind_traits& kind) {
        // The nudge keeps 0.29 from becoming 289,999 millionths.
        const auto in_parts = [&](double parts) {
            return static_cast<i64>(std::floor(of.amount * parts + 1e-6));
        };
        switch (of.test) {
        case level::edits:
        case level::edits_without_swaps:
            return std::min<i64>(in_parts(1), max_string_length);
        case level::is_within_percent:
            return in_parts(1e4);
        case level::is_within:
            return kind.reading == cell_reading::place ? squared_chord(of.amount)
                                                       : in_parts(kind.steps_per_unit);
        default:
            return in_parts(1e6);
        }
    }
};

/// `missing_level` if the field has none.
inline u32 first_with(const field& own, level::test_kind test) {
    const level_thresholds thresholds(own, test);
    return thresholds.size > 0 ? thresholds.levels[0] : missing_level;
}

struct edits_test {
    using is_screened = void;
    level_thresholds thresholds;
    levenshtein distance;
    u32 least_size; ///< Of the longer value.

    edits_test(const level_thresholds& given, bool transpositions, u32 least)
        : thresholds(given), distance{transpositions, static_cast<std::uint16_t>(given.largest)},
          least_size(least) {}

    template <class U>
    WEFT_HD lane<bool, U> could_pass(const sketch<U>& a, const sketch<U>& b, const U&) const {
        const auto is_long = weft::max(a.size(), b.size()) >= least_size;
        return (a.fewest_edits(b) <= static_cast<u32>(thresholds.largest)) & is_long;
    }

    template <class System, class U>
    WEFT_HD U operator()(const text<System, U>& a, const text<System, U>& b) const {
        const U edits = distance(a, b);
        return thresholds.lowest_passed<U>(
            [&](i64 most) { return edits <= static_cast<u32>(most); });
    }
};

template <class Measure>
struct similarity_test {
    level_thresholds thresholds;

    template <class System, class U>
    WEFT_HD U operator()(const text<System, U>& a, const text<System, U>& b) const {
        const fraction<U> similarity = Measure{}(a, b);
        return thresholds.lowest_passed<U>(
            [&](i64 least) { return similarity.reaches(static_cast<u32>(least)); });
    }
};

struct jaro_winkler_test : similarity_test<jaro_winkler> {
    using is_screened = void;
    float most_dissimilarity = 1 - static_cast<float>(thresholds.smallest) / 1e6f;

    template <class U>
    WEFT_HD lane<bool, U> could_pass(const sketch<U>& a, const sketch<U>& b, const U&) const {
        return a.least_dissimilarity(b) <= most_dissimilarity;
    }
};

struct similar_part_test {
    similarity_test<jaro_winkler> of_parts;

    template <class System, class U>
    WEFT_HD U operator()(const text<System, U>& a, const text<System, U>& b) const {
        const U a_end = a.end_part(), b_first = b.first_part(), b_end = b.end_part();
        U i = a.first_part(), j = b_first, best = u32{missing_level};
        while_([&] { return i < a_end && j < b_end; },
               [&] {
                   best = weft::min(best, of_parts(a.part(i), b.part(j)));
                   const auto wraps = j + 1u == b_end;
                   i += wraps;
                   j = select(wraps, b_first, j + 1u);
               });
        return best;
    }
};

struct distance_test {
    enum { absolute, relative, on_sphere } kind;
    level_thresholds thresholds;

    distance_test(const field& own, level::test_kind test)
        : kind(test == level::is_within_percent                     ? relative
               : traits_of(own.kind).reading == cell_reading::place ? on_sphere
                                                                    : absolute),
          thresholds(own, test) {}

    template <class System, class U>
    WEFT_HD U operator()(const text<System, U>& a, const text<System, U>& b) const {
        U found = u32{missing_level};
        if_(a.has_number() && b.has_number(), [&] {
            const auto apart = [&](unsigned axis) {
                return weft::abs(a.number(axis) - b.number(axis));
            };
            const auto x = apart(0);
            if (kind == relative) {
                const auto larger = cast<u64>(
                    weft::max(weft::max(weft::abs(a.number()), weft::abs(b.number())), 1));
                const fraction<U> kept{larger - weft::min(cast<u64>(x), larger), larger};
                found = thresholds.lowest_passed<U>([&](i64 most) {
                    return cast<u64>(x) <= larger && kept.reaches(1000000 - static_cast<u32>(most));
                });
            } else {
                const auto distance =
                    kind == absolute ? x : x * x + apart(1) * apart(1) + apart(2) * apart(2);
                found = thresholds.lowest_passed<U>([&](i64 most) { return distance <= most; });
            }
        });
        return found;
    }
};

template <class System>
struct swapped_test {
    field_batch<System> other; ///< The field that values may have changed places with.
    u32 level;

    template <class U>
    WEFT_HD U operator()(const text<System, U>& a, const text<System, U>& b) const {
        const auto in_order = load(other.left, a.slot) < load(other.right, a.slot);
        const auto found = select(in_order, a.entry == other.text_of(other.right, a.slot).entry,
                                  b.entry == other.text_of(other.left, a.slot).entry);
        return select(found, level, u32{missing_level});
    }
};

/// A field's first pass: missing, equal, with the same key, or else different.
template <class System>
struct first_levels {
    using is_lanewise = void;
    field_batch<System> batch;
    u32 different, equal, same_key; ///< `missing_level` for those that the field lacks.

    template <class U>
    WEFT_HD void operator()(const U& pair) const {
        const sketch<U> a = batch.sketch_of(batch.left, pair),
                        b = batch.sketch_of(batch.right, pair);
        const auto present = a.entry != u32{no_entry} && b.entry != u32{no_entry};
        U level =
            select(present, weft::min(select(a.entry == b.entry, equal, different), different),
                   u32{missing_level});
        if (same_key < different)
            if_(a.may_share_key(b) & (level > same_key), [&] {
                using side = text<System, U>;
                level = select(sounds_alike{}(side{batch.table, a.entry, pair},
                                              side{batch.table, b.entry, pair}),
                               same_key, level);
            });
        batch.set_level(pair, batch.shift == 0 ? U(0u) : U(load(batch.words, pair)), level);
    }
};

} // namespace weft::linkage::detail
