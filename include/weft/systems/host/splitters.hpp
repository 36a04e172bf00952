// Buckets between sampled keys, for a partition whose digit would leave most rows together.
//
// Keys of many magnitudes share their leading zeros, so each radix pass peels off only the few
// greatest. One partition by splitters costs less than three such passes.
#pragma once

#include <weft/systems/common/key_rank.hpp>
#include <weft/systems/host/key_kernels.hpp>
#include <weft/systems/host/tuning.hpp>

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <utility>

namespace weft::detail::host_impl {

template <class Key>
class splitters {
    using rank = rank_of<Key>;

public:
    static constexpr std::size_t buckets = std::size_t{1} << tuning::splitter_bits;

    /// Whether a sample shows that `digit` would put most of the `n` keys into one bucket.
    static bool are_needed(const key_kernels<Key>& kernels, const Key* keys, std::size_t n,
                           bit_range digit) {
        constexpr std::size_t count = tuning::crowding_samples;
        rank ranks[count];
        draw(kernels, keys, n, ranks);
        // A bucket with the majority holds the median.
        std::ranges::nth_element(ranks, ranks + count / 2);
        const rank median = ranks[count / 2];
        // Copies of one key are no crowd, since splitters could not part them either.
        return std::ranges::count_if(ranks, [=](rank other) {
                   return other != median && other >> digit.low == median >> digit.low;
               }) > tuning::crowded_samples;
    }

    splitters(const key_kernels<Key>& kernels, const Key* keys, std::size_t n) {
        rank ranks[buckets * tuning::samples_per_splitter];
        draw(kernels, keys, n, ranks);
        std::ranges::sort(ranks);
        rank least = 0;
        for (std::size_t d = 1; d < buckets; ++d) {
            // A key that comes twice gets a bucket to itself, which then needs no sorting.
            least = std::max(
                {ranks[d * tuning::samples_per_splitter], least, static_cast<rank>(least + 1)});
            tree_[(buckets + d) >> (std::countr_zero(d) + 1)] = least;
        }
    }

    /// The buckets of up to `tuning::digit_block_rows` keys. `out` has room for a whole block.
    void classify(const key_kernels<Key>& kernels, const Key* keys, std::size_t n,
                  std::uint32_t* out) const {
        rank ranks[tuning::digit_block_rows] = {};
        kernels.ranks(keys, n, ranks);
        for (std::size_t i = 0; i < n; i += tuning::searches_at_once)
            [&]<std::size_t... k>(std::index_sequence<k...>) {
                std::size_t node[] = {(void(k), 1)...};
                for (int level = 0; level < tuning::splitter_bits; ++level)
                    ((node[k] = 2 * node[k] + 1 - (ranks[i + k] < tree_[node[k]])), ...);
                ((out[i + k] = static_cast<std::uint32_t>(node[k] - buckets)), ...);
            }(std::make_index_sequence<tuning::searches_at_once>{});
    }

private:
    /// One key from each of `Count` equal stretches. Its place in that varies, so that no period
    /// of the input is mistaken for all of it.
    template <std::size_t Count>
    static void draw(const key_kernels<Key>& kernels, const Key* keys, std::size_t n,
                     rank (&ranks)[Count]) {
        const std::size_t stretch = n / Count;
        for (std::size_t k = 0; k < Count; ++k)
            kernels.ranks(keys + k * stretch + (k * 0x9e3779b97f4a7c15 >> 32) % stretch, 1,
                          ranks + k);
    }

    /// The least rank of each bucket but the first, as a search tree in the order of a heap.
    rank tree_[buckets] = {};
};

/// What gives each key its bucket in a partition: a digit, unless there are splitters.
template <class Key>
struct classifier {
    bit_range digit;
    const splitters<Key>* sampled = nullptr;

    std::size_t buckets() const {
        return sampled != nullptr ? splitters<Key>::buckets : std::size_t{1} << digit.width();
    }
};

} // namespace weft::detail::host_impl
