// Room for the elements of any iterator, in which each field of a tuple has a column of its own.
#pragma once

#include <weft/core/allocation.hpp>
#include <weft/core/iterators.hpp>
#include <weft/parallel.hpp>

#include <cstddef>
#include <functional>
#include <tuple>
#include <utility>

namespace weft::detail::distribution {

template <class System, class... Fields>
class zipped_rows;

template <class System, class T>
struct room_for {
    using type = allocation<System, T>;
};
template <class System, class... Fields>
struct room_for<System, std::tuple<Fields...>> {
    using type = zipped_rows<System, Fields...>;
};

template <class System, class T>
using rows = typename room_for<System, T>::type;

/// What the distributed calls use of an `allocation`.
template <class System, class... Fields>
class zipped_rows {
public:
    using value_type = std::tuple<Fields...>;

    std::tuple<rows<System, Fields>...> columns;

    explicit zipped_rows(std::size_t n = 0) : columns(((void)sizeof(Fields), n)...) {}

    std::size_t size() const { return std::get<0>(columns).size(); }

    void resize(std::size_t n) {
        std::apply([n](auto&... each) { (each.resize(n), ...); }, columns);
    }

    auto begin() {
        return std::apply([](auto&... each) { return make_zip_iterator(each.begin()...); },
                          columns);
    }

    value_type get(std::size_t i) const {
        return std::apply([i](const auto&... each) { return value_type(each.get(i)...); }, columns);
    }
};

/// Calls `visit(a, b)` for each column of two sets of rows that have the same fields.
template <class A, class B, class Visit>
void for_each_column_of(A& a, B& b, const Visit& visit) {
    if constexpr (requires { a.columns; })
        [&]<std::size_t... k>(std::index_sequence<k...>) {
            (for_each_column_of(std::get<k>(a.columns), std::get<k>(b.columns), visit), ...);
        }(std::make_index_sequence<std::tuple_size_v<decltype(a.columns)>>{});
    else
        visit(a, b);
}

template <class System, class In>
rows<System, value_of<In>> copy_of(In first, std::size_t n) {
    rows<System, value_of<In>> made(n);
    parallel<System>::transform(first, n, made.begin(), std::identity{});
    return made;
}

/// A copy in the memory of another system.
template <class System, class Rows>
rows<System, typename Rows::value_type> moved_to(const Rows& from) {
    rows<System, typename Rows::value_type> made(from.size());
    for_each_column_of(from, made, [](const auto& own, auto& copy) { weft::copy(own, copy); });
    return made;
}

} // namespace weft::detail::distribution
