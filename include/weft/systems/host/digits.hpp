// Reading digits of keys, and moving rows: the steps that the passes of the radix sort share.
#pragma once

#include <weft/systems/common/key_rank.hpp>
#include <weft/systems/common/rows.hpp>
#include <weft/systems/host/key_kernels.hpp>
#include <weft/systems/host/splitters.hpp>
#include <weft/systems/host/traffic.hpp>
#include <weft/systems/host/tuning.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <utility>

namespace weft::detail::host_impl {

template <class T>
[[gnu::always_inline]] inline void prefetch(const T* column, std::size_t i) {
    prefetch(reinterpret_cast<std::uintptr_t>(column) + i * sizeof(T));
}

template <class Key>
void find_digits(const key_kernels<Key>& kernels, const Key* keys, std::size_t n, bit_range digit,
                 std::uint32_t* out) {
    kernels.digits(keys, n, digit, out);
}

template <class Key>
void find_digits(const key_kernels<Key>& kernels, const Key* keys, std::size_t n,
                 const classifier<Key>& by, std::uint32_t* out) {
    if (by.sampled != nullptr) return by.sampled->classify(kernels, keys, n, out);
    kernels.digits(keys, n, by.digit, out);
}

/// Calls `visit(i, digit)` for each key in order. Digits are extracted a block ahead, which avx2
/// does on packs, and which leaves the scalar loop nothing to do but count or move. Meanwhile it
/// prefetches `n` rows of `wanted`, from row `ahead` on.
template <class Key, class Digit, class Wanted, class Visit>
[[gnu::always_inline]] inline void for_each_digit(const key_kernels<Key>& kernels, const Key* keys,
                                                  std::size_t n, Digit digit, Wanted wanted,
                                                  std::size_t ahead, Visit visit) {
    constexpr std::size_t block = tuning::digit_block_rows, round = 8;
    alignas(64) std::uint32_t digits[block];
    for (std::size_t base = 0; base < n; base += block) {
        const std::size_t count = std::min(block, n - base);
        find_digits(kernels, keys + base, count, digit, digits);
        std::size_t i = 0;
        for (; i + round <= count; i += round) {
            prefetch(wanted.keys, ahead + base + i);
            if constexpr (Wanted::has_values) prefetch(wanted.values, ahead + base + i);
            [&]<std::size_t... k>(std::index_sequence<k...>) {
                (visit(base + i + k, digits[i + k]), ...);
            }(std::make_index_sequence<round>{});
        }
        for (; i < count; ++i)
            visit(base + i, digits[i]);
    }
}

template <class Key, class Value>
void copy_rows(const key_kernels<Key>& kernels, rows<Key, Value> from, std::size_t n,
               rows<Key, Value> to, stores mode) {
    if (from.keys == to.keys) return;
    kernels.copy(from.keys, n * sizeof(Key), to.keys, mode);
    if constexpr (rows<Key, Value>::has_values)
        kernels.copy(from.values, n * sizeof(Value), to.values, mode);
}

} // namespace weft::detail::host_impl
