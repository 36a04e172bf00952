// Drops the pairs that cannot be links, before they are compared.
//
// Nearly all candidates are strangers, and comparing them is most of the work. Two sketches show
// which levels a pair could reach in a field, and so bound its weight from above. The bound always
// holds, so no link is lost. Neighbours and namesakes would pass as far as strangers go, so the
// weight against the commonest rivals is bounded too, each in a quarter of one word.
#pragma once

#include <weft/lanes.hpp>
#include <weft/linkage/base.hpp>
#include <weft/linkage/block/pair_source.hpp>
#include <weft/linkage/compare/resident_records.hpp>
#include <weft/linkage/compare/tests.hpp>
#include <weft/linkage/score/pair_scorer.hpp>
#include <weft/linkage/score/weights.hpp>
#include <weft/parallel.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

namespace weft::linkage::detail {

/// The first level of a field that a pair could have, by what its sketches show.
struct reachable_levels {
    /// Similarities are bounded in twentieths, which meet the usual thresholds.
    static constexpr float steps = 20;

    u32 regardless; ///< Of the tests on which a sketch says nothing, or "different".
    u32 equal = missing_level, same_key = missing_level, within = missing_level,
        swapped = missing_level;
    /// Eight levels of four bits: for at least 0 to 7 edits; for a similarity that lies at least 0
    /// to 7 steps below 1; and by `fewer_parts`, for values of which neither is within the other.
    u32 by_edits = ~0u, by_similarity = ~0u, by_parts = ~0u;
    distance_test distance;

    explicit reachable_levels(const field& own)
        : regardless(static_cast<u32>(own.levels.size())),
          distance(own, first_with(own, level::is_within) != missing_level
                            ? level::is_within
                            : level::is_within_percent) {
        for (u32 k = regardless; k-- > 0;)
            if (!sees(own.levels[k], k)) regardless = k;
    }

private:
    /// Levels come from the last to the first.
    bool sees(const level& each, u32 k) {
        constexpr double nudge = 1e-4; // past rounding, and within a sketch's own margin
        const auto set_where = [&](u32& levels, auto is_reachable) {
            for (u32 step = 0; step < 8; ++step)
                if (is_reachable(step)) levels = (levels & ~(15u << 4 * step)) | k << 4 * step;
        };
        switch (each.test) {
        case level::is_equal:
            return equal = k, true;
        case level::has_same_key:
            return same_key = k, true;
        case level::is_abbreviated:
            return within = k, true;
        case level::overlaps: // each has a word that the other lacks
            set_where(by_parts, [&](double parts) {
                return parts == 7 || each.amount <= std::max(parts - 1, 0.0) / (parts + 1) + nudge;
            });
            return within = k, true;
        case level::is_swapped: // with one other field
            regardless = std::min(regardless, std::exchange(swapped, k));
            return true;
        case level::edits:
        case level::edits_without_swaps:
            set_where(by_edits, [&](u32 edits) { return edits <= each.amount + nudge; });
            return true;
        case level::is_similar:
            set_where(by_similarity, [&](double step) {
                return step == 0 || each.amount < 1 - step / steps - nudge;
            });
            return true;
        case level::is_within:
        case level::is_within_percent:
            return (each.test == level::is_within_percent) == (distance.kind == distance.relative);
        default:
            return each.test ==
                   level::has_other_numbers; // which follows the levels that it takes from
        }
    }
};

/// Adds the most that one field can weigh.
template <class System>
struct add_bound {
    using is_lanewise = void;
    table_view<System> table;
    field_sketches<System> own,
        swapped; ///< The second are of the field that it may be swapped with.
    input<System> left, right;
    input<System, u64> bounds; ///< 16 for each grade.
    pointer<System, u64> sums;
    reachable_levels levels;

    template <class U>
    WEFT_HD void operator()(const U& pair) const {
        const U one = load(left, pair), other = load(right, pair);
        const sketch<U> a = own[one], b = own[other];
        const auto is_present = (a.entry != u32{no_entry}) & (b.entry != u32{no_entry});
        const auto steps_below = cast<u32>(
            cast<i32>(weft::max(a.least_dissimilarity(b) * float{reachable_levels::steps}, 0.0f)));

        const auto pick = [](u32 packed, const U& k) {
            return packed >> 4u * weft::min(k, 7u) & 15u;
        };
        U level = weft::min(pick(levels.by_edits, a.fewest_edits(b)), levels.regardless);
        const auto allow = [&](const auto& is_possible, const auto& which) {
            level = weft::min(level, select(is_possible, which, u32{missing_level}));
        };
        allow(is_present, pick(levels.by_similarity, steps_below));
        allow(a.entry == b.entry, levels.equal);
        allow(a.may_share_key(b), levels.same_key);
        allow(a.may_be_within(b), levels.within);
        allow(is_present, pick(levels.by_parts, a.fewer_parts(b)));
        if (levels.swapped < levels.regardless) {
            allow(a.entry == swapped.entry_of(other), levels.swapped);
            allow(b.entry == swapped.entry_of(one), levels.swapped);
        }
        if (levels.distance.thresholds.size > 0)
            if_(is_present, [&] {
                allow(is_present, levels.distance(text<System, U>{table, a.entry, pair},
                                                  text<System, U>{table, b.entry, pair}));
            });
        const U grade = weft::max(a.traits, b.traits) >> u32{sketch_traits::grade_shift};
        store(sums, pair,
              load(sums, pair) +
                  load(bounds, select(is_present, 16u * grade + level, u32{missing_level})));
    }
};

/// Bounds on the weights against four classes, in the quarters of a word.
struct bound_quarters {
    static constexpr u32 count = 4, bits = 16, mask = (1 << bits) - 1;
};

struct reaches_in_each_quarter {
    using is_lanewise = void;
    u32 least[bound_quarters::count];

