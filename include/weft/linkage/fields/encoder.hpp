// From tables of text to entries of one dictionary.
#pragma once

#include <weft/linkage/base.hpp>
#include <weft/linkage/columns.hpp>
#include <weft/linkage/fields/column_reader.hpp>
#include <weft/linkage/host_work.hpp>
#include <weft/linkage/schema.hpp>
#include <weft/linkage/text/dictionary.hpp>
#include <weft/linkage/text/numbering.hpp>

#include <algorithm>
#include <cstddef>
#include <iterator>
#include <memory>
#include <span>
#include <string>
#include <vector>

namespace weft::linkage::detail {

class encoded_cells {
public:
    dictionary values;
    bulk<u32> entries; ///< For each field in turn, each record's.
    std::vector<std::string> warnings;

    encoded_cells() = default;

    /// Each table has a column for each field, in their order, and this rank has those `rows` of
    /// it.
    encoded_cells(const schema& fields, std::span<const named_columns> tables,
                  std::span<const share> rows) {
        const std::size_t n = tables.size();
        const auto firsts = offsets_of(n, [&](std::size_t k) { return rows[k].total(); }),
                   own_firsts = offsets_of(n, [&](std::size_t k) { return rows[k].size(); });
        entries.resize(own_firsts.back() * fields.size());
        reader_list readers(fields.size() * n);
        in_parallel(readers.size(), [&](std::size_t k) {
            readers[k] = std::make_unique<column_reader>(tables[k % n].columns[k / n],
                                                         fields[k / n], rows[k % n], firsts[k % n]);
        });
        for (const auto& reader : readers)
            reader->pool_evidence();
        // A user's `settle` is called on the user's thread.
        for (std::size_t k = 0; k < readers.size(); ++k)
            readers[k]->settle(partner_of(std::span(readers).subspan(k - k % n, n), k % n));
        const value_list read = values_of(readers);

        // Cells that differ only in what normalising removes become one entry.
        const numbering equal(read.size(), [&](std::size_t i) { return read.spellings[i]; });
        const auto bases = offsets_of(
            readers.size(), [&](std::size_t k) { return readers[k]->cells.firsts.size(); });
        std::vector<tally> counted(readers.size());
        in_parallel(readers.size(), [&](std::size_t k) {
            u32* const own = entries.data() + k / n * own_firsts.back() + own_firsts[k % n];
            counted[k] = enter(read, equal, bases[k], readers[k]->cells, own);
        });

        for (std::size_t f = 0; f < fields.size(); ++f) {
            for (std::size_t k = f * n; k < (f + 1) * n; ++k)
                std::ranges::move(readers[k]->warnings, std::back_inserter(warnings));
            if (firsts.back() > 0)
                warn_of(fields[f], std::span(counted).subspan(f * n, n), tables, rows, f);
        }
        readers.clear();
        values = dictionary(
            read, equal.firsts,
            tabulated<std::size_t>(fields.size() + 1, [&](std::size_t f) { return bases[f * n]; }),
            rows[0].ranks());
    }

private:
    using reader_list = std::vector<std::unique_ptr<column_reader>>; // field after field

    /// Of a column's cells. The unread ones are those without a number.
    struct tally {
        std::size_t present = 0, unread = 0, first_unread = 0;
    };

    /// The first of a field's other readers that has evidence, or else any other.
    static const column_reader& partner_of(std::span<const reader_list::value_type> readers,
                                           std::size_t own) {
        for (std::size_t k = 0; k < readers.size(); ++k)
            if (k != own && readers[k]->shows_style()) return *readers[k];
        return *readers[(own + 1) % readers.size()];
    }

    static value_list values_of(const reader_list& readers) {
        std::vector<std::vector<value_list>> of_reader(readers.size());
        in_parallel(readers.size(), [&](std::size_t k) { of_reader[k] = readers[k]->values(); });
        std::vector<value_list> chunks;
        for (std::vector<value_list>& own : of_reader)
            std::ranges::move(own, std::back_inserter(chunks));
        return value_list::joined(chunks);
    }

    /// Writes the entry of each row of a column, whose values start at `base`.
    static tally enter(const value_list& read, const numbering& equal, std::size_t base,
                       const numbering& cells, u32* of_row) {
        const bulk<u32> of_cell = tabulated<u32>(cells.firsts.size(), [&](std::size_t k) {
            return read.spellings[base + k].size() == 1 ? no_entry : equal.of_item[base + k];
        });
        weft::detail::on_host_threads(cells.of_item.size(), [&](std::size_t row) {
            of_row[row] = of_cell[cells.of_item[row]];
        });
        const bulk<u32> rows = cells.counts();
        tally counted;
        for (std::size_t k = 0; k < of_cell.size(); ++k) {
            if (of_cell[k] == no_entry) continue;
            counted.present += rows[k];
            if (read.numbers[base + k][0] != no_number) continue;
            if (counted.unread == 0) counted.first_unread = cells.firsts[k];
            counted.unread += rows[k];
        }
        return counted;
    }

    void warn_of(const field& own, std::span<const tally> counted,
                 std::span<const named_columns> tables, std::span<const share> rows,
                 std::size_t f) {
        std::size_t present = 0, unread = 0;
        std::string first_unread;
        for (std::size_t k = 0; k < counted.size(); ++k) {
            const communicator& ranks = rows[k].ranks();
            present += sum_over(ranks, counted[k].present);
            const std::size_t more = sum_over(ranks, counted[k].unread);
            if (!is(own.kind, quantity) || more == 0) continue;
            const std::size_t first =
                least_over(ranks, counted[k].unread > 0 ? rows[k].first() + counted[k].first_unread
                                                        : SIZE_MAX);
            if (unread == 0)
                first_unread = text_at(rows[k], first, [&](std::size_t row) {
                    return tables[k].columns[f].as_typed(row);
                });
            unread += more;
        }
        if (unread > 0)
            warnings.push_back(message("field \"", own.name, "\": ", unread, " of ", present,
                                       " values are no valid ", name_of(own.kind),
                                       " and are compared as text; the first is \"", first_unread,
                                       '"'));
        if (present == 0) warnings.push_back(message("field \"", own.name, "\" has no values"));
    }
};

} // namespace weft::linkage::detail
