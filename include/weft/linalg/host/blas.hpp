// Dense work on cpu and avx2. OpenBLAS chooses its kernels at run time, and has threads of its own.
#pragma once

#include <weft/linalg/base.hpp>
#include <weft/linalg/host/callers.hpp>
#include <weft/linalg/host/long_sums.hpp>
#include <weft/linalg/matrices.hpp>
#include <weft/parallel.hpp>

#include <cblas.h>

#include <cmath>
#include <cstddef>

namespace weft::linalg::detail {

/// Calls `f(k)` for each matrix of a batch. OpenBLAS would leave small ones to one thread.
template <class System, class F>
void for_each_matrix(int count, double multiplications, const F& f) {
    constexpr double small = 64 * 64 * 64;
    if (count > 1 && multiplications <= small)
        return for_each_blas_call<System>(static_cast<std::size_t>(count),
                                          [&](std::size_t k) { f(static_cast<int>(k)); });
    for (int k = 0; k < count; ++k)
        f(k);
}

inline CBLAS_TRANSPOSE cblas_operation(bool transposes) {
    return transposes ? CblasTrans : CblasNoTrans;
}

template <host_system System, class T>
T dot(matrices<System, const T> x, matrices<System, const T> y) {
    const auto part = [&](int first, int count) {
        return typed<T>(cblas_sdot, cblas_ddot)(count, x.data + first, 1, y.data + first, 1);
    };
    if (!vector_slicing.cuts<T>(x.rows)) return part(0, x.rows);
    double total = 0;
    for_each_slice(0, x.rows, vector_slicing,
                   [&](int first, int count) { total += part(first, count); });
    return static_cast<T>(total);
}

template <host_system System, class T>
T norm(matrices<System, const T> x) {
    const auto part = [&](int first, int count) {
        return typed<T>(cblas_snrm2, cblas_dnrm2)(count, x.data + first, 1);
    };
    if (!vector_slicing.cuts<T>(x.rows)) return part(0, x.rows);
    double total = 0;
    for_each_slice(0, x.rows, vector_slicing,
                   [&](int first, int count) { total += std::pow(part(first, count), 2); });
    return static_cast<T>(std::sqrt(total));
}

template <host_system System, class T>
void scale(T alpha, matrices<System, T> x) {
    typed<T>(cblas_sscal, cblas_dscal)(x.rows, alpha, x.data, 1);
}

template <host_system System, class T>
void axpy(T alpha, matrices<System, const T> x, matrices<System, T> y) {
    typed<T>(cblas_saxpy, cblas_daxpy)(x.rows, alpha, x.data, 1, y.data, 1);
}

/// The product of one matrix with another, in one call.
template <host_system System, class T>
void cblas_product(T alpha, matrices<System, const T> a, matrices<System, const T> b, T beta,
                   matrices<System, T> c) {
    if (c.columns == 1)
        typed<T>(cblas_sgemv, cblas_dgemv)(CblasColMajor, cblas_operation(a.by_rows),
                                           a.line_length(), a.lines(), alpha, a.data, a.stride,
                                           b.data, b.row_step(), beta, c.data, 1);
    else
        typed<T>(cblas_sgemm, cblas_dgemm)(CblasColMajor, cblas_operation(a.by_rows),
                                           cblas_operation(b.by_rows), c.rows, c.columns, a.columns,
                                           alpha, a.data, a.stride, b.data, b.stride, beta, c.data,
                                           c.stride);
}

template <host_system System, class T>
void multiply(T alpha, matrices<System, const T> a, matrices<System, const T> b, T beta,
              matrices<System, T> c) {
    const slicing rule = product_slicing(c.rows, c.columns, a.by_rows);
    for_each_matrix<System>(c.count, 1.0 * c.rows * c.columns * a.columns, [&](int k) {
        if (!rule.cuts<T>(a.columns)) return cblas_product(alpha, a[k], b[k], beta, c[k]);
        sum_slices(a.columns, rule, alpha, beta, c[k], [&](int first, int count, auto part) {
            cblas_product(T{1}, a[k].block(0, first, a.rows, count),
                          b[k].block(first, 0, count, b.columns), T{0}, part);
        });
    });
}

template <host_system System, class T>
void solve_triangle(matrices<System, const T> a, triangle part, matrices<System, T> b) {
    const CBLAS_ORDER order = b.by_rows ? CblasRowMajor : CblasColMajor;
    const bool transposes = a.by_rows != b.by_rows;
    const CBLAS_UPLO half = is_lower(part) != transposes ? CblasLower : CblasUpper;
    const CBLAS_DIAG diagonal = is_unit(part) ? CblasUnit : CblasNonUnit;
    for_each_matrix<System>(b.count, 1.0 * a.rows * a.rows * b.columns, [&](int k) {
        if (b.columns == 1)
            typed<T>(cblas_strsv, cblas_dtrsv)(order, half, cblas_operation(transposes), diagonal,
                                               a.rows, a[k].data, a.stride, b[k].data,
                                               b.row_step());
        else
            typed<T>(cblas_strsm, cblas_dtrsm)(order, CblasLeft, half, cblas_operation(transposes),
                                               diagonal, b.rows, b.columns, T{1}, a[k].data,
                                               a.stride, b[k].data, b.stride);
    });
}

} // namespace weft::linalg::detail
