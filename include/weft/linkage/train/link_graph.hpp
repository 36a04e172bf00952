// What the likeliest pairs say about each other: they compete for records, and form clusters.
#pragma once

#include <weft/algorithms/connected_components.hpp>
#include <weft/dispatch/host_threads.hpp>
#include <weft/linkage/model.hpp>
#include <weft/linkage/records.hpp>
#include <weft/linkage/score/competition.hpp>
#include <weft/linkage/train/expectation.hpp>
#include <weft/linkage/train/training_set.hpp>
#include <weft/linkage/tuning.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <vector>

namespace weft::linkage::detail {

class link_graph {
public:
    std::vector<float> room; ///< For each row, the factor that competing links put on its odds.

    link_graph(const records& all, const training_set& pairs)
        : room(pairs.rows.size(), 1), all_(all), pairs_(pairs),
          seats_(all, all.links_only() ? pairs.rows.size() : 0,
                 [&](std::size_t row) { return pairs.rows[row].pair; }),
          claims_(hopeful_seats(), seats_.firsts.back()) {}

    /// Lets the links between tables compete, and returns how many there are then expected to be.
    double settle(const class_weights& weights, const competition& rules, unsigned rounds) {
        const std::vector<double> odds = hopeful_odds(weights);
        claims_.settle(odds, rules, rounds);
        // The other pairs have no say, but lose their room to the links of their records.
        for (std::size_t row = 0; row < room.size(); ++row) {
            const record_pair pair = seats_.of_pair[row];
            room[row] = static_cast<float>(claims_.room_at(pair.left, rules.further[0]) *
                                           claims_.room_at(pair.right, rules.further[1]));
        }
        double links = 0;
        for (std::size_t k = 0; k < odds.size(); ++k) {
            room[pairs_.hopeful[k]] = static_cast<float>(claims_.room(k));
            links += 1 - 1 / (1 + odds[k] * claims_.room(k));
        }
        return links;
    }

    /// A few rounds of that, and the rules that fit how the links came out.
    competition compete(const class_weights& weights, const competition& rules, bool one_to_one) {
        const double links = settle(weights, rules, tuning::contest_rounds_per_step);
        competition fitted;
        for (const std::size_t side : {0, 1}) {
            double linked = 0;
            for (std::size_t seat = seats_.firsts[side]; seat < seats_.firsts[side + 1]; ++seat)
                linked += claims_.is_linked(seat, rules.further[side]);
            fit_side(fitted, side, seating::count(all_, side), linked, links, one_to_one);
        }
        return fitted;
    }

    /// For each class, its pairs whose records a chain of sure matches joins.
    by_class<double> pairs_within_clusters(const class_weights& weights) const {
        // A pair that is not sure joins its left record with itself.
        const auto row_at = [&](std::size_t k) { return pairs_.hopeful[k]; };
        const std::size_t n = pairs_.hopeful.size();
        const bulk<u32> left = tabulated<u32>(
                            n, [&](std::size_t k) { return pairs_.rows[row_at(k)].pair.left; }),
                        right = tabulated<u32>(n, [&](std::size_t k) {
                            return weights.reaches(row_at(k), tuning::sure_odds / room[row_at(k)])
                                       ? pairs_.rows[row_at(k)].pair.right
                                       : left[k];
                        });
        bulk<u32> clusters(all_.size());
        connected_components<weft::detail::plain_host>(left.data(), right.data(), n, clusters);

        const bulk<u32> within = pairs_.sampled_where([&](u32 row) {
            return clusters[pairs_.rows[row].pair.left] == clusters[pairs_.rows[row].pair.right];
        });
        return expectation(weights, pairs_, within, room).pairs;
    }

private:
    std::vector<record_pair> hopeful_seats() const {
        std::vector<record_pair> found(all_.links_only() ? pairs_.hopeful.size() : 0);
        for (std::size_t k = 0; k < found.size(); ++k)
            found[k] = seats_.of_pair[pairs_.hopeful[k]];
        return found;
    }

    std::vector<double> hopeful_odds(const class_weights& weights) const {
        std::vector<double> found(pairs_.hopeful.size());
        weft::detail::on_host_threads(
            found.size(), [&](std::size_t k) { found[k] = weights.match_odds(pairs_.hopeful[k]); });
        return found;
    }

    /// A linked record has a Poisson number of links, but for 0. Its mean gives their rate, and the
    /// share of records that are linked gives the rate of a first link.
    static void fit_side(competition& rules, std::size_t side, double size, double linked,
                         double links, bool one_to_one) {
        const double extra = std::max(links - linked, 0.0) + tuning::imagined_matches;
        linked = std::clamp(linked, 0.5, size * tuning::most_linked);
        const double odds = linked / (size - linked), mean = 1 + extra / linked;
        double rate = 2 * (mean - 1);
        for (int step = 0; step < 20; ++step) // the root of rate / (1 - e^-rate) = mean
            rate = mean * -std::expm1(-rate);
        const double further = std::expm1(rate) / odds;
        if (one_to_one) {
            rules.further[side] = tuning::further_of_one_to_one;
            rules.boost *= 1 + odds;
        } else if (further < 1) {
            rules.further[side] = std::max(further, tuning::further_of_one_to_one);
            rules.boost *= rate / further * size / (linked + extra);
        }
    }

    const records& all_;
    const training_set& pairs_;
    seating seats_;
    contest claims_;
};

} // namespace weft::linkage::detail
