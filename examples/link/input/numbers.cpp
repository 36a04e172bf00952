#include "numbers.hpp"

#include "../words.hpp"

#include <algorithm>

namespace linker {
namespace {

void replace_all(std::string& text, std::string_view from, std::string_view to) {
    std::string replaced;
    std::size_t done = 0;
    for (std::size_t at = text.find(from); at != text.npos; at = text.find(from, done)) {
        replaced.append(text, done, at - done).append(to);
        done = at + from.size();
    }
    if (done > 0) text = replaced.append(text, done);
}

/// A number whose points and commas are yet to be told apart.
struct written_number {
    bool is_negative = false;
    std::string digits, exponent;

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
               digits.find_first_not_of("0123456789.,") == digits.npos &&
               (exponent.empty() ||
                (is_digit(exponent.back()) &&
                 exponent.find_first_not_of("+-0123456789", 1) == exponent.npos));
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
};

} // namespace

bool is_written_number(std::string_view cell) {
    return static_cast<bool>(written_number(cell));
}

number_style::number_style(const cells& column, char usual_mark) : decimal_mark(usual_mark) {
    std::size_t points = 0, commas = 0;
    for (std::size_t row = 0; row < column.size(); ++row) {
        const written_number number(column[row]);
        if (!number || !number.has_mark()) continue;
        if (const auto mark = number.evident_mark())
            ++(*mark == '.' ? points : commas);
        else if (!doubtful_row)
            doubtful_row = row;
    }
    if (points == commas) return;
    decimal_mark = points > commas ? '.' : ',';
    doubtful_row.reset();
}

std::string number_style::standard(std::string_view cell) const {
    written_number number(cell);
    if (!number) return std::string(cell);
    const char mark = number.evident_mark().value_or(decimal_mark);
    std::erase(number.digits, mark == '.' ? ',' : '.');
    std::ranges::replace(number.digits, ',', '.');
    return (number.is_negative ? "-" : "") + number.digits + number.exponent;
}

std::string standard_coordinate(std::string_view cell) {
    std::string place = folded(cell);
    replace_all(place, "\u2212", "-");
    for (const std::string_view ornament : {"(", ")", "[", "]", "\u00b0"})
        replace_all(place, ornament, "");
    if (place.find('.') == place.npos && place.find_first_of("; ") != place.npos)
        for (std::size_t i = 1; i + 1 < place.size(); ++i)
            if (place[i] == ',' && is_digit(place[i - 1]) && is_digit(place[i + 1])) place[i] = '.';
    return place;
}

std::string_view without_zero_fraction(std::string_view cell) {
    cell = trimmed(cell);
    const std::string_view whole = cell.substr(0, cell.size() - 2);
    return (cell.ends_with(".0") || cell.ends_with(",0")) && is_digits(whole) ? whole : cell;
}

} // namespace linker
