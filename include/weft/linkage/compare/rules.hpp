// Blocking rules, and what each record has for them.
#pragma once

#include <weft/linkage/base.hpp>
#include <weft/linkage/blocking.hpp>
#include <weft/linkage/records.hpp>

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

namespace weft::linkage::detail {

inline constexpr std::size_t words_per_record = 4;

/// How many numbers a record has for a part.
inline std::size_t choices_of(const key_part& part) {
    return part.kind == key_part::word ? words_per_record : 1;
}

inline std::string label_of(const blocking_rule& rule) {
    std::string label;
    for (const key_part& part : rule)
        label += (label.empty() ? "" : " + ") + part.label();
    return label;
}

/// How many records have each entry.
inline std::vector<u32> entry_counts(const records& all, std::size_t field) {
    std::vector<u32> counts(all.dictionary().entries.size());
    for (const u32 entry : all.entries(field))
        if (entry != no_entry) ++counts[entry];
    return counts;
}

/// For each record in turn, the numbers that stand for a part. `no_entry` matches nothing.
inline std::vector<u32> numbers_for(const records& all, const key_part& part) {
    const std::size_t field = all.schema().index_of(part.field), choices = choices_of(part);
    const field_kind kind = all.schema()[field].kind;
    if ((part.kind == key_part::key && !has_key(kind)) ||
        (part.kind == key_part::word && !has_parts(kind)))
        throw invalid_argument(message("blocking: there is no ", part.label(),
                                       ", which is of the kind ",
                                       field_kind_names.at(static_cast<std::size_t>(kind))));
    const std::vector<entry>& entries = all.dictionary().entries;
    const std::vector<u32> counts = entry_counts(all, field);
    std::vector<u32> word_counts(entries.size()), of_entry(entries.size() * choices, no_entry);
    for (std::size_t e = 0; e < entries.size(); ++e)
        for (const u32 word : entries[e].parts)
            word_counts[word] += counts[e];

    std::unordered_map<std::u32string_view, u32> prefixes;
    for (u32 e = 0; e < entries.size(); ++e) {
        if (counts[e] == 0) continue;
        if (part.kind == key_part::whole) {
            of_entry[e] = e;
        } else if (part.kind == key_part::key) {
            of_entry[e] = entries[e].key != 0 ? entries[e].key : no_entry;
        } else if (part.kind == key_part::prefix) {
            of_entry[e] =
                prefixes
                    .try_emplace(std::u32string_view(entries[e].characters).substr(0, part.length),
                                 e)
                    .first->second;
        } else {
            std::vector<u32> words = entries[e].parts;
            std::erase_if(words, [&](u32 word) { return word_counts[word] < 2; });
            std::sort(words.begin(), words.end(), [&](u32 a, u32 b) {
                return std::pair(word_counts[a], a) < std::pair(word_counts[b], b);
            });
            std::copy_n(words.begin(), std::min(words.size(), choices), &of_entry[e * choices]);
        }
    }

    std::vector<u32> numbers;
    numbers.reserve(all.size() * choices);
    for (const u32 entry : all.entries(field))
        for (std::size_t k = 0; k < choices; ++k)
            numbers.push_back(entry == no_entry ? no_entry : of_entry[entry * choices + k]);
    return numbers;
}

/// Each field, and each pair of the ten that have the most distinct values. Long text, which seldom
/// agrees whole, takes part with its words too.
inline std::vector<blocking_rule> automatic_rules(const records& all) {
    constexpr std::size_t paired_fields = 10;
    const schema& fields = all.schema();
    std::vector<std::pair<std::size_t, std::size_t>> ranked; // values that are not distinct, field
    std::vector<blocking_rule> rules;
    const auto is_long = [&](std::size_t f) {
        return has_parts(fields[f].kind) && fields[f].kind != field_kind::name;
    };
    for (std::size_t f = 0; f < fields.size(); ++f) {
        const std::vector<u32> counts = entry_counts(all, f);
        ranked.emplace_back(std::count(counts.begin(), counts.end(), 0u), f);
        rules.push_back({fields[f].name});
        if (has_parts(fields[f].kind)) rules.push_back({key_part::word_of(fields[f].name)});
        if (fields[f].kind == field_kind::phone || fields[f].kind == field_kind::email)
            rules.push_back({key_part::key_of(fields[f].name)});
    }
    std::sort(ranked.begin(), ranked.end());
    ranked.resize(std::min(ranked.size(), paired_fields));
    const auto part_for = [&](std::size_t f) {
        return is_long(f) ? key_part::word_of(fields[f].name) : key_part(fields[f].name);
    };
    for (std::size_t a = 0; a < ranked.size(); ++a)
        for (std::size_t b = a + 1; b < ranked.size(); ++b)
            rules.push_back({part_for(ranked[a].second), part_for(ranked[b].second)});
    return rules;
}

} // namespace weft::linkage::detail
