// What the output calls each row.
#pragma once

#include "sheet.hpp"

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace linker {

/// One of this rank's rows of a file.
struct row_place {
    std::size_t file, row;
};

class row_ids {
public:
    /// Each file's column of ids; none for row numbers. Throws if an id is empty or repeated.
    row_ids(std::span<const sheet> files, std::vector<std::size_t> columns);

    std::span<const std::size_t> columns() const { return columns_; }

    /// Records are numbered through each file in turn, and this rank has some of them.
    std::size_t size() const { return own_.total(); }
    const share& own() const { return own_; }
    std::size_t file_of(std::size_t record) const;

    /// For the `k`-th of this rank's records.
    row_place place(std::size_t k) const;
    std::string_view id(std::size_t k) const { return ids_[k]; }

    /// The files, as the command line names them.
    std::span<const std::string> sources() const { return sources_; }
    const std::string& source(std::size_t record) const { return sources_[file_of(record)]; }
    bool has_sources() const { return sources_.size() > 1; }

    /// For a message: "17" of a.csv
    std::string label(std::size_t record, std::string_view its_id) const;

private:
    std::vector<std::size_t> columns_, firsts_, own_firsts_;
    share own_;
    cells ids_;
    std::vector<std::string> sources_;
};

} // namespace linker
