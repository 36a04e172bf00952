// Expectation-maximisation over matches, strangers, and the rivals that it finds as it goes.
//
// Candidates were chosen for agreeing, so they say nothing about how non-matches look: u comes from
// a sample that stands for all possible pairs. The prior is a share of those, of which only
// candidates can match.
#pragma once

#include <weft/linkage/base.hpp>
#include <weft/linkage/model.hpp>
#include <weft/linkage/records.hpp>
#include <weft/linkage/train/anchors.hpp>
#include <weft/linkage/train/correction.hpp>
#include <weft/linkage/train/expectation.hpp>
#include <weft/linkage/train/link_graph.hpp>
#include <weft/linkage/train/little_evidence.hpp>
#include <weft/linkage/train/maximisation.hpp>
#include <weft/linkage/train/rivals.hpp>
#include <weft/linkage/train/sampling.hpp>
#include <weft/linkage/train/training_set.hpp>
#include <weft/linkage/tuning.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

namespace weft::linkage {

struct training_options {
    /// They stand for the pairs that are no candidates. 0 for 100,000, and two for each record.
    std::uint64_t random_pairs = 0;
    unsigned max_iterations = 500;
    /// It has converged when no m moves by this much, and the prior not by this share.
    double tolerance = 1e-3;
    bool one_to_one = false; ///< No record has more than one match in another table.
};

struct training_report {
    std::uint64_t pairs = 0;  ///< Distinct candidates; estimated, where they were sampled.
    std::size_t patterns = 0; ///< The pairs that EM's sample kept.
    unsigned iterations = 0;
    bool converged = false;
    double last_change = 0;
    double expected_matches = 0;
    std::vector<std::string> warnings{};
};

namespace detail {

class trainer {
public:
    model trained;
    training_report report;

    /// `start` gives the first chances of matches and strangers, if it is not null.
    trainer(const records& all, std::vector<pair_sample> samples, const rulings& decided,
            const compared_pairs& of_decisions, const model* start, const training_options& options)
        : trained{all.schema(), std::vector<field_model>(all.schema().size())}, all_(all),
          options_(options), pairs_(all, std::exchange(samples, {})),
          graph_(std::make_unique<link_graph>(all, pairs_)), varying_(varying_fields(all)),
          anchors_(anchor_finder(all, varying_).anchors) {
        report.patterns = pairs_.sampled.size();
        report.pairs = static_cast<u64>(std::llround(pairs_.candidates));
        guess(start);
        if (cannot_tell_apart(all, varying_)) {
            warn("these fields cannot tell one entity from another, so the rows are left alone; "
                 "add one that can, such as a full name, a date of birth or an address");
            leave_alone();
        } else if (report.pairs == 0) {
            leave_alone();
        } else if (varying_.size() > 1) {
            rival_keeper rivals(trained, anchors_, pairs_);
            learn(rivals);
            // They come last, so that a few cannot tip EM's early steps into another model.
            if (take(decided, of_decisions) && report.iterations < options_.max_iterations) {
                report.converged = false;
                learn(rivals);
            }
        } else {
            learn_from_one_field();
            take(decided, of_decisions);
        }
        if (!report.converged)
            warn("training has not converged after ", report.iterations, " iterations");
        if (of_decisions.size() > 0)
            trained = correction(trained, class_weights(trained, all, pairs_), pairs_, graph_->room)
                          .corrected();
    }

private:
    template <class... Parts>
    void warn(const Parts&... parts) {
        report.warnings.push_back(message(parts...));
    }

    bool is_key(std::size_t f) const {
        return std::ranges::any_of(anchors_, [&](const anchor& each) { return each.has_key(f); });
    }

    /// Where a name is all that tells entities apart, a common one may as well be a large cluster.
    /// These first levels of it may then follow the frequency in matches too.
    std::size_t clustered_levels(std::size_t f) const {
        return anchors_.size() == 1 && is_key(f) && all_.frequencies(f).lists_variants()
                   ? matching_levels(trained.schema[f])
                   : 0;
    }

    /// Takes all pairs for strangers, but for similar texts that have no crowd.
    void guess(const model* start) {
        const std::vector<level_pairs> strangers =
            tally(trained.schema, pairs_, [&](std::size_t, const outcome& own, level_pairs& sums) {
                sums.add_strangers(own, own.pairs, 1);
            });
        for (std::size_t f = 0; f < strangers.size(); ++f) {
            field_model& own = trained.fields[f];
            fit_strangers(own, trained.schema[f], all_.frequencies(f), strangers[f],
                          pairs_.per_random_pair);
            if (has_cosines(trained.schema[f]))
                for (double& smoothing : own.smoothing)
                    smoothing = std::min(smoothing, tuning::first_text_smoothing);
            fit_matches(own, imagined_matches(trained.schema[f], is_key(f)),
                        std::vector<double>(clustered_levels(f), 0.5));
            if (start != nullptr) own = start->fields[f];
        }
        trained.prior = start != nullptr
                            ? start->prior
                            : pairs_.prior_for(std::min(pairs_.candidates, pairs_.records) *
                                               tuning::first_matches);
        if (options_.one_to_one && all_.links_only())
            trained.competition.further.fill(tuning::further_of_one_to_one);
    }

