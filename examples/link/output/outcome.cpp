#include "outcome.hpp"

#include "../words.hpp"

#include <algorithm>
#include <utility>

namespace linker {

outcome::outcome(const job& from, const linkage::basic_comparator& compared,
                 linkage::resolution found)
    : input(from), comparator(compared), resolved(std::move(found)), judged(records(), resolved),
      numbers(resolved.clusters,
              input.previous ? *input.previous : std::span<const linkage::earlier_row>(), own()),
      members(resolved.clusters, own()), warnings(input.warnings) {
    std::vector<std::uint32_t> of_size;
    for (std::size_t k = 0; k < members.size(); ++k) {
        of_size.resize(std::max(of_size.size(), members[k].size() + 1));
        ++of_size[members[k].size()];
    }
    std::vector<linkage::detail::class_size> sizes;
    for (std::size_t size = 0; size < of_size.size(); ++size)
        if (of_size[size] > 0) sizes.push_back({size, of_size[size]});
    for (const auto& [size, clusters] : linkage::detail::gathered(ranks(), sizes)) {
        clusters_of_size[size] += clusters;
        cluster_count += clusters;
    }
    const auto links_in = [&](linkage::band which) {
        return linkage::detail::sum_over(
            ranks(), static_cast<std::uint64_t>(
                         std::ranges::count(resolved.links, which, &linkage::scored_pair::band)));
    };
    matches = links_in(linkage::band::match);
    near_misses = links_in(linkage::band::review);
    doubt_count = linkage::detail::sum_over(ranks(), judged.doubts.size());
    warnings.insert(warnings.end(), resolved.warnings.begin(), resolved.warnings.end());
    if (input.truth) accuracy = input.truth->accuracy_of(resolved.clusters, own());
}

std::vector<linkage::explanation>
outcome::explain(std::span<const linkage::scored_pair> links) const {
    return linkage::basic_scorer(comparator, resolved.model).explain(comparator, links);
}

std::uint64_t outcome::rows_with_match() const {
    return input.ids.size() - (clusters_of_size.contains(1) ? clusters_of_size.at(1) : 0);
}

std::string outcome::changes_in_words() const {
    const linkage::cluster_changes& changes = numbers.changes;
    return message("cluster numbers: ", grouped(changes.kept), " kept, ", grouped(changes.added),
                   " new, ", grouped(changes.retired), " retired; ",
                   counted(changes.merges, "merge"), ", ", counted(changes.splits, "split"));
}

} // namespace linker
