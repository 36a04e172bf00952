// The classes of pairs that agree far more than chance, and yet are no matches.
//
// Each anchor has one rival that is never fitted, its *twins*: a few pairs that look like matches
// in all but that anchor. They keep such pairs apart where a table has too few to learn from. Its
// other rivals are free. Each starts from the supposed matches that do not agree on the anchor, and
// lasts if it explains them clearly better.
#pragma once

#include <weft/linkage/base.hpp>
#include <weft/linkage/model.hpp>
#include <weft/linkage/train/anchors.hpp>
#include <weft/linkage/train/expectation.hpp>
#include <weft/linkage/train/maximisation.hpp>
#include <weft/linkage/train/training_set.hpp>
#include <weft/linkage/tuning.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

namespace weft::linkage::detail {

/// Keeps the rivals of a model in training. The first are the twins of each anchor.
class rival_keeper {
public:
    /// The twins start with a pair for each record, so that the first free rivals are broad.
    rival_keeper(model& trained, std::span<const anchor> anchors, const training_set& pairs)
        : trained_(trained), anchors_(anchors), pairs_(pairs) {
        start_over(0);
        for (rival& twins : trained_.rivals)
            twins.prior = pairs_.prior_for(pairs_.records);
    }

    /// A step of EM. A step that reviews the rivals gives each class's pairs `within` clusters.
    void maximise(const class_weights& weights, const expectation& expected,
                  const std::optional<by_class<double>>& within) {
        const std::vector<rival> before = std::move(trained_.rivals);
        const std::vector<std::size_t> was_of = anchor_of_;
        start_over(expected.pairs[of_matches]);
        for (std::size_t r = anchors_.size(); r < before.size(); ++r) {
            // Matches with a mistake in the anchor fit a rival just as well. So a small one fades,
            // and one goes whose records other matches join.
            const std::size_t which = of_first_rival + r;
            const double pairs = expected.pairs[which],
                         doubt = anchors_[was_of[r]].damping * expected.pairs[of_matches];
            if (pairs * pairs <= pairs + doubt) continue;
            if (within && ((*within)[which] > tuning::most_within_clusters * pairs ||
                           is_tail_of_matches(before[r], pairs / expected.pairs[of_matches])))
                continue;
            add(was_of[r], pairs * pairs / (pairs + doubt) - 1,
                tally(trained_.schema, pairs_,
                      [&](std::size_t k, const outcome& own, level_pairs& sums) {
                          sums.add(own.level, expected.at_outcome[k][which], weights.common[k],
                                   before[r].frequency_share(own.field, own.level));
                      }));
        }
    }

    /// Gives each anchor that has room a new rival.
    void add_new(const class_weights& weights, std::span<const float> room) {
        for (std::size_t a = 0; a < anchors_.size(); ++a) {
            if (std::cmp_greater_equal(
                    std::ranges::count(anchor_of_, a),
                    std::min(tuning::rivals_per_anchor, model::max_rivals / anchors_.size())))
                continue;
            const expectation loose(weights, pairs_, rows_that_miss(anchors_[a]), room);
            const auto taken = [&](const auto& pairs) {
                return pairs[of_matches] + pairs[of_first_rival + a];
            };
            if (taken(loose.pairs) >= 1)
                add(a, taken(loose.pairs),
                    tally(trained_.schema, pairs_,
                          [&](std::size_t k, const outcome& own, level_pairs& sums) {
                              sums.add(own.level, taken(loose.at_outcome[k]), {},
                                       tuning::first_frequency_share);
                          }));
        }
    }

