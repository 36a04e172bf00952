// The same searches as text/neighbours.hpp, where the ranks share the texts and their index.
#pragma once

#include <weft/distributed/detail/fetch.hpp>
#include <weft/linkage/host_work.hpp>
#include <weft/linkage/ragged.hpp>
#include <weft/linkage/ranks/route.hpp>
#include <weft/linkage/text/neighbours.hpp>
#include <weft/linkage/tuning.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace weft::linkage::detail {

/// Each rank keeps the postings of a range of hashes. For some of its texts at a time, it fetches
/// the postings that their searches follow, and then the vectors of the texts that those find.
class shared_neighbours {
public:
    /// `counted` has those of its `own` texts that are this rank's part of `all`.
    shared_neighbours(const text_list& own, std::span<const u32> counted, const share& all)
        : own_(own), counted_(counted), all_(all), search_(own.vectors, all.total()),
          hashes_(share::evenly(all.ranks(), own.vectors.texts_with.size())), index_(own_index()) {}

    void for_each(neighbour_visitor visit) const {
        const std::size_t n = own_.vectors.size(), most = most_over(all_.ranks(), n);
        for (std::size_t first = 0; first < most; first += tuning::texts_per_round) {
            const std::size_t start = std::min(first, n);
            measure(start, likeliest(start, std::min(n - start, tuning::texts_per_round)), visit);
        }
    }

private:
    /// Replaces numbers by their places among the distinct ones, which keeps the order of ties.
    static allocation<weft::detail::plain_host, u32> renumber(std::span<u32> numbers) {
        return weft::detail::distribution::renumber<weft::detail::plain_host, u32>(numbers);
    }

    /// No search reads more than its steps of a term's postings, so no more are sent.
    ragged<posting> own_index() const {
        const auto mine = inverted_index(hashes_.total(), [this](const auto& add) {
            for (const u32 text : counted_)
                for (const u32 term : own_.vectors[text])
                    add(term >> search_.bits,
                        posting{own_.facts[text].number, term & search_.unit});
        });
        const bulk<u32> used =
            selected(mine.size(), [&](std::size_t k) { return !mine[k].empty(); });
        const route to_keepers(all_.ranks(), used.size(),
                               [&, this](std::size_t k) { return hashes_.owner(used[k]); });
        const bulk<u32> hashes = to_keepers.send([&](std::size_t k) { return used[k]; });
        const auto lists = to_keepers.send_lists<posting>(
            [&, this](std::size_t k) { return within_reach(mine[used[k]]); });
        return inverted_index(hashes_.size(), [&, this](const auto& add) {
            for (std::size_t k = 0; k < lists.size(); ++k)
                for (const posting each : lists[k])
                    add(hashes[k] - hashes_.first(), each);
        });
    }

    std::span<const posting> within_reach(std::span<const posting> all) const {
        return all.first(std::min(all.size(), search_.steps));
    }

    /// For `n` texts from `first` on, by the shared numbers.
    ragged<near_text> likeliest(std::size_t first, std::size_t n) const {
        const auto terms = chunking{n, tuning::texts_per_chunk}.collect<bulk<u32>>(
            [&, this](bulk<u32>& own, std::size_t k) {
                search_.for_each_term(first + k, [&, this](u32 term, std::size_t) {
                    own.push_back(term >> search_.bits);
                });
            });
        bulk<u32> followed =
            concatenated<u32>(terms.size(), [&](std::size_t k) -> auto& { return terms[k]; });
        const auto hashes = renumber(followed);
        ragged<posting> postings =
            lookup(hashes_, std::span(hashes.data(), hashes.size()))
                .get_lists<posting>([this](std::size_t k) { return within_reach(index_[k]); });
        bulk<u32> places = tabulated<u32>(postings.items.size(),
                                          [&](std::size_t k) { return postings.items[k].text; });
        const auto texts = renumber(places);
        for (std::size_t k = 0; k < places.size(); ++k)
            postings.items[k].text = places[k];

        const auto place_in = [](const auto& ascending, u32 number) {
            const auto found = std::ranges::lower_bound(ascending, number);
            return found != ascending.end() && *found == number
                       ? static_cast<u32>(found - ascending.begin())
                       : no_entry;
        };
        std::vector<std::vector<near_text>> found(n);
        search_.share_out(
            n, tuning::texts_per_round_chunk, [&, this](std::size_t k, std::size_t stride) {
                for (std::vector<u32> sums(texts.size()); k < n; k += stride) {
                    found[k] = search_.likeliest(
                        first + k, place_in(texts, own_.facts[first + k].number),
                        [&](u32 hash) { return postings[place_in(hashes, hash)]; }, sums);
                    for (near_text& each : found[k])
                        each.text = texts[each.text];
                }
            });
        return ragged<near_text>::of(n, [&](std::size_t k) -> auto& { return found[k]; });
    }

    void measure(std::size_t first, ragged<near_text> found, neighbour_visitor visit) const {
        bulk<u32> places =
            tabulated<u32>(found.items.size(), [&](std::size_t k) { return found.items[k].text; });
        const auto texts = renumber(places);
        for (std::size_t k = 0; k < places.size(); ++k)
            found.items[k].text = places[k];
        const lookup owners(all_, std::span(texts.data(), texts.size()));
        const term_vectors vectors(
            owners.get_lists<u32>([this](std::size_t k) { return own_.vectors[counted_[k]]; }));
        const auto facts = owners.get([this](std::size_t k) { return own_.facts[counted_[k]]; });

        const std::size_t n = found.size();
        search_.share_out(
            n, tuning::texts_per_round_chunk, [&, this](std::size_t k, std::size_t stride) {
                for (std::vector<std::uint16_t> weights(hashes_.total()); k < n; k += stride) {
                    const std::span own(found.items.data() + found.firsts[k], found[k].size());
                    search_.measure(first + k, vectors, weights, own);
                    visit(first + k, own, {vectors, facts});
                }
            });
    }

    const text_list& own_;
    std::span<const u32> counted_;
    const share& all_;
    neighbour_search search_;
    share hashes_;
    ragged<posting> index_;
};

} // namespace weft::linkage::detail
