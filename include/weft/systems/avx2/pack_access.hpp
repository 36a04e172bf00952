// Reading and writing eight consecutive elements of any iterator.
#pragma once

#include <weft/core/iterator_traits.hpp>
#include <weft/core/iterators.hpp>
#include <weft/systems/avx2/access.hpp>
#include <weft/systems/avx2/engine.hpp>
#include <weft/systems/avx2/memory.hpp>
#include <weft/systems/avx2/struct_pack.hpp>
#include <weft/systems/host/schedule.hpp>

#include <concepts>
#include <cstddef>
#include <iterator>
#include <memory>
#include <tuple>
#include <utility>

namespace weft::detail::avx2_impl {

/// How elements `i` to `i + 7` of an iterator become lanes, and lanes become elements. An iterator
/// that weft cannot see into is accessed element by element.
template <class It>
struct pack_access {
    using value = value_of<It>;

    WEFT_AVX2 static in_packs<value> read(const It& it, std::size_t i) {
        if constexpr (std::contiguous_iterator<It>) {
            return lanes_of(load_pack<value>(std::to_address(it) + i));
        } else if constexpr (std::same_as<It, constant_iterator<value>>) {
            return lanes_as<value>(*it);
        } else if constexpr (std::same_as<It, counting_iterator<value>> && std::integral<value>) {
            return lanes_of(iota(at(it, i)));
        } else if constexpr (lane_scalar<value>) {
            return lanes_of(generate<value>([&](unsigned k) { return read_one(it, i + k); }));
        } else {
            value eight[pack_width];
            for (unsigned k = 0; k < pack_width; ++k)
                eight[k] = read_one(it, i + k);
            return lanes_of(load_pack<value>(eight));
        }
    }

    template <class Lanes>
    WEFT_AVX2 static void write(const It& it, std::size_t i, const Lanes& x, stores mode) {
        using given = plain_t<Lanes>;
        if constexpr (is_discard<It>) {
            return;
        } else if constexpr (std::contiguous_iterator<It> && converts_by_number<given, value>) {
            store_pack(std::to_address(it) + i, pack_of<value>(x), mode);
        } else {
            given eight[pack_width];
            store_pack(eight, pack_of<given>(x));
            if constexpr (!std::contiguous_iterator<It> && !is_member<It>) activate_one_lane();
            for (unsigned k = 0; k < pack_width; ++k)
                at(it, i + k) = static_cast<value>(eight[k]);
        }
    }

private:
    /// It may run a functor that is not lanewise, whose atomics must count once.
    WEFT_AVX2 static value read_one(const It& it, std::size_t i) {
        if constexpr (!is_member<It>) activate_one_lane();
        return at(it, i);
    }
};

template <class It>
WEFT_AVX2 auto read_lanes(const It& it, std::size_t i) {
    return pack_access<It>::read(it, i);
}

template <class It, class Lanes>
WEFT_AVX2 void write_lanes(const It& it, std::size_t i, const Lanes& x,
                           stores mode = stores::cached) {
    pack_access<It>::write(it, i, x, mode);
}

template <class Acc, class It>
WEFT_AVX2 pack<Acc> read_pack(const It& it, std::size_t i) {
    return pack_of<Acc>(read_lanes(it, i));
}

template <class It, class F>
    requires maps_packs<const F, It>
struct pack_access<transform_iterator<It, F>> {
    WEFT_AVX2 static auto read(const transform_iterator<It, F>& it, std::size_t i) {
        auto lanes = read_lanes(it.base(), i);
        return lanes_as<value_of<transform_iterator<It, F>>>(call_packed(it.functor(), lanes));
    }
};

template <class... Its>
struct pack_access<zip_iterator<Its...>> {
    using zip = zip_iterator<Its...>;

    WEFT_AVX2 static auto read(const zip& it, std::size_t i) {
        return read(it, i, std::index_sequence_for<Its...>{});
    }

    template <class Lanes>
    WEFT_AVX2 static void write(const zip& it, std::size_t i, const Lanes& x, stores) {
        write(it, i, x, std::index_sequence_for<Its...>{});
    }

private:
    template <std::size_t... k>
    WEFT_AVX2 static auto read(const zip& it, std::size_t i, std::index_sequence<k...>) {
        return std::make_tuple(read_lanes(std::get<k>(it.parts()), i)...);
    }

    template <class Lanes, std::size_t... k>
    WEFT_AVX2 static void write(const zip& it, std::size_t i, const Lanes& x,
                                std::index_sequence<k...>) {
        (write_lanes(std::get<k>(it.parts()), i, std::get<k>(x)), ...);
    }
};

} // namespace weft::detail::avx2_impl