    void learn(rival_keeper& rivals) {
        while (!report.converged && report.iterations < options_.max_iterations)
            step(rivals);
        rivals.name_all();
    }

    /// Returns whether there are any.
    bool take(const rulings& decided, const compared_pairs& of_decisions) {
        if (of_decisions.size() == 0) return false;
        pairs_.take_decisions(decided, of_decisions);
        graph_ = std::make_unique<link_graph>(all_, pairs_);
        if (all_.links_only())
            graph_->settle(class_weights(trained, all_, pairs_), trained.competition,
                           tuning::contest_rounds);
        return true;
    }

    void leave_alone() {
        trained.prior = pairs_.prior_for(0);
        std::ranges::for_each(trained.fields, make_weightless);
        report.converged = true;
    }

    void learn_from_one_field() {
        rival_keeper none(trained, {}, pairs_);
        if (!varying_.empty() && has_cosines(trained.schema[varying_[0]]))
            learn(none);
        else
            report.converged = true;
        trust_one_field(trained, all_, varying_);
        if (!varying_.empty())
            warn("only \"", trained.schema[varying_[0]].name,
                 "\" tells rows apart, so rows that have the same",
                 all_.frequencies(varying_[0]).lists_variants() ? " or a close variant" : "",
                 " are taken for one entity");
    }

    void step(rival_keeper& rivals) {
        const unsigned done = report.iterations++;
        if (all_.links_only() && done % tuning::steps_per_contest == 0)
            trained.competition = graph_->compete(class_weights(trained, all_, pairs_),
                                                  trained.competition, options_.one_to_one);
        const class_weights weights(trained, all_, pairs_);
        const expectation expected(weights, pairs_, pairs_.sampled, graph_->room);
        const std::vector<field_model> before = trained.fields;
        const double prior = trained.prior;

        maximise_strangers(weights, expected);
        report.expected_matches = expected.pairs[of_matches];
        const double anchored = maximise_matches(before, weights, expected);
        trained.prior = pairs_.prior_for(
            report.expected_matches * std::pow(anchored, tuning::shrinking_power) +
            std::min(tuning::imagined_matches, pairs_.possible * tuning::first_matches));

        const bool is_settling = !anchors_.empty() && done <= tuning::last_review;
        rivals.maximise(weights, expected,
                        is_settling && done > 0 && done % tuning::steps_per_review == 0
                            ? std::optional(graph_->pairs_within_clusters(weights))
                            : std::nullopt);
        if (done < tuning::last_new_rival && done % tuning::steps_per_rival == 0)
            rivals.add_new(weights, graph_->room);

        report.last_change = std::abs(trained.prior - prior) / (prior + pairs_.prior_for(1));
        for (std::size_t f = 0; f < before.size(); ++f)
            for (std::size_t level = 0; level < before[f].m.size(); ++level)
                report.last_change = std::max(
                    report.last_change, std::abs(before[f].m[level] - trained.fields[f].m[level]));
        report.converged = report.last_change < options_.tolerance && !is_settling;
    }

    /// The sample tells only what share of an outcome's pairs are no matches.
    void maximise_strangers(const class_weights& weights, const expectation& expected) {
        const std::vector<level_pairs> found = tally(
            trained.schema, pairs_, [&](std::size_t k, const outcome& own, level_pairs& sums) {
                const double others = weights.all_but_matches(expected.at_outcome[k]),
                             all = others + expected.at_outcome[k][of_matches];
                const std::vector<double>& smoothing = trained.fields[own.field].smoothing;
                sums.add_strangers(own, all > 0 ? own.pairs * others / all : own.pairs,
                                   own.level < smoothing.size() ? smoothing[own.level] : 1);
            });
        for (std::size_t f = 0; f < found.size(); ++f)
            fit_strangers(trained.fields[f], trained.schema[f], all_.frequencies(f), found[f],
                          pairs_.per_random_pair);
    }

    /// Returns the share of the supposed matches that the anchors bear out.
    double maximise_matches(std::span<const field_model> before, const class_weights& weights,
                            const expectation& expected) {
        std::vector<level_pairs> found = tally(
            trained.schema, pairs_, [&](std::size_t k, const outcome& own, level_pairs& sums) {
                sums.add(own.level, expected.at_outcome[k][of_matches], weights.common[k],
                         before[own.field].frequency_share(own.level));
            });
        std::vector<std::vector<double>> clustered;
        for (std::size_t f = 0; f < found.size(); ++f) {
            found[f] += imagined_matches(trained.schema[f], is_key(f));
            clustered.push_back(take_as_clustered(found[f], clustered_levels(f)));
        }
        double anchored = 1;
        for (const anchor& each : anchors_)
            anchored = std::min(anchored, hold_to(each, trained.schema, found));
        for (std::size_t f = 0; f < found.size(); ++f)
            fit_matches(trained.fields[f], found[f], clustered[f]);
        return anchored;
    }

    const records& all_;
    training_options options_;
    training_set pairs_;
    std::unique_ptr<link_graph> graph_;
    std::vector<std::size_t> varying_;
    std::vector<anchor> anchors_;
};

} // namespace detail
} // namespace weft::linkage
