// Matrices and batches of them, as views of a system's memory.
#pragma once

#include <weft/linalg/base.hpp>
#include <weft/linalg/matrices.hpp>

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <type_traits>

namespace weft::linalg {

template <class System, class T>
class batch_view;
template <class System, class T>
class dense_matrix;

/// A matrix in `System`'s memory. It owns nothing.
template <class System, class T>
class matrix_view {
public:
    using system = System;
    using value_type = std::remove_const_t<T>;

    /// `elements` has exactly `rows * columns`.
    matrix_view(pointer<System, T> elements, std::size_t rows, std::size_t columns,
                layout order = layout::column_major)
        : raw_(raw_type::packed(elements.data(), detail::counted("rows", rows),
                                detail::counted("columns", columns), order == layout::row_major)) {
        if (elements.size() != raw_.size()) refuse(elements);
    }

    /// Each column, or each row of a row-major matrix, starts `stride` after the one before.
    matrix_view(pointer<System, T> elements, std::size_t rows, std::size_t columns, layout order,
                std::size_t stride)
        : raw_{elements.data(), detail::counted("rows", rows), detail::counted("columns", columns),
               std::max(detail::counted("elements in a stride", stride), 1),
               order == layout::row_major} {
        if (std::cmp_less(stride, raw_.line_length()))
            throw invalid_argument(detail::message("matrix_view: the stride ", stride,
                                                   " is too short for ", raw_.shape()));
        if (elements.size() < raw_.extent()) refuse(elements);
    }

    template <std::same_as<value_type> U>
        requires std::is_const_v<T>
    matrix_view(matrix_view<System, U> other) : raw_(other.raw().read()) {}

    std::size_t rows() const { return raw_.rows; }
    std::size_t columns() const { return raw_.columns; }
    std::size_t stride() const { return raw_.stride; }
    layout order() const { return raw_.by_rows ? layout::row_major : layout::column_major; }

    /// From the first element to the last, with the gaps that `stride()` leaves.
    pointer<System, T> elements() const { return raw_.memory(); }

    /// As a vector. Its elements must be neighbours.
    pointer<System, T> column(std::size_t j) const { return block(0, j, rows(), 1).line("column"); }
    pointer<System, T> row(std::size_t i) const { return block(i, 0, 1, columns()).line("row"); }

    /// The same memory in the other layout.
    matrix_view transposed() const { return matrix_view(raw_.transposed()); }

    matrix_view block(std::size_t row, std::size_t column, std::size_t height,
                      std::size_t width) const {
        if (row > rows() || height > rows() - row || column > columns() ||
            width > columns() - column)
            throw invalid_argument(detail::message("block: ", height, " x ", width, " at row ", row,
                                                   ", column ", column, " pass the end of ",
                                                   raw_.shape()));
        return matrix_view(raw_.block(static_cast<int>(row), static_cast<int>(column),
                                      static_cast<int>(height), static_cast<int>(width)));
    }

    detail::matrices<System, T> raw() const { return raw_; }

private:
    using raw_type = detail::matrices<System, T>;
    friend class batch_view<System, T>;
    friend class dense_matrix<System, value_type>;

    explicit matrix_view(raw_type raw) : raw_(raw) {}

    pointer<System, T> line(const char* call) const {
        if (!raw_.is_packed())
            throw invalid_argument(detail::message(call, ": in this layout its elements are ",
                                                   stride(), " apart; use block() instead"));
        return elements();
    }

    [[noreturn]] void refuse(pointer<System, T> elements) const {
        throw invalid_argument(detail::message("matrix_view: ", raw_.shape(), " needs ",
                                               raw_.extent(), " elements, not ", elements.size()));
    }

    raw_type raw_;
};

template <detail::system_range Range, class... Shape>
matrix_view(Range&&, std::size_t, std::size_t, Shape...)
    -> matrix_view<detail::system_of<Range>, detail::element_of<Range>>;

/// Matrices of one shape, one after another in `System`'s memory. It owns nothing.
template <class System, class T>
class batch_view {
public:
    using system = System;
    using value_type = std::remove_const_t<T>;

    /// `elements` has exactly `count * rows * columns`.
    batch_view(pointer<System, T> elements, std::size_t count, std::size_t rows,
               std::size_t columns, layout order = layout::column_major)
        : raw_(detail::matrices<System, T>::packed(
              elements.data(), detail::counted("rows", rows), detail::counted("columns", columns),
              order == layout::row_major, detail::counted("matrices", count))) {
        if (elements.size() != raw_.size() ||
            (count > 0 && elements.size() / count != rows * columns))
            throw invalid_argument(detail::message("batch_view: ", elements.size(),
                                                   " elements do not make ", raw_.shape()));
    }

    std::size_t count() const { return raw_.count; }
    std::size_t rows() const { return raw_.rows; }
    std::size_t columns() const { return raw_.columns; }

    matrix_view<System, T> operator[](std::size_t k) const {
        if (k >= count())
            throw invalid_argument(
                detail::message("batch_view: there is no matrix ", k, " among ", count()));
        return matrix_view<System, T>(raw_[k]);
    }

    /// Of each matrix.
    batch_view transposed() const {
        batch_view other = *this;
        other.raw_ = raw_.transposed();
        return other;
    }

    detail::matrices<System, T> raw() const { return raw_; }

private:
    detail::matrices<System, T> raw_;
};

template <detail::system_range Range, class... Layout>
batch_view(Range&&, std::size_t, std::size_t, std::size_t, Layout...)
    -> batch_view<detail::system_of<Range>, detail::element_of<Range>>;

/// A `pointer`, an `allocation` or a `thrust::device_vector`. Among matrices it is a column.
template <class X>
concept vector_operand =
    detail::system_range<X> &&
    (requires(X& x) { x.subspan(0); } || weft::detail::foreign_range_on<X, detail::system_of<X>>);

/// A vector, a `matrix_view`, a `batch_view` or a `dense_matrix`.
template <class X>
concept dense_operand = vector_operand<X> || requires(X& x) { x.raw().stride; };

namespace detail {

template <class X>
using value_of = typename std::remove_cvref_t<X>::value_type;

template <class X>
auto raw_of(X& x) {
    if constexpr (vector_operand<X>)
        return matrices<system_of<X>, element_of<X>>::packed(
            weft::detail::data_of(x), counted("elements in a vector", x.size()), 1);
    else
        return x.raw();
}

/// An operand that is read, beside one that settles the system and the type.
template <class Like, class X>
auto input(const X& x) {
    static_assert(std::same_as<system_of<X>, system_of<Like>> &&
                      std::same_as<value_of<X>, value_of<Like>>,
                  "the operands of a call have one system and one element type");
    return raw_of(x).read();
}

template <class X>
auto output(X& x) {
    static_assert(!std::is_const_v<std::remove_pointer_t<decltype(raw_of(x).data)>>,
                  "this operand is written, so it cannot be const");
    return raw_of(x);
}

} // namespace detail
} // namespace weft::linalg
