// Dates as people write them.
#pragma once

#include "sheet.hpp"

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace linker {

enum class date_order : std::uint8_t { dmy, mdy, ymd };

/// Whether it is a day of the calendar in any order of its parts.
bool is_written_date(std::string_view cell);

/// Whether it is a date with a time of day other than midnight.
bool has_time_of_day(std::string_view cell);

/// How one column spells its dates.
struct date_style {
    date_order order = date_order::ymd;
    /// A row whose date the orders that fit the column read differently.
    std::optional<std::size_t> doubtful_row;
    /// The first row whose date can only be day first, and the first that can only be month first.
    std::optional<std::size_t> day_first_row, month_first_row;
    bool counts_days = false; ///< As a spreadsheet does, from the end of 1899.
    bool has_short_years = false;

    explicit date_style(const cells& column);

    /// As 2021-02-03 14:05, for weft to read. What is no date stays as it is. A date that fits only
    /// with day and month the other way round is read so.
    std::string standard(std::string_view cell) const;
};

} // namespace linker
