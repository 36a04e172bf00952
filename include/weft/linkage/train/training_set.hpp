// The compared pairs, cut down to what EM needs.
//
// Nearly all pairs are plainly strangers, and a few of those say as much as all. So the pairs are
// put in strata by a rough weight, and each stratum keeps about as many.
#pragma once

#include <weft/dispatch/host_threads.hpp>
#include <weft/linkage/base.hpp>
#include <weft/linkage/records.hpp>
#include <weft/linkage/train/sampling.hpp>
#include <weft/linkage/tuning.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <span>
#include <vector>

namespace weft::linkage::detail {

/// A level of a field, in a crowd of about one size.
struct outcome {
    std::size_t field;
    unsigned level;
    double crowd;
    double pairs = 0; ///< Of all possible ones.
};

class training_set {
public:
    struct row {
        record_pair pair;
        float stands_for; ///< 0 for a row that EM's sample leaves out.
        bool is_candidate;
    };

    std::vector<outcome> outcomes;
    std::vector<row> rows;
    /// The rows of the sample; and all of the likeliest candidates, for their links with each
    /// other.
    std::vector<u32> sampled, hopeful;
    double candidates = 0;
    double records, possible; ///< Without the surplus, and their pairs.
    double per_random_pair;   ///< How many pairs one of the sparsest sample stands for.

    training_set(const linkage::records& all, const std::vector<pair_sample>& samples)
        : records(static_cast<double>(all.size() - all.surplus().size())),
          possible(std::max(all.links_only() ? static_cast<double>(all.possible_pairs())
                                             : records * (records - 1) / 2,
                            1.0)),
          per_random_pair(samples.back().each_stands_for), all_(all), fields_(all.schema().size()),
          outcome_at_(fields_) {
        for (std::size_t f = 0; f < fields_; ++f)
            list_outcomes(f);
        for (const pair_sample& sample : samples)
            count(sample);
        choose(samples);
    }

    double prior_for(double pairs) const {
        return std::clamp(pairs, tuning::least_class_pairs, possible - tuning::least_class_pairs) /
               possible;
    }

    std::span<const u32> outcomes_of(std::size_t which) const {
        return std::span(outcomes_of_).subspan(which * fields_, fields_);
    }

private:
    static constexpr std::size_t strata = 64, unused = 255;

    struct stratum {
        double rows = 0, pairs = 0;
        double step = 0, since_last = 0; ///< Of its systematic sample.
    };

    /// Crowds within half a bit of each other share an outcome.
    void list_outcomes(std::size_t f) {
        const field& own = all_.schema()[f];
        const field_frequencies& counted = all_.frequencies(f);
        outcome_at_[f].resize(16 * counted.grade_count());
        for (unsigned level = 0; level < 16; ++level) {
            if (level > own.levels.size() && level != missing_level) continue;
            for (u32 grade = 0; grade < (is_crowded(f, level) ? counted.grade_count() : 1);
                 ++grade) {
                const double crowd = counted.crowd(grade, level);
                if (grade == 0 || crowd > outcomes.back().crowd * tuning::crowd_step)
                    outcomes.push_back({f, level, crowd});
                outcome_at_[f][16 * grade + level] = static_cast<u32>(outcomes.size() - 1);
            }
        }
    }

    bool is_crowded(std::size_t f, unsigned level) const {
        const field& own = all_.schema().fields()[f];
        return level < own.levels.size() && weighs_by_frequency(own);
    }

    u32 outcome_of(const compared_pairs& pairs, std::size_t k, std::size_t f) const {
        const unsigned level = pairs.level(k, f);
        return outcome_at_[f][level + (is_crowded(f, level)
                                           ? 16 * all_.frequencies(f).grade(pairs.pair(k), level)
                                           : 0)];
    }

    bool counts(record_pair pair) const {
        return all_.surplus().empty() ||
               !(all_.is_surplus(pair.left) || all_.is_surplus(pair.right));
    }

    void count(const pair_sample& sample) {
        weft::detail::on_host_threads(fields_, [&](std::size_t f) {
            for (std::size_t k = 0; k < sample.pairs.size(); ++k)
                if (counts(sample.pairs.pair(k)))
                    outcomes[outcome_of(sample.pairs, k, f)].pairs += sample.each_stands_for;
        });
    }

