// The first half of a step of EM: how a model shares out the pairs among its classes.
#pragma once

#include <weft/dispatch/host_threads.hpp>
#include <weft/linkage/model.hpp>
#include <weft/linkage/score/weights.hpp>
#include <weft/linkage/train/training_set.hpp>
#include <weft/linkage/tuning.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <numeric>
#include <span>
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

    /// A row's odds of each class, as shares of the best. `room` is a factor on those of a match.
    by_class<float> odds(std::size_t row, float room) const {
        by_class<float> sums = priors_;
        for (const u32 each : pairs_.outcomes_of(row))
            for (std::size_t first = 0; first < classes; first += 8)
                for (std::size_t k = 0; k < 8; ++k) // so many at once that they vectorise
                    sums[first + k] += of_outcome_[each][first + k];
        if (room != 1) sums[of_matches] += std::log2(room);
        const float best = *std::max_element(sums.begin(), sums.begin() + classes);
        for (std::size_t k = 0; k < classes; ++k)
            sums[k] = k <= of_strangers
                          ? std::exp2(std::max(sums[k] - best, -tuning::most_contested_weight))
                      : sums[k] - best > -tuning::negligible_weight ? std::exp2(sums[k] - best)
                                                                    : 0;
        return sums;
    }

    float all_but_matches(const by_class<float>& odds) const {
        return std::accumulate(odds.begin() + of_strangers, odds.begin() + classes, 0.0f);
    }

private:
    static float bits(double x) { return static_cast<float>(std::log2(x)); }

    const training_set& pairs_;
    by_class<float> priors_{};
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
        std::vector<expectation> chunks(count, *this);
        weft::detail::on_host_threads(count, [&](std::size_t chunk) {
            for (std::size_t k = n * chunk / count; k < n * (chunk + 1) / count; ++k) {
                const u32 row = rows[k];
                chunks[chunk].share_out(weights, from, row,
                                        from.rows[row].is_candidate ? room[row] : 0);
            }
        });
        for (const expectation& chunk : chunks) {
            add(pairs, chunk.pairs, weights.classes);
            for (std::size_t k = 0; k < at_outcome.size(); ++k)
                add(at_outcome[k], chunk.at_outcome[k], weights.classes);
        }
    }

private:
    template <class Sum, class T>
    static void add(by_class<Sum>& sums, const by_class<T>& more, std::size_t classes) {
        const by_class<T> copy = more; // which the sums cannot alias
        for (std::size_t first = 0; first < classes; first += 8)
            for (std::size_t k = 0; k < 8; ++k)
                sums[first + k] += copy[first + k];
    }

    void share_out(const class_weights& weights, const training_set& from, u32 row, float room) {
        by_class<float> shares = weights.odds(row, room);
        const float scale =
            from.rows[row].stands_for / (shares[of_matches] + weights.all_but_matches(shares));
        for (float& share : shares)
            share *= scale;
        add(pairs, shares, weights.classes);
        for (const u32 each : from.outcomes_of(row))
            add(at_outcome[each], shares, weights.classes);
    }
};

} // namespace weft::linkage::detail
