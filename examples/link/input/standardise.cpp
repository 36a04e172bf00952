#include "standardise.hpp"

#include "../words.hpp"
#include "numbers.hpp"

#include <tbb/parallel_for.h>

#include <algorithm>
#include <functional>

namespace linker {
namespace {

using weft::linkage::field_kind;

cells make_cells(std::size_t rows, const std::function<std::string(std::size_t)>& cell_of) {
    constexpr std::size_t per_chunk = 4096;
    std::vector<cells> chunks(rows / per_chunk + 1);
    tbb::parallel_for(std::size_t{0}, chunks.size(), [&](std::size_t k) {
        for (std::size_t row = k * per_chunk; row < std::min(rows, (k + 1) * per_chunk); ++row)
            chunks[k].push_back(cell_of(row));
    });
    cells all;
    for (cells& chunk : chunks)
        all.append(std::exchange(chunk, {}));
    return all;
}

class field_reader {
public:
    field_reader(const sheet& from, std::span<const std::size_t> columns, field_kind kind)
        : from_(from), first_column_(columns[0]), name_(cited(from.names[columns[0]])) {
        // Part of a name is worth having, but not part of a date.
        const bool needs_all = kind == field_kind::date || kind == field_kind::coordinate;
        values = make_cells(from.size(), [&](std::size_t row) {
            std::string value;
            for (const std::size_t k : columns) {
                const std::string_view cell = from.columns[k][row];
                if (!is_missing(cell))
                    value.append(value.empty() ? "" : " ").append(without_zero_fraction(cell));
                else if (needs_all)
                    return std::string();
            }
            return value;
        });
        require_short_values();
    }

    cells values;

    void read_dates(const spelling_hints& hints, std::vector<std::string>& warnings) {
        date_style style(values);
        const auto settle = [&](date_order order) {
            style.order = order;
            style.doubtful_row.reset();
        };
        if (style.doubtful_row && hints.order) settle(*hints.order);
        for (const auto& [column, order] : hints.order_of_column)
            if (from_.find(column) == first_column_) settle(order);
        const std::string both = both_orders(style);
        if (style.doubtful_row && !both.empty())
            refuse(both, "; give --date-order dmy or mdy for the dates that fit both orders");
        if (style.doubtful_row)
            refuse(from_.place(*style.doubtful_row), ": column ", name_,
                   " does not show the order of day, month and year in ",
                   cited(values[*style.doubtful_row]), "; give --date-order dmy, mdy or ymd");
        if (!both.empty() && style.order != date_order::ymd)
            warnings.push_back(joined(both, "; dates that fit both orders are read ",
                                      style.order == date_order::dmy ? "day" : "month", " first"));
        if (style.has_short_years)
            warnings.push_back(joined(from_.path, ": column ", name_,
                                      " has years of two digits, which are read as 1930 to 2029"));
        respell([&](std::string_view cell) { return style.standard(cell); });
    }

    void read_numbers(const spelling_hints& hints, std::vector<std::string>& warnings) {
        const number_style style(values,
                                 hints.decimal_mark.value_or(from_.delimiter == ';' ? ',' : '.'));
        if (const auto row = style.doubtful_row; row && !hints.decimal_mark)
            warnings.push_back(joined(
                from_.place(*row), ": in column ", name_, ", ", cited(values[*row]), " is read as ",
                style.standard(values[*row]), "; if that is wrong, give --decimal ",
                style.decimal_mark == '.' ? "comma" : "point"));
        respell([&](std::string_view cell) { return style.standard(cell); });
    }

    void respell(const std::function<std::string(std::string_view)>& standard) {
        values = make_cells(values.size(), [&](std::size_t row) { return standard(values[row]); });
    }

private:
    /// Empty unless the column has dates of both orders.
    std::string both_orders(const date_style& style) const {
        if (!style.day_first_row || !style.month_first_row) return "";
        const auto example = [&](std::size_t row) {
            return joined(cited(values[row]), " on line ", from_.lines[row]);
        };
        return joined(from_.path, ": column ", name_, " has both day-first dates (dmy), such as ",
                      example(*style.day_first_row), ", and month-first dates (mdy), such as ",
                      example(*style.month_first_row));
    }

    void require_short_values() const {
        constexpr std::size_t limit = weft::linkage::max_string_length, most_growth = 6;
        for (std::size_t row = 0; row < values.size(); ++row) {
            if (values[row].size() * most_growth <= limit) continue;
            try {
                weft::linkage::normalise(values[row]);
            } catch (const weft::invalid_argument&) {
                refuse(from_.place(row), ": column ", name_, " has more than ",
                       counted(limit, "character"),
                       ", which is the limit for a cell that is compared");
            }
        }
    }

    const sheet& from_;
    std::size_t first_column_;
    std::string name_;
};

} // namespace

std::string shown_value(const sheet& from, std::span<const std::size_t> columns, std::size_t row) {
    std::string value;
    for (const std::size_t k : columns)
        value.append(value.empty() ? "" : " ").append(from.columns[k][row]);
    return value;
}

cells standardise(const sheet& from, std::span<const std::size_t> columns, field_kind kind,
                  const spelling_hints& hints, std::vector<std::string>& warnings) {
    field_reader reader(from, columns, kind);
    if (kind == field_kind::date || kind == field_kind::timestamp)
        reader.read_dates(hints, warnings);
    if (kind == field_kind::number) reader.read_numbers(hints, warnings);
    if (kind == field_kind::coordinate) reader.respell(standard_coordinate);
    return std::move(reader.values);
}

} // namespace linker
