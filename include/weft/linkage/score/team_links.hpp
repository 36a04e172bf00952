// Puts together what the members of a team have scored.
#pragma once

#include <weft/linkage/base.hpp>
#include <weft/linkage/block/team_shares.hpp>
#include <weft/linkage/engine.hpp>
#include <weft/linkage/model.hpp>
#include <weft/linkage/score/weights.hpp>
#include <weft/linkage/team.hpp>

#include <cstddef>
#include <span>
#include <vector>

namespace weft::linkage::detail {

inline void pool_histogram(const team& among, weight_histogram& histogram) {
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
        words.push_back(word_of(link.pair));
        words.push_back(static_cast<u32>(fixed_weight(link.weight)));
    }
    words = among.all_gather(words);
    links.resize(first);
    for (std::size_t k = 0; k < words.size(); k += 2)
        links.push_back(model.scored({static_cast<u32>(words[k] >> 32), static_cast<u32>(words[k])},
                                     static_cast<i32>(words[k + 1])));
}

/// As `engine::score` for all of a source. Each member gets all links, in order.
inline std::vector<scored_pair> team_links(const engine& on, const any_pair_source& from,
                                           const team& among, const progress& listener,
                                           const fixed_model& model, i32 least,
                                           weight_histogram* spread) {
    std::vector<scored_pair> links;
    for (const index_span slice : slices_for(among, {0, from.size()})) {
        const std::size_t before = links.size();
        on.score({&from, slice, "score", listener}, model, least, links, spread);
        pool_links(among, model, links, before);
    }
    if (spread != nullptr) pool_histogram(among, *spread);
    return links;
}

} // namespace weft::linkage::detail
