// Records as runs of words that have all that comparing needs, so that any rank can fetch them.
//
// A record's values lie all over its rank's dictionary. Packing them once saves some forty cache
// misses each time that it is fetched, which is about twenty times.
#pragma once

#include <weft/linkage/fields/encoder.hpp>
#include <weft/linkage/fields/frequencies.hpp>
#include <weft/linkage/host_work.hpp>
#include <weft/linkage/ragged.hpp>
#include <weft/linkage/schema.hpp>
#include <weft/linkage/text/dictionary.hpp>
#include <weft/linkage/text/numbering.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstring>
#include <numeric>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

namespace weft::linkage::detail {

/// A packed value is a word of its shared number, a word of its sizes, its key and its numbers if
/// it has any, its characters, and then its parts, which are packed alike.
class packed_value {
public:
    explicit packed_value(const u32* words = nullptr) : words_(words) {}

    /// Calls `put(bytes, count)` for each piece, which is to be padded to whole words.
    template <class Put>
    static void write(const dictionary& from, u32 entry, const Put& put) {
        const u32 name = from.shared(entry);
        put(&name, sizeof name);
        if (entry == no_entry) return;
        const std::string_view text = from.characters[entry];
        const std::span numbers(&from.numbers[3 * std::size_t{entry}], 3);
        const auto parts = static_cast<u32>(from.parts_of(entry).size());
        const u32 sizes = static_cast<u32>(text.size()) << flag_bits |
                          (from.keys[entry] != 0 ? has_key : 0) | (parts != 0 ? has_parts : 0) |
                          (std::ranges::equal(numbers, no_numbers) ? 0 : has_numbers);
        put(&sizes, sizeof sizes);
        if ((sizes & has_key) != 0) put(&from.keys[entry], sizeof(u32));
        if ((sizes & has_numbers) != 0) put(numbers.data(), numbers.size_bytes());
        if ((sizes & has_parts) != 0) put(&parts, sizeof parts);
        put(text.data(), text.size());
        for (const u32 part : from.parts_of(entry))
            write(from, part, put);
    }

    u32 name() const { return words_[0]; }
    u32 key() const { return has(has_key) ? words_[2] : 0; }
    u32 part_count() const { return has(has_parts) ? text_start()[-1] : 0; }

    std::array<i64, 3> numbers() const {
        std::array<i64, 3> found = no_numbers;
        if (has(has_numbers))
            std::memcpy(found.data(), words_ + (has(has_key) ? 3 : 2), sizeof found);
        return found;
    }

    std::string_view characters() const {
        if (name() == no_entry) return {};
        return {reinterpret_cast<const char*>(text_start()), words_[1] >> flag_bits};
    }

    /// Calls `visit(part)` for each, and returns where the value ends.
    template <class Visit>
    const u32* for_each_part(const Visit& visit) const {
        if (name() == no_entry) return words_ + 1;
        const u32* next = text_end();
        for (u32 k = part_count(); k > 0; --k, next = packed_value(next).text_end())
            visit(packed_value(next));
        return next;
    }

private:
    static constexpr u32 has_key = 1, has_numbers = 2, has_parts = 4, flag_bits = 3;
    static constexpr std::array<i64, 3> no_numbers{no_number, 0, 0};

    bool has(u32 flag) const { return name() != no_entry && (words_[1] & flag) != 0; }

    const u32* text_start() const {
        return words_ + 2 + (has(has_key) ? 1 : 0) + (has(has_numbers) ? 6 : 0) +
               (has(has_parts) ? 1 : 0);
    }
    const u32* text_end() const {
        return text_start() + divide_up(characters().size(), sizeof(u32));
    }

    const u32* words_;
};

/// For each of this rank's records: whether it is counted, and for each field its grades, any
/// vector of terms after the size of that, and its value.
inline ragged<u32> pack_records(const schema& fields, const encoded_cells& cells,
                                std::span<const field_frequencies> frequencies,
                                const std::vector<bool>& is_counted) {
    const std::size_t n = is_counted.size();
    const auto write = [&](std::size_t r, const auto& put) {
        const auto put_word = [&](std::size_t word) {
            const auto narrow = static_cast<u32>(word);
            put(&narrow, sizeof narrow);
        };
        put_word(is_counted[r] ? 1 : 0);
        for (std::size_t f = 0; f < fields.size(); ++f) {
            const field_frequencies& own = frequencies[f];
            put(&own.grades[r * own.grades_per_record], own.grades_per_record * sizeof(u32));
            if (!own.text_of.empty()) {
                const auto terms =
                    own.text_of[r] != no_entry ? own.texts[own.text_of[r]] : std::span<const u32>();
                put_word(terms.size());
                put(terms.data(), terms.size_bytes());
            }
            packed_value::write(cells.values, cells.entries[f * n + r], put);
        }
    };
    auto packed = ragged<u32>::with_sizes(n, [&](std::size_t r) {
        std::size_t words = 0;
        write(r, [&](const void*, std::size_t bytes) { words += divide_up(bytes, sizeof(u32)); });
        return words;
    });
    weft::detail::on_host_threads(n, [&](std::size_t r) {
        u32* next = &packed.items[packed.firsts[r]];
        write(r, [&](const void* from, std::size_t bytes) {
            if (bytes == 0) return;
            u32* const end = next + divide_up(bytes, sizeof(u32));
            end[-1] = 0;
            std::memcpy(std::exchange(next, end), from, bytes);
        });
    });
    return packed;
}

/// Some packed records, with a dictionary of their own.
class unpacked_records {
public:
    encoded_cells cells;
    std::vector<field_frequencies> frequencies;
    std::vector<bool> is_counted;