    /// As if half of the matches were unrelated in a field, and the rest spread over its levels.
    std::vector<float> rough_weights() const {
        std::vector<std::array<double, 16>> at_level(fields_);
        for (const outcome& each : outcomes)
            at_level[each.field][each.level] += each.pairs;
        std::vector<float> weights;
        for (const auto& [f, level, crowd, pairs] : outcomes) {
            if (level >= all_.schema()[f].levels.size()) {
                weights.push_back(level == missing_level ? 0 : -1);
                continue;
            }
            const double present = std::accumulate(at_level[f].begin(), at_level[f].end() - 1, 1.0),
                         common = is_crowded(f, level)
                                      ? (crowd + 1) / (all_.frequencies(f).mean_crowds[level] + 1)
                                      : 1;
            weights.push_back(static_cast<float>(std::log2(
                0.5 + (level == 0 ? 0.3 : 0.05) * present / (at_level[f][level] + 1) / common)));
        }
        return weights;
    }

    /// Each pair's stratum: those of the candidates, and then those of the others.
    std::vector<std::uint8_t> strata_of(const pair_sample& sample,
                                        std::span<const float> weights) const {
        std::vector<std::uint8_t> found(sample.pairs.size());
        weft::detail::on_host_threads(found.size(), [&](std::size_t k) {
            float weight = 0;
            for (std::size_t f = 0; f < fields_; ++f)
                weight += weights[outcome_of(sample.pairs, k, f)];
            const float place = std::clamp<float>(weight / 2 + 8, 0, strata - 1);
            found[k] = static_cast<std::uint8_t>(!counts(sample.pairs.pair(k))
                                                     ? unused
                                                     : static_cast<std::size_t>(place) +
                                                           (sample.has_candidates ? 0 : strata));
        });
        return found;
    }

    /// Gives each stratum an equal quota, but for those that have fewer rows.
    static void set_steps(std::span<stratum> all) {
        std::vector<stratum*> by_size;
        for (stratum& each : all)
            by_size.push_back(&each);
        std::ranges::stable_sort(by_size, {}, &stratum::rows);
        double room = tuning::sampled_pairs;
        for (std::size_t k = 0; k < by_size.size(); ++k) {
            const double quota = room / static_cast<double>(by_size.size() - k);
            if (by_size[k]->rows > quota) by_size[k]->step = by_size[k]->pairs / quota;
            room -= std::min(quota, by_size[k]->rows);
        }
    }

    std::size_t first_hopeful(std::span<const stratum> all) const {
        double room =
            tuning::hopeful_pairs + (all_.links_only() ? tuning::contested_pairs_per_record : 1) *
                                        static_cast<double>(all_.size());
        std::size_t first = strata;
        while (first > 0 && room > 0)
            room -= all[--first].rows;
        return first;
    }

    void choose(const std::vector<pair_sample>& samples) {
        const std::vector<float> weights = rough_weights();
        std::vector<std::vector<std::uint8_t>> places;
        std::array<stratum, 2 * strata> all{};
        for (const pair_sample& sample : samples)
            for (const std::uint8_t place : places.emplace_back(strata_of(sample, weights)))
                if (place != unused) {
                    ++all[place].rows;
                    all[place].pairs += sample.each_stands_for;
                    candidates += sample.has_candidates ? sample.each_stands_for : 0;
                }
        set_steps(all);

        const std::size_t least = first_hopeful(all);
        for (std::size_t s = 0; s < samples.size(); ++s)
            for (std::size_t k = 0; k < places[s].size(); ++k) {
                const std::size_t place = places[s][k];
                if (place == unused) continue;
                stratum& own = all[place];
                double stands_for = samples[s].each_stands_for;
                if (stands_for < own.step) {
                    own.since_last += stands_for;
                    stands_for = own.since_last >= own.step ? own.step : 0;
                    own.since_last -= stands_for;
                }
                add_row(samples[s], k, stands_for, place >= least && place < strata);
            }
    }

    void add_row(const pair_sample& sample, std::size_t k, double stands_for, bool is_hopeful) {
        if (stands_for == 0 && !is_hopeful) return;
        if (stands_for > 0) sampled.push_back(static_cast<u32>(rows.size()));
        if (is_hopeful) hopeful.push_back(static_cast<u32>(rows.size()));
        rows.push_back(
            {sample.pairs.pair(k), static_cast<float>(stands_for), sample.has_candidates});
        for (std::size_t f = 0; f < fields_; ++f)
            outcomes_of_.push_back(outcome_of(sample.pairs, k, f));
    }

    const linkage::records& all_;
    std::size_t fields_;
    std::vector<std::vector<u32>> outcome_at_; // for each field, 16 for each grade
    std::vector<u32> outcomes_of_;             // for each row in turn, one for each field
};

} // namespace weft::linkage::detail
