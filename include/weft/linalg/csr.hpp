// Compressed sparse rows: the view, its check, and how its work is shared out.
#pragma once

#include <weft/algorithms/partition_point.hpp>
#include <weft/linalg/base.hpp>
#include <weft/linalg/elements.hpp>
#include <weft/parallel.hpp>

#include <concepts>
#include <cstddef>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

namespace weft::linalg {
namespace detail {

template <class System, class T>
struct csr {
    static_assert(real<T>, "weft::linalg computes in float or double");
    static constexpr int count = 1;

    int rows = 0, columns = 0;
    pointer<System, const int> offsets{}, indices{};
    pointer<System, const T> values{};

    bool empty() const { return values.empty(); }
    std::string shape() const { return message(rows, " x ", columns); }
};

/// What a system has learnt about a matrix with entries, for its products. Each specialises it:
///
///     sparse_plan(a)
///     multiply(alpha, b, beta, c) const    `a` has kept its addresses, but may have new values
template <class System, class T>
class sparse_plan;

template <class System>
struct offset_falls {
    pointer<System, const int> offsets;
    u32 rows;
    int entries;

    template <class U>
    WEFT_HD auto operator()(const U& row) const {
        const auto own = weft::load(offsets, row), next = weft::load(offsets, row + 1u);
        return next < own || next > entries || (row == 0u && own != 0) ||
               (row + 1u == rows && next != entries);
    }
};

template <class System>
struct index_strays {
    pointer<System, const int> offsets, indices;
    u32 rows;
    int columns;

    template <class U>
    WEFT_HD auto operator()(const U& k) const {
        const auto own = weft::load(indices, k);
        lane<bool, U> strays = own < 0 || own >= columns;
        weft::if_(k > 0u && own <= weft::load(indices, weft::max(k, u64{1}) - 1u), [&] {
            const auto row = weft::lower_bound_of(weft::cast<int>(k), offsets, 0u, rows);
            strays = strays || weft::load(offsets, row) != weft::cast<int>(k);
        });
        return strays;
    }
};

template <class System, class T>
void require_well_formed(std::string_view call, const csr<System, T>& a) {
    const auto refuse = [&](const auto&... cause) {
        throw invalid_argument(message(call, ": malformed CSR: ", cause...));
    };
    const auto rows = static_cast<u32>(a.rows);
    const auto entries = static_cast<int>(a.values.size());
    if (rows == 0 && entries > 0) refuse("there are entries, but no rows");
    if (const auto row = first_where<System>(rows, offset_falls<System>{a.offsets, rows, entries}))
        refuse("the offsets must rise from 0 to the ", entries, " entries, but row ", *row,
               " runs from ", element_at(a.offsets, *row), " to ", element_at(a.offsets, *row + 1));
    if (const auto k = first_where<System>(
            entries, index_strays<System>{a.offsets, a.indices, rows, a.columns})) {
        const int column = element_at(a.indices, *k);
        if (column < 0 || column >= a.columns)
            refuse("entry ", *k, " is in column ", column, ", outside ", a.shape());
        refuse("the columns of a row must rise, but entry ", *k, " has ", column, " after ",
               element_at(a.indices, *k - 1),
               "; from_triplets sorts entries and sums repeated ones");
    }
}

template <class System>
struct row_exceeds {
    pointer<System, const int> offsets;
    int entries;

    template <class U>
    WEFT_HD auto operator()(const U& row) const {
        return weft::load(offsets, row + 1u) - weft::load(offsets, row) > entries;
    }
};

/// Whether a row of floats has more than so many entries. Sums of doubles are never cut.
template <class System, class T>
bool has_long_sums(const csr<System, T>& a, int entries) {
    return std::same_as<T, float> && std::cmp_greater(a.values.size(), entries) &&
           first_where<System>(a.rows, row_exceeds<System>{a.offsets, entries});
}

template <class System>
struct rows_ended {
    pointer<System, const int> offsets;
    u32 rows, chunk;

    template <class U>
    WEFT_HD auto operator()(const U& k) const {
        const auto items = weft::cast<u64>(k) * chunk;
        return weft::partition_point<U>(0u, rows, [&](const U& row) {
            return weft::cast<u32>(weft::load(offsets, row + 1u)) + row < items;
        });
    }
};

/// The entries and the ends of rows, in order, are cut into chunks of equal work (the merge path).
/// Returns the row in which each chunk begins, and then the number of rows.
template <class System, class T>
allocation<System, u32> first_rows(const csr<System, T>& a, u32 chunk) {
    allocation<System, u32> starts((a.rows + a.values.size() - 1) / chunk + 2);
    parallel<System>::transform(counting_iterator(0u), starts.size(), starts.begin(),
                                rows_ended<System>{a.offsets, static_cast<u32>(a.rows), chunk});
    return starts;
}

template <class System, class Range>
pointer<System, const int> as_indices(const Range& range) {
    static_assert(
        std::same_as<system_of<Range>, System> &&
            weft::detail::one_of<range_value<Range>, int, u32>,
        "the offsets and columns of a CSR matrix are 32-bit integers on the system of its values");
    return {reinterpret_cast<const int*>(weft::detail::data_of(range)), range.size()};
}

} // namespace detail

/// A sparse matrix in memory that you own. Row `r` has the entries from `offsets[r]` up to
/// `offsets[r + 1]`, with rising columns. Each call checks that; a `sparse_matrix` does so once.
template <class System, class T>
class csr_view {
public:
    using system = System;
    using value_type = T;

    csr_view() = default;

    /// The offsets and the columns of the entries are signed or unsigned integers of 32 bits.
    template <detail::system_range Offsets, detail::system_range Indices>
    csr_view(std::size_t rows, std::size_t columns, const Offsets& offsets, const Indices& indices,
             pointer<System, const T> values)
        : raw_{detail::counted("rows", rows), detail::counted("columns", columns),
               detail::as_indices<System>(offsets), detail::as_indices<System>(indices), values} {
        detail::counted("entries", values.size());
        if (offsets.size() != rows + 1 || indices.size() != values.size())
            throw invalid_argument(detail::message("csr_view: malformed CSR: ", rows, " rows and ",
                                                   values.size(), " values need ", rows + 1,
                                                   " offsets and ", values.size(), " columns, not ",
                                                   offsets.size(), " and ", indices.size()));
    }

    std::size_t rows() const { return raw_.rows; }
    std::size_t columns() const { return raw_.columns; }
    pointer<System, const int> offsets() const { return raw_.offsets; }
    pointer<System, const int> indices() const { return raw_.indices; }
    pointer<System, const T> values() const { return raw_.values; }

    const detail::csr<System, T>& raw() const { return raw_; }

private:
    detail::csr<System, T> raw_;
};

template <class Offsets, class Indices, detail::system_range Values>
csr_view(std::size_t, std::size_t, const Offsets&, const Indices&, const Values&)
    -> csr_view<detail::system_of<Values>, detail::range_value<Values>>;

} // namespace weft::linalg
