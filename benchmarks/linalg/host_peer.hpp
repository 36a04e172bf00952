// OpenBLAS and Eigen, called directly.
#pragma once

#include "problems.hpp"

#include <Eigen/SparseCore>

#include <functional>
#include <vector>

namespace bench {

template <class System, class T>
struct host_libraries {
    using column = weft::allocation<System, T>;

    static constexpr auto of(auto single, auto twice) {
        return la::detail::typed<T>(single, twice);
    }

    T dot(int n, const T* x, const T* y) { return of(cblas_sdot, cblas_ddot)(n, x, 1, y, 1); }
    T norm(int n, const T* x) { return of(cblas_snrm2, cblas_dnrm2)(n, x, 1); }
    void scale(int n, T alpha, T* x) { of(cblas_sscal, cblas_dscal)(n, alpha, x, 1); }
    void axpy(int n, T alpha, const T* x, T* y) {
        of(cblas_saxpy, cblas_daxpy)(n, alpha, x, 1, y, 1);
    }

    void gemv(bool turned, int n, const T* a, const T* x, T* y) {
        of(cblas_sgemv, cblas_dgemv)(CblasColMajor, turned ? CblasTrans : CblasNoTrans, n, n, 1, a,
                                     n, x, 1, 0, y, 1);
    }

    void gemm(bool turned, int n, int count, const T* a, const T* b, T* c) {
        for (int k = 0; k < count * n * n; k += n * n)
            of(cblas_sgemm, cblas_dgemm)(CblasColMajor, turned ? CblasTrans : CblasNoTrans,
                                         CblasNoTrans, n, n, n, 1, a + k, n, b + k, n, 0, c + k, n);
    }

    void solve(int n, const T* a, T* b) {
        of(cblas_strsm, cblas_dtrsm)(CblasColMajor, CblasLeft, CblasLower, CblasNoTrans,
                                     CblasNonUnit, n, n, 1, a, n, b, n);
    }

    std::function<void()> sparse_product(const la::sparse_matrix<System, T>& a, int sides,
                                         bool by_rows, const T* b, T* c) {
        using Eigen::Dynamic;
        if (sides == 1) return product<Eigen::Matrix<T, Dynamic, 1>>(a.view(), sides, b, c);
        if (by_rows)
            return product<Eigen::Matrix<T, Dynamic, Dynamic, Eigen::RowMajor>>(a.view(), sides, b,
                                                                                c);
        return product<Eigen::Matrix<T, Dynamic, Dynamic>>(a.view(), sides, b, c);
    }

    auto cholesky(int n, int count, const column& a) {
        return factorize_copy(n, 2, a, [&](T* copy) {
            for (int k = 0; k < count * n * n; k += n * n)
                of(LAPACKE_spotrf_work, LAPACKE_dpotrf_work)(LAPACK_COL_MAJOR, 'L', n, copy + k, n);
        });
    }

    auto lu(int n, const column& a) {
        return factorize_copy(n, 1, a, [&](T* copy) {
            of(LAPACKE_sgetrf_work, LAPACKE_dgetrf_work)(LAPACK_COL_MAJOR, n, n, copy, n,
                                                         std::vector<int>(n).data());
        });
    }

    auto qr(int n, const column& a) {
        return factorize_copy(n, 1, a, [&](T* copy) {
            of(LAPACKE_sgeqrf, LAPACKE_dgeqrf)(LAPACK_COL_MAJOR, n, n, copy, n,
                                               std::vector<T>(n).data());
        });
    }

private:
    template <class Dense>
    static auto product(const la::csr_view<System, T>& a, int sides, const T* b, T* c) {
        return [=] {
            const auto n = static_cast<int>(a.rows());
            const Eigen::Map<const Eigen::SparseMatrix<T, Eigen::RowMajor>> left(
                n, n, static_cast<int>(a.values().size()), a.offsets().data(), a.indices().data(),
                a.values().data());
            Eigen::Map<Dense>(c, n, sides).noalias() = left * Eigen::Map<const Dense>(b, n, sides);
        };
    }
};

} // namespace bench
