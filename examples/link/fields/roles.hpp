// What the name of a column suggests.
#pragma once

#include <cstdint>
#include <string_view>

namespace linker {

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

role role_of(std::string_view column_name);

/// Whether a cell is just what columns are often called, such as "Last name" or "ZIP", and not also
/// what people or places are, such as "Price".
bool is_usual_name(std::string_view cell);

/// Whether it has such a word, as "Customer ID" does, other than those found in the names of
/// places and firms.
bool has_usual_word(std::string_view cell);

} // namespace linker
