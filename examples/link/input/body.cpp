// Only a reader that comes from the top knows whether a line starts a row, and under which header.
// So each thread guesses that its stretch starts a row under the first header. The stretches are
// then checked in order, and one whose guess was wrong, or that met a fault, is read again.
#include "body.hpp"

#include "../words.hpp"

#include <weft/linkage/host_work.hpp>

#include <stdexcept>
#include <utility>
#include <vector>

namespace linker {
namespace {

/// A thread reads this in about a millisecond, and a file of 10 MB keeps 16 of them busy.
constexpr std::size_t stretch_bytes = 1 << 18;

/// All that reading carries from one row to the next.
struct position {
    row_reader row, header;
    std::optional<header_repeats> repeats;
};

struct stretch {
    std::vector<cells> columns;
    std::vector<std::size_t> lines{}, doubtful_rows{}, repeated_headers{};

    void shift_lines(std::size_t by) {
        for (auto* const list : {&lines, &doubtful_rows})
            for (std::size_t& line : *list)
                line += by;
    }
};

[[noreturn]] void refuse_width(const row_reader& row, std::string_view others, std::size_t width) {
    row.refuse_row(message("the row has ", counted(row.size(), "cell"), ", but ", others, ' ',
                           width,
                           row.size() > width ? "; put a cell that holds the separator in quotes"
                                              : "; write an empty cell for each that is missing"));
}

struct stretch_reader {
    std::size_t named, width, fewest;

    /// Reads the rows that start while more than `unread` bytes are left.
    stretch read(position& at, std::size_t unread) const {
        stretch found{std::vector<cells>(named)};
        while (at.row.next(unread)) {
            if (at.repeats && at.repeats->skip(at.row)) {
                found.repeated_headers.push_back(at.row.line());
                at.header = at.row;
            } else {
                add_row(at, found);
            }
        }
        return found;
    }

private:
    void add_row(const position& at, stretch& found) const {
        const row_reader& row = at.row;
        if (row.size() < fewest || row.size() > width || row.filled_size() > named) {
            if (at.repeats && (width == named || row.size() == width))
                refuse_width(row, "the header has", named);
            refuse_width(row, "most rows have", width);
        }
        for (std::size_t k = 0; k < named; ++k) {
            // Where a name has spaces around it, those around its values are layout too.
            const std::size_t cell = at.repeats ? at.repeats->cell_of(k) : k;
            const bool is_layout = at.header.is_padded(cell) && !row.is_quoted(cell);
            found.columns[k].push_back(is_layout ? trimmed(row[cell]) : row[cell]);
        }
        found.lines.push_back(row.line());
        if (row.could_be_rows()) found.doubtful_rows.push_back(row.line());
    }
};

/// Whether the rows that follow are read as they are under the first header.
bool reads_alike(const position& now, const position& first, std::size_t named) {
    for (std::size_t k = 0; k < named && now.repeats; ++k)
        if (now.repeats->cell_of(k) != k || now.header.is_padded(k) != first.header.is_padded(k))
            return false;
    return true;
}

} // namespace

void read_body(sheet& into, const row_reader& row, std::size_t width,
               std::optional<header_repeats> repeats) {
    using weft::linkage::detail::in_parallel;
    // The header or the rows may end in separators. But a row that has more cells than the others,
    // even empty ones, may have had a cell cut in two.
    const std::size_t named = into.names.size();
    const stretch_reader reader{named, width,
                                !repeats || width > named ? width : row.filled_size()};
    const position first{row, row, std::move(repeats)};

    std::vector<row_reader> starts{row};
    while (starts.back().unread_bytes() > 0)
        starts.push_back(starts.back().at_line_after(stretch_bytes));
    const std::size_t count = starts.size() - 1;
    std::vector<stretch> found(count);
    std::vector<std::optional<position>> ends(count);
    in_parallel(count, [&](std::size_t k) {
        if (count == 1) return;
        position at{starts[k], first.header, first.repeats};
        if (at.repeats) at.repeats->forget_last_record();
        try {
            found[k] = reader.read(at, starts[k + 1].unread_bytes());
        } catch (const std::runtime_error&) {
            return;
        }
        if (found[k].repeated_headers.empty() && !found[k].lines.empty()) ends[k] = std::move(at);
    });

    position at = first;
    for (std::size_t k = 0; k < count; ++k) {
        std::optional<position>& end = ends[k];
        if (end && at.row.unread_bytes() == starts[k].unread_bytes() &&
            reads_alike(at, first, named)) {
            const std::size_t lines = at.row.lines_passed() - starts[k].lines_passed();
            found[k].shift_lines(lines);
            end->row.pass_lines(lines);
            at = std::move(*end);
        } else {
            found[k] = reader.read(at, starts[k + 1].unread_bytes());
        }
        const auto append = [](auto& all, const auto& more) {
            all.insert(all.end(), more.begin(), more.end());
        };
        append(into.doubtful_rows, found[k].doubtful_rows);
        append(into.repeated_headers, found[k].repeated_headers);
    }

    into.lines = weft::linkage::detail::concatenated<std::size_t>(
        count, [&](std::size_t k) -> auto& { return found[k].lines; });
    in_parallel(named, [&](std::size_t column) {
        into.columns[column] =
            cells::joined(count, [&](std::size_t k) -> auto& { return found[k].columns[column]; });
    });
}

} // namespace linker
