// The links on which a result hangs.
#pragma once

#include <weft/algorithms/connected_components.hpp>
#include <weft/distributed/sort.hpp>
#include <weft/linkage/base.hpp>
#include <weft/linkage/host_work.hpp>
#include <weft/linkage/model.hpp>
#include <weft/linkage/ranks/links.hpp>
#include <weft/linkage/tuning.hpp>
#include <weft/parallel.hpp>

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>
#include <tuple>
#include <utility>
#include <vector>

namespace weft::linkage {

/// The strongest link between two groups of records. One decision on it settles all their pairs.
struct doubt {
    scored_pair link;
    bool is_joined;         ///< Whether the groups are parts of one cluster, or two clusters.
    double expected_errors; ///< The pairs between them that are wrongly joined, or missed.
};

namespace detail {

/// Within each cluster, the links of its maximum spanning tree that are short of `certain` bits.
inline void add_weak_joins(std::span<const u32> clusters, std::span<const scored_pair> links,
                           double certain, std::vector<doubt>& found) {
    const auto is_within = [&](const scored_pair& link) {
        return clusters[link.pair.left] == clusters[link.pair.right];
    };
    const bulk<u32> left = tabulated<u32>(links.size(),
                                          [&](std::size_t k) { return links[k].pair.left; }),
                    right = tabulated<u32>(links.size(), [&](std::size_t k) {
                        return links[k].weight >= certain && is_within(links[k])
                                   ? links[k].pair.right
                                   : left[k];
                    });
    bulk<u32> parents(clusters.size()), sizes = filled(clusters.size(), 0u);
    connected_components<weft::detail::plain_host>(left.data(), right.data(), links.size(),
                                                   parents);
    for (const u32 root : parents)
        ++sizes[root];

    bulk<u32> weak = selected(links.size(), [&](std::size_t k) {
        return parents[links[k].pair.left] != parents[links[k].pair.right] && is_within(links[k]);
    });
    bulk<double> lightness =
        tabulated<double>(weak.size(), [&](std::size_t k) { return -links[weak[k]].weight; });
    parallel<weft::detail::plain_host>::sort_by_key(lightness, weak);
    const weft::detail::forest<weft::detail::plain_host, u32> trees{
        {parents.data(), parents.size()}};
    for (const u32 k : weak)
        if (const u32 a = trees.root(links[k].pair.left), b = trees.root(links[k].pair.right);
            a != b) {
            found.push_back(
                {links[k], true, probability_of(-links[k].weight) * sizes[a] * sizes[b]});
            parents[std::max(a, b)] = std::min(a, b);
            sizes[std::min(a, b)] += sizes[std::max(a, b)];
        }
}

/// One for each two clusters that have a link.
inline void add_near_misses(std::span<const u32> clusters, std::span<const scored_pair> links,
                            std::vector<doubt>& found) {
    const auto ends = [&](u32 k) -> std::pair<u32, u32> {
        return std::minmax(clusters[links[k].pair.left], clusters[links[k].pair.right]);
    };
    bulk<u32> across = selected(links.size(), [&](std::size_t k) {
        return clusters[links[k].pair.left] != clusters[links[k].pair.right];
    });
    std::ranges::sort(across, {}, [&](u32 k) { return std::tuple(ends(k), -links[k].weight, k); });
    for (std::size_t i = 0; i < across.size(); ++i) {
        if (i == 0 || ends(across[i]) != ends(across[i - 1]))
            found.push_back({links[across[i]], false, 0});
        found.back().expected_errors += links[across[i]].probability();
    }
}

/// Both kinds. Each is found on the rank where the links of its first cluster come together.
inline std::vector<doubt> find_doubts(const share& own, std::span<const u32> clusters,
                                      std::span<const scored_pair> links, double certain) {
    std::vector<doubt> found;
    const auto add_both = [&](std::span<const u32> labels, std::span<const scored_pair> among) {
        add_weak_joins(labels, among, certain, found);
        add_near_misses(labels, among, found);
    };
    if (own.ranks().is_alone()) return add_both(clusters, links), found;

    const auto cluster = [&](std::size_t r) { return clusters[r]; };
    const bulk<u32> of_end = fetched(
        own, 2 * links.size(), [&](std::size_t k) { return end_of(links[k / 2].pair, k); },
        cluster);
    const gathered_links here(own.ranks(), links, [&](std::size_t k) {
        return std::min(of_end[2 * k], of_end[2 * k + 1]);
    });
    add_both(lookup(own, here.records).get(cluster), here.links);
    for (doubt& each : found)
        each.link.pair = {here.records[each.link.pair.left], here.records[each.link.pair.right]};
    return found;
}

/// From the most expected errors down, and ties by their records.
inline void sort_doubts(const communicator& ranks, std::vector<doubt>& doubts) {
    const auto sort_by = [&](const auto& key) {
        bulk<u64> keys =
            tabulated<u64>(doubts.size(), [&](std::size_t k) { return key(doubts[k]); });
        distributed::sort_by_key<weft::detail::plain_host>(ranks, keys, doubts);
    };
    sort_by([](const doubt& each) { return word_of(each.link.pair); });
    sort_by([](const doubt& each) { return ~std::bit_cast<u64>(each.expected_errors); });
}

} // namespace detail
} // namespace weft::linkage
