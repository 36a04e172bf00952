// Records that are copies of each other.
#pragma once

#include <weft/dispatch/host_threads.hpp>
#include <weft/linkage/base.hpp>
#include <weft/linkage/schema.hpp>
#include <weft/linkage/text/numbering.hpp>
#include <weft/linkage/tuning.hpp>

#include <algorithm>
#include <cstddef>
#include <span>
#include <string_view>
#include <vector>

namespace weft::linkage::detail {

/// The records in groups, each of which has the same entries in some columns.
struct copy_groups : numbering {
    std::vector<u32> sizes; ///< Of each group; 1 for that of the records with no value.

    explicit copy_groups(const std::vector<std::span<const u32>>& columns)
        : numbering(numbered(columns)), sizes(firsts.size()) {
        for (const u32 group : of_item)
            ++sizes[group];
        for (std::size_t group = 0; group < sizes.size(); ++group)
            if (sizes[group] > 1 && std::ranges::all_of(columns, [&](std::span<const u32> column) {
                    return column[firsts[group]] == no_entry;
                }))
                sizes[group] = 1;
    }

private:
    static numbering numbered(const std::vector<std::span<const u32>>& columns) {
        const std::size_t width = columns.size(), size = columns[0].size();
        std::vector<u32> rows(width * size);
        weft::detail::on_host_threads(size, [&](std::size_t r) {
            for (std::size_t k = 0; k < width; ++k)
                rows[r * width + k] = columns[k][r];
        });
        return {size, [&](std::size_t r) {
                    return std::string_view(reinterpret_cast<const char*>(&rows[r * width]),
                                            sizeof(u32) * width);
                }};
    }
};

/// A *surplus* record is one of very many identical ones, after the first. Their pairs would
/// outnumber all true ones, and make their values seem common. A group counts only if chance cannot
/// explain it, as it would a thousand rows of "female, York".
///
/// Returns each with the first record of its group. The columns' entries are below `entry_count`.
inline std::vector<record_pair> surplus_copies(const schema& fields, const copy_groups& groups,
                                               const std::vector<std::span<const u32>>& columns,
                                               std::size_t entry_count) {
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
        std::vector<u32> counts(entry_count);
        for (const u32 entry : column)
            if (entry != no_entry) ++counts[entry];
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
