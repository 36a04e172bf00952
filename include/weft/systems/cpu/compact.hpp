#pragma once

#include <weft/core/iterator_traits.hpp>
#include <weft/systems/cpu/driver.hpp>
#include <weft/systems/host/loops.hpp>
#include <weft/systems/host/marks.hpp>
#include <weft/systems/host/schedule.hpp>

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>

namespace weft::detail::cpu_impl {

/// The word whose bits are these bytes, each 0 or 1. One product gathers eight in its top byte.
inline mark_word bits_from(const std::uint8_t (&bytes)[mark_bits]) {
    constexpr std::uint64_t gather =
        std::endian::native == std::endian::little ? 0x0102040810204080 : 0x8040201008040201;
    mark_word word = 0;
    for (std::size_t k = 0; k < mark_bits; k += 8) {
        std::uint64_t eight = 0;
        std::memcpy(&eight, bytes + k, 8);
        word |= eight * gather >> 56 << k;
    }
    return word;
}

/// Marks the elements that satisfy `pred`, and returns how many do. No branch depends on the data,
/// and the compiler can vectorise the loop that fills the bytes.
template <class Pred, class In>
WEFT_SCALAR_KERNEL std::size_t mark_tile(on<cpu>, In first, std::size_t n, Pred pred,
                                         mark_word* marks, lookahead ahead = {}) {
    std::size_t count = 0;
    for (std::size_t base = 0; base < n; base += mark_bits) {
        fetch_with_word(ahead, base);
        std::uint8_t holds[mark_bits];
        const auto test = [&](std::size_t size) __attribute__((always_inline)) {
            for (std::size_t k = 0; k < size; ++k) {
                const value_of<In>& element = at(first, base + k);
                holds[k] = static_cast<bool>(pred(element));
            }
        };
        if (n - base >= mark_bits) {
            test(mark_bits); // at -O2, g++ vectorises only a loop of known length
        } else {
            std::ranges::fill(holds, 0);
            test(n - base);
        }
        const mark_word word = bits_from(holds);
        marks[base / mark_bits] = word;
        count += static_cast<std::size_t>(std::popcount(word));
    }
    return count;
}

template <class In, class Out>
WEFT_SCALAR_KERNEL void compact_tile(on<cpu>, In first, std::size_t n, const mark_word* marks,
                                     Out out, traffic bus) {
    std::size_t kept = 0;
    const auto keep = [&](std::size_t i) {
        at(out, kept++) = static_cast<value_of<Out>>(at(first, i));
    };
    for_each_mark(marks, n, keep, &bus.ahead);
}

} // namespace weft::detail::cpu_impl
