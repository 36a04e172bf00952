// A sort across ranks: a sample sort, whose one partition both picks each row's rank and is the
// first pass of that rank's sort.
#pragma once

#include <weft/algorithms/stable_sort.hpp>
#include <weft/distributed/communicator.hpp>
#include <weft/distributed/detail/bins.hpp>
#include <weft/distributed/detail/deal.hpp>
#include <weft/distributed/detail/rows.hpp>
#include <weft/distributed/detail/splitters.hpp>
#include <weft/distributed/detail/transfer.hpp>

#include <algorithm>
#include <bit>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace weft {
namespace detail::distribution {

/// Stands for the values of a sort that has none.
struct keys_alone {};

/// A rank sorts its edge buckets whole, and keeps half of them on average: a sixteenth more work.
inline constexpr std::size_t least_buckets_per_rank = 16;
/// With 4,096 the scatter left the cache and messages got too small; with 256 the bins did not fit
/// it.
inline constexpr std::size_t most_buckets_for_bins = 1024;
/// Buckets then differ in size by about a quarter, which the grouping into bins evens out.
inline constexpr std::size_t samples_per_bucket = 16;
/// A bin and its sort's second buffer fit a core's second-level cache.
inline constexpr std::size_t bin_bytes = 256 << 10;

/// More would not fit a `bucket_number`. Past 2,048 ranks, edges therefore weigh more.
inline constexpr std::size_t most_buckets = std::size_t{1} << 15;

inline std::size_t buckets_for(const share& own, std::size_t bin_rows) {
    const std::size_t wanted = std::max(std::min(own.total() / bin_rows, most_buckets_for_bins),
                                        least_buckets_per_rank * own.ranks().size());
    return std::min(std::bit_ceil(wanted), most_buckets);
}

/// The rows that this rank would sort at a time. Several threads or a GPU need them all at once.
template <class System>
std::size_t rows_in_bin(std::size_t row_bytes) {
    if constexpr (host_system<System>)
        if (current_driver<System>().threads() == 1) return divide_up(bin_bytes, row_bytes);
    return SIZE_MAX;
}

/// Some keys with their values, each of which is rows or a vector.
template <class System, class Keys, class Values>
struct key_columns {
    Keys& keys;
    Values& values;

    template <class Order>
    void sort(std::size_t first, std::size_t n, Order order) const {
        const auto offset = static_cast<std::ptrdiff_t>(first);
        if constexpr (std::same_as<Values, keys_alone>)
            weft::stable_sort<System>(keys.begin() + offset, n, order);
        else
            weft::stable_sort_by_key<System>(keys.begin() + offset, n, values.begin() + offset,
                                             order);
    }

