#include "linkage_peer.hpp"

#include "contest.hpp"

#include <cmath>
#include <cstddef>
#include <cstdio>
#include <numeric>

#if __has_include(<rapidfuzz/distance/JaroWinkler.hpp>)
#include <rapidfuzz/distance/JaroWinkler.hpp>
#define WEFT_HAS_RAPIDFUZZ
#endif

namespace bench {

std::uint64_t word_pairs::digest() const {
    const double total = std::accumulate(similarities.begin(), similarities.end(), 0.0);
    return static_cast<std::uint64_t>(
        std::lround(1000 * total / static_cast<double>(similarities.size())));
}

void enter_rapidfuzz([[maybe_unused]] word_pairs& work) {
#ifdef WEFT_HAS_RAPIDFUZZ
    const auto run = [&work] {
        for (std::size_t k = 0; k < work.left.size(); ++k)
            work.similarities[k] = static_cast<float>(rapidfuzz::jaro_winkler_similarity(
                work.words[work.left[k]], work.words[work.right[k]]));
    };
    enter({"jaro_winkler", "text", work.left.size(), "RapidFuzz", [] {}, run,
           [&work] { return work.digest(); }});
#else
    std::puts("RapidFuzz is left out: its headers were not found.");
#endif
}

} // namespace bench
