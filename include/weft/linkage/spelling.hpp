// How a column spells what is missing, its dates and its numbers.
#pragma once

#include <weft/linkage/text/ascii.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace weft::linkage {

/// Whether a cell is empty, or says that it is.
inline bool is_missing(std::string_view cell) {
    // clang-format off
    static constexpr auto spellings = std::to_array<std::string_view>({
        "na", "n/a", "n.a.", "n.a", "#n/a", "#na", "<na>", "nan", "null", "(null)", "<null>", "\\n",
        "nil", "none", "(none)", "unknown", "missing", "(blank)", "(empty)", "undefined",
        "not available", "not applicable", "not known", "no data", "#value!", "#ref!", "#div/0!",
        "#name?", "#num!", "#null!", "\u2013", "\u2014", "0000-00-00"});
    // clang-format on
    if (cell.size() > 24) return detail::trimmed(cell).empty();
    // Most cells start with two characters that no spelling has.
    static constexpr auto seconds = [] {
        std::array<std::uint32_t, 32> by_first{};
        for (const std::string_view spelling : spellings)
            by_first[spelling[0] & 31] |= 1u << (spelling[1] & 31);
        return by_first;
    }();
    const auto is_plain = [](char c) { return detail::is_letter(c) || detail::is_digit(c); };
    if (cell.size() >= 2 && is_plain(cell[0]) && is_plain(cell[1]) &&
        (seconds[cell[0] & 31] >> (cell[1] & 31) & 1) == 0)
        return false;
    const std::string word = detail::folded(cell);
    // Nat is a name, and NaT is how pandas writes a missing date.
    if (word == "nat") return detail::trimmed(cell) == "NaT";
    return word.find_first_not_of("-?._* ") == word.npos ||
           std::ranges::find(spellings, word) != spellings.end();
}

namespace detail {

/// Spellings of a missing value that are also people's names, when they are written as names are.
inline constexpr auto missing_names = std::to_array<std::string_view>({"Na", "Nil", "Nan", "Null"});

/// The cell's place among those, or their number.
inline std::size_t missing_name_in(std::string_view cell) {
    return static_cast<std::size_t>(std::ranges::find(missing_names, trimmed(cell)) -
                                    missing_names.begin());
}

inline bool may_be_name(std::string_view cell) {
    return missing_name_in(cell) < missing_names.size();
}

} // namespace detail

/// How to read the likes of 03/04/05. A date with a month's name, or that starts with a year of
/// four digits and a separator, needs no telling.
enum class date_order : std::uint8_t { day_first, month_first, year_first };

/// What the cells of a column show about its dates.
struct date_style {
    date_order order = date_order::day_first; ///< The one that fits best.
    /// A row whose date the orders that fit the column read differently.
    std::optional<std::size_t> doubtful_row;
    /// The first row whose date can only be day first, and the first that can only be month first.
    std::optional<std::size_t> day_first_row, month_first_row;
    bool counts_days = false; ///< As a spreadsheet does, from the end of 1899.
    bool has_short_years = false;
};

/// What the cells of a column show about its numbers.
struct number_style {
    char decimal_mark = '.'; ///< For the cells that do not show their own.
    /// A row such as 1,234, if no other cell tells what its mark means.
    std::optional<std::size_t> doubtful_row;
};

} // namespace weft::linkage