    template <class Other, class Visit>
    void for_each_column_with(const Other& other, const Visit& visit) const {
        for_each_column_of(keys, other.keys, visit);
        if constexpr (!std::same_as<Values, keys_alone>)
            for_each_column_of(values, other.values, visit);
    }
};

/// Empty rows of the same fields.
template <class System, class Rows>
auto rows_like() {
    if constexpr (std::same_as<Rows, keys_alone>)
        return keys_alone{};
    else
        return rows<System, typename Rows::value_type>();
}

template <class System, class Keys, class Values, class Order>
void sort_across(const share& own, key_columns<System, Keys, Values> all, Order order) {
    const communicator& ranks = own.ranks();
    std::size_t row_bytes = 0;
    all.for_each_column_with(
        all, [&]<class Column>(Column&, Column&) { row_bytes += sizeof(range_value<Column>); });
    const positions bin_rows = of_each_rank(ranks, rows_in_bin<System>(row_bytes));
    const std::size_t buckets = buckets_for(own, std::ranges::min(bin_rows));
    const deal<System> dealt(own, all.keys.begin(),
                             splitters<typename Keys::value_type>(System{}, own, all.keys.begin(),
                                                                  buckets, samples_per_bucket,
                                                                  order),
                             order);
    std::vector<std::uint64_t> starts(dealt.cuts.begin(), dealt.cuts.end());
    add_up(ranks, starts);

    const share wanted = share::evenly(ranks, own.total());
    const transfer slices = to_bins(wanted, starts, dealt.cuts, bin_rows);
    const bins kept(starts, wanted.first(), wanted.end(), bin_rows[ranks.rank()]);
    const auto place_of = [&](std::size_t bucket) {
        return std::clamp<std::size_t>(starts[bucket], wanted.first(), wanted.end()) -
               wanted.first();
    };
    const std::size_t head = place_of(kept.firsts.front()), tail = place_of(kept.firsts.back()),
                      edge_rows = slices.size() - (tail - head);

    auto edge_keys = rows_like<System, Keys>();
    auto edge_values = rows_like<System, Values>();
    const key_columns<System, decltype(edge_keys), decltype(edge_values)> edges{edge_keys,
                                                                                edge_values};
    all.for_each_column_with(edges, [&]<class Column>(Column& column, auto& edge) {
        using element = range_value<Column>;
        const temporary<System, element> leaving(column.size());
        dealt.arrange(view_of<System>(column), leaving.view());
        if (wanted.size() > column.capacity()) column.resize(0); // so growing copies nothing
        column.resize(wanted.size());
        edge.resize(edge_rows);
        slices.move<System, element>(
            leaving.view(), view_of<System>(column).subspan(head, tail - head), edge.view());
    });

    for (std::size_t k = 0; k + 1 < kept.firsts.size(); ++k)
        all.sort(place_of(kept.firsts[k]), starts[kept.firsts[k + 1]] - starts[kept.firsts[k]],
                 order);
    if (edge_rows == 0) return;
    edges.sort(0, edge_rows, order);
    const std::size_t earlier = wanted.first() - starts[kept.low];
    all.for_each_column_with(edges, [&](auto& column, const auto& edge) {
        weft::copy(edge.subspan(earlier, head), view_of<System>(column).subspan(0, head));
        weft::copy(edge.subspan(earlier + head, wanted.size() - tail),
                   view_of<System>(column).subspan(tail));
    });
}

/// Keys and values, each of which is rows or a vector.
template <class System, class Keys, class Values, class Order>
void sort_rows(const communicator& ranks, Keys& keys, Values& values, Order order) {
    if constexpr (!std::same_as<Values, keys_alone>)
        require_same_size("sort_by_key", "keys", keys.size(), "values", values.size());
    const key_columns<System, Keys, Values> all{keys, values};
    if (ranks.is_alone())
        all.sort(0, keys.size(), order);
    else if (const share own(ranks, keys.size()); own.total() > 0)
        sort_across(own, all, order);
}

/// An `allocation` on `System` or, on the host systems, a vector.
template <class Range, class System>
concept resizable_on =
    writable_range_on<Range, System> && requires(Range& range) { range.resize(range.capacity()); };

} // namespace detail::distribution

namespace distributed {

/// Sorts the ranks' keys as one array, stably, and resizes `keys` to this rank's stretch of it. The
/// stretches differ in size by at most one. The two zeros tie, and NaNs come last in either order.
template <class System, detail::distribution::resizable_on<System> Keys,
          sort_order Order = ascending_t>
void sort(const communicator& ranks, Keys& keys, Order order = {}) {
    detail::distribution::keys_alone none;
    ranks.together([&] { detail::distribution::sort_rows<System>(ranks, keys, none, order); });
}

/// As `sort`, and moves each value with its key.
template <class System, detail::distribution::resizable_on<System> Keys,
          detail::distribution::resizable_on<System> Values, sort_order Order = ascending_t>
void sort_by_key(const communicator& ranks, Keys& keys, Values& values, Order order = {}) {
    ranks.together([&] { detail::distribution::sort_rows<System>(ranks, keys, values, order); });
}

} // namespace distributed
} // namespace weft
