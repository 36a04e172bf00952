// Numbers for clusters that last from one run to the next.
#pragma once

#include <weft/distributed/connected_components.hpp>
#include <weft/linkage/base.hpp>
#include <weft/linkage/host_work.hpp>
#include <weft/linkage/ranks/meeting.hpp>
#include <weft/linkage/text/numbering.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <vector>

namespace weft::linkage {

/// A row of an earlier result.
struct earlier_row {
    std::optional<std::uint32_t> record; ///< Which it is now, unless it was removed.
    std::uint64_t cluster;
};

/// How the clusters of an earlier result became today's.
struct cluster_changes {
    std::size_t kept = 0,
                added = 0;   ///< Today's clusters with an earlier number, and with a new one.
    std::size_t retired = 0; ///< Earlier numbers that no cluster has now.
    std::size_t merges = 0;  ///< Today's clusters that have rows of several earlier ones.
    std::size_t splits = 0;  ///< Earlier clusters whose rows are now in several.

    bool operator==(const cluster_changes&) const = default;
};

class cluster_numbers {
public:
    std::vector<std::uint64_t> of_record;
    cluster_changes changes;

    /// `clusters` names each record's by its first record. A number stays with the cluster that has
    /// most of its rows, or else its first row. The other clusters count on from the largest
    /// number.
    explicit cluster_numbers(std::span<const std::uint32_t> clusters,
                             std::span<const earlier_row> earlier = {})
        : cluster_numbers(clusters, earlier, distributed::share(clusters.size())) {}

    /// For this rank's `own` records. Each rank gives a stretch of the earlier rows.
    cluster_numbers(std::span<const std::uint32_t> clusters, std::span<const earlier_row> earlier,
                    const distributed::share& own) {
        own.ranks().together([&, this] { number(clusters, earlier, own); });
    }

private:
    static constexpr std::uint64_t none = UINT64_MAX;

    /// An earlier row's cluster then, and now if it is still there.
    struct lineage {
        std::uint64_t then;
        std::uint32_t now;
    };

    void number(std::span<const std::uint32_t> clusters, std::span<const earlier_row> earlier,
                const distributed::share& own) {
        using namespace detail;
        const auto require = [&](std::size_t record) {
            if (record >= own.total())
                throw invalid_argument(
                    message("there is no record ", record, " among the ", own.total()));
        };
        weft::detail::require_same_size("cluster_numbers", "the share", own.size(), "the clusters",
                                        clusters.size());
        of_record.assign(clusters.size(), none);
        std::ranges::for_each(clusters, require);
        u64 last = 0;
        for (const auto& [record, number] : earlier) {
            if (record) require(*record);
            if (number > INT64_MAX)
                throw invalid_argument(message("the cluster number ", number, " is too large"));
            last = std::max(last, number);
        }
        if (on_any(own.ranks(), !earlier.empty()))
            hand_down(by_family(lineages(clusters, earlier, own), own), own);

        const lookup firsts(own, clusters);
        std::vector<bool> is_first(clusters.size());
        firsts.put([](std::size_t) { return char{}; },
                   [&](std::size_t r, char) { is_first[r] = true; });
        const bulk<u32> unnumbered = selected(clusters.size(), [&, this](std::size_t r) {
            return is_first[r] && of_record[r] == none;
        });
        const share added(own.ranks(), unnumbered.size());
        last = most_over(own.ranks(), last) + added.first();
        for (const u32 r : unnumbered)
            of_record[r] = ++last;
        changes.added = added.total();
        std::ranges::copy(firsts.get([this](std::size_t r) { return of_record[r]; }),
                          of_record.begin());
    }

