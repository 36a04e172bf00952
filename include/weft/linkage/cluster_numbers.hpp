// Numbers for clusters that last from one run to the next.
#pragma once

#include <weft/linkage/base.hpp>
#include <weft/linkage/host_work.hpp>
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
        : of_record(clusters.size(), none) {
        std::uint64_t last = 0;
        for (const auto& [record, number] : earlier) {
            if (record >= clusters.size())
                throw invalid_argument(detail::message("there is no record ", record.value_or(0),
                                                       " among the ", clusters.size()));
            if (number > INT64_MAX)
                throw invalid_argument(
                    detail::message("the cluster number ", number, " is too large"));
            last = std::max(last, number);
        }
        hand_down(clusters, earlier);
        for (std::size_t record = 0; record < clusters.size(); ++record) {
            std::uint64_t& own = of_record.at(clusters[record]);
            if (own == none) {
                own = ++last;
                ++changes.added;
            }
            of_record[record] = own;
        }
    }

private:
    static constexpr std::uint64_t none = UINT64_MAX;

    /// Gives the earlier numbers to the first records of their heirs.
    void hand_down(std::span<const std::uint32_t> clusters, std::span<const earlier_row> earlier) {
        using namespace detail;
        if (earlier.empty()) return;
        const auto numbered = [&](const auto& key) {
            return numbering(
                earlier.size(), [&](std::size_t k) { return weft::detail::hash_key(key(k)); },
                [&](std::size_t a, std::size_t b) { return key(a) == key(b); });
        };
        const auto now = [&](std::size_t k) {
            const std::optional<u32> record = earlier[k].record;
            return record ? clusters[*record] : no_entry;
        };
        const numbering then = numbered([&](std::size_t k) { return earlier[k].cluster; }),
                        shares = numbered(
                            [&](std::size_t k) { return u64{then.of_item[k]} << 32 | now(k); });
        const bulk<u32> sizes = shares.counts();
        bulk<u32> order = shares.firsts;
        std::ranges::stable_sort(order, std::greater{},
                                 [&](u32 k) { return sizes[shares.of_item[k]]; });

        std::vector<u32> heirs(then.firsts.size()), forebears(clusters.size());
        std::vector<bool> is_taken(then.firsts.size());
        for (const u32 k : order) {
            if (now(k) == no_entry) continue;
            changes.splits += ++heirs[then.of_item[k]] == 2 ? 1 : 0;
            changes.merges += ++forebears.at(now(k)) == 2 ? 1 : 0;
            if (is_taken[then.of_item[k]] || of_record[now(k)] != none) continue;
            is_taken[then.of_item[k]] = true;
            of_record[now(k)] = earlier[k].cluster;
            ++changes.kept;
        }
        changes.retired = then.firsts.size() - changes.kept;
    }
};

} // namespace weft::linkage
