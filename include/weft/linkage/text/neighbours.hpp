// The most similar other texts of each text, by an inverted index of their terms.
#pragma once

#include <weft/core/function_ref.hpp>
#include <weft/dispatch/host_threads.hpp>
#include <weft/linkage/base.hpp>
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

struct near_text {
    float cosine;
    u32 text;

    auto operator<=>(const near_text&) const = default;
};

/// A search follows a text's terms from the rarest on, for a bounded number of steps. The texts
/// that share most of those are then measured in full.
class neighbour_search {
public:
    explicit neighbour_search(const term_vectors& texts)
        : texts_(texts), firsts_(texts.texts_with.size() + 1), holders_(texts.terms.size()),
          steps_(std::max(tuning::search_steps / std::max<std::size_t>(texts.size(), 1),
                          tuning::least_search_steps)) {
        std::inclusive_scan(texts.texts_with.begin(), texts.texts_with.end(), firsts_.begin());
        firsts_.back() = static_cast<u32>(holders_.size());
        for (auto text = static_cast<u32>(texts.size()); text-- > 0;)
            for (const u32 term : texts[text])
                holders_[--firsts_[term >> bits]] = {text, term & unit};
    }

    /// What one thread needs for its searches.
    struct scratch {
        std::vector<u32> sums;
        std::vector<std::uint16_t> weights;
    };

    scratch make_scratch() const {
        return {std::vector<u32>(texts_.size()),
                std::vector<std::uint16_t>(texts_.texts_with.size())};
    }

    /// The nearest come first.
    std::vector<near_text> operator()(std::size_t text, scratch& own) const {
        std::vector<near_text> found = likeliest(static_cast<u32>(text), own.sums);
        measure(text, own.weights, found);
        return found;
    }

private:
    static constexpr u32 bits = term_vectors::weight_bits, unit = term_vectors::unit;

    /// `sums` is zero before and after.
    std::vector<near_text> likeliest(u32 text, std::vector<u32>& sums) const {
        std::vector<u32> own(texts_[text].begin(), texts_[text].end());
        std::ranges::sort(
            own, {}, [&](u32 term) { return std::pair(texts_.texts_with[term >> bits], term); });
        std::vector<near_text> found;
        std::size_t steps = steps_;
        for (const u32 term : own) {
            const std::size_t count = std::min<std::size_t>(texts_.texts_with[term >> bits], steps);
            steps -= count;
            for (const auto& [other, weight] :
                 std::span(holders_).subspan(firsts_[term >> bits], count)) {
                if (sums[other] == 0 && other != text) found.push_back({0, other});
                sums[other] += weight * (term & unit) + 1;
            }
        }
        sums[text] = 0;
        for (near_text& each : found)
            each.cosine = static_cast<float>(std::exchange(sums[each.text], 0));
        const auto kept = static_cast<std::ptrdiff_t>(std::min(found.size(), tuning::neighbours));
        std::ranges::nth_element(found, found.begin() + kept, std::greater<>{});
        found.erase(found.begin() + kept, found.end());
        return found;
    }

    /// `weights` is zero before and after.
    void measure(std::size_t text, std::vector<std::uint16_t>& weights,
                 std::vector<near_text>& found) const {
        for (const u32 term : texts_[text])
            weights[term >> bits] = term & unit;
        for (near_text& each : found) {
            u32 product = 0;
            for (const u32 term : texts_[each.text])
                product += weights[term >> bits] * (term & unit);
            each.cosine = static_cast<float>(product) / (unit * unit);
        }
        for (const u32 term : texts_[text])
            weights[term >> bits] = 0;
        std::ranges::sort(found, std::greater<>{});
    }

    const term_vectors& texts_;
    std::vector<u32> firsts_;                  // by hash
    std::vector<std::pair<u32, u32>> holders_; // of each term: a text, and its weight there
    std::size_t steps_;
};

/// Calls `visit(text, neighbours)` for each text, on several threads.
inline void
find_neighbours(const term_vectors& texts,
                weft::detail::function_ref<std::size_t, std::span<const near_text>> visit) {
    const neighbour_search search(texts);
    const std::size_t chunks =
        std::min(divide_up(texts.size(), tuning::texts_per_chunk), tuning::search_chunks);
    weft::detail::on_host_threads(chunks, [&](std::size_t chunk) {
        neighbour_search::scratch own = search.make_scratch();
        for (std::size_t text = chunk; text < texts.size(); text += chunks)
            visit(text, search(text, own));
    });
}

} // namespace weft::linkage::detail
