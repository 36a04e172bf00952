// The rows below a file's header, read on the host's threads.
#pragma once

#include "repeats.hpp"
#include "rows.hpp"
#include "sheet.hpp"

#include <cstddef>
#include <optional>

namespace linker {

/// Fills in the sheet's cells and lines, from the row after `row` on. Most rows have `width` cells.
/// A file with a header has `repeats`, and `row` stands on that header.
void read_body(sheet& into, const row_reader& row, std::size_t width,
               std::optional<header_repeats> repeats, const file_part& part);

} // namespace linker
