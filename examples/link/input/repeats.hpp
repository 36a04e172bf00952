// The headers that stand among the rows where several exports were joined into one file.
#pragma once

#include "rows.hpp"

#include <cstddef>
#include <string>
#include <unordered_map>
#include <vector>

namespace linker {

class header_repeats {
public:
    /// `title` stands on the first of `title_rows` rows above the header, if there are any.
    header_repeats(const row_reader& header, const row_reader& title, std::size_t title_rows);

    /// Whether the row is a header, or starts the title of one. Then `row` is left on that header.
    /// It throws if the columns that follow cannot be those of the first header.
    bool skip(row_reader& row);

    /// For a reader that starts among the rows. It then takes every row for a header that it could.
    void forget_last_record() { had_number_.assign(had_number_.size(), !is_familiar_); }

    /// Which cell holds a column, in the rows below the latest header.
    std::size_t cell_of(std::size_t column) const { return cells_[column]; }

    /// Calls `visit(list)` for each list that changes from row to row.
    template <class Visit>
    void for_each_state(const Visit& visit) {
        visit(cells_);
        visit(had_number_);
    }

private:
    bool is_header(const row_reader& row) const;
    void follow(const row_reader& header);

    std::vector<std::string> names_; // squashed
    std::unordered_map<std::string, std::size_t> column_of_name_;
    bool is_familiar_ = false, has_words_ = false;
    std::size_t header_line_, title_rows_;
    std::string title_;
    std::vector<std::size_t> cells_;
    std::vector<bool> had_number_; // by cell, in the last record
};

} // namespace linker
