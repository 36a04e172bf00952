// Distinct values on the host, with all that a comparison needs to know about each.
#pragma once

#include <weft/linkage/base.hpp>
#include <weft/linkage/host_work.hpp>
#include <weft/linkage/packed_strings.hpp>
#include <weft/linkage/ranks/meeting.hpp>
#include <weft/linkage/text/numbering.hpp>
#include <weft/linkage/text/unicode.hpp>
#include <weft/linkage/tuning.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace weft::linkage::detail {

inline constexpr i64 no_number = INT64_MIN;

/// A value before it has a place in a dictionary.
struct value {
    std::u32string characters;
    bool (*separates)(char32_t) =
        nullptr;       ///< Its parts, which are words or aliases, if it has any.
    std::string key{}; ///< What similar values share, such as their sound.
    std::array<i64, 3> numbers{no_number, 0, 0};
    char family = 0; ///< Only values of one family can be equal.
};

/// Values, some of which may be equal, as a structure of arrays.
struct value_list {
    packed_strings spellings; ///< The family, and then the characters in UTF-8.
    packed_strings parts, keys;
    bulk<std::size_t> first_parts{0};
    bulk<std::array<i64, 3>> numbers;

    /// `read(0)` to `read(n - 1)`, in several lists.
    static std::vector<value_list> chunks_of(std::size_t n,
                                             const std::function<value(std::size_t)>& read) {
        return chunking{n, tuning::values_per_chunk}.collect<value_list>(
            [&](value_list& own, std::size_t i) { own.push_back(read(i)); });
    }

    static value_list joined(std::span<const value_list> lists) {
        const auto each = [&](auto member) {
            return [=](std::size_t k) -> auto& { return lists[k].*member; };
        };
        const std::size_t n = lists.size();
        return {packed_strings::joined(n, each(&value_list::spellings)),
                packed_strings::joined(n, each(&value_list::parts)),
                packed_strings::joined(n, each(&value_list::keys)),
                chained_offsets<std::size_t>(n, each(&value_list::first_parts)),
                concatenated<std::array<i64, 3>>(n, each(&value_list::numbers))};
    }

    std::size_t size() const { return spellings.size(); }

private:
    void push_back(const value& added) {
        std::string spelling(1, added.family);
        const auto add_run = [&](std::u32string_view run) {
            const std::size_t start = spelling.size();
            append_encoded(spelling, run);
            return std::string_view(spelling).substr(start);
        };
        std::u32string_view rest = added.characters;
        while (added.separates != nullptr && !rest.empty()) {
            const auto size = static_cast<std::size_t>(std::ranges::find_if(rest, added.separates) -
                                                       rest.begin());
            if (size > 0) parts.push_back(add_run(rest.substr(0, size)));
            add_run(rest.substr(size, 1));
            rest.remove_prefix(std::min(size + 1, rest.size()));
        }
        add_run(rest);
        spellings.push_back(spelling);
        first_parts.push_back(parts.size());
        keys.push_back(added.key);
        numbers.push_back(added.numbers);
    }
};

/// Each member has something for each *entry*.
struct dictionary {
    packed_strings characters;
    bulk<u32> first_parts{0};
    bulk<u32> parts;   ///< Entries; those of one entry in ascending order, each once.
    bulk<u32> keys;    ///< 0 for none.
    bulk<i64> numbers; ///< Three for each.
    /// What all ranks call it. Keys too are the same on all, but parts are this rank's entries.
    shared_numbers shared;

    dictionary() = default;

    /// Entry e is `values[chosen[e]]`. The distinct parts follow as entries of their own. The
    /// values of each field start at `fields`.
    dictionary(const value_list& values, std::span<const u32> chosen,
               std::span<const std::size_t> fields = {}, const communicator& ranks = {}) {
        const auto word = [&](std::size_t i) { return values.parts[i]; };
        const numbering words(values.parts.size(), word);
        const std::size_t wholes = chosen.size(), count = wholes + words.firsts.size();
        const auto key = [&](std::size_t e) { return e < wholes ? values.keys[chosen[e]] : ""; };
        numbering equal_keys(count, key);
        keys = std::move(equal_keys.of_item);

        const auto place_in = [](const auto& firsts, std::size_t i) {
            return static_cast<u32>(std::ranges::upper_bound(firsts, i) - firsts.begin() - 1);
        };
        const auto field_of = [&](std::size_t e) {
            return place_in(fields, e < wholes ? chosen[e] : values.size());
        };
        shared = {ranks, wholes, [&](std::size_t e) { return values.spellings[chosen[e]]; },
                  field_of};
        shared.append({ranks, words.firsts.size(),
                       [&](std::size_t k) { return word(words.firsts[k]); },
                       [&](std::size_t k) {
                           return place_in(fields, place_in(values.first_parts, words.firsts[k]));
                       },
                       shared.end()});
        const shared_numbers shared_keys(
            ranks, equal_keys.firsts.size(),
            [&](std::size_t k) { return key(equal_keys.firsts[k]); },
            [&](std::size_t k) { return field_of(equal_keys.firsts[k]); });
        numbers.resize(3 * count);

        const auto chunks =
            chunking{count}.collect<dictionary>([&](dictionary& own, std::size_t e) {
                if (e < wholes) {
                    const u32 i = chosen[e];
                    for (std::size_t k = values.first_parts[i]; k < values.first_parts[i + 1]; ++k)
                        own.parts.push_back(static_cast<u32>(wholes + words.of_item[k]));
                    own.add_entry(values.spellings[i].substr(1));
                } else {
                    own.add_entry(values.parts[words.firsts[e - wholes]]);
                }
                keys[e] = key(e).empty() ? 0 : shared_keys(keys[e]) + 1;
                std::ranges::copy(e < wholes ? values.numbers[chosen[e]] : value{}.numbers,
                                  &numbers[3 * e]);
            });
        const auto each = [&](auto member) {
            return [&chunks, member](std::size_t k) -> auto& { return chunks[k].*member; };
        };
        characters = packed_strings::joined(chunks.size(), each(&dictionary::characters));
        first_parts = chained_offsets<u32>(chunks.size(), each(&dictionary::first_parts));
        parts = concatenated<u32>(chunks.size(), each(&dictionary::parts));
    }

    std::size_t size() const { return characters.size(); }

    std::span<const u32> parts_of(u32 entry) const {
        return {parts.data() + first_parts[entry], parts.data() + first_parts[entry + 1]};
    }

private:
    /// It gets the parts that no entry has yet.
    void add_entry(std::string_view text) {
        const auto own = parts.begin() + first_parts.back();
        std::sort(own, parts.end());
        parts.erase(std::unique(own, parts.end()), parts.end());
        first_parts.push_back(static_cast<u32>(parts.size()));
        characters.push_back(text);
    }
};

} // namespace weft::linkage::detail
