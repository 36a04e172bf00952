// Text, by way of utf8proc.
#pragma once

#include <weft/linkage/base.hpp>
#include <weft/linkage/text/letters.hpp>

#include <utf8proc.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

namespace weft::linkage {

/// The most characters of one string.
inline constexpr std::size_t max_string_length = 65535;

namespace detail {

inline const utf8proc_uint8_t* bytes_in(std::string_view text) {
    return reinterpret_cast<const utf8proc_uint8_t*>(text.data());
}

using code_points = std::vector<utf8proc_int32_t>;

inline utf8proc_option_t flags_of(int options) {
    return static_cast<utf8proc_option_t>(options); // NOLINT(*EnumCastOutOfRange)
}

/// `respell`, if there is one, sees each character first.
inline code_points decomposed(std::string_view text, int options,
                              utf8proc_custom_func respell = nullptr) {
    code_points codes(text.size() + 1);
    const auto decompose = [&] {
        return utf8proc_decompose_custom(bytes_in(text), std::ssize(text), codes.data(),
                                         std::ssize(codes), flags_of(options), respell, nullptr);
    };
    const utf8proc_ssize_t size = decompose();
    if (size < 0) throw invalid_argument("it is not valid UTF-8");
    const bool had_room = size <= std::ssize(codes);
    codes.resize(static_cast<std::size_t>(size));
    if (!had_room) decompose();
    return codes;
}

inline void require_within_limit(std::size_t characters) {
    if (characters > max_string_length)
        throw invalid_argument(
            message("it has ", characters, " characters, and the limit is ", max_string_length));
}

inline std::u32string within_limit(const code_points& codes) {
    require_within_limit(codes.size());
    return {codes.begin(), codes.end()};
}

inline std::u32string decode(std::string_view text) {
    return within_limit(decomposed(text, 0));
}

/// Most text is ASCII, for which the functions here need no table of Unicode's.
template <class Character>
bool is_all_ascii(std::basic_string_view<Character> text) {
    std::make_unsigned_t<Character> bits = 0;
    for (const Character code : text)
        bits |= static_cast<decltype(bits)>(code);
    return bits < 0x80;
}

inline void append_encoded(std::string& text, std::u32string_view codes) {
    for (const char32_t code : codes) {
        utf8proc_uint8_t bytes[4];
        if (code < 0x80)
            text += static_cast<char>(code);
        else
            text.append(bytes,
                        bytes + utf8proc_encode_char(static_cast<utf8proc_int32_t>(code), bytes));
    }
}

inline std::string encode(std::u32string_view codes) {
    std::string text;
    append_encoded(text, codes);
    return text;
}

/// Takes the first character off valid UTF-8.
inline char32_t take_character(std::string_view& text) {
    utf8proc_int32_t code = *bytes_in(text);
    text.remove_prefix(code < 0x80 ? 1
                                   : static_cast<std::size_t>(utf8proc_iterate(
                                         bytes_in(text), std::ssize(text), &code)));
    return static_cast<char32_t>(code);
}

/// The same on every platform, unlike `std::hash`.
template <class Character>
std::uint32_t hash_of(std::basic_string_view<Character> codes, std::uint32_t seed) {
    for (const Character code : codes) {
        seed =
            (seed * 0x85ebca6bu ^ static_cast<std::make_unsigned_t<Character>>(code)) * 0x9e3779b1u;
        seed ^= seed >> 15;
    }
    return seed;
}

inline utf8proc_category_t category_of(char32_t code) {
    return utf8proc_category(static_cast<utf8proc_int32_t>(code));
}

inline bool is_space(char32_t code) {
    if (code < 0x80) return code <= U' ' || code == 0x7f;
    const auto category = category_of(code);
    return category >= UTF8PROC_CATEGORY_ZS && category <= UTF8PROC_CATEGORY_CC;
}

/// A letter, a mark or a number.
inline bool forms_words(char32_t code) {
    if (code < 0x80) return (code | 32u) - U'a' < 26 || code - U'0' < 10;
    const auto category = category_of(code);
    return category >= UTF8PROC_CATEGORY_LU && category <= UTF8PROC_CATEGORY_NO;
}

/// Chinese characters, which Japanese uses too.
inline bool is_ideograph(char32_t code) {
    return (code >= 0x3400 && code < 0xa000) || (code >= 0x20000 && code < 0x40000);
}

/// The pieces between the characters for which `separates` holds. None is empty.
template <class Separates>
std::vector<std::u32string> split(std::u32string_view codes, Separates separates) {
    std::vector<std::u32string> pieces(1);
    for (const char32_t code : codes) {
        if (!separates(code))
            pieces.back() += code;
        else if (!pieces.back().empty())
            pieces.emplace_back();
    }
    if (pieces.back().empty()) pieces.pop_back();
    return pieces;
}

inline std::u32string join(const std::vector<std::u32string>& pieces, std::u32string_view between) {
    std::u32string whole;
    for (const std::u32string& piece : pieces)
        whole.append(whole.empty() ? U"" : between).append(piece);
    return whole;
}

/// The pieces of `split`, with one space between each two.
template <class Separates>
std::u32string spaced(std::u32string codes, Separates separates) {
    std::size_t kept = 0;
    for (const char32_t code : codes) {
        if (!separates(code))
            codes[kept++] = code;
        else if (kept > 0 && codes[kept - 1] != U' ')
            codes[kept++] = U' ';
    }
    codes.resize(kept > 0 && codes[kept - 1] == U' ' ? kept - 1 : kept);
    return codes;
}

/// Every apostrophe is the straight one, and the dotless i is an i.
inline utf8proc_int32_t plain_form(utf8proc_int32_t code, void* = nullptr) {
    constexpr utf8proc_int32_t dotless_i = 0x131;
    return code == dotless_i ? 'i' : is_apostrophe(static_cast<char32_t>(code)) ? '\'' : code;
}

inline std::u32string folded_codes(std::string_view text) {
    if (is_all_ascii(text)) {
        require_within_limit(text.size());
        std::u32string codes(text.size(), 0);
        std::ranges::transform(text, codes.begin(), [](char c) {
            return static_cast<char32_t>(c >= 'A' && c <= 'Z' ? c | 32 : plain_form(c));
        });
        return codes;
    }
    constexpr int options =
        UTF8PROC_STABLE | UTF8PROC_COMPOSE | UTF8PROC_COMPAT | UTF8PROC_CASEFOLD | UTF8PROC_IGNORE;
    constexpr utf8proc_int32_t dot_above = 0x307;
    // Decomposing takes some apostrophes apart and brings others out, so it is done between two
    // rounds of plain forms. Folding leaves the dot of İ behind, where an i already has one.
    code_points codes = decomposed(text, options, plain_form);
    std::size_t kept = 0;
    for (const utf8proc_int32_t code : codes)
        if (code != dot_above || kept == 0 || codes[kept - 1] != 'i')
            codes[kept++] = plain_form(code);
    codes.resize(static_cast<std::size_t>(utf8proc_normalize_utf32(
        codes.data(), static_cast<utf8proc_ssize_t>(kept), flags_of(options))));
    return within_limit(codes);
}

inline std::u32string normal_codes(std::string_view text) {
    return spaced(folded_codes(text), [](char32_t code) { return is_space(code); });
}

/// The Latin letters of a text, as letters from a to z.
inline std::string latin_letters(std::u32string_view codes) {
    std::string letters;
    const auto add = [&](char32_t code) {
        if (code >= 0x80)
            letters += basic_letters(code);
        else if ((code | 32u) - U'a' < 26)
            letters += static_cast<char>(code | 32u);
    };
    if (is_all_ascii(codes))
        std::ranges::for_each(codes, add);
    else
        for (const utf8proc_int32_t code :
             decomposed(encode(codes), UTF8PROC_DECOMPOSE | UTF8PROC_COMPAT | UTF8PROC_CASEFOLD))
            add(static_cast<char32_t>(code));
    return letters;
}

/// American Soundex of the Latin letters, whatever their accents; empty if there are none.
inline std::string soundex(std::u32string_view codes) {
    constexpr std::string_view classes =
        "0123012-02245501262301-202"; // a to z; h and w are skipped
    std::string sound;
    char last = '0';
    for (const char letter : latin_letters(codes)) {
        const char next = classes[static_cast<std::size_t>(letter - 'a')];
        if (sound.empty())
            sound = letter;
        else if (next > '0' && next != last)
            sound += next;
        if (sound.size() == 4) break;
        if (next != '-') last = next;
    }
    if (!sound.empty()) sound.resize(4, '0');
    return sound;
}

} // namespace detail

/// NFKC, case-folded, without invisible characters, and with single spaces between its words only.
/// All that looks like an apostrophe becomes one, and the Turkish İ and ı become i.
inline std::string normalise(std::string_view text) {
    try {
        return detail::encode(detail::normal_codes(text));
    } catch (const invalid_argument& cause) {
        throw invalid_argument(detail::message("cannot normalise the text: ", cause.what()));
    }
}

} // namespace weft::linkage
