// Tables of text, normalised and encoded once for each distinct value.
#pragma once

#include <weft/dispatch/host_threads.hpp>
#include <weft/linkage/base.hpp>
#include <weft/linkage/columns.hpp>
#include <weft/linkage/fields/copies.hpp>
#include <weft/linkage/fields/encoder.hpp>
#include <weft/linkage/fields/frequencies.hpp>
#include <weft/linkage/fields/stand_ins.hpp>
#include <weft/linkage/schema.hpp>
#include <weft/linkage/text/dictionary.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <utility>
#include <vector>

namespace weft::linkage {

/// Columns of UTF-8 by name. Columns that the schema lacks are ignored.
using table = std::map<std::string, std::vector<std::string>, std::less<>>;

/// Which pairs of several tables may match: those across them, or those within each too.
enum class task : std::uint8_t { link, link_and_deduplicate };

/// The records of one or more tables, on the host. Copies share them.
class records {
public:
    /// One table, to deduplicate. A `Table` is a `table`, or a map like it of any
    /// columns that a `column_view` takes, such as `packed_strings`.
    template <class Table = table>
    records(const linkage::schema& fields, const Table& rows)
        : state_(encode(fields, table_list{columns_of(fields, rows)}, false)) {}

    /// The records of `right` are numbered after those of `left`.
    template <class Table = table>
    records(const linkage::schema& fields, const Table& left, const Table& right,
            task pairs = task::link)
        : state_(encode(fields, table_list{columns_of(fields, left), columns_of(fields, right)},
                        pairs == task::link)) {}

    /// Any number of tables, whose records are numbered in their order.
    template <class Table>
    records(const linkage::schema& fields, const std::vector<Table>& tables,
            task pairs = task::link)
        : state_(encode(fields, columns_of_each(fields, tables),
                        pairs == task::link && tables.size() > 1)) {}

    const linkage::schema& schema() const { return state_->fields; }
    std::size_t size() const { return state_->size; }

    std::size_t table_count() const { return state_->firsts.size() - 1; }
    std::size_t table_size(std::size_t table) const {
        return state_->firsts.at(table + 1) - state_->firsts[table];
    }
    std::size_t table_of(std::size_t record) const {
        return static_cast<std::size_t>(std::ranges::upper_bound(state_->firsts, record) -
                                        state_->firsts.begin() - 1);
    }

    /// The records of the first table.
    std::size_t left_size() const { return table_size(0); }

    /// Whether records match only across tables.
    bool links_only() const { return state_->links_only; }

    /// Throws unless both records exist.
    void require(record_pair pair) const {
        if (const std::uint32_t last = std::max(pair.left, pair.right); last >= size())
            throw invalid_argument(
                detail::message("there is no record ", last, " among the ", size()));
    }

    bool may_match(record_pair pair) const {
        return links_only() ? table_of(pair.left) != table_of(pair.right) : pair.left != pair.right;
    }

    std::uint64_t possible_pairs() const {
        const auto within = [](std::uint64_t n) { return n * (n - 1) / 2; };
        std::uint64_t pairs = within(size());
        for (std::size_t table = 0; table < table_count() && links_only(); ++table)
            pairs -= within(table_size(table));
        return pairs;
    }

    /// Values that their kind could not read, doubts about spelling, and columns that hold nothing.
    const std::vector<std::string>& warnings() const { return state_->cells.warnings; }

    const detail::dictionary& dictionary() const { return state_->cells.values; }

    /// For each field in turn, each record's entry in the dictionary.
    std::span<const std::uint32_t> entries() const { return state_->cells.entries; }
    std::span<const std::uint32_t> entries(std::size_t field) const {
        return state_->column(field);
    }

    /// Whether its value of a field is neither missing nor a stand-in.
    bool has_value(std::size_t record, std::size_t field) const {
        return entries(field)[record] != detail::no_entry;
    }

    const detail::field_frequencies& frequencies(std::size_t field) const {
        return state_->frequencies[field];
    }

    /// Records that are one of very many identical ones, each after the first of those. Blocking
    /// and training leave them out, and they join the cluster of that first one.
    std::span<const record_pair> surplus() const { return state_->surplus; }

    /// No more records than this agree on every field.
    std::size_t most_identical() const { return state_->most_identical; }

    bool is_surplus(std::size_t record) const { return !state_->is_counted.at(record); }

