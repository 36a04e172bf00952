// The operands of the linear algebra benchmarks. Their elements are small whole numbers, so that
// products are exact in any order, and contenders can be compared bit for bit.
#pragma once

#include "../contest.hpp"
#include "../inputs.hpp"

#include <weft/linalg.hpp>
#include <weft/weft.hpp>

#include <cmath>
#include <cstddef>
#include <functional>
#include <string>
#include <utility>

namespace bench {

namespace la = weft::linalg;

/// Symmetric matrices of ones and minus ones, with a diagonal that outweighs them.
template <class T>
struct dominant_element {
    u64 n;

    template <class U>
    WEFT_HD auto operator()(const U& i) const {
        const U row = i % n, column = i / n % n;
        const U pair = weft::min(row, column) * n + weft::max(row, column);
        return weft::select(row == column, static_cast<T>(n), random_element<T>{}(pair));
    }
};

/// Where the entries of a sparse matrix lie: 16 to a row, on average.
enum class pattern { banded, scattered, skewed };

struct entry_place {
    pattern shape;
    u64 rows;
    bool gives_row;

    template <class U>
    WEFT_HD U operator()(const U& k) const {
        const U bits = scrambled(k), anywhere = bits % rows;
        if (!gives_row)
            return shape == pattern::banded ? U((k / 16u + k % 16u * 3u) % rows) : anywhere;
        if (shape != pattern::skewed) return k / 16u;
        // The cube of a uniform number crowds towards zero. The rows are then shuffled.
        const U uniform = bits >> 43u, rank = (uniform * uniform * uniform >> 31u) * rows >> 32u;
        return rank * 2654435761u % rows;
    }
};

template <class System, class T>
struct problems {
    using column = weft::allocation<System, T>;
    using par = weft::parallel<System>;
    static constexpr bool is_large = !weft::host_system<System>;

    static constexpr int wide = is_large ? 16384 : 8192,
                         length = wide * wide;           ///< Of gemv and vectors.
    static constexpr int order = is_large ? 4096 : 2048; ///< Of the cubic tasks.
    static constexpr int small = 32, batch = order * order / small / small;
    static constexpr int sparse_rows = is_large ? 1 << 22 : 1 << 19, sides = 16;

    column x = generated(length, random_element<T>{}), out = column(length);
    column dominant = generated(order * order, dominant_element<T>{order});
    column dominants = generated(order * order, dominant_element<T>{small});
    struct {
        const char* name;
        la::sparse_matrix<System, T> a;
    } sparse[3] = {{"banded", with(pattern::banded)},
                   {"scattered", with(pattern::scattered)},
                   {"skewed", with(pattern::skewed)}};

    /// What the next digest is taken of, if it is not `out`.
    double number = 0;

    /// A task that overwrites the first `written` of `out`, which begin as those of `x`.
    void enter_exact(const std::string& task, const std::string& contender, std::size_t written,
                     std::function<void()> run) {
        enter_task(task, contender, written, std::move(run),
                   [=, this] { return digest_of(out, written); });
    }

    /// A task whose result has rounding errors. `summary` gives a number, whose first digits count.
    void enter_rounded(const std::string& task, const std::string& contender, std::size_t written,
                       std::function<void()> run, const std::function<double()>& summary = {}) {
        enter_task(task, contender, written, std::move(run), [=, this] {
            return static_cast<u64>(
                std::llround(200 * std::log(std::abs(summary ? summary() : number))));
        });
    }

    double norm_of_solution() { return la::norm(out.subspan(0, order * order)); }

private:
    void enter_task(const std::string& task, const std::string& contender, std::size_t written,
                    std::function<void()> run, std::function<u64()> digest) {
        const auto prepare = [=, this] {
            weft::copy(x.subspan(0, written), out.subspan(0, written));
            par::synchronize();
        };
        const auto run_and_wait = [run = std::move(run)] {
            run();
            par::synchronize();
        };
        enter({task, sizeof(T) == 4 ? "float" : "double", order, contender, prepare, run_and_wait,
               std::move(digest)});
    }

