// Links that compete for a record of two tables, by belief propagation.
//
// This is the algorithm of Williams and Lau (2014) for assignments, but that a record may have
// further links, each at a factor on its odds: 0 would be one-to-one, and 1 no competition.
#pragma once

#include <weft/linkage/base.hpp>
#include <weft/linkage/model.hpp>
#include <weft/linkage/score/weights.hpp>
#include <weft/linkage/tuning.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <span>
#include <utility>
#include <vector>

namespace weft::linkage::detail {

class contest {
public:
    /// In each pair, `left` is of the first table.
    contest(std::vector<record_pair> pairs, std::size_t records)
        : pairs_(std::move(pairs)), products_(records, 1),
          room_{std::vector(pairs_.size(), 1.0), std::vector(pairs_.size(), 1.0)} {}

    /// Passes messages along the links, from where the last call left them. `odds` are those of
    /// each link on its own.
    void settle(std::span<const double> odds, const competition& rules, unsigned rounds) {
        for (unsigned round = 0; round < 2 * rounds; ++round) {
            const std::size_t side = round % 2;
            const double further = rules.further[side];
            const auto claim = [&](std::size_t k) {
                return 1 + further * odds[k] * room_[1 - side][k];
            };
            for (std::size_t k = 0; k < pairs_.size(); ++k)
                products_[end(k, side)] = 1;
            for (std::size_t k = 0; k < pairs_.size(); ++k)
                products_[end(k, side)] *= claim(k);
            for (std::size_t k = 0; k < pairs_.size(); ++k)
                room_[side][k] = room_beside(products_[end(k, side)] / claim(k), further);
        }
    }

    /// The factor on a link's odds, at most 1, that the other links of its records leave it.
    double room(std::size_t link) const { return room_[0][link] * room_[1][link]; }

    /// What a record's links would leave for one more.
    double room_at(std::size_t record, double further) const {
        return room_beside(products_[record], further);
    }

    /// The chance that a record of that table has any link, after `settle`.
    double is_linked(std::size_t record, double further) const {
        return products_[record] > 1 ? 1 - 1 / (1 + (products_[record] - 1) / further) : 0;
    }

private:
    static double room_beside(double claims, double further) {
        return 1 / (1 / claims + (1 - 1 / claims) / further);
    }

    u32 end(std::size_t link, std::size_t side) const {
        return side == 0 ? pairs_[link].left : pairs_[link].right;
    }

    std::vector<record_pair> pairs_;
    std::vector<double> products_;            // for each record, of the claims of its links
    std::array<std::vector<double>, 2> room_; // that each of its records leaves a link
};

/// Odds beyond this are as certain, and keep the products of a record's links within range.
inline double bounded_odds(double weight) {
    return std::exp2(std::min<double>(weight, tuning::most_contested_weight));
}

inline record_pair in_order(record_pair pair) {
    return {std::min(pair.left, pair.right), std::max(pair.left, pair.right)};
}

/// Lowers the weights of the links that compete, and moves them in a histogram that is not null.
inline void compete(std::span<scored_pair> scored, const model& of, const fixed_model& weights,
                    std::size_t records, weight_histogram* spread) {
    std::vector<scored_pair*> links;
    std::vector<record_pair> pairs;
    std::vector<double> odds;
    for (scored_pair& each : scored)
        if (each.band != band::reject) {
            links.push_back(&each);
            pairs.push_back(in_order(each.pair));
            odds.push_back(bounded_odds(each.weight));
        }
    contest claims(std::move(pairs), records);
    claims.settle(odds, of.competition, tuning::contest_rounds);
    for (std::size_t k = 0; k < links.size(); ++k) {
        scored_pair& link = *links[k];
        if (spread != nullptr) --spread->pairs[weight_histogram::bin_of(link.weight)];
        link = weights.scored(link.pair,
                              fixed_weight(link.weight) + fixed_weight(std::log2(claims.room(k))));
        if (spread != nullptr) ++spread->pairs[weight_histogram::bin_of(link.weight)];
    }
}

} // namespace weft::linkage::detail
