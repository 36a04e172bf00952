// Cholesky and LU on the host, by the LAPACK of OpenBLAS.
#pragma once

#include <weft/linalg/base.hpp>
#include <weft/linalg/host/blas.hpp>
#include <weft/linalg/matrices.hpp>

#include <complex>

// Or lapacke.h would include C's complex numbers, with their macro `I`.
#ifndef lapack_complex_float
#define lapack_complex_float std::complex<float>
#define lapack_complex_double std::complex<double>
#endif
#include <lapacke.h>

namespace weft::linalg::detail {

template <host_system System, class T>
void factor_cholesky(matrices<System, T> a, int* failed_order) {
    for_each_matrix<System>(a.count, 1.0 * a.rows * a.rows * a.rows, [&](int k) {
        failed_order[k] = typed<T>(LAPACKE_spotrf_work, LAPACKE_dpotrf_work)(
            LAPACK_COL_MAJOR, 'L', a.rows, a[k].data, a.stride);
    });
}

template <host_system System, class T>
void factor_lu(matrices<System, T> a, int* swaps) {
    typed<T>(LAPACKE_sgetrf_work, LAPACKE_dgetrf_work)(LAPACK_COL_MAJOR, a.rows, a.columns, a.data,
                                                       a.stride, swaps);
}

template <host_system System, class T>
void solve_lu(matrices<System, const T> a, const int* swaps, matrices<System, T> b) {
    typed<T>(LAPACKE_sgetrs_work, LAPACKE_dgetrs_work)(LAPACK_COL_MAJOR, 'N', a.rows, b.columns,
                                                       a.data, a.stride, swaps, b.data, b.stride);
}

} // namespace weft::linalg::detail