    template <class Sums>
    WEFT_HD lane<u32, Sums> operator()(const Sums& sums) const {
        const auto low = cast<u32>(sums), high = cast<u32>(sums >> 32);
        constexpr u32 bits = bound_quarters::bits, mask = bound_quarters::mask;
        return ((low & u32{mask}) >= least[0]) & (low >> u32{bits} >= least[1]) &
               ((high & u32{mask}) >= least[2]) & (high >> u32{bits} >= least[3]);
    }
};

template <class System>
class sieve {
public:
    /// It keeps the pairs that could weigh at least `least`.
    sieve(const fixed_model& model, const records& all, const resident_records<System>& on,
          i32 least) {
        // Strangers, and then the rivals against which a match has the lowest prior.
        std::vector<std::size_t> classes(model.priors.size());
        std::iota(classes.begin(), classes.end(), 0);
        std::ranges::stable_sort(classes.begin() + 1, classes.end(), {},
                                 [&](std::size_t k) { return model.priors[k]; });
        std::vector<bulk<u64>> packed(all.schema().size());
        for (u32 quarter = 0;
             quarter < std::min<std::size_t>(classes.size(), bound_quarters::count); ++quarter)
            passes_.least[quarter] =
                add_class(model, all, classes[quarter], least, quarter, packed);

        for (std::size_t f = 0; f < all.schema().size(); ++f) {
            const field& own = all.schema()[f];
            const reachable_levels levels(own);
            const std::size_t other = levels.swapped != missing_level
                                          ? all.schema().index_of(own.levels[levels.swapped].name)
                                          : f;
            bounds_.emplace_back(std::move(packed[f]));
            fields_.push_back({on.values(),
                               on.sketches(f),
                               on.sketches(other),
                               {},
                               {},
                               bounds_.back(),
                               {},
                               levels});
        }
    }

    void operator()(pair_batch<System>& batch) const {
        using par = parallel<System>;
        allocation<System, u64> sums(batch.size());
        allocation<System, u32> flags(batch.size());
        par::fill(sums.begin(), sums.size(), 0);
        for (add_bound<System> each : fields_) {
            each.left = batch.left;
            each.right = batch.right;
            each.sums = sums;
            par::for_each(static_cast<u32>(batch.size()), each);
        }
        par::transform(sums.begin(), sums.size(), flags.begin(), passes_);
        batch.keep(flags);
    }

private:
    /// For each grade of a sketch, the most that each level or a later one weighs.
    static std::vector<i64> bounds_of(const fixed_model& model, const records& all,
                                      std::size_t against, std::size_t f) {
        const std::size_t grades = all.frequencies(f).grade_count(),
                          last = last_sketched_grade(all.frequencies(f));
        const auto different = static_cast<unsigned>(all.schema()[f].levels.size());
        std::vector<i64> bounds(16 * std::min(grades, last + 1),
                                model.weight_at(against, f, different, 0));
        for (std::size_t grade = 0; grade < grades; ++grade) {
            i64* const own = &bounds[16 * std::min(grade, last)];
            for (unsigned level = different; level-- > 0;)
                own[level] = std::max<i64>(
                    {own[level], own[level + 1], model.weight_at(against, f, level, grade)});
        }
        bounds[missing_level] = 0;
        return bounds;
    }

    /// Counts each field's bounds up from its lowest, in units that keep their sum within the
    /// quarter. Returns what that sum must reach.
    static u32 add_class(const fixed_model& model, const records& all, std::size_t against,
                         i64 least, u32 quarter, std::span<bulk<u64>> packed) {
        std::vector<std::vector<i64>> bounds(packed.size());
        i64 range = 0, needed = least - model.priors[against];
        for (std::size_t f = 0; f < packed.size(); ++f) {
            bounds[f] = bounds_of(model, all, against, f);
            const auto [lowest, highest] = std::ranges::minmax(bounds[f]);
            for (i64& bound : bounds[f])
                bound -= lowest;
            range += highest - lowest;
            needed -= lowest;
        }
        const i64 unit = range / (bound_quarters::mask - std::ssize(packed)) + 1;
        for (std::size_t f = 0; f < packed.size(); ++f) {
            packed[f].resize(bounds[f].size(), 0);
            for (std::size_t k = 0; k < bounds[f].size(); ++k)
                packed[f][k] |= static_cast<u64>((bounds[f][k] + unit - 1) / unit)
                                << bound_quarters::bits * quarter;
        }
        return static_cast<u32>(std::clamp<i64>(needed / unit, 0, bound_quarters::mask));
    }

    reaches_in_each_quarter passes_{};
    std::vector<resident<System, u64>> bounds_;
    std::vector<add_bound<System>> fields_;
};

} // namespace weft::linkage::detail
