// Dense factorizations on cuda, by cuSOLVER.
#pragma once

#include <weft/linalg/base.hpp>
#include <weft/linalg/cuda/blas.hpp>
#include <weft/linalg/cuda/libraries.hpp>
#include <weft/linalg/elements.hpp>
#include <weft/linalg/matrices.hpp>

#include <vector>

namespace weft::linalg::detail {

/// A call with the memory that cuSOLVER asks for.
template <class T>
struct cusolver_call : library_call<cusolver> {
    using library_call::library_call;

    template <class Query, class... Arguments>
    void reserve(Query query, Arguments... arguments) {
        (*this)(query, arguments..., &work_size);
        work.resize(work_size);
    }

    int work_size = 0;
    allocation<cuda, T> work;
    allocation<cuda, int> info = allocation<cuda, int>(1); ///< Not read: the pivots tell more.
};

template <class T>
void factor_cholesky(matrices<cuda, T> a, int* failed_order) {
    cusolver_call<T> call("cholesky");
    constexpr cublasFillMode_t lower = CUBLAS_FILL_MODE_LOWER;
    if (a.count > 1)
        return call(typed<T>(cusolverDnSpotrfBatched, cusolverDnDpotrfBatched), lower, a.rows,
                    addresses_of(a).data(), a.stride, failed_order, a.count);
    call.reserve(typed<T>(cusolverDnSpotrf_bufferSize, cusolverDnDpotrf_bufferSize), lower, a.rows,
                 a.data, a.stride);
    call(typed<T>(cusolverDnSpotrf, cusolverDnDpotrf), lower, a.rows, a.data, a.stride,
         call.work.data(), call.work_size, failed_order);
}

template <class T>
void factor_lu(matrices<cuda, T> a, int* swaps) {
    cusolver_call<T> call("lu");
    call.reserve(typed<T>(cusolverDnSgetrf_bufferSize, cusolverDnDgetrf_bufferSize), a.rows,
                 a.columns, a.data, a.stride);
    call(typed<T>(cusolverDnSgetrf, cusolverDnDgetrf), a.rows, a.columns, a.data, a.stride,
         call.work.data(), swaps, call.info.data());
}

template <class T>
void solve_lu(matrices<cuda, const T> a, const int* swaps, matrices<cuda, T> b) {
    cusolver_call<T> call("lu");
    call(typed<T>(cusolverDnSgetrs, cusolverDnDgetrs), CUBLAS_OP_N, a.rows, b.columns, a.data,
         a.stride, swaps, b.data, b.stride, call.info.data());
}

template <class T>
allocation<cuda, T> factor_qr(matrices<cuda, T> a) {
    cusolver_call<T> call("qr");
    allocation<cuda, T> reflectors(a.columns);
    call.reserve(typed<T>(cusolverDnSgeqrf_bufferSize, cusolverDnDgeqrf_bufferSize), a.rows,
                 a.columns, a.data, a.stride);
    call(typed<T>(cusolverDnSgeqrf, cusolverDnDgeqrf), a.rows, a.columns, a.data, a.stride,
         reflectors.data(), call.work.data(), call.work_size, call.info.data());
    return reflectors;
}

/// One reflector at a time, each as two products.
template <class T>
void reflect_in_turn(matrices<cuda, const T> a, const T* reflectors, matrices<cuda, T> b) {
    const std::vector<T> factors = weft::to_vector(pointer<cuda, const T>(reflectors, a.columns));
    const owned_matrices<cuda, T> overlaps(b.columns, 1);
    for (int k = 0; k < a.columns; ++k) {
        const auto rest = b.block(k, 0, b.rows - k, b.columns);
        const owned_matrices<cuda, T> normal = copy_on<cuda>(a.block(k, k, rest.rows, 1));
        parallel<cuda>::fill(normal->memory().begin(), 1, T{1});
        multiply(T{1}, rest.read().transposed(), normal->read(), T{0}, *overlaps);
        multiply(-factors[k], normal->read(), overlaps->read().transposed(), T{1}, rest);
    }
}

template <class T>
void apply_q_transposed(matrices<cuda, const T> a, const T* reflectors, matrices<cuda, T> b) {
    // cuSOLVER's workspace grows with the rows, however few the columns, until it overflows an
    // `int`.
    if (a.rows > 1 << 18) return reflect_in_turn(a, reflectors, b);
    cusolver_call<T> call("qr");
    call.reserve(typed<T>(cusolverDnSormqr_bufferSize, cusolverDnDormqr_bufferSize),
                 CUBLAS_SIDE_LEFT, CUBLAS_OP_T, b.rows, b.columns, a.columns, a.data, a.stride,
                 reflectors, b.data, b.stride);
    call(typed<T>(cusolverDnSormqr, cusolverDnDormqr), CUBLAS_SIDE_LEFT, CUBLAS_OP_T, b.rows,
         b.columns, a.columns, a.data, a.stride, reflectors, b.data, b.stride, call.work.data(),
         call.work_size, call.info.data());
}

} // namespace weft::linalg::detail
