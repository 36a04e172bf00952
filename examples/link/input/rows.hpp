// The rows of CSV text. Quotes are read as RFC 4180 has them, and stray ones as they were typed.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace linker {

inline constexpr std::size_t max_columns = 16'384, max_cell_bytes = 1'000'000;

enum class quoting : std::uint8_t {
    checked,  ///< A quoted cell may not hold lines that look like rows.
    standard, ///< It may hold anything.
    none      ///< Every quote is text.
};

struct dialect {
    char delimiter;
    quoting quotes = quoting::checked;
    /// The cells of most rows, which settles what a stray quote means. While it is 0, for unknown,
    /// no quote is refused.
    std::size_t width = 0;
};

/// A copy reads on by itself.
class row_reader {
public:
    /// `path` is for messages. Both views must outlive the reader.
    row_reader(std::string_view path, std::string_view text, dialect style)
        : path_(path), rest_(text), style_(style) {}

    /// Moves to the next row that has anything in it; false at the end, or once no more than
    /// `unread` bytes are left.
    bool next(std::size_t unread = 0);

    /// A reader at the first line that starts at least so many bytes on. It counts lines from
    /// there.
    row_reader at_line_after(std::size_t bytes) const;

    /// A reader that has so many bytes left, and has passed so many lines.
    row_reader at(std::size_t unread, std::size_t lines) const {
        row_reader there(path_, rest_.substr(rest_.size() - unread), style_);
        there.pass_lines(lines);
        return there;
    }

    std::size_t lines_passed() const { return next_line_ - 1; }
    void pass_lines(std::size_t lines) { next_line_ += lines; }

    std::size_t size() const { return row_.cells.size(); }

    /// The cells up to the last that is not blank.
    std::size_t filled_size() const;

    /// Empty past the last cell. The spaces around an unquoted cell belong to it.
    std::string_view operator[](std::size_t k) const { return k < size() ? row_[k] : ""; }
    bool is_quoted(std::size_t k) const { return k < size() && row_.cells[k].is_quoted; }

    /// Whether spaces stand around the cell, outside any quotes.
    bool is_padded(std::size_t k) const { return k < size() && row_.cells[k].is_padded; }

    /// Whether its lines are somewhat like rows themselves, though they read better as one.
    bool could_be_rows() const { return row_.could_be_rows; }

    /// On which the row starts, counted from 1.
    std::size_t line() const { return line_; }

    std::size_t unread_bytes() const { return rest_.size(); }

    /// Throws, with the file and the line before the cause.
    [[noreturn]] void refuse_row(const std::string& cause) const;

private:
    /// What to make of a cell that starts with a quote, and is not properly quoted.
    enum class reading : std::uint8_t {
        likeliest, ///< The text around its next quote decides.
        enclosing, ///< It is quoted, but the quotes within are not doubled.
        one_line,  ///< The quote is text. So is one that closes on another line.
        unquoted   ///< All quotes are text.
    };

    /// How much the lines of one row look like rows by themselves.
    enum class likeness : std::uint8_t { none, some, strong };

    struct split_row {
        struct cell {
            std::size_t end;
            bool is_quoted, is_padded;
        };

        std::string bytes;
        std::vector<cell> cells;
        std::string_view source;             ///< Without the final line end.
        std::optional<std::size_t> unclosed; ///< Where the search for a closing quote failed.
        bool could_be_rows = false;

        std::string_view operator[](std::size_t k) const {
            const std::size_t start = k == 0 ? 0 : cells[k - 1].end;
            return std::string_view(bytes).substr(start, cells[k].end - start);
        }
    };

    void read_row();
    void settle_quotes();
    bool take_if_it_fits(reading way);
    bool holds_prose() const;
    likeness likeness_to_rows() const;

    void split(std::string_view text, reading way, split_row& row) const;
    std::size_t add_cell(std::string_view text, std::size_t start, reading way,
                         split_row& row) const;
    std::size_t skip_blanks(std::string_view text, std::size_t at) const;
    std::size_t cell_end(std::string_view text, std::size_t at) const;
    bool ends_cell(std::string_view text, std::size_t quote) const;
    std::size_t enclosing_quote(std::string_view text, std::size_t opening) const;

    std::string_view path_, rest_;
    dialect style_;
    split_row row_;
    std::size_t line_ = 0, next_line_ = 1;
};

} // namespace linker
