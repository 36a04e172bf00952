// Records that are copies of each other.
#pragma once

#include <weft/dispatch/host_threads.hpp>
#include <weft/linkage/base.hpp>
#include <weft/linkage/fields/entry_counts.hpp>
#include <weft/linkage/ranks/meeting.hpp>
#include <weft/linkage/schema.hpp>
#include <weft/linkage/text/numbering.hpp>
#include <weft/linkage/tuning.hpp>

#include <algorithm>
#include <cstddef>
#include <functional>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

namespace weft::linkage::detail {

/// This rank's records in groups, each of which has the same entries in some columns.
struct copy_groups : numbering {
    bulk<u32> sizes; ///< Of each group on all ranks; 1 for that of the records with no value.
    bulk<u32> first_records; ///< Likewise.

    copy_groups(const std::vector<std::span<const u32>>& columns, const shared_numbers& shared,
                const share& records)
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
          sizes(counts()),
          first_records(tabulated<u32>(firsts.size(), [&, this](std::size_t group) {
              return static_cast<u32>(records.first() + firsts[group]);
          })) {
        if (!records.ranks().is_alone()) meet(columns, shared);
        sizes = over_ranks(std::move(sizes), std::plus<>{});
        first_records = over_ranks(std::move(first_records), minimum{});
        weft::detail::on_host_threads(sizes.size(), [&](std::size_t group) {
            if (sizes[group] > 1 && std::ranges::all_of(columns, [&](std::span<const u32> column) {
                    return column[firsts[group]] == no_entry;
                }))
                sizes[group] = 1;
        });
    }

    /// For each group, the fold of what all ranks have for it.
    template <class T, class Op>
    bulk<T> over_ranks(bulk<T> own, const Op& op) const {
        return others_ ? others_->fold([&](std::size_t group) { return own[group]; }, op)
                       : std::move(own);
    }

private:
    void meet(const std::vector<std::span<const u32>>& columns, const shared_numbers& shared) {
        const std::size_t width = columns.size();
        const bulk<u32> keys = tabulated<u32>(firsts.size() * width, [&, this](std::size_t k) {
            return shared(columns[k % width][firsts[k / width]]);
        });
        others_.emplace(shared.ranks, firsts.size(), [&](std::size_t group) {
            return std::string_view(reinterpret_cast<const char*>(&keys[group * width]),
                                    width * sizeof(u32));
        });
    }

    std::optional<meeting> others_;
};

/// A *surplus* record is one of very many identical ones, after the first. Their pairs would
/// outnumber all true ones, and make their values seem common. A group counts only if chance cannot
/// explain it, as it would a thousand rows of "female, York".
///
/// Returns each of this rank's with the first record of its group.
inline std::vector<record_pair> surplus_copies(const schema& fields, const copy_groups& groups,
                                               const std::vector<std::span<const u32>>& columns,
                                               const shared_numbers& shared, const share& records) {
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
    if (!on_any(records.ranks(), !large.empty())) return {};

    const auto size = static_cast<double>(records.total());
    std::vector<double> by_chance(groups.sizes.size(), size);
    for (const std::span<const u32> column : columns) {
        const entry_counts counts(column, shared);
        for (const u32 group : large)
            if (const u32 entry = column[groups.firsts[group]]; entry != no_entry)
                by_chance[group] *= (counts[entry] - groups.sizes[group] + 1) / size;
    }
    std::vector<record_pair> surplus;
    for (u32 r = 0; r < groups.of_item.size(); ++r)
        if (const u32 group = groups.of_item[r], record = static_cast<u32>(records.first() + r);
            is_large(group) && record != groups.first_records[group] &&
            by_chance[group] <= 1 + tuning::most_chance_copies * groups.sizes[group])
            surplus.push_back({groups.first_records[group], record});
    return surplus;
}

} // namespace weft::linkage::detail
