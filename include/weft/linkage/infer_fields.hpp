// Fields for tables whose columns nobody has described.
#pragma once

#include <weft/linkage/base.hpp>
#include <weft/linkage/columns.hpp>
#include <weft/linkage/fields/choice.hpp>
#include <weft/linkage/fields/chooser.hpp>
#include <weft/linkage/fields/many_tables.hpp>
#include <weft/linkage/records.hpp>
#include <weft/linkage/schema.hpp>

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <map>
#include <string>
#include <utility>
#include <vector>

namespace weft::linkage {

/// Which columns of some tables are compared, and as what. The tables must outlive it.
struct field_selection {
    std::vector<named_columns> tables;
    std::vector<field_choice> fields{};
    std::vector<std::string> left_out{}; ///< Each other column, with the reason.

    /// The names of a field's columns in the first table that has any, joined by "+".
    std::string name(const field_choice& of) const { return name(of, first_with(of)); }

    /// Those in one table. Of three or more tables, some may have none.
    std::string name(const field_choice& of, std::size_t table) const {
        std::string names;
        for (const std::size_t k : of.columns.at(table))
            names += (names.empty() ? "" : "+") + tables.at(table).names.at(k);
        return names;
    }

    std::vector<column_view> columns(const field_choice& of, std::size_t table) const {
        std::vector<column_view> found;
        for (const std::size_t k : of.columns.at(table))
            found.push_back(tables.at(table).columns.at(k));
        if (found.empty()) found.push_back(column_view::blank(tables.at(table).size()));
        return found;
    }

    /// Each field has its name in the first table, and levels that suit its kind and its length.
    linkage::schema schema() const {
        const distributed::communicator ranks =
            tables.empty() ? distributed::communicator() : tables[0].ranks;
        return ranks.together([this] { return build_schema(); });
    }

    linkage::records records(task pairs = task::link) const {
        return records(schema(), pairs, [&, this](const field_choice& each, std::size_t table) {
            return joined_column(columns(each, table), each.kind);
        });
    }

    /// The same with your own schema, which has a field for each of `fields`, and with the column
    /// that `make_column(field, table)` returns.
    template <class MakeColumn>
    linkage::records records(const linkage::schema& all, task pairs, MakeColumn make_column) const {
        std::vector<std::map<std::string, decltype(make_column(fields[0], 0))>> made;
        const distributed::communicator& ranks = tables.at(0).ranks;
        ranks.together([&, this] {
            weft::detail::require_same_size("records", "the schema", all.size(), "the selection",
                                            fields.size());
            made.resize(tables.size());
            for (std::size_t table = 0; table < tables.size(); ++table)
                for (std::size_t f = 0; f < fields.size(); ++f)
                    made[table].emplace(all[f].name, make_column(fields[f], table));
        });
        return {ranks, all, made, pairs};
    }

private:
    linkage::schema build_schema() const {
        schema_builder builder;
        for (const field_choice& each : fields) {
            bool is_prose = false;
            for (std::size_t table = 0; table < tables.size(); ++table)
                is_prose = is_prose || detail::is_prose(columns(each, table), tables[table].rows());
            if (is_prose)
                builder.field(name(each), each.kind, detail::levels_for_prose(each.kind));
            else if (each.kind == field_kind::date &&
                     detail::role_of(name(each)) != detail::role::birth &&
                     detail::has_few_days(columns(each, first_with(each)),
                                          tables[first_with(each)].rows()))
                builder.field(name(each), each.kind, detail::levels_for_events());
            else
                builder.field(name(each), each.kind);
        }
        std::vector<field> built = builder.build().fields();
        for (std::size_t f = 0; f < fields.size(); ++f)
            built[f].order = fields[f].order;
        return linkage::schema(std::move(built));
    }

    static std::size_t first_with(const field_choice& of) {
        const auto found = std::ranges::find_if_not(of.columns, &std::vector<std::size_t>::empty);
        return static_cast<std::size_t>(found - of.columns.begin());
    }
};

namespace detail {

/// Gives titles to the tables that lack one. It is collective.
inline void check_tables(std::vector<named_columns>& tables, const std::vector<std::string>& ids) {
    if (!ids.empty())
        weft::detail::require_same_size("infer_fields", "tables", tables.size(), "ids", ids.size());
    std::string shape;
    for (std::size_t k = 0; k < tables.size(); ++k) {
        if (tables[k].title.empty()) tables[k].title = message("table ", k + 1);
        if (!ids.empty() && std::ranges::count(tables[k].names, ids[k]) == 0)
            throw invalid_argument(message(tables[k].title, " has no column \"", ids[k], '"'));
        (void)tables[k].size();
        for (const std::string& name : tables[k].names)
            shape += name + (!ids.empty() && name == ids[k] ? "\1" : "\2");
        shape += '\3';
    }
    if (!is_same_on_all(tables[0].ranks, std::hash<std::string>{}(shape)))
        throw invalid_argument("infer_fields: the ranks differ in their tables, columns or ids; a "
                               "rank without rows of a table still gives its empty columns");
}

} // namespace detail

/// Infers each column's kind from its name and its values, pairs the columns of several tables, and
/// leaves out those that would mislead. `ids` names each table's column of row ids, or is empty.
inline field_selection infer_fields(std::vector<named_columns> tables,
                                    const std::vector<std::string>& ids = {}) {
    if (tables.empty()) throw invalid_argument("infer_fields needs at least one table");
    field_selection made{std::move(tables)};
    const auto take = [&](auto chosen) {
        made.fields = std::move(chosen.fields);
        for (const auto& [table, column, reason] : chosen.left_out)
            made.left_out.push_back(
                detail::message(detail::shortened(made.tables[table].names[column], 80),
                                made.tables.size() > 1 ? " of " + made.tables[table].title : "",
                                " (", reason, ')'));
    };
    made.tables[0].ranks.together([&] {
        detail::check_tables(made.tables, ids);
        if (made.tables.size() <= 2)
            take(detail::field_chooser(made.tables, ids));
        else
            take(detail::many_table_chooser(made.tables, ids));
    });
    return made;
}

/// The same where each rank has a stretch of the rows. The selection's `schema` and `records` are
/// then collective too.
template <std::convertible_to<distributed::communicator> Ranks>
field_selection infer_fields(const Ranks& given, std::vector<named_columns> tables,
                             const std::vector<std::string>& ids = {}) {
    const distributed::communicator& ranks = given;
    for (named_columns& each : tables)
        each.ranks = ranks;
    return ranks.together([&] { return infer_fields(std::move(tables), ids); });
}

} // namespace weft::linkage
