#include "rows.hpp"

#include "../words.hpp"

#include <algorithm>
#include <utility>

namespace linker {
namespace {

constexpr std::size_t nowhere = std::string_view::npos;

bool is_line_end(char c) {
    return c == '\n' || c == '\r';
}

std::string_view first_line(std::string_view text) {
    return {text.begin(), std::ranges::find_if(text, is_line_end)};
}

/// Takes `length` bytes off the text, and the line end that follows them.
void drop_line(std::string_view& text, std::size_t length) {
    text.remove_prefix(length);
    text.remove_prefix(text.starts_with("\r\n") ? 2 : text.empty() ? 0 : 1);
}

std::size_t line_breaks_in(std::string_view text) {
    std::size_t breaks = 0;
    for (std::size_t i = 0; i < text.size(); ++i)
        breaks += text[i] == '\r' || (text[i] == '\n' && (i == 0 || text[i - 1] != '\r')) ? 1 : 0;
    return breaks;
}

/// The first quote after the opening one that is not doubled.
std::size_t lone_quote(std::string_view text, std::size_t opening) {
    std::size_t at = text.find('"', opening + 1);
    while (at != nowhere && text.substr(at).starts_with("\"\""))
        at = text.find('"', at + 2);
    return at;
}

void append_undoubled(std::string& to, std::string_view text) {
    for (std::size_t at = text.find('"'); at != nowhere; at = text.find('"')) {
        to += text.substr(0, at + 1);
        text.remove_prefix(at + 2);
    }
    to += text;
}

} // namespace

row_reader row_reader::at_line_after(std::size_t bytes) const {
    std::string_view rest = rest_.substr(std::min(bytes, rest_.size()));
    drop_line(rest, first_line(rest).size());
    return {path_, rest, style_};
}

bool row_reader::next(std::size_t unread) {
    while (rest_.size() > unread) {
        read_row();
        if (!trimmed(row_.bytes).empty()) return true;
    }
    return false;
}

std::size_t row_reader::filled_size() const {
    std::size_t filled = size();
    while (filled > 0 && trimmed(row_[filled - 1]).empty())
        --filled;
    return filled;
}

void row_reader::refuse_row(const std::string& cause) const {
    refuse(path_, ':', line_, ": ", cause);
}

void row_reader::read_row() {
    // Each of several files that were joined may start with a byte-order mark.
    while (rest_.starts_with("\ufeff"))
        rest_.remove_prefix(3);
    line_ = next_line_++;
    split(rest_, style_.quotes == quoting::none ? reading::unquoted : reading::likeliest, row_);
    if (style_.quotes != quoting::none && (row_.unclosed || row_.source.find('"') != nowhere)) {
        settle_quotes();
        next_line_ += line_breaks_in(row_.source);
    }
    drop_line(rest_, row_.source.size());

    if (size() > max_columns)
        refuse_row("the row has more than " + counted(max_columns, "column") +
                   ", which is the limit");
    for (std::size_t k = 0; row_.bytes.size() > max_cell_bytes && k < size(); ++k)
        if (row_[k].size() > max_cell_bytes)
            refuse_row("a cell has more than " + counted(max_cell_bytes, "byte") +
                       ", which is the limit" + (is_quoted(k) ? "; is a quote left open?" : ""));
}

/// Where the likeliest reading of a row does not fit the table, another may. An open quote in a
/// CSV file may be a sign of damage, but many programs write tabs and never quote.
void row_reader::settle_quotes() {
    if (style_.width == 0) {
        if (row_.unclosed) split(rest_, reading::one_line, row_);
        return;
    }
    const bool is_checked = style_.quotes == quoting::checked;
    const bool spans_lines = first_line(row_.source).size() < row_.source.size();
    const likeness found =
        is_checked && spans_lines && !row_.unclosed ? likeness_to_rows() : likeness::none;
    const bool swallows = found == likeness::strong;
    row_.could_be_rows = found == likeness::some;
    if (!row_.unclosed && !swallows && size() == style_.width) return;

    const bool may_be_unquoted = is_checked && style_.delimiter == '\t';
    if (!swallows && take_if_it_fits(reading::enclosing)) return;
    if ((may_be_unquoted || !(spans_lines || row_.unclosed)) && take_if_it_fits(reading::one_line))
        return;
    if (may_be_unquoted && take_if_it_fits(reading::unquoted)) return;

    const auto line_at = [&](std::size_t at) {
        return line_ + line_breaks_in(rest_.substr(0, at));
    };
    constexpr std::string_view advice =
        "; put the cell in quotes and write its own quotes twice, or give --quotes none if no cell "
        "is quoted";
    if (row_.unclosed == nowhere)
        refuse_row(message("a quote opens here and is never closed", advice));
    if (row_.unclosed)
        refuse_row(message("a quote opens here and is not closed properly by line ",
                           line_at(*row_.unclosed), advice));
    if (swallows)
        refuse_row(message("a quote opens here and would swallow the rows up to line ",
                           line_at(row_.source.size()), advice,
                           ", or --quotes standard if those lines are one row"));
}

bool row_reader::take_if_it_fits(reading way) {
    split_row other;
    split(rest_, way, other);
    const bool fits = !other.unclosed && other.cells.size() == style_.width &&
                      first_line(other.source).size() == other.source.size();
    if (fits) row_ = std::move(other);
    return fits;
}

/// Prose has a space or a line end after each comma, where the rows of most files have neither.
bool row_reader::holds_prose() const {
    bool has_bare_outside = false;
    for (std::size_t k = 0; k < size(); ++k) {
        const std::string_view cell = row_[k];
        has_bare_outside = has_bare_outside || (k > 0 && !cell.empty() && !is_padded(k));
        if (first_line(cell).size() == cell.size()) continue;
        for (std::size_t i = 0; i < cell.size(); ++i)
            if (cell[i] == style_.delimiter &&
                (i + 1 == cell.size() || (cell[i + 1] != ' ' && !is_line_end(cell[i + 1]))))
                return false;
    }
    return has_bare_outside;
}

/// Two stray quotes look just like one quoted cell, so only what lies between them can tell.
row_reader::likeness row_reader::likeness_to_rows() const {
    const bool is_prose = holds_prose(), is_numbered = is_digits(trimmed(row_[0]));
    std::size_t lines = 0, fitting = 0, alike = 0;
    split_row alone;
    for (std::string_view rest = row_.source; !rest.empty(); drop_line(rest, alone.source.size())) {
        split(rest, reading::one_line, alone);
        if (alone.source.empty()) continue;
        // After a stray quote, the first line's own commas may be meant as text.
        const bool fits =
            lines++ == 0 ? alone.cells.size() >= style_.width : alone.cells.size() == style_.width;
        if (!fits) continue;
        ++fitting;
        // Where this row starts with its number, a line's start tells more: a row has one too. Of
        // two columns, one comma in a line is otherwise too little to go by.
        const std::string_view start = trimmed(alone[0]);
        const bool is_word = std::ranges::any_of(start, is_letter) &&
                             std::ranges::none_of(start, is_digit) && !is_missing(start);
        if (is_numbered && is_word && style_.width <= 2) continue;
        if (!is_prose || (is_numbered && is_digits(start))) ++alike;
    }
    constexpr std::size_t longest_address = 5; // in lines; longer prose varies in its commas
    if (alike >= 2 || (fitting > longest_address && 10 * fitting >= 9 * lines))
        return likeness::strong;
    return fitting >= 2 || (fitting == 1 && !is_prose) ? likeness::some : likeness::none;
}

/// Splits the row at the start of the text. It stops early at a fault, or past the most columns.
void row_reader::split(std::string_view text, reading way, split_row& row) const {
    if (way == reading::one_line) text = first_line(text);
    row.bytes.clear();
    row.cells.clear();
    row.unclosed.reset();
    row.could_be_rows = false;
    std::size_t end = add_cell(text, 0, way, row);
    while (end < text.size() && text[end] == style_.delimiter && !row.unclosed &&
           row.cells.size() <= max_columns)
        end = add_cell(text, end + 1, way, row);
    row.source = text.substr(0, end);
}

/// Returns the place of the delimiter or line end that follows the cell.
std::size_t row_reader::add_cell(std::string_view text, std::size_t start, reading way,
                                 split_row& row) const {
    const std::size_t opening = skip_blanks(text, start);
    const auto as_typed = [&](std::size_t from) {
        const std::size_t end = cell_end(text, from);
        row.bytes += text.substr(start, end - start);
        row.cells.push_back(
            {row.bytes.size(), false, opening > start || (end > start && text[end - 1] == ' ')});
        return end;
    };
    const auto quoted_up_to = [&](std::size_t closing) {
        const std::size_t end = skip_blanks(text, closing + 1);
        row.cells.push_back({row.bytes.size(), true, opening > start || end > closing + 1});
        return end;
    };
    const auto inside = [&](std::size_t closing) {
        return text.substr(opening + 1, closing - opening - 1);
    };
    if (way == reading::unquoted || opening == text.size() || text[opening] != '"')
        return as_typed(opening);

    const std::size_t next = lone_quote(text, opening);
    if (next != nowhere && ends_cell(text, next)) {
        append_undoubled(row.bytes, inside(next));
        return quoted_up_to(next);
    }
    if (way == reading::one_line) return as_typed(opening);

    // In "Bud" Smith the next quote closes a word, and in "Jo "Bud" Smith" it opens one.
    const bool is_on_line = next != nowhere && first_line(inside(next)) == inside(next);
    const bool opens_word = is_on_line && (text[next - 1] == ' ' || text[next - 1] == '\\');
    if (way == reading::enclosing || opens_word)
        if (const std::size_t closing = enclosing_quote(text, opening); closing != nowhere) {
            row.bytes += inside(closing);
            return quoted_up_to(closing);
        }
    if (is_on_line) return as_typed(next);
    row.unclosed = next;
    return as_typed(opening);
}

std::size_t row_reader::skip_blanks(std::string_view text, std::size_t at) const {
    while (at < text.size() && (text[at] == ' ' || text[at] == '\t') &&
           text[at] != style_.delimiter)
        ++at;
    return at;
}

std::size_t row_reader::cell_end(std::string_view text, std::size_t at) const {
    while (at < text.size() && text[at] != style_.delimiter && !is_line_end(text[at]))
        ++at;
    return at;
}

bool row_reader::ends_cell(std::string_view text, std::size_t quote) const {
    const std::size_t at = skip_blanks(text, quote + 1);
    return at == text.size() || text[at] == style_.delimiter || is_line_end(text[at]);
}

/// The first quote on the line that could end the cell, and follows no backslash.
std::size_t row_reader::enclosing_quote(std::string_view text, std::size_t opening) const {
    for (std::size_t at = opening + 1; at < text.size() && !is_line_end(text[at]); ++at)
        if (text[at] == '"' && text[at - 1] != '\\' && ends_cell(text, at)) return at;
    return nowhere;
}

} // namespace linker
