// Columns of text of any type, by reference.
#pragma once

#include <weft/distributed/share.hpp>
#include <weft/linkage/base.hpp>
#include <weft/linkage/spelling.hpp>

#include <concepts>
#include <cstddef>
#include <memory>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

namespace weft::linkage {

/// Refers to a column, which has `size()` and gives UTF-8 by index. It may also have:
///
///     as_typed(row)            the text that warnings quote, if you have respelled the cell
///     settle(date_style&)      decides what the cells leave open, in place of the field's `order`
///     settle(number_style&)    and of the decimal point; weft then does not warn of that doubt
class column_view {
public:
    template <class Column>
        requires(!std::same_as<Column, column_view>)
    explicit column_view(const Column& column)
        : cells_(std::make_shared<cells_of<Column>>(column)) {
        using cell = decltype(column[0]);
        static_assert(std::is_reference_v<cell> || std::is_trivially_destructible_v<cell>,
                      "a column must keep its text: return a reference or a std::string_view");
    }

    /// A column of empty cells.
    static column_view blank(std::size_t rows) {
        struct owner : blanks, cells_of<blanks> {
            explicit owner(std::size_t n)
                : blanks{n}, cells_of<blanks>(static_cast<blanks&>(*this)) {}
        };
        column_view made;
        made.cells_ = std::make_shared<owner>(rows);
        return made;
    }

    std::size_t size() const { return cells_->size(); }
    std::string_view operator[](std::size_t row) const { return cells_->at(row); }
    std::string as_typed(std::size_t row) const { return cells_->as_typed(row); }

    /// Whether the column has a `settle` for the style, which has then been called.
    template <class Style>
    bool settles(Style& style) const {
        return cells_->settles(style);
    }

private:
    column_view() = default;

    struct blanks {
        std::size_t rows;

        std::size_t size() const { return rows; }
        std::string_view operator[](std::size_t) const { return {}; }
    };

    struct any_cells {
        virtual ~any_cells() = default;
        virtual std::size_t size() const = 0;
        virtual std::string_view at(std::size_t row) const = 0;
        virtual std::string as_typed(std::size_t row) const = 0;
        virtual bool settles(date_style& style) const = 0;
        virtual bool settles(number_style& style) const = 0;
    };

    template <class Column>
    struct cells_of : any_cells {
        const Column& column;

        explicit cells_of(const Column& given) : column(given) {}
        std::size_t size() const override { return column.size(); }
        std::string_view at(std::size_t row) const override { return column[row]; }
        bool settles(date_style& style) const override { return ask(style); }
        bool settles(number_style& style) const override { return ask(style); }

        std::string as_typed(std::size_t row) const override {
            if constexpr (requires { column.as_typed(row); })
                return std::string(column.as_typed(row));
            else
                return std::string(column[row]);
        }

        template <class Style>
        bool ask([[maybe_unused]] Style& style) const {
            if constexpr (requires { column.settle(style); })
                return column.settle(style), true;
            else if constexpr (requires { column.settles(style); })
                return column.settles(style);
            else
                return false;
        }
    };

    std::shared_ptr<const any_cells> cells_;
};

/// Refers to the columns of a table, in their order.
struct named_columns {
    std::string title; ///< What messages call the table.
    std::vector<std::string> names;
    std::vector<column_view> columns;
    distributed::communicator ranks; ///< If there are several, each has a stretch of the rows.

    named_columns() = default;

    /// From a `table`, or any other range of pairs of a name and a column.
    template <class Table>
        requires requires(const Table& rows) { rows.begin()->second[0]; }
    named_columns(const Table& rows) {
        for (const auto& [name, column] : rows)
            add(name, column_view(column));
    }

    /// A temporary table would be gone before its cells were read.
    template <class Table>
        requires requires(const Table& rows) { rows.begin()->second[0]; }
    named_columns(const Table&& rows) = delete;

    void add(std::string name, column_view column) {
        if (!columns.empty() && odd_ == 0 && column.size() != columns[0].size())
            odd_ = columns.size();
        names.push_back(std::move(name));
        columns.push_back(std::move(column));
    }

    /// This rank's rows. Columns of different lengths throw only here, within a collective call, so
    /// that the other ranks hear of it.
    std::size_t size() const {
        if (odd_ != 0)
            weft::detail::require_same_size("records", "column \"" + names[0] + '"',
                                            columns[0].size(), "column \"" + names[odd_] + '"',
                                            columns[odd_].size());
        return columns.empty() ? 0 : columns[0].size();
    }

    /// Where they lie among those of all ranks. It is collective.
    distributed::share rows() const { return {ranks, size()}; }

private:
    std::size_t odd_ = 0; ///< The first column that is not as long as column 0, if there is one.
};

} // namespace weft::linkage
