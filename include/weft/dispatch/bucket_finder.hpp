// The host's search of numbers among a sort's splitters.
//
// A table over the splitters' range gives a place near each key, and a few binary steps finish.
// Evenly spread keys need one or two of those, and no keys need more than a plain search.
#pragma once

#include <weft/core/arguments.hpp>
#include <weft/systems/common/key_rank.hpp>
#include <weft/systems/host/tuning.hpp>

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

namespace weft::detail {

using bucket_number = std::uint16_t;

template <class Key>
class bucket_finder {
    using rank = rank_of<Key>;

public:
    /// Takes the splitters in order, and the position of each in the whole input.
    template <sort_order Order>
    bucket_finder(const Key* keys, std::span<const std::size_t> places, Order order)
        : rank_(key_bits<Key>, order) {
        for (std::size_t k = 0; k < places.size(); ++k) {
            const auto before = static_cast<bucket_number>(k);
            if (k == 0 || rank_(keys[k]) != distinct_.back()) {
                distinct_.push_back(rank_(keys[k]));
                buckets_.insert(buckets_.end(), 2, before);
            }
            ++buckets_[buckets_.size() - 2];
            ties_.emplace_back(places[k], buckets_.size() - 1);
        }
        std::ranges::sort(ties_);

        last_ = distinct_.size() - 1;
        const rank range = distinct_[last_] - distinct_[1];
        const std::size_t most_cells = cells_per_key * last_;
        while (range >> shift_ >= most_cells)
            ++shift_;
        // The keys in each cell, and then those before it.
        cells_.resize(static_cast<std::size_t>(range >> shift_) + 1);
        for (std::size_t j = 1; j <= last_; ++j)
            ++cells_[static_cast<std::size_t>((distinct_[j] - distinct_[1]) >> shift_)];
        first_step_ = std::bit_floor(std::ranges::max(cells_));
        std::exclusive_scan(cells_.begin(), cells_.end(), cells_.begin(), bucket_number{0});
        distinct_.resize(last_ + 2 * first_step_, ~rank{0});
    }

    /// The buckets of `n` rows, the first of which has that position in the whole input.
    void find(const Key* keys, std::size_t n, std::size_t position, bucket_number* out) const {
        std::vector<bucket_number> buckets = buckets_;
        std::size_t done = 0;
        for (const auto& [place, slot] : ties_) {
            const std::size_t end = std::clamp(place, position, position + n) - position;
            if (end > done) search(keys, std::exchange(done, end), end, buckets.data(), out);
            if (done == n) return;
            ++buckets[slot];
        }
        search(keys, done, n, buckets.data(), out);
    }

private:
    /// Splitters of evenly spread keys seldom lie closer than a quarter of their mean distance, so
    /// with this many no cell has two.
    static constexpr std::size_t cells_per_key = 8;

    void search(const Key* keys, std::size_t i, std::size_t end, const bucket_number* buckets,
                bucket_number* out) const {
        const key_rank<Key> rank_of_key = rank_;
        const rank *const distinct = distinct_.data(), low = distinct[1], high = distinct[last_];
        const auto at_once = [&, this]<std::size_t... k>(std::index_sequence<k...>) {
            const rank own[] = {rank_of_key(keys[i + k])...};
            std::size_t j[] = {cells_[static_cast<std::size_t>(
                (std::min(std::max(own[k], low), high) - low) >> shift_)]...};
            for (std::size_t step = first_step_; step > 0; step /= 2)
                ((j[k] = distinct[j[k] + step] <= own[k] ? j[k] + step : j[k]), ...);
            ((j[k] = std::min(j[k], last_)), ...);
            ((out[i + k] = buckets[2 * j[k] + (distinct[j[k]] == own[k] ? 1 : 0)]), ...);
        };
        constexpr std::size_t several = host_impl::tuning::searches_at_once;
        for (; end - i >= several; i += several)
            at_once(std::make_index_sequence<several>{});
        for (; i < end; ++i)
            at_once(std::make_index_sequence<1>{});
    }

    key_rank<Key> rank_;
    /// From 1 to `last_`, the ranks of the splitters. Steps may look at the greatest rank beyond.
    std::vector<rank> distinct_{0};
    /// For each of those, the bucket of the keys above it, and that of its own first rows.
    std::vector<bucket_number> buckets_{0, 0};
    /// The position from which on rows pass a splitter of their own key, and that key's slot there.
    std::vector<std::pair<std::size_t, std::size_t>> ties_;
    std::vector<bucket_number> cells_;
    std::size_t last_ = 0, first_step_ = 0;
    int shift_ = 0;
};

} // namespace weft::detail
