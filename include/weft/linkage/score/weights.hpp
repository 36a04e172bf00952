// A model's weights in fixed point, whose sums are the same on every system.
#pragma once

#include <weft/linkage/base.hpp>
#include <weft/linkage/model.hpp>
#include <weft/linkage/records.hpp>
#include <weft/linkage/tuning.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <vector>

namespace weft::linkage::detail {

inline constexpr double steps_per_bit = 1 << tuning::fraction_bits;

inline i32 fixed_weight(double bits) {
    return static_cast<i32>(std::lround(bits * steps_per_bit));
}

/// The first levels of a field, whose weights depend on a pair's crowd.
inline std::size_t crowded_levels(const field& own, const field_model& chances) {
    return weighs_by_frequency(own) ? std::max<std::size_t>(chances.smoothing.size(), 1) : 0;
}

/// The term-frequency adjustment: how much likelier than u says strangers are to have a level, in a
/// crowd of that size. In a small table it is near 1.
struct commonness {
    double numerator = 1, denominator = 1;

    commonness() = default;
    commonness(const field_model& of, std::size_t level, double crowd, double present) {
        const bool is_given = !of.smoothing.empty();
        const double smoothing = is_given ? of.smoothing[level] : 1;
        numerator = crowd + smoothing;
        denominator =
            std::max(present - 2, 0.0) * (is_given ? of.crowding[level] : of.u[0]) + smoothing;
    }

    /// The factor on a chance of which this share follows the frequency of values.
    double factor(double share) const { return 1 - share + share * numerator / denominator; }
};

/// A pair is weighed against strangers, and then against each rival. The lightest weight counts.
/// For each of those, a field has 16 weights for each grade of crowd: one for each level.
struct fixed_model {
    i32 match, review;
    std::vector<i32> priors, weights;
    std::vector<u32> firsts{0}; ///< Of each field's weights, and then their end.
    std::vector<u32> crowded;   ///< Each field's `crowded_levels`. The others have grade 0 alone.

    fixed_model(const model& of, const records& all)
        : match(fixed_weight(weight_of(of.thresholds.match))),
          review(fixed_weight(weight_of(of.thresholds.review))) {
        const double boost = std::log2(of.competition.boost);
        priors.push_back(fixed_weight(weight_of(of.prior) + boost));
        for (const rival& each : of.rivals)
            priors.push_back(fixed_weight(std::log2(of.prior) - std::log2(each.prior) + boost));
        for (std::size_t f = 0; f < of.fields.size(); ++f) {
            crowded.push_back(static_cast<u32>(crowded_levels(of.schema[f], of.fields[f])));
            firsts.push_back(firsts.back() +
                             16 * static_cast<u32>(all.frequencies(f).grade_count()));
        }
        weights.resize(priors.size() * firsts.back());
        for (std::size_t against = 0; against < priors.size(); ++against)
            for (std::size_t f = 0; f < of.fields.size(); ++f)
                add_field(of, all.frequencies(f), against, f);
    }

    std::size_t place(std::size_t against, std::size_t field) const {
        return against * firsts.back() + firsts[field];
    }

    i32 weight_at(std::size_t against, std::size_t field, unsigned level, std::size_t grade) const {
        return weights[place(against, field) + (level < crowded[field] ? 16 * grade : 0) + level];
    }

    scored_pair scored(record_pair pair, i32 weight) const {
        return {pair, weight / steps_per_bit,
                weight >= match    ? band::match
                : weight >= review ? band::review
                                   : band::reject};
    }

private:
    void add_field(const model& of, const field_frequencies& counted, std::size_t against,
                   std::size_t f) {
        const field_model& own = of.fields[f];
        const rival* const other = against > 0 && !of.rivals[against - 1].chances[f].empty()
                                       ? &of.rivals[against - 1]
                                       : nullptr;
        for (unsigned level = 0; level < own.u.size(); ++level) {
            const bool is_crowded = level < crowded[f];
            const double u = other != nullptr ? other->chances[f][level] : own.u[level],
                         u_share = other != nullptr ? other->frequency_share(f, level) : 1;
            for (u32 grade = 0; grade < (is_crowded ? counted.grade_count() : 1); ++grade) {
                const commonness common =
                    is_crowded
                        ? commonness(own, level, counted.crowd(grade, level), counted.present)
                        : commonness();
                const double whole = std::log2(own.m[level] *
                                               common.factor(own.frequency_share(level))) -
                                     std::log2(u * common.factor(u_share)),
                             rarity = u_share == 1 ? -std::log2(common.numerator) : 0;
                // Stored models promise the scores that these two roundings give.
                weights[place(against, f) + 16 * std::size_t{grade} + level] =
                    fixed_weight(whole - rarity) + fixed_weight(rarity);
            }
        }
    }
};

} // namespace weft::linkage::detail
