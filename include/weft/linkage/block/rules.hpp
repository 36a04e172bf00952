// Blocking rules, and what each record has for them.
#pragma once

#include <weft/dispatch/host_threads.hpp>
#include <weft/linkage/base.hpp>
#include <weft/linkage/blocking.hpp>
#include <weft/linkage/fields/copies.hpp>
#include <weft/linkage/fields/entry_counts.hpp>
#include <weft/linkage/host_work.hpp>
#include <weft/linkage/ranks/meeting.hpp>
#include <weft/linkage/records.hpp>
#include <weft/linkage/text/numbering.hpp>
#include <weft/linkage/tuning.hpp>

#include <algorithm>
#include <cstddef>
#include <functional>
#include <numeric>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace weft::linkage::detail {

/// How many numbers a record has for a part.
inline std::size_t choices_of(const key_part& part) {
    if (part.kind == key_part::neighbour) return tuning::blocked_neighbours;
    if (part.kind == key_part::end) return 2;
    return part.kind == key_part::word ? tuning::words_per_record : 1;
}

inline std::string label_of(const blocking_rule& rule) {
    std::string label;
    for (const key_part& part : rule)
        label += (label.empty() ? "" : " + ") + part.label();
    return label;
}

/// For each record in turn, its rarest words among those that another record has too.
inline bulk<u32> rarest_words(const dictionary& values, std::span<const u32> entries) {
    bulk<u32> counts = filled(values.size(), 0u),
              chosen = filled(entries.size() * tuning::words_per_record, no_entry);
    entry_counts(entries, {}).for_each([&](u32 entry, u32 records) {
        for (const u32 word : values.parts_of(entry))
            counts[word] += records;
    });
    if (!values.shared.ranks.is_alone()) {
        const bulk<u32> own = selected(counts.size(), [&](std::size_t k) { return counts[k] > 0; }),
                        sums =
                            meeting(values.shared.ranks, own.size(), [&](std::size_t k) {
                                return values.shared(own[k]);
                            }).fold([&](std::size_t k) { return counts[own[k]]; }, std::plus<>{});
        for (std::size_t k = 0; k < own.size(); ++k)
            counts[own[k]] = sums[k];
    }
    const auto rank = [&](u32 word) {
        return std::pair(word == no_entry ? UINT32_MAX : counts[word], values.shared(word));
    };
    weft::detail::on_host_threads(entries.size(), [&](std::size_t r) {
        if (entries[r] == no_entry) return;
        const auto own =
            std::span(chosen).subspan(r * tuning::words_per_record, tuning::words_per_record);
        for (u32 word : values.parts_of(entries[r]))
            if (counts[word] >= 2)
                for (u32& place : own)
                    if (rank(word) < rank(place)) std::swap(word, place);
        std::ranges::transform(own, own.begin(), std::cref(values.shared));
    });
    return chosen;
}

inline bulk<u32> prefixes(const dictionary& values, std::span<const u32> entries, unsigned length) {
    const auto prefix = [&](std::size_t r) {
        const std::string_view whole = entries[r] != no_entry ? values.characters[entries[r]] : "";
        std::string_view rest = whole;
        for (unsigned k = 0; k < length && !rest.empty(); ++k)
            take_character(rest);
        return whole.substr(0, whole.size() - rest.size());
    };
    const numbering own(entries.size(), prefix);
    const shared_numbers shared(values.shared.ranks, own.firsts.size(),
                                [&](std::size_t k) { return prefix(own.firsts[k]); });
    return tabulated<u32>(entries.size(), [&](std::size_t r) { return shared(own.of_item[r]); });
}

/// For each record in turn, hashes of its first and of its last characters.
inline bulk<u32> ends(const dictionary& values, std::span<const u32> entries, unsigned length) {
    bulk<u32> hashes = filled(2 * entries.size(), no_entry);
    weft::detail::on_host_threads(entries.size(), [&](std::size_t r) {
        if (entries[r] == no_entry) return;
        const std::string_view whole = values.characters[entries[r]];
        std::size_t first = 0, last = whole.size();
        const auto is_inside = [&](std::size_t i) {
            return i < whole.size() && (whole[i] & 0xc0) == 0x80;
        };
        for (unsigned k = 0; k < length && last > 0; ++k) {
            while (is_inside(++first)) {
            }
            while (is_inside(--last)) {
            }
        }
        hashes[2 * r] = hash_of(whole.substr(0, first), 1) >> 1;
        hashes[2 * r + 1] = hash_of(whole.substr(last), 2) >> 1;
    });
    return hashes;
}

