// Dense factorizations. Each copies its matrix, which therefore stays as it was.
#pragma once

#include <weft/linalg/base.hpp>
#include <weft/linalg/elements.hpp>
#include <weft/linalg/matrices.hpp>
#include <weft/linalg/pivots.hpp>
#include <weft/linalg/solving.hpp>
#include <weft/linalg/systems.hpp>
#include <weft/linalg/views.hpp>

#include <climits>
#include <concepts>
#include <cstddef>
#include <vector>

namespace weft::linalg {
namespace detail {

template <class System, class T>
matrices<System, T> only_one(const char* call, matrices<System, T> a) {
    if (a.count != 1)
        throw invalid_argument(message(call, ": it takes one matrix, not ", a.shape()));
    return a;
}

template <class System, class T>
matrices<System, T> square(const char* call, matrices<System, T> a) {
    require_square(call, a);
    return a;
}

/// cuSOLVER may count the elements of a matrix in an `int`, and not only its rows and columns.
template <class System, class T>
matrices<System, T> within_limit(const char* call, matrices<System, T> a) {
    if (std::same_as<System, cuda> && a[0].size() > INT_MAX)
        throw invalid_argument(message(call, ": on cuda, cuSOLVER takes matrices of at most ",
                                       INT_MAX, " elements, not ", a[0].shape()));
    return a;
}

/// The copy that a factorization works on.
template <class System, class T>
auto copy_to_factor(const char* call, matrices<System, const T> a) {
    return copy_on<factoring_system<System>>(within_limit(call, a));
}

template <class System, class T>
struct clear_above_diagonal {
    pointer<System, T> elements;
    u64 n;

    WEFT_HD void operator()(u64 i) const {
        if (i % n < i / n % n) elements[i] = 0;
    }
};

/// Copies out the lower triangles of `from`, with zeros above them.
template <class Home, class System, class T>
void copy_lower(const char* call, matrices<Home, const T> from, matrices<System, T> to) {
    require_same_shape(call, from, to);
    const owned_matrices<Home, T> lower = copy_on<Home>(from);
    parallel<Home>::for_each(u64{lower->size()}, clear_above_diagonal<Home, T>{
                                                     lower->memory(), static_cast<u64>(from.rows)});
    copy_elements(lower->read(), to);
}

} // namespace detail

/// `a = l l^T` for each matrix of a batch, of which only the lower triangles are read. Throws
/// `not_positive_definite`, and names the first matrix that is not.
template <class System, class T>
class batched_cholesky {
    using home = detail::factoring_system<System>;

public:
    using system = System;
    using value_type = T;

    template <dense_operand A>
    explicit batched_cholesky(const A& a)
        : factors_(detail::copy_to_factor(
              "cholesky", detail::square("cholesky", detail::input<batched_cholesky>(a)))) {
        if (factors_->empty()) return;
        const auto diagonal = factors_->diagonal().read();
        const auto original = detail::copy_on<home>(diagonal);
        allocation<home, int> failed(factors_->count);
        detail::factor_cholesky(*factors_, failed.data());
        const int n = factors_->rows;
        const detail::cholesky_pivots<home, T> pivots{detail::element_reader(diagonal),
                                                      original->data, failed.data(),
                                                      static_cast<detail::u64>(n)};
        if (const auto first = detail::first_lost_pivot<home>(
                pivots, n, factors_->count, detail::rounding_error<T>(n), [&](auto probes) {
                    detail::solve_triangle(factors_->read(), triangle::lower, probes);
                }))
            throw not_positive_definite(detail::message(
                "cholesky: ",
                factors_->count > 1 ? detail::message("matrix ", *first / n) : "the matrix",
                " is not positive definite: the pivot of row ", *first % n,
                " is not positive to working precision"));
    }

    /// The `x` for which `a x = b`. Both are batches, and may be the same.
    template <dense_operand B, dense_operand X>
    void solve(const B& b, X&& x) const {
        const auto l = factors_->read();
        detail::solve_on<home>("cholesky", l, detail::input<batched_cholesky>(b), detail::output(x),
                               [&](auto sides) {
                                   detail::solve_triangle(l, triangle::lower, sides);
                                   detail::solve_triangle(l.transposed(), triangle::upper, sides);
                               });
    }

    /// Writes the factors, with zeros above their diagonals.
    template <dense_operand L>
    void factor(L&& l) const {
        detail::copy_lower("cholesky", factors_->read(), detail::output(l));
    }

    std::vector<double> log_determinants() const {
        const std::vector<T> roots = detail::on_the_host(factors_->diagonal().read());
        const std::size_t n = factors_->rows;
        std::vector<double> logs(factors_->count);
        for (std::size_t k = 0; k < logs.size(); ++k)
            logs[k] = 2 * detail::log_product(roots.data() + k * n, n);
        return logs;
    }

private:
    detail::owned_matrices<home, T> factors_;
};

/// The same for one matrix.
template <class System, class T>
class cholesky : batched_cholesky<System, T> {
    using batch = batched_cholesky<System, T>;

public:
    template <dense_operand A>
    explicit cholesky(const A& a) : batch((detail::only_one("cholesky", detail::raw_of(a)), a)) {}

