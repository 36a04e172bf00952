#include "names.hpp"

#include <array>
#include <span>
#include <string_view>

namespace people {
namespace {

using word_list = std::span<const std::string_view>;

/// Each with its short form.
constexpr auto common_given = std::to_array<std::string_view>(
    {"James",    "Jim",  "Maria",     "Mia",   "John",        "Jack",  "Elizabeth", "Liz",
     "David",    "Dave", "Sarah",     "Sally", "Michael",     "Mike",  "Anna",      "Annie",
     "Robert",   "Bob",  "Katherine", "Kate",  "William",     "Bill",  "Margaret",  "Peggy",
     "Mohammed", "Mo",   "Jennifer",  "Jenny", "Thomas",      "Tom",   "Susan",     "Sue",
     "Daniel",   "Dan",  "Patricia",  "Pat",   "Richard",     "Rick",  "Rebecca",   "Becky",
     "José",     "Pepe", "Zoë",       "Zoe",   "Christopher", "Chris", "Alexandra", "Alex",
     "Andrew",   "Andy", "Victoria",  "Vicky", "Joseph",      "Joe",   "Deborah",   "Debbie"});
constexpr auto common_surnames = std::to_array<std::string_view>(
    {"Smith",   "Jones",    "Brown",  "García", "Wang",   "Taylor", "Müller",
     "Khan",    "Williams", "Nguyen", "Singh",  "Davies", "Martin", "Silva",
     "O'Brien", "Kowalski", "Evans",  "Chen",   "Patel",  "Rossi",  "Walker",
     "Kim",     "Johnson",  "Okafor", "Novák",  "Murphy", "Ali",    "Clarke"});
constexpr auto common_streets = std::to_array<std::string_view>(
    {"High", "Station", "Church", "Park", "Mill", "Green", "School", "Bridge"});

constexpr auto onsets = std::to_array<std::string_view>({"b", "br", "c",  "ch", "d", "f", "g", "gr",
                                                         "h", "j",  "k",  "l",  "m", "n", "p", "r",
                                                         "s", "sh", "st", "t",  "v", "w", "z"});
constexpr auto vowels =
    std::to_array<std::string_view>({"a", "e", "i", "o", "u", "ea", "ou", "ar", "el", "in", "or"});
constexpr auto given_endings = std::to_array<std::string_view>(
    {"na", "n", "lia", "s", "ra", "m", "ne", "l", "ko", "d", "sha", "th"});
constexpr auto surname_endings = std::to_array<std::string_view>(
    {"son", "ley", "ton", "man", "ski", "ez", "ford", "berg", "ni", "ck", "wood", "s", "tt", "ng"});
constexpr auto town_endings = std::to_array<std::string_view>(
    {"ham", "bury", "field", "mouth", "wick", "by", "stead", "port"});
constexpr auto street_kinds = std::to_array<std::string_view>(
    {" Road", " Street", " Lane", " Avenue", " Close", " Drive", " Way"});

std::string made_up(std::uint64_t rank, word_list endings) {
    std::uint64_t digits = (rank + 1) * 0x9e3779b97f4a7c15u * endings.size();
    digits ^= digits >> 31;
    const auto take = [&](word_list from) {
        const std::string_view word = from[digits % from.size()];
        digits /= from.size();
        return word;
    };
    std::string name;
    for (std::uint64_t syllables = 1 + (rank % 8 > 0 ? 1 : 0) + (rank % 8 > 6 ? 1 : 0);
         syllables > 0; --syllables) {
        name += take(onsets);
        name += take(vowels);
    }
    name[0] = static_cast<char>(name[0] - 'a' + 'A');
    return name.append(take(endings));
}

} // namespace

std::string given_name(std::uint64_t rank) {
    return rank < common_given.size() / 2 ? std::string(common_given[2 * rank])
                                          : made_up(rank, given_endings);
}

std::string surname(std::uint64_t rank) {
    return rank < common_surnames.size() ? std::string(common_surnames[rank])
                                         : made_up(rank, surname_endings);
}

std::string street(std::uint64_t rank) {
    return (rank < common_streets.size() ? std::string(common_streets[rank]) : surname(7 * rank))
        .append(street_kinds[rank % street_kinds.size()]);
}

std::string town(std::uint64_t rank) {
    return made_up(rank, town_endings);
}

std::string short_form(const std::string& given) {
    for (std::size_t k = 0; k < common_given.size(); k += 2)
        if (common_given[k] == given) return std::string(common_given[k + 1]);
    return given.substr(0, 1);
}

} // namespace people
