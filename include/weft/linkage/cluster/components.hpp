// From links to clusters. The links are on the host, and stay there.
#pragma once

#include <weft/dispatch/host_threads.hpp>
#include <weft/distributed/connected_components.hpp>
#include <weft/linkage/base.hpp>
#include <weft/linkage/cluster/merge.hpp>
#include <weft/linkage/decisions.hpp>
#include <weft/linkage/host_work.hpp>
#include <weft/linkage/model.hpp>
#include <weft/linkage/ranks/links.hpp>
#include <weft/linkage/records.hpp>
#include <weft/parallel.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <span>
#include <tuple>
#include <vector>

namespace weft::linkage::detail {

/// The connected component of each link, which is named by its first record.
inline bulk<u32> components_of(const share& own, std::span<const scored_pair> links) {
    const std::size_t n = links.size();
    const bulk<u32> left = tabulated<u32>(n, [&](std::size_t k) { return links[k].pair.left; }),
                    right = tabulated<u32>(n, [&](std::size_t k) { return links[k].pair.right; });
    bulk<u32> of_record(own.size());
    distributed::connected_components<weft::detail::plain_host>(own.ranks(), left.data(),
                                                                right.data(), n, of_record);
    return fetched(
        own, n, [&](std::size_t k) { return left[k]; },
        [&](std::size_t r) { return of_record[r]; });
}

/// Each record's cluster, named by its first record. No cluster reaches beyond a connected
/// component of the links, so each of those is merged by one thread.
inline std::vector<u32> merge_links(const table_layout& all, std::span<const scored_pair> links,
                                    double threshold, bool one_to_one) {
    using host = weft::detail::plain_host;
    const std::size_t n = links.size();

    // Bring the links of each component together.
    bulk<u32> of_link = components_of(share(all.size()), links),
              order = tabulated<u32>(n, [](std::size_t k) { return static_cast<u32>(k); });
    parallel<host>::sort_by_key(of_link, order);
    const bulk<u32> firsts = selected(
        n + 1, [&](std::size_t k) { return k == 0 || k == n || of_link[k] != of_link[k - 1]; });

    merger clusters(all, links, threshold, one_to_one);
    weft::detail::on_host_threads(firsts.size() - 1, [&](std::size_t component) {
        const std::span<u32> own(order.data() + firsts[component],
                                 order.data() + firsts[component + 1]);
        std::ranges::sort(own, {}, [&](u32 k) {
            return std::tuple(-links[k].weight, links[k].pair.left, links[k].pair.right, k);
        });
        clusters.merge_component(own, firsts[component]);
    });
    return clusters.labels();
}

/// The same for this rank's records. Each component is merged on one rank.
inline std::vector<u32> cluster_links(const records& all, std::span<const scored_pair> links,
                                      double threshold, bool one_to_one) {
    if (all.ranks().is_alone()) return merge_links(all.layout(), links, threshold, one_to_one);
    const bulk<u32> components = components_of(all.own(), links);
    const gathered_links own(all.ranks(), links, [&](std::size_t k) { return components[k]; });
    const std::vector<u32> found =
        merge_links(own.layout(all.layout()), own.links, threshold, one_to_one);
    std::vector<u32> labels(all.own().size());
    std::iota(labels.begin(), labels.end(), all.own().first());
    lookup(all.own(), own.records)
        .put([&](std::size_t k) { return own.records[found[k]]; },
             [&](std::size_t r, u32 label) { labels[r] = label; });
    return labels;
}

/// The same, bound by the decisions. Surplus records follow the first of their kind, whatever their
/// links. One that a decision names is linked to that first one instead, so that it can be kept
/// from it.
inline std::vector<u32> cluster_records(const records& all, std::span<const scored_pair> links,
                                        const rulings& decided, double threshold, bool one_to_one) {
    const share& own = all.own();
    const bool has_surplus = !one_to_one && all.surplus_count() > 0;
    if (!has_surplus && decided.distinct().empty())
        return cluster_links(all, links, threshold, one_to_one);
    const std::span<const record_pair> surplus =
        all.surplus().first(has_surplus ? all.surplus().size() : 0);
    const bulk<std::uint8_t> is_surplus = fetched(
        own, has_surplus ? 2 * links.size() : 0,
        [&](std::size_t k) { return end_of(links[k / 2].pair, k); },
        [&](std::size_t r) -> std::uint8_t { return all.is_surplus(own.first() + r) ? 1 : 0; });
    std::vector<scored_pair> others;
    for (std::size_t k = 0; k < links.size(); ++k)
        if (!has_surplus || is_surplus[2 * k] + is_surplus[2 * k + 1] == 0)
            others.push_back(links[k]);
    for (const auto& [pair, is_match] : decided.distinct())
        if (own.has(pair.left))
            others.push_back({pair, is_match ? binding_weight : -binding_weight,
                              is_match ? band::match : band::reject});
    for (const record_pair& copy : surplus)
        if (decided.names(copy.right)) others.push_back({copy, weight_of_copies, band::match});
    std::vector<u32> labels = cluster_links(all, others, threshold, one_to_one);
    const bulk<u32> of_first = fetched(
        own, surplus.size(), [&](std::size_t k) { return surplus[k].left; },
        [&](std::size_t r) { return labels[r]; });
    for (std::size_t k = 0; k < surplus.size(); ++k)
        if (!decided.names(surplus[k].right)) labels[surplus[k].right - own.first()] = of_first[k];
    return labels;
}

} // namespace weft::linkage::detail
