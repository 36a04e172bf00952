// Files that people take for text, and are not.
#pragma once

#include <optional>
#include <string_view>

namespace example {

struct binary_format {
    std::string_view name;   ///< Such as "an Excel workbook (.xlsx)".
    std::string_view remedy; ///< What makes text of it.
};

/// The format whose magic number the bytes start with. It serves error messages only.
std::optional<binary_format> binary_format_of(std::string_view bytes);

} // namespace example
