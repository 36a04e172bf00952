#include "decision_files.hpp"

#include "../words.hpp"
#include "id_finder.hpp"

#include <weft/core/files.hpp>
#include <weft/linkage/fields/numbers.hpp>

#include <algorithm>
#include <filesystem>
#include <iterator>
#include <optional>
#include <set>
#include <stdexcept>
#include <system_error>
#include <tuple>
#include <utility>

namespace linker {
namespace {

/// A file with no header has the two ids and the decision, in that order.
const cells& decision_column(const sheet& file, const char* name, const char* if_bare) {
    return file.columns[file.column(file.header_line == 0 ? if_bare : name)];
}

/// Nothing for a pair that is left open.
std::optional<bool> decision_in(const sheet& file, const cells& column, std::size_t row) {
    const std::string word = squashed(weft::linkage::detail::without_zero_fraction(column[row]));
    const auto is_among = [&](std::string_view words) {
        return std::ranges::count(split(words, " "), word) > 0;
    };
    if (is_among("match matches matched same duplicate yes y true 1")) return true;
    if (is_among("different differ distinct nomatch nonmatch notamatch no n false 0")) return false;
    if (is_missing(column[row]) || is_among("unsure maybe skip")) return {};
    refuse(file.place(row), ": the decision ", cited(column[row]),
           " is neither \"match\" nor \"different\"; leave it empty if you cannot tell");
}

/// One of the two columns of ids, with its sources.
class pair_side {
public:
    pair_side(const sheet& file, const row_ids& ids, bool is_left)
        : file_(file), ids_(ids), is_left_(is_left),
          wanted_(decision_column(file, is_left ? "left_id" : "right_id",
                                  is_left ? "column1" : "column2")),
          sources_(file.find(is_left ? "left_source" : "right_source")),
          finder_(ids, id_list::like(ids, wanted_), wanted_) {}

    std::string_view id(std::size_t row) const { return wanted_[row]; }

    /// Nothing if no row has the id. Of two files, the left id is of the first unless a source says
    /// otherwise.
    std::optional<std::uint32_t> record(std::size_t row) const {
        std::optional<std::size_t> file;
        if (sources_ && !trimmed(file_.columns[*sources_][row]).empty()) {
            const std::string_view source = file_.columns[*sources_][row];
            file = file_named(source, ids_);
            if (!file)
                refuse(file_.place(row), ": the source ", cited(source),
                       " is none of this run's files; if the file has a new name, write that");
        }
        const std::vector<std::uint32_t> fits = finder_.find(row, file).places;
        const auto fit = [&](std::size_t k) { return finder_.record(fits[k]); };
        if (fits.empty()) return {};
        if (fits.size() == 2 && ids_.sources().size() == 2 &&
            ids_.source(fit(0)) != ids_.source(fit(1)))
            return fit(is_left_ ? 0 : 1);
        if (fits.size() > 1)
            refuse(file_.place(row), ": the id ", cited(wanted_[row]), " could be ",
                   finder_.label(fits[0]), " or ", finder_.label(fits[1]),
                   ids_.has_sources()
                       ? "; name the files in columns \"left_source\" and \"right_source\""
                       : "");
        return fit(0);
    }

