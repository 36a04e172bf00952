// Merging two sorted sequences along the merge path.
#pragma once

#include <weft/algorithms/detail/merge_cuts.hpp>
#include <weft/algorithms/detail/merge_serial.hpp>
#include <weft/algorithms/detail/merge_tiles.hpp>
#include <weft/algorithms/detail/pure_order.hpp>
#include <weft/algorithms/detail/stretches.hpp>
#include <weft/dispatch/pure_inputs.hpp>
#include <weft/groups.hpp>
#include <weft/parallel.hpp>

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <functional>
#include <string_view>
#include <tuple>

namespace weft {
namespace detail {

template <unsigned TileSize, class Inputs>
struct cut_merge {
    Inputs in;

    template <class U>
    WEFT_HD void operator()(const U& tile) const {
        in.template find_cut<TileSize>(tile, [](const cut<U>& at, const auto&...) { return at; });
    }
};

template <unsigned Items, class Inputs, class Out>
struct merge_between_cuts {
    using is_trusted = void;
    Inputs in;
    Out out;

    template <class Group, class Staging>
    WEFT_HD void operator()(Group group, Staging staging) const {
        const auto tile = in.template stretches<Group>(group.index(), Items * Group::size());
        weft::if_(tile.a_count + tile.b_count > 0u, [&] {
            merge_tile<Items>(group, staging, in.a, in.b, tile, out, tile.a_first + tile.b_first,
                              in.less);
        });
    }
};

template <class System, unsigned Threads, unsigned Items, class Inputs, class Out>
void merge_on_groups(Inputs in, const Out& out) {
    constexpr unsigned tile_size = Threads * Items;
    const std::size_t tiles = divide_up(in.n.bound() + in.m.bound(), tile_size);
    if (tiles == 0) return;
    const temporary<System, std::size_t> cuts(2 * (tiles + 1));
    in.cuts = cuts.view();
    parallel<System>::for_each(tiles + 1, cut_merge<tile_size, Inputs>{in});
    for_each_group<System, Threads>(tiles, merge_between_cuts<Items, Inputs, Out>{in, out},
                                    shared<typename Inputs::key>{tile_size});
}

/// A thread's searches miss the cache about 50 times, which is little beside this many elements.
inline constexpr std::size_t host_merge_tile = 16384;

template <class System, class A, class B, class Out, class Less>
void merge_on_threads(A a, std::size_t n, B b, std::size_t m, Out out, const Less& less) {
    const auto merge_stretch = [&](std::size_t, std::size_t first, std::size_t last) {
        const auto path = [&](std::size_t diagonal) {
            return cooperative::merge_path(elements_of<A>{a}, n, elements_of<B>{b}, m, diagonal,
                                           less);
        };
        // The clamp is for inputs that are not sorted.
        const std::size_t count = last - first, i = path(first),
                          from_a = std::clamp(path(last), i, i + count) - i;
        using offset = std::ptrdiff_t;
        merge_serially(a + offset(i), from_a, b + offset(first - i), count - from_a,
                       out + offset(first), less);
    };
    for_each_stretch<System, Less>(n + m, host_merge_tile, merge_stretch);
}

template <class System, class A, class B, class Out, class Less>
void merge_unchecked(A a, size_on<System> n, B b, size_on<System> m, Out out, const Less& less) {
    if constexpr (host_system<System>)
        merge_on_threads<System>(detail::unwrap(a), for_system(n), detail::unwrap(b), for_system(m),
                                 detail::unwrap(out), less);
    else
        merge_on_groups<System, merge_threads, merge_items<System, merged_value<A, B>>>(
            sorted_inputs<System, A, B, Less>{a, n, b, m, less}, out);
}

template <class System, class A, class B, class Out>
void check_merge(std::string_view call, const A& a, size_on<System> n, const B& b,
                 size_on<System> m, const Out& out) {
    require_room(call, "the first input", a, n.bound());
    require_room(call, "the second input", b, m.bound());
    const std::size_t total = n.bound() + m.bound();
    require_room(call, "the output", out, total);
    require_apart<System>(call, a, n.bound(), out, total);
    require_apart<System>(call, b, m.bound(), out, total);
    require_count_apart(call, n, out, total);
    require_count_apart(call, m, out, total);
    require_pure_inputs<System>(a, b);
}

/// Compares rows by their first field.
template <class Less>
struct by_first {
    Less less;

    template <class A, class B>
    WEFT_HD auto operator()(const A& a, const B& b) const {
        return call_on_lanes(less, std::get<0>(a), std::get<0>(b));
    }
};

/// Copies the value at each of `sources`, which number those of `a` from 0, and of `b` from `n`.
template <class System, class A, class B, class Out>
struct gather_merged {
    pointer<System, const std::size_t> sources;
    A a;
    size_on<System> n;
    B b;
    size_on<System> m;
    Out out;

    template <class U>
    WEFT_HD void operator()(const U& k) const {
        weft::if_(k < weft::load(n) + weft::load(m), [&] {
            const U i = weft::load(sources, k), j = i - n.bound();
            weft::if_(i < weft::load(n), [&] { weft::store(out, k, weft::load(a, i)); });
            weft::if_(j < weft::load(m), [&] { weft::store(out, k, weft::load(b, j)); });
        });
    }
};

template <class System>
struct store_merged_size {
    size_on<System> n, m;
    pointer<System, std::size_t> count;

