// What the name of a column suggests.
#pragma once

#include <weft/linkage/text/ascii.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace weft::linkage::detail {

/// In the order in which fields are listed. The first two names are also tried swapped.
enum class role : std::uint8_t {
    given_name,
    family_name,
    middle_name,
    name,
    aliases,
    organisation,
    birth,
    birth_place,
    sex,
    house_number,
    street,
    town,
    postcode,
    region,
    country,
    latitude,
    longitude,
    email,
    phone,
    fax,
    plate,
    code,
    amount,
    date,
    unknown,
    bookkeeping ///< About the row, and not about whom it describes.
};

struct clue {
    role meaning;
    /// Between spaces. A key is a word of the name; after a star, any part of its letters; and
    /// after an equals sign, all of them.
    std::string_view keys;
};

/// The first that fits decides, so "email address" is no street and "street name" no name.
inline constexpr auto clues = std::to_array<clue>({
    {role::bookkeeping, "notes note *comment *remark *filename cluster *clusterid"},
    {role::email, "*email mail *courriel"},
    {role::fax, "fax"},
    {role::phone, "*phone tel telno *mobile cell *telefon"},
    {role::birth_place,
     "*birthplace *placeofbirth *birthcity *birthtown *cityofbirth *townofbirth *geburtsort pob"},
    {role::country, "*country *nationality *citizenship"},
    {role::family_name, "*surname *lastname *familyname *maidenname *birthname lname *lastnm =last "
                        "*nachname *apellido *cognome *achternaam"},
    {role::birth, "dob *birth =dateofbirth born *geburt *naissance *nacimiento"},
    {role::postcode, "*postcode *postalcode *zipcode zip plz *postleitzahl *codepostal"},
    {role::house_number, "*streetnum *streetno *housenum *houseno *hausnummer"},
    {role::given_name,
     "*firstname *forename *givenname *christianname fname *firstnm =first given *vorname "
     "*prenom *prénom *voornaam"},
    {role::middle_name, "*middlename mname =middle"},
    {role::aliases, "*alias aka *othernames"},
    {role::town,
     "city town *suburb *locality *municipality *village ort wohnort stadt ville =location =place"},
    {role::region, "state county *province region *district"},
    {role::street, "*addr =address *street *strasse *adresse"},
    {role::sex, "sex *gender *geschlecht"},
    {role::latitude, "lat *latitude"},
    {role::longitude, "lon lng long *longitude"},
    {role::plate, "plate *licenceplate *licenseplate *numberplate"},
    {role::code, "id ssn nino *passport number no nr code"},
    {role::organisation, "*company *organi *business *employer *firma site =vendor =supplier "
                         "*vendorname *suppliername"},
    {role::bookkeeping, "source dataset batch"},
    {role::name, "*name nom =customer =client =contact =person =member =patient =employee"},
    {role::amount, "age *height *weight *price *amount *salary *income *balance"},
    {role::date, "*date *datum"},
});

inline const std::vector<std::pair<std::string_view, role>>& role_keys() {
    static const auto keys = [] {
        std::vector<std::pair<std::string_view, role>> found;
        for (const clue& each : clues)
            for (const std::string_view key : split(each.keys, " "))
                found.emplace_back(key, each.meaning);
        return found;
    }();
    return keys;
}

/// " date of birth " from "DateOfBirth", and " address 1 " from "address1".
inline std::string spaced_words(std::string_view name) {
    std::string words = " ";
    for (std::size_t i = 0; i < name.size(); ++i) {
        const char c = name[i], before = i > 0 ? name[i - 1] : ' ';
        if ((c >= 'A' && c <= 'Z' && before >= 'a') || is_digit(c) != is_digit(before))
            words += ' ';
        words += is_letter(c) || is_digit(c) || !is_ascii(c) ? c : ' ';
    }
    return ' ' + folded(words) + ' ';
}

inline bool tells_of_change(std::string_view column_name) {
    const std::string letters = squashed(column_name);
    return std::ranges::any_of(
        split("created updated modified imported exported loaded", " "),
        [&](std::string_view verb) { return letters.find(verb) != letters.npos; });
}

inline role role_of(std::string_view column_name) {
    const std::string letters = squashed(column_name), spaced = spaced_words(column_name);
    const std::vector<std::string_view> words = split(spaced, " ");
    const auto fits = [&](std::string_view key) {
        if (key.starts_with('=')) return letters == key.substr(1);
        return key.starts_with('*') ? letters.find(key.substr(1)) != letters.npos
                                    : letters == key || std::ranges::count(words, key) > 0;
    };
    const auto any_fits = [&](std::string_view keys) {
        return std::ranges::any_of(split(keys, " "), fits);
    };
    const auto found =
        std::ranges::find_if(role_keys(), [&](const auto& key) { return fits(key.first); });
    const role meaning = found != role_keys().end() ? found->second : role::unknown;
    // "Updated Surname" is a surname, but "Updated By Name" and "Email Updated At" tell of the row.
    if (tells_of_change(column_name) &&
        (meaning >= role::code || (meaning != role::birth && any_fits("by *user at on date time"))))
        return role::bookkeeping;
    return meaning;
}

} // namespace weft::linkage::detail
