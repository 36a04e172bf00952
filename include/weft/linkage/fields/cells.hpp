// What each kind of field makes of a cell.
#pragma once

#include <weft/linkage/fields/dates.hpp>
#include <weft/linkage/fields/kinds.hpp>
#include <weft/linkage/fields/numbers.hpp>
#include <weft/linkage/fields/places.hpp>
#include <weft/linkage/text/dictionary.hpp>
#include <weft/linkage/text/unicode.hpp>
#include <weft/linkage/tuning.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace weft::linkage::detail {

/// Its words, with single spaces. Punctuation separates them, except that an apostrophe is dropped.
inline std::u32string words_in(std::u32string codes) {
    std::erase(codes, U'\'');
    return spaced(std::move(codes), [](char32_t code) { return !forms_words(code); });
}

inline bool is_blank(char32_t code) {
    return code == U' ';
}

/// The number in a word, such as "3a" in "no03a", or a word that stands for one. Empty for none.
inline std::u32string_view numeral_in(std::u32string_view word) {
    static constexpr auto numerals = std::to_array<std::u32string_view>(
        {U"jr", U"sr", U"jnr", U"snr", U"ii", U"iii", U"iv", U"vi", U"vii", U"viii", U"ix"});
    const auto first_after = [&](std::size_t at, auto holds) {
        while (at < word.size() && holds(word[at]))
            ++at;
        return at;
    };
    const auto is_numeric = [](char32_t code) { return code - U'0' < 10; };
    const std::size_t first = first_after(0, std::not_fn(is_numeric));
    if (first == word.size()) {
        if (word.size() > 4 || std::ranges::find(numerals, word) == numerals.end()) return {};
        return word.back() == U'r' ? word.substr(0, 1) : word;
    }
    const std::size_t end = first_after(first, is_numeric),
                      start = std::min(word.find_first_not_of(U'0', first), end - 1);
    return word.substr(start, (end + 1 == word.size() ? end + 1 : end) - start);
}

/// Its second number is a Bloom filter of the numerals among its words.
inline value worded_value(std::u32string codes) {
    value made{words_in(std::move(codes)), is_blank};
    const std::u32string_view whole = made.characters;
    u64 numerals = 0;
    for (std::size_t start = 0, end = 0; end <= whole.size(); ++end) {
        if (end < whole.size() && !is_blank(whole[end]) && !is_ideograph(whole[end])) continue;
        if (const auto numeral = numeral_in(whole.substr(start, end - start)); !numeral.empty()) {
            const u32 hash = hash_of(numeral, 1);
            numerals |= u64{1} << hash % 64 | u64{1} << hash / 64 % 64;
        }
        start = end + 1;
    }
    made.key = soundex(whole);
    made.numbers[1] = static_cast<i64>(numerals);
    return made;
}

/// Spreadsheets drop the leading zeros of a code that is all digits.
inline value code_value(std::u32string codes) {
    std::erase_if(codes, std::not_fn(forms_words));
    return {codes, {}, std::string(without_leading_zeros(encode(codes)))};
}

inline value aliases_value(std::u32string_view codes) {
    std::vector<std::u32string> aliases;
    for (const std::u32string& alias :
         split(codes, [](char32_t code) { return code == U';' || code == U'|'; }))
        aliases.push_back(words_in(alias));
    std::erase(aliases, U"");
    std::sort(aliases.begin(), aliases.end());
    aliases.erase(std::unique(aliases.begin(), aliases.end()), aliases.end());
    return {join(aliases, U";"), [](char32_t code) { return code == U';'; }};
}

/// Its digits, of any script, without an extension such as "ext. 214" or "x12".
inline value phone_value(std::u32string_view typed) {
    using tuning::local_digits;
    const auto is_any_digit = [](char32_t code) {
        return category_of(code) == UTF8PROC_CATEGORY_ND;
    };
    std::u32string codes;
    for (const char32_t code : typed) {
        if (is_any_digit(code)) {
            // Unicode has each script's digits in a row, from 0 to 9.
            char32_t zero = code;
            while (is_any_digit(zero - 1))
                --zero;
            codes += static_cast<char32_t>(U'0' + (code - zero) % 10);
        } else if (codes.size() >= local_digits && (forms_words(code) || code == U'#')) {
            break;
        }
    }
    return {codes,
            {},
            codes.size() < local_digits ? "" : encode(codes.substr(codes.size() - local_digits))};
}

/// `day` is what the column makes of `date`. A date that the calendar lacks is spelled like a real
/// one, so that one wrong digit is one edit.
inline value moment_value(const written_date& date, const date_parts& day, cell_reading reading) {
    const std::string time = date ? encode(normal_codes(date.time)) : "";
    const std::optional<i64> seconds = time.empty() ? 0 : read_time(time),
                             days = day.days_since_1970();
    if (seconds && reading == cell_reading::date)
        return {
            decode(day.text("")),
            {},
            message(day.year, ' ', std::min(day.month, day.day), ' ', std::max(day.month, day.day)),
            {days.value_or(no_number)}};
    if (!seconds || !days) return {decode(day.text("-") + (time.empty() ? "" : ' ' + time))};
    const i64 moment = 86400 * *days + *seconds;
    return {decode(message(moment)), {}, {}, {moment}};
}

inline value number_value(const std::string& standard, double steps_per_unit) {
    const auto number = read_number(standard);
    if (!number) return {decode(standard)};
    const double band =
        *number != 0 ? std::floor(std::log2(std::abs(*number)) / tuning::number_band) : 0;
    return {decode(message(*number)),
            {},
            std::to_string(static_cast<int>(band)) + (*number > 0 ? '+' : '-'),
            {std::llround(*number * steps_per_unit)}};
}

inline value place_value(std::string_view cell) {
    const std::u32string codes = normal_codes(standard_coordinate(cell));
    const auto place = read_place(encode(codes));
    if (!place) return {codes};
    return {decode(message((*place)[0], ':', (*place)[1], ':', (*place)[2])), {}, {}, *place};
}

/// For a cell that means the same in any column. A value with no characters is missing.
inline value value_in(std::string_view cell, cell_reading reading) {
    if (reading == cell_reading::place) return place_value(cell);
    std::u32string codes = normal_codes(cell);
    switch (reading) {
    case cell_reading::words:
        return worded_value(std::move(codes));
    case cell_reading::aliases:
        return aliases_value(codes);
    case cell_reading::code:
        return code_value(std::move(codes));
    case cell_reading::phone:
        return phone_value(codes);
    case cell_reading::email: {
        std::string mailbox = encode(std::u32string_view(codes).substr(0, codes.find(U'@')));
        return {std::move(codes), {}, std::move(mailbox)};
    }
    default:
        return {std::move(codes)};
    }
}

} // namespace weft::linkage::detail
