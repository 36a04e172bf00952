// Distinct values on the host, with all that a comparison needs to know about each.
#pragma once

#include <weft/linkage/base.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

namespace weft::linkage::detail {

inline constexpr i64 no_number = INT64_MIN;

/// A value before it has a place in a dictionary.
struct value {
    std::u32string characters;
    std::vector<std::u32string> parts{}; ///< Its words, or its aliases.
    std::string key{};                   ///< What similar values share, such as their sound.
    std::array<i64, 3> numbers{no_number, 0, 0};
};

struct entry {
    std::u32string characters;
    std::vector<u32> parts{}; ///< Entries, in ascending order, each once.
    u32 key = 0;              ///< 0 for none.
    std::array<i64, 3> numbers{no_number, 0, 0};
};

class dictionary {
public:
    std::vector<entry> entries;

    /// The entry of a value. Only values of one `family` can be equal.
    u32 find_or_add(char32_t family, const value& added) {
        const auto [found, is_new] = places_.try_emplace(family + added.characters, next_place());
        const u32 place = found->second;
        if (is_new) {
            entries.emplace_back();
            set(place, added);
        }
        return place;
    }

    /// Fills an entry that exists, and that `find_or_add` will never return.
    void set(u32 place, const value& added) {
        entry made{added.characters, {}, 0, added.numbers};
        for (const std::u32string& part : added.parts)
            made.parts.push_back(find_or_add(family_of_parts, {part}));
        std::sort(made.parts.begin(), made.parts.end());
        made.parts.erase(std::unique(made.parts.begin(), made.parts.end()), made.parts.end());
        if (!added.key.empty())
            made.key =
                keys_.try_emplace(added.key, static_cast<u32>(keys_.size() + 1)).first->second;
        entries[place] = std::move(made);
    }

private:
    static constexpr char32_t family_of_parts = U'*';

    u32 next_place() const { return static_cast<u32>(entries.size()); }

    std::unordered_map<std::u32string, u32> places_;
    std::unordered_map<std::string, u32> keys_;
};

} // namespace weft::linkage::detail
