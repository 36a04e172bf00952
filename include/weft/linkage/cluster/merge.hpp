// Clusters that resist chaining.
//
// This is average-linkage clustering. Links are taken strongest first, and one joins its two
// clusters only if the mean probability of the pairs between them reaches the threshold. So one
// stray link cannot join two large clusters.
//
// That rule alone would shut out a record with many errors, which matches only some members of a
// large cluster. So where clusters of sizes a and b meet, and b > a^2, the sum of the probabilities
// is divided by a^2 sqrt(b), which is less than their a b pairs.
#pragma once

#include <weft/linkage/base.hpp>
#include <weft/linkage/host_work.hpp>
#include <weft/linkage/model.hpp>
#include <weft/linkage/table_layout.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <set>
#include <span>
#include <tuple>
#include <utility>
#include <vector>

namespace weft::linkage::detail {

/// The weight of a link that must join, and the negative of it for a pair that must not be joined.
inline constexpr double binding_weight = std::numeric_limits<double>::max();

/// That of a link between copies, which joins unless such a pair stands against it.
inline constexpr double weight_of_copies = binding_weight / 2;

/// Each component may be merged by a thread of its own.
class merger {
public:
    merger(const table_layout& all, std::span<const scored_pair> links, double threshold,
           bool one_to_one)
        : all_(all), links_(links), threshold_(threshold), one_to_one_(one_to_one),
          neighbours_(2 * links.size()),
          nodes_(tabulated<node>(all.size(),
                                 [](std::size_t r) {
                                     const auto own = static_cast<u32>(r);
                                     return node{nullptr, 0, own, own, own, 1};
                                 })),
          by_table_(all.links_only || one_to_one ? all.size() : 0) {}

    /// `order` has the places of its links, strongest first. Other components have `before` links.
    void merge_component(std::span<const u32> order, std::size_t before) {
        list_neighbours(order, &neighbours_[2 * before]);
        std::set<std::tuple<u32, u32, u32>> refused; // two clusters, and their records then
        for (const u32 k : order) {
            const scored_pair& link = links_[k];
            if (link.band != band::match) break;
            const auto [small, large] = clusters_of(link.pair);
            if (small == large || (one_to_one_ && pairs_within_tables(small, large) > 0)) continue;
            const std::tuple attempt(small, large, nodes_[small].size + nodes_[large].size);
            if (refused.contains(attempt)) continue;
            if (belong_together(small, large, link.weight >= weight_of_copies))
                absorb(small, large);
            else
                refused.insert(attempt);
        }
    }

    /// Each record's cluster, as its first record.
    std::vector<u32> labels() const {
        std::vector<u32> labels(nodes_.size());
        weft::detail::on_host_threads(
            labels.size(), [&](std::size_t r) { labels[r] = nodes_[nodes_[r].cluster].first; });
        return labels;
    }

private:
    struct neighbour {
        u32 record;
        float chance; ///< Negative where the two must not be joined.
    };

    /// A record. One of each cluster names it, and has its first record and its size.
    struct node {
        neighbour* neighbours;
        u32 degree, cluster, next_member, first, size;
    };

    void list_neighbours(std::span<const u32> order, neighbour* room) {
        for (const u32 k : order) {
            ++nodes_[links_[k].pair.left].degree;
            ++nodes_[links_[k].pair.right].degree;
        }
        const auto add = [&](node& own, neighbour other) {
            if (own.neighbours == nullptr) own.neighbours = room += own.degree;
            *--own.neighbours = other;
        };
        for (const u32 k : order) {
            const auto [left, right] = links_[k].pair;
            const auto chance = static_cast<float>(
                links_[k].weight == -binding_weight ? -1 : links_[k].probability());
            add(nodes_[left], {right, chance});
            add(nodes_[right], {left, chance});
        }
    }

    template <class Visit>
    void for_each_member(u32 cluster, Visit visit) const {
        u32 member = cluster;
        do {
            visit(member);
        } while ((member = nodes_[member].next_member) != cluster);
    }

    /// The smaller first.
    std::pair<u32, u32> clusters_of(record_pair pair) const {
        const u32 a = nodes_[pair.left].cluster, b = nodes_[pair.right].cluster;
        return std::pair(nodes_[a].size, b) > std::pair(nodes_[b].size, a) ? std::pair(b, a)
                                                                           : std::pair(a, b);
    }

    u32 records_in(u32 cluster, std::size_t table) const {
        if (nodes_[cluster].size > 1) return by_table_[cluster][table];
        return all_.table_of(cluster) == table ? 1 : 0;
    }

    /// Of the pairs between two clusters.
    double pairs_within_tables(u32 small, u32 large) const {
        double pairs = 0;
        for (std::size_t table = 0; table < all_.table_count(); ++table)
            pairs += static_cast<double>(records_in(small, table)) * records_in(large, table);
        return pairs;
    }

    /// A pair that is no link counts as 0, unless it is one that cannot match.
    bool belong_together(u32 small, u32 large, bool is_sure) const {
        double total = 0;
        bool is_barred = false;
        for_each_member(small, [&](u32 member) {
            for (const auto [other, chance] :
                 std::span(nodes_[member].neighbours, nodes_[member].degree))
                if (nodes_[other].cluster == large) {
                    total += chance;
                    is_barred = is_barred || chance < 0;
                }
        });
        const double a = nodes_[small].size,
                     pairs = a * nodes_[large].size -
                             (all_.links_only ? pairs_within_tables(small, large) : 0);
        return !is_barred && (is_sure || pairs == 1 ||
                              total >= threshold_ * std::min(pairs, a * std::sqrt(a * pairs)));
    }

    void absorb(u32 small, u32 large) {
        if (!by_table_.empty()) {
            std::vector<u32> both(all_.table_count());
            for (std::size_t table = 0; table < both.size(); ++table)
                both[table] = records_in(small, table) + records_in(large, table);
            by_table_[large] = std::move(both);
            by_table_[small] = std::vector<u32>();
        }
        for_each_member(small, [&](u32 member) { nodes_[member].cluster = large; });
        std::swap(nodes_[small].next_member, nodes_[large].next_member); // two rings become one
        nodes_[large].size += nodes_[small].size;
        nodes_[large].first = std::min(nodes_[large].first, nodes_[small].first);
    }

    const table_layout& all_;
    std::span<const scored_pair> links_;
    double threshold_;
    bool one_to_one_;
    bulk<neighbour> neighbours_;
    bulk<node> nodes_;
    std::vector<std::vector<u32>> by_table_; // a cluster's records of each, if it has several
};

} // namespace weft::linkage::detail
