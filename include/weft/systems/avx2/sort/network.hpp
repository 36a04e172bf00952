// Sorting networks on registers, which finish the quicksort's smallest pieces.
//
// The registers are the rows of a matrix, which is sorted column by column: most comparisons are
// then between whole rows, and need no shuffle. Batcher's odd-even network sorts each column,
// bitonic merges join neighbouring columns, and a transposition puts the keys in memory's order.
//
// AVX2 has no minimum of 64-bit integers. But positive doubles are ordered as their bits are, so
// 64-bit keys are moved into the range of those, and compared as doubles.
#pragma once

#include <weft/systems/avx2/pack.hpp>
#include <weft/systems/avx2/shuffle.hpp>
#include <weft/systems/avx2/sort/words.hpp>
#include <weft/systems/host/tuning.hpp>

#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

namespace weft::detail::avx2_impl::key_sort {

/// Pairs of rows, to be compared in this order.
struct comparators {
    std::size_t count = 0;
    std::uint8_t low[64]{}, high[64]{};

    constexpr void add(std::size_t a, std::size_t b) {
        low[count] = static_cast<std::uint8_t>(a);
        high[count++] = static_cast<std::uint8_t>(b);
    }
};

/// Sorts any column.
template <std::size_t Rows>
inline constexpr comparators odd_even_sort = [] {
    comparators all;
    for (std::size_t run = 1; run < Rows; run *= 2)
        for (std::size_t gap = run; gap > 0; gap /= 2)
            for (std::size_t a = gap % run; a + gap < Rows; ++a)
                if ((a - gap % run) / gap % 2 == 0 && a / (2 * run) == (a + gap) / (2 * run))
                    all.add(a, a + gap);
    return all;
}();

/// Sorts a bitonic column, of a power of two rows or three times as many.
template <std::size_t Rows>
inline constexpr comparators bitonic_merge = [] {
    comparators all;
    std::size_t run = Rows;
    for (; run % 2 == 0; run /= 2)
        for (std::size_t a = 0; a < Rows; ++a)
            if (a % run < run / 2) all.add(a, a + run / 2);
    for (std::size_t a = 0; run == 3 && a < Rows; a += 3) {
        all.add(a, a + 2);
        all.add(a, a + 1);
        all.add(a + 1, a + 2);
    }
    return all;
}();

/// What a network does to two rows.
template <class Word>
struct row_pair;

template <>
struct row_pair<std::int32_t> {
    using row = vec<std::int32_t>;

    static WEFT_AVX2_STEP void order(row& a, row& b) {
        const row least = lesser(a, b);
        b = greater(a, b);
        a = least;
    }

    /// Interleaves the rows, within each half of the registers.
    static WEFT_AVX2_STEP void zip(row& a, row& b) {
        const __m256i x = raw(a), y = raw(b);
        a = as<std::int32_t>(_mm256_unpacklo_epi32(x, y));
        b = as<std::int32_t>(_mm256_unpackhi_epi32(x, y));
    }

    /// Reverses each group of so many lanes.
    template <int Group>
    static WEFT_AVX2_STEP row mirror(row x) {
        constexpr int m = Group - 1;
        return pick_eight < std::int32_t, m, 1 ^ m, 2 ^ m, 3 ^ m, 4 ^ m, 5 ^ m, 6 ^ m,
               7 ^ m > (x, x);
    }

    /// The first half of each group from `a`, and the second from `b`.
    template <int Group>
    static WEFT_AVX2_STEP row halves(row a, row b) {
        return as<std::int32_t>(_mm256_blend_epi32(raw(a), raw(b),
                                                   Group == 2   ? 0xaa
                                                   : Group == 4 ? 0xcc
                                                                : 0xf0));
    }

