// Short inputs that are in order but for a few keys, which are quicker to move than all are to
// sort.
#pragma once

#include <weft/systems/avx2/pack.hpp>
#include <weft/systems/avx2/sort/words.hpp>
#include <weft/systems/host/tuning.hpp>

#include <algorithm>
#include <bit>
#include <cstddef>

namespace weft::detail::avx2_impl::key_sort {

/// A bit for each key of a register that exceeds the next key.
template <class Word>
WEFT_AVX2_STEP unsigned falls_at(const stored<Word>* keys, Word flip) {
    return signs_of<Word>((load_vector<Word>(keys) ^ flip) > (load_vector<Word>(keys + 1) ^ flip));
}

/// The first key that exceeds the next, or `n`. Those up to `from` are in order.
template <class Word>
WEFT_AVX2_STEP std::size_t find_fall(const stored<Word>* keys, std::size_t from, std::size_t n,
                                     Word flip) {
    for (; from + 1 < n; from += register_keys<Word>) {
        const std::size_t first = std::min(from, n - 1 - register_keys<Word>);
        if (const unsigned falls = falls_at<Word>(keys + first, flip))
            return first + static_cast<std::size_t>(std::countr_zero(falls));
    }
    return n;
}

/// Returns whether moving a few keys has sorted all. Other inputs seldom get past their first keys.
template <class Word>
WEFT_AVX2 bool settle_strays(stored<Word>* keys, std::size_t n, Word flip) {
    constexpr std::size_t lanes = register_keys<Word>, glance = 16;
    if (n <= glance || n > tuning::max_keys_with_strays) return false;
    int early_falls = 0;
    for (std::size_t i = 0; i < glance; i += lanes)
        early_falls += std::popcount(falls_at<Word>(keys + i, flip));
    if (early_falls > 2) return false;

    const auto word = [=](std::size_t i) { return read_word<Word>(keys + i) ^ flip; };
    std::size_t fall = find_fall<Word>(keys, 0, n, flip);
    for (int moves = 0; moves < tuning::max_strays && fall != n; ++moves) {
        // The key before the fall is the stray if the order holds without it.
        const bool is_early = fall == 0 || word(fall - 1) <= word(fall + 1);
        std::size_t place = is_early ? fall : fall + 1;
        const stored<Word> stray = keys[place];
        const Word own = word(place);
        if (is_early)
            for (; place + 1 < n && word(place + 1) < own; ++place)
                keys[place] = keys[place + 1];
        else
            for (; place > 0 && own < word(place - 1); --place)
                keys[place] = keys[place - 1];
        keys[place] = stray;
        fall = find_fall<Word>(keys, fall, n, flip);
    }
    return fall == n;
}

} // namespace weft::detail::avx2_impl::key_sort
