// The compared pairs, cut down to what EM needs.
//
// Nearly all pairs are plainly strangers, and a few of those say as much as all. So the pairs are
// put in strata by a rough weight, and each stratum keeps about as many.
#pragma once

#include <weft/dispatch/host_threads.hpp>
#include <weft/linkage/base.hpp>
#include <weft/linkage/decisions.hpp>
#include <weft/linkage/host_work.hpp>
#include <weft/linkage/ranks/gather.hpp>
#include <weft/linkage/records.hpp>
#include <weft/linkage/train/sampling.hpp>
#include <weft/linkage/train/strata.hpp>
#include <weft/linkage/tuning.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <numeric>
#include <optional>
#include <set>
#include <span>
#include <utility>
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
        bool is_candidate, is_hopeful;
        std::int8_t decided; ///< 1 for a match, -1 for none, and else 0.
    };

    std::vector<outcome> outcomes;
    /// This rank's own. If there are other ranks, a copy of the sample of all follows, so that each
    /// can run EM by itself.
    bulk<row> rows;
    std::size_t own_rows = 0;
    /// The rows of the sample; and this rank's likeliest candidates, for their links with each
    /// other.
    bulk<u32> sampled, hopeful;
    double candidates = 0;
    double records, possible; ///< Without the surplus, and their pairs.
    double per_random_pair;   ///< How many pairs one of the sparsest sample stands for.

    training_set(const linkage::records& all, const std::vector<pair_sample>& samples)
        : records(static_cast<double>(all.size() - all.surplus_count())),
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

    /// From now on each decided pair is a row that stands for itself. `compared` has them all.
    void take_decisions(const rulings& decided, const compared_pairs& compared) {
        rows.resize(own_rows);
        std::vector<record_pair> own;
        for (const row& each : rows)
            if (decided.on(each.pair).has_value()) own.push_back(in_order(each.pair));
        std::set<std::pair<u32, u32>> present;
        for (const auto [left, right] : gathered(ranks(), own))
            present.emplace(left, right);
        std::vector<choice> absent;
        for (u32 k = 0; k < compared.size() && ranks().rank() + 1 == ranks().size(); ++k)
            if (!present.contains({compared.pair(k).left, compared.pair(k).right}))
                absent.push_back({k, 1, true});
        add_rows(compared, true, absent);
        for (row& each : rows)
            if (const std::optional<bool> is_match = decided.on(each.pair))
                each = {each.pair, 1, true, true, static_cast<std::int8_t>(*is_match ? 1 : -1)};
        list_rows();
        for (const u32 k : sampled_where([this](u32 each) { return rows[each].decided != 0; }))
            for (const u32 each : outcomes_of(k))
                outcomes[each].pairs = std::max(outcomes[each].pairs, 1.0);
    }

    /// To `width` values for each of this rank's own rows, appends those of the sample's copy.
    template <class Values>
    void extend_to_sample(Values& values, std::size_t width = 1) const {
        if (ranks().is_alone()) return;
        values.resize(own_rows * width);
        const auto all =
            gathered(ranks(), tabulated<typename Values::value_type>(
                                  own_sampled_.size() * width, [&, this](std::size_t k) {
                                      return values[own_sampled_[k / width] * width + k % width];
                                  }));
        values.insert(values.end(), all.begin(), all.end());
    }

    double prior_for(double pairs) const {
        return std::clamp(pairs, tuning::least_class_pairs, possible - tuning::least_class_pairs) /
               possible;
    }

    /// The rows of the sample for which `holds`.
    template <class Test>
    bulk<u32> sampled_where(const Test& holds) const {
        bulk<u32> found =
            selected(sampled.size(), [&](std::size_t k) { return holds(sampled[k]); });
        for (u32& place : found)
            place = sampled[place];
        return found;
    }

    std::span<const u32> outcomes_of(std::size_t which) const {
        return std::span(outcomes_of_).subspan(which * fields_, fields_);
    }

