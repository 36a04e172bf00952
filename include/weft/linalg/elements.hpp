// What is done element by element, with the primitives.
#pragma once

#include <weft/algorithms/find_if.hpp>
#include <weft/linalg/base.hpp>
#include <weft/linalg/matrices.hpp>
#include <weft/parallel.hpp>

#include <concepts>
#include <cstddef>
#include <optional>
#include <vector>

namespace weft::linalg::detail {

/// Where each element lies, when they are counted down the columns.
struct element_places {
    u64 rows, columns, row_step, column_step, step;

    template <class System, class T>
    explicit element_places(matrices<System, T> a)
        : rows(a.rows), columns(a.columns), row_step(a.row_step()), column_step(a.column_step()),
          step(a.step) {}

    template <class U>
    WEFT_HD U operator()(const U& i) const {
        const U column = i / rows, matrix = column / columns;
        return (i - column * rows) * row_step + (column - matrix * columns) * column_step +
               matrix * step;
    }
};

template <class System, class T>
struct element_reader {
    pointer<System, const T> memory;
    element_places place;

    explicit element_reader(matrices<System, const T> a) : memory(a.memory()), place(a) {}

    template <class U>
    WEFT_HD auto operator()(const U& i) const {
        return weft::load(memory, place(i));
    }
};

/// Stores `factor` times the source's elements. Zero times anything is zero here.
template <class System, class T>
struct element_writer {
    element_reader<System, T> source;
    T factor;
    pointer<System, T> memory;
    element_places place;

    template <class U>
    WEFT_HD void operator()(const U& i) const {
        if (factor == 0)
            weft::store(memory, place(i), T{0});
        else if (factor == 1)
            weft::store(memory, place(i), source(i));
        else
            weft::store(memory, place(i), factor * source(i));
    }
};

template <class System, class T>
void write_scaled(T factor, matrices<System, const T> from, matrices<System, T> to) {
    if (to.by_rows) return write_scaled(factor, from.transposed(), to.transposed());
    parallel<System>::for_each(
        u64{to.size()},
        element_writer<System, T>{element_reader(from), factor, to.memory(), element_places(to)});
}

/// Between any systems and layouts.
template <class From, class To, class T>
void copy_elements(matrices<From, const T> from, matrices<To, T> to) {
    const bool same_order = from.by_rows == to.by_rows || to.rows == 1 || to.columns == 1;
    if (from.is_packed() && to.is_packed() && same_order) {
        weft::copy(from.memory(), to.memory());
    } else if constexpr (std::same_as<From, To>) {
        write_scaled(T{1}, from, to);
    } else if (to.is_packed()) {
        const owned_matrices<From, T> staged(to.rows, to.columns, to.by_rows, to.count);
        copy_elements(from, *staged);
        copy_elements(staged->read(), to);
    } else {
        const owned_matrices<To, T> staged(to.rows, to.columns, to.by_rows, to.count);
        copy_elements(from, *staged);
        copy_elements(staged->read(), to);
    }
}

template <class To, class From, class T>
owned_matrices<To, T> copy_on(matrices<From, const T> from, bool by_rows = false) {
    owned_matrices<To, T> copied(from.rows, from.columns, by_rows, from.count);
    copy_elements(from, *copied);
    return copied;
}

template <class System, class T>
std::vector<T> on_the_host(matrices<System, const T> a, bool by_rows = false) {
    std::vector<T> host(a.size());
    copy_elements(a, matrices<cpu, T>::packed(host.data(), a.rows, a.columns, by_rows, a.count));
    return host;
}

/// The least `i` below `n` for which `holds(i)`.
template <class System, class Predicate>
std::optional<u64> first_where(std::size_t n, const Predicate& holds) {
    const u64 first = weft::find_if<System>(counting_iterator<u64>(0), n, holds);
    return first < n ? std::optional(first) : std::nullopt;
}

template <class System, class T>
T element_at(pointer<System, const T> elements, std::size_t i) {
    return to_vector(elements.subspan(i, 1)).front();
}

} // namespace weft::linalg::detail
