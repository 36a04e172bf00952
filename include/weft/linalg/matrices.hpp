// The one form in which dense operands reach a system.
#pragma once

#include <weft/linalg/base.hpp>

#include <algorithm>
#include <climits>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

namespace weft::linalg::detail {

/// `count` matrices of one shape. A vector is a column, and a transpose is the other layout.
/// A *line* is a column, or a row if `by_rows`: its elements are neighbours.
template <class System, class T>
struct matrices {
    using system = System;
    using value_type = std::remove_const_t<T>;
    using input = matrices<System, const T>;
    static_assert(real<value_type>, "weft::linalg computes in float or double");

    T* data = nullptr;
    int rows = 0, columns = 0;
    int stride = 1; ///< From one line to the next.
    bool by_rows = false;
    int count = 1;
    std::size_t step = 0; ///< From one matrix to the next; 0 if there is only one.

    static matrices packed(T* data, int rows, int columns, bool by_rows = false, int count = 1) {
        return {data,
                rows,
                columns,
                std::max(by_rows ? columns : rows, 1),
                by_rows,
                count,
                count > 1 ? std::size_t(rows) * columns : 0};
    }

    input read() const { return {data, rows, columns, stride, by_rows, count, step}; }

    int line_length() const { return by_rows ? columns : rows; }
    int lines() const { return by_rows ? rows : columns; }
    int row_step() const { return by_rows ? stride : 1; }
    int column_step() const { return by_rows ? 1 : stride; }

    std::size_t size() const { return std::size_t(rows) * columns * count; }
    bool empty() const { return rows == 0 || columns == 0 || count == 0; }

    /// From the first element to the last, with the gaps.
    std::size_t extent() const {
        return empty() ? 0 : (count - 1) * step + std::size_t(lines() - 1) * stride + line_length();
    }

    pointer<System, T> memory() const { return {data, extent()}; }
    bool is_packed() const { return extent() == size(); }

    matrices transposed() const { return {data, columns, rows, stride, !by_rows, count, step}; }
    matrices operator[](std::size_t k) const {
        return {data + k * step, rows, columns, stride, by_rows};
    }

    matrices block(int row, int column, int height, int width) const {
        matrices part{data, height, width, stride, by_rows, count, step};
        if (!part.empty())
            part.data += std::size_t(row) * row_step() + std::size_t(column) * column_step();
        return part;
    }

    /// As a row.
    matrices diagonal() const {
        return {
            data,  1,   std::min(rows, columns), rows > 1 && columns > 1 ? stride + 1 : 1, false,
            count, step};
    }

    std::string shape() const {
        return message(count != 1 ? message(count, " matrices of ") : "", rows, " x ", columns);
    }
};

/// The host's systems share their memory.
template <host_system System, class T>
matrices<cpu, T> on_cpu(matrices<System, T> a) {
    return {a.data, a.rows, a.columns, a.stride, a.by_rows, a.count, a.step};
}

/// Whether two operands share an element. Blocks of one matrix may interleave without doing so.
template <class System, class T>
bool share_elements(matrices<System, const T> a, matrices<System, const T> b) {
    const auto place = [](const T* data) {
        return reinterpret_cast<std::uintptr_t>(data) / sizeof(T);
    };
    if (place(b.data) < place(a.data)) std::swap(a, b);
    const std::size_t distance = place(b.data) - place(a.data);
    if (b.empty() || distance >= a.extent()) return false;
    if (a.count > 1 || b.count > 1 || (b.lines() > 1 && a.stride != b.stride)) return true;
    const std::size_t line = distance / a.stride, offset = distance % a.stride;
    return std::cmp_less(offset, a.line_length()) ||
           (std::cmp_greater(offset + b.line_length(), a.stride) &&
            std::cmp_less(line + 1, a.lines()));
}

template <class System, class T>
void require_apart(std::string_view call, matrices<System, const T> input,
                   matrices<System, T> output) {
    if (share_elements(input, output.read()))
        throw invalid_argument(message(call, ": the output overlaps an input"));
}

/// The same for integers, which are taken as the elements that they have a byte in.
template <class System, class T>
void require_apart(std::string_view call, pointer<System, const int> input,
                   matrices<System, T> output) {
    if (input.empty()) return;
    const std::size_t before = reinterpret_cast<std::uintptr_t>(input.data()) % sizeof(T),
                      elements = (before + input.size() * sizeof(int) - 1) / sizeof(T) + 1;
    require_apart(call,
                  matrices<System, const T>::packed(
                      reinterpret_cast<const T*>(input.data()),
                      static_cast<int>(std::min<std::size_t>(elements, INT_MAX)), 1),
                  output);
}

template <class From, class To>
void require_same_shape(std::string_view call, const From& from, const To& to) {
    if (from.rows != to.rows || from.columns != to.columns || from.count != to.count)
        throw invalid_argument(
            message(call, ": wrong shapes: ", from.shape(), " do not fit ", to.shape()));
}

template <class A>
void require_square(std::string_view call, const A& a) {
    if (a.rows != a.columns)
        throw invalid_argument(message(call, ": the matrix must be square, not ", a.shape()));
}

/// Packed matrices with memory of their own, which is not initialised.
template <class System, class T>
class owned_matrices {
public:
    owned_matrices(int rows, int columns, bool by_rows = false, int count = 1)
        : shape_(matrices<System, T>::packed(nullptr, rows, columns, by_rows, count)),
          elements_(shape_.size()) {
        shape_.data = elements_.data();
    }

    matrices<System, T> operator*() const { return shape_; }
    const matrices<System, T>* operator->() const { return &shape_; }

private:
    emptied_by_move<matrices<System, T>> shape_;
    allocation<System, T> elements_;
};

} // namespace weft::linalg::detail
