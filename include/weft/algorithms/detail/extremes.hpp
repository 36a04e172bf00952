// The first positions of the least and the greatest element. Each stretch names its own, and the
// same search then runs over the elements at those positions.
#pragma once

#include <weft/algorithms/detail/stretches.hpp>
#include <weft/algorithms/detail/sweeps.hpp>
#include <weft/core/divide_up.hpp>
#include <weft/groups.hpp>
#include <weft/parallel.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <tuple>

namespace weft::detail {

/// A search for the least element or for the `Greatest`, and where its positions go.
template <class System, bool Greatest>
struct extreme_search {
    pointer<System, std::size_t> found;

    template <class Less, class T>
    WEFT_HD static auto prefers(const Less& less, const T& a, const T& b) {
        return Greatest ? holds(less, b, a) : holds(less, a, b);
    }
};

/// The position of the first best one among the elements at `positions[from]` to
/// `positions[to - 1]`.
template <class Search, class In, class Positions, class Less>
[[gnu::always_inline]] inline std::size_t
best_on_thread(In first, Positions positions, std::size_t from, std::size_t to, const Less& less) {
    const auto element = [&](std::size_t i) -> decltype(auto) {
        return peek(first, peek(positions, i));
    };
    std::size_t best = from;
    const auto is_better = [&](std::size_t i) {
        return Search::prefers(less, element(i), element(best));
    };
    visit_hits(from, to, is_better, [&](std::size_t i) { return best = i, false; });
    return peek(positions, best);
}

/// What one thread of a group has seen.
template <class Search, class Lanes, class Place>
struct best_so_far {
    Lanes value;
    Place place;

    template <class Condition>
    WEFT_HD void take_if(const Condition& is_better, const Lanes& x, const Place& at) {
        value = weft::select(is_better, x, value);
        place = weft::select(is_better, at, place);
    }

    template <class Less>
    WEFT_HD void consider_later(const Less& less, const Lanes& x, const Place& at) {
        take_if(Search::prefers(less, x, value), x, at);
    }

    template <class Less>
    WEFT_HD void consider(const Less& less, const Lanes& x, const Place& at) {
        take_if(Search::prefers(less, x, value) || (at < place && !Search::prefers(less, value, x)),
                x, at);
    }
};

/// Each group writes the position of its best element for each search, or 0 if it has none.
template <class System, class In, class Positions, class Less, class... Searches>
struct best_in_stretch {
    using is_trusted = void;
    using sweep = group_sweep<System, value_of<In>>;

    size_on<System> n;
    std::size_t length;
    In first;
    Positions positions;
    Less less;
    std::tuple<Searches...> searches;

    /// `places` has an element for each thread and search.
    template <class Group, class... Places>
    WEFT_HD void operator()(Group group, Places... places) const {
        const auto t = group.thread();
        const auto start = cast<std::size_t>(group.index()) * length;
        const count_in<Group> size = sweep::size_within(n, start, length);
        const auto position = [&](const auto& place) { return peek(positions, start + place); };
        const auto read = [&](const auto& place) { return peek(first, position(place)); };
        const auto give = [&](const auto& search, const auto& found) {
            weft::if_(t == 0u, [&] { weft::store(search.found, group.index(), found); });
        };
        const auto search = [&](auto... best) {
            sweep::template run<Less>(group, size, read, [&](const auto& x, const auto& place) {
                (best.consider_later(less, x, place), ...);
            });
            // The threads halve their number. They pass on only places, so any element will do.
            const auto take_over = [&](auto& own, const auto& place) {
                own.consider(less, read(place), place);
            };
            count_in<Group> half = sweep::threads / 2;
            weft::while_([&] { return half > 0u; },
                         [&] {
                             weft::if_(t >= half && t < 2u * half,
                                       [&] { (weft::store(places, t, best.place), ...); });
                             group.barrier();
                             weft::if_(t < half, [&] {
                                 (take_over(best, weft::load(places, t + half)), ...);
                             });
                             half /= 2u;
                         });
            (give(std::get<Searches>(searches), position(best.place)), ...);
        };
        weft::if_(
            size > 0u,
            [&] {
                const count_in<Group> place = weft::min(t, size - 1u);
                auto x = read(place);
                search(best_so_far<Searches, decltype(x), count_in<Group>>{x, place}...);
            },
            [&] { (give(std::get<Searches>(searches), std::size_t{0}), ...); });
    }
};

/// Searches the elements at `positions[0]` to `positions[n - 1]`, in stretches of `length`.
template <class System, class In, class Positions, class Less, class... Searches>
void search_stretches(In first, Positions positions, size_on<System> n, std::size_t length,
                      const Less& less, Searches... searches) {
    if constexpr (host_system<System>) {
        const auto search = [&](std::size_t k, std::size_t from, std::size_t to) {
            ((searches.found[k] = best_on_thread<Searches>(first, positions, from, to, less)), ...);
        };
        for_each_stretch<System, Less>(n.bound(), length, search);
    } else {
        using kernel = best_in_stretch<System, In, Positions, Less, Searches...>;
        for_each_group<System, kernel::sweep::threads>(
            divide_up(n.bound(), length), kernel{n, length, first, positions, less, {searches...}},
            shared<std::uint32_t>{(static_cast<void>(searches), kernel::sweep::threads)}...);
    }
}

/// Queues each search over a bound of one or more elements, with one pass for all of them.
template <class System, class In, class Less, class... Searches>
void find_extremes(In first, size_on<System> n, const Less& less, Searches... searches) {
    // That fills an H100, and one group takes as many positions in one round.
    constexpr std::size_t most_groups = 2048;
    using sweep = group_sweep<System, value_of<In>>;
    const std::size_t tiles =
        std::min(divide_up(n.bound(), most_groups * sweep::tile), sweep::most_tiles);
    const std::size_t length = host_system<System> ? host_stretch : tiles * sweep::tile,
                      count = divide_up(n.bound(), length);
    const counting_iterator<std::size_t> all(0);
    if (count == 1) return search_stretches(first, all, n, length, less, searches...);

    const temporary<System, std::size_t> memory(count * sizeof...(Searches));
    std::size_t used = 0;
    const std::tuple<Searches...> own{Searches{memory.view().subspan(used++ * count, count)}...};
    search_stretches(first, all, n, length, less, std::get<Searches>(own)...);
    // A count that is less than `count` still covers each stretch that has an element.
    (search_stretches(first, std::get<Searches>(own).found.data(),
                      size_on<System>(count, n.count()), count, less, searches),
     ...);
}

} // namespace weft::detail
