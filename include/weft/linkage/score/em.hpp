// Expectation-maximisation over the counts of patterns.
//
// Candidates were chosen for agreeing, so they say nothing about how non-matches look: u comes from
// random pairs. The prior is a share of all possible pairs, of which only candidates can match.
#pragma once

#include <weft/linkage/base.hpp>
#include <weft/linkage/compare/pass.hpp>
#include <weft/linkage/model.hpp>
#include <weft/linkage/records.hpp>
#include <weft/linkage/score/patterns.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <numeric>
#include <string>
#include <utility>
#include <vector>

namespace weft::linkage {

struct training_options {
    std::uint64_t random_pairs = 1'000'000; ///< For u.
    unsigned max_iterations = 500;
    /// It has converged when no m, and not the prior, moves by this share.
    double tolerance = 1e-6;
};

struct training_report {
    std::uint64_t pairs = 0; ///< Distinct candidates.
    std::size_t patterns = 0;
    unsigned iterations = 0;
    bool converged = false;
    double last_change = 0;
    double expected_matches = 0;
    std::vector<std::string> warnings{};
};

namespace detail {

/// For each field, a number for each level.
using level_table = std::vector<std::vector<double>>;

/// Adds up `share(pattern)` of each pattern's pairs under its levels.
template <class Share>
level_table tally(const schema& fields, const pattern_counts& counts, Share share) {
    level_table sums;
    for (const field& each : fields.fields())
        sums.emplace_back(each.levels.size() + 1);
    for (const auto& [pattern, count] : counts) {
        const double pairs = static_cast<double>(count) * share(pattern, count);
        for (std::size_t f = 0; f < sums.size(); ++f)
            if (const unsigned level = level_in(pattern.data(), f); level != missing_level)
                sums[f][level] += pairs;
    }
    return sums;
}

inline std::vector<double> shares_of(std::vector<double> numbers) {
    const double total = std::accumulate(numbers.begin(), numbers.end(), 0.0);
    for (double& number : numbers)
        number /= total;
    return numbers;
}

/// Most matches agree, and the rest spread over the other levels.
inline std::vector<double> first_guess(std::size_t levels) {
    std::vector<double> m(levels, 0.3 / static_cast<double>(levels - 1));
    m.front() = 0.7;
    return m;
}

class trainer {
public:
    model trained;
    training_report report;

    /// `start` gives the first m and prior, if it is not null.
    trainer(const records& all, const pattern_counts& candidates, const pattern_counts& random,
            const model* start, const training_options& options)
        : trained{all.schema(), {}}, candidates_(candidates),
          possible_(std::max<double>(static_cast<double>(all.possible_pairs()), 1)) {
        const auto whole = [](const auto&, u64) { return 1.0; };
        seen_ = tally(trained.schema, candidates, whole);
        seen_at_random_ = tally(trained.schema, random, whole);
        report.patterns = candidates.size();
        for (const auto& counted : candidates)
            report.pairs += counted.second;

        for (std::size_t f = 0; f < seen_.size(); ++f) {
            std::vector<double> u = seen_at_random_[f];
            for (double& pairs : u)
                pairs += 0.5;
            trained.fields.push_back(
                {start != nullptr ? start->fields[f].m : first_guess(u.size()), shares_of(u)});
        }
        trained.prior = start != nullptr
                            ? start->prior
                            : prior_for(std::min<double>(static_cast<double>(report.pairs),
                                                         static_cast<double>(all.size())) /
                                        2);

        while (!report.converged && report.iterations < options.max_iterations) {
            ++report.iterations;
            report.last_change = step();
            report.converged = report.last_change < options.tolerance;
        }
        review();
    }

private:
    double prior_for(double matches) const {
        return std::clamp(matches, 0.01, possible_ - 0.01) / possible_;
    }

    /// Returns the largest change.
    double step() {
        level_table weights;
        for (const field_model& each : trained.fields) {
            std::vector<double>& own = weights.emplace_back(missing_level + 1);
            for (std::size_t level = 0; level < each.m.size(); ++level)
                own[level] = std::log2(each.m[level] / each.u[level]);
        }
        report.expected_matches = 0;
        level_table matches =
            tally(trained.schema, candidates_, [&](const std::vector<u32>& pattern, u64 count) {
                double weight = weight_of(trained.prior);
                for (std::size_t f = 0; f < weights.size(); ++f)
                    weight += weights[f][level_in(pattern.data(), f)];
                report.expected_matches += static_cast<double>(count) * probability_of(weight);
                return probability_of(weight);
            });

        const double prior = prior_for(report.expected_matches);
        double change = std::abs(prior / std::exchange(trained.prior, prior) - 1);
        for (std::size_t f = 0; f < matches.size(); ++f) {
            // One imagined match keeps every m above 0.
            const std::vector<double> guess = first_guess(matches[f].size());
            std::transform(guess.begin(), guess.end(), matches[f].begin(), matches[f].begin(),
                           std::plus<>{});
            const std::vector<double> m = shares_of(matches[f]);
            for (std::size_t level = 0; level < m.size(); ++level)
                change = std::max(change, std::abs(m[level] - trained.fields[f].m[level]));
            trained.fields[f].m = m;
        }
        return change;
    }

    template <class... Parts>
    void warn(const Parts&... parts) {
        report.warnings.push_back(message(parts...));
    }

    void review() {
        if (report.pairs == 0) return warn("there are no pairs to train on");
        if (!report.converged)
            warn("training has not converged after ", report.iterations, " iterations");
        const bool has_matches = report.expected_matches >= 0.5;
        if (!has_matches) warn("training found no matches");
        std::size_t telling = 0;
        for (std::size_t f = 0; f < seen_.size(); ++f) {
            const field& own = trained.schema[f];
            std::string unseen;
            std::size_t used = 0;
            for (std::size_t level = 0; level < seen_[f].size(); ++level) {
                if (seen_[f][level] + seen_at_random_[f][level] > 0) {
                    ++used;
                } else {
                    unseen +=
                        message(unseen.empty() ? "" : ", ", "\"", level_label(own, level), "\"");
                    // Nothing is known about such a level, so it weighs nothing.
                    if (level > 0) trained.fields[f].u[level] = trained.fields[f].m[level];
                }
            }
            telling += used >= 2 ? 1 : 0;
            if (has_matches && trained.fields[f].m.back() > 0.5)
                warn("field \"", own.name,
                     "\" differs in most of the matches that training found: ",
                     "either it changes often, or those are relatives or namesakes");
            if (used < 2)
                warn("field \"", own.name,
                     "\" has one level or none in all pairs, and tells nothing");
            else if (!unseen.empty())
                warn("field \"", own.name, "\": no pair in training had the level ", unseen);
        }
        if (telling < 2) warn("training needs two or more fields that tell records apart");
    }

    const pattern_counts& candidates_;
    double possible_;
    level_table seen_, seen_at_random_;
};

} // namespace detail
} // namespace weft::linkage