inline bulk<u32> nearest_texts(const field_frequencies& field) {
    constexpr std::size_t each = tuning::blocked_neighbours;
    bulk<u32> chosen = filled(field.text_of.size() * each, no_entry);
    for (std::size_t r = 0; r < field.text_of.size(); ++r)
        if (field.text_of[r] != no_entry)
            std::copy_n(&field.nearest[field.text_of[r] * each], each, &chosen[r * each]);
    return chosen;
}

inline bulk<u32> numbers_of_part(const records& all, const key_part& part) {
    const std::size_t field = all.schema().index_of(part.field);
    const field_kind kind = all.schema()[field].kind;
    if ((part.kind == key_part::key && !is(kind, has_key)) ||
        (part.kind == key_part::word && !is(kind, has_parts)))
        throw invalid_argument(message("blocking: there is no ", part.label(),
                                       ", which is of the kind ", name_of(kind)));
    if (part.kind == key_part::neighbour && !has_cosines(all.schema()[field]))
        throw invalid_argument(
            message("blocking: there is no ", part.label(), ", which has no level of cosine"));
    if (part.kind == key_part::neighbour) return nearest_texts(all.frequencies(field));
    const dictionary& values = all.dictionary();
    const std::span<const u32> entries = all.entries(field);
    if (part.kind == key_part::end) return ends(values, entries, part.length);
    if (part.kind == key_part::word) return rarest_words(values, entries);
    const bulk<u32> starts =
        part.kind == key_part::prefix ? prefixes(values, entries, part.length) : bulk<u32>();
    return tabulated<u32>(entries.size(), [&](std::size_t r) {
        if (entries[r] == no_entry || part.kind == key_part::whole)
            return values.shared(entries[r]);
        if (part.kind == key_part::prefix) return starts[r];
        return values.keys[entries[r]] != 0 ? values.keys[entries[r]] : no_entry;
    });
}

/// For each of this rank's records in turn, the numbers that stand for a part on all ranks.
/// `no_entry` matches nothing.
inline bulk<u32> numbers_for(const records& all, const key_part& part) {
    bulk<u32> numbers = numbers_of_part(all, part);
    for (const record_pair& copy : all.surplus())
        std::fill_n(&numbers[(copy.right - all.own().first()) * choices_of(part)], choices_of(part),
                    no_entry);
    return numbers;
}

/// Whether some different values of a field have the same key.
inline bool has_shared_keys(const records& all, std::size_t field) {
    const dictionary& values = all.dictionary();
    bulk<u32> own;
    entry_counts(all.entries(field), values.shared).for_each([&](u32 entry, u32) {
        if (values.keys[entry] != 0) own.push_back(values.keys[entry]);
    });
    return meeting(all.ranks(), own.size(), [&](std::size_t k) { return own[k]; }).has_repeats();
}

/// For each of this rank's records, how many have its values in these fields, itself included. It
/// is 1 for a record that has no value in them, or that blocking cannot pair with any of its
/// copies.
inline bulk<u32> copies_of_each(const records& all, std::span<const std::size_t> fields) {
    std::vector<std::span<const u32>> columns;
    for (const std::size_t f : fields)
        columns.push_back(all.entries(f));
    const share& own = all.own();
    copy_groups groups(columns, all.dictionary().shared, own);
    bulk<u32> partners = filled(groups.sizes.size(), all.links_only() ? 0u : 1u);
    for (std::size_t r = 0; r < own.size() && all.links_only(); ++r)
        if (all.may_match(
                {groups.first_records[groups.of_item[r]], static_cast<u32>(own.first() + r)}))
            partners[groups.of_item[r]] = 1;
    if (all.links_only()) partners = groups.over_ranks(std::move(partners), maximum{});
    if (all.surplus_count() > 0) {
        bulk<u32> surplus = filled(groups.sizes.size(), 0u);
        for (const record_pair& copy : all.surplus())
            ++surplus[groups.of_item[copy.right - own.first()]];
        surplus = groups.over_ranks(std::move(surplus), std::plus<>{});
        for (std::size_t group = 0; group < surplus.size(); ++group)
            groups.sizes[group] -= std::min(surplus[group], groups.sizes[group] - 1);
    }
    return tabulated<u32>(own.size(), [&](std::size_t r) {
        return partners[groups.of_item[r]] != 0 ? groups.sizes[groups.of_item[r]] : 1;
    });
}

