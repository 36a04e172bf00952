// A dictionary on a system, as a structure of arrays.
//
// Characters are numbered densely, and a string is stored in blocks of 32 as *bit planes*: plane k
// holds bit k of each character. The positions that equal a given character then take a few logic
// operations, with no table and no branch. Block e is the first of entry e.
#pragma once

#include <weft/linkage/base.hpp>
#include <weft/linkage/records/dictionary.hpp>

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <unordered_map>
#include <vector>

namespace weft::linkage::detail {

/// Every block has room for this many planes, and they stay in registers.
inline constexpr u32 near_planes = 8;

template <class System>
struct table_view {
    input<System> lengths, letters, planes, second_blocks, first_parts, parts, keys;
    input<System, i64> numbers; ///< Three for each entry.
    u32 plane_count = 0;

    /// What a measure of strings longer than a block keeps between blocks, for each pair of a
    /// batch.
    pointer<System, u32> scratch;
    u32 scratch_words = 0;
};

template <class System>
class value_table {
public:
    explicit value_table(const dictionary& values) {
        const std::vector<entry>& entries = values.entries;
        std::unordered_map<char32_t, u32> symbols;
        std::vector<u32> lengths, second_blocks, first_parts{0}, parts, keys;
        std::vector<i64> numbers;
        std::size_t blocks = entries.size(), most_blocks = 1;
        for (const entry& each : entries) {
            for (const char32_t character : each.characters)
                symbols.try_emplace(character, static_cast<u32>(symbols.size()));
            const std::size_t own_blocks =
                std::max<std::size_t>((each.characters.size() + 31) / 32, 1);
            lengths.push_back(static_cast<u32>(each.characters.size()));
            second_blocks.push_back(static_cast<u32>(blocks));
            blocks += own_blocks - 1;
            most_blocks = std::max(most_blocks, own_blocks);
            parts.insert(parts.end(), each.parts.begin(), each.parts.end());
            first_parts.push_back(static_cast<u32>(parts.size()));
            keys.push_back(each.key);
            numbers.insert(numbers.end(), each.numbers.begin(), each.numbers.end());
        }
        plane_count_ =
            static_cast<u32>(std::bit_width(std::max<std::size_t>(symbols.size(), 1) - 1));
        scratch_words_ = most_blocks > 1 ? 3 * static_cast<u32>(most_blocks) : 0;

        const std::size_t stride = std::max(plane_count_, near_planes);
        if (blocks * stride > INT32_MAX || parts.size() > INT32_MAX)
            throw invalid_argument(message("the distinct strings fill ", blocks,
                                           " blocks of 32 characters, and the limit is ",
                                           INT32_MAX / stride));
        std::vector<u32> planes(blocks * stride), letters(entries.size());
        for (std::size_t e = 0; e < entries.size(); ++e)
            for (std::size_t i = 0; i < lengths[e]; ++i) {
                const std::size_t block = i < 32 ? e : second_blocks[e] + i / 32 - 1;
                const u32 symbol = symbols[entries[e].characters[i]];
                letters[e] |= 1u << symbol % 32;
                for (u32 k = 0; k < plane_count_; ++k)
                    planes[block * stride + k] |= (symbol >> k & 1) << i % 32;
            }

        lengths_ = column(lengths);
        letters_ = column(letters);
        planes_ = column(planes);
        second_blocks_ = column(second_blocks);
        first_parts_ = column(first_parts);
        parts_ = column(parts);
        keys_ = column(keys);
        numbers_ = allocation<System, i64>(numbers);
    }

    /// For each pair of a batch.
    u32 scratch_words() const { return scratch_words_; }

    table_view<System> view(pointer<System, u32> scratch) const {
        return {lengths_, letters_, planes_,      second_blocks_, first_parts_,  parts_,
                keys_,    numbers_, plane_count_, scratch,        scratch_words_};
    }

private:
    using column = allocation<System, u32>;

    column lengths_, letters_, planes_, second_blocks_, first_parts_, parts_, keys_;
    allocation<System, i64> numbers_;
    u32 plane_count_ = 0, scratch_words_ = 0;
};

} // namespace weft::linkage::detail