    /// The same records under a schema whose fields have the same names, kinds and orders of dates.
    /// A custom level without a functor takes that of the level with its name here.
    records under(const linkage::schema& other) const {
        if (other == schema()) return *this;
        const auto reads_alike = [](const field& a, const field& b) {
            return a.name == b.name && a.kind == b.kind && a.order == b.order;
        };
        if (!std::ranges::equal(other.fields(), schema().fields(), reads_alike))
            throw invalid_argument(
                "the records have another schema than the model: make them with the model's");
        std::vector<field> fields = other.fields();
        for (std::size_t f = 0; f < fields.size(); ++f)
            for (level& each : fields[f].levels)
                for (const level& own : schema()[f].levels)
                    if (each == own && each.custom == nullptr) each.custom = own.custom;

        const auto made = std::make_shared<state>(*state_);
        made->fields = linkage::schema(std::move(fields));
        made->cells.warnings.resize(made->reading_warnings);
        for (const auto& [place, entry] : made->stand_ins)
            made->cells.entries[place] = entry;
        made->count_values();
        records changed = *this;
        changed.state_ = made;
        return changed;
    }

private:
    using table_list = std::vector<named_columns>; // named, since nvcc mistranslates a bare list

    struct state {
        linkage::schema fields;
        bool links_only;
        std::vector<std::size_t> firsts; ///< The first record of each table, and then the end.
        std::size_t size;
        detail::encoded_cells cells;
        std::vector<record_pair> surplus{};
        std::vector<bool> is_counted{}; ///< All but the surplus.
        std::vector<detail::field_frequencies> frequencies{};
        std::vector<std::pair<std::size_t, std::uint32_t>>
            stand_ins{}; ///< Their places and entries.
        std::size_t most_identical = 0;
        std::size_t reading_warnings = cells.warnings.size();

        std::span<const std::uint32_t> column(std::size_t f) const {
            return std::span(cells.entries).subspan(f * size, size);
        }

        void count_values() {
            std::vector<std::span<const std::uint32_t>> columns(fields.size());
            for (std::size_t f = 0; f < fields.size(); ++f)
                columns[f] = column(f);
            const detail::copy_groups copies(columns);
            std::vector<bool> is_first(size);
            for (const std::uint32_t record : copies.firsts)
                is_first[record] = true;
            if (!links_only) surplus = detail::surplus_copies(fields, copies, columns);
            const std::vector<bool> every(size, true);
            is_counted = every;
            for (const record_pair& copy : surplus)
                is_counted[copy.right] = false;
            stand_ins = detail::stand_in_finder(fields, cells.values, cells.entries, is_first)
                            .remove(cells.warnings);
            most_identical = stand_ins.empty() && size > 0 ? std::ranges::max(copies.sizes) : size;
            frequencies.resize(fields.size());
            weft::detail::on_host_threads(fields.size(), [&](std::size_t f) {
                frequencies[f] = {fields[f], cells.values, columns[f],
                                  fields[f].finds_stand_ins ? is_counted : every,
                                  std::span(firsts).first(links_only ? firsts.size() : 0)};
            });
        }
    };

    template <class Table>
    static named_columns columns_of(const linkage::schema& fields, const Table& rows) {
        named_columns found;
        for (const field& each : fields.fields()) {
            if (!rows.contains(each.name))
                throw invalid_argument(
                    detail::message("the table has no column \"", each.name, '"'));
            found.add(each.name, column_view(rows.at(each.name)));
        }
        return found;
    }

    template <class Table>
    static table_list columns_of_each(const linkage::schema& fields,
                                      const std::vector<Table>& tables) {
        if (tables.empty()) throw invalid_argument("records need at least one table");
        table_list found;
        found.reserve(tables.size());
        for (const Table& rows : tables)
            found.push_back(columns_of(fields, rows));
        return found;
    }

    static std::shared_ptr<const state> encode(const linkage::schema& fields,
                                               const table_list& tables, bool links_only) {
        const std::vector<std::size_t> firsts =
            detail::offsets_of(tables.size(), [&](std::size_t k) { return tables[k].size(); });
        const std::size_t size = firsts.back();
        if (size > INT32_MAX)
            throw invalid_argument(
                detail::message("there are ", size, " records, and the limit is ", INT32_MAX));
        const auto made = std::make_shared<state>(
            state{fields, links_only, firsts, size, {fields, tables, firsts}});
        made->count_values();
        return made;
    }

    std::shared_ptr<const state> state_;
};

} // namespace weft::linkage
