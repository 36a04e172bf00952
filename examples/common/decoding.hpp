// From a file's bytes to text.
#pragma once

#include <weft/linkage/host_work.hpp>

#include <cstddef>
#include <memory>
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

/// The same for one of several readers, which share out the text by fractions. Of a plain UTF-8
/// file, only the pages that are read take memory, and only its own part is checked.
class text_part {
public:
    text_part(const std::string& path, const std::optional<std::string>& named,
              std::string_view scope, double from, double to);

    operator std::string_view() const {
        return mapped_ ? std::string_view(mapped_.get(), size_) : whole_;
    }

private:
    std::shared_ptr<const char> mapped_;
    std::size_t size_ = 0;
    file_text whole_;
};

} // namespace example
