// The whole pipeline in one call.
#pragma once

#include <weft/backend.hpp>
#include <weft/linkage/base.hpp>
#include <weft/linkage/block/rules.hpp>
#include <weft/linkage/comparator.hpp>
#include <weft/linkage/model.hpp>
#include <weft/linkage/scorer.hpp>

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace weft::linkage {

struct resolve_options {
    linkage::blocking blocking{};
    bool all_pairs = false; ///< In place of blocking.
    /// If there is one, it is used as it is, and nothing is trained.
    std::optional<linkage::model> model{};
    training_options training{};
    std::optional<linkage::thresholds> thresholds{}; ///< In place of the model's.
    bool one_to_one = false;
    bool with_histogram = false;
    batch_sizer sizer{};
    linkage::team team{};
    /// The steps are "block", "compare", "sample", "score" and "cluster".
    linkage::progress progress{};
    std::vector<decision> decisions{}; ///< Clusters obey them, and training learns from them.
};

/// If ranks share the records, each has the clusters of its own and a stretch of the links.
struct resolution {
    std::vector<std::uint32_t> clusters; ///< Each record's, named by its first record.
    std::vector<scored_pair> links;      ///< The pairs in the bands review and match.
    linkage::model model;
    blocking_report blocking;
    training_report training;
    std::vector<std::string> warnings; ///< Of all steps.
    weight_histogram histogram;        ///< Of all pairs that were compared, if it was asked for.
    std::uint64_t candidates = 0;      ///< As `candidates::size()` counts them.
    /// Whether the user's blocking is narrower than the automatic one may be, or has dropped
    /// copies.
    bool has_narrow_blocking = false;
};

namespace detail {

inline bool needs_no_blocking(const records& all, const blocking& options) {
    return options.rules.empty() && options.max_block == 0 &&
           all.possible_pairs() <=
               (options.max_pairs != 0 ? options.max_pairs : blocking::default_budget(0, 0));
}

inline bool is_narrow(const blocking& options, const records& all, const blocking_report& blocks) {
    return !blocks.rules.empty() &&
           (!options.rules.empty() || options.max_block != 0 ||
            (options.max_pairs != 0 &&
             options.max_pairs < blocking::default_budget(all.size(), blocks.rules.size())));
}

/// Whether records that agree on every field were too many for any block. It then warns.
inline bool check_dropped(const records& all, const blocking_report& blocks,
                          std::vector<std::string>& warnings) {
    if (all.most_identical() <= blocks.largest_block ||
        std::none_of(blocks.rules.begin(), blocks.rules.end(),
                     [](const auto& rule) { return rule.dropped_blocks > 0; }))
        return false;
    std::vector<std::size_t> fields(all.schema().size());
    std::iota(fields.begin(), fields.end(), 0);
    const bulk<u32> own = copies_of_each(all, fields);
    const u64 copies = most_over(all.ranks(), own.empty() ? 0 : std::ranges::max(own));
    if (copies <= std::max<std::size_t>(blocks.largest_block, 1)) return false;
    warnings.push_back(message(copies,
                               " records are identical but were not compared, because blocking "
                               "dropped blocks of more than ",
                               blocks.largest_block, "; a larger budget of pairs keeps them"));
    return true;
}

inline resolution run_steps(const basic_comparator& given, const resolve_options& options) {
    basic_scorer scores(given, options.model);
    scores.set_decisions(options.decisions);
    const basic_comparator pairs_of = options.model ? given.under(options.model->schema) : given;
    const records& all = pairs_of.records();
    std::vector<std::string> warnings = all.warnings();

    report(options.progress, "block", 0, 1);
    const candidates pairs = (options.all_pairs || needs_no_blocking(all, options.blocking)
                                  ? pairs_of.all_pairs()
                                  : pairs_of.blocked_pairs(options.blocking))
                                 .shared_among(options.team);
    report(options.progress, "block", 1, 1);
    if (pairs.size() == 0) warnings.emplace_back("there are no pairs to compare");
    const bool drops_copies = check_dropped(all, pairs.report(), warnings);

    training_options how = options.training;
    how.one_to_one = how.one_to_one || options.one_to_one;
    const training_report training =
        options.model ? training_report{} : scores.train(pairs, how, options.progress);
    warnings.insert(warnings.end(), training.warnings.begin(), training.warnings.end());
    if (options.thresholds) scores.set_thresholds(*options.thresholds);

    weight_histogram spread;
    std::vector<scored_pair> links =
        scores.links(pairs, options.progress, options.with_histogram ? &spread : nullptr);
    report(options.progress, "cluster", 0, 1);
    std::vector<std::uint32_t> clusters = scores.cluster(pairs_of, links, options.one_to_one);
    report(options.progress, "cluster", 1, 1);
    return {std::move(clusters),
            std::move(links),
            scores.model(),
            pairs.report(),
            training,
            std::move(warnings),
            spread,
            pairs.size(),
            drops_copies || is_narrow(options.blocking, all, pairs.report())};
}

} // namespace detail

/// Blocks, trains, scores and clusters. The comparator has its own `batch_sizer`.
inline resolution resolve(const basic_comparator& given, const resolve_options& options = {}) {
    // Refuse bad options before the work, not after it.
    if (options.thresholds) options.thresholds->check();
    detail::require_tables(given.records(), options.one_to_one);
    (void)detail::rulings::on_every_rank(given.records(), options.decisions, options.one_to_one);
    return given.records().ranks().together([&] { return detail::run_steps(given, options); });
}

template <class System>
resolution resolve(const records& all, const resolve_options& options = {}) {
    return resolve(
        comparator<System>(options.model ? all.under(options.model->schema) : all, options.sizer),
        options);
}

inline namespace WEFT_SYSTEM_SET {

template <std::same_as<backend> Backend>
resolution resolve(const Backend& where, const records& all, const resolve_options& options = {}) {
    return where.visit(
        [&]<class System>(System) { return linkage::resolve<System>(all, options); });
}

} // namespace WEFT_SYSTEM_SET
} // namespace weft::linkage
