// Tables of text, normalised and encoded once for each distinct value.
#pragma once

#include <weft/linkage/base.hpp>
#include <weft/linkage/records/dictionary.hpp>
#include <weft/linkage/records/encoder.hpp>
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
#include <type_traits>
#include <utility>
#include <vector>

namespace weft::linkage {
namespace detail {

template <class Column>
std::string typed_text(const Column& column, std::size_t row) {
    if constexpr (requires { column.as_typed(row); })
        return std::string(column.as_typed(row));
    else
        return std::string(column[row]);
}

} // namespace detail

/// Columns of UTF-8 by name. An empty cell is missing. Columns that the schema lacks are ignored.
using table = std::map<std::string, std::vector<std::string>, std::less<>>;

/// Which pairs of two tables may match: those across them, or those within each too.
enum class task : std::uint8_t { link, link_and_deduplicate };

/// The records of one table or of two, on the host. Copies share them.
class records {
public:
    /// One table, to deduplicate. A `Table` is a `table`, or a map like it whose columns have
    /// `size()` and give text by index, such as `packed_strings`. If you have respelled a column,
    /// give it a member `as_typed(index)`, and warnings quote that text.
    template <class Table = table>
    records(const linkage::schema& fields, const Table& rows)
        : state_(encode<Table>(fields, {&rows}, false)) {}

    /// The records of `right` are numbered after those of `left`.
    template <class Table = table>
    records(const linkage::schema& fields, const Table& left, const Table& right,
            task pairs = task::link)
        : state_(encode<Table>(fields, {&left, &right}, pairs == task::link)) {}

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
    const std::vector<std::string>& warnings() const { return state_->cells.warnings; }

    const detail::dictionary& dictionary() const { return state_->cells.values; }

    /// For each field in turn, each record's entry in the dictionary.
    std::span<const std::uint32_t> entries() const { return state_->cells.entries; }
    std::span<const std::uint32_t> entries(std::size_t field) const {
        return entries().subspan(field * size(), size());
    }

private:
    struct state {
        linkage::schema fields;
        bool links_only, has_two_tables;
        std::size_t size, left_size;
        detail::encoded_cells cells;
    };

    template <class Table>
    static std::shared_ptr<const state> encode(const linkage::schema& fields,
                                               std::initializer_list<const Table*> tables,
                                               bool links_only) {
        using cell_type = decltype(std::declval<const typename Table::mapped_type&>()[0]);
        static_assert(std::is_reference_v<cell_type> || std::is_trivially_destructible_v<cell_type>,
                      "a column must keep its text: return a reference or a std::string_view");
        std::vector<const typename Table::mapped_type*> columns; // table after table
        std::size_t size = 0;
        for (const Table* rows : tables) {
            for (const field& each : fields.fields()) {
                if (!rows->contains(each.name))
                    throw invalid_argument(
                        detail::message("the table has no column \"", each.name, "\""));
                columns.push_back(&rows->at(each.name));
                weft::detail::require_same_size(
                    "records", "column \"" + fields[0].name + '"', rows->at(fields[0].name).size(),
                    "column \"" + each.name + '"', columns.back()->size());
            }
            size += columns.back()->size();
        }
        if (size > INT32_MAX)
            throw invalid_argument(
                detail::message("there are ", size, " records, and the limit is ", INT32_MAX));

        const std::size_t left = columns[0]->size();
        const auto place_of = [&](std::size_t f, std::size_t record) {
            return record < left ? std::pair(columns[f], record)
                                 : std::pair(columns[fields.size() + f], record - left);
        };
        const auto cell = [&](std::size_t f, std::size_t record) -> std::string_view {
            const auto [column, row] = place_of(f, record);
            return (*column)[row];
        };
        const auto as_typed = [&](std::size_t f, std::size_t record) {
            const auto [column, row] = place_of(f, record);
            return detail::typed_text(*column, row);
        };
        return std::make_shared<const state>(state{
            fields, links_only, tables.size() == 2, size, left, {fields, size, cell, as_typed}});
    }

    std::shared_ptr<const state> state_;
};

} // namespace weft::linkage