    /// Sorts each bitonic group of so many lanes, in both rows.
    template <int Group>
    static WEFT_AVX2_STEP void merge_lanes(row& a, row& b) {
        if constexpr (Group == 4) {
            zip(a, b);
            order(a, b);
            zip(a, b);
        } else {
            const row even = pick_eight<std::int32_t, 0, 2, 8, 10, 4, 6, 12, 14>(a, b);
            b = pick_eight<std::int32_t, 1, 3, 9, 11, 5, 7, 13, 15>(a, b);
            a = even;
        }
        order(a, b);
        zip(a, b);
    }
};

template <>
struct row_pair<std::int64_t> {
    using row = vec<double>;

    static WEFT_AVX2_STEP void order(row& a, row& b) {
        const row least = _mm256_min_pd(a, b);
        b = _mm256_max_pd(a, b);
        a = least;
    }

    static WEFT_AVX2_STEP void zip(row& a, row& b) {
        const __m256i x = raw(a), y = raw(b);
        a = as<double>(_mm256_unpacklo_epi64(x, y));
        b = as<double>(_mm256_unpackhi_epi64(x, y));
    }

    template <int Group>
    static WEFT_AVX2_STEP row mirror(row x) {
        constexpr int m = Group - 1;
        return pick_four < double, m, 1 ^ m, 2 ^ m, 3 ^ m > (x, x);
    }

    template <int Group>
    static WEFT_AVX2_STEP row halves(row a, row b) {
        return _mm256_blend_pd(a, b, Group == 2 ? 0xa : 0xc);
    }

    template <int Group>
    static WEFT_AVX2_STEP void merge_lanes(row& a, row& b) {
        zip(a, b);
        order(a, b);
        zip(a, b);
    }
};

/// Turns keys into what the networks compare, and back.
template <class Word>
struct network_code {
    using row = typename row_pair<Word>::row;
    using bits = std::make_unsigned_t<Word>;
    using lane = std::conditional_t<sizeof(Word) == 4, Word, double>;

    /// Subnormal doubles are avoided, since a thread may be set to read them as zero.
    static constexpr std::uint64_t least_double = std::uint64_t{1} << 52,
                                   most_double = (std::uint64_t{0x7ff} << 52) - 1;

    /// Whether words from `least` to `most` all have a code.
    static bool covers(Word least, Word most) {
        return sizeof(Word) == 4 ||
               static_cast<bits>(most) - static_cast<bits>(least) <= most_double - least_double;
    }

    WEFT_AVX2_STEP row encode(vec<Word> keys) const {
        return as<lane>(raw(as<bits>(raw(keys ^ flip)) + shift()));
    }
    WEFT_AVX2_STEP vec<Word> decode(row x) const {
        return as<Word>(raw(as<bits>(raw(x)) - shift())) ^ flip;
    }
    WEFT_AVX2_STEP bits shift() const {
        return sizeof(Word) == 4 ? 0 : static_cast<bits>(least_double - static_cast<bits>(least));
    }

    /// The key that has the last code.
    WEFT_AVX2_STEP Word padding() const {
        return static_cast<Word>((sizeof(Word) == 4 ? INT32_MAX : most_double) - shift()) ^ flip;
    }

    Word flip, least;
};

/// There is a network for each multiple of this many rows.
inline constexpr std::size_t row_step = 4;

template <class Word, std::size_t Rows>
class network {
    using pair = row_pair<Word>;
    using row = typename pair::row;

    static constexpr std::size_t lanes = register_keys<Word>, half = lanes / 2;

public:
    /// Writes the codes of `n` keys to `sorted`, or has a larger network do that.
    static WEFT_AVX2_STEP void sort_or_pass_on(const stored<Word>* keys, std::size_t n,
                                               network_code<Word> code, row* sorted) {
        if constexpr (Rows < tuning::network_rows) {
            if (n > Rows * lanes)
                return network<Word, Rows + row_step>::sort_or_pass_on(keys, n, code, sorted);
        }
        sort(keys, n, code, sorted);
    }

private:
    [[gnu::noinline]] static WEFT_AVX2 void sort(const stored<Word>* keys, std::size_t n,
                                                 network_code<Word> code, row* sorted) {
        constexpr std::make_index_sequence<Rows / 2> pairs;
        row x[Rows];
        load(x, keys, n, code, std::make_index_sequence<Rows>{});
        compare<odd_even_sort<Rows>>(x, std::make_index_sequence<odd_even_sort<Rows>.count>{});
        merge_columns<2>(x, pairs);
        merge_columns<4>(x, pairs);
        if constexpr (lanes == 8) merge_columns<8>(x, pairs);
        transpose(x, sorted, pairs);
    }

