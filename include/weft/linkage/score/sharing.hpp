// How a team shares out pairs, and puts its results together.
#pragma once

#include <weft/linkage/base.hpp>
#include <weft/linkage/compare/pair_source.hpp>
#include <weft/linkage/model.hpp>
#include <weft/linkage/records.hpp>
#include <weft/linkage/score/patterns.hpp>
#include <weft/linkage/score/weights.hpp>
#include <weft/linkage/team.hpp>

#include <cstddef>
#include <span>
#include <vector>

namespace weft::linkage::detail {

inline void require_same_job(const team& among, const records& all, u64 pairs) {
    if (among.size == 1) return;
    u64 digest = scrambled(pairs) + all.left_size();
    for (const u32 entry : all.entries())
        digest = scrambled(digest) + entry;
    for (std::size_t entry = 0; entry < all.dictionary().size(); ++entry)
        for (const char byte : all.dictionary().characters[entry])
            digest = 31 * digest + static_cast<unsigned char>(byte);
    const std::vector<u64> digests = among.all_gather(std::span(&digest, 1));
    for (std::size_t member = 1; member < digests.size(); ++member)
        if (digests[member] != digests[0])
            throw invalid_argument(message(
                "member ", member, " of the team has other records or pairs than member 0"));
}

/// A member's slice in each round. Several rounds even out stretches that are slow to compare.
inline std::vector<index_span> slices_for(const team& among, index_span all) {
    const u64 rounds = among.size > 1 ? 16 : 1, width = all.count / (rounds * among.size) + 1;
    std::vector<index_span> slices(rounds);
    for (u64 round = 0; round < rounds; ++round)
        slices[round] = all.part((round * among.size + among.member) * width, width);
    return slices;
}

inline void add_up(const team& among, pattern_counts& counts, std::size_t words_per_pattern) {
    if (among.size == 1) return;
    std::vector<u64> words;
    for (const auto& [pattern, count] : counts) {
        words.insert(words.end(), pattern.begin(), pattern.end());
        words.push_back(count);
    }
    words = among.all_gather(words);
    counts.clear();
    for (std::span<const u64> rest = words; !rest.empty();
         rest = rest.subspan(words_per_pattern + 1))
        counts[{rest.data(), rest.data() + words_per_pattern}] += rest[words_per_pattern];
}

inline void add_up(const team& among, weight_histogram& histogram) {
    if (among.size == 1) return;
    const std::vector<u64> all = among.all_gather(histogram.pairs);
    histogram = {};
    for (std::size_t k = 0; k < all.size(); ++k)
        histogram.pairs[k % histogram.pairs.size()] += all[k];
}

/// Puts all members' links of a round in place of this member's, which start at `first`.
inline void pool_links(const team& among, const fixed_model& model, std::vector<scored_pair>& links,
                       std::size_t first) {
    if (among.size == 1) return;
    std::vector<u64> words;
    for (const scored_pair& link : std::span(links).subspan(first)) {
        words.push_back(u64{link.pair.left} << 32 | link.pair.right);
        words.push_back(static_cast<u32>(fixed_weight(link.weight)));
    }
    words = among.all_gather(words);
    links.resize(first);
    for (std::size_t k = 0; k < words.size(); k += 2)
        links.push_back(model.scored({static_cast<u32>(words[k] >> 32), static_cast<u32>(words[k])},
                                     static_cast<i32>(words[k + 1])));
}

} // namespace weft::linkage::detail
