// What weft can know of the memory behind an iterator, and so of what it overlaps.
#pragma once

#include <weft/core/iterator_traits.hpp>
#include <weft/core/leaves.hpp>
#include <weft/core/systems.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <numeric>
#include <type_traits>

namespace weft::detail {

/// Elements in memory, at even distances. Of the source of a `permutation_iterator`, or of an
/// iterator such as a deque's, only the first one's place is known.
struct column {
    enum direction : std::uint8_t { forwards, backwards, unknown };

    std::uintptr_t start; ///< Of the first element.
    std::size_t width;    ///< The bytes of each element.
    direction runs;
    std::size_t stride = width; ///< The bytes from one element to the next.
    std::uintptr_t map = 0;     ///< As in a `walk`.
    bool is_read_only = false;

    /// Whether each element shares bytes with the same element of `other`, and with no other one.
    bool coincides_with(const column& other) const {
        const std::uintptr_t end = start + width, other_end = other.start + other.width;
        return runs == other.runs && stride == other.stride && map == other.map &&
               start < other_end && other.start < end &&
               std::max(end, other_end) - std::min(start, other.start) <= stride;
    }

    /// How many of `n` elements lie before the first that touches `other_n` elements of `other`.
    std::size_t clear_of(std::size_t n, const column& other, std::size_t other_n) const {
        // Two maps may pick different elements of one source.
        if (runs == unknown && other.runs == unknown && map != other.map) return n;
        const stretch own = ascending(n), others = other.ascending(other_n);
        if (own.low >= others.high() || own.high() <= others.low) return n;
        const std::int64_t clear =
            runs == backwards ? own.mirrored().clear_of(others.mirrored()) : own.clear_of(others);
        return clear < own.count ? static_cast<std::size_t>(clear) : n;
    }

private:
    /// The elements whose places are known, in the order of their addresses.
    struct stretch {
        std::int64_t low, width, stride, count;

        std::int64_t high() const { return count > 0 ? low + (count - 1) * stride + width : low; }
        stretch mirrored() const { return {-high(), width, stride, count}; }

        /// The first element that ends after `address`.
        std::int64_t first_past(std::int64_t address) const {
            return address < low + width ? 0 : (address - low - width) / stride + 1;
        }

        /// The two take turns to skip to the other's place. If they can meet at all, they do so
        /// within one period of their strides.
        [[gnu::noinline]] std::int64_t clear_of(const stretch& other) const {
            const std::int64_t unit = std::gcd(stride, other.stride),
                               gap = ((other.low - low) % unit + unit) % unit;
            if (gap >= width && gap + other.width <= unit) return count;
            for (std::int64_t i = 0; i < count;) {
                const std::int64_t own = low + i * stride, k = other.first_past(own),
                                   place = other.low + k * other.stride;
                if (k >= other.count) break;
                if (place < own + width) return i;
                i = first_past(place);
            }
            return count;
        }
    };

    stretch ascending(std::size_t n) const {
        constexpr std::size_t all_memory = std::size_t{1} << 58;
        const std::size_t step = std::max(stride, width);
        std::size_t bytes = 0;
        if (runs == unknown || stride == 0) n = std::min<std::size_t>(n, 1);
        if (__builtin_mul_overflow(n, step, &bytes) || bytes > all_memory) n = all_memory / step;
        const auto number = [](std::size_t x) { return static_cast<std::int64_t>(x); };
        return {number(runs == backwards ? start - (n - 1) * step : start), number(width),
                number(step), number(n)};
    }
};

/// Calls `visit(column)` for each column of an iterator that has one or more elements.
template <class System, class It, class Visit>
void for_each_column(const It& it, const Visit& visit) {
    const auto visit_leaf = [&]<class Leaf>(const walked<Leaf>& own) {
        const walk& way = own.way;
        const auto found = [&]<class T>(T* address, std::ptrdiff_t ahead, bool is_even) {
            const std::uintptr_t start = reinterpret_cast<std::uintptr_t>(address) +
                                         static_cast<std::size_t>(ahead) * sizeof(T) + way.offset;
            const column::direction runs = way.step < 0 ? column::backwards : column::forwards;
            visit(column{start, way.width != 0 ? way.width : sizeof(T),
                         is_even && way.map == 0 ? runs : column::unknown,
                         static_cast<std::size_t>(std::max(way.step, -way.step)) * sizeof(T),
                         way.map, way.is_read_only});
        };
        if constexpr (has_address<Leaf>)
            found(detail::unwrap(own.leaf), way.first, true);
        else if constexpr (host_system<System> && std::is_lvalue_reference_v<decltype(own.leaf[0])>)
            found(std::addressof(own.leaf[way.first]), 0, false);
    };
    for_each_leaf(it, visit_leaf, walk{});
}

/// The most elements, up to `n`, that both columns can have without touching.
inline std::size_t longest_apart(const column& a, const column& b, std::size_t n) {
    const auto are_apart = [&](std::size_t count) { return a.clear_of(count, b, count) == count; };
    if (are_apart(n)) return n;
    std::size_t apart = 0;
    while (n - apart > 1) {
        const std::size_t middle = std::midpoint(apart, n);
        (are_apart(middle) ? apart : n) = middle;
    }
    return apart;
}

struct clearance {
    std::size_t elements;  ///< That an output can take before it meets another column.
    bool in_place = false; ///< A column of the output is one of the input, which does not count.
};

/// Of up to `room` elements of `out`, beside `n` of `in`. Neither number is 0.
template <class System, class Out, class In>
clearance clearance_of(const Out& out, std::size_t room, const In& in, std::size_t n) {
    clearance found{room};
    std::size_t columns = 0;
    for_each_column<System>(out, [&](const column& written) {
        const std::size_t own = columns++;
        if (written.is_read_only) return;
        if (written.stride == 0) found.elements = std::min<std::size_t>(found.elements, 1);
        for_each_column<System>(in, [&](const column& read) {
            if (written.coincides_with(read))
                found.in_place = true;
            else
                found.elements = written.clear_of(found.elements, read, n);
        });
        std::size_t other = 0;
        for_each_column<System>(out, [&](const column& neighbour) {
            if (other++ != own) found.elements = longest_apart(written, neighbour, found.elements);
        });
    });
    return found;
}

} // namespace weft::detail
