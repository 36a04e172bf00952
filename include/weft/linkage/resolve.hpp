// The whole pipeline in one call.
#pragma once

#include <weft/backend.hpp>
#include <weft/linkage/base.hpp>
#include <weft/linkage/comparator.hpp>
#include <weft/linkage/model.hpp>
#include <weft/linkage/scorer.hpp>

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <unordered_map>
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
    batch_sizer sizer{};
    /// The steps are "block", "compare", "sample", "score" and "cluster".
    linkage::progress progress{};
};

struct resolution {
    std::vector<std::uint32_t> clusters; ///< Each record's, named by its first record.
    std::vector<scored_pair> links;      ///< The pairs in the bands review and match.
    linkage::model model;
    blocking_report blocking;
    training_report training;
    std::vector<std::string> warnings; ///< Of all steps.
};

namespace detail {

inline bool needs_no_blocking(const records& all, const blocking& options) {
    return options.rules.empty() && options.max_block == 0 &&
           all.possible_pairs() <=
               (options.max_pairs != 0 ? options.max_pairs : blocking::default_budget(0, 0));
}

/// The most records that agree on every field, and have a value in any.
inline std::size_t most_identical(const records& all) {
    std::unordered_map<std::u32string, std::size_t> copies;
    std::size_t most = 0;
    for (std::size_t r = 0; r < all.size(); ++r) {
        std::u32string row;
        for (std::size_t f = 0; f < all.schema().size(); ++f)
            row += static_cast<char32_t>(all.entries(f)[r] + 1);
        if (row.find_first_not_of(U'\0') != row.npos) most = std::max(most, ++copies[row]);
    }
    return most;
}

inline resolution resolve_with(const basic_comparator& pairs_of, basic_scorer& scores,
                               const resolve_options& options) {
    const records& all = pairs_of.records();
    std::vector<std::string> warnings = all.warnings();

    report(options.progress, "block", 0, 1);
    const candidates pairs = options.all_pairs || needs_no_blocking(all, options.blocking)
                                 ? pairs_of.all_pairs()
                                 : pairs_of.blocked_pairs(options.blocking);
    report(options.progress, "block", 1, 1);
    if (pairs.size() == 0) warnings.emplace_back("there are no pairs to compare");
    const blocking_report& blocks = pairs.report();
    if (std::any_of(blocks.rules.begin(), blocks.rules.end(),
                    [](const auto& rule) { return rule.dropped_blocks > 0; })) {
        if (const std::size_t copies = most_identical(all); copies > blocks.largest_block)
            warnings.push_back(message(copies,
                                       " records are identical but were not compared, because "
                                       "blocking dropped blocks of more than ",
                                       blocks.largest_block, "; a larger max_pairs keeps them"));
    }

    const training_report training =
        options.model ? training_report{} : scores.train(pairs, options.training, options.progress);
    warnings.insert(warnings.end(), training.warnings.begin(), training.warnings.end());
    if (options.thresholds) scores.set_thresholds(*options.thresholds);

    std::vector<scored_pair> links = scores.links(pairs, options.progress);
    report(options.progress, "cluster", 0, 1);
    std::vector<std::uint32_t> clusters = scores.cluster(pairs_of, links, options.one_to_one);
    report(options.progress, "cluster", 1, 1);
    return {std::move(clusters), std::move(links), scores.model(),
            pairs.report(),      training,         std::move(warnings)};
}

} // namespace detail

/// Blocks, trains, scores and clusters.
template <class System>
resolution resolve(const records& all, const resolve_options& options = {}) {
    // Refuse bad options before the work, not after it.
    if (options.thresholds) options.thresholds->check();
    detail::require_two_tables(all, options.one_to_one);
    scorer<System> scores(options.model);
    return detail::resolve_with(comparator<System>(all, options.sizer), scores, options);
}

inline namespace WEFT_SYSTEM_SET {

template <std::same_as<backend> Backend>
resolution resolve(const Backend& where, const records& all, const resolve_options& options = {}) {
    return where.visit(
        [&]<class System>(System) { return linkage::resolve<System>(all, options); });
}

} // namespace WEFT_SYSTEM_SET
} // namespace weft::linkage
