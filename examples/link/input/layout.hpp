// What the first rows of a file show about all of them.
#pragma once

#include "rows.hpp"

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace linker {

/// Of two that fit as well, the earlier is less likely to be part of the text.
inline constexpr std::string_view delimiters = "\t;,|";

struct sampled_row {
    std::size_t line;
    std::size_t size, filled_size;    ///< As a `row_reader` gives them.
    bool is_padded;                   ///< Whether its second cell is.
    std::vector<std::string> cells{}; ///< Trimmed. Of a very wide row, only the first.

    bool fills(std::size_t k) const { return k < cells.size() && !cells[k].empty(); }
};

/// Up to 200 rows from a line on. They stop at any fault, which reading the table then reports.
std::vector<sampled_row> sample_rows(std::string_view text, dialect style,
                                     std::size_t first_line = 1);

/// The one of comma, semicolon, tab and bar under which the rows agree best on their width.
char find_delimiter(std::string_view text, quoting quotes);

/// The cells of most rows, and the fewest of equally common numbers. Under a header only the rows
/// that could belong to it count.
std::size_t usual_width(std::span<const sampled_row> rows, bool starts_with_header);

} // namespace linker
