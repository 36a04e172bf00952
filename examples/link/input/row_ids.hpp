// What the output calls each row.
#pragma once

#include "sheet.hpp"

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace linker {

/// A row of one of the files. Records are numbered through each file in turn.
struct row_place {
    std::size_t file, row;
};

class row_ids {
public:
    /// Each file's column of ids; none for row numbers. Throws if an id is empty or repeated.
    row_ids(std::span<const sheet> files, std::vector<std::size_t> columns);

    std::span<const std::size_t> columns() const { return columns_; }
    std::size_t size() const { return ids_.size(); }

    row_place place(std::size_t record) const;
    std::string_view id(std::size_t record) const { return ids_[record]; }

    /// The files, as the command line names them.
    std::span<const std::string> sources() const { return sources_; }
    const std::string& source(std::size_t record) const { return sources_[place(record).file]; }
    bool has_sources() const { return sources_.size() > 1; }

    /// For a message: "17" of a.csv
    std::string label(std::size_t record) const;

private:
    std::vector<std::size_t> columns_, firsts_;
    cells ids_;
    std::vector<std::string> sources_;
};

} // namespace linker
