#include "layout.hpp"

#include "../words.hpp"
#include "dates.hpp"
#include "rows.hpp"

#include <algorithm>
#include <map>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

namespace linker {
namespace {

constexpr std::size_t sampled_rows = 200;

struct sampled_row {
    std::size_t line;
    std::vector<std::string> cells{};

    bool fills(std::size_t k) const { return k < cells.size() && !cells[k].empty(); }

    /// Names are no numbers, dates or emails, but for some years at the end of the row.
    bool is_names() const {
        bool has_name = false;
        for (const std::string& cell : cells) {
            if (cell.empty() || (has_name && is_digits(cell) && cell.size() == 4)) continue;
            if (is_digits(cell) || is_written_date(cell) || cell.find('@', 1) != cell.npos)
                return false;
            has_name = true;
        }
        return has_name;
    }
};

/// The first rows, up to any fault. Reading the table reports that.
std::vector<sampled_row> first_rows(std::string_view text, char delimiter) {
    std::vector<sampled_row> rows;
    try {
        for (row_reader row("", text, delimiter); rows.size() < sampled_rows && row.next();) {
            rows.push_back({row.line()});
            for (std::size_t k = 0; k < row.size(); ++k)
                rows.back().cells.emplace_back(trimmed(row[k]));
        }
    } catch (const std::runtime_error&) {
        return rows;
    }
    return rows;
}

} // namespace

char find_delimiter(std::string_view text) {
    char best = ',';
    std::pair<std::size_t, std::size_t> most; // rows, and their width
    for (const char delimiter : {'\t', ';', ',', '|'}) {
        std::map<std::size_t, std::size_t> rows_by_width;
        for (const sampled_row& row : first_rows(text, delimiter))
            ++rows_by_width[row.cells.size()];
        for (const auto& [width, rows] : rows_by_width)
            if (width > 1 && std::pair(rows, width) > most) {
                most = {rows, width};
                best = delimiter;
            }
    }
    return best;
}

std::size_t find_header(std::string_view path, std::string_view text, char delimiter) {
    const std::vector<sampled_row> rows = first_rows(text, delimiter);
    if (rows.empty()) return 1;

    // The table's columns are those that most rows fill. A title fills few of them.
    std::vector<std::size_t> filled, columns;
    for (const sampled_row& row : rows) {
        filled.resize(std::max(filled.size(), row.cells.size()));
        for (std::size_t k = 0; k < row.cells.size(); ++k)
            filled[k] += row.fills(k) ? 1 : 0;
    }
    for (std::size_t k = 0; k < filled.size(); ++k)
        if (2 * filled[k] > rows.size()) columns.push_back(k);
    const auto count_in = [&](const sampled_row& row) {
        return static_cast<std::size_t>(
            std::ranges::count_if(columns, [&](std::size_t k) { return row.fills(k); }));
    };
    const auto width_of = [](const sampled_row& row) {
        return std::ranges::count_if(row.cells,
                                     [](const std::string& cell) { return !cell.empty(); });
    };

    // The header is the widest row of names, down to the first row that spans the table.
    const sampled_row* header = nullptr;
    for (const sampled_row& row : rows) {
        const bool spans = columns.size() > 1
                               ? 2 * count_in(row) > columns.size() && row.fills(columns.back())
                               : &row == &rows.back();
        if (row.is_names() && 2 * count_in(row) > columns.size() &&
            (header == nullptr || width_of(row) > width_of(*header)))
            header = &row;
        if (!spans) continue;
        if (header != nullptr) break;
        refuse(path, ':', row.line,
               ": this looks like data, and no column names stand above it; give --header-line ",
               row.line, " if these are the names, or --header-line 0 if there are none");
    }
    return (header != nullptr ? *header : rows.front()).line;
}

} // namespace linker
