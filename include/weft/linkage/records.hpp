// Tables of text, normalised and encoded once for each distinct value.
#pragma once

#include <weft/distributed/communicator.hpp>
#include <weft/distributed/share.hpp>
#include <weft/linkage/base.hpp>
#include <weft/linkage/columns.hpp>
#include <weft/linkage/fields/copies.hpp>
#include <weft/linkage/fields/encoder.hpp>
#include <weft/linkage/fields/frequencies.hpp>
#include <weft/linkage/fields/stand_ins.hpp>
#include <weft/linkage/ranks/packed_records.hpp>
#include <weft/linkage/ranks/route.hpp>
#include <weft/linkage/schema.hpp>
#include <weft/linkage/table_layout.hpp>
#include <weft/linkage/text/dictionary.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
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
        : records(distributed::communicator(), fields, rows) {}

    /// The records of `right` are numbered after those of `left`.
    template <class Table = table>
    records(const linkage::schema& fields, const Table& left, const Table& right,
            task pairs = task::link)
        : state_(encode({}, fields, table_list{columns_of(fields, left), columns_of(fields, right)},
                        pairs == task::link)) {}

    /// Any number of tables, whose records are numbered in their order.
    template <class Table>
    records(const linkage::schema& fields, const std::vector<Table>& tables,
            task pairs = task::link)
        : records(distributed::communicator(), fields, tables, pairs) {}

    /// Each rank gives a stretch of the table's rows, and keeps only those. This and all that is
    /// then done with the records is collective.
    template <class Table = table>
    records(const distributed::communicator& ranks, const linkage::schema& fields,
            const Table& rows)
        : state_(ranks.together([&] {
              return encode(ranks, fields, table_list{columns_of(fields, rows)}, false);
          })) {}

    /// The same for a stretch of the rows of all tables, end to end. Most of a rank's are empty.
    template <class Table>
    records(const distributed::communicator& ranks, const linkage::schema& fields,
            const std::vector<Table>& tables, task pairs = task::link)
        : state_(ranks.together([&] {
              return encode(ranks, fields, columns_of_each(fields, tables),
                            pairs == task::link && tables.size() > 1);
          })) {}

    const linkage::schema& schema() const { return state_->fields; }

    /// Those of all ranks. Their numbers count through all of them.
    std::size_t size() const { return layout().size(); }

    /// Which of them this rank has.
    const distributed::share& own() const { return state_->own; }
    const distributed::communicator& ranks() const { return own().ranks(); }

    const detail::table_layout& layout() const { return state_->layout; }
    std::size_t table_count() const { return layout().table_count(); }
    std::size_t table_size(std::size_t table) const {
        return layout().firsts.at(table + 1) - layout().firsts[table];
    }
    std::size_t table_of(std::size_t record) const { return layout().table_of(record); }

    /// The records of the first table.
    std::size_t left_size() const { return table_size(0); }

    /// Whether records match only across tables.
    bool links_only() const { return layout().links_only; }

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

    /// For each field in turn, the entry in the dictionary of each of this rank's records.
    std::span<const std::uint32_t> entries() const { return state_->cells.entries; }
    std::span<const std::uint32_t> entries(std::size_t field) const {
        return state_->column(field);
    }

    /// Whether its value of a field is neither missing nor a stand-in. It is one of this rank's.
    bool has_value(std::size_t record, std::size_t field) const {
        return entries(field)[record - own().first()] != detail::no_entry;
    }

    const detail::field_frequencies& frequencies(std::size_t field) const {
        return state_->frequencies[field];
    }

    /// This rank's records that are one of very many identical ones, each after the first of those.
    /// Blocking and training leave them out, and they join the cluster of that first one.
    std::span<const record_pair> surplus() const { return state_->surplus; }

    /// Those of all ranks.
    std::size_t surplus_count() const { return state_->surplus_count; }

    /// No more records than this agree on every field.
    std::size_t most_identical() const { return state_->most_identical; }

    bool is_surplus(std::size_t record) const {
        return !state_->is_counted.at(record - own().first());
    }

    /// Any records, for this process alone to compare. They keep their frequencies among all.
    records window(std::span<const std::uint32_t> wanted) const {
        std::optional<detail::ragged<std::uint32_t>>& packed = state_->packed;
        if (!packed)
            packed = detail::pack_records(schema(), state_->cells, state_->frequencies,
                                          state_->is_counted);
        detail::unpacked_records found(
            schema(), state_->frequencies,
            detail::lookup(own(), wanted).get_lists<std::uint32_t>([&](std::size_t r) {
                return (*packed)[r];
            }));
        return with(std::make_shared<state>(state{schema(),
                                                  {{0, wanted.size()}, false},
                                                  distributed::share(wanted.size()),
                                                  std::move(found.cells),
                                                  {},
                                                  std::move(found.is_counted),
                                                  std::move(found.frequencies)}));
    }

    /// Frees what makes windows quick to fetch, until the next one.
    void close_windows() const { state_->packed.reset(); }

    /// The same records under a schema whose fields have the same names, kinds and orders of dates.
    /// A custom level without a functor takes that of the level with its name here.
    records under(const linkage::schema& other) const {
        if (other == schema()) return *this;
        return with(ranks().together([&, this] { return state_under(other); }));
    }

