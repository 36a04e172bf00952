// Tables of text, normalised and encoded once for each distinct value.
#pragma once

#include <weft/linkage/base.hpp>
#include <weft/linkage/records/cells.hpp>
#include <weft/linkage/records/dictionary.hpp>
#include <weft/linkage/schema.hpp>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <initializer_list>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

namespace weft::linkage {

/// Columns of UTF-8 by name. An empty cell is missing. Columns that the schema lacks are ignored.
using table = std::map<std::string, std::vector<std::string>, std::less<>>;

/// Which pairs of two tables may match: those across them, or those within each too.
enum class task : std::uint8_t { link, link_and_deduplicate };

/// The records of one table or of two, on the host. Copies share them.
class records {
public:
    /// One table, to deduplicate.
    records(const linkage::schema& fields, const table& rows) : records(fields, {&rows}, false) {}

    /// The records of `right` are numbered after those of `left`.
    records(const linkage::schema& fields, const table& left, const table& right,
            task pairs = task::link)
        : records(fields, {&left, &right}, pairs == task::link) {}

    const linkage::schema& schema() const { return state_->fields; }
    std::size_t size() const { return state_->size; }

    /// The records of the first table.
    std::size_t left_size() const { return state_->left_size; }
    bool has_two_tables() const { return state_->has_two_tables; }
    bool links_only() const { return state_->links_only; }

    std::uint64_t possible_pairs() const {
        return links_only() ? std::uint64_t{left_size()} * (size() - left_size())
                            : std::uint64_t{size()} * (size() - 1) / 2;
    }

    /// Values that their kind could not read, and columns that hold nothing.
    const std::vector<std::string>& warnings() const { return state_->warnings; }

    const detail::dictionary& dictionary() const { return state_->values; }

    /// For each field in turn, each record's entry in the dictionary.
    std::span<const std::uint32_t> entries() const { return state_->entries; }
    std::span<const std::uint32_t> entries(std::size_t field) const {
        return entries().subspan(field * size(), size());
    }

private:
    struct state {
        linkage::schema fields;
        bool links_only, has_two_tables;
        std::size_t size = 0, left_size = 0;
        detail::dictionary values{};
        std::vector<std::uint32_t> entries{};
        std::vector<std::string> warnings{};
    };
    using tables = std::initializer_list<const table*>;

    records(const linkage::schema& fields, tables all, bool links_only) {
        state made{fields, links_only, all.size() == 2};
        made.left_size = rows_in(**all.begin(), fields);
        for (const table* each : all)
            made.size += rows_in(*each, fields);
        if (made.size > INT32_MAX)
            throw invalid_argument(
                detail::message("there are ", made.size, " records, and the limit is ", INT32_MAX));
        made.entries.reserve(made.size * fields.size());
        for (const field& each : fields.fields())
            encode(made, each, all);
        state_ = std::make_shared<const state>(std::move(made));
    }

    static std::size_t rows_in(const table& rows, const linkage::schema& fields) {
        for (const field& each : fields.fields()) {
            if (!rows.contains(each.name))
                throw invalid_argument(
                    detail::message("the table has no column \"", each.name, "\""));
            weft::detail::require_same_size(
                "records", "column \"" + fields[0].name + '"', rows.at(fields[0].name).size(),
                "column \"" + each.name + '"', rows.at(each.name).size());
        }
        return rows.at(fields[0].name).size();
    }

    static void encode(state& made, const field& column, tables all) {
        std::unordered_map<std::string_view, std::uint32_t> known;
        std::size_t record = 0, present = 0, unread = 0;
        std::string_view first_unread;
        for (const table* rows : all)
            for (const std::string& cell : rows->at(column.name)) {
                const auto [found, is_new] = known.try_emplace(cell);
                if (is_new) found->second = entry_of(made.values, cell, column, record);
                const std::uint32_t entry = made.entries.emplace_back(found->second);
                ++record;
                if (entry == detail::no_entry) continue;
                ++present;
                if (detail::is_quantity(column.kind) &&
                    made.values.entries[entry].numbers[0] == detail::no_number && unread++ == 0)
                    first_unread = cell;
            }
        if (unread > 0)
            made.warnings.push_back(detail::message(
                "field \"", column.name, "\": ", unread, " of ", present, " values are no valid ",
                field_kind_names.at(static_cast<std::size_t>(column.kind)),
                " and are compared as text; the first is \"", first_unread, "\""));
        if (present == 0 && record > 0)
            made.warnings.push_back(detail::message("field \"", column.name, "\" has no values"));
    }

    static std::uint32_t entry_of(detail::dictionary& values, std::string_view cell,
                                  const field& column, std::size_t record) {
        try {
            const detail::value read = detail::value_in(cell, column);
            // Text that could not be read must not pass for the spelling of a value that was.
            const auto family = static_cast<char32_t>(
                2 * static_cast<int>(column.kind) + (read.numbers[0] == detail::no_number ? 1 : 0));
            return read.characters.empty() ? detail::no_entry : values.find_or_add(family, read);
        } catch (const invalid_argument& cause) {
            throw invalid_argument(detail::message("record ", record, ", field \"", column.name,
                                                   "\": ", cause.what()));
        }
    }

    std::shared_ptr<const state> state_;
};

} // namespace weft::linkage
