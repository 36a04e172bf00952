// How often each pattern occurs. Training needs nothing else.
#pragma once

#include <weft/algorithms/gather.hpp>
#include <weft/algorithms/sequence.hpp>
#include <weft/lanes.hpp>
#include <weft/linkage/base.hpp>
#include <weft/linkage/block/pair_source.hpp>
#include <weft/linkage/block/starts_run.hpp>
#include <weft/parallel.hpp>

#include <cstddef>
#include <functional>
#include <map>
#include <utility>
#include <vector>

namespace weft::linkage::detail {

using pattern_histogram = std::map<std::vector<u32>, u64>;

/// The rank of a pattern's earlier words, and its next word, as one key.
template <class System>
struct extend_pattern {
    using is_lanewise = void;
    input<System> ranks, pairs, words;

    template <class U>
    WEFT_HD lane<u64, U> operator()(const U& i) const {
        return cast<u64>(load(ranks, i)) << 32 | load(words, load(pairs, i));
    }
};

/// The bytes that `count_patterns` needs for each pair, those of its sort included.
inline constexpr std::size_t counting_bytes = 36;

/// Adds the patterns of a batch. They are sorted word by word, each time within the ranks so far.
template <class System>
void count_patterns(const pair_batch<System>& batch, pattern_histogram& counts) {
    using par = parallel<System>;
    const std::size_t n = batch.size();
    const counting_iterator indices(0u);
    allocation<System, u32> pairs(n), ranks(n), lengths(n);
    allocation<System, u64> keys(n);
    weft::sequence<System>(pairs.begin(), n);
    par::fill(ranks.begin(), n, 0);
    for (const auto& words : batch.patterns) {
        const bool is_first = &words == &batch.patterns.front();
        if (!is_first)
            par::inclusive_scan(transform_iterator(indices, starts_run<System>{keys}), n,
                                ranks.begin(), std::plus<>{});
        par::transform(indices, n, keys.begin(), extend_pattern<System>{ranks, pairs, words});
        par::sort_by_key(keys, pairs, is_first ? 32 : 64);
    }

    // The first pair of each run stands for it.
    lengths.resize(par::run_length_encode(keys.begin(), n, discard_iterator{}, lengths.begin()));
    const std::size_t distinct = lengths.size();
    allocation<System, u32> firsts(distinct), words(distinct);
    par::exclusive_scan(lengths.begin(), distinct, firsts.begin(), 0u, std::plus<>{});
    weft::gather<System>(firsts.begin(), distinct, pairs.begin(), firsts.begin());
    std::vector<std::vector<u32>> patterns(distinct);
    for (const auto& column : batch.patterns) {
        weft::gather<System>(firsts.begin(), distinct, column.begin(), words.begin());
        const std::vector<u32> found = to_vector(words);
        for (std::size_t k = 0; k < distinct; ++k)
            patterns[k].push_back(found[k]);
    }
    const std::vector<u32> often = to_vector(lengths);
    for (std::size_t k = 0; k < distinct; ++k)
        counts[std::move(patterns[k])] += often[k];
}

} // namespace weft::linkage::detail
