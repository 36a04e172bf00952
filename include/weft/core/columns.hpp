// What weft can know of the memory behind an iterator: how far it reaches, and what it overlaps.
#pragma once

#include <weft/core/iterator_traits.hpp>
#include <weft/core/iterators.hpp>
#include <weft/core/pointer.hpp>
#include <weft/core/systems.hpp>

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <limits>
#include <memory>
#include <optional>
#include <type_traits>

namespace weft::detail {

/// The elements that one iterator of `for_each_leaf` can give or take.
template <class It>
std::size_t leaf_room(const It&) {
    return SIZE_MAX;
}

template <class System, class T>
std::size_t leaf_room(const memory_iterator<System, T>& it) {
    return it.room();
}

template <class System, class T>
std::size_t leaf_room(const std::reverse_iterator<memory_iterator<System, T>>& it) {
    return it.base().room(true);
}

template <std::signed_integral T>
    requires(sizeof(T) <= sizeof(std::size_t))
std::size_t leaf_room(const counting_iterator<T>& it, bool backwards = false) {
    T here{};
    if (__builtin_add_overflow(it.start(), it.position(), &here)) return 0;
    const auto word = [](std::ptrdiff_t number) { return static_cast<std::size_t>(number); };
    const std::size_t further = backwards ? word(here) - word(std::numeric_limits<T>::min())
                                          : word(std::numeric_limits<T>::max()) - word(here);
    return std::max(further, further + 1);
}

template <std::signed_integral T>
    requires(sizeof(T) <= sizeof(std::size_t))
std::size_t leaf_room(const std::reverse_iterator<counting_iterator<T>>& it) {
    return leaf_room(it.base() - 1, true);
}

template <class It>
std::size_t room_of(const It& it);

template <class It, class Member>
std::size_t leaf_room(const member_iterator<It, Member>& it) {
    return detail::room_of(it.base());
}

template <class It, class Member>
std::size_t leaf_room(const std::reverse_iterator<member_iterator<It, Member>>& it) {
    return detail::room_of(std::reverse_iterator<It>(it.base().base()));
}

template <class It>
std::size_t room_of(const It& it) {
    std::size_t least = SIZE_MAX;
    for_each_leaf(it, [&](const auto& leaf) { least = std::min(least, detail::leaf_room(leaf)); });
    return least;
}

/// Elements in memory. Of an iterator such as a deque's, only the first one's place is known.
struct column {
    enum direction : std::uint8_t { forwards, backwards, unknown };

    std::uintptr_t start;
    std::size_t element_bytes;
    direction runs;
    /// The bytes of each element that belong to the column: all of them, or those of a member.
    std::size_t offset = 0, width = element_bytes;

    /// Whether the two have the same elements in the same order, and some bytes of each in common.
    bool coincides_with(const column& other) const {
        return start == other.start && element_bytes == other.element_bytes && runs == other.runs &&
               !interleaves_with(other);
    }

    /// How many of `n` elements lie before the first that touches `other_n` elements of `other`.
    std::size_t clear_of(std::size_t n, const column& other, std::size_t other_n) const {
        if (interleaves_with(other)) return n;
        const std::uintptr_t other_low = other.low(other_n),
                             other_high = other_low + other.bytes(other_n);
        if (low(n) >= other_high || low(n) + bytes(n) <= other_low) return n;
        if (runs == backwards) return (std::max(start, other_high) - other_high) / element_bytes;
        return (std::max(start, other_low) - start) / element_bytes;
    }

private:
    /// Whether the two have one stride, and each lies in the other's gaps.
    bool interleaves_with(const column& other) const {
        if (element_bytes != other.element_bytes) return false;
        const std::size_t own = (start + offset) % element_bytes,
                          gap = (other.start + other.offset - own) % element_bytes;
        return gap >= width && gap + other.width <= element_bytes;
    }

    std::size_t bytes(std::size_t n) const {
        return (runs == unknown ? std::min<std::size_t>(n, 1) : n) * element_bytes;
    }
    std::uintptr_t low(std::size_t n) const {
        return runs == backwards ? start - std::min(start, bytes(n)) : start;
    }
};

template <class It>
concept reversed_address = is_reversed<It> && has_address<typename It::iterator_type>;

template <class It>
concept reversed_member = is_reversed<It> && is_member<typename It::iterator_type>;

/// The column of one iterator of `for_each_leaf`, unless it computes its elements.
template <class System, class Leaf>
std::optional<column> column_of(const Leaf& leaf) {
    const auto whole = []<class T>(T* first, column::direction runs) {
        return column{reinterpret_cast<std::uintptr_t>(first), sizeof(T), runs};
    };
    const auto member = [](const auto& structs, std::size_t offset) {
        std::optional<column> found = column_of<System>(structs);
        if (found) found->offset += offset, found->width = sizeof(value_of<Leaf>);
        return found;
    };
    if constexpr (has_address<Leaf>)
        return whole(detail::unwrap(leaf), column::forwards);
    else if constexpr (reversed_address<Leaf>)
        return whole(detail::unwrap(leaf.base()), column::backwards);
    else if constexpr (is_member<Leaf>)
        return member(leaf.base(), leaf.offset());
    else if constexpr (reversed_member<Leaf>)
        return member(std::make_reverse_iterator(leaf.base().base()), leaf.base().offset());
    else if constexpr (host_system<System> && std::is_lvalue_reference_v<decltype(leaf[0])>)
        return whole(std::addressof(leaf[0]), column::unknown);
    else
        return std::nullopt;
}

/// Calls `visit(column)` for each column of an iterator that has one or more elements.
template <class System, class It, class Visit>
void for_each_column(const It& it, const Visit& visit) {
    for_each_leaf(it, [&](const auto& leaf) {
        if (const std::optional<column> found = column_of<System>(leaf)) visit(*found);
    });
}

struct clearance {
    std::size_t elements;  ///< That an output can take before it meets another column.
    bool in_place = false; ///< A column of the output is one of the input, which does not count.
};

/// Of up to `room` elements of `out`, beside `n` of `in`. Neither number is 0.
template <class System, class Out, class In>
clearance clearance_of(const Out& out, std::size_t room, const In& in, std::size_t n) {
    clearance found{room};
    std::size_t own = 0;
    for_each_column<System>(out, [&](const column& written) {
        for_each_column<System>(in, [&](const column& read) {
            if (written.coincides_with(read))
                found.in_place = true;
            else
                found.elements = written.clear_of(found.elements, read, n);
        });
        std::size_t other = 0;
        for_each_column<System>(out, [&](const column& neighbour) {
            if (other++ != own) found.elements = written.clear_of(found.elements, neighbour, 1);
        });
        ++own;
    });
    return found;
}

} // namespace weft::detail
