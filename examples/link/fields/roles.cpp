#include "roles.hpp"

#include "../words.hpp"

#include <algorithm>
#include <array>
#include <string>
#include <unordered_set>
#include <utility>
#include <vector>

namespace linker {
namespace {

struct clue {
    role meaning;
    /// Between spaces. A key is a word of the name; after a star, any part of its letters; and
    /// after an equals sign, all of them.
    std::string_view keys;
};

/// The first that fits decides, so "email address" is no street and "street name" no name.
constexpr auto clues = std::to_array<clue>({
    {role::bookkeeping, "*created *updated *modified *imported *exported *loaded notes note "
                        "*comment *remark *filename"},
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

/// Usual names that suggest no role, among them "name", "address" and "town" in other languages.
constexpr std::string_view other_names =
    "title description type category value label text status key item product brand cluster "
    "artist album author colour color make model team school department role occupation year "
    "nombre nome naam navn namn nimi imię nazwisko jméno příjmení név soyad soyadı имя фамилия "
    "όνομα الاسم שם नाम 姓名 氏名 名前 이름 adres adress dirección direccion indirizzo endereço "
    "osoite адрес 地址 住所 주소 ciudad città cidade plaats woonplaats miasto město город 城市";

/// Keys that are also the names of people or places.
constexpr std::string_view proper_names = "price long lon born last given street mobile nino ville";

const std::vector<std::pair<std::string_view, role>>& all_keys() {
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
std::string spaced_words(std::string_view name) {
    std::string words = " ";
    for (std::size_t i = 0; i < name.size(); ++i) {
        const char c = name[i], before = i > 0 ? name[i - 1] : ' ';
        if ((c >= 'A' && c <= 'Z' && before >= 'a') || is_digit(c) != is_digit(before))
            words += ' ';
        words += is_letter(c) || is_digit(c) || !is_ascii(c) ? c : ' ';
    }
    return ' ' + folded(words) + ' ';
}

} // namespace

role role_of(std::string_view column_name) {
    const std::string letters = squashed(column_name), spaced = spaced_words(column_name);
    const std::vector<std::string_view> words = split(spaced, " ");
    const auto fits = [&](std::string_view key) {
        if (key.starts_with('=')) return letters == key.substr(1);
        return key.starts_with('*') ? letters.find(key.substr(1)) != letters.npos
                                    : letters == key || std::ranges::count(words, key) > 0;
    };
    for (const auto& [key, meaning] : all_keys())
        if (fits(key)) return meaning;
    return role::unknown;
}

bool is_usual_name(std::string_view cell) {
    static const auto names = [] {
        std::unordered_set<std::string> found;
        for (const auto& [key, meaning] : all_keys())
            found.emplace(key.substr(key.find_first_not_of("*=")));
        for (const std::string_view name : split(other_names, " "))
            found.insert(squashed(name));
        for (const std::string_view name : split(proper_names, " "))
            found.erase(std::string(name));
        return found;
    }();
    return names.contains(squashed(cell));
}

bool has_usual_word(std::string_view cell) {
    const std::string words = spaced_words(cell);
    return std::ranges::any_of(split(words, " "), [](std::string_view word) {
        constexpr std::array in_places{"first", "middle", "no", "strasse", "tel"};
        if (!is_usual_name(word) || std::ranges::count(in_places, word) > 0) return false;
        const role meaning = role_of(word);
        return meaning != role::town && meaning != role::region && meaning != role::country &&
               meaning != role::organisation;
    });
}

} // namespace linker
