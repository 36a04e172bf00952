// Records that are copies of each other.
#pragma once

#include <weft/dispatch/host_threads.hpp>
#include <weft/linkage/base.hpp>
#include <weft/linkage/fields/entry_counts.hpp>
#include <weft/linkage/schema.hpp>
#include <weft/linkage/text/numbering.hpp>
#include <weft/linkage/tuning.hpp>

#include <algorithm>
#include <cstddef>
#include <span>
#include <vector>

namespace weft::linkage::detail {

/// The records in groups, each of which has the same entries in some columns.
struct copy_groups : numbering {
    bulk<u32> sizes; ///< Of each group; 1 for that of the records with no value.

    explicit copy_groups(const std::vector<std::span<const u32>>& columns)
        : numbering(
              columns[0].size(),
              [&](std::size_t r) {
                  u32 hash = 0;
                  for (const std::span<const u32> column : columns)
                      hash = weft::detail::mix_bits(hash + 1) + column[r];
                  return weft::detail::mix_bits(hash);
              },
              [&](std::size_t a, std::size_t b) {
                  return std::ranges::all_of(
                      columns, [&](std::span<const u32> column) { return column[a] == column[b]; });
              }),
          sizes(counts()) {
        weft::detail::on_host_threads(sizes.size(), [&](std::size_t group) {
            if (sizes[group] > 1 && std::ranges::all_of(columns, [&](std::span<const u32> column) {
                    return column[firsts[group]] == no_entry;
                }))
                sizes[group] = 1;
        });
    }
};

/// A *surplus* record is one of very many identical ones, after the first. Their pairs would
/// outnumber all true ones, and make their values seem common. A group counts only if chance cannot
/// explain it, as it would a thousand rows of "female, York".
///
/// Returns each with the first record of its group.
inline std::vector<record_pair> surplus_copies(const schema& fields, const copy_groups& groups,
                                               const std::vector<std::span<const u32>>& columns) {
    // A town and its postcode would beat chance too, so a group must have a name of some sort.
    const auto is_named = [&](u32 group) {
        int names = 0;
        for (std::size_t f = 0; f < fields.size(); ++f)
            if (const field_kind kind = fields[f].kind;
                columns[f][groups.firsts[group]] != no_entry)
                names += kind == field_kind::name                        ? 1
                         : is(kind, names_one) && kind != field_kind::id ? 2
                                                                         : 0;
        return names >= 2;
    };
    const auto is_large = [&](u32 group) {
        return groups.sizes[group] > tuning::many_copies && is_named(group);
    };
    std::vector<u32> large;
    for (u32 group = 0; group < groups.sizes.size(); ++group)
        if (is_large(group)) large.push_back(group);
    if (large.empty()) return {};

    const auto size = static_cast<double>(groups.of_item.size());
    std::vector<double> by_chance(groups.sizes.size(), size);
    for (const std::span<const u32> column : columns) {
        const entry_counts counts(column);
        for (const u32 group : large)
            if (const u32 entry = column[groups.firsts[group]]; entry != no_entry)
                by_chance[group] *= (counts[entry] - groups.sizes[group] + 1) / size;
    }
    std::vector<record_pair> surplus;
    for (u32 r = 0; r < groups.of_item.size(); ++r)
        if (const u32 group = groups.of_item[r];
            is_large(group) && r != groups.firsts[group] &&
            by_chance[group] <= 1 + tuning::most_chance_copies * groups.sizes[group])
            surplus.push_back({groups.firsts[group], r});
    return surplus;
}

} // namespace weft::linkage::detail
