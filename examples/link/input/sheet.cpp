#include "sheet.hpp"

#include "../../common/decoding.hpp"
#include "../words.hpp"
#include "body.hpp"
#include "header.hpp"
#include "layout.hpp"
#include "repeats.hpp"

#include <algorithm>
#include <unordered_set>
#include <utility>

namespace linker {
namespace {

/// Refuses text of other formats, which would pass for a table of nonsense.
void require_csv(const std::string& path, std::string_view text) {
    if (text.substr(0, text.find('\n')).find('\0') != text.npos)
        refuse(path, ":1: it has zero bytes, so it is no CSV text; if it is UTF-16, give "
                     "--encoding UTF-16LE");
    constexpr std::size_t enough = 200; // for some indentation and the longest opening below
    std::string start(text.substr(text.starts_with("\ufeff") ? 3 : 0, enough));
    std::erase_if(start, [](char c) { return !is_ascii(c) || c <= ' '; });
    start = folded(start);
    for (const auto& [opening, format] : {std::pair{"{\"", "JSON"},
                                          {"[{\"", "JSON"},
                                          {"[[\"", "JSON"},
                                          {"<?xml", "XML"},
                                          {"<!doctype", "HTML"},
                                          {"<html", "HTML"},
                                          {"<table", "HTML"},
                                          {"{\\rtf", "RTF"}})
        if (start.starts_with(opening))
            refuse(path, " is ", format, ", not CSV; export the table as CSV, and give that file");
}

} // namespace

sheet::sheet(std::string file, const sheet_format& format) : path(std::move(file)) {
    const example::file_text text = example::read_text(path, format.encoding, format.scope);
    require_csv(path, text);
    delimiter = format.delimiter ? *format.delimiter : find_delimiter(text, format.quotes);
    header_line = format.header_line ? *format.header_line : find_header_line(text, format);

    dialect style{delimiter, format.quotes};
    style.width = usual_width(sample_rows(text, style, header_line), header_line > 0);
    if (header_line > 0)
        read_headed_rows({path, text, style}, style.width);
    else
        read_bare_rows({path, text, style}, style.width);
    if (names.empty())
        refuse(path, ':', std::max<std::size_t>(header_line, 1), ": there is no table");
}

std::size_t sheet::find_header_line(std::string_view text, const sheet_format& format) {
    const std::vector<sampled_row> rows = sample_rows(text, {delimiter, format.quotes});
    // What we wrote starts with our names, whatever the input's columns are called after them.
    if (const auto& own = format.expected_names;
        format.may_be_own && !rows.empty() && rows[0].cells.size() >= 2 &&
        std::equal(own.begin(), own.begin() + 2, rows[0].cells.begin()))
        return rows[0].line;
    const auto [line, is_data, is_doubtful] = find_header(rows, format.expected_names);
    if (is_data)
        refuse(path, ':', line,
               ": this looks like data, and no column names stand above it; give --header-line ",
               line, " if these are the names, or --header-line 0 if there are none",
               format.scope.empty() ? "" : message(" (", format.scope, "0 for this file alone)"));
    header_is_doubtful = is_doubtful;
    return line;
}

void sheet::name_columns(std::vector<std::string> given) {
    std::unordered_set<std::string> taken;
    for (std::size_t k = 0; k < given.size(); ++k) {
        if (given[k].empty()) given[k] = message("column", k + 1);
        while (!taken.insert(given[k]).second)
            given[k] += message(" (column ", k + 1, ')');
    }
    names = std::move(given);
    columns.resize(names.size());
}

void sheet::read_bare_rows(const row_reader& row, std::size_t width) {
    name_columns(std::vector<std::string>(width));
    read_body(*this, row, width, std::nullopt);
}

void sheet::read_headed_rows(row_reader row, std::size_t width) {
    if (!row.next()) return;
    const row_reader title = row;
    for (; row.line() < header_line; ++title_rows)
        if (!row.next()) return;
    std::vector<std::string> given(row.size());
    for (std::size_t k = 0; k < given.size(); ++k)
        given[k] = trimmed(row[k]);
    name_columns(std::move(given));
    read_body(*this, row, width, header_repeats(row, title, title_rows));
}

weft::linkage::named_columns sheet::view() const {
    weft::linkage::named_columns table;
    table.title = path;
    for (std::size_t k = 0; k < names.size(); ++k)
        table.add(names[k], weft::linkage::column_view(columns[k]));
    return table;
}

std::string sheet::place(std::size_t row) const {
    return message(path, ':', lines[row]);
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
