#include "outcome.hpp"

#include <algorithm>
#include <numeric>

namespace linker {

void outcome::number_clusters(std::span<const std::uint32_t> firsts) {
    std::vector<std::uint32_t> sizes;
    clusters.resize(firsts.size());
    for (std::size_t record = 0; record < firsts.size(); ++record) {
        if (firsts[record] == record) sizes.push_back(0);
        clusters[record] = firsts[record] == record ? static_cast<std::uint32_t>(sizes.size())
                                                    : clusters[firsts[record]];
        ++sizes[clusters[record] - 1];
    }
    for (const std::uint32_t size : sizes)
        ++clusters_of_size[size];
}

std::uint64_t outcome::cluster_count() const {
    return clusters.empty() ? 0 : std::ranges::max(clusters);
}

std::uint64_t outcome::rows_alone() const {
    return clusters_of_size.contains(1) ? clusters_of_size.at(1) : 0;
}

std::uint64_t outcome::pairs_compared() const {
    return std::accumulate(histogram.pairs.begin(), histogram.pairs.end(), std::uint64_t{0});
}

std::uint64_t outcome::pairs_in(linkage::band which) const {
    return static_cast<std::uint64_t>(
        std::ranges::count(links, which, &linkage::scored_pair::band));
}

} // namespace linker
