// Packs of tuples and structs. One holds a pack for each number, and has the operations of a pack
// that only move lanes, so a kernel that is written on those takes any lane value.
#pragma once

#include <weft/lanes/structs.hpp>
#include <weft/lanes/varying.hpp>
#include <weft/systems/avx2/engine.hpp>
#include <weft/systems/avx2/memory.hpp>
#include <weft/systems/avx2/pack.hpp>
#include <weft/systems/avx2/shuffle.hpp>

#include <bit>
#include <concepts>
#include <cstddef>
#include <iterator>
#include <type_traits>
#include <utility>

namespace weft::detail::avx2_impl {

/// A tuple or a struct that can be lanes.
template <class T>
concept compound = !lane_scalar<T> && lane_value<T>;

/// A `T` as a functor gets it.
template <class T>
using in_packs = lane_on<T, pack_lanes>;

template <compound T>
struct pack<T> {
    in_packs<T> lanes;

    template <std::size_t k>
    WEFT_AVX2 const pack<number_type<k, T>>& operator[](place<k> at) const {
        return number_at(at, lanes).storage();
    }
};

template <class T>
WEFT_AVX2 in_packs<T> lanes_of(const pack<T>& x) {
    if constexpr (compound<T>)
        return x.lanes;
    else
        return {computed{}, op::copy{}, x};
}

/// The pack whose number `k` is the pack `f(place<k>{})`.
template <class T, class F>
WEFT_AVX2 pack<T> from_packs(F f) {
    return {from_numbers<in_packs<T>>([&](auto k) { return lanes_of(f(k)); })};
}

template <compound To, compound From>
WEFT_AVX2 pack<To> recast(const pack<From>& x) {
    return {x.lanes};
}

/// Assigning the lanes would spare the inactive ones.
template <compound T>
WEFT_AVX2 void overwrite(pack<T>& target, const pack<T>& x) {
    for_each_place<T>([&]<std::size_t k>(place<k> at) {
        overwrite(const_cast<pack<number_type<k, T>>&>(target[at]), x[at]);
    });
}

template <compound T>
WEFT_AVX2 pack<T> splat(T value) {
    return {convert_numbers<in_packs<T>>(value)};
}

template <compound T>
WEFT_AVX2 T lane_of(const pack<T>& x, unsigned lane) {
    return from_numbers<T>([&](auto k) { return lane_of(x[k], lane); });
}

template <compound T>
WEFT_AVX2 pack<T> blend(const pack<bool>& mask, const pack<T>& a, const pack<T>& b) {
    return from_packs<T>([&](auto k) { return blend(mask, a[k], b[k]); });
}

template <int k0, int k1, int k2, int k3, int k4, int k5, int k6, int k7, compound T>
WEFT_AVX2 pack<T> shuffle(const pack<T>& x) {
    return from_packs<T>([&](auto k) { return shuffle<k0, k1, k2, k3, k4, k5, k6, k7>(x[k]); });
}

template <int First, compound T>
WEFT_AVX2 pack<T> alternate(const pack<T>& a, const pack<T>& b) {
    return from_packs<T>([&](auto k) { return alternate<First>(a[k], b[k]); });
}

// Between eight structs in memory and a pack for each number: a transposition.

template <class T, std::size_t... k>
constexpr bool has_numbers_of(std::size_t bytes, std::index_sequence<k...>) {
    return ((sizeof(number_type<k, T>) == bytes) && ...);
}

/// Shuffles transpose a struct that is 1, 2, 4 or 8 numbers of 32 or 64 bits with no padding. Any
/// other goes number by number.
template <class T>
concept dense =
    lane_struct<T> && std::has_single_bit(number_count<T>) && number_count<T> <= 8 &&
    one_of<place<sizeof(T)>, place<4 * number_count<T>>, place<8 * number_count<T>>> &&
    has_numbers_of<T>(sizeof(T) / number_count<T>, std::make_index_sequence<number_count<T>>{});

/// An array of structs for which shuffles cost more than they save. There each lane folds a stretch
/// of adjacent elements, so values move between lanes only to join the eight totals.
template <class It>
concept folds_by_stretches =
    std::is_pointer_v<It> && lane_struct<std::iter_value_t<It>> &&
    (!dense<std::iter_value_t<It>> || pack<number_type<0, std::iter_value_t<It>>>::wide);

/// Eight structs that lie `stride` apart.
template <class T>
WEFT_AVX2 pack<T> gather_pack(const T* from, std::size_t stride) {
    return from_packs<T>([&]<std::size_t k>(place<k> at) {
        return generate<number_type<k, T>>(
            [&](unsigned lane) { return number_at(at, from[lane * stride]); });
    });
}

template <class T>
WEFT_AVX2 void scatter_pack(T* to, std::size_t stride, const pack<T>& x) {
    [&]<std::size_t... lane>(std::index_sequence<lane...>) {
        ((to[lane * stride] = lane_of(x, lane)), ...);
    }(std::make_index_sequence<pack_width>{});
}

/// Four numbers that lie `Stride` apart from `first[k]` on, and four from `second[k]` on.
template <std::size_t Stride, std::size_t k, class Number>
WEFT_AVX2 pack<Number> load_strided(const Number* first, const Number* second) {
    constexpr std::size_t half = Stride / 2;
    if constexpr (Stride > 1)
        return alternate<k / half>(
            load_strided<half, k % half>(first, second),
            load_strided<half, k % half>(first + 4 * half, second + 4 * half));
    else if constexpr (pack<Number>::wide)
        return make_pack<Number>(load_vector<Number>(first), load_vector<Number>(second));
    else
        return make_pack<Number>(_mm256_loadu2_m128i(reinterpret_cast<const __m128i*>(second),
                                                     reinterpret_cast<const __m128i*>(first)));
}

template <compound T>
WEFT_AVX2 pack<T> load_pack(const T* from) {
    if constexpr (dense<T>)
        return from_packs<T>([&]<std::size_t k>(place<k>) {
            using number = number_type<k, T>;
            return load_strided<number_count<T>, k>(reinterpret_cast<const number*>(from),
                                                    reinterpret_cast<const number*>(from + 4));
        });
    else
        return gather_pack(from, 1);
}

/// Pack `Nth` of the sequence that has, lane after lane, every `Step`-th number from `k` on.
template <std::size_t Nth, std::size_t k = 0, std::size_t Step = 1, class T>
WEFT_AVX2 pack<number_type<0, T>> interleaved(const pack<T>& x) {
    if constexpr (Step == number_count<T>)
        return recast<number_type<0, T>>(x[place<k>{}]);
    else
        return interleave<Nth % 2>(interleaved<Nth / 2, k, 2 * Step>(x),
                                   interleaved<Nth / 2, k + Step, 2 * Step>(x));
}

template <compound T>
WEFT_AVX2 void store_pack(T* to, const pack<T>& x, [[maybe_unused]] stores mode = stores::cached) {
    if constexpr (dense<T>)
        for_each_place<T>([&]<std::size_t k>(place<k>) {
            store_pack(reinterpret_cast<number_type<0, T>*>(to) + k * pack_width, interleaved<k>(x),
                       mode);
        });
    else
        scatter_pack(to, 1, x);
}

} // namespace weft::detail::avx2_impl