    /// Such as "others with the same surname + address but another given".
    void name_all() {
        for (std::size_t r = 0; r < anchor_of_.size(); ++r) {
            std::string shared, differing;
            for (std::size_t f = 0; f < trained_.fields.size(); ++f) {
                const field& own = trained_.schema[f];
                const auto agreeing = [&](std::span<const double> chances) {
                    return total_of(chances.first(matching_levels(own)));
                };
                if (anchors_[anchor_of_[r]].has_key(f))
                    differing += (differing.empty() ? "" : " + ") + own.name;
                else if (2 * agreeing(trained_.rivals[r].chances[f]) >
                         1 + agreeing(trained_.fields[f].u))
                    shared += (shared.empty() ? "" : " + ") + own.name;
            }
            trained_.rivals[r].name =
                message(r < anchors_.size() ? "twins with"
                        : shared.empty()    ? "lookalikes with"
                                            : "others with the same " + shared + " but",
                        " another ", differing);
        }
    }

private:
    /// Whether a rival is the matches whose lone title is worded more freely. Its other fields then
    /// outweigh the prior on their own, as the authors that two papers share do not. Between two
    /// tables, competition tells those apart.
    bool is_tail_of_matches(const rival& which, double per_match) const {
        if (anchors_.size() > 1 || trained_.competition != competition{} || per_match >= 1)
            return false;
        const std::size_t title = anchors_[0].keys[0];
        double weight = std::log2(trained_.prior);
        for (std::size_t f = 0; f < which.chances.size(); ++f)
            for (std::size_t k = 0; k < which.chances[f].size() && f != title; ++k)
                weight +=
                    which.chances[f][k] * std::log2(which.chances[f][k] / trained_.fields[f].u[k]);
        const std::span<const double> m = trained_.fields[title].m, own = which.chances[title];
        const std::size_t matching = matching_levels(trained_.schema[title]);
        return weight > 0 && own.back() < tuning::tail_different &&
               total_of(m.first(close_levels(trained_.schema[title]))) > tuning::tailless_close &&
               total_of(m.first(matching)) + per_match * total_of(own.first(matching)) >=
                   tuning::least_matching_with_tail * (1 + per_match);
    }

    void add(std::size_t a, double pairs, std::span<const level_pairs> found,
             std::span<const std::size_t> closed) {
        rival& made = trained_.rivals.emplace_back("", pairs_.prior_for(pairs));
        for (std::size_t f = 0; f < found.size(); ++f)
            fit_rival(made, found[f], trained_.fields[f].u,
                      std::ranges::count(closed, f) > 0 ? close_levels(trained_.schema[f]) : 0);
        anchor_of_.push_back(a);
    }

    void add(std::size_t a, double pairs, std::span<const level_pairs> found) {
        add(a, pairs, found, anchors_[a].closed);
    }

    /// Leaves only the twins, made anew from the matches.
    void start_over(double matches) {
        trained_.rivals.clear();
        anchor_of_.clear();
        for (std::size_t a = 0; a < anchors_.size(); ++a) {
            const anchor& own = anchors_[a];
            std::vector<level_pairs> imagined;
            imagined.reserve(trained_.fields.size());
            for (std::size_t f = 0; f < trained_.fields.size(); ++f)
                imagined.push_back(twin_pairs(f, std::ranges::count(own.unshared, f) > 0));
            add(a,
                tuning::least_twins + pairs_.records * tuning::twins_per_record +
                    std::min(matches, pairs_.records) * own.twins_per_match,
                imagined, own.unshared);
        }
    }

    level_pairs twin_pairs(std::size_t f, bool differs) const {
        constexpr double many = 1000; // beside which the stranger that `fit_rival` adds is nothing
        const double alike = many * tuning::twin_likeness, unlike = many - alike;
        const std::vector<level>& levels = trained_.schema[f].levels;
        level_pairs made(trained_.schema[f]);
        for (std::size_t k = 0; k <= levels.size(); ++k) {
            const bool by_number = k < levels.size() && levels[k].test == level::has_other_numbers;
            made.by_frequency[k] = unlike * trained_.fields[f].u[k];
            made.related[k] =
                differs ? unlike * (by_number ? tuning::twins_by_number : tuning::twins_by_level)
                        : alike * trained_.fields[f].m[k];
        }
        return made;
    }

    /// Those of the sample that have every key of an anchor, and are close on none.
    bulk<u32> rows_that_miss(const anchor& which) const {
        std::vector<std::size_t> close(trained_.schema.size());
        for (const std::size_t f : which.keys)
            close[f] = close_levels(trained_.schema[f]);
        return pairs_.sampled_where([&](u32 row) {
            return std::ranges::all_of(which.keys, [&](std::size_t f) {
                const unsigned level = pairs_.outcomes[pairs_.outcomes_of(row)[f]].level;
                return level >= close[f] && level != missing_level;
            });
        });
    }

    model& trained_;
    std::span<const anchor> anchors_;
    const training_set& pairs_;
    std::vector<std::size_t> anchor_of_; // of each rival
};

} // namespace weft::linkage::detail
