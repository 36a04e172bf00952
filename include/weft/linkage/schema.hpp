// The fields that records are compared on.
#pragma once

#include <weft/linkage/base.hpp>
#include <weft/linkage/fields/kinds.hpp>
#include <weft/linkage/level.hpp>
#include <weft/linkage/spelling.hpp>
#include <weft/linkage/text/unicode.hpp>

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace weft::linkage {

struct field {
    std::string name;
    field_kind kind = field_kind::text;
    /// From the closest agreement down. Level `levels.size()` is for pairs that pass no test.
    std::vector<level> levels = default_levels(kind);
    /// Whether agreeing on a rare value counts for more. It needs `equal` as the first level.
    bool by_frequency = true;
    /// Of day and month, for dates that do not show theirs.
    date_order order = date_order::day_first;
    /// Whether a value that is far too common, such as a form's default, counts as missing.
    bool finds_stand_ins = true;

    bool operator==(const field&) const = default;
};

/// The level of a pair in which either value is missing.
inline constexpr unsigned missing_level = 15;

inline std::string level_label(const field& of, std::size_t level) {
    return level < of.levels.size() ? of.levels[level].label()
           : level == missing_level ? "missing"
                                    : "different";
}

class schema {
public:
    static constexpr std::size_t max_levels = 14, max_fields = 256;

    /// Throws, naming the field, if there are none, a name repeats or a level makes no sense.
    explicit schema(std::vector<field> fields) : fields_(std::move(fields)) {
        if (fields_.empty() || fields_.size() > max_fields)
            throw invalid_argument(detail::message("a schema has from 1 to ", max_fields,
                                                   " fields, not ", fields_.size()));
        for (std::size_t f = 0; f < size(); ++f) {
            try {
                check(f);
            } catch (const invalid_argument& cause) {
                throw invalid_argument(
                    detail::message("field \"", fields_[f].name, "\": ", cause.what()));
            }
        }
    }

    const std::vector<field>& fields() const { return fields_; }
    std::size_t size() const { return fields_.size(); }
    const field& operator[](std::size_t f) const { return fields_.at(f); }

    std::size_t index_of(std::string_view name) const {
        for (std::size_t f = 0; f < size(); ++f)
            if (fields_[f].name == name) return f;
        throw invalid_argument(detail::message("the schema has no field \"", name, "\""));
    }

    bool operator==(const schema&) const = default;

private:
    void check(std::size_t f) const {
        const field& own = fields_[f];
        if (detail::decode(own.name).empty()) throw invalid_argument("it needs a name");
        if (index_of(own.name) != f) throw invalid_argument("the name is repeated");
        if (own.order == date_order::year_first)
            throw invalid_argument("its order is day_first or month_first");
        if (own.levels.empty() || own.levels.size() > max_levels)
            throw invalid_argument(detail::message("it needs from 1 to ", max_levels,
                                                   " levels, not ", own.levels.size()));
        for (const level& each : own.levels)
            if (const char* const problem = problem_with(own, each))
                throw invalid_argument(detail::message("level \"", each.label(), "\" ", problem));
    }

    const char* problem_with(const field& own, const level& each) const {
        if (!(each.amount >= 0 && each.amount <= 1e12)) return "is not from 0 to 10^12";
        switch (each.test) {
        case level::overlaps:
        case level::has_cosine:
        case level::is_abbreviated:
        case level::has_other_numbers:
        case level::has_similar_part:
            if (!detail::is(own.kind, detail::has_parts)) return "needs a kind that has words";
            [[fallthrough]];
        case level::is_similar:
            return each.amount <= 1 ? nullptr : "is above 1";
        case level::has_same_key:
            return detail::is(own.kind, detail::has_key) ? nullptr : "needs a kind that has a key";
        case level::is_swapped:
            return each.name != own.name && fields_[index_of(each.name)].kind == own.kind
                       ? nullptr
                       : "needs another field of this kind";
        case level::is_within:
            return detail::is(own.kind, detail::quantity)
                       ? nullptr
                       : "needs a date, timestamp, number or coordinate";
        case level::is_within_percent:
            return detail::is(own.kind, detail::has_ratios) && each.amount <= 100
                       ? nullptr
                       : "needs a number, and is at most 100";
        case level::is_custom:
            return detail::decode(each.name).empty() ? "needs a name" : nullptr;
        default:
            return nullptr;
        }
    }

    std::vector<field> fields_;
};

class schema_builder {
public:
    /// A field with its kind's levels. The first two such names are also tried swapped.
    schema_builder& field(std::string name, field_kind kind) {
        if (detail::is(kind, detail::often_swapped)) plain_names_.push_back(fields_.size());
        return field({std::move(name), kind});
    }

    schema_builder& field(std::string name, field_kind kind, std::vector<level> levels) {
        return field({std::move(name), kind, std::move(levels)});
    }

    schema_builder& field(linkage::field whole) {
        fields_.push_back(std::move(whole));
        return *this;
    }

    schema build() const {
        std::vector<linkage::field> fields = fields_;
        for (std::size_t k = 0; k < 2 && plain_names_.size() >= 2; ++k) {
            std::vector<level>& levels = fields[plain_names_[k]].levels;
            const std::string& other = fields[plain_names_[1 - k]].name;
            if (other != fields[plain_names_[k]].name)
                levels.insert(levels.begin() + 2, level::swapped_with(other));
        }
        return schema(std::move(fields));
    }

private:
    std::vector<linkage::field> fields_;
    std::vector<std::size_t> plain_names_;
};

} // namespace weft::linkage
