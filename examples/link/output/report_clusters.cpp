#include "report_clusters.hpp"

#include "../words.hpp"
#include "charts.hpp"
#include "page_parts.hpp"
#include "shown_rows.hpp"

#include <algorithm>
#include <bit>
#include <cstddef>
#include <functional>
#include <map>
#include <span>
#include <utility>
#include <vector>

namespace linker {
namespace {

/// Enough to judge by, in a page or two for each section.
constexpr std::size_t clusters_shown = 5, rows_shown = 8;

/// The size of a cluster, and then the records to show. They are evenly spread, and those of its
/// weakest link come first.
std::vector<std::uint32_t> pick_rows(const outcome& found, std::uint32_t first,
                                     const linkage::scored_pair* weakest) {
    std::vector<std::uint32_t> shown;
    if (found.own().has(first)) {
        std::size_t cluster = 0;
        while (found.members[cluster][0] != first)
            ++cluster;
        const std::span<const std::uint32_t> records = found.members[cluster];
        if (weakest != nullptr) shown = {weakest->pair.left, weakest->pair.right};
        const std::size_t count = std::min(records.size(), rows_shown);
        for (std::size_t k = 0; k < count && shown.size() < count; ++k)
            if (const std::uint32_t record = records[k * records.size() / count];
                std::ranges::count(shown, record) == 0)
                shown.push_back(record);
        shown.insert(shown.begin(), static_cast<std::uint32_t>(records.size()));
    }
    linkage::detail::broadcast(found.ranks(), found.own().owner(first), shown);
    return shown;
}

/// For the cluster with that first record. It is collective.
html cluster_table(const outcome& found, std::uint32_t first, const linkage::scored_pair* weakest) {
    const job& input = found.input;
    const std::vector<std::uint32_t> picked = pick_rows(found, first, weakest);
    const std::span shown = std::span(picked).subspan(1);
    const std::size_t size = picked[0], marked = weakest != nullptr ? 2 : 0;
    const shown_rows cells_of(found, shown, true);

    const std::vector<linkage::field>& fields = found.resolved.model.schema.fields();
    html names = heading("id");
    if (input.ids.has_sources()) names += heading("File");
    for (const linkage::field& each : fields)
        names += heading(each.name);
    html rows = html::tag("tr", names);
    for (std::size_t k = 0; k < shown.size(); ++k) {
        html row = cell(shortened(cells_of.ids[k], 80));
        if (input.ids.has_sources()) row += cell(input.ids.source(shown[k]));
        for (std::size_t f = 0; f < fields.size(); ++f)
            row += cell(shortened(cells_of.values[f][k], 120));
        rows += html::tag(k < marked ? "tr class=marked" : "tr", row);
    }
    const std::string about =
        message(counted(size, "row"),
                shown.size() < size ? message(", of which ", shown.size(), " are shown") : "",
                weakest != nullptr ? "; weakest link " + decimal(weakest->probability(), 3) : "");
    return html::tag(
        "div class=cluster",
        html::tag("h3", message("Cluster ", cells_of.clusters[0]), html::tag("small", about)),
        html::tag("table", rows));
}

} // namespace

html cluster_sizes(const outcome& found) {
    // Past eight rows, sizes are grouped by doubling.
    std::map<std::size_t, std::pair<std::uint64_t, std::uint64_t>>
        groups; // clusters and rows, by largest size
    for (const auto& [size, clusters] : found.clusters_of_size) {
        auto& group = groups[size <= 8 ? size : std::bit_ceil(size)];
        group = {group.first + clusters, group.second + clusters * size};
    }
    html rows = html::tag("tr", heading("Rows in a cluster"), number_heading("Clusters"),
                          number_heading("Rows"), heading("Share of rows"));
    for (const auto& [size, group] : groups)
        rows += html::tag(
            "tr", cell(size <= 8 ? grouped(size) : grouped(size / 2 + 1) + " to " + grouped(size)),
            number(grouped(group.first)), number(grouped(group.second)),
            share_bar(static_cast<double>(group.second) /
                      static_cast<double>(found.input.ids.size())));
    return section("Cluster sizes",
                   groups.empty()
                       ? "There are none."
                       : "The largest has " +
                             counted(found.clusters_of_size.rbegin()->first, "row") + '.',
                   html::tag("table", rows));
}

html largest_clusters(const outcome& found) {
    struct cluster {
        std::size_t size;
        std::uint32_t first;
    };
    const auto first_few = [](auto all) {
        const std::size_t kept = std::min(all.size(), clusters_shown);
        std::ranges::partial_sort(
            all, all.begin() + static_cast<std::ptrdiff_t>(kept), std::greater{},
            [](const cluster& each) { return std::pair(each.size, ~each.first); });
        all.resize(kept);
        return all;
    };
    std::vector<cluster> own;
    for (std::size_t k = 0; k < found.members.size(); ++k)
        if (found.members[k].size() > 1)
            own.push_back({found.members[k].size(), found.members[k][0]});
    const auto largest = first_few(linkage::detail::gathered(found.ranks(), first_few(own)));
    html tables;
    for (const cluster& each : largest)
        tables += cluster_table(found, each.first, nullptr);
    return section("Largest clusters",
                   largest.empty() ? "No cluster has more than one row."
                                   : "A value that strangers share shows here first, as a cluster "
                                     "of rows that differ in the rest.",
                   tables);
}

html least_certain_clusters(const outcome& found) {
    struct weak_link {
        linkage::scored_pair link;
        std::uint32_t cluster;
    };
    const auto first_few = [](auto all) {
        std::ranges::stable_sort(all, {}, [](const weak_link& each) { return each.link.weight; });
        std::vector<weak_link> kept;
        for (const weak_link& each : all)
            if (kept.size() < clusters_shown &&
                std::ranges::count(kept, each.cluster, &weak_link::cluster) == 0)
                kept.push_back(each);
        return kept;
    };
    const std::vector<linkage::doubt>& doubts = found.judged.doubts;
    const auto clusters = linkage::detail::fetched(
        found.own(), doubts.size(), [&](std::size_t k) { return doubts[k].link.pair.left; },
        [&](std::size_t k) { return found.resolved.clusters[k]; });
    std::vector<weak_link> own;
    for (std::size_t k = 0; k < doubts.size(); ++k)
        if (doubts[k].is_joined) own.push_back({doubts[k].link, clusters[k]});
    const std::vector<weak_link> weak =
        first_few(linkage::detail::gathered(found.ranks(), first_few(own)));
    html tables;
    for (const weak_link& each : weak)
        tables += cluster_table(found, each.cluster, &each.link);
    return section("Least certain clusters",
                   weak.empty() ? "Sure links hold every cluster together."
                                : "The marked rows have the best link between two parts of the "
                                  "cluster, and it is doubtful.",
                   tables);
}

} // namespace linker
