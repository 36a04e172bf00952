// Whether a factorization has broken down.
//
// The libraries report only a pivot that is exactly zero, or negative, and rounding seldom leaves
// one so. Here a pivot is also lost if it is no more than the rounding error of what was subtracted
// to get it. That does not depend on the units of the columns.
#pragma once

#include <weft/linalg/base.hpp>
#include <weft/linalg/elements.hpp>
#include <weft/linalg/matrices.hpp>

#include <cmath>
#include <cstddef>
#include <limits>
#include <optional>
#include <string>

namespace weft::linalg::detail {

/// The relative error to expect of a sum with so many terms.
template <class T>
T rounding_error(std::size_t terms) {
    return 4 * std::sqrt(static_cast<T>(terms)) * std::numeric_limits<T>::epsilon();
}

template <class T>
WEFT_HD inline bool is_lost_root(T root, T original, T tolerance) {
    return !(root * root > tolerance * original);
}

/// For each element of the diagonals of Cholesky factors.
template <class System, class T>
struct lost_cholesky_pivot {
    element_reader<System, T> root;
    const T* original;
    const int* failed_order; ///< Of each matrix, as LAPACK's `info`.
    u64 n;
    T tolerance;

    WEFT_HD bool operator()(u64 i) const {
        const u64 failed = failed_order[i / n];
        return failed == i % n + 1 || is_lost_root(root(i), original[i], tolerance);
    }
};

/// For the upper triangle of an LU or a QR factorization. Several indices share a column.
template <class T>
struct lost_upper_pivot {
    static constexpr u64 sharers = 32;

    const T* factors;
    u64 stride;
    bool has_multipliers;
    T tolerance;

    WEFT_HD bool operator()(u64 i) const {
        const u64 j = i / sharers;
        const T* const column = factors + j * stride;
        const T pivot = weft::abs(column[j]);
        if (pivot == 0 || !weft::isfinite(pivot)) return true;
        for (u64 k = i % sharers; k < j; k += sharers) {
            const T error = tolerance * weft::abs(column[k]);
            if (pivot > error) continue; // no multiplier exceeds 1
            if (!has_multipliers || !(pivot > error * weft::abs(factors[k * stride + j])))
                return true;
        }
        return false;
    }
};

template <class System, class T>
void require_upper_pivots(const char* call, matrices<System, T> factors, bool has_multipliers) {
    using lost = lost_upper_pivot<T>;
    if (const auto first =
            first_where<System>(lost::sharers * factors.columns,
                                lost{factors.data, static_cast<u64>(factors.stride),
                                     has_multipliers, rounding_error<T>(factors.rows)}))
        throw singular_matrix(message(call, ": the matrix is singular: column ",
                                      *first / lost::sharers,
                                      " is zero, not finite, or a combination of those before it"));
}

/// The sum of the logarithms of the magnitudes.
template <class Iterator>
double log_product(Iterator first, std::size_t n) {
    double sum = 0;
    for (std::size_t k = 0; k < n; ++k)
        sum += std::log(std::abs(static_cast<double>(*first++)));
    return sum;
}

} // namespace weft::linalg::detail
