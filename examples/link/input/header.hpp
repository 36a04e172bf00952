// Tells the row of column names from a title above it, and from a record.
#pragma once

#include "layout.hpp"

#include <cstddef>
#include <span>
#include <string>

namespace linker {

struct header_place {
    std::size_t line;
    bool is_data = false;     ///< The table starts on that line, but with no names.
    bool is_doubtful = false; ///< It passes for names, but on one sign alone.
};

/// `expected` has names that the user has given to columns.
header_place find_header(std::span<const sampled_row> rows, std::span<const std::string> expected);

} // namespace linker
