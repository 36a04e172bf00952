// One bit for each element of a tile: which to keep, or where runs end.
#pragma once

#include <weft/core/divide_up.hpp>
#include <weft/systems/host/traffic.hpp>
#include <weft/systems/host/tuning.hpp>

#include <bit>
#include <cstddef>
#include <cstdint>

namespace weft::detail::host_impl {

/// Bit `i % 64` of word `i / 64` belongs to element `i`. Kernels that mark `n` elements leave the
/// rest of the last word clear.
using mark_word = std::uint64_t;
inline constexpr std::size_t mark_bits = 64;

struct tile_marks {
    mark_word words[tuning::max_tile_size / mark_bits];
    std::size_t count;
};

inline bool is_marked(const mark_word* marks, std::size_t i) {
    return (marks[i / mark_bits] >> (i % mark_bits) & 1) != 0;
}

/// Sets the bit that follows `n` marked elements.
inline void append_mark(mark_word* marks, std::size_t n) {
    mark_word& word = marks[n / mark_bits];
    word = (n % mark_bits == 0 ? 0 : word) | mark_word{1} << (n % mark_bits);
}

/// The position after the last mark, or 0 if there is none.
inline std::size_t after_last_mark(const mark_word* marks, std::size_t n) {
    for (std::size_t w = divide_up(n, mark_bits); w-- > 0;)
        if (marks[w] != 0)
            return w * mark_bits + static_cast<std::size_t>(std::bit_width(marks[w]));
    return 0;
}

/// Prefetches the share of `ahead` that goes with the word of marks from element `base` on.
[[gnu::always_inline]] inline void fetch_with_word(const lookahead& ahead, std::size_t base) {
    for (std::size_t k = 0; k < mark_bits; k += lookahead::round)
        ahead.fetch(base + k);
}

/// The word of marks from element `base` on, without those from `n` on.
inline mark_word marks_below(std::size_t n, const mark_word* marks, std::size_t base) {
    const mark_word word = marks[base / mark_bits];
    return n - base < mark_bits ? word & ((mark_word{1} << (n - base)) - 1) : word;
}

/// Calls `visit(k)` for each bit `k` that is set, in order.
template <class Visit>
[[gnu::always_inline]] inline void for_each_bit(mark_word word, Visit visit) {
    for (; word != 0; word &= word - 1)
        visit(static_cast<std::size_t>(std::countr_zero(word)));
}

/// Calls `visit(i)` for each marked `i` below `n`, in order.
template <class Visit>
[[gnu::always_inline]] inline void for_each_mark(const mark_word* marks, std::size_t n, Visit visit,
                                                 const lookahead* ahead = nullptr) {
    for (std::size_t base = 0; base < n; base += mark_bits) {
        if (ahead != nullptr) fetch_with_word(*ahead, base);
        for_each_bit(marks_below(n, marks, base),
                     [&](std::size_t k) __attribute__((always_inline)) { visit(base + k); });
    }
}

} // namespace weft::detail::host_impl
