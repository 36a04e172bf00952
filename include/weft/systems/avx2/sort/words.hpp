// Keys as the quicksort sees them: signed words of 32 or 64 bits, a register at a time.
#pragma once

#include <weft/systems/avx2/driver.hpp>
#include <weft/systems/avx2/pack.hpp>
#include <weft/systems/common/rows.hpp>
#include <weft/systems/host/tuning.hpp>

#include <cstddef>
#include <cstdint>
#include <cstring>

/// For a step whose registers would otherwise pass through memory.
#define WEFT_AVX2_STEP __attribute__((always_inline)) WEFT_AVX2

namespace weft::detail::avx2_impl::key_sort {

/// The keys in a register.
template <class Word>
inline constexpr std::size_t register_keys = 32 / sizeof(Word);

/// A key in memory, where it has any type of that width.
template <class Word>
using stored = opaque_of<Word>;

template <class Word>
Word read_word(const stored<Word>* key) {
    Word word;
    std::memcpy(&word, key, sizeof word);
    return word;
}

/// Prefetches a line some way past `key`, or before it, into L1. The line need not exist.
[[gnu::always_inline]] inline void fetch_ahead(const void* key, bool is_forward = true) {
    constexpr std::uintptr_t ahead = tuning::keys_ahead_bytes;
    const auto here = reinterpret_cast<std::uintptr_t>(key);
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    __builtin_prefetch(reinterpret_cast<const void*>(is_forward ? here + ahead : here - ahead));
}

/// The two ranges may overlap.
template <class Key>
void move_keys(const Key* from, std::size_t n, Key* to) {
    if (from != to) std::memmove(to, from, n * sizeof(Key));
}

WEFT_AVX2_STEP vec<std::int32_t> each_lane(std::int32_t x) {
    return as<std::int32_t>(_mm256_set1_epi32(x));
}
WEFT_AVX2_STEP vec<std::int64_t> each_lane(std::int64_t x) {
    return as<std::int64_t>(_mm256_set1_epi64x(x));
}

template <class Vector>
WEFT_AVX2_STEP Vector lesser(Vector a, Vector b) {
    return a < b ? a : b;
}
template <class Vector>
WEFT_AVX2_STEP Vector greater(Vector a, Vector b) {
    return a < b ? b : a;
}

/// A bit for each negative lane, such as those in which a comparison holds.
template <class Word>
WEFT_AVX2_STEP unsigned signs_of(vec<Word> x) {
    if constexpr (sizeof(Word) == 4)
        return static_cast<unsigned>(_mm256_movemask_ps(_mm256_castsi256_ps(raw(x))));
    else
        return static_cast<unsigned>(_mm256_movemask_pd(_mm256_castsi256_pd(raw(x))));
}

/// All ones in the lanes that hold one of `n` keys, if the register starts at key `first`.
template <class Word>
WEFT_AVX2_STEP __m256i lanes_within(std::size_t first, std::size_t n) {
    constexpr int halves = sizeof(Word) / 4;
    return _mm256_cmpgt_epi32(_mm256_set1_epi32(static_cast<int>(n) * halves),
                              _mm256_add_epi32(_mm256_set1_epi32(static_cast<int>(first) * halves),
                                               _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7)));
}

/// The other lanes get `padding`, and their memory is not touched.
template <class Word>
WEFT_AVX2_STEP vec<Word> load_lanes(const stored<Word>* from, __m256i wanted, Word padding) {
    return as<Word>(_mm256_maskload_epi32(reinterpret_cast<const int*>(from), wanted) |
                    (raw(each_lane(padding)) & ~wanted));
}

} // namespace weft::detail::avx2_impl::key_sort
