// The kernels of the sample sort count in 32 bits. Where no radix passes can stand in, billions of
// rows are sorted in pieces, which are then merged.
#pragma once

#include <weft/core/config.hpp>
#include <weft/core/iterators.hpp>
#include <weft/core/size.hpp>
#include <weft/core/temporary.hpp>
#include <weft/lanes/size.hpp>
#include <weft/systems/common/sample_sort/sorter.hpp>
#include <weft/systems/contract.hpp>

#include <algorithm>
#include <bit>
#include <cstddef>

namespace weft::detail::sample_sort {

/// The count of the rows that follow the first `skipped`.
template <class System>
struct rows_after {
    size_on<System> n;
    std::size_t skipped;

    template <class U>
    WEFT_HD U operator()(const U&) const {
        return weft::max(U(weft::load(n)), skipped) - skipped;
    }
};

template <class System, class Key, class Value>
struct merge_runs {
    rows<Key, Value> from, to;
    size_on<System> n;
    std::size_t width;
    key_rank<Key> rank;

    template <class U>
    WEFT_HD void operator()(const U& i) const {
        using engine = engine_of<U>;
        const U place = merged_place(i, U(width), U(weft::load(n)), [&](const U& row) {
            return rank(read_element<engine>(from.keys, row));
        });
        write_element<engine>(to.keys, place, read_element<engine>(from.keys, i));
        if constexpr (rows<Key, Value>::has_values)
            write_element<engine>(to.values, place, read_element<engine>(from.values, i));
    }
};

template <class Value>
inline constexpr std::size_t piece_rows =
    (std::size_t{1} << 32) / std::bit_ceil(std::max(units_in<Value>, 2u));

template <class System, class Key, class Value, class Shape>
void sort_in_pieces(const Shape& shape, rows<Key, Value> from, rows<Key, Value> to,
                    rows<Key, Value> spare, size_on<System> n, const key_rank<Key>& rank) {
    const std::size_t piece = piece_rows<Value>;
    const temporary<System, std::size_t> count(n.count().size());
    const counting_iterator<std::size_t> numbers(0);
    for (std::size_t done = 0; done < n.bound(); done += piece) {
        rows_after<System> left{n, done};
        do_transform(on<System>{}, numbers, size_on<System>(count.size()), count.data(), left);
        const size_on<System> own(std::min(piece, n.bound() - done), count.view());
        sorter<System, Key, Shape>(shape, own, rank).run(from + done, to + done, spare + done);
    }
    for (std::size_t width = piece; width < n.bound(); width *= 2) {
        merge_runs<System, Key, Value> merge{to, spare, n, width, rank};
        do_for_each(on<System>{}, numbers, n, merge, {});
        do_move_rows(on<System>{}, spare, n, to);
    }
}

} // namespace weft::detail::sample_sort
