// The stable merge sort of one host thread, for rows that are cheap to copy. No branch depends on a
// comparison. Whatever `less` answers, and if it throws, the rows stay a permutation of the input.
#pragma once

#include <algorithm>
#include <cstddef>
#include <type_traits>

namespace weft::detail {

/// `first ? *a : *b`, within one array. Compilers choose between two structs with a branch.
template <class Row>
inline Row pick_row(bool first, const Row* a, const Row* b) {
    if constexpr (std::is_integral_v<Row>)
        return first ? *a : *b;
    else
        return b[(a - b) & -std::ptrdiff_t{first}];
}

/// Merges the sorted halves of `from`, of which the first has `n / 2` rows. It works from both ends
/// at once. That makes two independent chains of loads, and neither can run out of a half.
template <class Row, class Less>
void merge_halves(const Row* from, std::ptrdiff_t n, Row* to, Less& less) {
    const std::ptrdiff_t half = n / 2;
    const Row *a = from, *b = from + half, *a_end = b, *b_end = from + n;
    try {
        for (std::ptrdiff_t k = 0; k < half; ++k) {
            const bool b_leads = static_cast<bool>(less(*b, *a));
            to[k] = pick_row(b_leads, b, a);
            b += b_leads;
            a += !b_leads;
            const bool a_trails = static_cast<bool>(less(b_end[-1], a_end[-1]));
            to[n - 1 - k] = pick_row(a_trails, a_end - 1, b_end - 1);
            a_end -= a_trails;
            b_end -= !a_trails;
        }
    } catch (...) {
        std::copy_n(from, n, to);
        throw;
    }
    if (a > a_end || b > b_end) // only if `less` is no strict weak order
        std::copy_n(from, n, to);
    else if (n % 2 != 0)
        to[half] = *(a < a_end ? a : b);
}

/// Sorts `rows`, of which `copy` is a copy. The two swap roles at each level.
template <class Row, class Less>
[[gnu::noinline]] void merge_sort(Row* rows, Row* copy, std::ptrdiff_t n, Less& less) {
    if (n > 4) {
        merge_sort(copy, rows, n / 2, less);
        merge_sort(copy + n / 2, rows + n / 2, n - n / 2, less);
        return merge_halves(copy, n, rows, less);
    }
    const auto order = [&](int k) {
        const Row pair[2] = {rows[k], rows[k + 1]};
        const bool swaps = static_cast<bool>(less(pair[1], pair[0]));
        rows[k] = pair[swaps];
        rows[k + 1] = pair[!swaps];
    };
    if (n > 1) order(0);
    if (n > 2) order(1), order(0);
    if (n > 3) order(2), order(1), order(0);
}

} // namespace weft::detail
