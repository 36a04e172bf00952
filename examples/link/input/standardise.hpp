// From the cells of a sheet to those that weft reads.
#pragma once

#include "dates.hpp"
#include "sheet.hpp"

#include <weft/linkage/schema.hpp>

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

namespace linker {

/// What the user has said about spellings.
struct spelling_hints {
    std::optional<date_order> order; ///< For the columns that do not show theirs.
    std::vector<std::pair<std::string, date_order>> order_of_column;
    std::optional<char> decimal_mark; ///< Likewise.
};

/// One cell, or several with spaces between them, as they stand in the file.
std::string shown_value(const sheet& from, std::span<const std::size_t> columns, std::size_t row);

/// The values of one field: missing ones are empty, and dates and numbers have one spelling.
cells standardise(const sheet& from, std::span<const std::size_t> columns,
                  weft::linkage::field_kind kind, const spelling_hints& hints,
                  std::vector<std::string>& warnings);

} // namespace linker
