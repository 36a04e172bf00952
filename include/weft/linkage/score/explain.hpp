// A pair's weight, field by field.
#pragma once

#include <weft/linkage/compare/compared_pairs.hpp>
#include <weft/linkage/model.hpp>
#include <weft/linkage/score/weights.hpp>

#include <algorithm>
#include <cstddef>
#include <vector>

namespace weft::linkage::detail {

/// Pair `k` of `found`.
inline explanation explain_pair(const model& of, const fixed_model& weights, const records& all,
                                const compared_pairs& found, std::size_t k) {
    const auto weight_against = [&](std::size_t against, std::size_t f) {
        return weights.weight_at(against, f, found.level(k, f), found.grade(all, k, f));
    };
    std::vector<i32> totals = weights.priors;
    for (std::size_t against = 0; against < totals.size(); ++against)
        for (std::size_t f = 0; f < of.fields.size(); ++f)
            totals[against] += weight_against(against, f);
    const auto best =
        static_cast<std::size_t>(std::min_element(totals.begin(), totals.end()) - totals.begin());
    explanation made{weights.scored(found.pair(k), totals[best]),
                     best > 0 ? of.rivals[best - 1].name : "",
                     weights.priors[best] / steps_per_bit};
    for (std::size_t f = 0; f < of.fields.size(); ++f) {
        const field& own = of.schema[f];
        made.fields.push_back({own.name, found.level(k, f), level_label(own, found.level(k, f)),
                               weight_against(best, f) / steps_per_bit});
    }
    return made;
}

} // namespace weft::linkage::detail
