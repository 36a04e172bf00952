// Inputs for tests, and buffers that notice a write outside them.
#pragma once

#include "references.hpp"

#include <weft/weft.hpp>

#include <gtest/gtest.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <random>
#include <span>
#include <type_traits>
#include <vector>

namespace test {

using u8 = std::uint8_t;
using u16 = std::uint16_t;
using u32 = std::uint32_t;
using u64 = std::uint64_t;
using i8 = std::int8_t;
using i16 = std::int16_t;
using i32 = std::int32_t;
using i64 = std::int64_t;

/// Many tiles on every system, and a multiple of none.
inline constexpr std::size_t many = 300'007;

/// The least sizes, the host's limits for plain loops, and those around each power of two that can
/// be a pack or a tile.
inline std::vector<std::size_t> edge_sizes() {
    std::vector<std::size_t> sizes{0, 1, 2, 3, 24, 25, 48, 49, many};
    for (std::size_t t = 8; t <= 32768; t *= 2)
        sizes.insert(sizes.end(), {t - 1, t, t + 1});
    return sizes;
}

/// Seeded, so that a failure repeats.
template <class T>
std::vector<T> random_bits(std::size_t n, u64 seed) {
    constexpr std::size_t each = weft::detail::divide_up(sizeof(T), 8);
    const std::vector<u64> words = random_words(n * each, seed);
    std::vector<T> values(n);
    for (std::size_t i = 0; i < n; ++i)
        std::memcpy(static_cast<void*>(&values[i]), &words[i * each], sizeof(T));
    return values;
}

/// Whole numbers below `limit`.
template <class T>
std::vector<T> random_below(std::size_t n, u64 limit, u64 seed) {
    const std::vector<u64> words = random_words(n, seed);
    std::vector<T> values(n);
    for (std::size_t i = 0; i < n; ++i)
        values[i] = static_cast<T>(words[i] % limit);
    return values;
}

/// Keys in runs of `average` length. A key comes back in later runs.
template <class T>
std::vector<T> random_runs(std::size_t n, u64 average, u64 seed) {
    std::mt19937_64 random(seed);
    std::vector<T> keys(n);
    u64 run = 0;
    for (T& key : keys)
        key = static_cast<T>((run += random() % average == 0 ? 1 : 0) % 101);
    return keys;
}

/// Compares bits, so that zeros and NaNs are told apart, and names the first difference.
template <class T>
::testing::AssertionResult same(const std::vector<T>& actual, const std::vector<T>& expected) {
    if (actual.size() != expected.size())
        return ::testing::AssertionFailure()
               << actual.size() << " elements, not " << expected.size();
    const void *const a = actual.data(), *const b = expected.data();
    if (actual.empty() || std::memcmp(a, b, actual.size() * sizeof(T)) == 0)
        return ::testing::AssertionSuccess();
    for (std::size_t i = 0; i < actual.size(); ++i)
        // NOLINTNEXTLINE(bugprone-suspicious-memory-comparison)
        if (std::memcmp(&actual[i], &expected[i], sizeof(T)) != 0)
            return ::testing::AssertionFailure()
                   << "element " << i << " of " << actual.size() << " is "
                   << ::testing::PrintToString(actual[i]) << ", not "
                   << ::testing::PrintToString(expected[i]);
    return ::testing::AssertionSuccess();
}

/// Elements on a system, between two margins of noise. With an odd margin they are aligned to
/// nothing larger than themselves.
template <class System, class T>
class fenced {
public:
    /// `size` elements of noise.
    explicit fenced(std::size_t size, std::size_t margin = 33)
        : margin_(margin), size_(size), image_(random_bits<T>(size + 2 * margin, 99)),
          memory_(image_) {}

    explicit fenced(const std::vector<T>& elements, std::size_t margin = 33)
        : fenced(elements.size(), margin) {
        weft::copy(elements, view());
    }

    weft::pointer<System, T> view() { return memory_.subspan(margin_, size_); }
    auto begin() { return view().begin(); }
    auto end() { return view().end(); }

    /// Whether the elements begin with `expected`, and all other memory is the noise it was.
    ::testing::AssertionResult holds(const std::vector<T>& expected) const {
        std::vector<T> whole = image_;
        weft::copy(image_, whole); // libc++ has left out the padding of the last element
        weft::copy(expected, std::span(whole).subspan(margin_, expected.size()));
        return same(weft::to_vector(memory_), whole) << " (counting a margin of " << margin_ << ")";
    }

private:
    std::size_t margin_, size_;
    std::vector<T> image_;
    weft::allocation<System, T> memory_;
};

/// A value that is no number, of any size.
template <std::size_t Bytes>
struct blob {
    u8 bytes[Bytes];
};

} // namespace test
