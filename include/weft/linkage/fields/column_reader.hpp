// From one column of text to its values. Each distinct cell is parsed once.
#pragma once

#include <weft/linkage/base.hpp>
#include <weft/linkage/columns.hpp>
#include <weft/linkage/fields/cells.hpp>
#include <weft/linkage/schema.hpp>
#include <weft/linkage/text/dictionary.hpp>
#include <weft/linkage/text/numbering.hpp>
#include <weft/linkage/tuning.hpp>

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

namespace weft::linkage::detail {

class column_reader {
public:
    numbering cells;
    std::vector<std::string> warnings;

    /// It parses dates and numbers, and finds their style. Messages number the column's rows from
    /// `first_record`.
    column_reader(const column_view& column, const field& of, std::size_t first_record)
        : cells(column.size(), [&](std::size_t row) { return column[row]; }), column_(column),
          field_(of), kind_(traits_of(of.kind)), first_record_(first_record) {
        if (has_dates()) {
            dates_ = parse<written_date>();
            shown_.dates = style_of<date_evidence>(dates_);
        } else if (kind_.reading == cell_reading::number) {
            numbers_ = parse<written_number>();
            shown_.numbers = style_of<number_evidence>(numbers_);
        }
    }

    /// Whether its own cells show how its dates or numbers are written.
    bool shows_style() const {
        return !cells.firsts.empty() && !shown_.dates.doubtful_row &&
               !shown_.numbers.doubtful_row && (cells.firsts.size() > 1 || !is_missing(column_[0]));
    }

    /// `partner` reads the field in another table, or is this reader. Its evidence settles what
    /// this column leaves open, so that a few new rows are read like the table that they join.
    void settle(const column_reader& partner) {
        if (has_dates())
            settled_.dates = settled(shown_.dates, partner.shown_.dates);
        else if (kind_.reading == cell_reading::number)
            settled_.numbers = settled(shown_.numbers, partner.shown_.numbers);
    }

    /// The value of each distinct cell, once the style is settled.
    std::vector<value_list> values() const {
        return value_list::chunks_of(cells.firsts.size(), [&, this](std::size_t k) {
            value found = with_cell(k, [&, this](std::string_view cell) { return read(k, cell); });
            // Text that could not be read must not pass for the spelling of a value that was.
            found.family = static_cast<char>(2 * static_cast<int>(field_.kind) +
                                             (found.numbers[0] == no_number ? 1 : 0));
            return found;
        });
    }

private:
    struct styles {
        date_style dates;
        number_style numbers;
    };

    bool has_dates() const {
        return kind_.reading == cell_reading::date || kind_.reading == cell_reading::timestamp;
    }

    /// No name is all over a column.
    bool is_name(std::size_t k, std::string_view cell) const {
        return field_.kind == field_kind::name && may_be_name(cell) &&
               std::cmp_less_equal(std::ranges::count(cells.of_item, k),
                                   2 + column_.size() / tuning::rarest_missing);
    }

    /// Returns `read(cell)` for the distinct cell `k`, which is empty if that is missing.
    template <class Read>
    std::invoke_result_t<Read, std::string_view> with_cell(std::size_t k, const Read& read) const {
        try {
            const std::string_view cell = column_[cells.firsts[k]];
            if (is_missing(cell) && !is_name(k, cell)) return read("");
            return read(kind_.reading == cell_reading::place ? cell : without_zero_fraction(cell));
        } catch (const invalid_argument& cause) {
            throw invalid_argument(message("record ", first_record_ + cells.firsts[k], ", field \"",
                                           field_.name, "\": ", cause.what()));
        }
    }

    value read(std::size_t k, std::string_view cell) const {
        if (has_dates()) {
            if (const auto day = dates_[k].read(settled_.dates, field_.order))
                return moment_value(dates_[k], *day, kind_.reading);
        } else if (kind_.reading == cell_reading::number && numbers_[k]) {
            return number_value(numbers_[k].standard(settled_.numbers.decimal_mark),
                                kind_.steps_per_unit);
        }
        return value_in(cell, kind_.reading);
    }

    template <class Written>
    std::vector<Written> parse() const {
        std::vector<Written> parsed(cells.firsts.size());
        chunking{parsed.size(), tuning::values_per_chunk}.for_each(
            [&, this](std::size_t, std::size_t first, std::size_t end) {
                for (std::size_t k = first; k < end; ++k)
                    parsed[k] = with_cell(k, [](std::string_view cell) { return Written(cell); });
            });
        return parsed;
    }

    template <class Evidence, class Written>
    decltype(Evidence().style()) style_of(const std::vector<Written>& parsed) const {
        const bulk<u32> rows = cells.counts();
        Evidence evidence;
        for (std::size_t k = 0; k < parsed.size(); ++k)
            evidence.add(parsed[k], cells.firsts[k], rows[k]);
        return evidence.style();
    }

    date_style settled(date_style style, const date_style& partner) {
        using enum date_order;
        if (column_.settles(style)) return style;
        // Day first is the default, so only month first shows what the user knows.
        const bool is_told = field_.order == month_first;
        if (is_told && (style.doubtful_row || style.order == day_first))
            style.order = month_first;
        else if (style.doubtful_row)
            style.order =
                partner.order == month_first && !partner.doubtful_row ? month_first : day_first;

        const char* const first = style.order == month_first ? "month first" : "day first";
        if (style.day_first_row && style.month_first_row && style.order != year_first) {
            warn("it has day-first dates, such as ", quoted(*style.day_first_row),
                 ", and month-first ones, such as ", quoted(*style.month_first_row),
                 "; those that fit both orders are read ", first);
        } else if (is_told && style.day_first_row) {
            warn("its order is month first, but ", quoted(*style.day_first_row),
                 " is read day first");
        } else if (!is_told && style.doubtful_row) {
            const auto ambiguous = std::ranges::find_if(dates_, &written_date::is_ambiguous);
            if (ambiguous != dates_.end())
                warn("its dates do not show their order, so ",
                     quoted(cells.firsts[ambiguous - dates_.begin()]), " is read ", first,
                     "; if that is wrong, set the field's order");
        }
        if (style.has_short_years) warn("it has ", short_years_note());
        return style;
    }

    number_style settled(number_style style, const number_style& partner) {
        if (column_.settles(style) || !style.doubtful_row) return style;
        const std::size_t row = *style.doubtful_row;
        style.decimal_mark = partner.decimal_mark;
        if (style.decimal_mark == ',' || column_[row].find(',') != std::string_view::npos)
            warn("its numbers do not show their decimal mark, so ", quoted(row), " is read as ",
                 standard_spelling(column_[row], style));
        return style;
    }

    std::string quoted(std::size_t row) const { return '"' + column_.as_typed(row) + '"'; }

    template <class... Parts>
    void warn(const Parts&... parts) {
        warnings.push_back(message("field \"", field_.name, "\": ", parts...));
    }

    const column_view& column_;
    const field& field_;
    const kind_traits& kind_;
    std::size_t first_record_;
    std::vector<written_date> dates_;
    std::vector<written_number> numbers_;
    styles shown_, settled_;
};

} // namespace weft::linkage::detail
