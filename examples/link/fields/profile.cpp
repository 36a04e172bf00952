#include "profile.hpp"

#include "../input/dates.hpp"
#include "../input/numbers.hpp"
#include "../words.hpp"

#include <weft/linkage/records/unicode.hpp>

#include <tbb/parallel_sort.h>

#include <algorithm>
#include <charconv>
#include <functional>
#include <optional>
#include <string>

namespace linker {
namespace {

using weft::linkage::field_kind;

bool has_any(std::string_view text, std::string_view characters) {
    return text.find_first_of(characters) != text.npos;
}

std::size_t words_in(std::string_view value) {
    return static_cast<std::size_t>(std::ranges::count_if(
        split(value, " \n"), [](std::string_view word) { return !word.empty(); }));
}

bool is_email(std::string_view value) {
    return value.find('@', 1) != value.npos;
}

bool is_dialled(std::string_view value) {
    const auto digits = std::ranges::count_if(value, is_digit);
    return digits >= 7 && digits <= 15 &&
           value.find_first_not_of("0123456789+-()./ ") == value.npos;
}

bool is_coordinate(std::string_view value) {
    const std::string place = standard_coordinate(value);
    return std::ranges::count(place, '.') == 2 && has_any(place, ",; ") &&
           place.find_first_not_of("0123456789+-.,; ") == place.npos;
}

bool has_fraction(std::string_view value) {
    return has_any(value, ".,") && is_written_number(value);
}

bool is_code(std::string_view value) {
    return std::ranges::any_of(value, is_digit) && words_in(value) <= 3;
}

bool starts_with_house_number(std::string_view value) {
    return is_digit(value[0]) && words_in(value) >= 3;
}

/// Some values of a column, evenly spread.
struct sample {
    std::vector<std::string_view> values;

    template <class Measure>
    double mean(Measure measure) const {
        double total = 0;
        for (const std::string_view value : values)
            total += static_cast<double>(measure(value));
        return total / static_cast<double>(std::max<std::size_t>(values.size(), 1));
    }

    double mean_length() const { return mean(std::mem_fn(&std::string_view::size)); }

    /// Real data has its share of mistakes.
    bool mostly(bool (*holds)(std::string_view)) const {
        std::size_t failing = 0;
        for (const std::string_view value : values)
            if (!holds(value) && 10 * ++failing >= 3 * values.size()) return false;
        return !values.empty();
    }
};

/// Nothing, unless the name suggests a kind that the values bear out.
std::optional<field_kind> kind_by_role(role suggested, const sample& some) {
    const auto provided = [](bool holds, field_kind kind) {
        return holds ? std::optional(kind) : std::nullopt;
    };
    const bool is_words = !some.mostly(is_written_number);
    switch (suggested) {
    case role::given_name:
    case role::family_name:
    case role::middle_name:
        return provided(is_words, field_kind::name);
    case role::name:
    case role::organisation:
        // The words of a full name come in any order, and some are left out.
        return provided(is_words, some.mean(words_in) < 1.5 ? field_kind::name : field_kind::text);
    case role::aliases:
        return provided(is_words, field_kind::alias_list);
    case role::street:
        return provided(is_words, field_kind::address);
    case role::birth_place:
    case role::sex:
    case role::house_number:
    case role::town:
    case role::region:
    case role::country:
        return field_kind::category;
    case role::postcode:
    case role::code:
        return field_kind::id;
    case role::phone:
    case role::fax:
        return provided(some.mostly([](std::string_view value) {
            return std::ranges::count_if(value, is_digit) >= 5;
        }),
                        field_kind::phone);
    case role::plate:
        return field_kind::licence_plate;
    case role::latitude:
    case role::longitude:
    case role::amount:
        return provided(!is_words, field_kind::number);
    case role::birth:
    case role::date:
        return provided(some.mostly(is_written_date) || some.mean([](std::string_view value) {
            return value.size() == 5 && is_written_number(value);
        }) > 0.3,
                        field_kind::date);
    default:
        return {};
    }
}

field_kind kind_of(role suggested, const sample& some, std::size_t distinct) {
    const bool is_dates = some.mostly(is_written_date);
    if (is_dates && some.mean(has_time_of_day) > 0.3) return field_kind::timestamp;
    if (some.mostly(is_email)) return field_kind::email;
    if (some.mostly(is_coordinate)) return field_kind::coordinate;
    if (const auto kind = kind_by_role(suggested, some)) return *kind;

    if (is_dates) return field_kind::date;
    if (some.mostly(is_dialled) &&
        some.mean([](std::string_view value) { return has_any(value, "+( "); }) > 0.3)
        return field_kind::phone;
    if (some.mostly(is_written_number) && some.mean(has_fraction) > 0.3) return field_kind::number;
    if (some.mostly(starts_with_house_number)) return field_kind::address;
    if (some.mostly(is_code))
        return some.mean_length() >= 5 ? field_kind::id : field_kind::category;
    if (distinct <= 50 && 2 * distinct < some.values.size()) return field_kind::category;
    return some.mean(words_in) >= 1.8 ? field_kind::text : field_kind::name;
}

/// Whether whole numbers count the rows, as they stand or shuffled.
class counter_test {
public:
    void add(std::string_view value) {
        std::uint64_t number = 0;
        const auto read = std::from_chars(value.data(), value.data() + value.size(), number);
        is_whole_ = is_whole_ && read.ptr == value.data() + value.size();
        rises_ = rises_ && number >= largest_;
        smallest_ = std::min(smallest_, number);
        largest_ = std::max(largest_, number);
    }

    bool holds(std::size_t rows) const {
        return is_whole_ && rows > 0 && (largest_ - smallest_) / (rises_ ? 100 : 2) < rows;
    }

private:
    bool is_whole_ = true, rises_ = true;
    std::uint64_t smallest_ = UINT64_MAX, largest_ = 0;
};

} // namespace

profile::profile(const sheet& from, std::size_t column)
    : role(role_of(from.names[column])), rows(from.size()) {
    constexpr std::size_t sampled = 2000;
    std::vector<std::uint32_t> filled_rows;
    counter_test counter;
    const auto value_at = [&](std::size_t row) {
        return without_zero_fraction(from.columns[column][row]);
    };
    for (std::size_t row = 0; row < rows; ++row) {
        const std::string_view value = value_at(row);
        if (is_missing(value)) continue;
        filled_rows.push_back(static_cast<std::uint32_t>(row));
        values.push_back(std::hash<std::string>{}(folded(value)));
        digest += values.back() * (2 * row + 1);
        counter.add(value);
        is_prose = is_prose || value.size() > weft::linkage::max_string_length;
    }
    filled = values.size();
    tbb::parallel_sort(values);
    values.erase(std::unique(values.begin(), values.end()), values.end());
    values.shrink_to_fit();
    numbers_rows = values.size() == rows && counter.holds(rows);

    sample some;
    for (std::size_t k = 0; k < filled; k += filled / sampled + 1)
        some.values.push_back(value_at(filled_rows[k]));
    is_prose = is_prose || some.mean_length() > longest_identifier;
    kind = kind_of(role, some, values.size());
}

double profile::overlap(const profile& other) const {
    if (other.values.size() < values.size()) return other.overlap(*this);
    const auto shared = std::ranges::count_if(values, [&](std::uint64_t value) {
        return std::ranges::binary_search(other.values, value);
    });
    return static_cast<double>(shared) /
           static_cast<double>(std::max<std::size_t>(values.size(), 1));
}

} // namespace linker
