// Tables whose fields are too few, or say too little, for EM to learn from.
#pragma once

#include <weft/linkage/base.hpp>
#include <weft/linkage/model.hpp>
#include <weft/linkage/records.hpp>
#include <weft/linkage/train/anchors.hpp>
#include <weft/linkage/tuning.hpp>

#include <algorithm>
#include <cstddef>
#include <span>
#include <vector>

namespace weft::linkage::detail {

/// Whether a record would have its like among strangers by chance, or has only coarse traits.
inline bool cannot_tell_apart(const records& all, std::span<const std::size_t> varying) {
    // Among the copies of a few people, chance seems far greater than it is.
    const auto count = [&](field_kind kind) {
        return std::ranges::count(all.schema().fields(), kind, &field::kind);
    };
    if ((count(field_kind::name) >= 2 || count(field_kind::text) > 0) &&
        (count(field_kind::date) > 0 || all.size() < tuning::varied_values))
        return false;

    double alike = static_cast<double>(all.size() - all.surplus_count());
    bool is_coarse = true;
    for (const std::size_t f : varying) {
        const field_kind kind = all.schema()[f].kind;
        if (is(kind, names_one)) return false;
        const double chance = all.frequencies(f).mean_crowds[0] / all.frequencies(f).present;
        alike *= chance;
        is_coarse = is_coarse && kind == field_kind::category && chance * tuning::varied_values > 1;
    }
    return !varying.empty() && (alike > 1 || is_coarse);
}

/// Gives all pairs of a level these odds of a match, whatever the frequency of their values.
inline void fix_odds(model& of, std::size_t f, std::size_t level, double odds) {
    field_model& own = of.fields[f];
    const double ratio = odds * (1 - of.prior) / of.prior / of.competition.boost;
    own.u[level] = std::min(own.m[level] / ratio, 1.0);
    own.m[level] = own.u[level] * ratio;
    if (level < own.smoothing.size()) own.smoothing[level] = tuning::no_adjustment;
}

inline void make_weightless(field_model& own) {
    own.m = own.u;
    own.by_frequency.assign(own.u.size(), 1);
}

/// For at most one varying field, which fits any share of matches. So equal values are taken for
/// matches; and in a list of variants, a cosine for the probability. EM's weights stay only for the
/// other levels of a text, whose neighbours it can learn from.
inline void trust_one_field(model& of, const records& all, std::span<const std::size_t> varying) {
    std::size_t fullest = 0;
    for (std::size_t f = 1; f < of.fields.size(); ++f)
        if (all.frequencies(f).present > all.frequencies(fullest).present) fullest = f;
    const std::size_t f = varying.empty() ? fullest : varying[0];
    for (std::size_t other = 0; other < of.fields.size(); ++other)
        if (other != f) make_weightless(of.fields[other]);
    // A pair that lacks the field is left with the prior.
    of.prior = std::min(of.prior, 1 / tuning::odds_of_equals);

    const field& own = of.schema[f];
    fix_odds(of, f, 0, tuning::odds_of_equals);
    for (std::size_t k = 1; k <= own.levels.size(); ++k)
        if (k == own.levels.size() || !has_cosines(own)) {
            fix_odds(of, f, k, of.prior / tuning::odds_of_equals);
        } else if (all.frequencies(f).has_families() &&
                   own.levels[k].test != level::has_other_numbers) {
            const double chance =
                std::min(cosine_of(own, k) + tuning::cosine_above_level,
                         tuning::most_cosine_chance) *
                (all.frequencies(f).lists_variants() ? 1 : tuning::unproven_variants);
            fix_odds(of, f, k, chance / (1 - chance));
        }
}

} // namespace weft::linkage::detail
