// Fields for tables whose columns nobody has described.
#pragma once

#include <weft/linkage/base.hpp>
#include <weft/linkage/columns.hpp>
#include <weft/linkage/fields/choice.hpp>
#include <weft/linkage/fields/chooser.hpp>
#include <weft/linkage/records.hpp>
#include <weft/linkage/schema.hpp>

#include <algorithm>
#include <cstddef>
#include <map>
#include <string>
#include <utility>
#include <vector>

namespace weft::linkage {

/// Which columns of one or two tables are compared, and as what. The tables must outlive it.
struct field_selection {
    std::vector<named_columns> tables;
    std::vector<field_choice> fields{};
    std::vector<std::string> left_out{}; ///< Each other column, with the reason.

    /// The names of a field's columns in one table, joined by "+".
    std::string name(const field_choice& of, std::size_t table = 0) const {
        std::string names;
        for (const std::size_t k : of.columns.at(table))
            names += (names.empty() ? "" : "+") + tables.at(table).names.at(k);
        return names;
    }

    std::vector<column_view> columns(const field_choice& of, std::size_t table) const {
        std::vector<column_view> found;
        for (const std::size_t k : of.columns.at(table))
            found.push_back(tables.at(table).columns.at(k));
        return found;
    }

    /// Each field has its name in the first table, and levels that suit its kind and its length.
    linkage::schema schema() const {
        schema_builder builder;
        for (const field_choice& each : fields) {
            if (detail::is_prose(columns(each, 0)) ||
                (tables.size() == 2 && detail::is_prose(columns(each, 1))))
                builder.field(name(each), each.kind, detail::levels_for_prose(each.kind));
            else if (each.kind == field_kind::date &&
                     detail::role_of(name(each)) != detail::role::birth &&
                     detail::has_few_days(columns(each, 0)))
                builder.field(name(each), each.kind, detail::levels_for_events());
            else
                builder.field(name(each), each.kind);
        }
        std::vector<field> built = builder.build().fields();
        for (std::size_t f = 0; f < fields.size(); ++f)
            built[f].order = fields[f].order;
        return linkage::schema(std::move(built));
    }

    linkage::records records(task pairs = task::link) const {
        return records(schema(), pairs, [&](const field_choice& each, std::size_t table) {
            return joined_column(columns(each, table), each.kind);
        });
    }

    /// The same with your own schema, which has a field for each of `fields`, and with the column
    /// that `make_column(field, table)` returns.
    template <class MakeColumn>
    linkage::records records(const linkage::schema& all, task pairs, MakeColumn make_column) const {
        weft::detail::require_same_size("records", "the schema", all.size(), "the selection",
                                        fields.size());
        std::vector<std::map<std::string, decltype(make_column(fields[0], 0))>> made(tables.size());
        for (std::size_t table = 0; table < tables.size(); ++table)
            for (std::size_t f = 0; f < fields.size(); ++f)
                made[table].emplace(all[f].name, make_column(fields[f], table));
        if (tables.size() == 1) return {all, made[0]};
        return {all, made.at(0), made.at(1), pairs};
    }
};

/// Infers each column's kind from its name and its values, pairs the columns of two tables, and
/// leaves out those that would mislead. `ids` names each table's column of row ids, or is empty.
inline field_selection infer_fields(std::vector<named_columns> tables,
                                    const std::vector<std::string>& ids = {}) {
    if (tables.empty() || tables.size() > 2)
        throw invalid_argument(
            detail::message("infer_fields takes one or two tables, not ", tables.size()));
    if (!ids.empty())
        weft::detail::require_same_size("infer_fields", "tables", tables.size(), "ids", ids.size());
    for (std::size_t k = 0; k < tables.size(); ++k) {
        if (tables[k].title.empty()) tables[k].title = detail::message("table ", k + 1);
        if (!ids.empty() && std::ranges::count(tables[k].names, ids[k]) == 0)
            throw invalid_argument(
                detail::message(tables[k].title, " has no column \"", ids[k], '"'));
    }
    detail::field_chooser chosen(tables, ids);
    return {std::move(tables), std::move(chosen.fields), std::move(chosen.left_out)};
}

} // namespace weft::linkage
