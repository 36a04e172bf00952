// Links that compete for the records of linked tables, by belief propagation.
//
// This is the algorithm of Williams and Lau (2014) for assignments, but that a record may have
// further links, each at a factor on its odds: 0 would be one-to-one, and 1 no competition.
#pragma once

#include <weft/linkage/base.hpp>
#include <weft/linkage/model.hpp>
#include <weft/linkage/records.hpp>
#include <weft/linkage/score/weights.hpp>
#include <weft/linkage/text/numbering.hpp>
#include <weft/linkage/tuning.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <span>
#include <utility>
#include <vector>

namespace weft::linkage::detail {

/// What links compete for: a record has a *seat* for a partner from each other table. Those for
/// later tables are of side 0, and are numbered first.
struct seating {
    std::vector<record_pair> of_pair;
    std::array<std::size_t, 3> firsts{}; ///< Of each side, and then the end.

    seating() = default;

    template <class Pair>
    seating(const records& all, std::size_t n, const Pair& pair_at) : of_pair(n) {
        for (const std::size_t side : {0, 1}) {
            const bulk<u64> keys = tabulated<u64>(n, [&](std::size_t k) {
                const auto [left, right] = in_order(pair_at(k));
                return u64{side == 0 ? left : right} << 32 | all.table_of(side == 0 ? right : left);
            });
            const numbering seats(
                n, [&](std::size_t k) { return weft::detail::hash_key(keys[k]); },
                [&](std::size_t a, std::size_t b) { return keys[a] == keys[b]; });
            for (std::size_t k = 0; k < n; ++k)
                (side == 0 ? of_pair[k].left : of_pair[k].right) =
                    static_cast<u32>(firsts[side] + seats.of_item[k]);
            firsts[side + 1] = firsts[side] + seats.firsts.size();
        }
    }

    /// All of a side, also those that no pair claims.
    static double count(const records& all, std::size_t side) {
        std::size_t seats = 0;
        for (std::size_t table = 0; table < all.table_count(); ++table)
            seats += all.table_size(table) * (side == 0 ? all.table_count() - 1 - table : table);
        return static_cast<double>(seats);
    }
};

class contest {
public:
    /// Each link is a pair of seats.
    contest(std::vector<record_pair> pairs, std::size_t seats)
        : pairs_(std::move(pairs)), products_(seats, 1),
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

    /// What a seat's links would leave for one more.
    double room_at(std::size_t seat, double further) const {
        return room_beside(products_[seat], further);
    }

    /// The chance that a seat has any link, after `settle`.
    double is_linked(std::size_t seat, double further) const {
        return products_[seat] > 1 ? 1 - 1 / (1 + (products_[seat] - 1) / further) : 0;
    }

private:
    static double room_beside(double claims, double further) {
        return 1 / (1 / claims + (1 - 1 / claims) / further);
    }

    u32 end(std::size_t link, std::size_t side) const {
        return side == 0 ? pairs_[link].left : pairs_[link].right;
    }

    std::vector<record_pair> pairs_;
    std::vector<double> products_;            // for each seat, of the claims of its links
    std::array<std::vector<double>, 2> room_; // that each of its records leaves a link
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
    seating seats(all, links.size(), [&](std::size_t k) { return links[k]->pair; });
    contest claims(std::move(seats.of_pair), seats.firsts.back());
    claims.settle(odds, of.competition, tuning::contest_rounds);
    for (std::size_t k = 0; k < links.size(); ++k)
        reweigh(*links[k], fixed_weight(links[k]->weight) + fixed_weight(std::log2(claims.room(k))),
                weights, spread);
}

} // namespace weft::linkage::detail
