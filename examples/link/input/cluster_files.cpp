#include "cluster_files.hpp"

#include "../words.hpp"
#include "id_finder.hpp"

#include <weft/linkage/fields/numbers.hpp>
#include <weft/linkage/text/numbering.hpp>

#include <algorithm>
#include <charconv>
#include <optional>
#include <utility>

namespace linker {
namespace {

using weft::linkage::detail::numbering;
using weft::linkage::detail::without_zero_fraction;

/// A file with no header has the id, the cluster and any source, in that order.
class cluster_file {
public:
    const sheet table;
    const cells &labels = column("cluster", "column2"), &row_id = column("id", "column1");
    std::vector<std::optional<std::uint32_t>> records; ///< Of each row.
    std::size_t found = 0;

    /// With `follows_renames`, the sources that name no file are the files that no source names.
    cluster_file(const std::string& path, sheet_format format, const row_ids& ids,
                 bool follows_renames, std::vector<std::string>& warnings)
        : table(path, expecting(std::move(format))), records(table.size()), ids_(ids) {
        if (const auto k = table.find(table.header_line == 0 ? "column3" : "source"))
            find_files(table.columns[*k], follows_renames, warnings);
        find_records();
        if (found == 0 && ids.size() > 0 && table.size() > 0)
            refuse(path, ": none of its ids, such as ", cited(row_id[0]), ", is that of a row",
                   ids.columns().empty() ? "; --id names a column of ids" : "");
    }

private:
    static sheet_format expecting(sheet_format format) {
        format.expected_names = {"id", "cluster"};
        format.may_be_own = true;
        return format;
    }

    const cells& column(const char* name, const char* if_bare) const {
        return table.columns[table.column(table.header_line == 0 ? if_bare : name)];
    }

    /// In a run on one file, a column of which no cell names that is about something else.
    void find_files(const cells& column, bool follows_renames, std::vector<std::string>& warnings) {
        sources_ = numbering(column.size(), [&](std::size_t row) { return column[row]; });
        for (const std::size_t row : sources_.firsts)
            files_.push_back(file_named(column[row], ids_));
        std::vector<std::size_t> unnamed;
        for (std::size_t file = 0; file < ids_.sources().size(); ++file)
            if (std::ranges::count(files_, std::optional(file)) == 0) unnamed.push_back(file);
        const auto unknown = [&] {
            return std::ranges::count(files_, std::optional<std::size_t>());
        };
        if (follows_renames && ids_.has_sources() && unknown() == std::ssize(unnamed))
            for (std::size_t k = 0, next = 0; k < files_.size(); ++k) {
                if (files_[k]) continue;
                files_[k] = unnamed[next];
                warnings.push_back(
                    message(table.path, ": its rows of ", cited(column[sources_.firsts[k]]),
                            " are taken to be those of ", ids_.sources()[unnamed[next++]]));
            }
        if (files_.empty() || unknown() < std::ssize(files_)) return;
        if (ids_.has_sources() && !trimmed(column[0]).empty())
            refuse(table.place(0), ": none of its sources, such as ", cited(column[0]),
                   ", is one of this run's files");
        files_.clear();
    }

    /// Exact spellings choose first. Without sources, the rows of an id go to its records in order.
    void find_records() {
        const id_finder finder(ids_, row_id);
        constexpr std::size_t nobody = SIZE_MAX;
        std::vector<std::size_t> row_of(ids_.size(), nobody);
        std::vector<std::pair<std::size_t, std::uint32_t>>
            shared; // a row, and its id's last record
        const auto claim = [&](std::size_t row, const id_finder::finding& fits) {
            const auto free =
                std::ranges::find(fits.records, nobody, [&](std::uint32_t r) { return row_of[r]; });
            if (free == fits.records.end()) {
                if (fits.is_exact) require_same_cluster(row, row_of[fits.records[0]]);
                return;
            }
            if (fits.records.size() > 1) shared.emplace_back(row, fits.records.back());
            records[row] = *free;
            row_of[*free] = row;
            ++found;
        };
        std::vector<std::pair<std::size_t, id_finder::finding>> inexact;
        for (std::size_t row = 0; row < table.size(); ++row) {
            const auto file = files_.empty() ? std::nullopt : files_[sources_.of_item[row]];
            if (!files_.empty() && !file) continue;
            if (id_finder::finding fits = finder.find(row, file); fits.is_exact)
                claim(row, fits);
            else if (!fits.records.empty())
                inexact.emplace_back(row, std::move(fits));
        }
        for (const auto& [row, fits] : inexact)
            claim(row, fits);
        for (const auto& [row, last] : shared)
            if (row_of[last] == nobody)
                refuse(table.place(row), ": the id could be ",
                       ids_.label(records[row].value_or(last)), " or ", ids_.label(last),
                       ids_.has_sources() ? "; name its file in a column \"source\"" : "");
    }

