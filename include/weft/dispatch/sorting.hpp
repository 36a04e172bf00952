// The sorts on iterators. A system sorts one array of keys and one of values, so any other columns
// are copied to those and back.
#pragma once

#include <weft/core/effects.hpp>
#include <weft/core/iterator_traits.hpp>
#include <weft/core/iterators.hpp>
#include <weft/core/pointer.hpp>
#include <weft/core/size.hpp>
#include <weft/core/temporary.hpp>
#include <weft/dispatch/checks.hpp>
#include <weft/dispatch/vetting.hpp>
#include <weft/systems/common/sort.hpp>
#include <weft/systems/contract.hpp>

#include <cstddef>
#include <functional>
#include <string_view>
#include <tuple>
#include <utility>

namespace weft::detail {

/// A trivially copyable `row` for an element, and the iterator over such elements in those rows.
template <class Element>
struct packing {
    using row = Element;

    template <class Rows>
    static Rows columns(Rows first) {
        return first;
    }
};

template <std::size_t Number, class T>
struct row_field {
    T value;
};

template <class Numbers, class... Fields>
struct tuple_packing;

template <std::size_t... k, class... Fields>
struct tuple_packing<std::index_sequence<k...>, Fields...> {
    struct row : row_field<k, typename packing<Fields>::row>... {};

    template <class Rows>
    static auto columns(Rows first) {
        const auto column = [&]<class Field>(auto member, packing<Field>) {
            return packing<Field>::columns(weft::make_member_iterator(first, member));
        };
        return zip_iterator(std::make_tuple(
            column(&row_field<k, typename packing<Fields>::row>::value, packing<Fields>{})...));
    }
};

template <class... Fields>
struct packing<std::tuple<Fields...>>
    : tuple_packing<std::index_sequence_for<Fields...>, Fields...> {};

/// Copies `data` to `copy`, calls `sort`, and copies back. `data` changes only in that last step,
/// so a failure never parts a key from its value.
template <class System, class Data, class Copy, class Sort>
void sort_in_copy(std::string_view call, const Data& data, size_on<System> n, const Copy& copy,
                  const Sort& sort) {
    require_one_to_one<System>(call, copy, n, data);
    const auto move = [&](const auto& from, const auto& to) {
        std::identity same;
        const rules_scope pure({.must_be_pure = true});
        const on<System> system = vetting<System>(n.bound()).iterator(data).system();
        do_transform(system, from, for_system(n), to, same);
    };
    move(detail::unwrap(data), copy);
    sort();
    move(copy, detail::unwrap(data));
}

template <class System, class It>
void require_sortable(std::string_view what, const It& first, size_on<System> n) {
    static_assert(!takes_any<value_of<It>>, "a sort reads its columns as well as writing them");
    require_room("sort", what, first, n.bound());
    require_count_apart("sort", n, first, n.bound());
}

template <class System, class Keys, class Order>
void sort_keys(const Keys& keys, size_on<System> n, Order order) {
    using key = value_of<Keys>;
    require_sortable("the key column", keys, n);
    if constexpr (has_address<Keys>) {
        sort_columns(pointer<System, key>(detail::unwrap(keys), n.bound()),
                     pointer<System, no_value>{}, {}, key_bits<key>, order, n.count());
    } else {
        const temporary<System, key> copy(n.bound());
        sort_in_copy("sort", keys, n, copy.data(), [&] { sort_keys(copy.data(), n, order); });
    }
}

/// Zipped values move as one struct, which costs less than a gather for each of their columns.
template <class System, class Keys, class Values, class Order>
void sort_pairs(const Keys& keys, size_on<System> n, const Values& values, int bits, Order order) {
    using key = value_of<Keys>;
    using value = value_of<Values>;
    require_sortable("the key column", keys, n);
    require_sortable("the value column", values, n);
    if constexpr (has_address<Keys> && has_address<Values>) {
        sort_columns(pointer<System, key>(detail::unwrap(keys), n.bound()),
                     pointer<System, value>(detail::unwrap(values), n.bound()), {}, bits, order,
                     n.count());
    } else {
        const temporary<System, key> own_keys(n.bound());
        const temporary<System, typename packing<value>::row> rows(n.bound());
        sort_in_copy("sort_by_key", zip_iterator(keys, values), n,
                     zip_iterator(own_keys.data(), packing<value>::columns(rows.data())),
                     [&] { sort_pairs(own_keys.data(), n, rows.data(), bits, order); });
    }
}

} // namespace weft::detail
