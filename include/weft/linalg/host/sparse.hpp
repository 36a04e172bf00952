// Sparse products on cpu and avx2: Eigen's, on stretches of rows with equal work.
#pragma once

#include <weft/linalg/base.hpp>
#include <weft/linalg/csr.hpp>
#include <weft/linalg/host/long_sums.hpp>
#include <weft/linalg/matrices.hpp>
#include <weft/parallel.hpp>

#include <Eigen/SparseCore>

#include <algorithm>
#include <cstddef>

namespace weft::linalg::detail {

/// `c = alpha a b + beta c`, where `a` has `c.rows` of the `offsets`. Both others lie by rows, or
/// are single columns. They are on cpu, so that both systems share one copy of Eigen's code.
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

    /// The same, with each long row in slices.
    void with_long_rows(matrices<cpu, const T> b, matrices<cpu, T> c) const {
        const auto is_long = [](int begin, int end) { return row_slicing.cuts<T>(end - begin); };
        for (int first = 0, row = 0; first < c.rows; first = row + 1) {
            row = static_cast<int>(
                std::adjacent_find(offsets + first, offsets + c.rows + 1, is_long) - offsets);
            const int short_rows = std::min(row, c.rows) - first;
            const eigen_product before{offsets + first, indices, values, alpha, beta};
            before(b, c.block(first, 0, short_rows, c.columns));
            if (row > c.rows) return;
            sum_slices(offsets[row + 1] - offsets[row], row_slicing, alpha, beta,
                       c.block(row, 0, 1, c.columns), [&](int entry, int count, auto part) {
                           const int ends[] = {offsets[row] + entry, offsets[row] + entry + count};
                           eigen_product{ends, indices, values, 1, 0}(b, part);
                       });
        }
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
    explicit sparse_plan(const csr<System, T>& a)
        : a_(a), starts_(first_rows(a, chunk)),
          has_long_rows_(has_long_sums(a, row_slicing.longest_whole)) {}

    void multiply(T alpha, matrices<System, const T> b, T beta, matrices<System, T> c) const {
        if (c.columns > 1 && !(b.by_rows && c.by_rows)) { // one column of `b` may fit the cache
            for (int k = 0; k < c.columns; ++k)
                multiply(alpha, b.block(0, k, b.rows, 1), beta, c.block(0, k, c.rows, 1));
            return;
        }
        parallel<System>::for_each(starts_.size() - 1, [&](std::size_t k) {
            const auto first = static_cast<int>(starts_[k]),
                       rows = static_cast<int>(starts_[k + 1] - starts_[k]);
            const eigen_product<T> product{a_.offsets.data() + first, a_.indices.data(),
                                           a_.values.data(), alpha, beta};
            const auto result = on_cpu(c.block(first, 0, rows, c.columns));
            if (has_long_rows_)
                product.with_long_rows(on_cpu(b), result);
            else
                product(on_cpu(b), result);
        });
    }

private:
    /// The entries and rows of one task.
    static constexpr u32 chunk = 16384;

    csr<System, T> a_;
    allocation<System, u32> starts_;
    bool has_long_rows_;
};

} // namespace weft::linalg::detail
