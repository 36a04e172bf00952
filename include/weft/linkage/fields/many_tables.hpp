// Fields for three tables or more, put together from those of two at a time.
#pragma once

#include <weft/linkage/columns.hpp>
#include <weft/linkage/fields/choice.hpp>
#include <weft/linkage/fields/chooser.hpp>
#include <weft/linkage/text/ascii.hpp>
#include <weft/linkage/tuning.hpp>

#include <algorithm>
#include <cstddef>
#include <functional>
#include <set>
#include <span>
#include <string>
#include <utility>
#include <vector>

namespace weft::linkage::detail {

/// A field needs columns in two of the tables, and is missing in any that lack them.
class many_table_chooser {
public:
    std::vector<field_choice> fields;
    std::vector<unused_column> left_out;

    many_table_chooser(std::span<const named_columns> tables, std::span<const std::string> ids)
        : tables_(tables), ids_(ids) {
        // Later tables meet each other only for columns that the first cannot account for.
        for (std::size_t a = 0; a < tables.size(); ++a)
            for (std::size_t b = a + 1; b < tables.size(); ++b)
                if (a == 0 || (has_own_column(a) && has_own_column(b))) pair_up(a, b);
        for (field_choice& each : fields)
            fill_by_name(each);
        fields.resize(std::min(fields.size(), tuning::most_fields));

        std::set<std::pair<std::size_t, std::size_t>> seen;
        std::erase_if(left_out, [&, this](const unused_column& each) {
            return is_used(each.table, each.column) ||
                   !seen.emplace(each.table, each.column).second;
        });
    }

private:
    using places = std::vector<std::size_t>;

    static bool overlap(const places& some, const places& others) {
        return std::ranges::find_first_of(some, others) != some.end();
    }

    bool is_used(std::size_t table, std::size_t column) const {
        return (!ids_.empty() && tables_[table].names[column] == ids_[table]) ||
               std::ranges::any_of(fields, [&](const field_choice& each) {
                   return overlap(each.columns[table], {column});
               });
    }

    std::size_t namesake(std::size_t table, const std::string& name) const {
        const std::vector<std::string>& names = tables_[table].names;
        return static_cast<std::size_t>(std::ranges::find(names, squashed(name), squashed) -
                                        names.begin());
    }

    bool has_own_column(std::size_t table) const {
        const std::vector<std::string>& names = tables_[table].names;
        for (std::size_t k = 0; k < names.size(); ++k)
            if (!is_used(table, k) && !is_fruitless(names[k])) return true;
        return false;
    }

    /// Whether the first table has such a column, and it is not for want of values that it is
    /// unused.
    bool is_fruitless(const std::string& name) const {
        const std::size_t k = namesake(0, name);
        return k < tables_[0].names.size() && std::ranges::none_of(
                                                  left_out,
                                                  [&](const unused_column& each) {
                                                      return each.table == 0 && each.column == k &&
                                                             each.reason.ends_with("empty");
                                                  });
    }

    void pair_up(std::size_t a, std::size_t b) {
        const std::vector<named_columns> two{tables_[a], tables_[b]};
        const field_chooser chosen(two, ids_.empty() ? std::vector<std::string>()
                                                     : std::vector{ids_[a], ids_[b]});
        for (const auto& [table, column, reason] : chosen.left_out)
            left_out.push_back({table == 0 ? a : b, column, reason});
        for (const field_choice& each : chosen.fields) {
            field_choice added{each.kind, std::vector<places>(tables_.size())};
            added.columns[a] = each.columns[0];
            added.columns[b] = each.columns[1];
            merge(std::move(added));
        }
    }

    /// Fields that share a column become one. So where one table has a name whole and others have
    /// its parts, all join them.
    void merge(field_choice added) {
        const auto meets = [&](const field_choice& other) {
            return !std::ranges::equal(other.columns, added.columns, std::not_fn(overlap));
        };
        const auto first = std::ranges::find_if(fields, meets);
        if (first == fields.end()) return fields.push_back(std::move(added));

        const auto width = [](const field_choice& of) {
            return std::ranges::max(of.columns, {}, &places::size).size();
        };
        field_choice whole = *first;
        if (width(added) > width(whole)) whole.kind = added.kind;
        const auto absorb = [&](const field_choice& part) {
            for (std::size_t table = 0; table < tables_.size(); ++table)
                for (const std::size_t k : part.columns[table])
                    if (!overlap(whole.columns[table], {k})) whole.columns[table].push_back(k);
        };
        const auto rest = std::stable_partition(first + 1, fields.end(), std::not_fn(meets));
        std::for_each(rest, fields.end(), absorb);
        absorb(added);
        *first = std::move(whole);
        fields.erase(rest, fields.end());
    }

    /// A column may be too sparse in one table to be chosen there, or share no value with the
    /// first.
    void fill_by_name(field_choice& field) {
        for (std::size_t from = 0; from < tables_.size(); ++from)
            for (std::size_t to = 0; to < tables_.size(); ++to) {
                if (field.columns[from].size() != 1 || !field.columns[to].empty()) continue;
                const std::size_t k = namesake(to, tables_[from].names[field.columns[from][0]]);
                if (k < tables_[to].names.size() && !is_used(to, k)) field.columns[to] = {k};
            }
    }

    std::span<const named_columns> tables_;
    std::span<const std::string> ids_;
};

} // namespace weft::linkage::detail
