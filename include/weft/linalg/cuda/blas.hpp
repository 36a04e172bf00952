// Dense work on cuda, by cuBLAS.
#pragma once

#include <weft/linalg/base.hpp>
#include <weft/linalg/cuda/libraries.hpp>
#include <weft/linalg/cuda/long_sums.hpp>
#include <weft/linalg/matrices.hpp>
#include <weft/parallel.hpp>

#include <concepts>
#include <cstddef>

namespace weft::linalg::detail {

using cublas_call = library_call<cublas>;

inline cublasOperation_t cublas_operation(bool transposes) {
    return transposes ? CUBLAS_OP_T : CUBLAS_OP_N;
}

template <class T>
struct matrix_address {
    T* first;
    std::size_t step;

    WEFT_HD T* operator()(std::size_t k) const { return first + k * step; }
};

/// Some batched calls take an array of addresses.
template <class T>
allocation<cuda, T*> addresses_of(matrices<cuda, T> a) {
    allocation<cuda, T*> addresses(a.count);
    parallel<cuda>::transform(counting_iterator<std::size_t>(0), a.count, addresses.begin(),
                              matrix_address<T>{a.data, a.step});
    return addresses;
}

template <class T>
T dot(matrices<cuda, const T> x, matrices<cuda, const T> y) {
    T result = 0;
    cublas_call("dot")(typed<T>(cublasSdot, cublasDdot), x.rows, x.data, 1, y.data, 1, &result);
    return result;
}

template <class T>
T norm(matrices<cuda, const T> x) {
    T result = 0;
    cublas_call("norm")(typed<T>(cublasSnrm2, cublasDnrm2), x.rows, x.data, 1, &result);
    return result;
}

template <class T>
void scale(T alpha, matrices<cuda, T> x) {
    cublas_call("scale")(typed<T>(cublasSscal, cublasDscal), x.rows, &alpha, x.data, 1);
}

template <class T>
void axpy(T alpha, matrices<cuda, const T> x, matrices<cuda, T> y) {
    cublas_call("axpy")(typed<T>(cublasSaxpy, cublasDaxpy), x.rows, &alpha, x.data, 1, y.data, 1);
}

template <class T>
void cublas_product(T alpha, matrices<cuda, const T> a, matrices<cuda, const T> b, T beta,
                    matrices<cuda, T> c) {
    const cublas_call call("a dense product");
    const cublasOperation_t on_a = cublas_operation(a.by_rows), on_b = cublas_operation(b.by_rows);
    if (c.count > 1)
        call(typed<T>(cublasSgemmStridedBatched, cublasDgemmStridedBatched), on_a, on_b, c.rows,
             c.columns, a.columns, &alpha, a.data, a.stride, a.step, b.data, b.stride, b.step,
             &beta, c.data, c.stride, c.step, c.count);
    else if (c.columns == 1)
        call(typed<T>(cublasSgemv, cublasDgemv), on_a, a.line_length(), a.lines(), &alpha, a.data,
             a.stride, b.data, b.row_step(), &beta, c.data, 1);
    else
        call(typed<T>(cublasSgemm, cublasDgemm), on_a, on_b, c.rows, c.columns, a.columns, &alpha,
             a.data, a.stride, b.data, b.stride, &beta, c.data, c.stride);
}

template <class T>
void multiply(T alpha, matrices<cuda, const T> a, matrices<cuda, const T> b, T beta,
              matrices<cuda, T> c) {
    // A `gemv` shares the terms of each result among threads, and a `gemm` may leave them to one.
    const int longest_whole = c.columns == 1 && c.count == 1 ? 1 << 20 : 1 << 15;
    if constexpr (std::same_as<T, float>)
        if (a.columns > longest_whole) {
            for (int k = 0; k < c.count; ++k)
                multiply_in_slices(alpha, a[k], b[k], beta, c[k], cublas_product<T>);
            return;
        }
    cublas_product(alpha, a, b, beta, c);
}

/// Right sides that lie by rows are their own transpose, with the triangle on the other side.
template <class T>
void solve_triangle(matrices<cuda, const T> a, triangle part, matrices<cuda, T> b) {
    const cublas_call call("a triangular solve");
    const T one = 1;
    const cublasSideMode_t side = b.by_rows ? CUBLAS_SIDE_RIGHT : CUBLAS_SIDE_LEFT;
    const cublasFillMode_t half =
        is_lower(part) != a.by_rows ? CUBLAS_FILL_MODE_LOWER : CUBLAS_FILL_MODE_UPPER;
    const cublasOperation_t on_a = cublas_operation(a.by_rows != b.by_rows);
    const cublasDiagType_t diagonal = is_unit(part) ? CUBLAS_DIAG_UNIT : CUBLAS_DIAG_NON_UNIT;
    if (b.count > 1)
        call(typed<T>(cublasStrsmBatched, cublasDtrsmBatched), side, half, on_a, diagonal,
             b.line_length(), b.lines(), &one, addresses_of(a).data(), a.stride,
             addresses_of(b).data(), b.stride, b.count);
    else if (b.columns == 1)
        call(typed<T>(cublasStrsv, cublasDtrsv), half, cublas_operation(a.by_rows), diagonal,
             a.rows, a.data, a.stride, b.data, b.row_step());
    else
        call(typed<T>(cublasStrsm, cublasDtrsm), side, half, on_a, diagonal, b.line_length(),
             b.lines(), &one, a.data, a.stride, b.data, b.stride);
}

} // namespace weft::linalg::detail
