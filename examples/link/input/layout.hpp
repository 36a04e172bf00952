// Where the table is in a file, and what separates its cells.
#pragma once

#include <cstddef>
#include <string_view>

namespace linker {

/// The one of comma, semicolon, tab and bar that gives the most rows the same width.
char find_delimiter(std::string_view text);

/// The line of the column names, below any title. Throws if the table starts with data.
std::size_t find_header(std::string_view path, std::string_view text, char delimiter);

} // namespace linker
