#include "cluster_files.hpp"

#include "../words.hpp"
#include "id_finder.hpp"

#include <weft/linkage/fields/numbers.hpp>
#include <weft/linkage/ranks/meeting.hpp>
#include <weft/linkage/text/numbering.hpp>

#include <algorithm>
#include <charconv>
#include <optional>
#include <utility>

namespace linker {
namespace {

namespace detail = weft::linkage::detail;
using detail::no_entry, detail::numbering, detail::without_zero_fraction;

/// The rows of a file that meet on this rank by their ids, and the records that those name.
class row_matcher {
public:
    std::vector<std::uint32_t> records; ///< Of each row, or `no_entry`.

    struct row {
        std::size_t line;
        std::optional<std::size_t> file;
        bool is_wanted; ///< Unless it is of a file that this run lacks.
    };

    /// Exact spellings choose first. Without sources, the rows of an id go to its records in order.
    row_matcher(const std::string& path, const row_ids& ids, std::span<const row> rows,
                const cells& row_id, const cells& labels)
        : records(rows.size(), no_entry) {
        const id_finder finder(ids, id_list::meeting_here(ids), row_id);
        const auto place = [&](std::size_t k) { return message(path, ':', rows[k].line); };
        std::vector<std::uint32_t> row_of(finder.size(), no_entry);
        struct doubt {
            std::uint32_t row, taken, last;
        };
        std::vector<doubt> shared;
        const auto claim = [&](std::uint32_t k, const id_finder::finding& fits) {
            const auto free = std::ranges::find(fits.places, no_entry,
                                                [&](std::uint32_t r) { return row_of[r]; });
            if (free != fits.places.end()) {
                if (fits.places.size() > 1) shared.push_back({k, *free, fits.places.back()});
                records[k] = finder.record(*free);
                row_of[*free] = k;
            } else if (const std::size_t earlier = row_of[fits.places[0]];
                       fits.is_exact &&
                       without_zero_fraction(labels[k]) != without_zero_fraction(labels[earlier])) {
                refuse(place(k), ": the id ", cited(row_id[k]), " has another cluster on line ",
                       rows[earlier].line);
            }
        };
        std::vector<std::pair<std::uint32_t, id_finder::finding>> inexact;
        for (std::uint32_t k = 0; k < rows.size(); ++k) {
            if (!rows[k].is_wanted) continue;
            if (id_finder::finding fits = finder.find(k, rows[k].file); fits.is_exact)
                claim(k, fits);
            else if (!fits.places.empty())
                inexact.emplace_back(k, std::move(fits));
        }
        for (const auto& [k, fits] : inexact)
            claim(k, fits);
        for (const auto& [k, taken, last] : shared)
            if (row_of[last] == no_entry)
                refuse(place(k), ": the id could be ", finder.label(taken), " or ",
                       finder.label(last),
                       ids.has_sources() ? "; name its file in a column \"source\"" : "");
    }
};

/// A file with no header has the id, the cluster and any source, in that order.
class cluster_file {
public:
    const sheet table;
    const communicator& ranks = table.rows.ranks();
    const cells &labels = column("cluster", "column2"), &row_id = column("id", "column1");
    detail::bulk<std::uint32_t> records; ///< Of each of this rank's rows, or `no_entry`.
    std::size_t found = 0;               ///< On all ranks.

    /// With `follows_renames`, the sources that name no file are the files that no source names.
    cluster_file(const std::string& path, sheet_format format, const row_ids& ids,
                 bool follows_renames, std::vector<std::string>& warnings)
        : table(path, expecting(std::move(format)),
                parts_of(ids.own().ranks(), std::span(&path, 1))[0]),
          ids_(ids) {
        if (const auto k = table.find(table.header_line == 0 ? "column3" : "source"))
            find_files(table.columns[*k], follows_renames, warnings);
        find_records();
        if (found == 0 && ids.size() > 0 && table.rows.total() > 0)
            refuse(path, ": none of its ids, such as ",
                   cited(detail::text_at(table.rows, 0, [&](std::size_t k) { return row_id[k]; })),
                   ", is that of a row",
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
        const numbering own(column.size(), [&](std::size_t row) { return column[row]; });
        // Once more sources are unknown than there are files, one can stand for the rest.
        std::vector<std::uint32_t> told, told_as;
        for (std::size_t strangers = 0, last = 0; const std::uint32_t row : own.firsts) {
            const bool is_known = file_named(column[row], ids_).has_value();
            const bool is_told = is_known || strangers++ <= ids_.sources().size();
            if (is_told && !is_known) last = told.size();
            told_as.push_back(static_cast<std::uint32_t>(is_told ? told.size() : last));
            if (is_told) told.push_back(row);
        }
        const cells names = detail::gathered_text(ranks, told.size(),
                                                  [&](std::size_t k) { return column[told[k]]; });
        const numbering sources(names.size(), [&](std::size_t k) { return names[k]; });
        const std::size_t first = share(ranks, told.size()).first();
        source_of_ = detail::tabulated<std::uint32_t>(column.size(), [&](std::size_t row) {
            return sources.of_item[first + told_as[own.of_item[row]]];
        });
        for (const std::size_t k : sources.firsts)
            files_.push_back(file_named(names[k], ids_));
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
                    message(table.path, ": its rows of ", cited(names[sources.firsts[k]]),
                            " are taken to be those of ", ids_.sources()[unnamed[next++]]));
            }
        if (files_.empty() || unknown() < std::ssize(files_)) return;
        if (ids_.has_sources() && !trimmed(names[0]).empty())
            refuse(table.place_in_file(0), ": none of its sources, such as ", cited(names[0]),
                   ", is one of this run's files");
        files_.clear();
    }