/// Up to `most` fields, from that with the most distinct values down.
inline std::vector<std::size_t> most_varied(const records& all, std::size_t most) {
    std::vector<std::size_t> fields(all.schema().size());
    std::iota(fields.begin(), fields.end(), 0);
    std::ranges::stable_sort(fields, std::greater{},
                             [&](std::size_t f) { return all.frequencies(f).distinct; });
    fields.resize(std::min(fields.size(), most));
    return fields;
}

/// How many copies on these fields a record has, at the upper quartile, as far as the budget cares.
inline std::size_t usual_copies(const records& all, std::span<const std::size_t> fields) {
    std::vector<u64> records_with(tuning::most_copy_factor + 3);
    for (const u32 copies : copies_of_each(all, fields))
        ++records_with[std::min<std::size_t>(copies, records_with.size() - 1)];
    add_up(all.ranks(), records_with);
    std::size_t copies = 1;
    for (u64 passed = records_with[1]; passed <= all.size() * 3 / 4 && passed < all.size();)
        passed += records_with[++copies];
    return copies;
}

/// What the budget gains for fields that list variants, whose clusters can be very large.
inline u64 pairs_of_variants(const records& all, std::size_t rules) {
    double pairs = 0;
    for (std::size_t f = 0; f < all.schema().size(); ++f) {
        const field_frequencies& own = all.frequencies(f);
        if (own.lists_variants()) pairs = std::max(pairs, own.present * own.mean_crowds[0]);
    }
    return std::min(static_cast<u64>(pairs) * rules, tuning::most_variant_pairs);
}

/// Where few fields vary, a match may have a slip in each. Pairs of names and dates then meet by
/// their ends.
inline void add_rules_for_slips(const schema& fields, std::span<const std::size_t> varied,
                                std::vector<blocking_rule>& rules) {
    std::vector<key_part> parts;
    for (const std::size_t f : varied)
        if (fields[f].kind == field_kind::name || fields[f].kind == field_kind::date)
            parts.push_back(key_part::end_of(fields[f].name, tuning::end_length));
        else if (is(fields[f].kind, is_handle | has_parts))
            return;
    for (std::size_t a = 0; a < std::min(parts.size(), tuning::copy_fields); ++a)
        for (std::size_t b = 0; b < a; ++b)
            rules.push_back({parts[b], parts[a]});
}

/// Each field, and each pair of those that have the most distinct values. Long text, which seldom
/// agrees whole, takes part with its words too.
inline blocking with_automatic_rules(blocking options, const records& all) {
    const schema& fields = all.schema();
    std::vector<blocking_rule>& rules = options.rules;
    for (const field& own : fields.fields()) {
        rules.push_back({own.name});
        if (is(own.kind, has_parts)) rules.push_back({key_part::word_of(own.name)});
        if (has_cosines(own)) rules.push_back({key_part::neighbour_of(own.name)});
        if (is(own.kind, blocks_by_key) && has_shared_keys(all, fields.index_of(own.name)))
            rules.push_back({key_part::key_of(own.name)});
    }
    const auto part_for = [&](std::size_t f) {
        if (!is(fields[f].kind, seldom_equal)) return key_part(fields[f].name);
        return is(fields[f].kind, has_parts) ? key_part::word_of(fields[f].name)
                                             : key_part::key_of(fields[f].name);
    };
    const std::vector<std::size_t> varied = most_varied(all, tuning::paired_fields);
    for (std::size_t a = 0; a < varied.size(); ++a)
        for (std::size_t b = a + 1; b < varied.size(); ++b)
            rules.push_back({part_for(varied[a]), part_for(varied[b])});
    add_rules_for_slips(fields, varied, rules);

    const auto best = std::span(varied).first(std::min(varied.size(), tuning::copy_fields));
    if (options.max_pairs == 0)
        options.max_pairs =
            blocking::default_budget(all.size(), rules.size(), usual_copies(all, best)) +
            pairs_of_variants(all, rules.size());
    return options;
}

} // namespace weft::linkage::detail
