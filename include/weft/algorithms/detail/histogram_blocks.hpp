// How a thread of the host counts one block of elements into a tally, and the tuning numbers.
#pragma once

#include <weft/lanes/math.hpp>

#include <cstddef>
#include <cstdint>
#include <cstring>

namespace weft::detail {

/// Measured on Zen 3.
namespace histogram_tuning {

/// Loops over a block become vector code, and a byte can count its elements.
inline constexpr std::size_t block = 128;
/// The elements that a thread takes at a time. Fewer are not worth waking one.
inline constexpr std::size_t tile = 16384;
/// About a memory latency's worth of input.
inline constexpr std::size_t bytes_ahead = 2048;
/// With this few bins, comparing a vector of elements with each beats a store for each element.
inline constexpr std::size_t compared_bins = 8;
/// With this few runs in a block, a mispredicted branch for each beats a chain of stores.
inline constexpr std::size_t few_runs = 6;
/// Four copies of this many counters take half of L1.
inline constexpr std::size_t copied_bins = 1024;
/// More counters of 32 bits would leave L2, and bytes do better.
inline constexpr std::size_t word_bins = std::size_t{1} << 17;
/// Private bytes must be cleared and added up. Past this many in all, or for each element, threads
/// share the result instead.
inline constexpr std::size_t private_bytes = std::size_t{1} << 29, bytes_per_element = 8;

} // namespace histogram_tuning

/// Counts those of `n` elements that are at most `last`.
template <class Bin, class Tally>
[[gnu::always_inline]] inline void count_each(const Bin* values, std::size_t n, Bin last,
                                              Tally& tally) {
    Bin kept[histogram_tuning::block];
    std::size_t size = 0;
    for (std::size_t i = 0; i < n; ++i) { // without a branch, which could not be predicted
        kept[size] = values[i];
        size += values[i] <= last ? 1 : 0;
    }
    for (std::size_t i = 0; i < size; ++i)
        tally.add(kept[i], 1, 0);
}

/// Likewise for a whole block, a run of equal elements at a time, or returns false if it has many.
template <class Bin, class Tally>
[[gnu::always_inline]] inline bool count_runs(const Bin* values, Bin last, Tally& tally) {
    using histogram_tuning::block;
    Bin changes = 0;
    for (std::size_t i = 0; i < block / 2; ++i) // the halves overlap by one pair
        changes += static_cast<Bin>(Bin{values[i] != values[i + 1]} +
                                    Bin{values[i + block / 2 - 1] != values[i + block / 2]});
    if (changes >= histogram_tuning::few_runs) return false;
    for (std::uint32_t start = 0, end = 0; start < block; start = end) {
        if (changes == 0) end = block;
        while (end < block && values[end] == values[start])
            ++end;
        if (values[start] <= last) tally.add(values[start], end - start, 0);
    }
    return true;
}

/// Counts two neighbours, from `turn` on. Accesses to memory set the pace, so they share a load.
template <class Bin, class Tally>
[[gnu::always_inline]] inline void count_pair(const Bin* values, std::size_t turn, Tally& tally) {
    if constexpr (sizeof(Bin) == 4) {
        std::uint64_t pair = 0;
        std::memcpy(&pair, values + turn, sizeof pair);
        tally.add(pair & UINT32_MAX, 1, turn);
        tally.add(pair >> 32, 1, turn + 1);
    } else {
        const Bin first = values[turn], second = values[turn + 1];
        tally.add(first, 1, turn);
        tally.add(second, 1, turn + 1);
    }
}

/// Counts the elements of a whole block that are at most `last`.
template <class Bin, class Tally>
[[gnu::always_inline]] inline void count_block(const Bin* values, Bin last, Tally& tally) {
    using histogram_tuning::block;
    // Each round takes from all four quarters, since compilers do not unroll vector loops.
    constexpr std::size_t quarter = block / 4;
    const Bin *const a = values, *const b = a + quarter, *const c = b + quarter,
                     *const d = c + quarter;

    if (sizeof(Bin) <= 4 && last < histogram_tuning::compared_bins) {
        for (Bin bin = 0; bin <= last; ++bin) {
            Bin equal = 0;
            for (std::size_t i = 0; i < quarter; ++i)
                equal += static_cast<Bin>(Bin{a[i] == bin} + Bin{b[i] == bin} + Bin{c[i] == bin} +
                                          Bin{d[i] == bin});
            tally.add(bin, static_cast<std::uint32_t>(equal), 0);
        }
        return;
    }

    if (a[0] == a[7] && c[0] == c[7] && count_runs(values, last, tally)) return;

    Bin high = 0;
    for (std::size_t i = 0; i < quarter; ++i)
        high = weft::max(high, weft::max(weft::max(a[i], b[i]), weft::max(c[i], d[i])));
    if (high > last) return count_each(values, block, last, tally);
    for (const Bin* eight = values; eight != values + block; eight += 8) {
        count_pair(eight, 0, tally);
        count_pair(eight, 2, tally);
        count_pair(eight, 4, tally);
        count_pair(eight, 6, tally);
    }
}

} // namespace weft::detail