    void find_records() {
        const detail::route there(ranks, table.size(), [&](std::size_t row) {
            return detail::rank_for(ranks, loose_spelling(row_id[row]));
        });
        const auto rows = there.send([&](std::size_t row) {
            const auto file = files_.empty() ? std::nullopt : files_[source_of_[row]];
            return row_matcher::row{table.lines[row], file, files_.empty() || file.has_value()};
        });
        const auto sent = [&](const cells& own) {
            return cells(there.send_lists<char>([&](std::size_t row) { return own[row]; }));
        };
        const cells wanted = sent(row_id), clusters = sent(labels);
        const row_matcher matched(table.path, ids_, rows, wanted, clusters);
        records = there.answer([&](std::size_t k) { return matched.records[k]; });
        found = detail::sum_over(
            ranks,
            records.size() - static_cast<std::size_t>(std::ranges::count(records, no_entry)));
    }

    const row_ids& ids_;
    detail::bulk<std::uint32_t> source_of_;         // each row
    std::vector<std::optional<std::size_t>> files_; // for each source; none if there are no sources
};

} // namespace

weft::linkage::accuracy known_clusters::accuracy_of(std::span<const std::uint32_t> found,
                                                    const share& own) const {
    return {detail::lookup(own, records).get([&](std::size_t k) { return found[k]; }), clusters,
            own.ranks()};
}

known_clusters read_truth(const std::string& path, sheet_format format, const row_ids& ids,
                          std::vector<std::string>& warnings) {
    const cluster_file file(path, std::move(format), ids, false, warnings);
    if (file.found == 0 && ids.size() > 0) refuse(path, ": there are no rows below the header");
    const share& rows = file.table.rows;
    const auto in_file = [&](std::size_t row) {
        return static_cast<std::uint32_t>(rows.first() + row);
    };
    const auto firsts = detail::meeting(file.ranks, rows.size(), [&](std::size_t row) {
                            return without_zero_fraction(file.labels[row]);
                        }).fold(in_file, weft::minimum{});
    known_clusters known{{}, {}, file.found};
    std::size_t stranger = rows.total();
    for (std::size_t row = 0; row < rows.size(); ++row) {
        if (file.records[row] == no_entry) {
            stranger = std::min<std::size_t>(stranger, in_file(row));
            continue;
        }
        known.records.push_back(file.records[row]);
        // A row with no label, or one such as NA, is on its own.
        known.clusters.push_back(is_missing(file.labels[row]) ? in_file(row) : firsts[row]);
    }
    stranger = detail::least_over(file.ranks, stranger);
    if (stranger < rows.total() && file.found < ids.size())
        warnings.push_back(message(file.table.place_in_file(stranger), ": this id and ",
                                   grouped(rows.total() - file.found - 1),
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
        const auto record =
            file.records[row] != no_entry ? std::optional(file.records[row]) : std::nullopt;
        const std::string id = record ? "" : folded(file.row_id[row]);
        if (id.find("e+") != id.npos && weft::linkage::detail::is_written_number(id))
            refuse(file.table.place(row), ": a spreadsheet has rounded the id ",
                   cited(file.row_id[row]), advice, " as it was written");
        if (is_missing(label) || id == "total") continue;
        std::int64_t number = 0;
        if (!is_digits(label) ||
            std::from_chars(label.begin(), label.end(), number).ec != std::errc{})
            refuse(file.table.place(row), ": the cluster ", cited(label), " is not a whole number",
                   advice);
        rows.push_back({record, static_cast<std::uint64_t>(number)});
    }
    const std::size_t total = detail::sum_over(file.ranks, rows.size());
    if (total == 0) refuse(path, " has no cluster numbers", advice);
    if (2 * file.found < total)
        warnings.push_back(message(path, ": only ", grouped(file.found), " of its ",
                                   counted(total, "id"), " are still those of a row"));
    return rows;
}

} // namespace linker