    void require_same_cluster(std::size_t row, std::size_t earlier) const {
        if (without_zero_fraction(labels[row]) != without_zero_fraction(labels[earlier]))
            refuse(table.place(row), ": the id ", cited(row_id[row]),
                   " has another cluster on line ", table.lines[earlier]);
    }

    const row_ids& ids_;
    numbering sources_;
    std::vector<std::optional<std::size_t>> files_; // for each source; none if there are no sources
};

} // namespace

weft::linkage::accuracy known_clusters::accuracy_of(std::span<const std::uint32_t> found) const {
    return {weft::linkage::detail::tabulated<std::uint32_t>(
                records.size(), [&](std::size_t k) { return found[records[k]]; }),
            clusters};
}

known_clusters read_truth(const std::string& path, sheet_format format, const row_ids& ids,
                          std::vector<std::string>& warnings) {
    const cluster_file file(path, std::move(format), ids, false, warnings);
    if (file.found == 0 && ids.size() > 0) refuse(path, ": there are no rows below the header");
    const numbering equal(file.table.size(),
                          [&](std::size_t row) { return without_zero_fraction(file.labels[row]); });
    known_clusters known;
    std::optional<std::size_t> stranger;
    for (std::uint32_t row = 0; row < file.table.size(); ++row) {
        const std::optional<std::uint32_t> record = file.records[row];
        if (!record) {
            stranger = stranger.value_or(row);
            continue;
        }
        known.records.push_back(*record);
        // A row with no label, or one such as NA, is on its own.
        known.clusters.push_back(is_missing(file.labels[row]) ? row
                                                              : equal.firsts[equal.of_item[row]]);
    }
    if (stranger && file.found < ids.size())
        warnings.push_back(message(file.table.place(*stranger), ": this id and ",
                                   grouped(file.table.size() - file.found - 1),
                                   " more are of no row, and are ignored",
                                   ids.columns().empty() ? "; --id names a column of ids" : ""));
    return known;
}

std::vector<weft::linkage::earlier_row> read_previous(const std::string& path, sheet_format format,
                                                      const row_ids& ids,
                                                      std::vector<std::string>& warnings) {
    const cluster_file file(path, std::move(format), ids, true, warnings);
    constexpr std::string_view advice = "; --previous takes an earlier --output";
    if (file.table.names.size() > 2 && file.table.names[0] == "cluster" &&
        file.table.names[1] == "size")
        refuse(path, " has one row for each cluster", advice);
    std::vector<weft::linkage::earlier_row> rows;
    for (std::size_t row = 0; row < file.table.size(); ++row) {
        const std::string_view label = without_zero_fraction(file.labels[row]);
        const std::string id = file.records[row] ? "" : folded(file.row_id[row]);
        if (id.find("e+") != id.npos && weft::linkage::detail::is_written_number(id))
            refuse(file.table.place(row), ": a spreadsheet has rounded the id ",
                   cited(file.row_id[row]), advice, " as it was written");
        if (is_missing(label) || id == "total") continue;
        std::int64_t number = 0;
        if (!is_digits(label) ||
            std::from_chars(label.begin(), label.end(), number).ec != std::errc{})
            refuse(file.table.place(row), ": the cluster ", cited(label), " is not a whole number",
                   advice);
        rows.push_back({file.records[row], static_cast<std::uint64_t>(number)});
    }
    if (rows.empty()) refuse(path, " has no cluster numbers", advice);
    if (2 * file.found < rows.size())
        warnings.push_back(message(path, ": only ", grouped(file.found), " of its ",
                                   counted(rows.size(), "id"), " are still those of a row"));
    return rows;
}

} // namespace linker
