// The second half of a step of EM: a field's chances in each class, from the pairs that it got.
#pragma once

#include <weft/linkage/model.hpp>
#include <weft/linkage/records.hpp>
#include <weft/linkage/score/weights.hpp>
#include <weft/linkage/train/anchors.hpp>
#include <weft/linkage/train/training_set.hpp>
#include <weft/linkage/tuning.hpp>

#include <algorithm>
#include <cstddef>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

namespace weft::linkage::detail {

inline double total_of(std::span<const double> numbers) {
    return std::accumulate(numbers.begin(), numbers.end(), 0.0);
}

inline std::vector<double> shares_of(std::vector<double> numbers) {
    const double total = total_of(numbers);
    for (double& number : numbers)
        number /= total;
    return numbers;
}

/// A class's pairs at each level of a field, by what made them agree.
struct level_pairs {
    std::vector<double> related;      ///< Whatever the frequency of their values.
    std::vector<double> by_frequency; ///< In proportion to it.

    explicit level_pairs(const field& own)
        : related(own.levels.size() + 1), by_frequency(related.size()) {}

    /// `share` of the level's chance follows the frequency.
    void add(unsigned level, double pairs, const commonness& common, double share) {
        const double own = pairs * (1 - share) / common.factor(share);
        related[level] += own;
        by_frequency[level] += pairs - own;
    }

    /// Strangers that agree in a crowd of 0 are taken as related.
    void add_strangers(const outcome& which, double pairs, double smoothing) {
        related[which.level] += pairs * smoothing / (which.crowd + smoothing);
        by_frequency[which.level] += pairs * which.crowd / (which.crowd + smoothing);
    }

    void operator+=(const level_pairs& more) {
        for (std::size_t level = 0; level < related.size(); ++level) {
            related[level] += more.related[level];
            by_frequency[level] += more.by_frequency[level];
        }
    }

