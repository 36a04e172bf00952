// Prepared sparse matrices, and sparse products.
#pragma once

#include <weft/linalg/base.hpp>
#include <weft/linalg/csr.hpp>
#include <weft/linalg/dense.hpp>
#include <weft/linalg/systems.hpp>
#include <weft/linalg/views.hpp>

#include <cstddef>
#include <memory>
#include <string_view>
#include <utility>

namespace weft::linalg {

/// A prepared CSR matrix. It owns its arrays, and keeps them on the system with their analysis. Any
/// number of threads and contexts on its device may multiply by it at once.
template <class System, class T>
class sparse_matrix {
public:
    using system = System;
    using value_type = T;

    /// Takes the arrays, which are as for `csr_view`. If they are malformed, they stay yours.
    sparse_matrix(std::size_t rows, std::size_t columns, allocation<System, int>&& offsets,
                  allocation<System, int>&& indices, allocation<System, T>&& values)
        : view_(csr_view<System, T>(rows, columns, offsets, indices, values)) {
        detail::require_well_formed("sparse_matrix", view_.raw());
        if (!values.empty()) plan_ = std::make_unique<detail::sparse_plan<System, T>>(view_.raw());
        offsets_ = std::move(offsets);
        indices_ = std::move(indices);
        values_ = std::move(values);
    }

    /// A copy of a matrix on any system.
    template <class From>
    explicit sparse_matrix(const csr_view<From, T>& from)
        : sparse_matrix(from.rows(), from.columns(), here(from.offsets()), here(from.indices()),
                        here(from.values())) {}

    std::size_t rows() const { return view_.rows(); }
    std::size_t columns() const { return view_.columns(); }

    /// They may be changed between calls.
    pointer<System, T> values() { return values_; }
    pointer<System, const T> values() const { return values_; }

    const csr_view<System, T>& view() const { return view_; }
    const detail::sparse_plan<System, T>& plan() const { return *plan_; }

    /// The context that its arrays belong to.
    const weft::context<System>& context() const { return values_.context(); }

private:
    template <class From, class Element>
    static allocation<System, Element> here(pointer<From, const Element> from) {
        allocation<System, Element> copied(from.size());
        weft::copy(from, copied);
        return copied;
    }

    detail::emptied_by_move<csr_view<System, T>> view_;
    allocation<System, int> offsets_, indices_;
    allocation<System, T> values_;
    std::unique_ptr<detail::sparse_plan<System, T>> plan_;
};

template <class System, class T>
sparse_matrix(csr_view<System, T>) -> sparse_matrix<System, T>;

/// A `csr_view` or a `sparse_matrix`.
template <class A>
concept sparse_operand =
    weft::detail::one_of<A, csr_view<typename A::system, typename A::value_type>,
                         sparse_matrix<typename A::system, typename A::value_type>>;

namespace detail {

template <class System, class T>
const csr<System, T>& checked(std::string_view call, const csr_view<System, T>& a) {
    require_well_formed(call, a.raw());
    return a.raw();
}

template <class System, class T>
const csr<System, T>& checked(std::string_view call, const sparse_matrix<System, T>& a) {
    if constexpr (!host_system<System>)
        if (!weft::detail::current_driver<System>().reaches(a.context().native()))
            throw invalid_argument(message(
                call, ": the sparse matrix is on another device: make its context() current"));
    return a.view().raw();
}

template <class A, class System, class T>
void sparse_product(std::string_view call, T alpha, const A& a, matrices<System, const T> b, T beta,
                    matrices<System, T> c) {
    const csr<System, T>& raw = checked(call, a);
    if (c.count != 1) throw invalid_argument(message(call, ": a sparse product takes no batch"));
    require_apart(call, raw_of(raw.values), c);
    require_apart(call, raw.offsets, c);
    require_apart(call, raw.indices, c);
    if (settle_product(call, alpha, raw, b, beta, c)) return;
    if constexpr (requires { a.plan(); })
        a.plan().multiply(alpha, b, beta, c);
    else
        sparse_plan<System, T>(raw).multiply(alpha, b, beta, c);
}

} // namespace detail

/// `y = alpha a x + beta y`
template <sparse_operand A, vector_operand X, vector_operand Y>
void gemv(detail::value_of<Y> alpha, const A& a, const X& x, detail::value_of<Y> beta, Y&& y) {
    detail::sparse_product("gemv", alpha, a, detail::input<A>(x), beta, detail::output(y));
}

/// `c = alpha a b + beta c`, in any layouts. Row-major is the fastest.
template <sparse_operand A, dense_operand B, dense_operand C>
void gemm(detail::value_of<C> alpha, const A& a, const B& b, detail::value_of<C> beta, C&& c) {
    detail::sparse_product("gemm", alpha, a, detail::input<A>(b), beta, detail::output(c));
}

} // namespace weft::linalg
