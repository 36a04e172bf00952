// Cooperative loads and stores of a tile: `Items` elements for each thread of a group.
//
// *Striped*, neighbouring threads have neighbouring elements, as memory likes it: item `k` of
// thread `t` is element `k * size + t`. *Blocked*, each thread has consecutive ones, as a scan or a
// sort needs it: the item is element `t * Items + k`. Items past the tile's `count` mean nothing.
#pragma once

#include <weft/core/config.hpp>
#include <weft/core/iterator_traits.hpp>
#include <weft/lanes/bounds.hpp>
#include <weft/lanes/control.hpp>
#include <weft/lanes/group/group.hpp>
#include <weft/lanes/group/shared_array.hpp>
#include <weft/lanes/math.hpp>

#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

namespace weft {
namespace detail {

template <class Group>
using count_in = lane<std::uint32_t, Group>;

/// Calls `f(k)` for each `k` below `Count`, unrolled, so that items stay in registers.
template <std::size_t Count, class F>
WEFT_HD inline void unrolled(const F& f) {
#ifdef __CUDA_ARCH__
#pragma unroll
#endif
    for (unsigned k = 0; k != Count; ++k)
        f(k);
}

/// Items to assign to, also of a type that has no default constructor.
template <class Item, std::size_t Items>
WEFT_HD inline std::array<Item, Items> blank_items() {
    return skipped<std::array<Item, Items>>();
}

/// Puts blocked items into `staging` in order, between two barriers.
template <class Group, class Lanes, std::size_t Items, class Staging>
WEFT_HD inline void stage_blocked(Group group, const std::array<Lanes, Items>& items,
                                  Staging staging) {
    group.template require_staging<Items, Lanes>(staging);
    group.barrier();
    const auto first = group.thread() * unsigned{Items};
    unrolled<Items>([&](unsigned k) { weft::store(staging, first + k, items[k]); });
    group.barrier();
}

/// Of `cooperative::for_each`. On an H100, words arrive at the memory's full speed, and single
/// bytes at 70% of that. Wider loads gain 5% at most.
template <class In>
inline constexpr unsigned elements_per_load = 1;
template <class System, std::integral T>
    requires(!host_system<System> && sizeof(T) < 4)
inline constexpr unsigned elements_per_load<memory_iterator<System, T>> = 4 / sizeof(T);

} // namespace detail

namespace cooperative {

/// A whole tile, from `in[first]` on.
template <std::size_t Items, class Group, class In>
WEFT_HD inline auto load_striped(Group group, const In& in, const detail::count_in<Group>& first) {
    const auto own = first + group.thread();
    auto items = detail::blank_items<lane<detail::value_of<In>, Group>, Items>();
    detail::unrolled<Items>([&](unsigned k) { items[k] = group.read(in, own, k * Group::size()); });
    return items;
}

/// The `count` elements from `in[first]` on, or a whole tile if that is fewer.
template <std::size_t Items, class Group, class In>
WEFT_HD inline auto load_striped(Group group, const In& in, const detail::count_in<Group>& first,
                                 const detail::count_in<Group>& count) {
    const auto thread = group.thread(), own = first + thread;
    auto items = detail::blank_items<lane<detail::value_of<In>, Group>, Items>();
    detail::unrolled<Items>([&](unsigned k) {
        const unsigned ahead = k * Group::size();
        weft::if_(thread + ahead < count, [&] { items[k] = group.read(in, own, ahead); });
    });
    return items;
}

template <class Group, class Lanes, std::size_t Items, class Out>
WEFT_HD inline void store_striped(Group group, const std::array<Lanes, Items>& items,
                                  const Out& out, const detail::count_in<Group>& first,
                                  const detail::count_in<Group>& count) {
    const auto thread = group.thread(), own = first + thread;
    detail::unrolled<Items>([&](unsigned k) {
        const unsigned ahead = k * Group::size();
        weft::if_(thread + ahead < count, [&] { group.write(out, own, items[k], ahead); });
    });
}

/// Reads striped, and changes to blocked in `staging`, a shared array with room for a tile. With an
/// odd number of items, threads do not meet in a bank of shared memory.
template <std::size_t Items, class Group, class In, class Staging>
WEFT_HD inline auto load_blocked(Group group, const In& in, const detail::count_in<Group>& first,
                                 const detail::count_in<Group>& count, Staging staging) {
    const auto striped = cooperative::load_striped<Items>(group, in, first, count);
    const auto thread = group.thread();
    group.template require_staging<Items, detail::value_of<In>>(staging);
    group.barrier();
    detail::unrolled<Items>(
        [&](unsigned k) { weft::store(staging, thread + k * Group::size(), striped[k]); });
    group.barrier();
    auto items = detail::blank_items<lane<typename Staging::value_type, Group>, Items>();
    detail::unrolled<Items>(
        [&](unsigned k) { items[k] = weft::load(staging, thread * unsigned{Items} + k); });
    return items;
}

template <class Group, class Lanes, std::size_t Items, class Out, class Staging>
WEFT_HD inline void store_blocked(Group group, std::array<Lanes, Items> items, const Out& out,
                                  const detail::count_in<Group>& first,
                                  const detail::count_in<Group>& count, Staging staging) {
    detail::stage_blocked(group, items, staging);
    detail::unrolled<Items>(
        [&](unsigned k) { items[k] = weft::load(staging, group.thread() + k * Group::size()); });
    cooperative::store_striped(group, items, out, first, count);
}

/// Calls `f(i)` in some thread for each `i` below `count`.
template <class Group, class F>
WEFT_HD inline void for_each_index(Group group, const detail::count_in<Group>& count, const F& f) {
    auto i = group.thread();
    weft::while_([&] { return i < count; },
                 [&] {
                     f(std::as_const(i));
                     i += Group::size();
                 });
}

/// Calls `f(element)` in some thread for each of the `count` elements from `in[first]` on. A thread
/// has `Items` loads under way at a time.
template <std::size_t Items, class Group, class In, class F>
WEFT_HD inline void for_each(Group group, const In& in, detail::count_in<Group> first,
                             detail::count_in<Group> count, const F& f) {
    constexpr unsigned tile = Items * Group::size();
    weft::while_([&] { return count >= tile; },
                 [&] {
                     const auto items = cooperative::load_striped<Items>(group, in, first);
                     detail::unrolled<Items>([&](unsigned k) { f(items[k]); });
                     first += tile;
                     count -= tile;
                 });
    cooperative::for_each_index(group, count, [&](const auto& i) { f(group.read(in, first + i)); });
}

/// On a GPU, each of those loads takes a whole word of narrow elements.
template <std::size_t Items, class Group, class System, class T, class F>
    requires(detail::elements_per_load<memory_iterator<System, T>> > 1)
WEFT_HD inline void for_each(Group group, const memory_iterator<System, T>& in,
                             const detail::count_in<Group>& first,
                             const detail::count_in<Group>& count, const F& f) {
    using element = std::remove_const_t<T>;
    constexpr unsigned per_word = detail::elements_per_load<memory_iterator<System, T>>,
                       bits = 32 / per_word;
    const auto lead =
        static_cast<unsigned>((0 - reinterpret_cast<std::uintptr_t>(in.get())) % 4 / sizeof(T));
    const memory_iterator<System, const std::uint32_t> whole_words(
        reinterpret_cast<const std::uint32_t*>(in.get() + lead));
    const auto head = weft::min((lead - first) % per_word, count),
               words = (count - head) / per_word;
    cooperative::for_each<Items>(
        group, whole_words, (first + head - lead) / per_word, words, [&](const auto& word) {
            detail::unrolled<per_word>(
                [&](unsigned k) { f(weft::cast<element>(word >> bits * k & ((1u << bits) - 1))); });
        });

    // The first threads take the elements before the first whole word and after the last.
    const auto thread = group.thread();
    const auto stray = weft::select(thread < head, thread, thread + words * per_word);
    weft::if_(thread < count - words * per_word, [&] { f(group.read(in, first + stray)); });
}

} // namespace cooperative
} // namespace weft
