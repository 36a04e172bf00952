// From a file's bytes to text.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace example {

/// The file's text in UTF-8. The file is UTF-8, or in the encoding that is `named` to iconv.
/// Where a message advises an `--encoding`, `scope` stands before its name.
std::string read_text(const std::string& path, const std::optional<std::string>& named,
                      std::string_view scope = "");

} // namespace example
