// Decisions, as the scores of their pairs.
#pragma once

#include <weft/linkage/base.hpp>
#include <weft/linkage/decisions.hpp>
#include <weft/linkage/model.hpp>
#include <weft/linkage/ranks/gather.hpp>
#include <weft/linkage/score/competition.hpp>
#include <weft/linkage/score/weights.hpp>
#include <weft/linkage/tuning.hpp>

#include <set>
#include <span>
#include <utility>
#include <vector>

namespace weft::linkage::detail {

/// Makes the pairs that the decisions settle certain, one way or the other.
inline void obey(const rulings& decided, std::span<scored_pair> scored, const fixed_model& weights,
                 weight_histogram* spread) {
    if (decided.distinct().empty()) return;
    const i32 certain = fixed_weight(tuning::decided_weight);
    for (scored_pair& each : scored)
        if (const auto is_match = decided.on(each.pair))
            reweigh(each, *is_match ? certain : -certain, weights, spread);
}

/// Appends the decided matches that are not among the links, to those of the last rank.
inline void add_decided(const communicator& ranks, const rulings& decided,
                        std::vector<scored_pair>& links, const fixed_model& weights) {
    std::vector<record_pair> own;
    for (const scored_pair& each : links)
        if (decided.names(each.pair.left) && decided.names(each.pair.right))
            own.push_back(in_order(each.pair));
    std::set<std::pair<u32, u32>> present;
    for (const auto [left, right] : gathered(ranks, own))
        present.emplace(left, right);
    if (ranks.rank() + 1 < ranks.size()) return;
    for (const auto& [pair, is_match] : decided.distinct())
        if (is_match && !present.contains({pair.left, pair.right}))
            links.push_back(weights.scored(pair, fixed_weight(tuning::decided_weight)));
}

} // namespace weft::linkage::detail
