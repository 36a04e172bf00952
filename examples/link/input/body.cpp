// Only a reader that comes from the top knows whether a line starts a row, and under which header.
// So each thread guesses that its stretch starts a row under the first header. The stretches are
// then checked in order, and one whose guess was wrong, or that met a fault, is read again.
// Ranks do the same, and each hands the next the position at which it has stopped.
#include "body.hpp"

#include "../words.hpp"

#include <weft/linkage/host_work.hpp>
#include <weft/linkage/ranks/gather.hpp>

#include <stdexcept>
#include <utility>
#include <vector>

namespace linker {
namespace {

/// A thread reads this in about a millisecond, and a file of 10 MB keeps 16 of them busy.
constexpr std::size_t stretch_bytes = 1 << 18;

/// All that reading carries from one row to the next.
struct position {
    row_reader row;
    std::optional<header_repeats> repeats;
    std::vector<bool> is_padded; ///< Each cell of the latest header.

    void take_header() {
        for (std::size_t k = 0; k < is_padded.size(); ++k)
            is_padded[k] = row.is_padded(k);
    }

    /// Makes it that of one rank. `top` stands before all rows.
    void hand_over(const communicator& ranks, std::size_t from, const row_reader& top) {
        const auto share_out = [&](auto& list) {
            std::vector<std::size_t> words(list.begin(), list.end());
            weft::linkage::detail::broadcast(ranks, from, words);
            list.assign(words.begin(), words.end());
        };
        std::vector place{row.unread_bytes(), row.lines_passed()};
        share_out(place);
        row = top.at(place[0], place[1]);
        share_out(is_padded);
        if (repeats) repeats->for_each_state(share_out);
    }
};

struct stretch {
    std::vector<cells> columns;
    std::vector<std::size_t> lines{};
    line_tally doubtful_rows{}, repeated_headers{};

    void shift_lines(std::size_t by) {
        for (std::size_t& line : lines)
            line += by;
        doubtful_rows.first += by;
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
                found.repeated_headers.add({1, at.row.line()});
                at.take_header();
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
            const bool is_layout = at.is_padded[cell] && !row.is_quoted(cell);
            found.columns[k].push_back(is_layout ? trimmed(row[cell]) : row[cell]);
        }
        found.lines.push_back(row.line());
        if (row.could_be_rows()) found.doubtful_rows.add({1, row.line()});
    }
};

/// Whether the rows that follow are read as they are under the first header.
bool reads_alike(const position& now, const position& first, std::size_t named) {
    for (std::size_t k = 0; k < named && now.repeats; ++k)
        if (now.repeats->cell_of(k) != k || now.is_padded[k] != first.is_padded[k]) return false;
    return true;
}

/// Guesses at the starts of this rank's stretches, and then that of the next rank's first.
std::vector<row_reader> stretch_starts(const row_reader& top, const file_part& part) {
    const auto start_at = [&](double share) {
        const auto bytes =
            static_cast<std::size_t>(share * static_cast<double>(top.unread_bytes()));
        return bytes == 0 ? top : top.at_line_after(bytes);
    };
    const row_reader end = start_at(part.to);
    std::vector starts{start_at(part.from)};
    while (starts.back().unread_bytes() > end.unread_bytes())
        starts.push_back(starts.back().at_line_after(stretch_bytes));
    starts.back() = end;
    return starts;
}

} // namespace

void read_body(sheet& into, const row_reader& row, std::size_t width,
               std::optional<header_repeats> repeats, const file_part& part) {
    using weft::linkage::detail::concatenated, weft::linkage::detail::fold_over,
        weft::linkage::detail::in_parallel;
    // The header or the rows may end in separators. But a row that has more cells than the others,
    // even empty ones, may have had a cell cut in two.
    const std::size_t named = into.names.size();
    const stretch_reader reader{named, width,
                                !repeats || width > named ? width : row.filled_size()};
    position first{row, std::move(repeats), std::vector<bool>(named)};
    first.take_header();

    const std::vector<row_reader> starts = stretch_starts(row, part);
    const std::size_t count = starts.size() - 1;
    std::vector<stretch> found(count);
    std::vector<std::optional<position>> ends(count);
    in_parallel(count, [&](std::size_t k) {
        if (count == 1 && part.ranks.is_alone()) return;
        position at{starts[k], first.repeats, first.is_padded};
        if (at.repeats) at.repeats->forget_last_record();
        try {
            found[k] = reader.read(at, starts[k + 1].unread_bytes());
        } catch (const std::runtime_error&) {
            return;
        }
        if (found[k].repeated_headers.count == 0 && !found[k].lines.empty())
            ends[k] = std::move(at);
    });

    position at = first;
    const auto check = [&](std::size_t k) {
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
        into.doubtful_rows.add(found[k].doubtful_rows);
        into.repeated_headers.add(found[k].repeated_headers);
    };
    for (std::size_t rank = 0; rank < part.ranks.size(); ++rank) {
        for (std::size_t k = 0; k < count && rank == part.ranks.rank(); ++k)
            check(k);
        at.hand_over(part.ranks, rank, row);
    }
    for (line_tally* const own : {&into.doubtful_rows, &into.repeated_headers})
        *own = fold_over(part.ranks, *own, [](line_tally sum, const line_tally& later) {
            return sum.add(later), sum;
        });

    into.lines =
        concatenated<std::size_t>(count, [&](std::size_t k) -> auto& { return found[k].lines; });
    in_parallel(named, [&](std::size_t column) {
        into.columns[column] =
            cells::joined(count, [&](std::size_t k) -> auto& { return found[k].columns[column]; });
    });
}

} // namespace linker
