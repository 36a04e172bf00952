// Links that compete for the records of linked tables, by belief propagation.
//
// This is the algorithm of Williams and Lau (2014) for assignments, but that a record may have
// further links, each at a factor on its odds: 0 would be one-to-one, and 1 no competition.
#pragma once

#include <weft/linkage/base.hpp>
#include <weft/linkage/model.hpp>
#include <weft/linkage/ranks/meeting.hpp>
#include <weft/linkage/records.hpp>
#include <weft/linkage/score/weights.hpp>
#include <weft/linkage/tuning.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <functional>
#include <span>
#include <utility>
#include <vector>

namespace weft::linkage::detail {

/// What links compete for: a record has a *seat* for a partner from each other table. Those for
/// later tables are of side 0. This counts all of a side, also those that no pair claims.
inline double seat_count(const records& all, std::size_t side) {
    std::size_t seats = 0;
    for (std::size_t table = 0; table < all.table_count(); ++table)
        seats += all.table_size(table) * (side == 0 ? all.table_count() - 1 - table : table);
    return static_cast<double>(seats);
}

/// Among the links of all ranks. Each call but `room` is collective.
class contest {
public:
    /// This rank's links are `pair_at(0)` to `pair_at(n - 1)`.
    template <class Pair>
    contest(const records& all, std::size_t n, const Pair& pair_at)
        : ranks_(all.ranks()), room_{filled(n, 1.0), filled(n, 1.0)} {
        for (const std::size_t side : {0, 1})
            seats_.emplace_back(ranks_, n, [&](std::size_t k) {
                const auto [left, right] = in_order(pair_at(k));
                return u64{side == 0 ? left : right} << 32 | all.table_of(side == 0 ? right : left);
            });
    }

    /// Passes messages along the links, from where the last call left them. `odds` are those of
    /// each link on its own. One with odds of 0 has no say, but loses its room to the others.
    void settle(std::span<const double> odds, const competition& rules, unsigned rounds) {
        for (unsigned round = 0; round < 2 * rounds; ++round) {
            const std::size_t side = round % 2;
            const double further = rules.further[side];
            const auto claim = [&, this](std::size_t k) {
                return 1 + further * odds[k] * room_[1 - side][k];
            };
            products_[side] = seats_[side].fold_groups(claim, std::multiplies<>{});
            const bulk<double> of_seat = seats_[side].tell(products_[side]);
            room_[side] = tabulated<double>(odds.size(), [&](std::size_t k) {
                const double others = of_seat[k] / claim(k);
                return 1 / (1 / others + (1 - 1 / others) / further);
            });
        }
    }

    /// The factor on a link's odds, at most 1, that the other links of its records leave it.
    double room(std::size_t link) const { return room_[0][link] * room_[1][link]; }

    /// How many seats of a side are expected to have any link, after `settle`.
    double linked(std::size_t side, double further) const {
        exact_sum seats;
        for (const double product : products_[side])
            if (product > 1) seats.add(1 - 1 / (1 + (product - 1) / further));
        return seats.over(ranks_);
    }

private:
    communicator ranks_;
    std::vector<meeting> seats_;           // of each side
    std::array<bulk<double>, 2> products_; // for each seat that meets here, of its links' claims
    std::array<bulk<double>, 2> room_;     // that each of its records leaves a link
};

/// Odds beyond this are as certain, and keep the products of a record's links within range.
inline double bounded_odds(double weight) {
    return std::exp2(std::min<double>(weight, tuning::most_contested_weight));
}

/// Gives a pair another weight, and moves it in a histogram that is not null.
inline void reweigh(scored_pair& link, i32 weight, const fixed_model& weights,
                    weight_histogram* spread) {
    if (spread != nullptr) --spread->pairs[weight_histogram::bin_of(link.weight)];
    link = weights.scored(link.pair, weight);
    if (spread != nullptr) ++spread->pairs[weight_histogram::bin_of(link.weight)];
}

/// Lowers the weights of the links that compete.
inline void compete(std::span<scored_pair> scored, const model& of, const fixed_model& weights,
                    const records& all, weight_histogram* spread) {
    std::vector<scored_pair*> links;
    std::vector<double> odds;
    for (scored_pair& each : scored)
        if (each.band != band::reject) {
            links.push_back(&each);
            odds.push_back(bounded_odds(each.weight));
        }
    contest claims(all, links.size(), [&](std::size_t k) { return links[k]->pair; });
    claims.settle(odds, of.competition, tuning::contest_rounds);
    for (std::size_t k = 0; k < links.size(); ++k)
        reweigh(*links[k], fixed_weight(links[k]->weight) + fixed_weight(std::log2(claims.room(k))),
                weights, spread);
}

} // namespace weft::linkage::detail
