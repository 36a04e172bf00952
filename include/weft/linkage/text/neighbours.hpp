// The most similar other texts of each text, by an inverted index of their terms.
//
// A search follows a text's terms from the rarest on, for a bounded number of steps. The texts that
// share most of those are then measured in full.
#pragma once

#include <weft/core/function_ref.hpp>
#include <weft/linkage/base.hpp>
#include <weft/linkage/host_work.hpp>
#include <weft/linkage/ragged.hpp>
#include <weft/linkage/text/terms.hpp>
#include <weft/linkage/tuning.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

namespace weft::linkage::detail {

/// What counts about a text as another's neighbour.
struct text_facts {
    u32 number; ///< The same on all ranks.
    u32 records, table;
};

struct text_list {
    const term_vectors& vectors;
    std::span<const text_facts> facts;
};

struct near_text {
    float cosine;
    u32 text;

    auto operator<=>(const near_text&) const = default;
};

/// Gets a text, and its neighbours from the nearest on, which are places in a list.
using neighbour_visitor =
    weft::detail::function_ref<std::size_t, std::span<const near_text>, const text_list&>;

/// A text that has a term, and its weight there.
struct posting {
    u32 text, weight;
};

/// For each hash, its postings. `list(add)` calls `add(hash, posting)` for all, in their order.
template <class List>
ragged<posting> inverted_index(std::size_t hashes, const List& list) {
    std::vector<u32> placed(hashes);
    list([&](std::size_t hash, posting) { ++placed[hash]; });
    auto index =
        ragged<posting>::with_sizes(hashes, [&](std::size_t hash) { return placed[hash]; });
    std::ranges::fill(placed, 0);
    list([&](std::size_t hash, posting each) {
        index.items[index.firsts[hash] + placed[hash]++] = each;
    });
    return index;
}

class neighbour_search {
public:
    static constexpr u32 bits = term_vectors::weight_bits, unit = term_vectors::unit;

    const std::size_t steps;

    /// For the vectors of `texts`, among so many in all.
    neighbour_search(const term_vectors& texts, std::size_t total)
        : steps(std::max(tuning::search_steps / std::max<std::size_t>(total, 1),
                         tuning::least_search_steps)),
          texts_(texts) {}

    /// Calls `follow(term, count)` for the terms of which a search reads the first postings.
    template <class Follow>
    void for_each_term(std::size_t text, const Follow& follow) const {
        std::vector<u32> own(texts_[text].begin(), texts_[text].end());
        std::ranges::sort(
            own, {}, [this](u32 term) { return std::pair(texts_.texts_with[term >> bits], term); });
        for (std::size_t k = 0, left = steps; k < own.size() && left > 0; ++k) {
            const std::size_t count =
                std::min<std::size_t>(texts_.texts_with[own[k] >> bits], left);
            left -= count;
            follow(own[k], count);
        }
    }

    /// The text is `self` in `postings_of(hash)`. `sums` is zero before and after.
    template <class Postings>
    std::vector<near_text> likeliest(std::size_t text, u32 self, const Postings& postings_of,
                                     std::vector<u32>& sums) const {
        std::vector<near_text> found;
        for_each_term(text, [&](u32 term, std::size_t count) {
            for (const auto& [other, weight] : postings_of(term >> bits).first(count)) {
                if (other == self) continue;
                if (sums[other] == 0) found.push_back({0, other});
                sums[other] += weight * (term & unit) + 1;
            }
        });
        for (near_text& each : found)
            each.cosine = static_cast<float>(std::exchange(sums[each.text], 0));
        const auto kept = static_cast<std::ptrdiff_t>(std::min(found.size(), tuning::neighbours));
        std::ranges::nth_element(found, found.begin() + kept, std::greater<>{});
        return {found.begin(), found.begin() + kept};
    }

    /// Finds the cosines, and puts the nearest first. `weights` is zero before and after.
    void measure(std::size_t text, const term_vectors& others, std::vector<std::uint16_t>& weights,
                 std::span<near_text> found) const {
        for (const u32 term : texts_[text])
            weights[term >> bits] = term & unit;
        for (near_text& each : found) {
            u32 product = 0;
            for (const u32 term : others[each.text])
                product += weights[term >> bits] * (term & unit);
            each.cosine = static_cast<float>(product) / (unit * unit);
        }
        for (const u32 term : texts_[text])
            weights[term >> bits] = 0;
        std::ranges::sort(found, std::greater<>{});
    }

    /// Calls `run(first, stride)` on several threads, which share `n` searches in that way.
    template <class Run>
    static void share_out(std::size_t n, std::size_t per_chunk, const Run& run) {
        const std::size_t chunks = std::min(divide_up(n, per_chunk), tuning::search_chunks);
        in_parallel(chunks, [&](std::size_t chunk) { run(chunk, chunks); });
    }

private:
    const term_vectors& texts_;
};

/// Visits each text, on several threads.
inline void find_neighbours(const text_list& all, neighbour_visitor visit) {
    const term_vectors& texts = all.vectors;
    const neighbour_search search(texts, texts.size());
    const auto index = inverted_index(texts.texts_with.size(), [&](const auto& add) {
        for (u32 text = 0; text < texts.size(); ++text)
            for (const u32 term : texts[text])
                add(term >> search.bits, posting{text, term & search.unit});
    });
    search.share_out(
        texts.size(), tuning::texts_per_chunk, [&](std::size_t first, std::size_t stride) {
            std::vector<u32> sums(texts.size());
            std::vector<std::uint16_t> weights(texts.texts_with.size());
            for (std::size_t text = first; text < texts.size(); text += stride) {
                std::vector<near_text> found = search.likeliest(
                    text, static_cast<u32>(text), [&](u32 hash) { return index[hash]; }, sums);
                search.measure(text, texts, weights, found);
                visit(text, found, all);
            }
        });
}

} // namespace weft::linkage::detail
