// Learns a model without labels, scores pairs by it, and clusters the links.
#pragma once

#include <weft/backend.hpp>
#include <weft/dispatch/host_threads.hpp>
#include <weft/linkage/base.hpp>
#include <weft/linkage/cluster/components.hpp>
#include <weft/linkage/comparator.hpp>
#include <weft/linkage/decisions.hpp>
#include <weft/linkage/model.hpp>
#include <weft/linkage/ranks/pairs.hpp>
#include <weft/linkage/score/competition.hpp>
#include <weft/linkage/score/decided_links.hpp>
#include <weft/linkage/score/explain.hpp>
#include <weft/linkage/score/team_links.hpp>
#include <weft/linkage/score/weights.hpp>
#include <weft/linkage/train/em.hpp>
#include <weft/linkage/train/sampling.hpp>
#include <weft/linkage/tuning.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace weft::linkage {
namespace detail {

inline void require_tables(const records& all, bool one_to_one) {
    if (one_to_one && all.table_count() == 1)
        throw invalid_argument("one-to-one linking needs two tables");
}

} // namespace detail

/// The interface of `scorer<System>` and `device_scorer`. It takes the pairs of any comparator on
/// its system, and once it has a model, of any whose fields have the names and kinds of the
/// model's. It compares them by the levels of the model. If ranks share the records, each gets
/// a stretch of the scores, and the clusters of its own records.
class basic_scorer {
public:
    /// On the system of that comparator.
    explicit basic_scorer(const basic_comparator& on, std::optional<linkage::model> given = {})
        : basic_scorer(on.system(), std::move(given)) {}

    /// Throws if it has neither been given one nor been trained.
    const linkage::model& model() const {
        if (!model_) throw invalid_argument("the scorer has no model: train it, or give it one");
        return *model_;
    }

    void set_thresholds(thresholds chosen) {
        linkage::model changed = model();
        changed.thresholds = chosen;
        changed.check();
        model_ = std::move(changed);
    }

    /// Training learns from them, and scores and clusters obey them. Each of those throws a
    /// `contradiction` if they cannot all hold.
    void set_decisions(std::vector<decision> given) { decisions_ = std::move(given); }

    /// Replaces the model. If there is one, training starts from it and keeps its thresholds.
    training_report train(const candidates& pairs, const training_options& options = {},
                          const progress& listener = {}) {
        const records& all = pairs.engine_->all;
        detail::require_tables(all, options.one_to_one);
        const auto decided = detail::rulings::on_every_rank(all, decisions_, options.one_to_one);
        return all.ranks().together([&, this] { return learn(pairs, decided, options, listener); });
    }

    /// Every pair, in order.
    std::vector<scored_pair> score(const candidates& pairs) const {
        return keep(pairs, false, {}, nullptr);
    }

    /// The pairs in the bands review and match, in order, and then the other decided matches.
    /// `spread` gets the weights of all, which takes longer.
    std::vector<scored_pair> links(const candidates& pairs, const progress& listener = {},
                                   weight_histogram* spread = nullptr) const {
        return keep(pairs, true, listener, spread);
    }

    /// The scores of some pairs, with each field's share.
    std::vector<explanation> explain(const basic_comparator& on,
                                     std::span<const record_pair> pairs) const {
        return on.records().ranks().together([&, this] {
            const basic_comparator own = checked(on.engine_);
            const detail::fixed_model weights(model(), own.records());
            const detail::compared_pairs found = own.patterns_of(pairs);
            std::vector<explanation> made(pairs.size());
            weft::detail::on_host_threads(pairs.size(), [&, this](std::size_t k) {
                made[k] = detail::explain_pair(model(), weights, own.records(), found, k);
            });
            return made;
        });
    }

    /// The same for links, whose prior then includes what other links of their records took.
    std::vector<explanation> explain(const basic_comparator& on,
                                     std::span<const scored_pair> links) const {
        std::vector<explanation> made = on.records().ranks().together([&, this] {
            std::vector<record_pair> pairs(links.size());
            std::ranges::transform(links, pairs.begin(), &scored_pair::pair);
            return explain(on, pairs);
        });
        for (std::size_t k = 0; k < links.size(); ++k) {
            made[k].prior_weight += links[k].weight - made[k].weight;
            static_cast<scored_pair&>(made[k]) = links[k];
        }
        return made;
    }

    explanation explain(const basic_comparator& on, record_pair pair) const {
        return explain(on, std::span(&pair, 1)).front();
    }

