// From entries in any order to compressed rows, with the primitives.
#pragma once

#include <weft/algorithms/partition_point.hpp>
#include <weft/linalg/base.hpp>
#include <weft/linalg/csr.hpp>
#include <weft/linalg/elements.hpp>
#include <weft/linalg/sparse.hpp>
#include <weft/linalg/views.hpp>
#include <weft/parallel.hpp>

#include <algorithm>
#include <bit>
#include <concepts>
#include <cstddef>
#include <functional>
#include <utility>

namespace weft::linalg {
namespace detail {

/// A key has the row above the column, in as few bits as the sort can be spared.
template <class System, class Row, class Column>
struct triplet_keys {
    static constexpr u64 outside = UINT64_MAX;

    pointer<System, const Row> row_of;
    pointer<System, const Column> column_of;
    u64 rows, columns, column_bits;

    template <class U>
    WEFT_HD U operator()(const U& k) const {
        const U row = weft::cast<u64>(weft::load(row_of, k)),
                column = weft::cast<u64>(weft::load(column_of, k));
        return weft::select(row < rows && column < columns, row << column_bits | column,
                            u64{outside});
    }
};

template <class Keys>
struct is_outside {
    Keys key;

    template <class U>
    WEFT_HD auto operator()(const U& k) const {
        return key(k) == u64{Keys::outside};
    }
};

template <class System>
struct entries_before_row {
    pointer<System, const u64> keys;
    u64 column_bits;

    template <class U>
    WEFT_HD U operator()(const U& row) const {
        return weft::partition_point<U>(0u, static_cast<u32>(keys.size()), [&](const U& k) {
            return weft::load(keys, k) >> column_bits < row;
        });
    }
};

struct low_bits {
    u64 mask;

    template <class U>
    WEFT_HD U operator()(const U& key) const {
        return key & mask;
    }
};

/// Equal terms of a slice, added one by one in `float`, are a few parts in a million off.
inline constexpr u32 repeats_in_a_slice = 256;

template <class System>
struct fills_a_slice {
    pointer<System, const u64> keys;

    template <class U>
    WEFT_HD auto operator()(const U& slice) const {
        const U first = slice * u64{repeats_in_a_slice};
        return weft::load(keys, first) == weft::load(keys, first + u64{repeats_in_a_slice - 1});
    }
};

/// Marks the keys of every other slice in their unused top bit, so that no run passes the end of
/// one.
template <class System>
struct mark_slices {
    pointer<System, u64> keys;

    template <class U>
    WEFT_HD void operator()(const U& k) const {
        weft::store(keys, k, weft::load(keys, k) | k / u64{repeats_in_a_slice} << 63u);
    }
};

/// Leaves each of the sorted keys once, with the sum of its values. Long runs of floats are summed
/// as a tree of slices, because one running total would lose the digits of later terms.
template <class System, class T>
void sum_repeats(allocation<System, u64>& keys, allocation<System, T>& values) {
    allocation<System, u64> places;
    allocation<System, T> sums;
    for (bool is_sliced = true; is_sliced;) {
        is_sliced = std::same_as<T, float> && first_where<System>(keys.size() / repeats_in_a_slice,
                                                                  fills_a_slice<System>{keys});
        if (is_sliced) parallel<System>::for_each(u64{keys.size()}, mark_slices<System>{keys});
        const std::size_t runs =
            parallel<System>::reduce_by_key(keys, values, places, sums, std::plus<>{});
        keys.swap(places);
        values.swap(sums);
        keys.resize(runs);
        values.resize(runs);
        if (is_sliced)
            parallel<System>::transform(keys.begin(), runs, keys.begin(),
                                        low_bits{UINT64_MAX >> 1});
    }
}

} // namespace detail

/// The matrix with `values[k]` in row `row_of[k]` and column `column_of[k]`, which are integers of
/// any type. Entries may come in any order, and those at one place are summed.
template <vector_operand Rows, vector_operand Columns, vector_operand Values>
auto from_triplets(std::size_t rows, std::size_t columns, const Rows& row_of,
                   const Columns& column_of, const Values& values) {
    using detail::u64;
    using system = detail::system_of<Values>;
    using value = detail::value_of<Values>;
    using par = parallel<system>;
    using keys_of = detail::triplet_keys<system, detail::value_of<Rows>, detail::value_of<Columns>>;
    static_assert(std::integral<detail::value_of<Rows>> && std::integral<detail::value_of<Columns>>,
                  "the rows and columns of triplets are integers");
    const std::size_t n = values.size();
    weft::detail::require_same_size("from_triplets", "row_of", row_of.size(), "values", n);
    weft::detail::require_same_size("from_triplets", "column_of", column_of.size(), "values", n);
    detail::counted("triplets", n);
    const auto bits_for = [](int count) {
        return static_cast<int>(std::bit_width(std::max<u64>(count, 2) - 1));
    };
    const int row_bits = bits_for(detail::counted("rows", rows)),
              column_bits = bits_for(detail::counted("columns", columns));

    const keys_of key{row_of, column_of, rows, columns, static_cast<u64>(column_bits)};
    if (const auto k = detail::first_where<system>(n, detail::is_outside<keys_of>{key}))
        throw invalid_argument(detail::message("from_triplets: entry ", *k, " is in row ",
                                               detail::element_at(key.row_of, *k), ", column ",
                                               detail::element_at(key.column_of, *k), ", outside ",
                                               rows, " x ", columns));

    allocation<system, u64> keys(n);
    allocation<system, value> sorted(values);
    par::transform(counting_iterator<u64>(0), n, keys.begin(), key);
    par::sort_by_key(keys, sorted, row_bits + column_bits);
    detail::sum_repeats(keys, sorted);
    const std::size_t entries = keys.size();

    allocation<system, int> offsets(rows + 1), indices(entries);
    par::transform(counting_iterator(0u), rows + 1, offsets.begin(),
                   detail::entries_before_row<system>{keys, key.column_bits});
    par::transform(keys.begin(), entries, indices.begin(),
                   detail::low_bits{(u64{1} << column_bits) - 1});
    return sparse_matrix<system, value>(rows, columns, std::move(offsets), std::move(indices),
                                        allocation<system, value>(sorted.view()));
}

} // namespace weft::linalg
