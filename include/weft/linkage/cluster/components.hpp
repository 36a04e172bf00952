// From links to clusters. The links are on the host, and stay there.
#pragma once

#include <weft/algorithms/connected_components.hpp>
#include <weft/dispatch/host_threads.hpp>
#include <weft/linkage/base.hpp>
#include <weft/linkage/cluster/merge.hpp>
#include <weft/linkage/model.hpp>
#include <weft/linkage/records.hpp>
#include <weft/parallel.hpp>

#include <algorithm>
#include <cstddef>
#include <numeric>
#include <span>
#include <tuple>
#include <utility>
#include <vector>

namespace weft::linkage::detail {

/// Each record's cluster, named by its first record. No cluster reaches beyond a connected
/// component of the links, so each of those is merged by one thread.
inline std::vector<u32> cluster_links(const records& all, std::span<const scored_pair> links,
                                      double threshold, bool one_to_one) {
    using host = weft::detail::plain_host;
    const std::size_t n = links.size();
    std::vector<u32> left(n), right(n), of_record(all.size());
    for (std::size_t k = 0; k < n; ++k)
        std::tie(left[k], right[k]) = std::pair(links[k].pair.left, links[k].pair.right);
    connected_components<host>(left.begin(), right.begin(), n, of_record);

    // Bring the links of each component together.
    std::vector<u32> of_link = std::move(left), order = std::move(right), firsts;
    std::ranges::transform(of_link, of_link.begin(), [&](u32 record) { return of_record[record]; });
    std::iota(order.begin(), order.end(), 0);
    parallel<host>::sort_by_key(of_link, order);
    for (u32 k = 0; k <= n; ++k)
        if (k == 0 || k == n || of_link[k] != of_link[k - 1]) firsts.push_back(k);

    merger clusters(all, links, threshold, one_to_one);
    weft::detail::on_host_threads(firsts.size() - 1, [&](std::size_t component) {
        const std::span<u32> own(order.data() + firsts[component],
                                 order.data() + firsts[component + 1]);
        std::ranges::sort(own, {}, [&](u32 k) {
            return std::tuple(-links[k].weight, links[k].pair.left, links[k].pair.right, k);
        });
        clusters.merge_component(own);
    });
    return clusters.labels();
}

/// The same, but that surplus records follow the first of their kind, whatever their links.
inline std::vector<u32> cluster_records(const records& all, std::span<const scored_pair> links,
                                        double threshold, bool one_to_one) {
    if (all.surplus().empty() || one_to_one)
        return cluster_links(all, links, threshold, one_to_one);
    std::vector<scored_pair> others;
    for (const scored_pair& link : links)
        if (!all.is_surplus(link.pair.left) && !all.is_surplus(link.pair.right))
            others.push_back(link);
    std::vector<u32> labels = cluster_links(all, others, threshold, false);
    for (const record_pair& copy : all.surplus())
        labels[copy.right] = labels[copy.left];
    return labels;
}

} // namespace weft::linkage::detail
