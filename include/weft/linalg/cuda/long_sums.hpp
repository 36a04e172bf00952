// Long sums of floats on cuda.
//
// cuBLAS and cuSPARSE promise no order of summation, and a running total in `float` over millions
// of terms can be a percent off. Here the slices of such sums are the results of one product, so
// that they still fill the device, and a second step adds them.
#pragma once

#include <weft/algorithms/partition_point.hpp>
#include <weft/algorithms/sequence.hpp>
#include <weft/linalg/base.hpp>
#include <weft/linalg/csr.hpp>
#include <weft/linalg/elements.hpp>
#include <weft/linalg/matrices.hpp>
#include <weft/parallel.hpp>

#include <algorithm>
#include <cstddef>
#include <functional>

namespace weft::linalg::detail {

/// The terms of a slice. Added one by one, equal terms are two parts in 100,000 off.
inline constexpr int gpu_slice_terms = 4096;

template <class T>
struct slice_adder {
    const T* parts; ///< Packed matrices, one for each slice.
    u64 slices, results;
    T alpha, beta;
    T* c;
    element_places place;

    WEFT_HD void operator()(u64 i) const {
        double total = 0;
        for (u64 k = 0; k < slices; ++k)
            total += parts[k * results + i];
        T& result = c[place(i)];
        result = static_cast<T>(alpha * total + (beta == 0 ? 0 : double{beta} * result));
    }
};

/// `c = alpha a b + beta c` for one matrix. `multiply` does that for a batch, here of the slices.
template <class System, class T, class Multiply>
void multiply_in_slices(T alpha, matrices<System, const T> a, matrices<System, const T> b, T beta,
                        matrices<System, T> c, const Multiply& multiply) {
    // Many results get longer slices, so that their sums take no more memory than an operand.
    const int terms = std::max(gpu_slice_terms, std::min({c.rows, c.columns, a.columns})),
              whole = a.columns / terms, rest = a.columns % terms;
    const owned_matrices<System, T> parts(c.rows, c.columns, false, whole + (rest > 0 ? 1 : 0));
    const auto run = [&](int first, int count, int length) {
        const auto batch = [&](auto one, std::size_t step) {
            one.count = count;
            one.step = step;
            return one;
        };
        multiply(
            T{1},
            batch(a.block(0, first * terms, a.rows, length), std::size_t(terms) * a.column_step()),
            batch(b.block(first * terms, 0, length, b.columns), std::size_t(terms) * b.row_step()),
            T{0}, batch((*parts)[first], c.size()));
    };
    run(0, whole, terms);
    if (rest > 0) run(whole, 1, rest);
    parallel<System>::for_each(u64{c.size()},
                               slice_adder<T>{parts->data, static_cast<u64>(parts->count), c.size(),
                                              alpha, beta, c.data, element_places(c)});
}

struct first_slice_of_row {
    const int* offsets;

    WEFT_HD int operator()(u32 row) const {
        return static_cast<int>(row) + offsets[row] / gpu_slice_terms;
    }
};

struct first_entry_of_slice {
    first_slice_of_row first_slice;
    u32 rows;

    WEFT_HD int operator()(u32 slice) const {
        const u32 row = weft::partition_point(
            0u, rows, [&](u32 r) { return first_slice(r + 1) <= static_cast<int>(slice); });
        return weft::max(first_slice.offsets[row], static_cast<int>(slice - row) * gpu_slice_terms);
    }
};

/// A sparse matrix as the product of two. `slices` has its entries, with a new row at every
/// multiple of `gpu_slice_terms` too, and `adder` has ones that add those rows up again.
template <class System, class T>
class sliced_rows {
public:
    explicit sliced_rows(const csr<System, T>& a)
        : a_(a),
          count_(counted("rows and slices of rows", a.rows + a.values.size() / gpu_slice_terms)),
          first_entries_(count_ + std::size_t{1}), first_slices_(a.offsets.size()),
          numbers_(count_), ones_(count_, T{1}) {
        const auto tabulate = [](allocation<System, int>& table, const auto& element) {
            parallel<System>::transform(counting_iterator(0u), table.size(), table.begin(),
                                        element);
        };
        const first_slice_of_row first_slice{a.offsets.data()};
        tabulate(first_entries_, first_entry_of_slice{first_slice, static_cast<u32>(a.rows)});
        tabulate(first_slices_, first_slice);
        weft::sequence<System>(numbers_.begin(), numbers_.size());
    }

    csr<System, T> slices() const {
        return {count_, a_.columns, first_entries_, a_.indices, a_.values};
    }
    csr<System, T> adder() const { return {a_.rows, count_, first_slices_, numbers_, ones_}; }

private:
    csr<System, T> a_;
    int count_;
    allocation<System, int> first_entries_, first_slices_, numbers_;
    allocation<System, T> ones_;
};

} // namespace weft::linalg::detail