private:
    using choice = stratifier::choice;

    const communicator& ranks() const { return all_.ranks(); }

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

    /// Calls `use(i, outcome)` for field `f` of pair `place(i)`, for each `i` from `first` to
    /// `end`. The loop has no branch on a pair, so that the cache misses of many overlap.
    template <class Place, class Use>
    void for_each_outcome(const compared_pairs& pairs, std::size_t f, std::size_t first,
                          std::size_t end, const Place& place, const Use& use) const {
        const field_frequencies& counted = all_.frequencies(f);
        const std::size_t crowded = is_crowded(f, 0) ? all_.schema()[f].levels.size() : 0;
        const u32* const outcome_at = outcome_at_[f].data();
        for (std::size_t i = first; i < end; ++i) {
            const unsigned level = pairs.level(place(i), f);
            const u32 mask = level < crowded ? ~0u : 0u;
            const record_pair pair = pairs.pair(place(i));
            const u32 grade =
                pairs.grades.empty()
                    ? counted.grade({pair.left & mask, pair.right & mask}, level & mask)
                    : pairs.grades[place(i) * fields_ + f];
            use(i, outcome_at[level + 16 * (grade & mask)]);
        }
    }

    bool counts(const compared_pairs& pairs, std::size_t k) const {
        if (all_.surplus_count() == 0) return true;
        if (!ranks().is_alone()) return pairs.has_surplus[k] == 0;
        return !all_.is_surplus(pairs.pair(k).left) && !all_.is_surplus(pairs.pair(k).right);
    }

    /// In few chunks, since each has a count of every outcome.
    void count(const pair_sample& sample) {
        const std::size_t n = sample.pairs.size();
        const chunking chunks{n, std::max(tuning::items_per_chunk, n / tuning::most_tallies)};
        std::vector<std::vector<u32>> found(chunks.count());
        chunks.for_each([&, this](std::size_t chunk, std::size_t first, std::size_t end) {
            std::vector<u32> own(outcomes.size());
            std::vector<std::uint8_t> is_counted(end - first);
            for (std::size_t k = first; k < end; ++k)
                is_counted[k - first] = counts(sample.pairs, k) ? 1 : 0;
            for (std::size_t f = 0; f < fields_; ++f)
                for_each_outcome(
                    sample.pairs, f, first, end, std::identity{},
                    [&](std::size_t k, u32 outcome) { own[outcome] += is_counted[k - first]; });
            found[chunk] = std::move(own);
        });
        std::vector<u64> sums(outcomes.size());
        for (const std::vector<u32>& own : found)
            std::ranges::transform(sums, own, sums.begin(), std::plus{});
        add_up(ranks(), sums);
        for (std::size_t k = 0; k < outcomes.size(); ++k)
            outcomes[k].pairs += static_cast<double>(sums[k]) * sample.each_stands_for;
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
    bulk<std::uint8_t> strata_of(const pair_sample& sample, std::span<const float> weights) const {
        bulk<std::uint8_t> found(sample.pairs.size());
        chunking{found.size()}.for_each([&, this](std::size_t, std::size_t first, std::size_t end) {
            std::vector<float> sums(end - first);
            for (std::size_t f = 0; f < fields_; ++f)
                for_each_outcome(
                    sample.pairs, f, first, end, std::identity{},
                    [&](std::size_t k, u32 outcome) { sums[k - first] += weights[outcome]; });
            for (std::size_t k = first; k < end; ++k) {
                const auto place = static_cast<std::size_t>(
                    std::clamp<float>(sums[k - first] / 2 + 8, 0, stratifier::strata - 1));
                found[k] = static_cast<std::uint8_t>(
                    !counts(sample.pairs, k)
                        ? stratifier::unused
                        : place + (sample.has_candidates ? 0 : stratifier::strata));
            }
        });
        return found;
    }

    void choose(const std::vector<pair_sample>& samples) {
        const std::vector<float> weights = rough_weights();
        stratifier strata;
        for (const pair_sample& sample : samples)
            strata.add(ranks(), strata_of(sample, weights), sample.each_stands_for);
        candidates = strata.candidates();
        const auto chosen = strata.choose(
            tuning::hopeful_pairs + (all_.links_only() ? tuning::contested_pairs_per_record : 1) *
                                        static_cast<double>(all_.size()));
        rows.reserve(
            offsets_of(chosen.size(), [&](std::size_t s) { return chosen[s].size(); }).back() +
            (ranks().is_alone() ? 0 : 2 * static_cast<std::size_t>(tuning::sampled_pairs)));
        outcomes_of_.reserve(rows.capacity() * fields_);
        for (std::size_t s = 0; s < samples.size(); ++s)
            add_rows(samples[s].pairs, samples[s].has_candidates, chosen[s]);
        list_rows();
    }

    void add_rows(const compared_pairs& from, bool are_candidates, std::span<const choice> chosen) {
        const std::size_t before = rows.size();
        rows.resize(before + chosen.size());
        outcomes_of_.resize(rows.size() * fields_);
        chunking{chosen.size()}.for_each(
            [&, this](std::size_t, std::size_t first, std::size_t end) {
                for (std::size_t k = first; k < end; ++k)
                    rows[before + k] = {from.pair(chosen[k].place), chosen[k].stands_for,
                                        are_candidates, chosen[k].is_hopeful, 0};
                for (std::size_t f = 0; f < fields_; ++f)
                    for_each_outcome(
                        from, f, first, end, [&](std::size_t k) { return chosen[k].place; },
                        [&](std::size_t k, u32 outcome) {
                            outcomes_of_[(before + k) * fields_ + f] = outcome;
                        });
            });
    }

    void list_rows() {
        own_rows = rows.size();
        own_sampled_ = selected(own_rows, [&](std::size_t k) { return rows[k].stands_for > 0; });
        hopeful = selected(own_rows, [&](std::size_t k) { return rows[k].is_hopeful; });
        extend_to_sample(rows);
        extend_to_sample(outcomes_of_, fields_);
        sampled = ranks().is_alone()
                      ? own_sampled_
                      : tabulated<u32>(rows.size() - own_rows, [this](std::size_t k) {
                            return static_cast<u32>(own_rows + k);
                        });
    }

    const linkage::records& all_;
    std::size_t fields_;
    std::vector<std::vector<u32>> outcome_at_; // for each field, 16 for each grade
    bulk<u32> outcomes_of_;                    // for each row in turn, one for each field
    bulk<u32> own_sampled_;
};

} // namespace weft::linkage::detail
