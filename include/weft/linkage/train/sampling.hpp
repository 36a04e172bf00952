// Chooses the pairs that training looks at, and has a team compare them.
#pragma once

#include <weft/linkage/base.hpp>
#include <weft/linkage/block/team_shares.hpp>
#include <weft/linkage/compare/compared_pairs.hpp>
#include <weft/linkage/decisions.hpp>
#include <weft/linkage/engine.hpp>
#include <weft/linkage/team.hpp>
#include <weft/linkage/tuning.hpp>

#include <algorithm>
#include <cstddef>
#include <span>
#include <vector>

namespace weft::linkage::detail {

struct pair_sample {
    compared_pairs pairs;
    double each_stands_for;
    bool has_candidates; ///< Only those can be matches.
};

/// Puts all members' pairs of a round in place of this member's, which start at `first`.
inline void pool_pairs(const team& among, compared_pairs& pairs, std::size_t first) {
    if (among.size == 1) return;
    for (bulk<u32>& column : pairs.columns) {
        const std::span own = std::span(column).subspan(first);
        const std::vector<u64> all = among.all_gather(std::vector<u64>(own.begin(), own.end()));
        column.resize(first);
        column.insert(column.end(), all.begin(), all.end());
    }
}

/// The decided pairs that may match, which every member of a team compares.
inline compared_pairs decided_pairs(const engine& on, const rulings& decided) {
    std::vector<record_pair> pairs;
    for (const decision& each : decided.distinct())
        if (on.all.may_match(each.pair)) pairs.push_back(each.pair);
    compared_pairs made(on.all.schema().size());
    on.append_patterns({on.listed_pairs(pairs).get(), {0, pairs.size()}}, made);
    return made;
}

/// The promising candidates, a sample of the other candidates, and last one of all other pairs.
/// Together they stand for all possible pairs.
inline std::vector<pair_sample> sample_pairs(const engine& on, const any_pair_source* own,
                                             const team& among, u64 random_pairs,
                                             const progress& listener) {
    std::vector<pair_sample> samples;
    const auto compare = [&](stretch part, u64 population) {
        const index_span all = part.indices;
        pair_sample& made = samples.emplace_back(
            compared_pairs(on.all.schema().size()),
            all.count > 0 ? static_cast<double>(population) / static_cast<double>(all.count) : 1,
            part.pairs == own);
        if (all.count == 0) return;
        for (bulk<u32>& column : made.pairs.columns)
            column.reserve(all.count);
        for (const index_span slice : slices_for(among, all)) {
            const std::size_t before = made.pairs.size();
            part.indices = slice;
            on.append_patterns(part, made.pairs);
            pool_pairs(among, made.pairs, before);
        }
    };

    // Links between tables compete, so training must see most of them.
    const u64 head = own->promising(
                  (on.all.links_only() ? tuning::contested_pairs : tuning::counted_pairs) +
                  tuning::counted_pairs_per_record * on.all.size()),
              tail = own->size() - head,
              stride = (tail / (tuning::counted_pairs / 2 + on.all.size() / 2)) | 1;
    compare({own, {0, head}, "compare", listener}, head);
    compare({own, {head, divide_up(tail, stride), stride}, "compare", listener}, tail);
    report(listener, "compare", own->size(), own->size());

    const source random = on.all_pairs(own->is_everything() ? 0 : random_pairs);
    compare({random.get(), {0, random->size()}, "sample", listener, own}, on.all.possible_pairs());
    report(listener, "sample", random->size(), random->size());
    return samples;
}

} // namespace weft::linkage::detail
