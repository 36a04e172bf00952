#include "person.hpp"

#include "names.hpp"

#include <algorithm>
#include <array>
#include <cstdio>
#include <string_view>
#include <utility>

namespace people {
namespace {

constexpr auto mail_hosts = std::to_array<std::string_view>(
    {"example.com", "example.org", "example.net", "mail.example", "post.example"});

bool is_ascii(char c) {
    return (c & 0x80) == 0;
}

std::string lower_letters(std::string_view name) {
    std::string letters;
    for (const char c : name)
        if (const char lower = static_cast<char>(c | 32); lower >= 'a' && lower <= 'z')
            letters += lower;
    return letters;
}

std::string email_for(const person& owner, dice& random) {
    std::string name = lower_letters(owner.given_name);
    name = (random.chance(60) ? name + '.' : name.substr(0, 1)) + lower_letters(owner.surname);
    if (random.chance(70)) name += std::to_string(random.below(1000));
    return name.append("@").append(mail_hosts[random.below(mail_hosts.size())]);
}

char neighbouring_key(char key, dice& random) {
    constexpr std::string_view rows = "wqwertyuiopo sasdfghjklk xzxcvbnmn 21234567890 9";
    const std::size_t at = rows.rfind(key, rows.size() - 3);
    if (at == rows.npos || at == 0 || key == ' ') return 'e';
    const char beside = rows[random.chance(50) ? at - 1 : at + 1];
    return beside != ' ' ? beside : key;
}

void mistype(std::string& text, dice& random) {
    if (text.size() < 3) return;
    const std::size_t at = 1 + random.below(text.size() - 2);
    if (!is_ascii(text[at]) || !is_ascii(text[at + 1])) return;
    switch (random.below(4)) {
    case 0:
        text.erase(at, 1);
        break;
    case 1:
        text.insert(at, 1, text[at]);
        break;
    case 2:
        std::swap(text[at], text[at + 1]);
        break;
    default:
        text[at] = neighbouring_key(text[at], random);
    }
}

void misdate(std::string& date, dice& random) {
    if (date.substr(8) <= "12" && random.chance(60))
        std::swap_ranges(&date[5], &date[7], &date[8]);
    else if (random.chance(30))
        date.replace(5, 5, "01-01");
    else
        date[random.chance(50) ? 3 : 9] = static_cast<char>('1' + random.below(8));
}

void abbreviate(std::string& address) {
    for (const auto& [word, brief] : {std::pair<std::string_view, std::string_view>{"Road", "Rd"},
                                      {"Street", "St"},
                                      {"Avenue", "Ave"},
                                      {"Lane", "Ln"}})
        if (address.ends_with(word))
            address.replace(address.size() - word.size(), word.size(), brief);
}

} // namespace

person::person(std::uint64_t seed, std::uint64_t number) {
    // Of every ten people, the first two share a home.
    dice family(seed, 2 * (number % 10 == 1 ? number - 1 : number)), own(seed, 2 * number + 1);
    surname = people::surname(family.skewed(5, 18));
    move_house(family);
    given_name = people::given_name(own.skewed(4, 13));
    const auto year = static_cast<int>(1930 + own.below(40) + own.below(40));
    const auto month = static_cast<int>(1 + own.below(12)),
               day = static_cast<int>(1 + own.below(month == 2 ? 28 : 30));
    char date[40];
    std::snprintf(date, sizeof date, "%04d-%02d-%02d", year, month, day);
    born = date;
    if (own.chance(80)) email = email_for(*this, own);
}

void person::move_house(dice& random) {
    const std::uint64_t place = random.skewed(3, 12);
    town = people::town(place);
    const std::uint64_t number = 1 + random.skewed(4, 9);
    address = std::to_string(number) + ' ' + street(random.skewed(4, 15));
    postcode = std::to_string(10000 + (place * 7919 + random.below(place < 32 ? 400 : 20)) % 90000);
}

void person::wear(dice& random) {
    if (random.chance(8)) move_house(random);
    if (random.chance(2)) surname = people::surname(random.skewed(5, 18));
    if (random.chance(6)) email = email_for(*this, random);
    if (random.chance(6)) given_name = short_form(given_name);
    if (random.chance(2)) std::swap(given_name, surname);
    if (random.chance(20)) abbreviate(address);
    if (random.chance(5)) misdate(born, random);
    for (std::string* const text : {&given_name, &surname, &address, &town, &postcode, &email})
        if (random.chance(7)) mistype(*text, random);
    if (random.chance(5))
        for (char& c : surname)
            c = c >= 'a' && c <= 'z' ? static_cast<char>(c - 32) : c;
    for (const auto& [text, percent] : {std::pair{&given_name, 1u},
                                        {&born, 6u},
                                        {&address, 4u},
                                        {&town, 3u},
                                        {&postcode, 8u},
                                        {&email, 15u}})
        if (random.chance(percent)) text->clear();
}

} // namespace people
