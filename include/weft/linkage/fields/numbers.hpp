// Numbers as people write them.
#pragma once

#include <weft/linkage/spelling.hpp>
#include <weft/linkage/text/ascii.hpp>
#include <weft/linkage/text/scanner.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

namespace weft::linkage::detail {

/// A number whose points and commas are yet to be told apart.
struct written_number {
    bool is_negative = false;
    std::string digits, exponent;

    written_number() = default;
    explicit written_number(std::string_view cell) {
        if (std::ranges::none_of(cell, [](char c) { return is_digit(c) || !is_ascii(c); })) return;
        digits = folded(cell);
        replace_all(digits, "\u2212", "-");
        for (const std::string_view ornament :
             {" ", "'", "$", "\u20ac", "\u00a3", "\u00a5", "\u20b9", "%", "usd", "eur", "gbp",
              "chf", "inr", "jpy"})
            replace_all(digits, ornament, "");
        if (digits.starts_with('(') && digits.ends_with(')'))
            digits = '-' + digits.substr(1, digits.size() - 2);
        if (digits.ends_with('-')) digits = '-' + digits.substr(0, digits.size() - 1);
        is_negative = digits.starts_with('-');
        if (is_negative || digits.starts_with('+')) digits.erase(0, 1);
        if (const std::size_t e = digits.find('e'); e != digits.npos) {
            exponent = digits.substr(e);
            digits.erase(e);
        }
    }

    explicit operator bool() const {
        return std::ranges::any_of(digits, is_digit) &&
               digits.find_first_not_of("0123456789.,") == digits.npos && is_grouped_well() &&
               (exponent.empty() ||
                (is_digit(exponent.back()) &&
                 exponent.find_first_not_of("+-0123456789", 1) == exponent.npos));
    }

    /// Where it has several marks, those that separate thousands stand before groups of three
    /// digits, or in India of two and then three. So 1.2.3 is no number.
    bool is_grouped_well() const {
        if (digits.find_first_of(".,") == digits.find_last_of(".,")) return true;
        const char mark = evident_mark().value_or('.');
        if (std::ranges::count(digits, mark) > 1) return false;
        const auto groups = split(std::string_view(digits).substr(0, digits.find(mark)), ".,");
        return groups.back().size() == 3 &&
               std::all_of(groups.begin() + 1, groups.end(), [](std::string_view group) {
                   return group.size() == 2 || group.size() == 3;
               });
    }

    bool has_mark() const { return !is_digits(digits); }

    /// The decimal mark, where the number itself tells.
    std::optional<char> evident_mark() const {
        const std::size_t first = digits.find_first_of(".,"), last = digits.find_last_of(".,");
        if (first == digits.npos) return {};
        if (first != last && digits[first] == digits[last]) return digits[last] == '.' ? ',' : '.';
        const bool could_group = first == last && last + 4 == digits.size() && first >= 1 &&
                                 first <= 3 && digits[0] != '0' && exponent.empty();
        return could_group ? std::nullopt : std::optional(digits[last]);
    }

    /// As -1234.5. `usual_mark` is its decimal mark, unless it shows another.
    std::string standard(char usual_mark) const {
        std::string plain = digits;
        std::erase(plain, evident_mark().value_or(usual_mark) == '.' ? ',' : '.');
        std::ranges::replace(plain, ',', '.');
        return (is_negative ? "-" : "") + plain + exponent;
    }
};

inline bool is_written_number(std::string_view cell) {
    return static_cast<bool>(written_number(cell));
}

/// As -1234.5, for a cell that is a number.
inline std::string standard_spelling(std::string_view cell, const number_style& style) {
    return written_number(cell).standard(style.decimal_mark);
}

/// Finds a column's style from its distinct cells, in the order of their first rows.
class number_evidence {
public:
    void add(const written_number& number, std::size_t first_row, std::size_t rows) {
        if (!number || !number.has_mark()) return;
        if (const auto mark = number.evident_mark())
            (*mark == '.' ? points_ : commas_) += rows;
        else if (!doubtful_row_)
            doubtful_row_ = first_row;
    }

    /// Adds that of the rows that follow.
    void add(const number_evidence& later) {
        points_ += later.points_;
        commas_ += later.commas_;
        if (!doubtful_row_) doubtful_row_ = later.doubtful_row_;
    }

    number_style style() const {
        return {commas_ > points_ ? ',' : '.', points_ == commas_ ? doubtful_row_ : std::nullopt};
    }

private:
    std::size_t points_ = 0, commas_ = 0;
    std::optional<std::size_t> doubtful_row_;
};

inline constexpr double largest_number = 4e12; ///< The difference of two fits, in millionths.

inline std::optional<double> read_number(std::string_view text) {
    scanner in{text};
    const auto number = in.take_decimal();
    return number && in.rest.empty() && std::abs(*number) <= largest_number ? number : std::nullopt;
}

/// Trimmed, and without the ".0" that a whole number gets on its way through floating point.
inline std::string_view without_zero_fraction(std::string_view cell) {
    cell = trimmed(cell);
    const std::string_view whole = cell.substr(0, cell.size() - 2);
    return (cell.ends_with(".0") || cell.ends_with(",0")) && is_digits(whole) ? whole : cell;
}

} // namespace weft::linkage::detail
