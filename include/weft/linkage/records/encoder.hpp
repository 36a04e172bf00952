// From columns of text to entries of one dictionary. Each distinct cell is read once.
#pragma once

#include <weft/dispatch/host_threads.hpp>
#include <weft/linkage/base.hpp>
#include <weft/linkage/records/cells.hpp>
#include <weft/linkage/records/dictionary.hpp>
#include <weft/linkage/records/numbering.hpp>
#include <weft/linkage/schema.hpp>

#include <cstddef>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace weft::linkage::detail {

/// The cell of a field in a record.
using cell_source = std::function<std::string_view(std::size_t field, std::size_t record)>;

class encoded_cells {
public:
    dictionary values;
    std::vector<u32> entries; ///< For each field in turn, each record's.
    std::vector<std::string> warnings;

    /// Warnings quote the cells of `as_typed`.
    encoded_cells(const schema& fields, std::size_t size, const cell_source& cell,
                  const std::function<std::string(std::size_t, std::size_t)>& as_typed) {
        value_list read;
        entries.reserve(size * fields.size());
        for (std::size_t f = 0; f < fields.size(); ++f)
            add_column(
                read, fields[f], size, [&](std::size_t record) { return cell(f, record); },
                [&](std::size_t record) { return as_typed(f, record); });

        // Cells that differ only in what normalising removes become one entry.
        const numbering equal(read.size(), [&](std::size_t i) { return read.spellings[i]; });
        weft::detail::on_host_threads(entries.size(), [&](std::size_t k) {
            if (entries[k] != no_entry) entries[k] = equal.of_item[entries[k]];
        });
        values = dictionary(read, equal.firsts);
    }

private:
    /// Leaves each record's place in `read` among the entries.
    template <class Cell, class Typed>
    void add_column(value_list& read, const field& column, std::size_t size, const Cell& cell,
                    const Typed& as_typed) {
        const numbering cells(size, cell);
        const std::size_t base = read.size();
        read.add(cells.firsts.size(), [&](std::size_t k) {
            return value_of_record(cell(cells.firsts[k]), column, cells.firsts[k]);
        });

        std::vector<bool> is_missing(cells.firsts.size());
        for (std::size_t k = 0; k < is_missing.size(); ++k)
            is_missing[k] = read.spellings[base + k].size() == 1;
        std::size_t present = 0, unread = 0;
        std::string first_unread;
        for (std::size_t record = 0; record < size; ++record) {
            const u32 k = cells.of_item[record];
            entries.push_back(is_missing[k] ? no_entry : static_cast<u32>(base + k));
            if (is_missing[k]) continue;
            ++present;
            if (is_quantity(column.kind) && read.numbers[base + k][0] == no_number && unread++ == 0)
                first_unread = as_typed(record);
        }
        if (unread > 0)
            warnings.push_back(message("field \"", column.name, "\": ", unread, " of ", present,
                                       " values are no valid ", name_of(column.kind),
                                       " and are compared as text; the first is \"", first_unread,
                                       "\""));
        if (present == 0 && size > 0)
            warnings.push_back(message("field \"", column.name, "\" has no values"));
    }

    static value value_of_record(std::string_view cell, const field& column, std::size_t record) {
        try {
            value read = value_in(cell, column);
            // Text that could not be read must not pass for the spelling of a value that was.
            read.family = static_cast<char>(2 * static_cast<int>(column.kind) +
                                            (read.numbers[0] == no_number ? 1 : 0));
            return read;
        } catch (const invalid_argument& cause) {
            throw invalid_argument(
                message("record ", record, ", field \"", column.name, "\": ", cause.what()));
        }
    }
};

} // namespace weft::linkage::detail
