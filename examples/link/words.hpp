// Small things that all of weft-link does with text.
#pragma once

#include <cstdint>
#include <sstream>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace linker {

template <class... Parts>
std::string joined(const Parts&... parts) {
    std::ostringstream text;
    (text << ... << parts);
    return text.str();
}

template <class... Parts>
[[noreturn]] void refuse(const Parts&... parts) {
    throw std::runtime_error(joined(parts...));
}

inline bool is_digit(char c) {
    return c >= '0' && c <= '9';
}
inline bool is_letter(char c) {
    return (c | 32) >= 'a' && (c | 32) <= 'z';
}
inline bool is_ascii(char c) {
    return (c & 0x80) == 0;
}

bool is_digits(std::string_view text);
std::string_view trimmed(std::string_view text);
std::vector<std::string_view> split(std::string_view text, std::string_view separators);

/// Without case, compatibility forms or outer spaces.
std::string folded(std::string_view text);

/// Folded, and with letters and digits alone: "Date of Birth" and "date_of_birth" are the same.
std::string squashed(std::string_view name);

/// Whether a cell is empty, or says that it is.
bool is_missing(std::string_view cell);

/// The start of a long text, for showing.
std::string shortened(std::string_view text, std::size_t bytes);

/// For a message: shortened, and in quotes.
std::string cited(std::string_view text);

/// 1,234,567
std::string grouped(std::uint64_t number);

/// "1 pair", "2 pairs"
std::string counted(std::uint64_t number, std::string_view noun);

/// "a, b and 3 more"
std::string listed(const std::vector<std::string>& items, std::size_t most);

std::string decimal(double number, int places);

} // namespace linker
