// Expectation-maximisation over the counts of patterns.
//
// Candidates were chosen for agreeing, so they say nothing about how non-matches look: u comes from
// random pairs. The prior is a share of all possible pairs, of which only candidates can match.
#pragma once

#include <weft/linkage/base.hpp>
#include <weft/linkage/model.hpp>
#include <weft/linkage/records.hpp>
#include <weft/linkage/score/census.hpp>
#include <weft/linkage/score/expectation.hpp>
#include <weft/linkage/score/rivals.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <string>
#include <utility>
#include <vector>

namespace weft::linkage {

struct training_options {
    /// They stand for the pairs that are no candidates. 0 for 100,000, and two for each record.
    std::uint64_t random_pairs = 0;
    unsigned max_iterations = 500;
    /// It has converged when no m, and not the prior, moves by this share.
    double tolerance = 1e-4;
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

inline std::vector<double> shares_of(std::vector<double> numbers) {
    const double total = std::accumulate(numbers.begin(), numbers.end(), 0.0);
    for (double& number : numbers)
        number /= total;
    return numbers;
}

class trainer {
public:
    model trained;
    training_report report;

    /// `start` gives the first m, rivals and priors, if it is not null.
    trainer(const records& all, const census& counted, const model* start,
            const training_options& options)
        : trained{all.schema(), {}}, seen_(counted.by_level(all.schema())),
          possible_(std::max<double>(static_cast<double>(all.possible_pairs()), 1)) {
        report.patterns = counted.size();
        const double candidates = std::accumulate(
            counted.pairs.data(), counted.pairs.data() + counted.candidate_rows, 0.0);
        report.pairs = static_cast<u64>(std::llround(candidates));

        for (std::size_t f = 0; f < seen_.size(); ++f) {
            std::vector<double> u = seen_[f];
            for (double& pairs : u)
                pairs += counted.per_random_pair / 2;
            trained.fields.push_back(
                {start != nullptr ? start->fields[f].m : first_guess(u.size()), shares_of(u)});
        }
        trained.prior = start != nullptr
                            ? start->prior
                            : prior_for(std::min(candidates, static_cast<double>(all.size())) / 2);
        trained.rivals = start != nullptr ? start->rivals : possible_rivals(all.schema());
        for (rival& each : trained.rivals)
            if (start == nullptr) each.prior = trained.prior;

        // The common rivals first take up their pairs, which would drag the other classes to them.
        constexpr unsigned first_steps = 10;
        for (unsigned k = 0; k < first_steps && start == nullptr && !trained.rivals.empty(); ++k)
            maximise(expectation(trained, counted), false);
        while (!report.converged && report.iterations < options.max_iterations) {
            ++report.iterations;
            report.last_change = maximise(expectation(trained, counted), true);
            report.converged = report.last_change < options.tolerance;
        }
        std::erase_if(trained.rivals,
                      [&](const rival& each) { return each.prior * possible_ < 1; });
        review();
    }

private:
    double prior_for(double pairs) const {
        return std::clamp(pairs, 0.01, possible_ - 0.01) / possible_;
    }

    /// Returns the largest change to what is known of matches.
    double maximise(const expectation& expected, bool all_classes) {
        const auto chances = [&](std::size_t which, std::size_t f) {
            // One imagined pair keeps every chance above 0.
            std::vector<double> pairs = first_guess(seen_[f].size());
            for (std::size_t level = 0; level < pairs.size(); ++level)
                pairs[level] += expected.at_level[16 * f + level][which];
            return shares_of(pairs);
        };
        for (std::size_t k = 0; k < trained.rivals.size(); ++k) {
            rival& each = trained.rivals[k];
            each.prior = prior_for(expected.pairs[k + 1]);
            for (std::size_t f = 0; f < seen_.size(); ++f)
                if (!each.chances[f].empty() && (all_classes || each.by_frequency))
                    each.chances[f] = chances(k + 1, f);
        }

        report.expected_matches = expected.pairs[0];
        const double prior = prior_for(report.expected_matches);
        double change = std::abs(prior / std::exchange(trained.prior, prior) - 1);
        for (std::size_t f = 0; f < seen_.size() && all_classes; ++f) {
            const std::vector<double> before = std::exchange(trained.fields[f].m, chances(0, f));
            for (std::size_t level = 0; level < before.size(); ++level)
                change = std::max(change, std::abs(before[level] - trained.fields[f].m[level]));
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
                if (seen_[f][level] > 0) {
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

    level_table seen_;
    double possible_;
};

} // namespace detail
} // namespace weft::linkage
