// Corrects a trained model by the decisions on its doubtful pairs.
//
// To EM a hundred decisions are a hundred pairs among millions. But among the doubtful pairs they
// show which levels are over- or underrated, so a logistic regression with Gaussian priors fits a
// shift of each level's m to them. Its intercept is thrown away, as in a case-control study: people
// may well record only their matches, or only their refusals.
#pragma once

#include <weft/linkage/model.hpp>
#include <weft/linkage/train/expectation.hpp>
#include <weft/linkage/train/maximisation.hpp>
#include <weft/linkage/train/training_set.hpp>
#include <weft/linkage/tuning.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <numbers>
#include <span>
#include <vector>

namespace weft::linkage::detail {

class correction {
public:
    /// `room` has the factor that competition puts on each row's odds.
    correction(const model& trained, const class_weights& weights, const training_set& pairs,
               std::span<const float> room)
        : trained_(trained), pairs_(pairs), shifts_(16 * trained.fields.size() + 1) {
        for (const u32 row : pairs.sampled_where([&](u32 k) { return pairs.rows[k].decided != 0; }))
            if (const double weight = weights.margin(weights.sums(row)) + std::log2(room[row]);
                std::abs(weight) <= tuning::most_doubtful_weight)
                doubtful_.push_back({row, weight});

        std::vector<double> squares(shifts_.size(), 1);
        for (unsigned step = 0; step < tuning::correction_steps && !doubtful_.empty(); ++step) {
            const std::vector<double> slopes = gradient();
            for (std::size_t k = 0; k < shifts_.size(); ++k) {
                squares[k] += slopes[k] * slopes[k];
                shifts_[k] += slopes[k] / std::sqrt(squares[k]) / 2;
            }
        }
    }

    model corrected() const {
        model made = trained_;
        if (doubtful_.empty()) return made;
        for (std::size_t f = 0; f < made.fields.size(); ++f)
            made.fields[f].m = shifted_m(f);
        // The decided pairs keep their mean weight.
        const std::vector<double> gained = gains();
        double total = 0;
        for (const doubtful_row& each : doubtful_)
            total += gain_of(each.row, gained);
        made.prior =
            probability_of(weight_of(made.prior) - total / static_cast<double>(doubtful_.size()));
        return made;
    }

private:
    struct doubtful_row {
        std::size_t row;
        double weight;
    };

    /// It adds up to what it did, but to no more than 1.
    std::vector<double> shifted_m(std::size_t f) const {
        std::vector<double> m = trained_.fields[f].m;
        for (std::size_t level = 0; level < m.size(); ++level)
            m[level] *= std::exp2(shifts_[16 * f + level]);
        const double scale = total_of(trained_.fields[f].m) / total_of(m);
        for (double& chance : m)
            chance = std::min(chance * scale, 1.0);
        return m;
    }

    std::size_t place_of(u32 outcome) const {
        return 16 * pairs_.outcomes[outcome].field + pairs_.outcomes[outcome].level;
    }

    /// What the shifts add to the weight of each level.
    std::vector<double> gains() const {
        std::vector<double> bits(shifts_.size());
        for (std::size_t f = 0; f < trained_.fields.size(); ++f) {
            const std::vector<double> m = shifted_m(f);
            for (std::size_t level = 0; level < m.size(); ++level)
                bits[16 * f + level] = std::log2(m[level] / trained_.fields[f].m[level]);
        }
        return bits;
    }

    double gain_of(std::size_t row, std::span<const double> gained) const {
        double bits = 0;
        for (const u32 k : pairs_.outcomes_of(row))
            bits += gained[place_of(k)];
        return bits;
    }

    /// Of the logarithm of the posterior.
    std::vector<double> gradient() const {
        const std::vector<double> gained = gains();
        std::vector<double> slopes(shifts_.size());
        for (const auto& [row, weight] : doubtful_) {
            const double error = std::numbers::ln2 *
                                 ((pairs_.rows[row].decided > 0 ? 1 : 0) -
                                  probability_of(weight + gain_of(row, gained) + shifts_.back()));
            slopes.back() += error;
            for (const u32 k : pairs_.outcomes_of(row))
                if (pairs_.outcomes[k].level != missing_level) slopes[place_of(k)] += error;
        }
        for (std::size_t f = 0; f < trained_.fields.size(); ++f) {
            // What one level gains, the field's others lose.
            const std::vector<double> m = shares_of(shifted_m(f));
            const double of_field = total_of(std::span(slopes).subspan(16 * f, 16));
            for (std::size_t level = 0; level < m.size(); ++level)
                slopes[16 * f + level] -=
                    of_field * m[level] +
                    shifts_[16 * f + level] / std::pow(tuning::level_correction, 2);
        }
        return slopes;
    }

    const model& trained_;
    const training_set& pairs_;
    std::vector<doubtful_row> doubtful_;
    std::vector<double> shifts_; // in bits: 16 for each field, and then the intercept
};

} // namespace weft::linkage::detail
