// The records of each cluster, and the value that stands for them.
#pragma once

#include <weft/linkage/base.hpp>
#include <weft/linkage/host_work.hpp>
#include <weft/linkage/ranks/route.hpp>
#include <weft/linkage/spelling.hpp>
#include <weft/linkage/text/ascii.hpp>
#include <weft/parallel.hpp>

#include <algorithm>
#include <compare>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

namespace weft::linkage {

/// Clusters are in the order of their labels, and the records of each in ascending order.
class cluster_members {
public:
    explicit cluster_members(std::span<const std::uint32_t> clusters)
        : cluster_members(clusters, distributed::share(clusters.size())) {}

    /// For this rank's `own` records. It gets the clusters whose first records are among those.
    cluster_members(std::span<const std::uint32_t> clusters, const distributed::share& own) {
        own.ranks().together([&, this] { collect(clusters, own); });
    }

    std::size_t size() const { return firsts_.size() - 1; }

    std::span<const std::uint32_t> operator[](std::size_t k) const {
        return {records_.data() + firsts_[k], records_.data() + firsts_[k + 1]};
    }

private:
    void collect(std::span<const std::uint32_t> clusters, const distributed::share& own) {
        weft::detail::require_same_size("cluster_members", "the share", own.size(), "the clusters",
                                        clusters.size());
        if (!own.ranks().is_alone() && !clusters.empty() &&
            std::ranges::max(clusters) >= own.total())
            throw invalid_argument(
                "cluster_members: on several ranks, a record must name each cluster");
        const detail::route to_firsts(own.ranks(), clusters.size(),
                                      [&](std::size_t r) { return own.owner(clusters[r]); });
        auto labels = to_firsts.send([&](std::size_t r) { return clusters[r]; });
        records_ = to_firsts.send(
            [&](std::size_t r) { return static_cast<std::uint32_t>(own.first() + r); });
        const std::size_t n = labels.size();
        parallel<weft::detail::plain_host>::sort_by_key(labels, records_);
        firsts_ = detail::selected(
            n + 1, [&](std::size_t k) { return k == 0 || k == n || labels[k] != labels[k - 1]; });
    }

    detail::bulk<std::uint32_t> records_, firsts_;
};

/// The commonest of the cells that are not missing, and of equally common ones the first. Cells
/// that differ only in case or outer spaces count together, and their commonest spelling stands for
/// them. If all are missing, it is the first that is not empty.
inline std::string_view commonest_value(std::span<const std::string_view> cells) {
    if (cells.size() == 1) return cells[0];
    struct spelling {
        std::string folded;
        std::string_view typed;
        std::size_t place;

        auto operator<=>(const spelling&) const = default;
    };
    std::vector<spelling> present;
    for (std::size_t k = 0; k < cells.size(); ++k)
        if (!is_missing(cells[k])) present.push_back({detail::folded(cells[k]), cells[k], k});
    if (present.empty()) {
        const auto typed = std::ranges::find_if_not(cells, &std::string_view::empty);
        return typed != cells.end() ? *typed : "";
    }
    std::ranges::sort(present);

    const auto longest_run = [](std::span<const spelling> all, auto spelling::* key) {
        std::span<const spelling> best;
        const auto rank = [](std::span<const spelling> run) {
            return std::pair(run.size(), ~std::ranges::min(run, {}, &spelling::place).place);
        };
        auto best_rank = std::pair(std::size_t{0}, std::size_t{0});
        for (auto first = all.begin(); first != all.end();) {
            const std::span run(first,
                                std::ranges::upper_bound(first, all.end(), (*first).*key, {}, key));
            if (rank(run) > best_rank) std::tie(best, best_rank) = std::pair(run, rank(run));
            first = run.end();
        }
        return best;
    };
    return longest_run(longest_run(present, &spelling::folded), &spelling::typed)[0].typed;
}

} // namespace weft::linkage