    template <class U>
    WEFT_HD void operator()(const U& first) const {
        weft::store(count, first, weft::load(n) + weft::load(m));
    }
};

WEFT_NAME_CALL(merge);
WEFT_NAME_CALL(merge_by_key);

/// Calls `merge(n, m)`, and leaves `n + m` in the slot, which may be the count of either.
template <class Name, class System, class A, class B, class Out, class Merge>
size_on<System> merge_with_slot(const A& a, size_on<System> n, const B& b, size_on<System> m,
                                const Out& out, count_slot<System> slot, const Merge& merge) {
    auto call = counting<System, Name>(slot, n.bound() + m.bound(), out);
    n = call.reads(a, n);
    m = call.reads(b, m);
    return call.run([&](pointer<System, std::size_t> count) {
        merge(n, m);
        parallel<System>::for_each(1u, store_merged_size<System>{n, m, count});
    });
}

} // namespace detail

/// Merges two sequences that are sorted by `less`. Of equal elements, those of `a` come first.
/// `out` needs room for `n + m`, and must not overlap the inputs.
template <class System, iterator_on<System> A, iterator_on<System> B, output_on<System> Out,
          class Less = std::less<>>
    requires(!std::convertible_to<Less&, count_slot<System>>)
void merge(A a, size_on<System> n, B b, size_on<System> m, Out out, Less less = {}) {
    detail::check_merge("merge", a, n, b, m, out);
    detail::merge_unchecked(a, n, b, m, out,
                            detail::pure_order<System, detail::merged_value<A, B>>(less));
}

/// Leaves `n + m` in `slot`, and returns the size of the output.
template <class System, iterator_on<System> A, iterator_on<System> B, output_on<System> Out,
          class Less>
size_on<System> merge(A a, size_on<System> n, B b, size_on<System> m, Out out, Less less,
                      count_slot<System> slot) {
    return detail::merge_with_slot<detail::merge_call>(
        a, n, b, m, out, slot,
        [&](auto a_size, auto b_size) { weft::merge<System>(a, a_size, b, b_size, out, less); });
}

template <class System, iterator_on<System> A, iterator_on<System> B, output_on<System> Out>
size_on<System> merge(A a, size_on<System> n, B b, size_on<System> m, Out out,
                      count_slot<System> slot) {
    return weft::merge<System>(a, n, b, m, out, std::less<>{}, slot);
}

/// As `merge`, and moves each value with its key.
template <class System, iterator_on<System> KeysA, iterator_on<System> ValuesA,
          iterator_on<System> KeysB, iterator_on<System> ValuesB, output_on<System> OutKeys,
          output_on<System> OutValues, class Less = std::less<>>
    requires(!std::convertible_to<Less&, count_slot<System>>)
void merge_by_key(KeysA keys_a, size_on<System> n, ValuesA values_a, KeysB keys_b,
                  size_on<System> m, ValuesB values_b, OutKeys out_keys, OutValues out_values,
                  Less less = {}) {
    using namespace detail;
    using value = value_of<ValuesA>;
    const auto rows = [](auto keys, auto values) { return weft::make_zip_iterator(keys, values); };
    check_merge("merge_by_key", rows(keys_a, values_a), n, rows(keys_b, values_b), m,
                rows(out_keys, out_values));
    const auto order = pure_order<System, merged_value<KeysA, KeysB>>(less);
    const auto merge_with = [&](auto from_a, auto from_b, auto to) {
        merge_unchecked(rows(keys_a, from_a), n, rows(keys_b, from_b), m, rows(out_keys, to),
                        by_first<std::remove_const_t<decltype(order)>>{order});
    };
    if constexpr (host_system<System> || (std::same_as<value, value_of<ValuesB>> &&
                                          lane_value<value> && is_light<value>)) {
        merge_with(values_a, values_b, out_values);
    } else { // such values would crowd shared memory, or cannot lie there
        const temporary<System, std::size_t> sources(n.bound() + m.bound());
        merge_with(counting_iterator(std::size_t{0}), counting_iterator(n.bound()),
                   sources.view().begin());
        parallel<System>::for_each(sources.size(),
                                   gather_merged<System, ValuesA, ValuesB, OutValues>{
                                       sources.view(), values_a, n, values_b, m, out_values});
    }
}

template <class System, iterator_on<System> KeysA, iterator_on<System> ValuesA,
          iterator_on<System> KeysB, iterator_on<System> ValuesB, output_on<System> OutKeys,
          output_on<System> OutValues, class Less>
size_on<System> merge_by_key(KeysA keys_a, size_on<System> n, ValuesA values_a, KeysB keys_b,
                             size_on<System> m, ValuesB values_b, OutKeys out_keys,
                             OutValues out_values, Less less, count_slot<System> slot) {
    return detail::merge_with_slot<detail::merge_by_key_call>(
        weft::make_zip_iterator(keys_a, values_a), n, weft::make_zip_iterator(keys_b, values_b), m,
        weft::make_zip_iterator(out_keys, out_values), slot, [&](auto a_size, auto b_size) {
            weft::merge_by_key<System>(keys_a, a_size, values_a, keys_b, b_size, values_b, out_keys,
                                       out_values, less);
        });
}

template <class System, iterator_on<System> KeysA, iterator_on<System> ValuesA,
          iterator_on<System> KeysB, iterator_on<System> ValuesB, output_on<System> OutKeys,
          output_on<System> OutValues>
size_on<System> merge_by_key(KeysA keys_a, size_on<System> n, ValuesA values_a, KeysB keys_b,
                             size_on<System> m, ValuesB values_b, OutKeys out_keys,
                             OutValues out_values, count_slot<System> slot) {
    return weft::merge_by_key<System>(keys_a, n, values_a, keys_b, m, values_b, out_keys,
                                      out_values, std::less<>{}, slot);
}

} // namespace weft
