// A CSV file, as named columns of text.
#pragma once

#include <weft/linkage/packed_strings.hpp>

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace linker {

using cells = weft::linkage::packed_strings;

/// What is left out is found from the file.
struct sheet_format {
    std::optional<std::string> encoding{};
    std::optional<char> delimiter{};
    std::optional<std::size_t> header_line{}; ///< 0 for a file with no header.
};

struct sheet {
    std::string path;
    char delimiter;
    std::vector<std::string> names; ///< Each is different, and none is empty.
    std::vector<cells> columns;
    std::vector<std::size_t> lines; ///< On which each row starts.
    std::size_t header_line, title_rows = 0;

    sheet(std::string file, const sheet_format& format);

    std::size_t size() const { return lines.size(); }

    /// "people.csv:17"
    std::string place(std::size_t row) const;

    /// By its name, whatever the case, spaces and punctuation.
    std::optional<std::size_t> find(std::string_view name) const;

    /// The same, but it throws, with `advice`, if there is none.
    std::size_t column(std::string_view name, std::string_view advice = "") const;

private:
    void add_column(std::string_view name);
};

} // namespace linker
