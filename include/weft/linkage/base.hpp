// The names that all of linkage uses.
#pragma once

#include <weft/core/allocation.hpp>
#include <weft/core/divide_up.hpp>
#include <weft/core/error.hpp>
#include <weft/core/pointer.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <string_view>

namespace weft::linkage {

/// Two records by their numbers. Those of each table follow those of the one before.
struct record_pair {
    std::uint32_t left = 0;
    std::uint32_t right = 0;

    bool operator==(const record_pair&) const = default;
};

/// Told how much of a step is done: at its start, as it goes, and at its end. It may throw to stop.
using progress =
    std::function<void(std::string_view step, std::uint64_t done, std::uint64_t total)>;

namespace detail {

using u32 = std::uint32_t;
using u64 = std::uint64_t;
using i32 = std::int32_t;
using i64 = std::int64_t;
using weft::detail::divide_up;
using weft::detail::message;

template <class System, class T = u32>
using input = pointer<System, const T>;

/// The entry of a cell that holds nothing.
inline constexpr u32 no_entry = 0xffffffff;

inline record_pair in_order(record_pair pair) {
    return {std::min(pair.left, pair.right), std::max(pair.left, pair.right)};
}

/// For a list of the two records of each pair in turn: that of place `k`, which is of this pair.
inline u32 end_of(record_pair pair, std::size_t k) {
    return k % 2 == 0 ? pair.left : pair.right;
}

inline void report(const progress& listener, std::string_view step, u64 done, u64 total) {
    if (listener) listener(step, done, total);
}

/// A pair as one word, which sorts by the left record and then by the right.
inline std::uint64_t word_of(record_pair pair) {
    return std::uint64_t{pair.left} << 32 | pair.right;
}

} // namespace detail
} // namespace weft::linkage
