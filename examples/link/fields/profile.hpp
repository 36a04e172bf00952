// What a column's name and values say about it.
#pragma once

#include "../input/sheet.hpp"
#include "roles.hpp"

#include <weft/linkage/schema.hpp>

#include <cstddef>
#include <cstdint>
#include <vector>

namespace linker {

/// Values that average more bytes are prose. No name, address or title is that long.
inline constexpr std::size_t longest_identifier = 300;

struct profile {
    linker::role role = role::unknown;
    weft::linkage::field_kind kind = weft::linkage::field_kind::category;
    std::size_t rows = 0, filled = 0;
    std::vector<std::uint64_t> values; ///< A hash of each distinct one, in ascending order.
    std::uint64_t digest = 0;          ///< Equal for columns that are equal row by row.
    bool numbers_rows = false;
    bool is_prose = false;

    profile() = default;
    profile(const sheet& from, std::size_t column);

    /// The share of the values of the column with fewer that the other has too.
    double overlap(const profile& other) const;
};

} // namespace linker
