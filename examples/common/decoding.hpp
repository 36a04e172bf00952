// From a file's bytes to text.
#pragma once

#include <weft/linkage/host_work.hpp>

#include <optional>
#include <string>
#include <string_view>

namespace example {

/// Bytes that are not cleared before they are read.
struct file_text : weft::linkage::detail::bulk<char> {
    explicit file_text(std::string_view bytes = {}) { append(bytes); }

    void append(std::string_view more) { insert(end(), more.begin(), more.end()); }
    operator std::string_view() const { return {data(), size()}; }
};

/// The file's text in UTF-8. The file is UTF-8, or in the encoding that is `named` to iconv, and
/// may be gzipped. Where a message advises an `--encoding`, `scope` stands before its name.
file_text read_text(const std::string& path, const std::optional<std::string>& named,
                    std::string_view scope = "");

} // namespace example
