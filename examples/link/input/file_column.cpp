#include "file_column.hpp"

#include "../words.hpp"

#include <weft/linkage/fields/dates.hpp>
#include <weft/linkage/ranks/gather.hpp>

namespace linker {

using weft::linkage::date_style;

file_column::file_column(joined_column cells, const sheet& from, std::size_t first_column,
                         const spelling_hints& hints, std::vector<std::string>& warnings)
    : joined_column(std::move(cells)), from_(from), first_column_(first_column), hints_(hints),
      warnings_(warnings) {
    constexpr std::size_t limit = weft::linkage::max_string_length, most_growth = 6;
    for (const std::size_t row : weft::linkage::detail::selected(
             size(), [&](std::size_t r) { return (*this)[r].size() * most_growth > limit; })) {
        try {
            weft::linkage::normalise(trimmed((*this)[row]));
        } catch (const weft::invalid_argument&) {
            refuse(from_.place(row), ": column ", name(), " has more than ",
                   counted(limit, "character"), ", which is the limit for a cell that is compared");
        }
    }
}

void file_column::settle(date_style& style) const {
    const auto take = [&](date_order order) {
        style.order = order;
        style.doubtful_row.reset();
    };
    if (style.doubtful_row && hints_.order) take(*hints_.order);
    for (const auto& [column, order] : hints_.order_of_column)
        if (from_.find(column) == first_column_) take(order);
    const std::string both = both_orders(style);
    if (style.doubtful_row && !both.empty())
        refuse(both, "; give --date-order dmy or mdy for the dates that fit both orders");
    if (style.doubtful_row)
        refuse(from_.place_in_file(*style.doubtful_row), ": column ", name(),
               " does not show the order of day, month and year in ",
               cited_cell(*style.doubtful_row), "; give --date-order dmy, mdy or ymd");
    if (!both.empty() && style.order != date_order::year_first)
        warnings_.push_back(message(both, "; dates that fit both orders are read ",
                                    style.order == date_order::day_first ? "day" : "month",
                                    " first"));
    if (style.has_short_years)
        warnings_.push_back(message(from_.path, ": column ", name(), " has ",
                                    weft::linkage::detail::short_years_note()));
}

void file_column::settle(weft::linkage::number_style& style) const {
    if (!style.doubtful_row) return;
    style.decimal_mark = hints_.decimal_mark.value_or(from_.delimiter == ';' ? ',' : '.');
    if (hints_.decimal_mark) return;
    const std::size_t row = *style.doubtful_row;
    warnings_.push_back(message(
        from_.place_in_file(row), ": in column ", name(), ", ", cited_cell(row), " is read as ",
        weft::linkage::detail::standard_spelling(cell_in_file(row), style),
        "; if that is wrong, give --decimal ", style.decimal_mark == '.' ? "comma" : "point"));
}

std::string file_column::name() const {
    return cited(from_.names[first_column_]);
}

std::string file_column::cell_in_file(std::size_t row) const {
    return weft::linkage::detail::text_at(from_.rows, row,
                                          [&](std::size_t own) { return (*this)[own]; });
}

std::string file_column::cited_cell(std::size_t row) const {
    return cited(trimmed(cell_in_file(row)));
}

/// Empty unless the column has dates of both orders.
std::string file_column::both_orders(const date_style& style) const {
    if (!style.day_first_row || !style.month_first_row) return "";
    const auto example = [&](std::size_t row) {
        return message(cited_cell(row), " on line ", from_.line_in_file(row));
    };
    return message(from_.path, ": column ", name(), " has both day-first dates (dmy), such as ",
                   example(*style.day_first_row), ", and month-first dates (mdy), such as ",
                   example(*style.month_first_row));
}

} // namespace linker
