// Chooses the pairs that training looks at, and has them compared.
#pragma once

#include <weft/linkage/base.hpp>
#include <weft/linkage/block/team_shares.hpp>
#include <weft/linkage/compare/compared_pairs.hpp>
#include <weft/linkage/decisions.hpp>
#include <weft/linkage/engine.hpp>
#include <weft/linkage/ranks/pairs.hpp>
#include <weft/linkage/team.hpp>
#include <weft/linkage/tuning.hpp>

#include <algorithm>
#include <cstddef>
#include <span>
#include <vector>

namespace weft::linkage::detail {

/// This rank's stretch of a sample. It starts at a chunk of the whole.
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

/// The decided pairs that may match, which every process compares.
inline compared_pairs decided_pairs(const engine& on, const rulings& decided) {
    std::vector<record_pair> pairs;
    for (const decision& each : decided.distinct())
        if (on.all.may_match(each.pair)) pairs.push_back(each.pair);
    return patterns_of(on, pairs);
}

inline void compare_as_team(const engine& on, stretch part, const team& among, compared_pairs& to) {
    if (part.indices.count == 0) return;
    for (bulk<u32>& column : to.columns)
        column.reserve(part.indices.count);
    for (const index_span slice : slices_for(among, part.indices)) {
        const std::size_t before = to.size();
        part.indices = slice;
        on.append_patterns(part, to);
        pool_pairs(among, to, before);
    }
}

/// Each rank gets an even stretch of all samples end to end, in whole chunks of each.
inline void compare_among_ranks(const engine& on, std::span<const stretch> parts,
                                std::span<pair_sample> samples) {
    const communicator& ranks = on.all.ranks();
    indexed_pairs own;
    std::vector<u64> firsts{0};
    for (u64 k = 0; k < parts.size(); ++k) {
        list_pairs(on, parts[k], k << 62, own);
        firsts.push_back(sum_over(ranks, own.pairs.size()));
    }
    own.sort(ranks);
    const share even = share::evenly(ranks, firsts.back());
    const auto at_chunk = [&](u64 place) {
        return place -
               (place - *(std::ranges::upper_bound(firsts, place) - 1)) % tuning::items_per_chunk;
    };
    const share wanted(ranks, at_chunk(even.end()) - at_chunk(even.first()));
    own.pairs = moved(transfer::between(share(ranks, own.pairs.size()), wanted), own.pairs);
    const auto own_place = [&](u64 place) {
        return own.pairs.data() +
               (std::clamp<u64>(place, wanted.first(), wanted.end()) - wanted.first());
    };
    std::vector<pair_order> orders;
    for (std::size_t k = 0; k < parts.size(); ++k) {
        const std::span<const record_pair> pairs(own_place(firsts[k]), own_place(firsts[k + 1]));
        samples[k].pairs.reserve(pairs.size(), on.all.schema().size());
        orders.push_back({pairs, &samples[k].pairs});
    }
    append_shared_patterns(on, orders);
    on.all.close_windows(); // training's peak is next
}

/// The promising candidates, a sample of the other candidates, and last one of all other pairs.
/// Together they stand for all possible pairs.
inline std::vector<pair_sample> sample_pairs(const engine& on, const any_pair_source* own,
                                             const team& among, u64 random_pairs,
                                             const progress& listener) {
    // Links between tables compete, so training must see most of them.
    const u64 head = own->promising(
                  (on.all.links_only() ? tuning::contested_pairs : tuning::counted_pairs) +
                  tuning::counted_pairs_per_record * on.all.size()),
              tail = own->size() - head,
              stride = (tail / (tuning::counted_pairs / 2 + on.all.size() / 2)) | 1;
    const source random = on.all_pairs(own->is_everything() ? 0 : random_pairs);
    const stretch parts[] = {{own, {0, head}, "compare", listener},
                             {own, {head, divide_up(tail, stride), stride}, "compare", listener},
                             {random.get(), {0, random->size()}, "sample", listener, own}};
    const u64 populations[] = {head, tail, on.all.possible_pairs()};

    std::vector<pair_sample> samples;
    for (std::size_t k = 0; k < 3; ++k) {
        const u64 count = parts[k].indices.count;
        samples.push_back(
            {compared_pairs(on.all.schema().size()),
             count > 0 ? static_cast<double>(populations[k]) / static_cast<double>(count) : 1,
             parts[k].pairs == own});
        if (on.all.ranks().is_alone()) compare_as_team(on, parts[k], among, samples[k].pairs);
        if (on.all.ranks().is_alone() && k == 1)
            report(listener, "compare", own->size(), own->size());
    }
    if (!on.all.ranks().is_alone()) compare_among_ranks(on, parts, samples);
    report(listener, "sample", random->size(), random->size());
    return samples;
}

} // namespace weft::linkage::detail
