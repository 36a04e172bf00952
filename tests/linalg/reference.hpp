// Textbook matrices in double, and their copies on a system.
#pragma once

#include "support/conformance.hpp"

#include <weft/linalg.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <limits>
#include <random>
#include <vector>

namespace test {

namespace la = weft::linalg;
using la::layout;

inline constexpr layout layouts[] = {layout::column_major, layout::row_major};
inline constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();

struct grid {
    std::size_t rows, columns;
    std::vector<double> by_rows = std::vector<double>(rows * columns);

    double& operator()(std::size_t i, std::size_t j) { return by_rows[i * columns + j]; }
    double operator()(std::size_t i, std::size_t j) const { return by_rows[i * columns + j]; }

    template <class F>
    static grid of(std::size_t rows, std::size_t columns, const F& element) {
        grid made{rows, columns};
        for (std::size_t i = 0; i < rows; ++i)
            for (std::size_t j = 0; j < columns; ++j)
                made(i, j) = element(i, j);
        return made;
    }

    /// Between -1 and 1, and exact as floats.
    static grid random(std::size_t rows, std::size_t columns, unsigned seed) {
        std::mt19937 bits(seed);
        return of(rows, columns,
                  [&](auto, auto) { return static_cast<double>(bits() >> 8) * 0x1p-23 - 1; });
    }

    static grid filled(std::size_t rows, std::size_t columns, double value) {
        return {rows, columns, std::vector<double>(rows * columns, value)};
    }

    grid transposed() const {
        return of(columns, rows, [&](auto i, auto j) { return (*this)(j, i); });
    }

    grid magnitudes() const {
        return of(rows, columns, [&](auto i, auto j) { return std::abs((*this)(i, j)); });
    }

    grid plus(const grid& other, double factor = 1) const {
        return of(rows, columns,
                  [&](auto i, auto j) { return (*this)(i, j) + factor * other(i, j); });
    }

    grid operator*(double factor) const { return grid{rows, columns}.plus(*this, factor); }

    grid operator*(const grid& right) const {
        return of(rows, right.columns, [&](auto i, auto j) {
            long double sum = 0;
            for (std::size_t k = 0; k < columns; ++k)
                sum += (*this)(i, k) * right(k, j);
            return static_cast<double>(sum);
        });
    }

    bool operator==(const grid&) const = default;
};

/// Whether each element is within some tens of roundings of its `scale`.
template <class T>
testing::AssertionResult is_close(const grid& got, const grid& wanted, const grid& scale) {
    for (std::size_t k = 0; k < wanted.by_rows.size(); ++k)
        if (!(std::abs(got.by_rows.at(k) - wanted.by_rows[k]) <=
              40 * std::numeric_limits<T>::epsilon() * scale.by_rows[k]))
            return testing::AssertionFailure()
                   << "row " << k / wanted.columns << ", column " << k % wanted.columns << " of "
                   << wanted.rows << " x " << wanted.columns << " is " << got.by_rows[k] << ", not "
                   << wanted.by_rows[k];
    return testing::AssertionSuccess();
}

/// Whether the residual of `a x = b` is as small as rounding `a` and `x` would make it.
template <class T>
testing::AssertionResult solves(const grid& a, const grid& x, const grid& b) {
    const grid terms = a.magnitudes() * x.magnitudes();
    const double largest = terms.by_rows.empty() ? 0 : std::ranges::max(terms.by_rows);
    return is_close<T>(a * x, b, grid::filled(b.rows, b.columns, largest));
}

/// A grid on a system, at an odd address, with NaNs around it and between its lines.
template <class System, class T>
class staged {
public:
    explicit staged(const grid& a, layout order = layout::column_major)
        : shape_(a), order_(order), stride_((order == layout::row_major ? a.columns : a.rows) + 3),
          memory_(padded(a)) {}

    la::matrix_view<System, T> view() {
        return {memory_.subspan(1), shape_.rows, shape_.columns, order_, stride_};
    }

    /// Of a single column.
    weft::pointer<System, T> vector() { return memory_.subspan(1, shape_.rows); }

    grid read() const {
        std::vector<T> all = weft::to_vector(memory_);
        grid found = grid::of(shape_.rows, shape_.columns, [&](auto i, auto j) {
            return std::exchange(all[place(i, j)], T(not_a_number));
        });
        EXPECT_TRUE(std::ranges::all_of(all, [](T x) { return std::isnan(x); }))
            << "a write outside the matrix";
        return found;
    }

private:
    std::size_t place(std::size_t i, std::size_t j) const {
        return 1 + (order_ == layout::row_major ? i * stride_ + j : j * stride_ + i);
    }

    std::vector<T> padded(const grid& a) const {
        std::vector<T> all(2 + stride_ * std::max<std::size_t>(
                                             order_ == layout::row_major ? a.rows : a.columns, 1),
                           T(not_a_number));
        for (std::size_t i = 0; i < a.rows; ++i)
            for (std::size_t j = 0; j < a.columns; ++j)
                all[place(i, j)] = static_cast<T>(a(i, j));
        return all;
    }

    grid shape_;
    layout order_;
    std::size_t stride_;
    weft::allocation<System, T> memory_;
};

/// Grids of one shape, packed on a system.
template <class System, class T>
class staged_batch {
public:
    explicit staged_batch(const std::vector<grid>& members, layout order = layout::column_major)
        : memory_(members.size() * members[0].by_rows.size()),
          view_(memory_, members.size(), members[0].rows, members[0].columns, order) {
        std::vector<T> all;
        for (const grid& a : members)
            for (const double x : (order == layout::row_major ? a : a.transposed()).by_rows)
                all.push_back(static_cast<T>(x));
        weft::copy(all, memory_);
    }

    la::batch_view<System, T> view() { return view_; }

    grid read(std::size_t k) const {
        const std::vector<T> found = la::to_vector(view_[k], layout::row_major);
        return {view_.rows(), view_.columns(), {found.begin(), found.end()}};
    }

private:
    weft::allocation<System, T> memory_;
    la::batch_view<System, T> view_;
};

template <class System, class T>
struct setting {
    using system = System;
    using real = T;
};

template <class... Systems>
auto both_precisions(testing::Types<Systems...>)
    -> testing::Types<setting<Systems, float>..., setting<Systems, double>...>;

struct setting_names {
    template <class Setting>
    static std::string GetName(int) {
        return std::string(Setting::system::name) +
               (sizeof(typename Setting::real) == 4 ? "_float" : "_double");
    }
};

template <class Setting>
using on_device = staged<typename Setting::system, typename Setting::real>;
template <class Setting>
using batch_on_device = staged_batch<typename Setting::system, typename Setting::real>;
template <class Setting, class T = typename Setting::real>
using column_of = weft::allocation<typename Setting::system, T>;
template <class Setting>
using real_of = typename Setting::real;

template <class Setting>
weft::capabilities flags() {
    return weft::parallel<typename Setting::system>::capabilities();
}

} // namespace test

// NOLINTBEGIN(bugprone-macro-parentheses)
#define WEFT_LINALG_SUITE(name)                                                                    \
    template <class Setting>                                                                       \
    class name : public test::on_system<typename Setting::system> {};                              \
    TYPED_TEST_SUITE(name, decltype(test::both_precisions(test::systems{})), test::setting_names)
// NOLINTEND(bugprone-macro-parentheses)
