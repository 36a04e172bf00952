// How the quicksort chooses a pivot, or finds that it needs none. A word is `key ^ flip`.
#pragma once

#include <weft/systems/avx2/pack.hpp>
#include <weft/systems/avx2/shuffle.hpp>
#include <weft/systems/avx2/sort/words.hpp>
#include <weft/systems/host/tuning.hpp>

#include <algorithm>
#include <bit>
#include <cstddef>
#include <optional>
#include <type_traits>
#include <utility>

namespace weft::detail::avx2_impl::key_sort {

/// A word above `a` and up to `b`, near their middle.
template <class Word>
Word word_between(Word a, Word b) {
    using bits = std::make_unsigned_t<Word>;
    return b - static_cast<Word>((static_cast<bits>(b) - static_cast<bits>(a)) / 2);
}

template <class Vector>
WEFT_AVX2_STEP Vector median(Vector a, Vector b, Vector c) {
    return greater(lesser(a, b), lesser(greater(a, b), c));
}

/// Each lane's median of three samples, or of three such medians if `depth` is 2, and so on.
template <class Word>
WEFT_AVX2 vec<Word> sample_medians(const stored<Word>* keys, std::size_t n, Word flip, int depth) {
    const std::size_t third = n / 3;
    if (depth > 1)
        return median(sample_medians<Word>(keys, third, flip, depth - 1),
                      sample_medians<Word>(keys + third, third, flip, depth - 1),
                      sample_medians<Word>(keys + 2 * third, third, flip, depth - 1));
    keys += (third - register_keys<Word>) / 2;
    return median(load_vector<Word>(keys) ^ flip, load_vector<Word>(keys + third) ^ flip,
                  load_vector<Word>(keys + 2 * third) ^ flip);
}

/// Two words from near the middle of the lanes' order, the lesser first.
template <class Word>
WEFT_AVX2_STEP std::pair<Word, Word> middle_pair(vec<Word> x) {
    // The middle two of four are the greater of two minima and the lesser of two maxima.
    if constexpr (sizeof(Word) == 4) {
        const vec<Word> y = pick_eight<Word, 1, 0, 3, 2, 5, 4, 7, 6>(x, x), low = lesser(x, y),
                        high = greater(x, y);
        const vec<Word> a = greater(low, pick_eight<Word, 2, 3, 0, 1, 6, 7, 4, 5>(low, low)),
                        b = lesser(high, pick_eight<Word, 2, 3, 0, 1, 6, 7, 4, 5>(high, high));
        const vec<Word> c = lesser(a, b), d = greater(a, b);
        const Word e = std::max<Word>(c[0], c[4]), f = std::min<Word>(d[0], d[4]);
        return {std::min(e, f), std::max(e, f)};
    } else {
        const Word e = std::max(std::min<Word>(x[0], x[1]), std::min<Word>(x[2], x[3])),
                   f = std::min(std::max<Word>(x[0], x[1]), std::max<Word>(x[2], x[3]));
        return {std::min(e, f), std::max(e, f)};
    }
}

/// The position of a key other than `key`, or `n`. The keys fill a register at least.
template <class Word>
WEFT_AVX2 std::size_t find_other(const stored<Word>* keys, std::size_t n, Word key) {
    constexpr std::size_t lanes = register_keys<Word>;
    std::size_t i = 0;
    for (; i + 4 * lanes <= n; i += 4 * lanes) {
        fetch_ahead(keys + i);
        fetch_ahead(keys + i + 2 * lanes);
        const __m256i differing =
            raw((load_vector<Word>(keys + i) ^ key) | (load_vector<Word>(keys + i + lanes) ^ key) |
                (load_vector<Word>(keys + i + 2 * lanes) ^ key) |
                (load_vector<Word>(keys + i + 3 * lanes) ^ key));
        if (_mm256_testz_si256(differing, differing) == 0) break;
    }
    for (; i < n; i += lanes) {
        const std::size_t first = std::min(i, n - lanes);
        if (const unsigned others = signs_of<Word>(load_vector<Word>(keys + first) != key))
            return first + static_cast<std::size_t>(std::countr_zero(others));
    }
    return n;
}

/// This seldom reads more than two keys if they differ. It does not try less than a register.
template <class Word>
WEFT_AVX2 bool proves_all_equal(const stored<Word>* keys, std::size_t n) {
    if (n < register_keys<Word>) return false;
    const Word key = read_word<Word>(keys);
    return key == read_word<Word>(keys + n - 1) && find_other<Word>(keys, n, key) == n;
}

/// A pivot near the median, which some of the words lie below. There is none if all are equal.
template <class Word>
WEFT_AVX2_STEP std::optional<Word> choose_pivot(const stored<Word>* keys, std::size_t n,
                                                Word flip) {
    int depth = 1;
    for (const std::size_t bytes : tuning::more_samples_bytes)
        depth += n >= bytes / sizeof(Word);
    const auto [low, high] = middle_pair<Word>(sample_medians<Word>(keys, n, flip, depth));
    if (low != high) return word_between(low, high);

    // The median is a frequent key. Any other key shows a side of it that is not empty.
    const std::size_t other = find_other<Word>(keys, n, low ^ flip);
    if (other == n) return std::nullopt;
    return (read_word<Word>(keys + other) ^ flip) < low ? low : low + 1;
}

} // namespace weft::detail::avx2_impl::key_sort
