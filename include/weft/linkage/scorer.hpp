// Learns a model without labels, scores pairs by it, and clusters the links.
#pragma once

#include <weft/backend.hpp>
#include <weft/dispatch/host_threads.hpp>
#include <weft/linkage/base.hpp>
#include <weft/linkage/comparator.hpp>
#include <weft/linkage/model.hpp>
#include <weft/linkage/score/em.hpp>
#include <weft/linkage/score/merge.hpp>
#include <weft/linkage/score/weights.hpp>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <numeric>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace weft::linkage {
namespace detail {

inline void require_two_tables(const records& all, bool one_to_one) {
    if (one_to_one && !all.has_two_tables())
        throw invalid_argument("one-to-one linking needs two tables");
}

} // namespace detail

/// The interface of `scorer<System>` and `device_scorer`. It takes the pairs of any comparator on
/// its system, and once it has a model, of any with that model's schema.
class basic_scorer {
public:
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

    /// Replaces the model. If there is one, training starts from it and keeps its thresholds.
    training_report train(const candidates& pairs, const training_options& options = {},
                          const progress& listener = {}) {
        const detail::engine& engine = checked(pairs.engine_);
        if (options.random_pairs == 0)
            throw invalid_argument("training needs at least one random pair");
        const detail::pattern_counts counts = engine.count(pairs.source_, "compare", listener);
        const detail::pattern_counts random =
            engine.count(engine.all_pairs(options.random_pairs), "sample", listener);
        detail::trainer em(engine.all, counts, random, model_ ? &*model_ : nullptr, options);
        if (model_) em.trained.thresholds = model_->thresholds;
        model_ = std::move(em.trained);
        return std::move(em.report);
    }

    /// Every pair, in order.
    std::vector<scored_pair> score(const candidates& pairs) const {
        return pairs.engine_->score(
            pairs.source_, detail::fixed_model(model(), checked(pairs.engine_).frequencies),
            INT32_MIN, {});
    }

    /// The pairs in the bands review and match, in order.
    std::vector<scored_pair> links(const candidates& pairs, const progress& listener = {}) const {
        const detail::fixed_model weights(model(), checked(pairs.engine_).frequencies);
        return pairs.engine_->score(pairs.source_, weights, weights.review, listener);
    }

    /// One pair's score, with each field's share.
    explanation explain(const basic_comparator& on, record_pair pair) const {
        const detail::engine& engine = checked(on.engine_);
        const detail::fixed_model weights(model(), engine.frequencies);
        const std::vector<std::uint8_t> levels = on.compare(pair);
        explanation made{score(on.listed_pairs({pair})).at(0),
                         weights.prior / detail::steps_per_bit};
        for (std::size_t f = 0; f < levels.size(); ++f) {
            const field& own = model().schema[f];
            const std::int32_t rarity =
                levels[f] == 0 ? engine.frequencies.rarities[f * engine.all.size() + pair.left] : 0;
            made.fields.push_back(
                {own.name, levels[f], level_label(own, levels[f]),
                 (weights.weights[16 * f + levels[f]] + rarity) / detail::steps_per_bit});
        }
        return made;
    }

    /// Each record's cluster, named by its first record. With `one_to_one`, a cluster has at most
    /// one record of each of the two tables.
    std::vector<std::uint32_t> cluster(const basic_comparator& on,
                                       std::span<const scored_pair> links,
                                       bool one_to_one = false) const {
        const records& all = checked(on.engine_).all;
        detail::require_two_tables(all, one_to_one);
        const detail::ranked_links ranked = on.engine_->rank(links);
        std::vector<std::size_t> firsts(ranked.lengths.size());
        std::exclusive_scan(ranked.lengths.begin(), ranked.lengths.end(), firsts.begin(),
                            std::size_t{0});

        detail::merger clusters(all, links, model().thresholds.match, one_to_one);
        weft::detail::on_host_threads(firsts.size(), [&](std::size_t k) {
            clusters.merge_component(std::span(ranked.order).subspan(firsts[k], ranked.lengths[k]));
        });
        return clusters.labels();
    }

protected:
    basic_scorer(std::string_view system, std::optional<linkage::model> given)
        : system_(system), model_(std::move(given)) {
        if (model_) model_->check();
    }

private:
    const detail::engine& checked(const std::shared_ptr<const detail::engine>& given) const {
        const detail::engine& engine = *given;
        if (engine.system != system_)
            throw invalid_argument(detail::message("the scorer is on ", system_,
                                                   ", but the comparator on ", engine.system));
        if (model_ && model_->schema != engine.all.schema())
            throw invalid_argument(
                "the records have another schema than the model: make them with the model's");
        return engine;
    }

    std::string system_;
    std::optional<linkage::model> model_;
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
