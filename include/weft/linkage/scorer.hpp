// Learns a model without labels, scores pairs by it, and clusters the links.
#pragma once

#include <weft/backend.hpp>
#include <weft/dispatch/host_threads.hpp>
#include <weft/linkage/base.hpp>
#include <weft/linkage/comparator.hpp>
#include <weft/linkage/model.hpp>
#include <weft/linkage/score/em.hpp>
#include <weft/linkage/score/merge.hpp>
#include <weft/linkage/score/sharing.hpp>
#include <weft/linkage/score/weights.hpp>

#include <algorithm>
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

    /// Replaces the model. If there is one, training starts from it and keeps its thresholds.
    training_report train(const candidates& pairs, const training_options& options = {},
                          const progress& listener = {}) {
        const detail::engine& engine = checked(pairs.engine_);
        const std::uint64_t random_pairs =
            options.random_pairs != 0 ? options.random_pairs : 100'000 + 2 * engine.all.size();
        detail::trainer em(engine.all, take_census(pairs, random_pairs, listener),
                           model_ ? &*model_ : nullptr, options);
        if (model_) em.trained.thresholds = model_->thresholds;
        model_ = std::move(em.trained);
        return std::move(em.report);
    }

    /// Every pair, in order.
    std::vector<scored_pair> score(const candidates& pairs) const {
        return keep(pairs, false, {}, nullptr);
    }

    /// The pairs in the bands review and match, in order. `spread` gets the weights of all.
    std::vector<scored_pair> links(const candidates& pairs, const progress& listener = {},
                                   weight_histogram* spread = nullptr) const {
        return keep(pairs, true, listener, spread);
    }

    /// The scores of some pairs, with each field's share.
    std::vector<explanation> explain(const basic_comparator& on,
                                     std::span<const record_pair> pairs) const {
        const detail::engine& engine = checked(on.engine_);
        const detail::fixed_model weights(model(), engine.frequencies);
        const comparisons found = on.compare(pairs);
        std::vector<explanation> made(pairs.size());
        weft::detail::on_host_threads(pairs.size(), [&](std::size_t k) {
            const auto weight_against = [&](std::size_t against, std::size_t f) {
                return weights.weight(
                    against, f, found.level(k, f),
                    engine.frequencies.rarities[f * engine.all.size() + pairs[k].left]);
            };
            std::vector<std::int32_t> totals = weights.priors;
            for (std::size_t against = 0; against < totals.size(); ++against)
                for (std::size_t f = 0; f < found.fields; ++f)
                    totals[against] += weight_against(against, f);
            const auto best = static_cast<std::size_t>(
                std::min_element(totals.begin(), totals.end()) - totals.begin());
            made[k] = {weights.scored(pairs[k], totals[best]),
                       best > 0 ? model().rivals[best - 1].name : "",
                       weights.priors[best] / detail::steps_per_bit};
            for (std::size_t f = 0; f < found.fields; ++f) {
                const field& own = model().schema[f];
                made[k].fields.push_back({own.name, found.level(k, f),
                                          level_label(own, found.level(k, f)),
                                          weight_against(best, f) / detail::steps_per_bit});
            }
        });
        return made;
    }

    explanation explain(const basic_comparator& on, record_pair pair) const {
        return explain(on, std::span(&pair, 1)).front();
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
    /// The promising candidates, a sample of the other candidates, and one of all other pairs.
    static detail::census take_census(const candidates& pairs, std::uint64_t random_pairs,
                                      const progress& listener) {
        const detail::engine& engine = *pairs.engine_;
        detail::census counted{engine.all.schema().size()};
        const auto count = [&](detail::stretch part, std::uint64_t population) {
            const detail::index_span all = part.indices;
            if (all.count == 0) return;
            detail::pattern_counts counts;
            for (const detail::index_span slice : detail::slices_for(pairs.team_, all)) {
                part.indices = slice;
                engine.count(part, counts);
            }
            detail::add_up(pairs.team_, counts, detail::pattern_words(counted.fields));
            counted.add(counts, static_cast<double>(population) / static_cast<double>(all.count));
        };

        const detail::any_pair_source* const own = pairs.source_.get();
        const std::uint64_t head = own->promising(), tail = own->size() - head,
                            stride = (2 * tail / (head + 1)) | 1;
        count({own, {0, head}, "compare", listener}, head);
        count({own, {head, (tail + stride - 1) / stride, stride}, "compare", listener}, tail);
        detail::report(listener, "compare", own->size(), own->size());
        counted.candidate_rows = counted.size();

        const detail::source random = engine.all_pairs(own->is_everything() ? 0 : random_pairs);
        count({random.get(), {0, random->size()}, "sample", listener, own},
              engine.all.possible_pairs());
        detail::report(listener, "sample", random->size(), random->size());
        if (random->size() > 0)
            counted.per_random_pair = static_cast<double>(engine.all.possible_pairs()) /
                                      static_cast<double>(random->size());
        return counted;
    }

    std::vector<scored_pair> keep(const candidates& pairs, bool links_only,
                                  const progress& listener, weight_histogram* spread) const {
        const detail::fixed_model weights(model(), checked(pairs.engine_).frequencies);
        if (spread != nullptr) *spread = {};
        std::vector<scored_pair> kept;
        for (const detail::index_span slice : detail::slices_for(pairs.team_, {0, pairs.size()})) {
            const std::size_t before = kept.size();
            pairs.engine_->score({pairs.source_.get(), slice, "score", listener}, weights,
                                 links_only ? weights.review : INT32_MIN, kept, spread);
            detail::pool_links(pairs.team_, weights, kept, before);
        }
        if (spread != nullptr) detail::add_up(pairs.team_, *spread);
        detail::report(listener, "score", pairs.size(), pairs.size());
        return kept;
    }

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
