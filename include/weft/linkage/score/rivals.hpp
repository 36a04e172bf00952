// The kinds of pairs that agree far more than chance, and yet are no matches.
//
// Neighbours share a town and a postcode, and a family a surname and a home as well. A model that
// knows only matches and strangers takes them for matches, and there are often more of them.
#pragma once

#include <weft/linkage/model.hpp>
#include <weft/linkage/schema.hpp>

#include <algorithm>
#include <cstddef>
#include <string>
#include <utility>
#include <vector>

namespace weft::linkage::detail {

/// Most pairs agree, and the rest spread over the other levels.
inline std::vector<double> first_guess(std::size_t levels) {
    std::vector<double> m(levels, 0.3 / static_cast<double>(levels - 1));
    m.front() = 0.7;
    return m;
}

/// What tells a rival from a match is the fields on which it agrees by chance alone.
inline std::vector<rival> possible_rivals(const schema& fields) {
    using enum field_kind;
    const auto is_personal = [&](std::size_t f) {
        const field_kind kind = fields[f].kind;
        return kind == name || kind == date || kind == text || kind == alias_list;
    };
    const auto is_of_a_home = [&](std::size_t f) {
        const field_kind kind = fields[f].kind;
        return kind == address || kind == phone || kind == email;
    };

    std::vector<rival> rivals;
    const auto add = [&](std::string label, bool by_frequency, auto is_by_chance) {
        rival made{std::move(label), 0, std::vector<std::vector<double>>(fields.size()),
                   by_frequency};
        std::size_t agreeing = 0;
        for (std::size_t f = 0; f < fields.size(); ++f)
            if (!is_by_chance(f)) {
                made.chances[f] = first_guess(fields[f].levels.size() + 1);
                ++agreeing;
            }
        // Agreement on one field is chance, and on all a match.
        const auto is_same = [&](const rival& other) { return other.chances == made.chances; };
        if (agreeing >= 2 && agreeing < fields.size() && rivals.size() < model::max_rivals &&
            std::none_of(rivals.begin(), rivals.end(), is_same))
            rivals.push_back(std::move(made));
    };
    add("neighbours", true, [&](std::size_t f) { return is_personal(f) || is_of_a_home(f); });
    add("housemates", false, is_personal);
    // An email is often made from the names.
    add("namesakes", true,
        [&](std::size_t f) { return fields[f].kind != name && fields[f].kind != email; });
    for (std::size_t shared = 0; shared < fields.size(); ++shared) {
        if (fields[shared].kind != name) continue;
        add("relatives by " + fields[shared].name, false,
            [&](std::size_t f) { return f != shared && is_personal(f); });
        add("namesakes by " + fields[shared].name, true,
            [&](std::size_t f) { return f != shared && fields[f].kind != email; });
    }
    return rivals;
}

} // namespace weft::linkage::detail
