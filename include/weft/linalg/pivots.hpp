// Whether a factorization has broken down.
//
// The libraries report only a pivot that is exactly zero, or negative, and rounding seldom leaves
// one so. Here a pivot is also lost if it is no more than the rounding error of the columns that
// cancelled to leave it. That does not depend on the units of the columns.
//
// Those columns may be far larger than the pivot's own, as when it is their difference. Solving the
// triangle for random multiples of the columns' sizes gives, for every pivot at once, about how
// many times larger than the pivot they are. Only a pivot that has lost digits calls for that.
#pragma once

#include <weft/linalg/base.hpp>
#include <weft/linalg/elements.hpp>
#include <weft/linalg/matrices.hpp>
#include <weft/linalg/systems.hpp>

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

/// The pivots of Cholesky factors, counted through a batch.
template <class System, class T>
struct cholesky_pivots {
    static constexpr u64 sharers = 1;

    element_reader<System, T> root;
    const T* original;
    const int* failed_order; ///< Of each matrix, as LAPACK's `info`.
    u64 n;

    WEFT_HD bool is_within(u64 i, T fraction) const {
        const u64 failed = failed_order[i / n];
        return failed == i % n + 1 || !(root(i) * root(i) > fraction * original[i]);
    }

    WEFT_HD T column_size(u64 i) const { return weft::sqrt(original[i]); }
    WEFT_HD static T growth(T probe) { return probe * probe; }
};

/// The pivots in the upper triangle of an LU or a QR factorization. Several indices share a column.
template <class T>
struct upper_pivots {
    static constexpr u64 sharers = 32;

    const T* factors;
    u64 stride;
    bool has_multipliers;

    WEFT_HD bool is_within(u64 i, T fraction) const {
        const u64 j = i / sharers;
        const T* const column = factors + j * stride;
        const T pivot = weft::abs(column[j]);
        if (pivot == 0 || !weft::isfinite(pivot)) return true;
        for (u64 k = i % sharers; k < j; k += sharers) {
            const T part = fraction * weft::abs(column[k]);
            if (pivot > part) continue; // no multiplier exceeds 1
            if (!has_multipliers || !(pivot > part * weft::abs(factors[k * stride + j])))
                return true;
        }
        return false;
    }

    WEFT_HD T column_size(u64 j) const {
        T largest = 0;
        for (u64 k = 0; k <= j; ++k)
            largest = weft::max(largest, weft::abs(factors[j * stride + k]));
        return largest;
    }

    WEFT_HD static T growth(T probe) { return weft::abs(probe); }
};

inline constexpr int probe_count = 4;

/// The probes of each matrix are the columns of another.
WEFT_HD inline u64 probe_place(u64 pivot, u64 n, int k) {
    return (pivot / n * probe_count + k) * n + pivot % n;
}

template <class T, class Pivots>
struct write_probes {
    Pivots pivots;
    T* probes;
    u64 n;

    WEFT_HD void operator()(u64 pivot) const {
        const T unit = pivots.column_size(pivot) * T{0x1p-31};
        u64 bits = pivot % n + 1;
        for (int k = 0; k < probe_count; ++k) {
            bits = (bits ^ bits >> 29) * 0x9e3779b97f4a7c15;
            probes[probe_place(pivot, n, k)] = unit * static_cast<T>(static_cast<int>(bits >> 32));
        }
    }
};

template <class T, class Pivots>
struct is_suspect_pivot {
    Pivots pivots;
    T fraction;

    WEFT_HD bool operator()(u64 i) const { return pivots.is_within(i, fraction); }
};

template <class T, class Pivots>
struct is_lost_pivot {
    is_suspect_pivot<T, Pivots> is_suspect;
    const T* solved_probes;
    u64 n;
    T tolerance;

    WEFT_HD bool operator()(u64 i) const {
        for (int k = 0; k < probe_count; ++k)
            if (Pivots::growth(solved_probes[probe_place(i / Pivots::sharers, n, k)]) * tolerance >
                1)
                return is_suspect(i);
        return is_suspect.pivots.is_within(i, tolerance);
    }
};

/// Among `count` factors of order `n`, whose elements have a relative error of `tolerance`. `solve`
/// does forward substitution on the matrices that it gets.
template <class System, class T, class Pivots, class Solve>
std::optional<u64> first_lost_pivot(const Pivots& pivots, int n, int count, T tolerance,
                                    const Solve& solve) {
    const u64 order = n, all = order * count;
    const is_suspect_pivot<T, Pivots> is_suspect{pivots, std::sqrt(std::sqrt(tolerance))};
    if (!first_where<System>(all * Pivots::sharers, is_suspect)) return std::nullopt;

    const owned_matrices<System, T> probes(n, probe_count, false, count);
    parallel<System>::for_each(all, write_probes<T, Pivots>{pivots, probes->data, order});
    solve(*probes);
    const auto first =
        first_where<System>(all * Pivots::sharers,
                            is_lost_pivot<T, Pivots>{is_suspect, probes->data, order, tolerance});
    return first ? std::optional(*first / Pivots::sharers) : first;
}

[[noreturn]] inline void refuse_column(const char* call, u64 column) {
    throw singular_matrix(message(call, ": the matrix is singular: column ", column,
                                  " is zero, not finite, or to working precision a combination of "
                                  "those before it"));
}

template <class T>
struct is_not_finite {
    const T* elements;

    WEFT_HD bool operator()(u64 i) const { return !weft::isfinite(elements[i]); }
};

/// Of a packed matrix, before it is factorized: a search for pivots can drop a NaN.
template <class System, class T>
void require_finite(const char* call, matrices<System, const T> a) {
    if (const auto first = first_where<System>(a.size(), is_not_finite<T>{a.data}))
        refuse_column(call, *first / a.rows);
}

template <class System, class T>
void require_upper_pivots(const char* call, matrices<System, const T> factors,
                          bool has_multipliers) {
    const int n = factors.columns;
    if (const auto column = first_lost_pivot<System>(
            upper_pivots<T>{factors.data, static_cast<u64>(factors.stride), has_multipliers}, n, 1,
            rounding_error<T>(factors.rows), [&](auto probes) {
                solve_triangle(factors.block(0, 0, n, n).transposed(), triangle::lower, probes);
            }))
        refuse_column(call, *column);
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
