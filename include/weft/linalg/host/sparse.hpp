// Sparse products on cpu and avx2: Eigen's, on stretches of rows with equal work.
#pragma once

#include <weft/linalg/base.hpp>
#include <weft/linalg/csr.hpp>
#include <weft/linalg/matrices.hpp>
#include <weft/parallel.hpp>

#include <Eigen/SparseCore>

#include <cstddef>

namespace weft::linalg::detail {

/// `c = alpha a b + beta c`, where `a` has `c.rows` of the `offsets`. Both others lie by rows, or
/// are single columns.
template <class T>
struct eigen_product {
    const int *offsets, *indices;
    const T* values;
    T alpha, beta;

    void operator()(matrices<cpu, const T> b, matrices<cpu, T> c) const {
        using Eigen::Dynamic;
        if (c.columns == 1)
            run<Eigen::Matrix<T, Dynamic, 1>, Eigen::InnerStride<>>(b, c);
        else
            run<Eigen::Matrix<T, Dynamic, Dynamic, Eigen::RowMajor>, Eigen::OuterStride<>>(b, c);
    }

private:
    template <class Dense, class Stride>
    void run(matrices<cpu, const T> b, matrices<cpu, T> c) const {
        const Eigen::Map<const Eigen::SparseMatrix<T, Eigen::RowMajor>> left(
            c.rows, b.rows, offsets[c.rows] - offsets[0], offsets, indices, values);
        const Eigen::Map<const Dense, Eigen::Unaligned, Stride> right(b.data, b.rows, b.columns,
                                                                      Stride(b.row_step()));
        Eigen::Map<Dense, Eigen::Unaligned, Stride> result(c.data, c.rows, c.columns,
                                                           Stride(c.row_step()));
        if (beta == 0)
            result.setZero();
        else if (beta != 1)
            result *= beta;
        result.noalias() += alpha * left * right;
    }
};

template <host_system System, class T>
class sparse_plan<System, T> {
public:
    explicit sparse_plan(const csr<System, T>& a) : a_(a), starts_(first_rows(a, chunk)) {}

    void multiply(T alpha, matrices<System, const T> b, T beta, matrices<System, T> c) const {
        if (c.columns > 1 && !(b.by_rows && c.by_rows)) { // one column of `b` may fit the cache
            for (int k = 0; k < c.columns; ++k)
                multiply(alpha, b.block(0, k, b.rows, 1), beta, c.block(0, k, c.rows, 1));
            return;
        }
        parallel<System>::for_each(starts_.size() - 1, [&](std::size_t k) {
            const auto first = static_cast<int>(starts_[k]),
                       rows = static_cast<int>(starts_[k + 1] - starts_[k]);
            eigen_product<T>{a_.offsets.data() + first, a_.indices.data(), a_.values.data(), alpha,
                             beta}(on_cpu(b), on_cpu(c.block(first, 0, rows, c.columns)));
        });
    }

private:
    /// The entries and rows of one task.
    static constexpr u32 chunk = 16384;

    /// So that both systems share one copy of Eigen's code.
    template <class Element>
    static matrices<cpu, Element> on_cpu(matrices<System, Element> a) {
        return {a.data, a.rows, a.columns, a.stride, a.by_rows};
    }

    csr<System, T> a_;
    allocation<System, u32> starts_;
};

} // namespace weft::linalg::detail
