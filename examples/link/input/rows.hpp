// The rows of CSV text, by way of libcsv.
#pragma once

#include <csv.h>

#include <cstddef>
#include <exception>
#include <string>
#include <string_view>
#include <vector>

namespace linker {

inline constexpr std::size_t max_columns = 16'384, max_cell_bytes = 1'000'000;

class row_reader {
public:
    /// `path` is for messages. Both views must outlive the reader.
    row_reader(std::string_view path, std::string_view text, char delimiter);
    row_reader(const row_reader&) = delete;
    row_reader& operator=(const row_reader&) = delete;
    ~row_reader() { csv_free(&parser_); }

    /// Moves to the next row that has anything in it; false at the end.
    bool next();

    std::size_t size() const { return ends_.size(); }
    std::string_view operator[](std::size_t k) const {
        const std::size_t start = k == 0 ? 0 : ends_[k - 1];
        return std::string_view(cells_).substr(start, ends_[k] - start);
    }

    /// On which the row starts, counted from 1.
    std::size_t line() const { return first_line_; }

private:
    bool read_row();
    void feed(std::string_view piece);
    [[noreturn]] void refuse_row(const std::string& cause) const;

    static void add_cell(void* cell, std::size_t size, void* self) noexcept;
    static void end_row(int, void* self) noexcept;

    std::string_view path_, rest_;
    csv_parser parser_{};
    std::string cells_;
    std::vector<std::size_t> ends_;
    std::size_t lines_read_ = 0, first_line_ = 0, longest_ = 0;
    bool has_ended_ = false;
    std::exception_ptr failure_; // it may not pass through C
};

} // namespace linker
