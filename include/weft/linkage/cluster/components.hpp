// From links to clusters. The links are on the host, and stay there.
#pragma once

#include <weft/algorithms/connected_components.hpp>
#include <weft/dispatch/host_threads.hpp>
#include <weft/linkage/base.hpp>
#include <weft/linkage/cluster/merge.hpp>
#include <weft/linkage/decisions.hpp>
#include <weft/linkage/host_work.hpp>
#include <weft/linkage/model.hpp>
#include <weft/linkage/records.hpp>
#include <weft/parallel.hpp>

#include <algorithm>
#include <cstddef>
#include <span>
#include <tuple>
#include <vector>

namespace weft::linkage::detail {

/// Each record's cluster, named by its first record. No cluster reaches beyond a connected
/// component of the links, so each of those is merged by one thread.
inline std::vector<u32> cluster_links(const records& all, std::span<const scored_pair> links,
                                      double threshold, bool one_to_one) {
    using host = weft::detail::plain_host;
    const std::size_t n = links.size();
    const bulk<u32> left = tabulated<u32>(n, [&](std::size_t k) { return links[k].pair.left; }),
                    right = tabulated<u32>(n, [&](std::size_t k) { return links[k].pair.right; });
    bulk<u32> of_record(all.size());
    connected_components<host>(left.data(), right.data(), n, of_record);

    // Bring the links of each component together.
    bulk<u32> of_link = tabulated<u32>(n, [&](std::size_t k) { return of_record[left[k]]; }),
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

/// The same, bound by the decisions. Surplus records follow the first of their kind, whatever their
/// links. One that a decision names is linked to that first one instead, so that it can be kept
/// from it.
inline std::vector<u32> cluster_records(const records& all, std::span<const scored_pair> links,
                                        const rulings& decided, double threshold, bool one_to_one) {
    const std::span<const record_pair> surplus =
        all.surplus().first(one_to_one ? 0 : all.surplus().size());
    if (surplus.empty() && decided.distinct().empty())
        return cluster_links(all, links, threshold, one_to_one);
    std::vector<scored_pair> others;
    for (const scored_pair& link : links)
        if (surplus.empty() ||
            (!all.is_surplus(link.pair.left) && !all.is_surplus(link.pair.right)))
            others.push_back(link);
    for (const auto& [pair, is_match] : decided.distinct())
        others.push_back({pair, is_match ? binding_weight : -binding_weight,
                          is_match ? band::match : band::reject});
    for (const record_pair& copy : surplus)
        if (decided.names(copy.right)) others.push_back({copy, weight_of_copies, band::match});
    std::vector<u32> labels = cluster_links(all, others, threshold, one_to_one);
    for (const record_pair& copy : surplus)
        if (!decided.names(copy.right)) labels[copy.right] = labels[copy.left];
    return labels;
}

} // namespace weft::linkage::detail
