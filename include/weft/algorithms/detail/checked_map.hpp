// Keeps a gather or a scatter within its memory, whatever the map holds.
#pragma once

#include <weft/parallel.hpp>

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <type_traits>

namespace weft::detail {

/// A kernel runs on after a failed check, so a position that lies outside becomes 0.
template <class System, class Call, class Position>
struct checked_position {
    Position last;

    template <class U>
    WEFT_HD auto operator()(const U& given) const {
        const auto position = weft::cast<Position>(given);
        detail::check_argument(position <= last, Call::stray_position());
        return weft::select(position <= last, position, Position{0});
    }
};

template <host_system System, class Call, class Position>
struct checked_position<System, Call, Position> {
    Position last;

    template <class Index>
    Position operator()(Index given) const {
        if (static_cast<Position>(given) > last) refuse(given);
        return static_cast<Position>(given);
    }

    [[noreturn, gnu::noinline, gnu::cold]] static void refuse(auto given) {
        throw invalid_argument(message(Call::stray_position(), "; it is ", +given));
    }
};

/// A count on the device may be 0 where there is nothing to pick. Only then does this wait.
template <class System, class It>
bool picks_nothing(const It& elements, size_on<System> n) {
    return n.bound() == 0 || (room_of(elements) == 0 && n.get() == 0);
}

/// How many of `elements` a map may pick: those that lie before the end of their memory, and before
/// the first that touches one of the `n` elements of `other`.
template <class System, class It, class Other>
std::size_t room_before(const It& elements, const Other& other, std::size_t n) {
    std::size_t room = room_of(elements);
    if (room == 0) return 0;
    for_each_column<System>(elements, [&](const column& picked) {
        for_each_column<System>(other, [&](const column& obstacle) {
            if (picked.is_read_only || obstacle.is_read_only) return;
            room = picked.clear_of(room, obstacle, n);
        });
    });
    return room;
}

/// `permutation_iterator(elements, map)` for `n` elements, which refuses a position that is
/// negative or passes `room_before(elements, other, n)`. Its error is `Call::stray_position()`.
template <class System, class Call, class It, class Map, class Other>
auto checked_permutation(const It& elements, const Map& map, const Other& other, std::size_t n) {
    using index = value_of<Map>;
    static_assert(std::integral<index>, "a map holds integers");
    using position = std::conditional_t<sizeof(index) <= 4, std::uint32_t, std::uint64_t>;

    const std::size_t room = room_before<System>(elements, other, n);
    if (room == 0) throw invalid_argument(Call::stray_position());
    // As an unsigned number, a negative position is greater than any that its type can hold.
    const auto last = std::min<std::uint64_t>(room - 1, std::numeric_limits<index>::max());
    const checked_position<System, Call, position> check{static_cast<position>(last)};
    return weft::make_permutation_iterator(elements, weft::make_transform_iterator(map, check));
}

} // namespace weft::detail