    /// Whether the values in a review, if it has any, are still those of the record. A spreadsheet
    /// leaves words alone, though a person may have mended some. Only its own rank can tell.
    bool shows(std::size_t row, std::uint32_t record, std::span<const sheet> files) const {
        if (!ids_.own().has(record)) return true;
        const row_place own = ids_.place(record - ids_.own().first());
        const std::string_view prefix = is_left_ ? "left_" : "right_";
        int balance = 0;
        for (std::size_t k = 0; k < file_.names.size(); ++k) {
            const std::string shown = squashed(file_.columns[k][row]);
            if (!file_.names[k].starts_with(prefix) || k == sources_ ||
                std::ranges::count_if(shown, is_digit) * 2 >= std::ssize(shown))
                continue;
            if (const auto column = files[own.file].find(file_.names[k].substr(prefix.size()));
                column && &file_.columns[k] != &wanted_)
                balance += squashed(files[own.file].columns[*column][own.row]) == shown ? 1 : -1;
        }
        return balance >= 0;
    }

private:
    const sheet& file_;
    const row_ids& ids_;
    bool is_left_;
    const cells& wanted_;
    std::optional<std::size_t> sources_;
    id_finder finder_;
};

sheet read_sheet(const std::string& path, sheet_format format) {
    format.expected_names = {"left_id", "right_id", "decision"};
    format.may_be_own = true;
    return {path, format};
}

bool may_hold_decisions(const std::string& path) {
    std::error_code ignored;
    if (!std::filesystem::is_regular_file(path, ignored)) return false;
    // In its ASCII alone, these words show whatever the encoding.
    std::string bytes = weft::detail::read_required(path);
    std::erase_if(bytes, [](char c) { return c == '\0' || !is_ascii(c); });
    bytes = folded(bytes);
    if (std::ranges::none_of(split("decision match different", " "),
                             [&](std::string_view word) { return bytes.find(word) != bytes.npos; }))
        return false;
    try {
        const sheet file = read_sheet(path, {.quotes = quoting::standard});
        const cells& words = decision_column(file, "decision", "column3");
        for (std::size_t row = 0; row < file.size(); ++row)
            if (decision_in(file, words, row).has_value()) return true;
        return false;
    } catch (const std::runtime_error&) {
        return true;
    }
}

} // namespace

void decision_files::read(const std::string& path, sheet_format format) {
    require_same_copies(ids_.own().ranks(), path);
    const sheet file = read_sheet(path, std::move(format));
    const pair_side left(file, ids_, true), right(file, ids_, false);
    const cells& words = decision_column(file, "decision", "column3");
    std::vector<std::string> unknown;
    for (std::size_t row = 0; row < file.size(); ++row) {
        const std::optional<bool> is_match = decision_in(file, words, row);
        if (!is_match) continue;
        const std::optional<std::uint32_t> a = left.record(row), b = right.record(row);
        if (a && b) {
            if (ids_.columns().empty() &&
                !(left.shows(row, *a, files_) && right.shows(row, *b, files_)))
                refuse(file.place(row),
                       ": the rows with these numbers now have other values; give --id, both "
                       "when you write a review and when you use it");
            decisions.push_back({{*a, *b}, *is_match});
            places_.push_back(file.place(row));
            continue;
        }
        const std::string id = cited((a ? right : left).id(row));
        unknown.push_back(unknown.empty() ? message(file.place(row), ": no row has the id ", id)
                                          : message("nor ", id, " on line ", file.lines[row]));
    }
    if (!unknown.empty())
        refuse(listed(unknown, 20), ids_.columns().empty()
                                        ? "; without --id, the ids are the rows' numbers"
                                        : "; delete the decisions on rows that are gone");
}

void decision_files::refuse_lines(const weft::linkage::contradiction& found) const {
    std::vector<std::string> lines;
    lines.reserve(found.matches.size());
    for (const std::size_t k : found.matches)
        lines.push_back(places_[k]);
    const auto label = [&](std::size_t record) {
        return ids_.label(
            record, weft::linkage::detail::text_at(ids_.own(), record,
                                                   [&](std::size_t k) { return ids_.id(k); }));
    };
    std::string ends = label(found.records.left);
    ends += " and " + label(found.records.right);
    if (!found.different)
        refuse(listed(lines, 20), ": these make ", ends, " a match, which --one-to-one forbids");
    if (lines.empty()) refuse(places_[*found.different], ": a row cannot be different from itself");
    refuse(places_[*found.different], ": this calls ", ends, " different, but they match by ",
           listed(lines, 20));
}

void decision_files::require_no_others_in(const std::string& path) const {
    const communicator& ranks = ids_.own().ranks();
    if (!weft::linkage::detail::on_any(ranks, ranks.rank() == 0 && may_hold_decisions(path)))
        return;

    constexpr std::string_view advice = "; give the new review another name";
    decision_files earlier(files_, ids_);
    try {
        ranks.together([&] { earlier.read(path, {.quotes = quoting::standard}); });
    } catch (const std::runtime_error&) {
        refuse(path, " may hold decisions, which --review would wipe out", advice);
    }
    const auto key_of = [](const weft::linkage::decision& each) {
        const auto [left, right] = weft::linkage::detail::in_order(each.pair);
        return std::tuple(left, right, each.is_match);
    };
    std::set<std::tuple<std::uint32_t, std::uint32_t, bool>> known;
    std::ranges::transform(decisions, std::inserter(known, known.end()), key_of);
    for (std::size_t k = 0; k < earlier.decisions.size(); ++k)
        if (!known.contains(key_of(earlier.decisions[k])))
            refuse(earlier.places_[k], ": --review would wipe out this decision", advice);
}

} // namespace linker
