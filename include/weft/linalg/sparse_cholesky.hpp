// Sparse Cholesky, which Eigen does on the host for every system.
#pragma once

#include <weft/linalg/base.hpp>
#include <weft/linalg/pivots.hpp>
#include <weft/linalg/solving.hpp>
#include <weft/linalg/sparse.hpp>
#include <weft/linalg/views.hpp>

#include <Eigen/SparseCholesky>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

namespace weft::linalg {
namespace detail {

/// Rows read as columns make the transpose, so the lower triangle is Eigen's upper one.
///
/// It computes in `double`, because Eigen sums a row of the factor term by term, and one may be as
/// long as the matrix. Pivots are judged by the precision of `T`, which the values came in.
template <class T>
class host_sparse_cholesky {
public:
    /// The factor may have far more than 2^31 entries.
    using matrix = Eigen::SparseMatrix<double, Eigen::ColMajor, std::int64_t>;

    template <class System>
    static matrix fetched(const csr<System, T>& a) {
        const std::vector<int> offsets = weft::to_vector(a.offsets),
                               indices = weft::to_vector(a.indices);
        const std::vector<T> values = weft::to_vector(a.values);
        return Eigen::Map<const Eigen::SparseMatrix<T>>(
                   a.rows, a.rows, static_cast<int>(values.size()), offsets.data(), indices.data(),
                   values.data())
            .template cast<double>();
    }

    explicit host_sparse_cholesky(matrix a) {
        a_.swap(a);
        solver_.analyzePattern(a_);
        factorize();
    }

    void refactor(matrix a) {
        if (!std::equal(a.outerIndexPtr(), a.outerIndexPtr() + a.rows() + 1, a_.outerIndexPtr()) ||
            !std::equal(a.innerIndexPtr(), a.innerIndexPtr() + a.nonZeros(), a_.innerIndexPtr()))
            throw invalid_argument(
                "refactor: the matrix has another pattern than the one analysed");
        a_.swap(a);
        try {
            factorize();
        } catch (const not_positive_definite&) {
            a_.swap(a);
            factorize();
            throw;
        }
    }

    void solve(matrices<cpu, T> sides) const {
        vector x;
        for (int k = 0; k < sides.columns; ++k) {
            x = solver_.solve(column(sides, k).template cast<double>());
            column(sides, k) = x.template cast<T>();
        }
    }

    double log_determinant() const { return 2 * log_product(roots().data(), a_.rows()); }

private:
    using vector = Eigen::VectorXd;

    template <class Element>
    static Eigen::Map<Eigen::Matrix<Element, Eigen::Dynamic, 1>> column(matrices<cpu, Element> a,
                                                                        int k) {
        return {a.block(0, k, a.rows, 1).data, a.rows};
    }

    const matrix& factor() const { return solver_.matrixL().nestedExpression(); }
    vector roots() const { return factor().diagonal(); }

    std::size_t longest_row() const {
        std::vector<std::size_t> lengths(a_.rows());
        for (const std::int64_t row : std::span(factor().innerIndexPtr(), factor().nonZeros()))
            ++lengths[row];
        return std::ranges::max(lengths);
    }

    bool has_lost_pivot() const {
        const auto n = static_cast<int>(a_.rows());
        const vector root = roots(), original = solver_.permutationP() * vector(a_.diagonal());
        const int none_failed = 0;
        const cholesky_pivots<cpu, double> pivots{
            element_reader(matrices<cpu, const double>::packed(root.data(), n, 1)), original.data(),
            &none_failed, static_cast<u64>(n)};
        return first_lost_pivot<cpu>(pivots, n, 1, double{rounding_error<T>(longest_row())},
                                     [&](auto probes) {
                                         for (int k = 0; k < probes.columns; ++k) {
                                             auto probe = column(probes, k);
                                             solver_.matrixL().solveInPlace(probe);
                                         }
                                     })
            .has_value();
    }

    void factorize() {
        solver_.factorize(a_);
        if (solver_.info() != Eigen::Success || has_lost_pivot())
            throw not_positive_definite(
                "sparse_cholesky: the matrix is not positive definite: a pivot is not "
                "positive to working precision");
    }

    matrix a_;
    Eigen::SimplicialLLT<matrix, Eigen::Upper> solver_;
};

} // namespace detail

/// `p a p^T = l l^T`, with an order that keeps `l` sparse. Only the lower triangle is read. The
/// pattern is analysed once. Throws `not_positive_definite`.
template <class System, class T>
class sparse_cholesky {
public:
    using system = System;
    using value_type = T;

    template <sparse_operand A>
    explicit sparse_cholesky(const A& a) {
        const detail::csr<System, T>& raw = detail::checked("sparse_cholesky", a);
        detail::require_square("sparse_cholesky", raw);
        shape_.rows = shape_.columns = raw.rows;
        if (raw.rows > 0) host_ = std::make_unique<on_host>(on_host::fetched(raw));
    }

    /// Factorizes a matrix with the same pattern. If it throws, the earlier factor stands.
    template <sparse_operand A>
    void refactor(const A& a) {
        const detail::csr<System, T>& raw = detail::checked("refactor", a);
        detail::require_same_shape("refactor", raw, shape_);
        if (host_) host_->refactor(on_host::fetched(raw));
    }

    /// The `x` for which `a x = b`. Both are vectors or matrices, and may be the same.
    template <dense_operand B, dense_operand X>
    void solve(const B& b, X&& x) const {
        detail::solve_on<cpu>("sparse_cholesky", shape_, detail::input<sparse_cholesky>(b),
                              detail::output(x), [&](auto sides) { host_->solve(sides); });
    }

    double log_determinant() const { return host_ ? host_->log_determinant() : 0; }

private:
    using on_host = detail::host_sparse_cholesky<T>;

    detail::emptied_by_move<detail::csr<System, T>> shape_;
    std::unique_ptr<on_host> host_;
};

template <sparse_operand A>
sparse_cholesky(const A&) -> sparse_cholesky<detail::system_of<A>, detail::value_of<A>>;

} // namespace weft::linalg
