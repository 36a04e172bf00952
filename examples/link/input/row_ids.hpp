// What the output calls each row.
#pragma once

#include "sheet.hpp"

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace linker {

/// A row of one of the files. Records are numbered through the first file and on into the second.
struct row_place {
    std::size_t file, row;
};

class row_ids {
public:
    /// Each file's column of ids; none for row numbers. Throws if an id is empty or repeated.
    row_ids(std::span<const sheet> files, std::vector<std::size_t> columns);

    std::span<const std::size_t> columns() const { return columns_; }
    std::size_t size() const {
        return files_[0].size() + (files_.size() == 2 ? files_[1].size() : 0);
    }

    row_place place(std::size_t record) const;
    std::string id(std::size_t record) const;

    /// Its file, as the command line names it.
    const std::string& source(std::size_t record) const { return sources_[place(record).file]; }

private:
    std::span<const sheet> files_;
    std::vector<std::size_t> columns_;
    std::vector<std::string> sources_;
};

/// Each record's true cluster, from a file of id, cluster and, where ids need it, source.
std::vector<std::uint32_t> read_truth(const std::string& path, const sheet_format& format,
                                      const row_ids& ids);

} // namespace linker