    static detail::bulk<lineage> lineages(std::span<const std::uint32_t> clusters,
                                          std::span<const earlier_row> earlier,
                                          const distributed::share& own) {
        using namespace detail;
        const bulk<u32> staying =
            selected(earlier.size(), [&](std::size_t k) { return earlier[k].record.has_value(); });
        const bulk<u32> now = lookup(own, staying.size(), [&](std::size_t k) {
                                  return earlier[staying[k]].record.value_or(0);
                              }).get([&](std::size_t r) { return clusters[r]; });
        auto rows = tabulated<lineage>(
            earlier.size(), [&](std::size_t k) { return lineage{earlier[k].cluster, no_entry}; });
        for (std::size_t k = 0; k < staying.size(); ++k)
            rows[staying[k]].now = now[k];
        return rows;
    }

    /// Brings to one rank all rows that a chain of clusters connects, earlier ones or today's.
    static detail::bulk<lineage> by_family(detail::bulk<lineage> rows,
                                           const distributed::share& own) {
        using namespace detail;
        const communicator& ranks = own.ranks();
        if (ranks.is_alone()) return rows;
        const bulk<u32> heirs = meeting(ranks, rows.size(), [&](std::size_t k) {
                                    return rows[k].then;
                                }).fold([&](std::size_t k) { return rows[k].now; }, minimum{});
        const auto or_first = [](u32 cluster) { return cluster != no_entry ? cluster : 0; };
        const bulk<u32> from = tabulated<u32>(rows.size(),
                                              [&](std::size_t k) { return or_first(heirs[k]); }),
                        to = tabulated<u32>(rows.size(), [&](std::size_t k) {
                            return rows[k].now != no_entry ? rows[k].now : from[k];
                        });
        const std::size_t edges = own.total() > 0 ? rows.size() : 0;
        bulk<u32> roots(own.size());
        distributed::connected_components<weft::detail::plain_host>(ranks, from.data(), to.data(),
                                                                    edges, roots);
        const bulk<u32> families = fetched(
            own, edges, [&](std::size_t k) { return from[k]; },
            [&](std::size_t r) { return roots[r]; });
        return route(ranks, rows.size(),
                     [&](std::size_t k) {
                         return rank_for(ranks, heirs[k] != no_entry ? families[k] : rows[k].then);
                     })
            .send([&](std::size_t k) { return rows[k]; });
    }

    /// Gives the earlier numbers to the first records of their heirs.
    void hand_down(const detail::bulk<lineage>& rows, const distributed::share& own) {
        using namespace detail;
        const auto numbered = [&](const auto& key) { return numbering::of_keys(rows.size(), key); };
        const numbering then = numbered([&](std::size_t k) { return rows[k].then; }),
                        now = numbered([&](std::size_t k) { return rows[k].now; }),
                        shares = numbered([&](std::size_t k) {
                            return u64{then.of_item[k]} << 32 | rows[k].now;
                        });
        const bulk<u32> sizes = shares.counts();
        bulk<u32> order = shares.firsts;
        std::ranges::stable_sort(order, std::greater{},
                                 [&](u32 k) { return sizes[shares.of_item[k]]; });

        std::vector<u32> heirs(then.firsts.size()), forebears(now.firsts.size());
        std::vector<bool> is_taken(heirs.size()), has_number(forebears.size());
        std::vector<lineage> kept;
        for (const u32 k : order) {
            if (rows[k].now == no_entry) continue;
            const u32 earlier = then.of_item[k], later = now.of_item[k];
            changes.splits += ++heirs[earlier] == 2 ? 1 : 0;
            changes.merges += ++forebears[later] == 2 ? 1 : 0;
            if (is_taken[earlier] || has_number[later]) continue;
            is_taken[earlier] = has_number[later] = true;
            kept.push_back(rows[k]);
        }
        lookup(own, kept.size(), [&](std::size_t k) { return kept[k].now; })
            .put([&](std::size_t k) { return kept[k].then; },
                 [this](std::size_t r, u64 earlier) { of_record[r] = earlier; });
        changes.kept = kept.size();
        changes.retired = then.firsts.size() - kept.size();
        for (std::size_t* const count :
             {&changes.kept, &changes.retired, &changes.merges, &changes.splits})
            *count = sum_over(own.ranks(), *count);
    }
};

} // namespace weft::linkage
