// From a file's bytes to text.
#pragma once

#include <optional>
#include <string>

namespace example {

/// The file's text in UTF-8. The file is UTF-8, or in the encoding that is `named` to iconv.
std::string read_text(const std::string& path, const std::optional<std::string>& named);

} // namespace example
