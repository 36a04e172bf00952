// What each kind of field makes of a cell.
#pragma once

#include <weft/linkage/records/dictionary.hpp>
#include <weft/linkage/records/quantities.hpp>
#include <weft/linkage/records/unicode.hpp>
#include <weft/linkage/schema.hpp>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <string>
#include <string_view>
#include <vector>

namespace weft::linkage::detail {

/// Punctuation separates words, except that an apostrophe is dropped.
inline std::vector<std::u32string> words_in(std::u32string codes) {
    std::erase(codes, U'\'');
    return split(codes, [](char32_t code) { return !forms_words(code); });
}

inline value worded_value(const std::u32string& codes) {
    const std::vector<std::u32string> words = words_in(codes);
    const std::u32string whole = join(words);
    return {whole, words, soundex(whole)};
}

inline value aliases_value(std::u32string_view codes) {
    std::vector<std::u32string> aliases;
    for (const std::u32string& alias :
         split(codes, [](char32_t code) { return code == U';' || code == U'|'; }))
        aliases.push_back(join(words_in(alias)));
    std::erase(aliases, U"");
    std::sort(aliases.begin(), aliases.end());
    aliases.erase(std::unique(aliases.begin(), aliases.end()), aliases.end());
    return {join(aliases, U";"), aliases};
}

inline value phone_value(std::u32string codes) {
    constexpr std::size_t local_digits = 7;
    std::erase_if(codes, [](char32_t code) { return category_of(code) != UTF8PROC_CATEGORY_ND; });
    return {codes,
            {},
            codes.size() < local_digits ? "" : encode(codes.substr(codes.size() - local_digits))};
}

/// An impossible date is spelled like a real one, so that one wrong digit is one edit.
inline value date_value(const std::u32string& codes, date_order order) {
    const auto read = read_moment(encode(codes), order);
    if (!read) return {codes};
    const auto [year, month, day] = read->date;
    char digits[40];
    std::snprintf(digits, sizeof digits, "%04d%02d%02d", year, month, day);
    return {decode(digits),
            {},
            message(year, " ", std::min(month, day), " ", std::max(month, day)),
            {read->date.days_since_1970().value_or(no_number)}};
}

inline value timestamp_value(const std::u32string& codes, date_order order) {
    const auto read = read_moment(encode(codes), order);
    const auto days = read ? read->date.days_since_1970() : std::nullopt;
    if (!read || !days) return {codes};
    const i64 seconds = 86400 * *days + read->seconds;
    return {decode(std::to_string(seconds)), {}, {}, {seconds}};
}

inline value number_value(const std::u32string& codes) {
    const auto number = read_number(encode(codes));
    if (!number) return {codes};
    return {decode(shortest(*number)), {}, {}, {std::llround(*number * 1e6)}};
}

inline value place_value(const std::u32string& codes) {
    const auto place = read_place(encode(codes));
    if (!place) return {codes};
    return {decode(message((*place)[0], ":", (*place)[1], ":", (*place)[2])), {}, {}, *place};
}

/// A value with no characters is missing.
inline value value_in(std::string_view cell, const field& of) {
    const std::u32string codes = normal_codes(cell);
    switch (of.kind) {
    case field_kind::name:
    case field_kind::address:
    case field_kind::text:
        return worded_value(codes);
    case field_kind::alias_list:
        return aliases_value(codes);
    case field_kind::id:
    case field_kind::licence_plate:
        return {join(words_in(codes), U"")};
    case field_kind::phone:
        return phone_value(codes);
    case field_kind::email:
        return {codes, {}, encode(codes.substr(0, codes.find(U'@')))};
    case field_kind::date:
        return date_value(codes, of.order);
    case field_kind::timestamp:
        return timestamp_value(codes, of.order);
    case field_kind::number:
        return number_value(codes);
    case field_kind::coordinate:
        return place_value(codes);
    case field_kind::category:
        break;
    }
    return {codes};
}

} // namespace weft::linkage::detail
