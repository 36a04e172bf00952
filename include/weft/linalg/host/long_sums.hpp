// Long sums of floats on the host.
//
// A running total in `float` grows until each new term loses most of its digits to rounding: ten
// million equal terms come out a percent off. So the libraries get a long sum in slices, and the
// sums of those add up in `double`. The totals of `double` have digits to spare.
#pragma once

#include <weft/linalg/base.hpp>
#include <weft/linalg/host/callers.hpp>
#include <weft/linalg/matrices.hpp>
#include <weft/parallel.hpp>

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <span>
#include <utility>
#include <vector>

namespace weft::linalg::detail {

/// How a sum is cut. With the rules below, equal terms, which are the worst case, come out some
/// parts in 100,000 off, and cutting shorter sums would show in their time. They were measured with
/// OpenBLAS 0.3.21 on a Skylake Xeon.
struct slicing {
    int longest_whole; ///< The most terms that are left in one piece.
    int slice_terms;
    bool is_shared = false; ///< Among weft's threads, since the library would use only one.

    template <class T>
    bool cuts(int terms) const {
        return std::same_as<T, float> && terms > longest_whole;
    }
};

/// `dot` and `norm` keep a total in each lane of several registers.
inline constexpr slicing vector_slicing{16384, 8192};

/// Eigen adds a sparse row term by term.
inline constexpr slicing row_slicing{4096, 512};

/// For a dense product with so many rows and columns of results.
inline slicing product_slicing(int rows, int columns, bool a_is_by_rows) {
    // These kernels add blocks of terms, unless a `gemm` has under a million multiplications. With
    // 256 results, that is too few terms to cut.
    if (columns == 1 ? a_is_by_rows : std::size_t(rows) * columns >= 256) return {65536, 65536};
    if (columns > 1) return {8192, 512, true};
    // This `gemv` adds four terms at a time. OpenBLAS wakes its threads from 9,216 elements on,
    // which pays only for many more.
    if (rows <= 32) return {16384, 8192 / std::max(rows, 8), true};
    return {16384, 2048};
}

/// Calls `f(first, count)` for each slice of the terms from `first` up to `end`.
template <class F>
void for_each_slice(int first, int end, slicing rule, const F& f) {
    while (first < end) {
        const int count = std::min(rule.slice_terms, end - first);
        f(first, count);
        first += count;
    }
}

/// `c = alpha p + beta c` for one matrix, where `product(first, count, part)` writes to `part` the
/// sums of that slice of the terms of `p`. The result does not depend on weft's threads.
template <class System, class T, class Product>
void sum_slices(int terms, slicing rule, T alpha, T beta, matrices<System, T> c,
                const Product& product) {
    // A task is worth some slices.
    const std::size_t tasks =
        rule.is_shared ? std::clamp(terms / rule.slice_terms / 4, 1, most_blas_callers) : 1;
    std::vector<std::vector<double>> totals(tasks);
    const auto run = [&](std::size_t task) {
        std::vector<T> part(c.size());
        std::vector<double> own(c.size());
        for_each_slice(
            static_cast<int>(terms * task / tasks), static_cast<int>(terms * (task + 1) / tasks),
            rule, [&](int first, int count) {
                product(first, count,
                        matrices<System, T>::packed(part.data(), c.rows, c.columns, c.by_rows));
                for (std::size_t i = 0; i < own.size(); ++i)
                    own[i] += part[i];
            });
        totals[task] = std::move(own);
    };
    if (tasks > 1)
        for_each_blas_call<System>(tasks, run);
    else
        run(0);

    for (std::size_t line = 0, i = 0; std::cmp_less(line, c.lines()); ++line)
        for (T& result : std::span(c.data + line * c.stride, c.line_length())) {
            double total = 0;
            for (const std::vector<double>& of_task : totals)
                total += of_task[i];
            result = static_cast<T>(alpha * total + (beta == 0 ? 0 : double{beta} * result));
            ++i;
        }
}

} // namespace weft::linalg::detail
