// Records for the tests of linkage.
#pragma once

#include "../../examples/common/linkage_kernels.hpp"
#include "support/conformance.hpp"
#include "support/data.hpp"

#include <weft/linkage/accuracy.hpp>
#include <weft/linkage/resolve.hpp>
#include <weft/linkage/strings.hpp>

#include <algorithm>
#include <cstddef>
#include <random>
#include <string>
#include <vector>

namespace test {

namespace linkage = weft::linkage;
using linkage::field_kind;
using linkage::level;
using cells = std::vector<std::string>;

inline bool mentions(const std::vector<std::string>& warnings, const std::string& text) {
    return std::any_of(warnings.begin(), warnings.end(),
                       [&](const std::string& each) { return each.find(text) != each.npos; });
}

inline std::string made_up_word(u32 seed) {
    std::mt19937 random(seed);
    std::string letters(7, ' ');
    for (char& letter : letters)
        letter = static_cast<char>('a' + random() % 26);
    return letters;
}

inline linkage::schema one_field(field_kind kind, const std::vector<level>& levels) {
    return linkage::schema_builder().field("x", kind, levels).build();
}

/// Each entity has two records. Field f of the second is copied with the chance `copied[f]`, and
/// otherwise drawn afresh from `values[f]` equally likely ones.
struct twins {
    linkage::schema fields;
    linkage::table rows;

    twins(std::size_t entities, const std::vector<u64>& values, const std::vector<double>& copied)
        : fields(schema_of(values.size())) {
        std::mt19937_64 random(7);
        for (std::size_t f = 0; f < values.size(); ++f) {
            cells& column = rows[fields[f].name];
            for (std::size_t e = 0; e < entities; ++e) {
                const std::string first = std::to_string(random() % values[f]);
                column.push_back(first);
                column.push_back(static_cast<double>(random() % 1000) < 1000 * copied[f]
                                     ? first
                                     : std::to_string(random() % values[f]));
            }
        }
    }

    static linkage::schema schema_of(std::size_t count) {
        linkage::schema_builder builder;
        for (std::size_t f = 0; f < count; ++f)
            builder.field({"f" + std::to_string(f), field_kind::id, {level::equal()}, false});
        return builder.build();
    }
};

} // namespace test
