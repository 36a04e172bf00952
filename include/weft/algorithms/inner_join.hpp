// The inner join, by a sort and searches. Unlike a hash join, it gives its pairs in a defined
// order, and takes no longer for frequent keys.
#pragma once

#include <weft/algorithms/binary_search.hpp>
#include <weft/algorithms/detail/key_order.hpp>
#include <weft/algorithms/detail/temporary_columns.hpp>
#include <weft/algorithms/expand.hpp>
#include <weft/algorithms/for_each_in_segments.hpp>
#include <weft/algorithms/partition_point.hpp>
#include <weft/algorithms/stable_sort.hpp>
#include <weft/dispatch/pure_inputs.hpp>
#include <weft/parallel.hpp>

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <type_traits>
#include <utility>

namespace weft {

/// Pair `k` of a join is row `left[k]` of its first input, and row `right[k]` of its second.
template <class System, class Index = std::size_t>
struct row_pairs {
    allocation<System, Index> left, right;
};

namespace detail {

/// Makes of a needle's lower bound the start and the length of its run of equal keys.
template <class Keys>
struct give_run {
    Keys keys;
    std::size_t size;

    template <class Needle, class U>
    WEFT_HD auto operator()(const Needle& needle, const U& start) const {
        const U end = partition_near_low<U>(start, size, [&](const U& k) {
            return !key_order<ascending_t>{}(needle, weft::load(keys, k));
        });
        return weft::tuple_of(start, U(end - start));
    }
};

template <class System, class Index>
struct write_row_pair {
    pointer<System, const Index> run_starts, sorted_rows;
    pointer<System, Index> left, right;

    template <class U>
    WEFT_HD void operator()(const U& pair, const U& row, const U& rank) const {
        weft::store(left, pair, row);
        weft::store(right, pair, weft::load(sorted_rows, weft::load(run_starts, row) + rank));
    }
};

/// A host may grant more memory than it has, and end the program later. Asking for its size takes
/// little time beside this many pairs.
inline constexpr std::size_t many_pairs = std::size_t{1} << 27;

template <class System, class Index>
row_pairs<System, Index> allocate_pairs(std::size_t count) {
    try {
        if (count >= many_pairs &&
            count > parallel<System>::capabilities().global_memory_bytes / (2 * sizeof(Index)))
            throw out_of_memory(message(System::name, " has too little memory"));
        allocation<System, Index> left(count);
        return {std::move(left), allocation<System, Index>(count)};
    } catch (const out_of_memory& cause) {
        throw out_of_memory(message("inner_join: there are ", count == too_many ? "at least " : "",
                                    count, " pairs: ", cause.what()));
    }
}

} // namespace detail

/// Returns the positions of all pairs of equal keys, ordered by `left` and then by `right`. Neither
/// input need be sorted. Keys are equal if they tie in a sort, so a NaN joins with every NaN.
/// `Index` must hold both sizes. It waits, to learn the number of pairs.
template <class System, std::integral Index = std::size_t, iterator_on<System> A,
          iterator_on<System> B>
row_pairs<System, Index> inner_join(A a, size_on<System> n, B b, size_on<System> m) {
    using namespace detail;
    using key = value_of<B>;
    static_assert(!std::is_pointer_v<key> || std::is_pointer_v<value_of<A>>,
                  "pointers would be sorted by address: convert them with a transform_iterator");
    require_room("inner_join", "the first input", a, n.bound());
    require_room("inner_join", "the second input", b, m.bound());
    const std::size_t a_size = n.get(), b_size = m.get();
    require_positions_fit<Index>("inner_join", std::max(a_size, b_size));
    if (a_size == 0 || b_size == 0) return {};

    // Sort the rows of `b` by their keys. Those of one key stay in order.
    temporary_columns<System, key> sorted(b_size);
    const temporary<System, Index> rows(b_size);
    const auto keys = sorted.begin();
    transform_purely<System>(make_zip_iterator(b, counting_iterator(Index{0})), b_size,
                             make_zip_iterator(keys, rows.view().begin()));
    stable_sort_by_key<System>(keys, b_size, rows.view().begin());

    // Each row of `a` pairs with one run of those.
    const temporary<System, Index> starts(a_size), lengths(a_size);
    search_unchecked<System>(keys, b_size, a, a_size,
                             make_zip_iterator(starts.view().begin(), lengths.view().begin()),
                             before_bound<false, key_order<ascending_t>>{},
                             give_run<decltype(sorted.begin())>{keys, b_size});

    // Share out the pairs evenly, however long the runs are.
    const temporary<System, std::size_t> offsets(a_size + 1);
    const std::size_t count = offsets_of_counts(lengths.view().begin(), offsets.view());
    auto pairs = allocate_pairs<System, Index>(count);
    visit_segments<System>(
        offsets.view().begin(), a_size, count,
        write_row_pair<System, Index>{starts.view(), rows.view(), pairs.left, pairs.right});
    return pairs;
}

} // namespace weft
