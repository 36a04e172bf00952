// The kinds of field, and in one table all that each means.
#pragma once

#include <weft/linkage/base.hpp>
#include <weft/linkage/level.hpp>

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

namespace weft::linkage {

/// docs/linkage.md says how each kind is read.
enum class field_kind : std::uint8_t {
    name,
    date,
    timestamp,
    address,
    id,
    phone,
    email,
    licence_plate,
    number,
    coordinate,
    category,
    text,
    alias_list
};

inline constexpr std::size_t field_kind_count = 13;

namespace detail {

/// What becomes of a cell. fields/cells.hpp has each of these.
enum class cell_reading : std::uint8_t {
    whole,
    words,
    aliases,
    code,
    phone,
    email,
    date,
    timestamp,
    number,
    place
};

enum kind_flag : unsigned {
    // Which levels it can have.
    has_parts = 1 << 0,     ///< Words or aliases.
    has_key = 1 << 1,       ///< Something that similar values share, such as their sound.
    quantity = 1 << 2,      ///< Values lie at a distance from each other.
    has_ratios = 1 << 3,    ///< That distance can be a share of a value.
    often_swapped = 1 << 4, ///< The first two such fields are also tried in each other's place.

    // How it is put together and paired between tables.
    needs_all_parts = 1 << 5, ///< Joined from columns, it is missing if one of them is.
    distinctive = 1 << 6,     ///< Two columns of this kind likely hold the same thing.

    // How it is blocked.
    blocks_by_key = 1 << 7, ///< Its key is rare enough to be a blocking key on its own.
    seldom_equal = 1 << 8,  ///< Matches share words of it more often than all of it.

    // What it says about an entity. train/anchors.hpp builds on these.
    key_is_close = 1 << 9, ///< Values with the same key are as good as equal.
    is_handle = 1 << 10,   ///< It was given to an entity or its home, to reach or to number it.
    names_one =
        1 << 11 ///< A value may be enough to name an entity, as a given name or a date is not.
};

struct kind_traits {
    std::string_view name; ///< As model files and flags spell it.
    cell_reading reading;
    unsigned flags;
    std::vector<level> levels;                   ///< Its default ones, after `equal`.
    std::string_view unit = "";                  ///< Of a quantity's distances.
    std::string_view key_means = "sounds alike"; ///< What two values with the same key do.
    double steps_per_unit = 1;                   ///< A quantity is held as a whole number of these.
};

inline const kind_traits& traits_of(field_kind kind) {
    // Never destroyed: a schema may have static lifetime.
    static const auto* const table = [] {
        using as = cell_reading;
        const level one_edit = level::within_edits(1), two_edits = level::within_edits(2),
                    same_key = level::same_key();
        const auto similar = level::jaro_winkler, overlap = level::token_overlap,
                   within = level::within, percent = level::within_percent,
                   part = level::similar_part;
        const level abbreviated = level::abbreviated(), other_numbers = level::other_numbers();
        const auto cosine = level::cosine;
        // clang-format off
        return new std::array<kind_traits, field_kind_count>{{
            {"name", as::words, has_parts | has_key | often_swapped,
             {one_edit, similar(0.9), abbreviated, other_numbers, similar(0.8), same_key,
              similar(0.7)}},
            {"date", as::date, has_key | key_is_close | quantity | needs_all_parts | distinctive,
             {one_edit, same_key, within(1), two_edits, within(366)}, "d", "day and month swapped"},
            {"timestamp", as::timestamp, quantity,
             {within(60), within(3600), within(86400), within(30 * 86400)}, "s"},
            {"address", as::words, has_parts | has_key | seldom_equal | names_one,
             {one_edit, abbreviated, overlap(0.7), similar(0.9), other_numbers, overlap(0.5),
              overlap(0.25)}},
            {"id", as::code, has_key | key_is_close | blocks_by_key | is_handle | names_one,
             {same_key, one_edit, two_edits, similar(0.8)}, "", "same but for leading zeros"},
            {"phone", as::phone, has_key | key_is_close | distinctive | blocks_by_key | is_handle | names_one,
             {same_key, one_edit, two_edits}, "", "same last 7 digits"},
            {"email", as::email, has_key | distinctive | blocks_by_key | is_handle | names_one,
             {one_edit, same_key, similar(0.9), similar(0.8)}, "", "same before the @"},
            {"licence_plate", as::code, is_handle | names_one, {one_edit, two_edits, similar(0.8)}},
            {"number", as::number, has_key | quantity | has_ratios | seldom_equal,
             {percent(1), percent(5), percent(20)}, "", "about the same size", 1e6},
            {"coordinate", as::place, quantity | needs_all_parts | distinctive,
             {within(30), within(300), within(3000), within(30000)}, "m"},
            {"category", as::whole, 0, {one_edit, similar(0.9)}},
            {"text", as::words, has_parts | has_key | seldom_equal | names_one,
             {one_edit, cosine(0.9), cosine(0.8), two_edits, level::abbreviated(0.5), cosine(0.7), cosine(0.6), cosine(0.5),
              other_numbers, level::abbreviated(0.2), cosine(0.4), cosine(0.3), cosine(0.2)}},
            {"alias_list", as::aliases, has_parts | seldom_equal | names_one,
             {part(1), part(0.9), part(0.8)}}}};
        // clang-format on
    }();
    if (static_cast<std::size_t>(kind) >= field_kind_count)
        throw invalid_argument(message("there is no field kind ", static_cast<int>(kind)));
    return (*table)[static_cast<std::size_t>(kind)];
}

/// Whether a kind has any of the flags.
inline bool is(field_kind kind, unsigned flags) {
    return (traits_of(kind).flags & flags) != 0;
}

} // namespace detail

inline std::string_view name_of(field_kind kind) {
    return detail::traits_of(kind).name;
}

/// In the order of the enumeration.
inline std::array<std::string_view, field_kind_count> field_kind_names() {
    std::array<std::string_view, field_kind_count> names;
    for (std::size_t k = 0; k < names.size(); ++k)
        names[k] = name_of(static_cast<field_kind>(k));
    return names;
}

inline std::vector<level> default_levels(field_kind kind) {
    std::vector<level> levels = detail::traits_of(kind).levels;
    levels.insert(levels.begin(), level::equal());
    return levels;
}

} // namespace weft::linkage
