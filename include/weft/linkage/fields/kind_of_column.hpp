// The kind that a column's name and a sample of its values suggest.
#pragma once

#include <weft/linkage/fields/dates.hpp>
#include <weft/linkage/fields/kinds.hpp>
#include <weft/linkage/fields/numbers.hpp>
#include <weft/linkage/fields/places.hpp>
#include <weft/linkage/fields/roles.hpp>
#include <weft/linkage/text/ascii.hpp>
#include <weft/linkage/tuning.hpp>

#include <algorithm>
#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace weft::linkage::detail {

inline bool has_any(std::string_view text, std::string_view characters) {
    return text.find_first_of(characters) != text.npos;
}

/// Ideographs stand without spaces, about two to a word. Cells are not yet known to be valid UTF-8,
/// so this counts the bytes that start the common ones.
inline std::size_t ideographic_words(std::string_view value) {
    const auto starts_one = [](unsigned char byte) { return byte >= 0xe4 && byte <= 0xe9; };
    return static_cast<std::size_t>(std::ranges::count_if(value, starts_one)) / 2;
}

inline std::size_t word_count(std::string_view value) {
    return std::max<std::size_t>(
        std::ranges::count_if(split(value, " \n;|*"),
                              [](std::string_view word) { return !word.empty(); }),
        ideographic_words(value));
}

inline bool is_email(std::string_view value) {
    return value.find('@', 1) != value.npos;
}

inline bool is_dialled(std::string_view value) {
    const auto digits = std::ranges::count_if(value, is_digit);
    return std::cmp_greater_equal(digits, tuning::local_digits) &&
           digits <= tuning::most_phone_digits &&
           value.find_first_not_of("0123456789+-()./ ") == value.npos;
}

inline bool is_coordinate(std::string_view value) {
    const std::string place = standard_coordinate(value);
    return std::ranges::count(place, '.') == 2 && has_any(place, ",; ") &&
           place.find_first_not_of("0123456789+-.,; ") == place.npos;
}

inline bool has_fraction(std::string_view value) {
    return has_any(value.substr(0, value.find_last_of("0123456789")), ".,") &&
           is_written_number(value);
}

inline bool is_code(std::string_view value) {
    return std::ranges::any_of(value, is_digit) && word_count(value) <= tuning::code_words;
}

inline bool starts_with_house_number(std::string_view value) {
    return is_digit(value[0]) && ideographic_words(value) == 0 &&
           word_count(value) >= tuning::code_words;
}

/// Some values of a column, evenly spread.
struct value_sample {
    std::vector<std::string_view> values;

    template <class Measure>
    double mean(Measure measure) const {
        double total = 0;
        for (const std::string_view value : values)
            total += static_cast<double>(measure(value));
        return total / static_cast<double>(std::max<std::size_t>(values.size(), 1));
    }

    double mean_length() const { return mean(std::mem_fn(&std::string_view::size)); }

    bool mostly(bool (*holds)(std::string_view)) const {
        const auto count = static_cast<double>(values.size());
        double failing = 0;
        for (const std::string_view value : values)
            if (!holds(value) && ++failing / count >= tuning::telling_share) return false;
        return !values.empty();
    }
};

/// Nothing, unless the name suggests a kind that the values bear out.
inline std::optional<field_kind> kind_by_role(role suggested, const value_sample& some) {
    const auto provided = [](bool holds, field_kind kind) {
        return holds ? std::optional(kind) : std::nullopt;
    };
    const bool is_words = !some.mostly(is_written_number);
    switch (suggested) {
    case role::given_name:
    case role::family_name:
    case role::middle_name:
        return provided(is_words, field_kind::name);
    case role::name:
    case role::organisation:
        // The words of a full name come in any order, and some are left out.
        return provided(is_words, some.mean(word_count) < tuning::words_of_full_name
                                      ? field_kind::name
                                      : field_kind::text);
    case role::aliases:
        return provided(is_words, field_kind::alias_list);
    case role::street:
        // The levels of an address need spaces between its words.
        return provided(is_words,
                        some.mean(ideographic_words) < 1 ? field_kind::address : field_kind::text);
    case role::birth_place:
    case role::sex:
    case role::house_number:
    case role::town:
    case role::region:
    case role::country:
        return field_kind::category;
    case role::postcode:
    case role::code:
        return field_kind::id;
    case role::phone:
    case role::fax:
        return provided(some.mostly([](std::string_view value) {
            return std::ranges::count_if(value, is_digit) >= tuning::least_extension_digits;
        }),
                        field_kind::phone);
    case role::plate:
        return field_kind::licence_plate;
    case role::latitude:
    case role::longitude:
    case role::amount:
        return provided(!is_words, field_kind::number);
    case role::birth:
    case role::date:
        return provided(some.mostly(is_written_date) || some.mean([](std::string_view value) {
            return value.size() == 5 && is_written_number(value); // a spreadsheet's day
        }) > tuning::telling_share,
                        field_kind::date);
    default:
        return {};
    }
}

inline field_kind kind_of(role suggested, const value_sample& some, std::size_t distinct) {
    const bool is_dates = some.mostly(is_written_date);
    if (is_dates && some.mean(has_time_of_day) > tuning::telling_share)
        return field_kind::timestamp;
    if (some.mostly(is_email)) return field_kind::email;
    if (some.mostly(is_coordinate)) return field_kind::coordinate;
    if (const auto kind = kind_by_role(suggested, some)) return *kind;

    if (is_dates) return field_kind::date;
    if (some.mostly(is_dialled) && some.mean([](std::string_view value) {
            return has_any(value, "+( ");
        }) > tuning::telling_share)
        return field_kind::phone;
    if (some.mostly(is_written_number) && some.mean(has_fraction) > tuning::telling_share)
        return field_kind::number;
    if (some.mostly(starts_with_house_number)) return field_kind::address;
    if (some.mostly(is_code) && some.mean(word_count) <= tuning::code_words)
        return some.mean_length() >= tuning::least_id_length ? field_kind::id
                                                             : field_kind::category;
    if (distinct <= tuning::most_categories && 2 * distinct < some.values.size())
        return field_kind::category;
    return some.mean(word_count) >= tuning::words_of_text ? field_kind::text : field_kind::name;
}

} // namespace weft::linkage::detail
