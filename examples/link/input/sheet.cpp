#include "sheet.hpp"

#include "../../common/decoding.hpp"
#include "../words.hpp"
#include "body.hpp"
#include "header.hpp"
#include "layout.hpp"
#include "repeats.hpp"

#include <weft/core/files.hpp>
#include <weft/linkage/ranks/gather.hpp>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <system_error>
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

void require_shareable(const communicator& ranks, const std::string& path) {
    if (std::error_code ignored; !ranks.is_alone() && std::filesystem::is_other(path, ignored))
        refuse(path, " is a pipe or a device, which several ranks cannot share; save it as a file");
}

void require_same_digest(const communicator& ranks, const std::string& path, std::size_t digest) {
    if (!weft::linkage::detail::is_same_on_all(ranks, digest))
        refuse(path, " is not the same file on all ranks");
}

/// Of the size, and of the text if it has up to a megabyte. A rank should read little more than its
/// own part, so of a larger text it takes only that much, in blocks that are spread evenly.
std::size_t sampled_digest(std::string_view text) {
    constexpr std::size_t blocks = 64, block_bytes = 16 << 10;
    const std::size_t last = text.size() - std::min(text.size(), block_bytes);
    std::size_t digest = text.size();
    for (std::size_t k = 0; k < blocks; ++k)
        digest = digest * 31 +
                 std::hash<std::string_view>{}(text.substr(last * k / (blocks - 1), block_bytes));
    return digest;
}

} // namespace

void require_same_copies(const communicator& ranks, const std::string& path) {
    if (ranks.is_alone()) return;
    require_shareable(ranks, path);
    require_same_digest(ranks, path, std::hash<std::string>{}(weft::detail::read_required(path)));
}

std::vector<file_part> parts_of(const communicator& ranks, std::span<const std::string> paths) {
    std::vector<double> firsts{0};
    for (const std::string& path : paths) {
        std::error_code failure; // reading reports it
        const std::uintmax_t size =
            ranks.is_alone() ? 1 : std::filesystem::file_size(path, failure);
        require_shareable(ranks, path);
        firsts.push_back(firsts.back() + (failure ? 1 : std::max(static_cast<double>(size), 1.0)));
    }
    std::vector<file_part> parts;
    for (std::size_t k = 0; k < paths.size(); ++k) {
        const auto start_of = [&](std::size_t rank) {
            const double byte = std::floor(firsts.back() * static_cast<double>(rank) /
                                           static_cast<double>(ranks.size()));
            return std::clamp((byte - firsts[k]) / (firsts[k + 1] - firsts[k]), 0.0, 1.0);
        };
        parts.push_back({ranks, start_of(ranks.rank()), start_of(ranks.rank() + 1)});
    }
    return parts;
}

sheet::sheet(std::string file, const sheet_format& format, const file_part& part)
    : path(std::move(file)) {
    const example::text_part bytes(path, format.encoding, format.scope, part.from, part.to);
    const std::string_view text = bytes;
    if (!part.ranks.is_alone()) require_same_digest(part.ranks, path, sampled_digest(text));
    require_csv(path, text);
    delimiter = format.delimiter ? *format.delimiter : find_delimiter(text, format.quotes);
    header_line = format.header_line ? *format.header_line : find_header_line(text, format);

    dialect style{delimiter, format.quotes};
    style.width = usual_width(sample_rows(text, style, header_line), header_line > 0);
    if (header_line > 0)
        read_headed_rows({path, text, style}, style.width, part);
    else
        read_bare_rows({path, text, style}, style.width, part);
    if (names.empty())
        refuse(path, ':', std::max<std::size_t>(header_line, 1), ": there is no table");
    rows = share(part.ranks, size());
}

std::size_t sheet::find_header_line(std::string_view text, const sheet_format& format) {
    const std::vector<sampled_row> top = sample_rows(text, {delimiter, format.quotes});
    // What we wrote starts with our names, whatever the input's columns are called after them.
    if (const auto& own = format.expected_names;
        format.may_be_own && !top.empty() && top[0].cells.size() >= 2 &&
        std::equal(own.begin(), own.begin() + 2, top[0].cells.begin()))
        return top[0].line;
    const auto [line, is_data, is_doubtful] = find_header(top, format.expected_names);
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

void sheet::read_bare_rows(const row_reader& row, std::size_t width, const file_part& part) {
    name_columns(std::vector<std::string>(width));
    read_body(*this, row, width, std::nullopt, part);
}

void sheet::read_headed_rows(row_reader row, std::size_t width, const file_part& part) {
    if (!row.next()) return;
    const row_reader title = row;
    for (; row.line() < header_line; ++title_rows)
        if (!row.next()) return;
    std::vector<std::string> given(row.size());
    for (std::size_t k = 0; k < given.size(); ++k)
        given[k] = trimmed(row[k]);
    name_columns(std::move(given));
    read_body(*this, row, width, header_repeats(row, title, title_rows), part);
}

weft::linkage::named_columns sheet::view() const {
    weft::linkage::named_columns table;
    table.title = path;
    table.ranks = rows.ranks();
    for (std::size_t k = 0; k < names.size(); ++k)
        table.add(names[k], weft::linkage::column_view(columns[k]));
    return table;
}

std::string sheet::place(std::size_t row) const {
    return message(path, ':', lines[row]);
}

std::string sheet::place_in_file(std::size_t row) const {
    return message(path, ':', line_in_file(row));
}

std::string sheet::line_in_file(std::size_t row) const {
    return weft::linkage::detail::text_at(
        rows, row, [&](std::size_t own) { return std::to_string(lines[own]); });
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