    /// Each record's cluster, named by its first record. With `one_to_one`, a cluster has at most
    /// one record of each table.
    std::vector<std::uint32_t> cluster(const basic_comparator& on,
                                       std::span<const scored_pair> links,
                                       bool one_to_one = false) const {
        detail::require_tables(on.records(), one_to_one);
        const auto decided = detail::rulings::on_every_rank(on.records(), decisions_, one_to_one);
        return on.records().ranks().together([&, this] {
            const records all = checked(on.engine_).records();
            return detail::cluster_records(all, links, decided, model().thresholds.match,
                                           one_to_one);
        });
    }

protected:
    basic_scorer(std::string_view system, std::optional<linkage::model> given)
        : system_(system), model_(std::move(given)) {
        if (model_) model_->check();
    }

private:
    training_report learn(const candidates& pairs, const detail::rulings& decided,
                          const training_options& options, const progress& listener) {
        const basic_comparator on = checked(pairs.engine_);
        const detail::engine& engine = *on.engine_;
        const std::uint64_t random_pairs =
            options.random_pairs != 0
                ? options.random_pairs
                : detail::tuning::random_pairs +
                      detail::tuning::random_pairs_per_record * engine.all.size();
        // Training holds its pairs, and blocks have those of a large table that are worth it.
        const detail::source chosen =
            pairs.source_->is_everything() && pairs.size() > detail::tuning::contested_pairs
                ? on.blocked_pairs().source_
                : pairs.source_;
        detail::trainer em(
            engine.all,
            detail::sample_pairs(engine, chosen.get(), pairs.team_, random_pairs, listener),
            decided, detail::decided_pairs(engine, decided), model_ ? &*model_ : nullptr, options);
        if (model_) em.trained.thresholds = model_->thresholds;
        model_ = std::move(em.trained);
        return std::move(em.report);
    }

    std::vector<scored_pair> keep(const candidates& pairs, bool links_only,
                                  const progress& listener, weight_histogram* spread) const {
        const auto decided = detail::rulings::on_every_rank(pairs.engine_->all, decisions_, false);
        return pairs.engine_->all.ranks().together(
            [&, this] { return weigh(pairs, decided, links_only, listener, spread); });
    }

    std::vector<scored_pair> weigh(const candidates& pairs, const detail::rulings& decided,
                                   bool links_only, const progress& listener,
                                   weight_histogram* spread) const {
        const basic_comparator on = checked(pairs.engine_);
        const records& all = on.records();
        const detail::fixed_model weights(model(), all);
        if (spread != nullptr) *spread = {};
        const std::int32_t least = links_only ? weights.review : INT32_MIN;
        std::vector<scored_pair> kept =
            all.ranks().is_alone() ? detail::team_links(*on.engine_, *pairs.source_, pairs.team_,
                                                        listener, weights, least, spread)
                                   : detail::shared_links(*on.engine_, *pairs.source_, listener,
                                                          weights, least, spread);
        if (links_only) detail::add_decided(all.ranks(), decided, kept, weights);
        detail::obey(decided, kept, weights, spread);
        if (all.links_only() && model().competition != competition{}) {
            detail::compete(kept, model(), weights, all, spread);
            detail::obey(decided, kept, weights, spread);
        }
        if (spread != nullptr) detail::add_up(all.ranks(), spread->pairs);
        if (links_only)
            std::erase_if(kept, [](const scored_pair& each) { return each.band == band::reject; });
        detail::report(listener, "score", pairs.source_->size(), pairs.source_->size());
        return kept;
    }

    basic_comparator checked(const std::shared_ptr<const detail::engine>& given) const {
        if (given->system != system_)
            throw invalid_argument(detail::message("the scorer is on ", system_,
                                                   ", but the comparator on ", given->system));
        return model_ ? basic_comparator(given).under(model_->schema) : basic_comparator(given);
    }

    std::string system_;
    std::optional<linkage::model> model_;
    std::vector<decision> decisions_;
};

template <class System>
class scorer : public basic_scorer {
public:
    explicit scorer(std::optional<linkage::model> given = {})
        : basic_scorer(System::name, std::move(given)) {}
};

inline namespace WEFT_SYSTEM_SET {

class device_scorer : public basic_scorer {
public:
    explicit device_scorer(const backend& where, std::optional<linkage::model> given = {})
        : basic_scorer(where.name(), std::move(given)) {}
};

} // namespace WEFT_SYSTEM_SET
} // namespace weft::linkage
