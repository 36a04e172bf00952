// What the likeliest pairs say about each other: they compete for records, and form clusters.
#pragma once

#include <weft/dispatch/host_threads.hpp>
#include <weft/distributed/connected_components.hpp>
#include <weft/linkage/model.hpp>
#include <weft/linkage/ranks/route.hpp>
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
          claims_(all, all.links_only() ? pairs.own_rows : 0,
                  [&](std::size_t row) { return pairs.rows[row].pair; }) {}

    /// Lets the links between tables compete, and returns how many there are then expected to be.
    double settle(const class_weights& weights, const competition& rules, unsigned rounds) {
        const bulk<double> odds = tabulated<double>(pairs_.own_rows, [&, this](std::size_t row) {
            return pairs_.rows[row].is_hopeful ? weights.match_odds(row) : 0;
        });
        claims_.settle(odds, rules, rounds);
        exact_sum links;
        for (std::size_t row = 0; row < odds.size(); ++row) {
            room[row] = static_cast<float>(claims_.room(row));
            links.add(1 - 1 / (1 + odds[row] * claims_.room(row)));
        }
        pairs_.extend_to_sample(room);
        return links.over(all_.ranks());
    }

    /// A few rounds of that, and the rules that fit how the links came out.
    competition compete(const class_weights& weights, const competition& rules, bool one_to_one) {
        const double links = settle(weights, rules, tuning::contest_rounds_per_step);
        competition fitted;
        for (const std::size_t side : {0, 1})
            fit_side(fitted, side, seat_count(all_, side),
                     claims_.linked(side, rules.further[side]), links, one_to_one);
        return fitted;
    }

    /// For each class, its pairs whose records a chain of sure matches joins.
    by_class<double> pairs_within_clusters(const class_weights& weights) const {
        const bulk<u32> clusters = sure_clusters(weights);
        const bulk<u32>& sampled = pairs_.sampled;
        const bulk<u32> of_end = fetched(
            all_.own(), 2 * sampled.size(),
            [&, this](std::size_t k) { return end_of(pairs_.rows[sampled[k / 2]].pair, k); },
            [&](std::size_t r) { return clusters[r]; });
        bulk<u32> within = selected(
            sampled.size(), [&](std::size_t k) { return of_end[2 * k] == of_end[2 * k + 1]; });
        for (u32& place : within)
            place = sampled[place];
        return expectation(weights, pairs_, within, room).pairs;
    }

private:
    bulk<u32> sure_clusters(const class_weights& weights) const {
        const bulk<u32>& rows = pairs_.hopeful;
        const bulk<u32> sure = selected(rows.size(), [&, this](std::size_t k) {
            return weights.reaches(rows[k], tuning::sure_odds / room[rows[k]]);
        });
        // Small blocks come first, so the first ranks have most of the matches.
        const share found(all_.ranks(), sure.size());
        const auto evening = transfer::between(found, share::evenly(all_.ranks(), found.total()));
        const auto ends = [&, this](u32 record_pair::* end) {
            return moved(evening, tabulated<u32>(sure.size(), [&, this](std::size_t k) {
                             return pairs_.rows[rows[sure[k]]].pair.*end;
                         }));
        };
        const bulk<u32> left = ends(&record_pair::left), right = ends(&record_pair::right);
        bulk<u32> clusters(all_.own().size());
        distributed::connected_components<weft::detail::plain_host>(
            all_.ranks(), left.data(), right.data(), left.size(), clusters);
        return clusters;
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
