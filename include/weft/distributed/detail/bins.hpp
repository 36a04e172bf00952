// Which of a sort's buckets each rank gets, and in what order they arrive.
#pragma once

#include <weft/distributed/detail/collectives.hpp>
#include <weft/distributed/detail/transfer.hpp>
#include <weft/distributed/share.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace weft::detail::distribution {

/// The buckets of one rank's stretch. Those that lie within it are grouped into *bins*, which it
/// sorts one at a time. A bucket that an end of the stretch cuts is an *edge*. The ranks on both
/// sides get and sort all of that, so each can keep exactly its own part.
struct bins {
    /// The first bucket of each bin, and then the end.
    positions firsts;
    /// The first bucket of the lower edge and the end of the upper. Either edge may have none.
    std::size_t low = 0, high = 0;

    /// `starts` has each bucket's position in the output, and then the end. A bin has more than
    /// `most_rows` only if one bucket has.
    bins(std::span<const std::uint64_t> starts, std::size_t first, std::size_t end,
         std::size_t most_rows) {
        const auto number = [&](auto found) {
            return static_cast<std::size_t>(found - starts.begin());
        };
        const std::size_t inner = number(std::ranges::lower_bound(starts, first)),
                          outer =
                              std::max(number(std::ranges::upper_bound(starts, end)) - 1, inner);
        low = starts[inner] > first && first < end ? inner - 1 : inner;
        high = starts[outer] < end ? outer + 1 : outer;
        for (std::size_t b = inner; b < outer; ++b)
            if (b == inner || starts[b + 1] - starts[firsts.back()] > most_rows)
                firsts.push_back(b);
        firsts.push_back(outer);
    }
};

/// Takes the rows that `cuts` part into buckets to their ranks. They arrive bin by bin, and then
/// edge by edge. It is collective.
inline transfer to_bins(const share& wanted, std::span<const std::uint64_t> starts,
                        const positions& cuts, const positions& most_rows) {
    std::vector<transfer::slice> slices;
    for (std::size_t r = 0; r < most_rows.size(); ++r) {
        const bins its(starts, wanted.firsts()[r], wanted.firsts()[r + 1], most_rows[r]);
        const auto send = [&](std::size_t first, std::size_t end) {
            slices.push_back({r, cuts[first], cuts[end] - cuts[first]});
        };
        for (std::size_t k = 0; k + 1 < its.firsts.size(); ++k)
            send(its.firsts[k], its.firsts[k + 1]);
        send(its.low, its.firsts.front());
        send(its.firsts.back(), its.high);
    }
    return transfer::interleaved(wanted.ranks(), std::move(slices));
}

} // namespace weft::detail::distribution
