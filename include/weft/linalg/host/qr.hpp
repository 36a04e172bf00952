// QR on the host, by the LAPACK of OpenBLAS.
//
// A reflector is a sum over all rows, and in `float` a long one loses digits. So a tall matrix is
// halved: each half is factorized, and then the two triangles that they leave, one above the other
// (tall-skinny QR). The reflectors of that last step take the place of the second triangle.
#pragma once

#include <weft/linalg/base.hpp>
#include <weft/linalg/host/lapack.hpp>
#include <weft/linalg/matrices.hpp>

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <utility>

namespace weft::linalg::detail {

/// The reflectors are kept in blocks of so many, by `geqrt`. Unlike `geqrf`, that is fast on tall
/// matrices, and a solve does not write to its result.
inline int reflector_block(int columns) {
    return std::min(columns, 64);
}

/// Goes through the steps of the factorization of `rows` rows from `first` on: `whole(first, rows)`
/// for rows that are not halved, and `join(top, bottom)` for the triangles that begin in those
/// rows.
template <class T, class Whole, class Join>
void for_each_qr_step(int first, int rows, int columns, const Whole& whole, const Join& join) {
    // The sums of 16,384 rows are good to about a part in 100,000. With 64 rows for each column, a
    // join costs about a hundredth of the work of its halves.
    if (!std::same_as<T, float> || rows <= 16384 || rows / 64 <= columns) return whole(first, rows);
    const int half = rows / 2;
    for_each_qr_step<T>(first, half, columns, whole, join);
    for_each_qr_step<T>(first + half, rows - half, columns, whole, join);
    join(first, first + half);
}

/// Returns the triangular factors of the blocks of reflectors, for one step after another.
template <host_system System, class T>
allocation<System, T> factor_qr(matrices<System, T> a) {
    const int n = a.columns, block = reflector_block(n);
    std::size_t steps = 0;
    const auto count = [&](int, int) { ++steps; };
    for_each_qr_step<T>(0, a.rows, n, count, count);

    allocation<System, T> work(std::size_t(block) * n), reflectors(steps * work.size());
    T* unused = reflectors.data();
    const auto next = [&] { return std::exchange(unused, unused + work.size()); };
    for_each_qr_step<T>(
        0, a.rows, n,
        [&](int first, int rows) {
            typed<T>(LAPACKE_sgeqrt_work, LAPACKE_dgeqrt_work)(LAPACK_COL_MAJOR, rows, n, block,
                                                               a.data + first, a.stride, next(),
                                                               block, work.data());
        },
        [&](int top, int bottom) {
            typed<T>(LAPACKE_stpqrt_work,
                     LAPACKE_dtpqrt_work)(LAPACK_COL_MAJOR, n, n, n, block, a.data + top, a.stride,
                                          a.data + bottom, a.stride, next(), block, work.data());
        });
    return reflectors;
}

template <host_system System, class T>
void apply_q_transposed(matrices<System, const T> a, const T* reflectors, matrices<System, T> b) {
    const int n = a.columns, block = reflector_block(n);
    allocation<System, T> work(std::size_t(block) * b.columns);
    const auto next = [&] {
        return std::exchange(reflectors, reflectors + std::size_t(block) * n);
    };
    for_each_qr_step<T>(
        0, a.rows, n,
        [&](int first, int rows) {
            typed<T>(LAPACKE_sgemqrt_work, LAPACKE_dgemqrt_work)(
                LAPACK_COL_MAJOR, 'L', 'T', rows, b.columns, n, block, a.data + first, a.stride,
                next(), block, b.data + first, b.stride, work.data());
        },
        [&](int top, int bottom) {
            typed<T>(LAPACKE_stpmqrt_work, LAPACKE_dtpmqrt_work)(
                LAPACK_COL_MAJOR, 'L', 'T', n, b.columns, n, n, block, a.data + bottom, a.stride,
                next(), block, b.data + top, b.stride, b.data + bottom, b.stride, work.data());
        });
}

} // namespace weft::linalg::detail
