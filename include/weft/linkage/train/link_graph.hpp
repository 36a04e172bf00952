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
          claims_(all.links_only() ? contest(hopeful_pairs(), all.size()) : contest({}, 0)) {}

    /// Lets the links of two tables compete, and returns the rules that fit how they came out.
    competition compete(const class_weights& weights, const competition& rules, bool one_to_one) {
        const std::vector<double> odds = hopeful_odds(weights);
        claims_.settle(odds, rules, tuning::contest_rounds_per_step);
        // The other pairs have no say, but lose their room to the links of their records.
        for (std::size_t row = 0; row < room.size(); ++row) {
            const record_pair pair = in_order(pairs_.rows[row].pair);
            room[row] = static_cast<float>(claims_.room_at(pair.left, rules.further[0]) *
                                           claims_.room_at(pair.right, rules.further[1]));
        }
        double links = 0;
        for (std::size_t k = 0; k < odds.size(); ++k) {
            room[pairs_.hopeful[k]] = static_cast<float>(claims_.room(k));
            links += 1 - 1 / (1 + odds[k] * claims_.room(k));
        }

        competition fitted;
        for (const std::size_t side : {0, 1}) {
            const std::size_t first = side == 0 ? 0 : all_.left_size(),
                              end = side == 0 ? all_.left_size() : all_.size();
            double linked = 0;
            for (std::size_t record = first; record < end; ++record)
                linked += claims_.is_linked(record, rules.further[side]);
            fit_side(fitted, side, static_cast<double>(end - first), linked, links, one_to_one);
        }
        return fitted;
    }

    /// For each class, its pairs whose records a chain of sure matches joins.
    by_class<double> pairs_within_clusters(const class_weights& weights) const {
        const std::vector<double> odds = hopeful_odds(weights);
        std::vector<u32> left, right, clusters(all_.size());
        for (std::size_t k = 0; k < odds.size(); ++k)
            if (odds[k] * room[pairs_.hopeful[k]] >= tuning::sure_odds) {
                left.push_back(pairs_.rows[pairs_.hopeful[k]].pair.left);
                right.push_back(pairs_.rows[pairs_.hopeful[k]].pair.right);
            }
        connected_components<weft::detail::plain_host>(left.begin(), right.begin(), left.size(),
                                                       clusters);

        std::vector<u32> within = pairs_.sampled;
        std::erase_if(within, [&](u32 row) {
            return clusters[pairs_.rows[row].pair.left] != clusters[pairs_.rows[row].pair.right];
        });
        return expectation(weights, pairs_, within, room).pairs;
    }

private:
    std::vector<record_pair> hopeful_pairs() const {
        std::vector<record_pair> found;
        found.reserve(pairs_.hopeful.size());
        for (const u32 row : pairs_.hopeful)
            found.push_back(in_order(pairs_.rows[row].pair));
        return found;
    }

    std::vector<double> hopeful_odds(const class_weights& weights) const {
        std::vector<double> found(pairs_.hopeful.size());
        weft::detail::on_host_threads(found.size(), [&](std::size_t k) {
            const by_class<float> odds = weights.odds(pairs_.hopeful[k], 1);
            found[k] = odds[of_matches] / weights.all_but_matches(odds);
        });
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
    contest claims_;
};

} // namespace weft::linkage::detail