    template <class Element = T, class F>
    static weft::allocation<System, Element> generated(std::size_t n, F element) {
        weft::allocation<System, Element> made(n);
        par::transform(weft::counting_iterator<u64>(0), n, made.begin(), element);
        return made;
    }

    la::sparse_matrix<System, T> with(pattern shape) const {
        constexpr std::size_t entries = std::size_t{16} * sparse_rows;
        return la::from_triplets(sparse_rows, sparse_rows,
                                 generated<u32>(entries, entry_place{shape, sparse_rows, true}),
                                 generated<u32>(entries, entry_place{shape, sparse_rows, false}),
                                 x.subspan(0, entries));
    }
};

/// Enters every task for a `Library`, which is weft or a peer. Matrices are square and by columns.
template <class System, class T, class Library>
void enter_tasks(problems<System, T>& p, const std::string& name, Library& lib) {
    using sizes = problems<System, T>;
    constexpr int length = sizes::length, order = sizes::order, square = order * order,
                  rows = sizes::sparse_rows;
    const T* const x = p.x.data();
    T* const out = p.out.data();

    p.enter_rounded("dot", name, length,
                    [=, &p, &lib] { p.number = lib.dot(length / 2, x, x + length / 2); });
    p.enter_rounded("norm", name, length, [=, &p, &lib] { p.number = lib.norm(length, x); });
    p.enter_exact("scale", name, length, [=, &lib] { lib.scale(length, 2, out); });
    p.enter_exact("axpy", name, length, [=, &lib] { lib.axpy(length, 2, x, out); });
    for (const bool turned : {false, true}) {
        const std::string how = turned ? ", transposed" : "";
        p.enter_exact("gemv" + how, name, sizes::wide,
                      [=, &lib] { lib.gemv(turned, sizes::wide, x, x, out); });
        p.enter_exact("gemm" + how, name, square,
                      [=, &lib] { lib.gemm(turned, order, 1, x, x + square, out); });
    }
    p.enter_exact("batched gemm", name, square,
                  [=, &lib] { lib.gemm(false, sizes::small, sizes::batch, x, x + square, out); });
    p.enter_rounded(
        "triangular solve", name, square,
        [=, &p, &lib] { lib.solve(order, p.dominant.data(), out); },
        [&p] { return p.norm_of_solution(); });
    for (const auto& [shape, a] : p.sparse) {
        p.enter_exact(std::string("CSR gemv, ") + shape, name, rows,
                      lib.sparse_product(a, 1, false, x, out));
        for (const bool by_rows : {false, true})
            p.enter_exact(
                std::string("CSR gemm, ") + shape + (by_rows ? ", by rows" : ", by columns"), name,
                rows * sizes::sides, lib.sparse_product(a, sizes::sides, by_rows, x, out));
    }

    if (!sizes::par::capabilities().native_factorizations) return;
    // Each returns what gives its log-determinant.
    const auto enter_factors = [&](const char* task, auto factorize) {
        auto& result = make_owned<std::function<double()>>();
        p.enter_rounded(
            task, name, 0, [&result, factorize] { result = nullptr, result = factorize(); },
            [&result] { return std::exchange(result, nullptr)(); });
    };
    enter_factors("Cholesky", [&] { return lib.cholesky(order, 1, p.dominant); });
    enter_factors("batched Cholesky",
                  [&] { return lib.cholesky(sizes::small, sizes::batch, p.dominants); });
    enter_factors("LU", [&] { return lib.lu(order, p.dominant); });
    enter_factors("QR", [&] { return lib.qr(order, p.dominant); });
}

/// A peer factorizes a copy too. This gives the log-determinant of the first factor in it.
template <class System, class T, class Factorize>
std::function<double()> factorize_copy(int n, double power, const weft::allocation<System, T>& a,
                                       Factorize factorize) {
    const auto copy = std::make_shared<weft::allocation<System, T>>(a);
    factorize(copy->data());
    return [=] {
        double sum = 0;
        const la::matrix_view diagonal(*copy, 1, n, la::layout::column_major, n + 1);
        for (const T pivot : la::to_vector(diagonal, la::layout::column_major))
            sum += power * std::log(std::abs(pivot));
        return sum;
    };
}

} // namespace bench
