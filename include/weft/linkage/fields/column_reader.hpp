// From one column of text to its values. Each distinct cell is parsed once.
#pragma once

#include <weft/linkage/base.hpp>
#include <weft/linkage/columns.hpp>
#include <weft/linkage/fields/cells.hpp>
#include <weft/linkage/ranks/gather.hpp>
#include <weft/linkage/schema.hpp>
#include <weft/linkage/text/dictionary.hpp>
#include <weft/linkage/text/numbering.hpp>
#include <weft/linkage/tuning.hpp>

#include <algorithm>
#include <array>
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

    /// It parses this rank's `rows` of a table, whose records start at `first_record`.
    column_reader(const column_view& column, const field& of, const share& rows,
                  std::size_t first_record)
        : cells(column.size(), [&](std::size_t row) { return column[row]; }), column_(column),
          field_(of), kind_(traits_of(of.kind)), rows_(rows),
          first_record_(first_record + rows.first()) {
        if (field_.kind == field_kind::name) count_missing_names();
        if (has_dates())
            dates_ = parse<written_date>(evidence_.dates);
        else if (kind_.reading == cell_reading::number)
            numbers_ = parse<written_number>(evidence_.numbers);
        evidence_.has_value =
            std::ranges::any_of(cells.firsts, [&](u32 row) { return !is_missing(column[row]); });
    }

    /// Finds the style of the dates or numbers from the rows of all ranks. It is collective.
    void pool_evidence() {
        evidence_ = fold_over(rows_.ranks(), evidence_, [](evidence sum, const evidence& later) {
            sum.dates.add(later.dates);
            sum.numbers.add(later.numbers);
            sum.has_value = sum.has_value || later.has_value;
            return sum;
        });
        add_up(rows_.ranks(), missing_names_);
        shown_ = {evidence_.dates.style(), evidence_.numbers.style()};
    }

    /// Whether its own cells show how its dates or numbers are written.
    bool shows_style() const {
        return evidence_.has_value && !shown_.dates.doubtful_row && !shown_.numbers.doubtful_row;
    }

    /// `partner` reads the field in another table, or is this reader. Its evidence settles what
    /// this column leaves open, so that a few new rows are read like the table that they join. It
    /// is collective.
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

    struct evidence {
        date_evidence dates;
        number_evidence numbers;
        bool has_value = false;
    };

    bool has_dates() const {
        return kind_.reading == cell_reading::date || kind_.reading == cell_reading::timestamp;
    }

    void count_missing_names() {
        bulk<u32> rows;
        for (std::size_t k = 0; k < cells.firsts.size(); ++k)
            if (const std::string_view cell = column_[cells.firsts[k]]; may_be_name(cell)) {
                if (rows.empty()) rows = cells.counts();
                missing_names_[missing_name_in(cell)] += rows[k];
            }
    }

    /// No name is all over a column.
    bool is_name(std::string_view cell) const {
        return field_.kind == field_kind::name && may_be_name(cell) &&
               missing_names_[missing_name_in(cell)] <= 2 + rows_.total() / tuning::rarest_missing;
    }

    /// Returns `read(cell)` for the distinct cell `k`, which is empty if that is missing.
    template <class Read>
    std::invoke_result_t<Read, std::string_view> with_cell(std::size_t k, const Read& read) const {
        try {
            const std::string_view cell = column_[cells.firsts[k]];
            if (is_missing(cell) && !is_name(cell)) return read("");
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

    template <class Written, class Evidence>
    std::vector<Written> parse(Evidence& found) const {
        std::vector<Written> parsed(cells.firsts.size());
        chunking{parsed.size(), tuning::values_per_chunk}.for_each(
            [&, this](std::size_t, std::size_t first, std::size_t end) {
                for (std::size_t k = first; k < end; ++k)
                    parsed[k] = with_cell(k, [](std::string_view cell) { return Written(cell); });
            });
        const bulk<u32> rows = cells.counts();
        for (std::size_t k = 0; k < parsed.size(); ++k)
            found.add(parsed[k], rows_.first() + cells.firsts[k], rows[k]);
        return parsed;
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
            const std::string one = quoted(*style.day_first_row),
                              other = quoted(*style.month_first_row);
            warn("it has day-first dates, such as ", one, ", and month-first ones, such as ", other,
                 "; those that fit both orders are read ", first);
        } else if (is_told && style.day_first_row) {
            warn("its order is month first, but ", quoted(*style.day_first_row),
                 " is read day first");
        } else if (!is_told && style.doubtful_row) {
            const auto ambiguous = std::ranges::find_if(dates_, &written_date::is_ambiguous);
            const std::size_t row = least_over(
                rows_.ranks(), ambiguous != dates_.end()
                                   ? rows_.first() + cells.firsts[ambiguous - dates_.begin()]
                                   : rows_.total());
            if (row < rows_.total())
                warn("its dates do not show their order, so ", quoted(row), " is read ", first,
                     "; if that is wrong, set the field's order");
        }
        if (style.has_short_years) warn("it has ", short_years_note());
        return style;
    }

    number_style settled(number_style style, const number_style& partner) {
        if (column_.settles(style) || !style.doubtful_row) return style;
        const std::size_t row = *style.doubtful_row;
        style.decimal_mark = partner.decimal_mark;
        const std::string cell = text_at(rows_, row, [this](std::size_t r) { return column_[r]; });
        if (style.decimal_mark == ',' || cell.find(',') != std::string::npos)
            warn("its numbers do not show their decimal mark, so ", quoted(row), " is read as ",
                 standard_spelling(cell, style));
        return style;
    }

    std::string quoted(std::size_t row) const {
        return '"' + text_at(rows_, row, [this](std::size_t r) { return column_.as_typed(r); }) +
               '"';
    }

    template <class... Parts>
    void warn(const Parts&... parts) {
        warnings.push_back(message("field \"", field_.name, "\": ", parts...));
    }

    const column_view& column_;
    const field& field_;
    const kind_traits& kind_;
    const share& rows_;
    std::size_t first_record_;
    std::array<u64, missing_names.size()> missing_names_{}; // the rows with each
    evidence evidence_;
    std::vector<written_date> dates_;
    std::vector<written_number> numbers_;
    styles shown_, settled_;
};

} // namespace weft::linkage::detail
