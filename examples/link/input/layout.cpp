#include "layout.hpp"

#include "../words.hpp"

#include <algorithm>
#include <map>
#include <stdexcept>
#include <utility>

namespace linker {
namespace {

/// Enough to outnumber any title, and to tell names from values.
constexpr std::size_t most_rows = 200, most_cells = 256;

/// A sample of very long rows ends sooner, since it is read once for each delimiter.
constexpr std::size_t fewest_rows = 20, most_bytes = 1 << 20;

/// The commonest width among the rows for which `counts` holds, and how many of them have it.
template <class Counts>
std::pair<std::size_t, std::size_t> commonest_width(std::span<const sampled_row> rows,
                                                    Counts counts) {
    std::map<std::size_t, std::size_t> rows_by_width{{0, 0}};
    for (const sampled_row& row : rows)
        if (counts(row)) ++rows_by_width[row.size];
    return *std::ranges::max_element(rows_by_width, {}, [](auto each) { return each.second; });
}

} // namespace

std::vector<sampled_row> sample_rows(std::string_view text, dialect style, std::size_t first_line) {
    std::vector<sampled_row> rows;
    try {
        for (row_reader row("", text, style); rows.size() < most_rows && row.next();) {
            if (row.line() < first_line) continue;
            if (rows.size() >= fewest_rows && text.size() - row.unread_bytes() > most_bytes) break;
            rows.push_back({row.line(), row.size(), row.filled_size(), row.is_padded(1)});
            for (std::size_t k = 0; k < std::min(row.size(), most_cells); ++k)
                rows.back().cells.emplace_back(trimmed(row[k]));
        }
    } catch (const std::runtime_error&) {
        return rows;
    }
    return rows;
}

char find_delimiter(std::string_view text, quoting quotes) {
    char best = ',';
    double best_share = 0;
    for (const char delimiter : delimiters) {
        const std::vector<sampled_row> rows = sample_rows(text, {delimiter, quotes});
        const std::size_t alike =
            commonest_width(rows, [](const sampled_row& row) { return row.size > 1; }).second;
        // One more row in the divisor keeps a sample that a fault cut short from winning.
        const double share = static_cast<double>(alike) / static_cast<double>(rows.size() + 1);
        if (share > best_share) {
            best_share = share;
            best = delimiter;
        }
    }
    return best;
}

std::size_t usual_width(std::span<const sampled_row> rows, bool starts_with_header) {
    if (rows.empty()) return 0;
    if (!starts_with_header)
        return commonest_width(rows, [](const sampled_row&) { return true; }).first;
    const sampled_row& header = rows.front();
    const auto [width, count] = commonest_width(rows.subspan(1), [&](const sampled_row& row) {
        return row.size >= header.filled_size && row.filled_size <= header.size;
    });
    return count > 0 ? width : header.size;
}

} // namespace linker
