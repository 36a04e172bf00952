#include "rows.hpp"

#include "../words.hpp"

#include <algorithm>
#include <new>

namespace linker {

row_reader::row_reader(std::string_view path, std::string_view text, char delimiter)
    : path_(path), rest_(text) {
    csv_init(&parser_, 0);
    csv_set_delim(&parser_, static_cast<unsigned char>(delimiter));
    csv_set_blk_size(&parser_, 1 << 16);
}

bool row_reader::next() {
    while (read_row())
        if (!trimmed(cells_).empty()) return true;
    return false;
}

bool row_reader::read_row() {
    cells_.clear();
    ends_.clear();
    has_ended_ = false;
    first_line_ = lines_read_ + 1;
    csv_set_opts(&parser_, CSV_REPALL_NL);
    if (rest_.empty()) return false;
    while (!has_ended_) {
        if (rest_.empty()) refuse_row("a quote opens here and is never closed");
        const auto length = static_cast<std::size_t>(
            std::ranges::find_if(rest_, [](char c) { return c == '\n' || c == '\r'; }) -
            rest_.begin());
        // In pieces, so that a limit is noticed before all of a huge line is held.
        for (std::size_t done = 0; done < length; done += max_columns)
            feed(rest_.substr(done, std::min(max_columns, length - done)));
        feed("\n");
        rest_.remove_prefix(length);
        rest_.remove_prefix(rest_.starts_with("\r\n") ? 2 : rest_.empty() ? 0 : 1);
        ++lines_read_;
        // A stray quote is forgiven within a line, but may not swallow the rows that follow.
        if (!has_ended_) csv_set_opts(&parser_, CSV_REPALL_NL | CSV_STRICT);
    }
    return true;
}

void row_reader::feed(std::string_view piece) {
    const std::size_t taken =
        csv_parse(&parser_, piece.data(), piece.size(), add_cell, end_row, this);
    if (failure_) std::rethrow_exception(failure_);
    if (taken < piece.size() && csv_error(&parser_) != CSV_EPARSE) throw std::bad_alloc();
    if (taken < piece.size())
        refuse_row(joined("a quote opens here and is not closed properly by line ", lines_read_ + 1,
                          "; within a quoted cell, write a quote twice"));
    if (size() > max_columns)
        refuse_row("the row has more than " + counted(max_columns, "column") +
                   ", which is the limit");
    if (longest_ > max_cell_bytes || csv_get_buffer_size(&parser_) > 2 * max_cell_bytes)
        refuse_row("a cell has more than " + counted(max_cell_bytes, "byte") +
                   ", which is the limit" +
                   (lines_read_ >= first_line_ ? "; is a quote left open?" : ""));
}

void row_reader::refuse_row(const std::string& cause) const {
    refuse(path_, ':', first_line_, ": ", cause);
}

void row_reader::add_cell(void* cell, std::size_t size, void* self) noexcept {
    row_reader& reader = *static_cast<row_reader*>(self);
    try {
        reader.cells_.append(static_cast<const char*>(cell), size);
        reader.ends_.push_back(reader.cells_.size());
        reader.longest_ = std::max(reader.longest_, size);
    } catch (...) {
        reader.failure_ = std::current_exception();
    }
}

void row_reader::end_row(int, void* self) noexcept {
    static_cast<row_reader*>(self)->has_ended_ = true;
}

} // namespace linker
