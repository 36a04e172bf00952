// The iterators that lie under an iterator's adaptors, and how far each of them reaches.
#pragma once

#include <weft/core/divide_up.hpp>
#include <weft/core/iterator_traits.hpp>
#include <weft/core/iterators.hpp>
#include <weft/core/pointer.hpp>

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <limits>
#include <tuple>

namespace weft::detail {

/// What the adaptors above a leaf make of it: element `i` is `leaf[first + i * step]`.
struct walk {
    std::ptrdiff_t first = 0, step = 1;
    /// The bytes of a member within each element. A `width` of 0 stands for the whole.
    std::size_t offset = 0, width = 0;
    /// If it is not 0, a map chooses `i`. It is then the `number_of_map`.
    std::uintptr_t map = 0;
    /// The leaf belongs to a map, so that even an output only reads it.
    bool is_read_only = false;
};

template <class It>
struct walked {
    using value_type = value_of<It>;

    const It& leaf;
    walk way;
};

template <class It, class Visit, class... Walk>
void for_each_leaf(const It& it, const Visit& visit, Walk... outer);

/// An odd hash of where a map lies or counts. It does not see the map's functors.
template <class Map>
std::uintptr_t number_of_map(const Map& map, walk way) {
    std::uintptr_t number = 0;
    const auto mix = [&]<class It>(const walked<It>& own) {
        std::uintptr_t place = own.way.offset;
        if constexpr (has_address<It>)
            place += reinterpret_cast<std::uintptr_t>(detail::unwrap(own.leaf)) +
                     static_cast<std::uintptr_t>(own.way.first) * sizeof(value_of<It>);
        else if constexpr (std::same_as<It, counting_iterator<value_of<It>>>)
            place += std::hash<value_of<It>>{}(own.leaf[own.way.first]);
        constexpr std::uintptr_t prime = 1'000'000'007;
        number = (number * prime + place) * prime + static_cast<std::uintptr_t>(own.way.step);
    };
    for_each_leaf(map, mix, way);
    return 2 * number + 1;
}

/// Calls `visit` for each iterator that `it` reads or writes through its adaptors. One that they
/// reorder, or of which they take a member, comes as a `walked`.
template <class It, class Visit, class... Walk>
void for_each_leaf(const It& it, const Visit& visit, Walk... outer) {
    [[maybe_unused]] walk way{outer...};
    if constexpr (is_transform<It> || is_transform_output<It> || is_moving<It>) {
        for_each_leaf(it.base(), visit, outer...);
    } else if constexpr (is_zip<It>) {
        std::apply([&](const auto&... part) { (for_each_leaf(part, visit, outer...), ...); },
                   it.parts());
    } else if constexpr (is_member<It>) {
        way.offset += it.offset();
        if (way.width == 0) way.width = sizeof(value_of<It>);
        for_each_leaf(it.base(), visit, way);
    } else if constexpr (is_reversed<It>) {
        way.first = -1 - way.first;
        way.step = -way.step;
        for_each_leaf(it.base(), visit, way);
    } else if constexpr (is_strided<It>) {
        way.first = (it.position() + way.first) * it.stride();
        way.step *= it.stride();
        for_each_leaf(it.base(), visit, way);
    } else if constexpr (is_permutation<It>) {
        const walk of_map{way.first, way.step, 0, 0, way.map, true};
        for_each_leaf(it.map(), visit, of_map);
        for_each_leaf(
            it.base(), visit,
            walk{0, 1, way.offset, way.width, number_of_map(it.map(), of_map), way.is_read_only});
    } else if constexpr (sizeof...(Walk) > 0) {
        visit(walked<It>{it, way});
    } else {
        visit(it);
    }
}

/// The elements of a leaf from some place on, and those before that place.
struct reach {
    std::size_t ahead = SIZE_MAX, behind = SIZE_MAX;
};

/// From `leaf[first]`.
template <class It>
reach reach_of(const It&, std::ptrdiff_t) {
    return {};
}

template <class System, class T>
reach reach_of(const memory_iterator<System, T>& leaf, std::ptrdiff_t first) {
    const std::size_t ahead = leaf.room(), behind = leaf.room(true);
    if (ahead == SIZE_MAX) return {};
    const std::size_t place = behind + static_cast<std::size_t>(first);
    return place <= behind + ahead ? reach{behind + ahead - place, place} : reach{0, 0};
}

template <std::signed_integral T>
    requires(sizeof(T) <= sizeof(std::size_t))
reach reach_of(const counting_iterator<T>& leaf, std::ptrdiff_t first) {
    T here{};
    if (__builtin_add_overflow(leaf.start(), leaf.position() + first, &here)) return {0, 0};
    const auto word = [](std::ptrdiff_t number) { return static_cast<std::size_t>(number); };
    const std::size_t further = word(std::numeric_limits<T>::max()) - word(here);
    return {std::max(further, further + 1), word(here) - word(std::numeric_limits<T>::min())};
}

/// The elements that one iterator of `for_each_leaf` can give or take.
template <class It>
std::size_t leaf_room(const It& leaf) {
    return detail::reach_of(leaf, 0).ahead;
}

template <class It>
std::size_t leaf_room(const walked<It>& own) {
    const walk& way = own.way;
    const auto [ahead, behind] = detail::reach_of(own.leaf, way.map != 0 ? 0 : way.first);
    if (way.map != 0) return ahead == 0 && behind == 0 ? 0 : SIZE_MAX;
    if (ahead == 0) return 0;
    if (way.step == 0 || (way.step > 0 ? ahead : behind) == SIZE_MAX) return SIZE_MAX;
    return way.step > 0 ? divide_up(ahead, static_cast<std::size_t>(way.step))
                        : behind / static_cast<std::size_t>(-way.step) + 1;
}

template <class It>
std::size_t room_of(const It& it) {
    std::size_t least = SIZE_MAX;
    for_each_leaf(it, [&](const auto& leaf) { least = std::min(least, detail::leaf_room(leaf)); });
    return least;
}

} // namespace weft::detail
