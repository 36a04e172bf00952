// What the plain and the segmented sorts share: which columns move together, and by which sort.
#pragma once

#include <weft/algorithms/detail/key_order.hpp>
#include <weft/algorithms/detail/merge_serial.hpp>
#include <weft/algorithms/detail/merge_tiles.hpp>
#include <weft/algorithms/detail/sort_groups.hpp>
#include <weft/algorithms/detail/sort_threads.hpp>
#include <weft/algorithms/detail/sort_windows.hpp>
#include <weft/algorithms/detail/temporary_columns.hpp>
#include <weft/parallel.hpp>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>

namespace weft::detail {

/// The values of a sort of keys alone.
using no_values = discard_iterator<>;

/// The keys, with their values if there are any.
template <class Keys, class Values>
auto rows_of(const Keys& keys, const Values& values) {
    if constexpr (is_discard<Values>)
        return keys;
    else
        return make_zip_iterator(keys, values);
}

template <class System, class Keys, class Values>
void require_rows(std::string_view call, const Keys& keys, const Values& values,
                  size_on<System> n) {
    require_room(call, "the key column", keys, n.bound());
    require_room(call, "the value column", values, n.bound());
    require_one_to_one<System>(call, no_values{}, n, rows_of(keys, values));
}

template <class Keys>
inline constexpr bool has_digits = lane_scalar<value_of<Keys>>;
template <class... Fields>
inline constexpr bool has_digits<zip_iterator<Fields...>> = (has_digits<Fields> && ...);

template <class Keys, class Less>
concept sorts_by_radix = has_digits<Keys> && is_key_order<Less>;

/// Zipped keys are sorted by one field at a time, from the last, with the others among the values.
template <class System, class Keys, class Values, class Order>
void sort_by_radix(const Keys& keys, size_on<System> n, const Values& values, Order order) {
    if constexpr (is_zip<Keys>) {
        const auto by_fields = [&](const auto& field, const auto&... later) {
            if constexpr (sizeof...(later) == 0) {
                sort_by_radix(field, n, values, order);
            } else {
                const auto rest = [&] {
                    if constexpr (sizeof...(later) == 1)
                        return (later, ...);
                    else
                        return make_zip_iterator(later...);
                }();
                sort_by_radix(rest, n, rows_of(field, values), order);
                sort_by_radix(field, n, rows_of(rest, values), order);
            }
        };
        std::apply(by_fields, keys.parts());
    } else if constexpr (is_discard<Values>) {
        parallel<System>::sort(keys, n, order);
    } else {
        parallel<System>::sort_by_key(keys, n, values, order);
    }
}

/// Whether a sort moves such elements themselves, rather than their positions.
template <class System, class T, std::size_t Bytes>
constexpr bool moves_itself() {
    if constexpr (traces_functors<System> && !lane_value<T>)
        return false;
    else
        return std::is_trivially_copy_constructible_v<T> && staged_bytes<System, T> <= Bytes;
}

/// A wider value costs more in each pass than a gather costs once. A key must also be compared
/// through its position then, so it may be as wide as a tile of the smallest device allows.
inline constexpr std::size_t widest_value = 16, widest_key = 64;

template <class System, class Values>
concept carried_values =
    is_discard<Values> || moves_itself<System, value_of<Values>, widest_value>();

/// `column[i]` becomes what `column[positions[i]]` was.
template <class System, class Column, class Positions>
void permute(const Column& column, size_on<System> n, const Positions& positions) {
    using element = value_of<Column>;
    if constexpr (is_zip<Column>) {
        std::apply([&](const auto&... part) { (permute(part, n, positions), ...); },
                   column.parts());
    } else if constexpr (!is_discard<Column>) {
        temporary_columns<System, element> memory(n.bound());
        const auto copy = memory.begin();
        if constexpr (host_system<System>) {
            const auto size = static_cast<std::ptrdiff_t>(n.bound());
            parallel<System>::for_each(size, [&](std::ptrdiff_t i) {
                copy[i] = std::move(column[static_cast<std::ptrdiff_t>(positions[i])]);
            });
            parallel<System>::for_each(size,
                                       [&](std::ptrdiff_t i) { column[i] = std::move(copy[i]); });
        } else {
            parallel<System>::transform(permutation_iterator(column, positions), n, copy,
                                        std::identity{});
            parallel<System>::transform(copy, n, column, std::identity{});
        }
    }
}

/// Calls `sort(positions)` on the numbers below `n`, and then puts `columns` in their order.
template <class System, class Columns, class Sort>
void sort_positions(const Columns& columns, size_on<System> n, const Sort& sort) {
    const auto in = [&]<class Position>(counting_iterator<Position> numbers) {
        const temporary<System, Position> memory(n.bound());
        const auto positions = memory.view().begin();
        parallel<System>::transform(numbers, n, positions, std::identity{});
        sort(positions);
        permute(columns, n, positions);
    };
    if (n.bound() <= UINT32_MAX)
        in(counting_iterator<std::uint32_t>(0));
    else
        in(counting_iterator<std::uint64_t>(0));
}

template <class Less>
struct by_key {
    Less less;

    WEFT_HOST_CALLS_ALLOWED
    template <class Row>
    WEFT_HD auto operator()(const Row& a, const Row& b) const {
        return call_on_lanes(less, std::get<0>(a), std::get<0>(b));
    }
};

template <class System, class Keys, class Less>
struct by_key_at {
    Keys keys;
    Less less;

    WEFT_HOST_CALLS_ALLOWED
    template <class U>
    WEFT_HD auto operator()(const U& a, const U& b) const {
        if constexpr (traces_functors<System>)
            return call_on_lanes(less, weft::load(keys, a), weft::load(keys, b));
        else
            return less(elements_of<Keys>{keys}(a), elements_of<Keys>{keys}(b));
    }
};

/// Sorts each segment of up to `most` rows. A longer one keeps its ties in their order.
template <class System, class Keys, class Values, class Offsets, class Less>
void sort_by_comparison(const Keys& keys, const Values& values,
                        const sorted_segments<System, Offsets>& segments, const Less& less,
                        std::size_t most = SIZE_MAX) {
    if constexpr (!moves_itself<System, value_of<Keys>, widest_key>()) {
        sort_positions(rows_of(keys, values), segments.rows, [&](const auto& positions) {
            sort_by_comparison(positions, no_values{}, segments,
                               by_key_at<System, Keys, Less>{keys, less}, most);
        });
    } else if constexpr (!carried_values<System, Values>) {
        sort_positions(values, segments.rows, [&](const auto& positions) {
            sort_by_comparison(keys, positions, segments, less, most);
        });
    } else {
        using order = std::conditional_t<is_discard<Values>, Less, by_key<Less>>;
        if constexpr (host_system<System>)
            sort_on_threads(rows_of(keys, values), segments, order{less}, most);
        else
            sort_on_groups(rows_of(keys, values), segments, order{less}, most);
    }
}

} // namespace weft::detail
