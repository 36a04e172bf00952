// A dictionary on a system, as a structure of arrays.
//
// Characters are numbered densely, and a string is stored in blocks of 32 as *bit planes*: plane k
// holds bit k of each character. The positions that equal a given character then take a few logic
// operations, with no table and no branch. Block e is the first of entry e.
//
// A long string also has its *occurrences*: a word for each character, which holds its number above
// its position. They are sorted, and end with `no_entry`.
#pragma once

#include <weft/dispatch/host_threads.hpp>
#include <weft/linkage/base.hpp>
#include <weft/linkage/host_work.hpp>
#include <weft/linkage/resident.hpp>
#include <weft/linkage/text/dictionary.hpp>
#include <weft/linkage/tuning.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

namespace weft::linkage::detail {

/// Every block has room for this many planes, and they stay in registers.
inline constexpr u32 near_planes = 8;

/// Positions have 16 bits. One more keeps different characters further apart than any positions.
inline constexpr u32 position_bits = 17;

template <class System>
struct table_view {
    /// Bit k of the first is set if a string has a character whose number, modulo 32, is k. The
    /// second is a Bloom filter of the later occurrences of those numbers.
    input<System> letters, repeats;
    input<System> lengths, planes, second_blocks, first_parts, parts, keys;
    input<System, i64> numbers;                   ///< Three for each entry.
    input<System> first_occurrences, occurrences; ///< Both are empty if no string has any.
    u32 plane_count = 0;

    /// What a measure of strings longer than a block keeps between blocks, for each pair of a
    /// batch.
    pointer<System, u32> scratch;
    u32 scratch_words = 0;
};

/// The characters of a dictionary, numbered in their order.
class alphabet {
public:
    u32 size = 0;

    /// Also fills in the length of each entry.
    alphabet(const dictionary& values, std::span<u32> lengths) {
        using marks = std::vector<std::uint8_t>;
        const auto seen = chunking{values.size()}.collect<marks>([&](marks& own, std::size_t e) {
            u32 length = 0;
            for (std::string_view rest = values.characters[e]; !rest.empty(); ++length) {
                const char32_t character = take_character(rest);
                if (character >= own.size()) own.resize(character + 1);
                own[character] = 1;
            }
            lengths[e] = length;
        });
        for (const marks& own : seen) {
            symbols_.resize(std::max(symbols_.size(), own.size()));
            for (std::size_t character = 0; character < own.size(); ++character)
                symbols_[character] |= own[character];
        }
        for (u32& symbol : symbols_)
            size += std::exchange(symbol, size);
    }

    u32 take_symbol(std::string_view& text) const { return symbols_[take_character(text)]; }

private:
    std::vector<u32> symbols_; // by character
};

/// The dictionary must outlive it.
template <class System>
class value_table {
public:
    explicit value_table(const dictionary& values)
        : first_parts_(values.first_parts), parts_(values.parts), keys_(values.keys),
          numbers_(values.numbers) {
        bulk<u32> lengths(values.size()), second_blocks(values.size());
        const alphabet symbols(values, lengths);
        std::size_t blocks = values.size(), most_blocks = 1;
        for (std::size_t e = 0; e < values.size(); ++e) {
            const std::size_t own_blocks = divide_up(std::max(lengths[e], 1u), 32);
            second_blocks[e] = static_cast<u32>(blocks);
            blocks += own_blocks - 1;
            most_blocks = std::max(most_blocks, own_blocks);
        }
        plane_count_ = static_cast<u32>(std::bit_width(std::max(symbols.size, 1u) - 1));
        scratch_words_ = most_blocks > 1 ? 3 * static_cast<u32>(most_blocks) : 0;

        const std::size_t stride = std::max(plane_count_, near_planes);
        if (blocks * stride > INT32_MAX)
            throw invalid_argument(message("the distinct strings fill ", blocks,
                                           " blocks of 32 characters, and the limit is ",
                                           INT32_MAX / stride));
        bulk<u32> planes(blocks * stride), letters(values.size()), repeats(values.size());
        weft::detail::on_host_threads(values.size(), [&, this](std::size_t e) {
            std::string_view rest = values.characters[e];
            letter_bag bag;
            fill_block(rest, symbols, bag, {&planes[e * stride], stride});
            for (std::size_t block = second_blocks[e]; !rest.empty(); ++block)
                fill_block(rest, symbols, bag, {&planes[block * stride], stride});
            letters[e] = bag.letters;
            repeats[e] = bag.repeats;
        });

        list_occurrences(values, lengths, symbols);
        lengths_ = column(std::move(lengths));
        letters_ = column(std::move(letters));
        repeats_ = column(std::move(repeats));
        planes_ = column(std::move(planes));
        second_blocks_ = column(std::move(second_blocks));
    }

