// Vectors, dense products and triangular solves.
//
// Calls run in the current context, and on a GPU they queue like primitives. An operand whose
// factor is zero is not read, so it may hold NaNs or nothing yet.
#pragma once

#include <weft/linalg/base.hpp>
#include <weft/linalg/elements.hpp>
#include <weft/linalg/matrices.hpp>
#include <weft/linalg/systems.hpp>
#include <weft/linalg/views.hpp>

#include <string_view>

namespace weft::linalg {
namespace detail {

/// Checks `c = alpha a b + beta c`, where `a` may be sparse. If that needs no product, it is done
/// here, and the result is true.
template <class A, class System, class T>
bool settle_product(std::string_view call, T alpha, const A& a, matrices<System, const T> b, T beta,
                    matrices<System, T> c) {
    const auto serves = [&](int count) { return count == 1 || count == c.count; };
    if (a.columns != b.rows || a.rows != c.rows || b.columns != c.columns || !serves(a.count) ||
        !serves(b.count))
        throw invalid_argument(message(call, ": wrong shapes: ", a.shape(), " times ", b.shape(),
                                       " does not give ", c.shape()));
    require_apart(call, b, c);
    if (c.empty()) return true;
    if (alpha != 0 && !a.empty()) return false;
    write_scaled(beta, c.read(), c);
    return true;
}

template <class System, class T>
void dense_product(std::string_view call, T alpha, matrices<System, const T> a,
                   matrices<System, const T> b, T beta, matrices<System, T> c) {
    require_apart(call, a, c);
    if (settle_product(call, alpha, a, b, beta, c)) return;
    if (c.by_rows)
        multiply(alpha, b.transposed(), a.transposed(), beta, c.transposed());
    else
        multiply(alpha, a, b, beta, c);
}

/// `axpy` of a vector onto itself, which BLAS does not allow.
template <class T>
struct add_multiple {
    T alpha;

    template <class U>
    WEFT_HD U operator()(const U& x) const {
        return alpha * x + x;
    }
};

template <class System, class T>
struct is_no_divisor {
    element_reader<System, T> element;

    template <class U>
    WEFT_HD auto operator()(const U& i) const {
        return !(weft::abs(element(i)) > T{0});
    }
};

} // namespace detail

template <vector_operand X, vector_operand Y>
auto dot(const X& x, const Y& y) {
    weft::detail::require_same_size("dot", "x", x.size(), "y", y.size());
    return x.empty() ? 0 : detail::dot(detail::input<X>(x), detail::input<X>(y));
}

/// The Euclidean norm. The squares neither overflow nor underflow.
template <vector_operand X>
auto norm(const X& x) {
    return x.empty() ? 0 : detail::norm(detail::input<X>(x));
}

/// `x = alpha x`
template <vector_operand X>
void scale(detail::value_of<X> alpha, X&& x) {
    if (alpha == 0)
        parallel<detail::system_of<X>>::fill(x.begin(), x.size(), alpha);
    else if (!x.empty())
        detail::scale(alpha, detail::output(x));
}

/// `y = alpha x + y`
template <vector_operand X, vector_operand Y>
void axpy(detail::value_of<Y> alpha, const X& x, Y&& y) {
    weft::detail::require_same_size("axpy", "x", x.size(), "y", y.size());
    const bool is_in_place = weft::detail::data_of(x) == weft::detail::data_of(y);
    if (!is_in_place) detail::require_apart("axpy", detail::input<Y>(x), detail::output(y));
    if (alpha == 0 || y.empty()) return;
    if (is_in_place)
        parallel<detail::system_of<Y>>::transform(y.begin(), y.size(), y.begin(),
                                                  detail::add_multiple<decltype(alpha)>{alpha});
    else
        detail::axpy(alpha, detail::input<Y>(x), detail::output(y));
}

/// `y = alpha a x + beta y`. For the transpose, pass `a.transposed()`.
template <dense_operand A, vector_operand X, vector_operand Y>
void gemv(detail::value_of<Y> alpha, const A& a, const X& x, detail::value_of<Y> beta, Y&& y) {
    detail::dense_product("gemv", alpha, detail::input<Y>(a), detail::input<Y>(x), beta,
                          detail::output(y));
}

/// `c = alpha a b + beta c`, in any layouts. If `c` is a batch, each of `a` and `b` is a batch of
/// as many matrices, or one matrix for all.
template <dense_operand A, dense_operand B, dense_operand C>
void gemm(detail::value_of<C> alpha, const A& a, const B& b, detail::value_of<C> beta, C&& c) {
    detail::dense_product("gemm", alpha, detail::input<C>(a), detail::input<C>(b), beta,
                          detail::output(c));
}

/// Replaces `b`, a vector or a matrix, with the `x` for which `a x = b`. Only `part` of `a` is
/// read: of `a` as it is passed, so the transpose of a lower triangle is an upper one. A zero or
/// NaN on the diagonal throws `singular_matrix`.
template <dense_operand A, dense_operand B>
void triangular_solve(const A& a, triangle part, B&& b) {
    const auto left = detail::input<B>(a);
    const auto right = detail::output(b);
    detail::require_square("triangular_solve", left);
    if (left.rows != right.rows || left.count != 1 || right.count != 1)
        throw invalid_argument(detail::message("triangular_solve: wrong shapes: the matrix is ",
                                               left.shape(), " but the right side is ",
                                               right.shape()));
    detail::require_apart("triangular_solve", left, right);
    if (right.empty()) return;
    using system = detail::system_of<B>;
    const detail::is_no_divisor<system, detail::value_of<B>> on_diagonal{
        detail::element_reader(left.diagonal())};
    if (const auto zero =
            detail::first_where<system>(detail::is_unit(part) ? 0 : left.rows, on_diagonal))
        throw singular_matrix(detail::message(
            "triangular_solve: the matrix is singular: its diagonal is zero or NaN in row ",
            *zero));
    detail::solve_triangle(left, part, right);
}

} // namespace weft::linalg
