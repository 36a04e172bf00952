#pragma once

#include <weft/linkage/base.hpp>
#include <weft/linkage/host_work.hpp>
#include <weft/linkage/ranks/meeting.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>

namespace weft::linkage::detail {

/// How many records of all ranks have each entry of this rank's column. A field's entries mostly
/// lie together in the dictionary, so it keeps only their range.
class entry_counts {
public:
    std::size_t total = 0, distinct = 0;

    entry_counts(std::span<const u32> column, const shared_numbers& shared)
        : entry_counts(column, shared, [](std::size_t) { return true; }) {}

    /// Of the records for which `counts(record)` holds.
    template <class Counts>
    entry_counts(std::span<const u32> column, const shared_numbers& shared, const Counts& counts) {
        u32 end = 0;
        for (const u32 entry : column) {
            first_ = std::min(first_, entry);
            end = std::max(end, entry + 1); // `no_entry` wraps to 0
        }
        in_range_ = filled(end - std::min(first_, end), 0u);
        for (std::size_t r = 0; r < column.size(); ++r)
            if (column[r] != no_entry && counts(r)) {
                distinct += in_range_[column[r] - first_]++ == 0 ? 1 : 0;
                ++total;
            }
        if (!shared.ranks.is_alone()) add_other_ranks(column, shared);
    }

    /// For an entry of the column.
    u32 operator[](std::size_t entry) const { return in_range_[entry - first_]; }

    /// Calls `visit(entry, count)` for each that some record has, on the first rank that has it.
    template <class Visit>
    void for_each(const Visit& visit) const {
        for (u32 k = 0; k < in_range_.size(); ++k)
            if (in_range_[k] > 0 && (leads_.empty() || leads_[k] != 0))
                visit(first_ + k, in_range_[k]);
    }

private:
    void add_other_ranks(std::span<const u32> column, const shared_numbers& shared) {
        leads_ = filled<std::uint8_t>(in_range_.size(), 0);
        for (const u32 entry : column)
            if (entry != no_entry) leads_[entry - first_] = 1;
        const bulk<u32> own =
            selected(leads_.size(), [&](std::size_t k) { return leads_[k] != 0; });
        const meeting equal(shared.ranks, own.size(),
                            [&, this](std::size_t k) { return shared(first_ + own[k]); });
        const bulk<u32> sums =
            equal.fold([&, this](std::size_t k) { return in_range_[own[k]]; }, std::plus<>{});
        const bulk<std::uint8_t> leaders = equal.leaders();
        distinct = 0;
        for (std::size_t k = 0; k < own.size(); ++k) {
            in_range_[own[k]] = sums[k];
            leads_[own[k]] = leaders[k];
            distinct += sums[k] > 0 ? leaders[k] : 0;
        }
        distinct = sum_over(shared.ranks, distinct);
        total = sum_over(shared.ranks, total);
    }

    u32 first_ = no_entry;
    bulk<u32> in_range_;       // from `first_` on
    bulk<std::uint8_t> leads_; // likewise; none if the rank is alone
};

} // namespace weft::linkage::detail
