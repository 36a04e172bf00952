// Small things done with the bytes of a cell or of a column's name.
#pragma once

#include <weft/linkage/text/unicode.hpp>
#include <weft/linkage/tuning.hpp>

#include <algorithm>
#include <charconv>
#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace weft::linkage::detail {

inline bool is_digit(char c) {
    return c >= '0' && c <= '9';
}
inline bool is_letter(char c) {
    return (c | 32) >= 'a' && (c | 32) <= 'z';
}
inline bool is_ascii(char c) {
    return (c & 0x80) == 0;
}

inline bool is_digits(std::string_view text) {
    return !text.empty() && std::ranges::all_of(text, is_digit);
}

inline std::string_view without_leading_zeros(std::string_view code) {
    return is_digits(code) ? code.substr(std::min(code.find_first_not_of('0'), code.size() - 1))
                           : code;
}

inline std::string_view trimmed(std::string_view text) {
    const auto is_space = [](char c) { return c == ' ' || (c >= '\t' && c <= '\r'); };
    while (!text.empty() && is_space(text.front()))
        text.remove_prefix(1);
    while (!text.empty() && is_space(text.back()))
        text.remove_suffix(1);
    return text;
}

inline std::vector<std::string_view> split(std::string_view text, std::string_view separators) {
    std::vector<std::string_view> pieces;
    for (std::size_t start = 0, end = 0; end != text.npos; start = end + 1) {
        end = text.find_first_of(separators, start);
        pieces.push_back(text.substr(start, end - start));
    }
    return pieces;
}

/// Without case, compatibility forms or outer spaces.
inline std::string folded(std::string_view text) {
    if (text.size() <= tuning::longest_folded && !is_all_ascii(text))
        return encode(normal_codes(text));
    std::string lower(trimmed(text));
    for (char& c : lower)
        c = is_letter(c) ? static_cast<char>(c | 32) : c;
    return lower;
}

/// Folded, and with letters and digits alone: "Date of Birth" and "date_of_birth" are the same.
inline std::string squashed(std::string_view name) {
    std::string letters = folded(name);
    std::erase_if(letters, [](char c) { return is_ascii(c) && !is_letter(c) && !is_digit(c); });
    return letters;
}

/// The start of a long text, for showing.
inline std::string shortened(std::string_view text, std::size_t bytes) {
    if (text.size() <= bytes) return std::string(text);
    while (bytes > 0 && (text[bytes] & 0xc0) == 0x80) // inside a character
        --bytes;
    return std::string(text.substr(0, bytes)) + "...";
}

/// The integer at the start of a text, or 0.
inline int number_in(std::string_view digits) {
    int number = 0;
    std::from_chars(digits.data(), digits.data() + digits.size(), number);
    return number;
}

inline void replace_all(std::string& text, std::string_view from, std::string_view to) {
    std::string replaced;
    std::size_t done = 0;
    for (std::size_t at = text.find(from); at != text.npos; at = text.find(from, done)) {
        replaced.append(text, done, at - done).append(to);
        done = at + from.size();
    }
    if (done > 0) text = replaced.append(text, done);
}

} // namespace weft::linkage::detail
