#include "sheet.hpp"

#include "../../common/decoding.hpp"
#include "../words.hpp"
#include "layout.hpp"
#include "rows.hpp"

#include <algorithm>
#include <utility>

namespace linker {

sheet::sheet(std::string file, const sheet_format& format) : path(std::move(file)) {
    const std::string whole = example::read_text(path, format.encoding);
    std::string_view text = whole;
    if (text.starts_with("\ufeff")) text.remove_prefix(3);
    if (text.substr(0, text.find('\n')).find('\0') != text.npos)
        refuse(path, ":1: it has zero bytes, so it is no CSV text; if it is UTF-16, give "
                     "--encoding UTF-16LE");
    delimiter = format.delimiter ? *format.delimiter : find_delimiter(text);
    header_line = format.header_line ? *format.header_line : find_header(path, text, delimiter);

    row_reader row(path, text, delimiter);
    bool has_row = row.next();
    for (; has_row && row.line() < header_line; has_row = row.next())
        ++title_rows;
    if (!has_row) refuse(path, ':', std::max<std::size_t>(header_line, 1), ": there is no table");
    std::size_t needed = 0; // separators at the end of the header need not be in the rows
    for (std::size_t k = 0; k < row.size(); ++k) {
        add_column(header_line > 0 ? trimmed(row[k]) : "");
        if (!trimmed(row[k]).empty()) needed = k + 1;
    }

    for (has_row = header_line == 0 || row.next(); has_row; has_row = row.next()) {
        std::size_t width = row.size();
        while (width > columns.size() && trimmed(row[width - 1]).empty())
            --width;
        if (width < needed || width > columns.size())
            refuse(path, ':', row.line(), ": the row has ", counted(row.size(), "cell"),
                   ", but the ", header_line > 0 ? "header" : "first row", " has ", columns.size());
        for (std::size_t k = 0; k < columns.size(); ++k)
            columns[k].push_back(k < width ? row[k] : "");
        lines.push_back(row.line());
    }
}

void sheet::add_column(std::string_view name) {
    std::string own = name.empty() ? joined("column", names.size() + 1) : std::string(name);
    while (std::ranges::find(names, own) != names.end())
        own += joined(" (column ", names.size() + 1, ')');
    names.push_back(std::move(own));
    columns.emplace_back();
}

std::string sheet::place(std::size_t row) const {
    return joined(path, ':', lines[row]);
}

std::optional<std::size_t> sheet::find(std::string_view name) const {
    auto found = std::ranges::find(names, name);
    if (const std::string letters = squashed(name); found == names.end() && !letters.empty())
        found = std::ranges::find(names, letters, squashed);
    if (found == names.end()) return {};
    return found - names.begin();
}

std::size_t sheet::column(std::string_view name, std::string_view advice) const {
    if (const auto found = find(name)) return *found;
    refuse(path, ':', std::max<std::size_t>(header_line, 1), ": there is no column ", cited(name),
           ", only ", shortened(listed(names, 40), 1000), advice);
}

} // namespace linker