    /// Only the rows that the next smaller network lacks can need padding.
    template <std::size_t... r>
    static WEFT_AVX2_STEP void load(row* x, const stored<Word>* keys, std::size_t n,
                                    network_code<Word> code, std::index_sequence<r...>) {
        ((x[r] =
              code.encode(r + row_step < Rows
                              ? load_vector<Word>(keys + r * lanes)
                              : load_lanes<Word>(keys + r * lanes, lanes_within<Word>(r * lanes, n),
                                                 code.padding()))),
         ...);
    }

    template <const comparators& All, std::size_t... k>
    static WEFT_AVX2_STEP void compare(row* x, std::index_sequence<k...>) {
        (pair::order(x[All.low[k]], x[All.high[k]]), ...);
    }

    /// Merges the two sorted halves of each group of so many columns.
    template <int Group, std::size_t... r>
    static WEFT_AVX2_STEP void merge_columns(row* x, std::index_sequence<r...>) {
        (merge_across<Group>(x[r], x[Rows - 1 - r]), ...);
        compare<bitonic_merge<Rows>>(x, std::make_index_sequence<bitonic_merge<Rows>.count>{});
    }

    /// The steps of a merge that compare different columns, for a row and its mirror image.
    template <int Group>
    static WEFT_AVX2_STEP void merge_across(row& a, row& b) {
        row least = a, most = pair::template mirror<Group>(b);
        pair::order(least, most);
        a = pair::template halves<Group>(least, most);
        b = pair::template mirror<Group>(pair::template halves<Group>(most, least));
        if constexpr (Group > 2) pair::template merge_lanes<Group / 2>(a, b);
    }

    template <std::size_t... r>
    static WEFT_AVX2_STEP void transpose(row* x, row* sorted, std::index_sequence<r...>) {
        if constexpr (half == 4) (pair::zip(x[r / 2 * 4 + r % 2], x[r / 2 * 4 + r % 2 + 2]), ...);
        (pair::zip(x[2 * r], x[2 * r + 1]), ...);
        (join<0x20>(sorted[r], x[holder(2 * r)], x[holder(2 * r + 1)]), ...);
        (join<0x31>(sorted[Rows / 2 + r], x[holder(2 * r)], x[holder(2 * r + 1)]), ...);
    }

    /// The row whose low half has the `k`-th 16 bytes of the result, once the rows are zipped.
    static constexpr std::size_t holder(std::size_t k) {
        return k % (Rows / half) * half + k / (Rows / half);
    }

    template <int Halves>
    static WEFT_AVX2_STEP void join(row& to, row a, row b) {
        to = as<typename network_code<Word>::lane>(
            _mm256_permute2x128_si256(raw(a), raw(b), Halves));
    }
};

template <class Word>
inline constexpr std::size_t network_keys = tuning::network_rows * register_keys<Word>;

/// Sorts up to `network_keys` keys, which `code` covers, into `home`. That may be `keys`.
template <class Word>
WEFT_AVX2 void sort_by_network(const stored<Word>* keys, std::size_t n, network_code<Word> code,
                               stored<Word>* home) {
    constexpr std::size_t lanes = register_keys<Word>;
    typename row_pair<Word>::row sorted[tuning::network_rows];
    network<Word, row_step>::sort_or_pass_on(keys, n, code, sorted);

    const std::size_t last = (n - 1) / lanes;
    for (std::size_t r = 0; r < last; ++r)
        store_vector<Word>(home + r * lanes, code.decode(sorted[r]));
    _mm256_maskstore_epi32(reinterpret_cast<int*>(home + last * lanes),
                           lanes_within<Word>(last * lanes, n), raw(code.decode(sorted[last])));
}

} // namespace weft::detail::avx2_impl::key_sort
