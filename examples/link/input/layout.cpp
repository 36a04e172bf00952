#include "layout.hpp"

#include "../fields/roles.hpp"
#include "../words.hpp"
#include "dates.hpp"
#include "rows.hpp"

#include <algorithm>
#include <map>
#include <stdexcept>
#include <string>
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

/// The row with two or more usual names of columns, if those below it have far fewer.
const sampled_row* plainest_header(const std::vector<sampled_row>& rows) {
    std::vector<std::ptrdiff_t> usual(rows.size() + 1);
    for (std::size_t k = 0; k < rows.size(); ++k)
        usual[k] = std::ranges::count_if(rows[k].cells, is_usual_name);
    const auto best = std::ranges::max_element(usual);
    const sampled_row* const row = rows.data() + (best - usual.begin());
    return *best >= 2 && *best > 2 * *std::max_element(best + 1, usual.end()) && row->is_names()
               ? row
               : nullptr;
}

/// Whether most of a row's cells are found again in their columns, and none suggests a name.
bool is_like_the_rest(const sampled_row& row, const std::vector<sampled_row>& rows) {
    std::size_t repeated = 0;
    for (std::size_t k = 0; k < row.cells.size(); ++k) {
        if (role_of(row.cells[k]) != role::unknown) return false;
        repeated += std::ranges::any_of(rows,
                                        [&](const sampled_row& other) {
                                            return other.line > row.line && other.fills(k) &&
                                                   other.cells[k] == row.cells[k];
                                        })
                        ? 1
                        : 0;
    }
    return 2 * repeated > row.cells.size();
}

} // namespace

char find_delimiter(std::string_view text) {
    char best = ',';
    std::size_t most = 0;
    // Of two that fit as many rows, the earlier is less likely to be part of the text.
    for (const char delimiter : {'\t', ';', ',', '|'}) {
        std::map<std::size_t, std::size_t> rows_by_width;
        for (const sampled_row& row : first_rows(text, delimiter))
            ++rows_by_width[row.cells.size()];
        for (const auto& [width, rows] : rows_by_width)
            if (width > 1 && rows > most) {
                most = rows;
                best = delimiter;
            }
    }
    return best;
}

std::size_t find_header(std::string_view path, std::string_view text, char delimiter) {
    const std::vector<sampled_row> rows = first_rows(text, delimiter);
    if (rows.empty()) return 1;
    if (const sampled_row* const plain = plainest_header(rows)) return plain->line;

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

    // Otherwise the header is the widest row of names, down to the first row that spans the table.
    const sampled_row* header = nullptr;
    for (const sampled_row& row : rows) {
        const bool spans = columns.size() > 1
                               ? 2 * count_in(row) > columns.size() && row.fills(columns.back())
                               : &row == &rows.back();
        if (row.is_names() && 2 * count_in(row) > columns.size() &&
            (header == nullptr || width_of(row) > width_of(*header)))
            header = &row;
        if (!spans) continue;
        if (header != nullptr && !is_like_the_rest(*header, rows)) break;
        refuse(path, ':', row.line,
               ": this looks like data, and no column names stand above it; give --header-line ",
               row.line, " if these are the names, or --header-line 0 if there are none");
    }
    return (header != nullptr ? *header : rows.front()).line;
}

} // namespace linker