private:
    using table_list = std::vector<named_columns>; // named, since nvcc mistranslates a bare list

    struct state {
        linkage::schema fields;
        detail::table_layout layout;
        distributed::share own;
        detail::encoded_cells cells;
        std::vector<record_pair> surplus{};
        std::vector<bool> is_counted{}; ///< All but the surplus.
        std::vector<detail::field_frequencies> frequencies{};
        std::vector<std::pair<std::size_t, std::uint32_t>>
            stand_ins{}; ///< Their places and entries.
        std::size_t surplus_count = 0, most_identical = 0;
        std::size_t reading_warnings = cells.warnings.size();
        /// For the first window, when blocking no longer needs its memory.
        mutable std::optional<detail::ragged<std::uint32_t>> packed{};

        std::span<const std::uint32_t> column(std::size_t f) const {
            return std::span(cells.entries).subspan(f * own.size(), own.size());
        }

        void count_values() {
            std::vector<std::span<const std::uint32_t>> columns(fields.size());
            for (std::size_t f = 0; f < fields.size(); ++f)
                columns[f] = column(f);
            const detail::shared_numbers& shared = cells.values.shared;
            const detail::copy_groups copies(columns, shared, own);
            std::vector<bool> is_first(own.size());
            std::size_t most_copies = 0;
            for (std::size_t group = 0; group < copies.sizes.size(); ++group) {
                is_first[copies.firsts[group]] = own.has(copies.first_records[group]);
                most_copies = std::max<std::size_t>(most_copies, copies.sizes[group]);
            }
            if (!layout.links_only)
                surplus = detail::surplus_copies(fields, copies, columns, shared, own);
            surplus_count = detail::sum_over(own.ranks(), surplus.size());
            const std::vector<bool> every(own.size(), true);
            is_counted = every;
            for (const record_pair& copy : surplus)
                is_counted[copy.right - own.first()] = false;
            stand_ins = detail::stand_in_finder(fields, cells.values, cells.entries, is_first)
                            .remove(cells.warnings);
            most_identical =
                detail::most_over(own.ranks(), stand_ins.empty() ? most_copies : own.total());
            frequencies.resize(fields.size());
            detail::in_step(own.ranks(), fields.size(), [&, this](std::size_t f) {
                frequencies[f] = {fields[f],  cells.values,
                                  columns[f], fields[f].finds_stand_ins ? is_counted : every,
                                  layout,     own.first()};
            });
        }
    };

    std::shared_ptr<const state> state_under(const linkage::schema& other) const {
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
        made->packed.reset();
        made->cells.warnings.resize(made->reading_warnings);
        for (const auto& [place, entry] : made->stand_ins)
            made->cells.entries[place] = entry;
        made->count_values();
        return made;
    }

    records with(std::shared_ptr<const state> other) const {
        records changed = *this;
        changed.state_ = std::move(other);
        return changed;
    }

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

    static std::shared_ptr<const state> encode(const distributed::communicator& ranks,
                                               const linkage::schema& fields,
                                               const table_list& tables, bool links_only) {
        const std::size_t shape = tables.size() << 32 | fields.size();
        if (!detail::is_same_on_all(ranks, shape))
            throw invalid_argument(
                "records: the ranks differ in their numbers of tables or fields");
        std::vector<distributed::share> rows;
        for (const named_columns& each : tables)
            rows.emplace_back(ranks, each.size());
        const detail::table_layout layout{
            detail::offsets_of(rows.size(), [&](std::size_t k) { return rows[k].total(); }),
            links_only};
        if (layout.size() > INT32_MAX)
            throw invalid_argument(detail::message("there are ", layout.size(),
                                                   " records, and the limit is ", INT32_MAX));
        const auto before =
            detail::offsets_of(rows.size(), [&](std::size_t k) { return rows[k].size(); });
        const distributed::share own(ranks, before.back());
        for (std::size_t k = 0; k < rows.size(); ++k)
            if (rows[k].size() > 0 && layout.firsts[k] + rows[k].first() != own.first() + before[k])
                throw invalid_argument(
                    "records: each rank must have one stretch of all tables end to "
                    "end, so no rank has rows of an earlier table than those before it");
        const auto made =
            std::make_shared<state>(state{fields, layout, own, {fields, tables, rows}});
        made->count_values();
        return made;
    }

    std::shared_ptr<const state> state_;
};

} // namespace weft::linkage
