#include "report_clusters.hpp"

#include "../words.hpp"
#include "charts.hpp"
#include "page_parts.hpp"

#include <algorithm>
#include <bit>
#include <cstddef>
#include <functional>
#include <map>
#include <numeric>
#include <set>
#include <span>
#include <utility>
#include <vector>

namespace linker {
namespace {

/// Enough to judge by, in a page or two for each section.
constexpr std::size_t clusters_shown = 5, rows_shown = 8;

/// Its rows are evenly spread, and those of its weakest link come first.
html cluster_table(const outcome& found, std::span<const std::uint32_t> records,
                   const linkage::scored_pair* weakest) {
    const job& input = found.input;
    std::vector<std::uint32_t> shown;
    if (weakest != nullptr) shown = {weakest->pair.left, weakest->pair.right};
    const std::size_t marked = shown.size(), count = std::min(records.size(), rows_shown);
    for (std::size_t k = 0; k < count && shown.size() < count; ++k)
        if (const std::uint32_t record = records[k * records.size() / count];
            std::ranges::count(shown, record) == 0)
            shown.push_back(record);

    const std::vector<linkage::field>& fields = found.resolved.model.schema.fields();
    html names = heading("id");
    if (input.ids.has_sources()) names += heading("File");
    for (const linkage::field& each : fields)
        names += heading(each.name);
    html rows = html::tag("tr", names);
    for (std::size_t k = 0; k < shown.size(); ++k) {
        html row = cell(shortened(input.ids.id(shown[k]), 80));
        if (input.ids.has_sources()) row += cell(input.ids.source(shown[k]));
        for (std::size_t f = 0; f < fields.size(); ++f)
            row += cell(shortened(input.value(shown[k], f), 120));
        rows += html::tag(k < marked ? "tr class=marked" : "tr", row);
    }
    const std::string about = message(
        counted(records.size(), "row"),
        shown.size() < records.size() ? message(", of which ", shown.size(), " are shown") : "",
        weakest != nullptr ? "; weakest link " + decimal(weakest->probability(), 3) : "");
    return html::tag("div class=cluster",
                     html::tag("h3", message("Cluster ", found.numbers.of_record[records[0]]),
                               html::tag("small", about)),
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
    std::vector<std::size_t> largest(found.members.size());
    std::iota(largest.begin(), largest.end(), 0);
    std::erase_if(largest, [&](std::size_t k) { return found.members[k].size() == 1; });
    const auto last =
        largest.begin() + std::min<std::ptrdiff_t>(std::ssize(largest), clusters_shown);
    std::ranges::partial_sort(largest, last, std::greater{}, [&](std::size_t k) {
        return std::pair(found.members[k].size(), ~k);
    });
    html tables;
    for (auto k = largest.begin(); k != last; ++k)
        tables += cluster_table(found, found.members[*k], nullptr);
    return section("Largest clusters",
                   largest.empty() ? "No cluster has more than one row."
                                   : "A value that strangers share shows here first, as a cluster "
                                     "of rows that differ in the rest.",
                   tables);
}

html least_certain_clusters(const outcome& found) {
    std::vector<linkage::scored_pair> weak;
    for (const linkage::doubt& each : found.judged.doubts)
        if (each.is_joined) weak.push_back(each.link);
    std::ranges::stable_sort(weak, {}, &linkage::scored_pair::weight);
    html tables;
    std::set<std::uint32_t> shown;
    for (const linkage::scored_pair& link : weak) {
        const std::uint32_t first = found.resolved.clusters[link.pair.left];
        if (shown.size() == clusters_shown || !shown.insert(first).second) continue;
        std::size_t k = 0;
        while (found.members[k][0] != first)
            ++k;
        tables += cluster_table(found, found.members[k], &link);
    }
    return section("Least certain clusters",
                   weak.empty() ? "Sure links hold every cluster together."
                                : "The marked rows have the best link between two parts of the "
                                  "cluster, and it is doubtful.",
                   tables);
}

} // namespace linker
