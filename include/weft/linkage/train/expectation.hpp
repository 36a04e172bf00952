// The first half of a step of EM: how a model shares out the pairs among its classes.
#pragma once

#include <weft/dispatch/host_threads.hpp>
#include <weft/linkage/model.hpp>
#include <weft/linkage/score/weights.hpp>
#include <weft/linkage/train/four_floats.hpp>
#include <weft/linkage/train/training_set.hpp>
#include <weft/linkage/tuning.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <functional>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

namespace weft::linkage::detail {

/// The classes are the matches, the strangers, and then the rivals.
inline constexpr std::size_t of_matches = 0, of_strangers = 1, of_first_rival = 2;

template <class T>
using by_class = std::array<T, of_first_rival + model::max_rivals>;

/// A model's logarithmic odds of each class against strangers.
class class_weights {
public:
    std::size_t classes;
    std::vector<commonness> common; ///< Of each outcome.

    class_weights(const model& of, const records& all, const training_set& pairs)
        : classes(of_first_rival + of.rivals.size()), common(pairs.outcomes.size()), pairs_(pairs),
          of_outcome_(pairs.outcomes.size()) {
        priors_.fill(nothing);
        std::fill_n(floors_.begin(), classes, -tuning::negligible_weight);
        floors_[of_matches] = floors_[of_strangers] = -2 * tuning::most_contested_weight;
        double strangers = 1 - of.prior;
        for (std::size_t k = 0; k < of.rivals.size(); ++k) {
            priors_[of_first_rival + k] = bits(of.rivals[k].prior);
            strangers -= of.rivals[k].prior;
        }
        priors_[of_matches] = bits(of.prior * of.competition.boost);
        priors_[of_strangers] = bits(std::max(strangers, (1 - of.prior) / tuning::least_strangers));

        weft::detail::on_host_threads(common.size(), [&](std::size_t k) {
            const auto& [f, level, crowd, count] = pairs.outcomes[k];
            if (level == missing_level || count == 0) return;
            const field_model& own = of.fields[f];
            if (level < crowded_levels(of.schema[f], own))
                common[k] = {own, level, crowd, all.frequencies(f).present};
            const double by_chance = own.u[level] * common[k].factor(1);
            of_outcome_[k][of_matches] =
                bits(own.m[level] * common[k].factor(own.frequency_share(level)) / by_chance);
            for (std::size_t r = 0; r < of.rivals.size(); ++r)
                of_outcome_[k][of_first_rival + r] =
                    bits(of.rivals[r].chances[f][level] *
                         common[k].factor(of.rivals[r].frequency_share(f, level)) / by_chance);
        });
    }

    /// A row's weight for each class, whatever was decided about it.
    by_class<float> sums(std::size_t row) const {
        by_class<float> found{};
        for (std::size_t k = 0; k < classes; k += 4) {
            four_floats sum = four_at(&priors_[k]);
            for (const u32 each : pairs_.outcomes_of(row))
                sum += four_at(&of_outcome_[each][k]);
            put_four(&found[k], sum);
        }
        return found;
    }

    /// Its weight for a match, against the likeliest other class.
    float margin(by_class<float> sums) const {
        const float own = std::exchange(sums[of_matches], nothing);
        return own - largest(sums);
    }

    /// Its odds of a match, against all other classes.
    double match_odds(std::size_t row) const {
        const by_class<float> shares = odds(row, 1);
        return shares[of_matches] / all_but_matches(shares);
    }

    /// Whether those reach `least`. Most rows are too far from it to need their exponentials.
    bool reaches(std::size_t row, double least) const {
        const double most = std::exp2(margin(sums(row)));
        const bool is_plain = pairs_.rows[row].decided == 0 &&
                              (most < least || most >= least * static_cast<double>(classes));
        return (is_plain ? most : match_odds(row)) >= least;
    }

    /// A row's odds of each class, as shares of the best. `room` is a factor on those of a match.
    by_class<float> odds(std::size_t row, float room) const {
        by_class<float> sums = this->sums(row);
        if (const float decided = pairs_.rows[row].decided; decided != 0)
            sums[of_matches] += decided * tuning::decided_weight - margin(sums);
        else if (room != 1)
            sums[of_matches] += std::log2(room);
        const float best = largest(sums);
        for (std::size_t k = 0; k < classes; k += 4)
            put_four(&sums[k], power_of_two(larger(four_at(&sums[k]) - best,
                                                   four_floats{} - tuning::most_contested_weight),
                                            four_at(&floors_[k])));
        return sums;
    }

    float all_but_matches(const by_class<float>& odds) const {
        return std::accumulate(odds.begin() + of_strangers, odds.begin() + classes, 0.0f);
    }

private:
    static constexpr float nothing = -1e30f; // the weight of the classes that fill the last four

    float largest(const by_class<float>& sums) const {
        four_floats most = four_at(sums.data());
        for (std::size_t k = 4; k < classes; k += 4)
            most = larger(most, four_at(&sums[k]));
        return std::max(std::max(most[0], most[1]), std::max(most[2], most[3]));
    }

    static float bits(double x) { return static_cast<float>(std::log2(x)); }

    const training_set& pairs_;
    by_class<float> priors_{};
    by_class<float> floors_{}; // a class that is this far behind the best gets nothing
    std::vector<by_class<float>> of_outcome_;
};

struct expectation {
    by_class<double> pairs{};
    std::vector<by_class<float>> at_outcome;

    /// `room` has a factor for each row.
    expectation(const class_weights& weights, const training_set& from, std::span<const u32> rows,
                std::span<const float> room)
        : at_outcome(from.outcomes.size()) {
        const std::size_t n = rows.size(), count = std::min(divide_up(n, tuning::values_per_chunk),
                                                            tuning::em_chunks);
        std::vector<expectation> chunks(count, expectation());
        weft::detail::on_host_threads(count, [&](std::size_t chunk) {
            expectation own = *this;
            for (std::size_t k = n * chunk / count; k < n * (chunk + 1) / count; ++k)
                own.share_out(weights, from, rows[k],
                              from.rows[rows[k]].is_candidate ? room[rows[k]] : 0);
            chunks[chunk] = std::move(own);
        });
        for (const expectation& chunk : chunks)
            std::ranges::transform(pairs, chunk.pairs, pairs.begin(), std::plus{});
        weft::detail::on_host_threads(at_outcome.size(), [&](std::size_t k) {
            for (const expectation& chunk : chunks)
                add(at_outcome[k], chunk.at_outcome[k], weights.classes);
        });
    }

private:
    expectation() = default;

    static void add(by_class<float>& sums, const by_class<float>& more, std::size_t classes) {
        for (std::size_t k = 0; k < classes; k += 4)
            put_four(&sums[k], four_at(&sums[k]) + four_at(&more[k]));
    }

    void share_out(const class_weights& weights, const training_set& from, u32 row, float room) {
        const by_class<float> odds = weights.odds(row, room);
        const float scale =
            from.rows[row].stands_for / (odds[of_matches] + weights.all_but_matches(odds));
        for (std::size_t k = 0; k < weights.classes; k += 4) {
            const four_floats shares = four_at(&odds[k]) * scale;
            for (std::size_t lane = 0; lane < 4; ++lane)
                pairs[k + lane] += shares[lane];
            for (const u32 each : from.outcomes_of(row))
                put_four(&at_outcome[each][k], four_at(&at_outcome[each][k]) + shares);
        }
    }
};

} // namespace weft::linkage::detail
