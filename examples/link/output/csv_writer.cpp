#include "csv_writer.hpp"

#include "../words.hpp"

#include <weft/linkage/host_work.hpp>

#include <algorithm>
#include <charconv>

namespace linker {
namespace {

/// Whether a spreadsheet would run it. A number with a sign it only reads.
bool is_formula(std::string_view text) {
    if (text.starts_with('\t') || text.starts_with('\r')) return true;
    text = trimmed(text);
    if (text.starts_with('=') || text.starts_with('@')) return true;
    if (!text.starts_with('+') && !text.starts_with('-')) return false;
    text.remove_prefix(1);
    double number = 0;
    return text.empty() || !(is_digit(text[0]) || text[0] == '.') ||
           std::from_chars(text.begin(), text.end(), number).ptr != text.end();
}

} // namespace

/// It is quoted at any separator, lest a spreadsheet with another cut it there.
csv_writer& csv_writer::text(std::string_view cell, bool is_guarded) {
    is_guarded = is_guarded || is_formula(cell);
    const auto is_special = [](char c) {
        return c == ',' || c == ';' || c == '\t' || c == '"' || c == '\r' || c == '\n';
    };
    const bool is_quoted = std::ranges::any_of(cell, is_special) ||
                           (is_guarded ? cell.ends_with(' ') : trimmed(cell) != cell);
    if (is_quoted) held_ += '"';
    if (is_guarded) held_ += '\'';
    if (!is_quoted) return plain(cell);
    for (const char c : cell)
        held_.append(c == '"' ? 2 : 1, c);
    return plain("\"");
}

void write_rows(const text_sink& out, std::size_t n,
                const std::function<void(csv_writer&, std::size_t)>& add_cells) {
    // A round keeps 16 threads busy, and holds a few megabytes.
    constexpr std::size_t rows_per_chunk = 1 << 11, rows_per_round = 64 * rows_per_chunk;
    for (std::size_t first = 0; first < n; first += rows_per_round) {
        const weft::linkage::detail::chunking round{std::min(rows_per_round, n - first),
                                                    rows_per_chunk};
        for (const csv_writer& chunk :
             round.collect<csv_writer>([&](csv_writer& csv, std::size_t k) {
                 add_cells(csv, first + k);
                 csv.end_row();
             }))
            out(chunk.bytes());
    }
}

} // namespace linker
