// Sparse Cholesky, which Eigen does on the host for every system.
#pragma once

#include <weft/linalg/base.hpp>
#include <weft/linalg/pivots.hpp>
#include <weft/linalg/solving.hpp>
#include <weft/linalg/sparse.hpp>
#include <weft/linalg/views.hpp>

#include <Eigen/SparseCholesky>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <utility>
#include <vector>

namespace weft::linalg {
namespace detail {

/// Rows read as columns make the transpose, so the lower triangle is Eigen's upper one.
template <class T>
class host_sparse_cholesky {
public:
    /// The factor may have far more than 2^31 entries.
    using matrix = Eigen::SparseMatrix<T, Eigen::ColMajor, std::int64_t>;

    host_sparse_cholesky(int n, const std::vector<int>& offsets, const std::vector<int>& indices,
                         const std::vector<T>& values)
        : a_(Eigen::Map<const Eigen::SparseMatrix<T>>(n, n, static_cast<int>(values.size()),
                                                      offsets.data(), indices.data(),
                                                      values.data())) {
        solver_.analyzePattern(a_);
        factorize();
    }

    void refactor(std::vector<T> values) {
        std::swap_ranges(values.begin(), values.end(), a_.valuePtr());
        try {
            factorize();
        } catch (const not_positive_definite&) {
            std::swap_ranges(values.begin(), values.end(), a_.valuePtr());
            factorize();
            throw;
        }
    }

    void solve(matrices<cpu, T> sides) const {
        for (int k = 0; k < sides.columns; ++k) {
            Eigen::Map<vector> side(sides.block(0, k, sides.rows, 1).data, sides.rows);
            side = solver_.solve(side);
        }
    }

    double log_determinant() const { return 2 * log_product(roots().data(), a_.rows()); }

private:
    using vector = Eigen::Matrix<T, Eigen::Dynamic, 1>;

    vector roots() const { return solver_.matrixL().nestedExpression().diagonal(); }

    void factorize() {
        solver_.factorize(a_);
        bool is_lost = solver_.info() != Eigen::Success;
        if (!is_lost) {
            const vector root = roots();
            const T tolerance = rounding_error<T>(a_.rows());
            for (Eigen::Index row = 0; row < a_.rows() && !is_lost; ++row)
                is_lost = is_lost_root(root[solver_.permutationP().indices()[row]],
                                       a_.coeff(row, row), tolerance);
        }
        if (is_lost)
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
        shape_ = {raw.rows, raw.columns};
        entries_ = raw.values.size();
        if (raw.rows > 0)
            host_ = std::make_unique<detail::host_sparse_cholesky<T>>(
                raw.rows, weft::to_vector(raw.offsets), weft::to_vector(raw.indices),
                weft::to_vector(raw.values));
    }

    /// Factorizes new values for all entries, in their order. If it throws, the earlier factor
    /// stands.
    void refactor(pointer<System, const T> values) {
        weft::detail::require_same_size("refactor", "the pattern", entries_, "values",
                                        values.size());
        if (host_) host_->refactor(weft::to_vector(values));
    }

    /// The `x` for which `a x = b`. Both are vectors or matrices, and may be the same.
    template <dense_operand B, dense_operand X>
    void solve(const B& b, X&& x) const {
        detail::solve_on<cpu>("sparse_cholesky", shape_, detail::input<sparse_cholesky>(b),
                              detail::output(x), [&](auto sides) { host_->solve(sides); });
    }

    double log_determinant() const { return host_ ? host_->log_determinant() : 0; }

private:
    detail::csr<System, T> shape_;
    std::size_t entries_;
    std::unique_ptr<detail::host_sparse_cholesky<T>> host_;
};

template <sparse_operand A>
sparse_cholesky(const A&) -> sparse_cholesky<detail::system_of<A>, detail::value_of<A>>;

} // namespace weft::linalg
