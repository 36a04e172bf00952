#include "words.hpp"

#include <weft/linkage/records/unicode.hpp>

#include <algorithm>
#include <array>
#include <charconv>

namespace linker {

bool is_digits(std::string_view text) {
    return !text.empty() && std::ranges::all_of(text, is_digit);
}

std::string_view trimmed(std::string_view text) {
    const auto is_space = [](char c) { return c == ' ' || (c >= '\t' && c <= '\r'); };
    while (!text.empty() && is_space(text.front()))
        text.remove_prefix(1);
    while (!text.empty() && is_space(text.back()))
        text.remove_suffix(1);
    return text;
}

std::vector<std::string_view> split(std::string_view text, std::string_view separators) {
    std::vector<std::string_view> pieces;
    for (std::size_t start = 0, end = 0; end != text.npos; start = end + 1) {
        end = text.find_first_of(separators, start);
        pieces.push_back(text.substr(start, end - start));
    }
    return pieces;
}

std::string folded(std::string_view text) {
    constexpr std::size_t longest = 1000; // no name, date or number is longer
    if (text.size() <= longest && !std::ranges::all_of(text, is_ascii))
        return weft::linkage::normalise(text);
    std::string lower(trimmed(text));
    for (char& c : lower)
        c = is_letter(c) ? static_cast<char>(c | 32) : c;
    return lower;
}

std::string squashed(std::string_view name) {
    std::string letters = folded(name);
    std::erase_if(letters, [](char c) { return is_ascii(c) && !is_letter(c) && !is_digit(c); });
    return letters;
}

bool is_missing(std::string_view cell) {
    static constexpr auto spellings = std::to_array<std::string_view>({"na",
                                                                       "n/a",
                                                                       "n.a.",
                                                                       "n.a",
                                                                       "#n/a",
                                                                       "#na",
                                                                       "<na>",
                                                                       "nan",
                                                                       "null",
                                                                       "(null)",
                                                                       "<null>",
                                                                       "\\n",
                                                                       "nil",
                                                                       "none",
                                                                       "(none)",
                                                                       "unknown",
                                                                       "missing",
                                                                       "(blank)",
                                                                       "(empty)",
                                                                       "undefined",
                                                                       "not available",
                                                                       "not applicable",
                                                                       "not known",
                                                                       "no data",
                                                                       "#value!",
                                                                       "#ref!",
                                                                       "#div/0!",
                                                                       "#name?",
                                                                       "#num!",
                                                                       "#null!",
                                                                       "\u2013",
                                                                       "\u2014",
                                                                       "0000-00-00"});
    if (cell.size() > 24) return trimmed(cell).empty();
    const std::string word = folded(cell);
    // Nat is a name, and NaT is how pandas writes a missing date.
    if (word == "nat") return trimmed(cell) == "NaT";
    return word.find_first_not_of("-?._* ") == word.npos ||
           std::ranges::find(spellings, word) != spellings.end();
}

std::string shortened(std::string_view text, std::size_t bytes) {
    if (text.size() <= bytes) return std::string(text);
    while (bytes > 0 && (text[bytes] & 0xc0) == 0x80) // inside a character
        --bytes;
    return std::string(text.substr(0, bytes)) + "...";
}

std::string cited(std::string_view text) {
    return '"' + shortened(text, 80) + '"';
}

std::string grouped(std::uint64_t number) {
    std::string digits = std::to_string(number);
    for (std::size_t end = digits.size(); end > 3; end -= 3)
        digits.insert(end - 3, 1, ',');
    return digits;
}

std::string counted(std::uint64_t number, std::string_view noun) {
    return joined(grouped(number), ' ', noun, number == 1 ? "" : "s");
}

std::string listed(const std::vector<std::string>& items, std::size_t most) {
    std::string list;
    for (std::size_t k = 0; k < std::min(items.size(), most); ++k)
        list.append(k == 0 ? "" : ", ").append(items[k]);
    return items.size() > most ? joined(list, " and ", items.size() - most, " more") : list;
}

std::string decimal(double number, int places) {
    char digits[400];
    return {digits,
            std::to_chars(digits, std::end(digits), number, std::chars_format::fixed, places).ptr};
}

} // namespace linker
