// A semi-join. The second input is sorted across the ranks, each rank fetches those of its rows
// that have one of the rank's own keys, and then joins with them alone.
#pragma once

#include <weft/algorithms/gather.hpp>
#include <weft/algorithms/inner_join.hpp>
#include <weft/distributed/communicator.hpp>
#include <weft/distributed/detail/fetch.hpp>
#include <weft/distributed/group_by.hpp>
#include <weft/distributed/share.hpp>
#include <weft/distributed/sort.hpp>

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <functional>

namespace weft {
namespace detail::distribution {

/// Sends each rank those of the sorted needles that lie within the range of its sorted keys.
template <class System, class Needles, class Keys>
transfer to_their_ranges(const communicator& ranks, Needles& needles, Keys& keys) {
    const positions ends = keys.size() > 0 ? positions{0, keys.size() - 1} : positions{};
    const transfer to_all = transfer::to_all(ranks, ends.size());
    auto ranges = moved_to<System>(published<System>(to_all, keys.begin(), ends));
    const positions arrivals = to_all.arrivals(),
                    lower = bounds_of<System, false>(needles.begin(), needles.size(),
                                                     ranges.begin(), ranges.size()),
                    upper = bounds_of<System, true>(needles.begin(), needles.size(), ranges.begin(),
                                                    ranges.size());
    positions firsts(ranks.size()), lasts(ranks.size());
    for (std::size_t r = 0; r < ranks.size(); ++r)
        if (arrivals[r] < arrivals[r + 1]) {
            firsts[r] = lower[arrivals[r]];
            lasts[r] = upper[arrivals[r] + 1];
        }
    return {ranks, firsts, lasts};
}

/// Leaves in `keys` and `places` those rows of all ranks' sorted ones that match any of `a`.
template <class System, class A, class Keys, class Places>
void fetch_matches(const communicator& ranks, A a, std::size_t n, Keys& keys, Places& places) {
    auto needles = grouped_rows<System, value_of<A>, std::uint32_t>(
                       a, n, constant_iterator<std::uint32_t>(0), std::plus<>{})
                       .keys;
    const transfer asking = to_their_ranges<System>(ranks, needles, keys);
    needles = asking.send<System>(needles);
    const row_pairs<System> hits =
        weft::inner_join<System>(needles.begin(), needles.size(), keys.begin(), keys.size());

    const allocation<System, std::size_t> arrivals(asking.arrivals());
    const transfer answering(ranks, bounds_of<System, false>(hits.left.begin(), hits.left.size(),
                                                             arrivals.begin(), arrivals.size()));
    const auto answer = [&](auto& own) {
        own = answering.send<System>(copy_of<System>(
            permutation_iterator(own.begin(), hits.right.begin()), hits.right.size()));
    };
    answer(keys);
    answer(places);
}

} // namespace detail::distribution

namespace distributed {

/// As `weft::inner_join`, with positions that count through all ranks. Each rank gets the pairs of
/// its own rows of `a`.
template <class System, std::integral Index = std::size_t, iterator_on<System> A,
          iterator_on<System> B>
row_pairs<System, Index> inner_join(const communicator& ranks, A a, size_on<System> n, B b,
                                    size_on<System> m) {
    using namespace detail::distribution;
    if (ranks.is_alone()) return weft::inner_join<System, Index>(a, n, b, m);
    return ranks.together([&] {
        const share left(ranks, n.get()), right(ranks, m.get());
        detail::require_positions_fit<Index>("inner_join", std::max(left.total(), right.total()));
        auto keys = copy_of<System>(b, right.size());
        auto places =
            copy_of<System>(counting_iterator(static_cast<Index>(right.first())), right.size());
        sort_rows<System>(ranks, keys, places, ascending);
        fetch_matches<System>(ranks, a, left.size(), keys, places);

        auto pairs = weft::inner_join<System, Index>(a, left.size(), keys.begin(), keys.size());
        const std::size_t count = pairs.left.size();
        weft::gather<System>(pairs.right.begin(), count, places.begin(), pairs.right.begin());
        parallel<System>::transform(pairs.left.begin(), count, pairs.left.begin(),
                                    shifted<Index>{static_cast<Index>(left.first())});
        return pairs;
    });
}

} // namespace distributed
} // namespace weft