    /// `whole` has the frequencies among all records.
    unpacked_records(const schema& fields, std::span<const field_frequencies> whole,
                     const ragged<u32>& packed) {
        const std::size_t n = packed.size();
        bulk<const u32*> next =
            tabulated<const u32*>(n, [&](std::size_t r) { return packed[r].data() + 1; });
        for (std::size_t r = 0; r < n; ++r)
            is_counted.push_back(packed[r][0] != 0);
        std::vector<bulk<const u32*>> terms(fields.size());
        for (std::size_t f = 0; f < fields.size(); ++f) {
            frequencies.push_back(whole[f].for_window(n));
            terms[f].resize(has_cosines(fields[f]) ? n : 0);
        }
        bulk<packed_value> values(n * fields.size());
        bulk<u32> names(values.size());
        chunking{n, tuning::values_per_chunk}.for_each(
            [&, this](std::size_t, std::size_t r, std::size_t end) {
                for (; r < end; ++r)
                    for (std::size_t f = 0; f < fields.size(); ++f) {
                        const std::size_t width = frequencies[f].grades_per_record;
                        for (std::size_t k = 0; k < width; ++k)
                            frequencies[f].grades[r * width + k] = *next[r]++;
                        if (!terms[f].empty()) {
                            terms[f][r] = next[r];
                            next[r] += 1 + *next[r];
                        }
                        const packed_value value = values[f * n + r] = packed_value(next[r]);
                        names[f * n + r] = value.name();
                        next[r] = value.for_each_part([](packed_value) {});
                    }
            });
        for (std::size_t f = 0; f < fields.size(); ++f)
            if (!terms[f].empty()) take_texts(frequencies[f], terms[f]);
        enter(values, names);
    }

private:
    /// Each record has a text of its own.
    static void take_texts(field_frequencies& into, std::span<const u32* const> terms) {
        into.texts = term_vectors(ragged<u32>::of(
            terms.size(), [&](std::size_t r) { return std::span(terms[r] + 1, terms[r][0]); }));
        into.text_of.resize(terms.size());
        std::iota(into.text_of.begin(), into.text_of.end(), 0);
    }

    /// The distinct values become entries, and then their distinct parts. A missing one is empty.
    void enter(std::span<const packed_value> values, std::span<const u32> names) {
        const numbering wholes =
            numbering::of_keys(names.size(), [&](std::size_t k) { return names[k]; });
        cells.entries = tabulated<u32>(names.size(), [&](std::size_t k) {
            return names[k] != no_entry ? wholes.of_item[k] : no_entry;
        });
        bulk<packed_value> entries = tabulated<packed_value>(
            wholes.firsts.size(), [&](std::size_t k) { return values[wholes.firsts[k]]; });

        dictionary& made = cells.values;
        bulk<packed_value> parts;
        for (const packed_value& each : entries) {
            each.for_each_part([&](packed_value part) { parts.push_back(part); });
            made.first_parts.push_back(static_cast<u32>(parts.size()));
        }
        const numbering words =
            numbering::of_keys(parts.size(), [&](std::size_t k) { return parts[k].name(); });
        made.parts = tabulated<u32>(parts.size(), [&](std::size_t k) {
            return static_cast<u32>(entries.size() + words.of_item[k]);
        });
        for (const u32 k : words.firsts)
            entries.push_back(parts[k]);
        made.first_parts.resize(entries.size() + 1, static_cast<u32>(parts.size()));

        made.characters = packed_strings(ragged<char>::of(
            entries.size(), [&](std::size_t e) { return entries[e].characters(); }));
        made.keys.resize(entries.size());
        made.numbers.resize(3 * entries.size());
        chunking{entries.size()}.for_each([&](std::size_t, std::size_t e, std::size_t end) {
            for (; e < end; ++e) {
                made.keys[e] = entries[e].key();
                std::ranges::copy(entries[e].numbers(), &made.numbers[3 * e]);
                std::sort(made.parts.data() + made.first_parts[e],
                          made.parts.data() + made.first_parts[e + 1]);
            }
        });
    }
};

} // namespace weft::linkage::detail
