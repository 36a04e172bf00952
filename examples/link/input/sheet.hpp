// A CSV file, as named columns of text.
#pragma once

#include "rows.hpp"

#include <weft/distributed/share.hpp>
#include <weft/linkage/columns.hpp>
#include <weft/linkage/packed_strings.hpp>

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace linker {

using weft::distributed::communicator;
using weft::distributed::share;
using cells = weft::linkage::packed_strings;

/// What is left out is found from the file.
struct sheet_format {
    std::optional<std::string> encoding{};
    std::optional<char> delimiter{};
    std::optional<std::size_t> header_line{}; ///< 0 for a file with no header.
    quoting quotes = quoting::checked;
    std::vector<std::string> expected_names{}; ///< A row that has one of these is no record.
    std::string scope{};     ///< "b.csv=" if the run has other files, for advice on flags.
    bool may_be_own = false; ///< If so, it starts with the first two of the expected names.
};

/// The fractions of a file between which a rank reads. The default is all of it, alone.
struct file_part {
    communicator ranks{};
    double from = 0, to = 1;
};

/// For a file that each rank reads whole. Throws if there are several ranks, and it is a pipe or a
/// device, or they see different copies.
void require_same_copies(const communicator& ranks, const std::string& path);

/// This rank's part of each file, where the ranks take even stretches of them all end to end.
std::vector<file_part> parts_of(const communicator& ranks, std::span<const std::string> paths);

/// Some lines of a file, by their number and the first of them.
struct line_tally {
    std::size_t count = 0, first = 0;

    void add(const line_tally& later) {
        if (count == 0) first = later.first;
        count += later.count;
    }
};

/// It has this rank's rows. Of all ranks they are a file's, and are read by a collective call.
struct sheet {
    std::string path;
    char delimiter;
    std::vector<std::string> names; ///< Each is different, and none is empty.
    std::vector<cells> columns;
    weft::linkage::detail::bulk<std::size_t> lines; ///< On which each row starts.
    std::size_t header_line, title_rows = 0;
    bool header_is_doubtful = false;
    line_tally repeated_headers, doubtful_rows; ///< The second could each be several rows.
    share rows;

    sheet(std::string file, const sheet_format& format, const file_part& part = {});

    std::size_t size() const { return lines.size(); }

    /// Its columns, for as long as it stays where it is.
    weft::linkage::named_columns view() const;

    /// "people.csv:17"
    std::string place(std::size_t row) const;

    /// The same for a row of any rank, counted through the file; and its line. They are collective.
    std::string place_in_file(std::size_t row) const;
    std::string line_in_file(std::size_t row) const;

    /// By its name, whatever the case, spaces and punctuation.
    std::optional<std::size_t> find(std::string_view name) const;

    /// The same, but it throws, with `advice`, if there is none.
    std::size_t column(std::string_view name, std::string_view advice = "") const;

private:
    std::size_t find_header_line(std::string_view text, const sheet_format& format);
    void name_columns(std::vector<std::string> given);
    void read_bare_rows(const row_reader& row, std::size_t width, const file_part& part);
    void read_headed_rows(row_reader row, std::size_t width, const file_part& part);
};

} // namespace linker