    double related_within(std::size_t levels) const {
        return total_of(std::span(related).first(levels));
    }
    double total() const { return total_of(related) + total_of(by_frequency); }
};

/// For each field, what `add(index, outcome, sums)` makes of the outcomes that have both values.
template <class Add>
std::vector<level_pairs> tally(const schema& fields, const training_set& pairs, const Add& add) {
    std::vector<level_pairs> sums(fields.fields().begin(), fields.fields().end());
    for (std::size_t k = 0; k < pairs.outcomes.size(); ++k)
        if (const outcome& own = pairs.outcomes[k]; own.level != missing_level && own.pairs > 0)
            add(k, own, sums[own.field]);
    return sums;
}

/// What is believed of matches before any is seen: most are equal, and few agree only loosely. A
/// field that is no anchor may as well be noise.
inline level_pairs imagined_matches(const field& own, bool is_anchor) {
    level_pairs made(own);
    const std::size_t close = close_levels(own);
    for (std::size_t level = 0; level < own.levels.size(); ++level)
        made.related[level] = level == 0      ? 1
                              : level < close ? tuning::first_m_close
                              : own.levels[level].test == level::has_other_numbers
                                  ? tuning::first_m_loose / 10
                                  : tuning::first_m_loose;
    made.by_frequency.back() = is_anchor ? tuning::first_m_close : 1;
    return made;
}

/// A match is either unrelated in a field, and then has the levels of strangers, or agrees on it.
/// `clustered` is the share of the related pairs of each first level that follows the frequency.
inline void fit_matches(field_model& own, const level_pairs& found,
                        std::span<const double> clustered = {}) {
    const double unrelated = total_of(found.by_frequency),
                 all = unrelated + total_of(found.related);
    own.m.resize(own.u.size());
    own.by_frequency.resize(own.u.size());
    for (std::size_t level = 0; level < own.u.size(); ++level) {
        const double by_chance = unrelated * own.u[level], pairs = found.related[level] + by_chance;
        own.m[level] = pairs / all;
        own.by_frequency[level] =
            (by_chance + (level < clustered.size() ? clustered[level] * found.related[level] : 0)) /
            pairs;
    }
}

/// Counts all pairs of the first levels as related, and returns the shares that follow the
/// frequency.
inline std::vector<double> take_as_clustered(level_pairs& found, std::size_t levels) {
    std::vector<double> shares(levels);
    for (std::size_t level = 0; level < levels; ++level) {
        found.related[level] += found.by_frequency[level];
        shares[level] = std::exchange(found.by_frequency[level], 0) / found.related[level];
    }
    return shares;
}

/// Raises the first levels to a share of all, if they have less. Returns what part of that share
/// they had.
inline double raise_to(level_pairs& found, std::size_t levels, double share) {
    const double had = found.related_within(levels), all = found.total();
    if (had >= share * all) return 1;
    for (double& pairs : std::span(found.related).first(levels))
        pairs *= (all - had) * share / (1 - share) / had;
    return had / (share * all);
}

/// Makes the matches agree on an anchor as often as they must. Returns what part of that they did.
inline double hold_to(const anchor& which, const schema& fields, std::span<level_pairs> matches) {
    const std::size_t f = std::ranges::max(which.keys, {}, [&](std::size_t key) {
        return matches[key].related_within(matching_levels(fields[key])) / matches[key].total();
    });
    const double matching = raise_to(matches[f], matching_levels(fields[f]), which.least_matching),
                 close = raise_to(matches[f], close_levels(fields[f]), which.least_close);
    raise_to(matches[f], fields[f].levels.size(), which.least_related);
    return std::min(matching, close);
}

/// Fits u and its term-frequency adjustment to the pairs of each outcome that are no matches.
///
/// A record's expected strangers at a level are a line in its crowd, and this is a step towards the
/// line of the greatest pseudo-likelihood. At a crowd of 0 it is the Good-Turing estimate.
inline void fit_strangers(field_model& own, const field& of, const field_frequencies& counted,
                          const level_pairs& found, double per_random_pair) {
    const std::size_t levels = of.levels.size();
    own.u.resize(levels + 1);
    if (weighs_by_frequency(of)) {
        own.crowding.resize(levels);
        own.smoothing.resize(levels);
    }
    for (std::size_t level = 0; level <= levels; ++level) {
        // A level that blocking does not seek may have pairs that the random ones missed.
        const bool is_sought = level == 0 || (level < levels && has_cosines(of));
        const double unseen =
            level == levels ? (of.kind == field_kind::category ? 1 : tuning::imagined_strangers)
                            : (is_sought ? 1 : per_random_pair) * tuning::unseen_pairs;
        own.u[level] = found.related[level] + found.by_frequency[level] + unseen;
        if (level == levels || !weighs_by_frequency(of)) continue;
        const double others = std::max(counted.present - 2, 1.0),
                     mean = std::clamp(counted.mean_crowds[level], tuning::least_crowd, others);
        own.crowding[level] = mean / others;
        own.smoothing[level] =
            mean * (found.related[level] + unseen / 2) / (found.by_frequency[level] + unseen / 2);
    }
    own.u = shares_of(std::move(own.u));
}

/// Adds a rival's next field, whose first `closed` levels keep the chances of strangers.
inline void fit_rival(rival& own, const level_pairs& found, std::span<const double> u,
                      std::size_t closed) {
    std::vector<double>& chances = own.chances.emplace_back(u.begin(), u.end());
    std::vector<double>& shares = own.by_frequency.emplace_back(u.size(), 1);
    for (std::size_t level = closed; level < u.size(); ++level) {
        // One imagined stranger keeps every chance above 0.
        const double by_frequency = found.by_frequency[level] + u[level];
        chances[level] = found.related[level] + by_frequency;
        shares[level] = by_frequency / chances[level];
    }
    const std::span open = std::span(chances).subspan(closed);
    const double scale = total_of(u.subspan(closed)) / total_of(open);
    for (double& chance : open)
        chance = std::min(chance * scale, 1.0);
}

} // namespace weft::linkage::detail