    /// For each pair of a batch.
    u32 scratch_words() const { return scratch_words_; }

    table_view<System> view(pointer<System, u32> scratch) const {
        return {letters_,     repeats_,     lengths_, planes_,       second_blocks_,
                first_parts_, parts_,       keys_,    numbers_,      first_occurrences_,
                occurrences_, plane_count_, scratch,  scratch_words_};
    }

private:
    using column = resident<System>;

    struct letter_bag {
        u32 letters = 0, repeats = 0;
        std::array<std::uint8_t, 32> counts{};

        void add(u32 symbol) {
            // Steps of 11 keep the second to fourth occurrences of ten digits apart.
            const u32 earlier = counts[symbol % 32]++;
            letters |= 1u << symbol % 32;
            repeats |= static_cast<u32>(earlier != 0) << (symbol + 11 * earlier) % 32;
        }
    };

    /// Takes up to 32 characters off the text. A product gathers one bit of each of eight bytes.
    void fill_block(std::string_view& rest, const alphabet& symbols, letter_bag& bag,
                    std::span<u32> planes) const {
        std::ranges::fill(planes, 0);
        for (u32 first = 0; first < 32 && !rest.empty(); first += 8) {
            u64 bytes[3] = {}; // Unicode has 21 bits
            for (u32 i = 0; i < 8 && !rest.empty(); ++i) {
                const u32 symbol = symbols.take_symbol(rest);
                bag.add(symbol);
                for (u32 k = 0; k < 3; ++k)
                    bytes[k] |= u64{symbol >> 8 * k & 255} << 8 * i;
            }
            for (u32 k = 0; k < plane_count_; ++k)
                planes[k] |=
                    static_cast<u32>(
                        (bytes[k / 8] >> k % 8 & 0x0101010101010101u) * 0x0102040810204080u >> 56)
                    << first;
        }
    }

    /// It lists none if their characters or their places do not fit in a word.
    void list_occurrences(const dictionary& values, std::span<const u32> lengths,
                          const alphabet& symbols) {
        std::size_t total = 0;
        for (const u32 length : lengths)
            total += length > tuning::long_string ? length + 1 : 0;
        if (total == 0 || total > INT32_MAX || symbols.size > no_entry >> position_bits) return;

        bulk<u32> firsts(values.size(), 0), occurrences(total, no_entry);
        for (std::size_t e = 1; e < values.size(); ++e)
            firsts[e] =
                firsts[e - 1] + (lengths[e - 1] > tuning::long_string ? lengths[e - 1] + 1 : 0);
        weft::detail::on_host_threads(values.size(), [&](std::size_t e) {
            if (lengths[e] <= tuning::long_string) return;
            const std::span own(&occurrences[firsts[e]], lengths[e]);
            std::string_view rest = values.characters[e];
            for (u32 i = 0; i < own.size(); ++i)
                own[i] = symbols.take_symbol(rest) << position_bits | i;
            std::sort(own.begin(), own.end());
        });
        first_occurrences_ = column(std::move(firsts));
        occurrences_ = column(std::move(occurrences));
    }

    column lengths_, letters_, repeats_, planes_, second_blocks_, first_parts_, parts_, keys_;
    column first_occurrences_, occurrences_;
    resident<System, i64> numbers_;
    u32 plane_count_ = 0, scratch_words_ = 0;
};

} // namespace weft::linkage::detail