    using batch::factor;
    using batch::solve;

    double log_determinant() const { return batch::log_determinants().front(); }
};

/// `p a = l u`, with partial pivoting. Throws `singular_matrix`.
template <class System, class T>
class lu {
    using home = detail::factoring_system<System>;

public:
    using system = System;
    using value_type = T;

    template <dense_operand A>
    explicit lu(const A& a)
        : factors_(detail::copy_to_factor(
              "lu", detail::square("lu", detail::only_one("lu", detail::input<lu>(a))))),
          swaps_(factors_->rows) {
        if (factors_->empty()) return;
        detail::require_finite("lu", factors_->read());
        detail::factor_lu(*factors_, swaps_.data());
        detail::require_upper_pivots("lu", factors_->read(), true);
    }

    /// The `x` for which `a x = b`. Both are vectors or matrices, and may be the same.
    template <dense_operand B, dense_operand X>
    void solve(const B& b, X&& x) const {
        detail::solve_on<home>(
            "lu", factors_->read(), detail::within_limit("lu", detail::input<lu>(b)),
            detail::output(x),
            [&](auto sides) { detail::solve_lu(factors_->read(), swaps_.data(), sides); });
    }

    /// Of the determinant's magnitude.
    double log_determinant() const { return detail::log_product(pivots().begin(), swaps_.size()); }

    /// 1 or -1.
    int determinant_sign() const {
        const std::vector<T> diagonal = pivots();
        const std::vector<int> swaps = weft::to_vector(swaps_);
        int sign = 1;
        for (int row = 0; row < factors_->rows; ++row)
            if ((diagonal[row] < 0) != (swaps[row] != row + 1)) sign = -sign;
        return sign;
    }

private:
    std::vector<T> pivots() const { return detail::on_the_host(factors_->diagonal().read()); }

    detail::owned_matrices<home, T> factors_;
    allocation<home, int> swaps_;
};

/// `a = q r`, for at least as many rows as columns. Throws `singular_matrix` if the columns are
/// dependent.
template <class System, class T>
class qr {
    using home = detail::factoring_system<System>;

public:
    using system = System;
    using value_type = T;

    template <dense_operand A>
    explicit qr(const A& a)
        : factors_(
              detail::copy_to_factor("qr", tall(detail::only_one("qr", detail::input<qr>(a))))) {
        if (factors_->empty()) return;
        reflectors_ = detail::factor_qr(*factors_);
        detail::require_upper_pivots("qr", factors_->read(), false);
    }

    /// The `x` that brings `a x` closest to `b`. Both are vectors or matrices.
    template <dense_operand B, dense_operand X>
    void solve(const B& b, X&& x) const {
        detail::solve_on<home>(
            "qr", factors_->read(), detail::within_limit("qr", detail::input<qr>(b)),
            detail::output(x), [&](auto sides) {
                detail::apply_q_transposed(factors_->read(), reflectors_.data(), sides);
                detail::solve_triangle(upper(), triangle::upper,
                                       sides.block(0, 0, upper().rows, sides.columns));
            });
    }

    /// Writes the square factor, with zeros below its diagonal.
    template <dense_operand R>
    void factor(R&& r) const {
        detail::require_same_shape("qr", upper(), detail::output(r));
        detail::copy_lower("qr", upper().transposed(), detail::output(r).transposed());
    }

    /// Of the magnitude of `r`'s determinant: that of a square `a`, or the root of that of `a^T a`.
    double log_determinant() const {
        return detail::log_product(detail::on_the_host(upper().diagonal()).begin(), upper().rows);
    }

private:
    static auto tall(detail::matrices<System, const T> a) {
        if (a.rows < a.columns)
            throw invalid_argument(detail::message(
                "qr: the matrix needs at least as many rows as columns, not ", a.shape()));
        return a;
    }

    auto upper() const {
        return factors_->block(0, 0, factors_->columns, factors_->columns).read();
    }

    detail::owned_matrices<home, T> factors_;
    allocation<home, T> reflectors_;
};

template <dense_operand A>
batched_cholesky(const A&) -> batched_cholesky<detail::system_of<A>, detail::value_of<A>>;
template <dense_operand A>
cholesky(const A&) -> cholesky<detail::system_of<A>, detail::value_of<A>>;
template <dense_operand A>
lu(const A&) -> lu<detail::system_of<A>, detail::value_of<A>>;
template <dense_operand A>
qr(const A&) -> qr<detail::system_of<A>, detail::value_of<A>>;

} // namespace weft::linalg
