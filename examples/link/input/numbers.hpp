// Numbers and coordinates as people write them.
#pragma once

#include "sheet.hpp"

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

namespace linker {

bool is_written_number(std::string_view cell);

/// How one column spells its numbers.
struct number_style {
    char decimal_mark;
    /// A row such as 1,234, if no other cell tells what its mark means.
    std::optional<std::size_t> doubtful_row;

    number_style(const cells& column, char usual_mark);

    /// As -1234.5, for weft to read. What is no number stays as it is.
    std::string standard(std::string_view cell) const;
};

/// "(51,5; -0,12)" as "51.5; -0.12".
std::string standard_coordinate(std::string_view cell);

/// Without the ".0" that a whole number gets on its way through floating point.
std::string_view without_zero_fraction(std::string_view cell);

} // namespace linker
