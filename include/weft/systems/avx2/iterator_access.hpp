// Reading and writing any iterator at a pack of indices.
#pragma once

#include <weft/core/iterator_traits.hpp>
#include <weft/core/systems.hpp>
#include <weft/lanes/iterator_memory.hpp>
#include <weft/lanes/structs.hpp>
#include <weft/systems/avx2/engine.hpp>
#include <weft/systems/avx2/inspection.hpp>
#include <weft/systems/avx2/memory.hpp>
#include <weft/systems/avx2/pack_access.hpp>

#include <bit>
#include <concepts>
#include <cstddef>
#include <functional>
#include <iterator>
#include <memory>
#include <tuple>
#include <utility>

namespace weft::detail {
namespace avx2_impl {

template <class It>
concept numbers_in_memory = std::contiguous_iterator<It> && lane_scalar<value_of<It>>;

/// Whether all lanes are active and read one element, as they do from a tile that all need.
template <class Index>
WEFT_AVX2 bool is_one_place(const pack<Index>& index) {
    const pack<bool> equal = compute(std::equal_to<>{}, index, splat(lane_of(index, 0)));
    return (bits_of(equal) & bits_of(active_lanes)) == all_lanes;
}

/// Calls `visit(lane, place)` as scalar code, for each active lane.
template <class Index, class Visit>
WEFT_AVX2 void for_each_index(const pack<Index>& index, const Visit& visit) {
    const lane_scope scope;
    const pack<bool> active = recast<bool>(active_lanes);
    const spilled places(index);
    activate_one_lane();
    for_each_lane(active, [&](unsigned k) { visit(k, places.lanes[k]); });
}

} // namespace avx2_impl

/// A struct of four words takes one load for each lane, and a transposition.
template <std::derived_from<avx2_impl::pack_lanes> Engine>
struct row_access<Engine> {
    template <class T>
    static constexpr bool suits = avx2_impl::dense<T> && sizeof(T) == 16 && number_count<T> == 4;

    template <class T, class Index>
    WEFT_AVX2 static lane_on<T, Engine> gather(const T* base, const varying<Index, Engine>& index) {
        using namespace avx2_impl;
        T eight[pack_width]{};
        if (const unsigned lanes = bits_of(active_lanes); lanes != 0) {
            const Index valid = spilled(index.storage()).lanes[std::countr_zero(lanes)];
            const spilled places(blend(active_lanes, index.storage(), splat(valid)));
            [&]<std::size_t... k>(std::index_sequence<k...>) {
                ((eight[k] = base[places.lanes[k]]), ...);
            }(std::make_index_sequence<pack_width>{});
        }
        return convert_numbers<lane_on<T, Engine>>(read_lanes(+eight, 0));
    }
};

/// A zip goes column by column. All but numbers in memory go lane by lane, so that an iterator's
/// functor gets scalars.
template <std::derived_from<avx2_impl::pack_lanes> Engine>
struct iterator_access<Engine> {
    using system = avx2;

    template <class It, class Index>
    WEFT_AVX2 static auto read(const It& first, const varying<Index, Engine>& index,
                               unsigned ahead) {
        using namespace avx2_impl;
        using value = value_of<It>;
        using result = lane_on<value, Engine>;
        static_assert(lane_value<value>,
                      "lanes hold numbers, tuples and struct templates: reach a member of a plain "
                      "struct with a member_iterator");
        if constexpr (numbers_in_memory<It>) {
            return result(lanes_of(avx2_impl::gather<value>(std::to_address(first) + ahead,
                                                            index.storage(), active_lanes)));
        } else if constexpr (is_zip<It>) {
            return read_columns<result>(first, index, ahead,
                                        std::make_index_sequence<std::tuple_size_v<value>>{});
        } else {
            if (is_one_place(index.storage())) {
                const lane_scope scope;
                activate_one_lane();
                return convert_numbers<result>(
                    read_element<void>(first, lane_of(index.storage(), 0), ahead));
            }
            value eight[pack_width]{};
            for_each_index(index.storage(), [&](unsigned k, Index i) {
                eight[k] = read_element<void>(first, i, ahead);
            });
            return convert_numbers<result>(read_lanes(+eight, 0));
        }
    }

    template <class It, class Index, class Value>
    WEFT_AVX2 static void write(const It& first, const varying<Index, Engine>& index,
                                unsigned ahead, const Value& x) {
        using namespace avx2_impl;
        using given = plain_t<Value>;
        if constexpr (numbers_in_memory<It> && operand<Value>) {
            avx2_impl::scatter(std::to_address(first) + ahead, index.storage(),
                               pack_of<value_of<It>>(x), active_lanes);
        } else if constexpr (is_zip<It>) {
            write_columns(first, index, ahead, x,
                          std::make_index_sequence<std::tuple_size_v<value_of<It>>>{});
        } else if constexpr (!is_discard<It>) {
            given eight[pack_width]{};
            store_pack(eight, pack_of<given>(x));
            for_each_index(index.storage(), [&](unsigned k, Index i) {
                write_element<void>(first, i, eight[k], ahead);
            });
        }
    }

private:
    template <class Result, class Zip, class Index, std::size_t... k>
    WEFT_AVX2 static Result read_columns(const Zip& first, const Index& index, unsigned ahead,
                                         std::index_sequence<k...>) {
        return Result{read(std::get<k>(first.parts()), index, ahead)...};
    }

    template <class Zip, class Index, class Row, std::size_t... k>
    WEFT_AVX2 static void write_columns(const Zip& first, const Index& index, unsigned ahead,
                                        const Row& row, std::index_sequence<k...>) {
        (write(std::get<k>(first.parts()), index, ahead, std::get<k>(row)), ...);
    }
};

template <>
struct iterator_access<avx2_impl::inspected_lanes> {
    using system = avx2;

    template <class It>
    static lane_on<value_of<It>, avx2_impl::inspected_lanes> read(const It&, const auto&,
                                                                  unsigned) {
        return {};
    }

    static void write(const auto&, const auto&, unsigned, const auto&) {}
};

} // namespace weft::detail
