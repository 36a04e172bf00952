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
#include <type_traits>
#include <utility>

namespace weft::detail {

/// A search for the least element or for the `Greatest`, and where its positions go.
template <class System, bool Greatest>
struct extreme_search {
    pointer<System, std::size_t> found;

    template <class Less, class T>
    WEFT_HD static auto prefers(const Less& less, const T& a, const T& b) {
        return Greatest ? detail::holds(less, b, a) : detail::holds(less, a, b);
    }
};

/// What one thread of a group, or one lane of a host thread, has seen.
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

/// What a lane keeps in memory costs a slow masked store, so it takes this many numbers in between.
using rows_at_a_time = std::index_sequence<0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15>;

/// Asks for the `count` elements that follow the first `count`, whether or not they exist. The
/// lanes below read out of order, and without this 16 threads take a quarter longer.
template <class T>
[[gnu::always_inline]] inline void prefetch_behind(const T* first, std::size_t count) {
    constexpr std::size_t cache_line = 64;
    for (std::size_t at = count * sizeof(T); at < 2 * count * sizeof(T); at += cache_line)
        __builtin_prefetch(reinterpret_cast<const char*>(first) + at, 0, 2);
}

/// Which of `element(0)` to `element(size - 1)` is the first best one.
template <class Search, class T, class Element, class Less, std::size_t... row>
[[gnu::always_inline]] inline std::size_t best_on_thread(const Element& element, std::size_t size,
                                                         const Less& less,
                                                         std::index_sequence<row...>) {
    std::size_t best = 0, done = 1;
    if constexpr (lane_scalar<T>) {
        // Each lane keeps its own best number without a branch, which compilers vectorise.
        using place = std::conditional_t<sizeof(T) <= 4, std::uint32_t, std::uint64_t>;
        constexpr std::size_t lanes = 16, block = lanes * sizeof...(row);
        if (size >= block && size <= UINT32_MAX) {
            T values[lanes];
            place starts[lanes] = {}; // of the row
            for (std::size_t k = 0; k < lanes; ++k)
                values[k] = element(k);
            for (done = 0; done + block <= size; done += block) {
                if constexpr (std::is_reference_v<decltype(element(0))>)
                    prefetch_behind(&element(done), block);
                for (std::size_t k = 0; k < lanes; ++k) {
                    best_so_far<Search, T, place> own{values[k], starts[k]};
                    (own.consider_later(less, element(done + row * lanes + k),
                                        static_cast<place>(done + row * lanes)),
                     ...);
                    values[k] = own.value, starts[k] = own.place;
                }
            }
            best_so_far<Search, T, std::size_t> all{values[0], starts[0]};
            for (std::size_t k = 1; k < lanes; ++k)
                all.consider(less, values[k], starts[k] + k);
            best = all.place;
        }
    }
    for (; done < size; ++done)
        if (Search::prefers(less, element(done), element(best))) [[unlikely]]
            best = done;
    return best;
}

/// Threads hand each other small elements through shared memory, and read any other again.
template <class T>
inline constexpr bool is_handed_over = lane_value<T> && sizeof(T) <= 16;

/// What a thread hands over: the place of its best element, and perhaps that element.
template <class T>
using handed_over =
    std::conditional_t<is_handed_over<T>, std::tuple<std::uint32_t, T>, std::uint32_t>;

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

    /// Each search has a shared array, with a `handed_over` for each thread.
    template <class Group, class... Arrays>
    WEFT_HD void operator()(Group group, Arrays... arrays) const {
        const auto t = group.thread();
        const auto start = cast<std::size_t>(group.index()) * length;
        const count_in<Group> size = sweep::size_within(n, start, length);
        const auto position = [&](const auto& place) {
            return detail::peek(positions, start + place);
        };
        const auto read = [&](const auto& place) { return detail::peek(first, position(place)); };
        const auto give = [&](const auto& search, const auto& found) {
            weft::if_(t == 0u, [&] {
                weft::store(search.found, group.index() * unsigned{sizeof...(Searches)}, found);
            });
        };
        const auto hand_over = [&](const auto& own, const auto& array) {
            if constexpr (is_handed_over<value_of<In>>)
                weft::store(array, t, weft::tuple_of(own.place, own.value));
            else
                weft::store(array, t, own.place);
        };
        const auto take_over = [&](auto& own, const auto& other) {
            if constexpr (is_handed_over<value_of<In>>)
                own.consider(less, std::get<1>(other), std::get<0>(other));
            else
                own.consider(less, read(other), other);
        };
        const auto search = [&](auto... best) {
            sweep::template run<Less>(group, size, read, [&](const auto& x, const auto& place) {
                (best.consider_later(less, x, place), ...);
            });
            count_in<Group> half = sweep::threads / 2;
            weft::while_(
                [&] { return half > 0u; },
                [&] {
                    weft::if_(t >= half && t < 2u * half, [&] { (hand_over(best, arrays), ...); });
                    group.barrier();
                    weft::if_(t < half,
                              [&] { (take_over(best, weft::load(arrays, t + half)), ...); });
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
        const auto search = [&](std::size_t k, std::size_t from, std::size_t to) WEFT_VECTORISED {
            const In own = first + static_cast<std::ptrdiff_t>(from);
            const auto element = [&](std::size_t i) -> decltype(auto) {
                if constexpr (std::is_pointer_v<Positions>)
                    return detail::peek(first, positions[from + i]);
                else
                    return detail::peek(own,
                                        i); // through `positions`, compilers would see a gather
            };
            ((searches.found[k * sizeof...(Searches)] =
                  detail::peek(positions, from + best_on_thread<Searches, value_of<In>>(
                                                     element, to - from, less, rows_at_a_time{}))),
             ...);
        };
        for_each_stretch<System, Less>(n.bound(), length, search);
    } else {
        using kernel = best_in_stretch<System, In, Positions, Less, Searches...>;
        for_each_group<System, kernel::sweep::threads>(
            divide_up(n.bound(), length), kernel{n, length, first, positions, less, {searches...}},
            shared<handed_over<value_of<In>>>{
                (static_cast<void>(searches), kernel::sweep::threads)}...);
    }
}

/// Queues each search over a bound of one or more elements, with one pass for all of them.
template <class System, class In, class Less, class... Searches>
void find_extremes(In first, size_on<System> n, const Less& less, Searches... searches) {
    // Two waves on an H100. Half or twice as many groups take up to 1.5% longer.
    constexpr std::size_t most_groups = 4096;
    using sweep = group_sweep<System, value_of<In>>;
    const std::size_t tiles =
        std::min(divide_up(n.bound(), most_groups * sweep::tile), sweep::most_tiles);
    const std::size_t length = host_system<System> ? host_stretch : tiles * sweep::tile,
                      count = divide_up(n.bound(), length);
    const counting_iterator<std::size_t> all(0);
    if (count == 1) return search_stretches(first, all, n, length, less, searches...);

    // A stretch's least and greatest tie only if they are the same element, so ties among these
    // candidates still come in order of position.
    const temporary<System, std::size_t> candidates(count * sizeof...(Searches));
    const auto column = [&](std::size_t k) {
        return candidates.view().subspan(k, candidates.size() - k);
    };
    std::size_t used = 0;
    const std::tuple<Searches...> own{Searches{column(used++)}...};
    search_stretches(first, all, n, length, less, std::get<Searches>(own)...);
    // As many candidates as there are elements cover each stretch that has an element.
    search_stretches(first, candidates.data(), size_on<System>(candidates.size(), n.count()),
                     candidates.size(), less, searches...);
}

} // namespace weft::detail
