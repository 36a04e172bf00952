#pragma once

#include <weft/linkage/base.hpp>
#include <weft/linkage/host_work.hpp>

#include <algorithm>
#include <cstddef>
#include <span>

namespace weft::linkage::detail {

/// How many records of a column have each entry. A field's entries mostly lie together in the
/// dictionary, so it keeps only their range.
struct entry_counts {
    u32 first = no_entry;
    bulk<u32> in_range; ///< From `first` on.
    std::size_t total = 0, distinct = 0;

    explicit entry_counts(std::span<const u32> column)
        : entry_counts(column, [](std::size_t) { return true; }) {}

    /// Of the records for which `counts(record)` holds.
    template <class Counts>
    entry_counts(std::span<const u32> column, const Counts& counts) {
        u32 end = 0;
        for (const u32 entry : column) {
            first = std::min(first, entry);
            end = std::max(end, entry + 1); // `no_entry` wraps to 0
        }
        in_range = filled(end - std::min(first, end), 0u);
        for (std::size_t r = 0; r < column.size(); ++r)
            if (column[r] != no_entry && counts(r)) {
                distinct += in_range[column[r] - first]++ == 0 ? 1 : 0;
                ++total;
            }
    }

    /// For an entry of the column.
    u32 operator[](std::size_t entry) const { return in_range[entry - first]; }
};

} // namespace weft::linkage::detail
