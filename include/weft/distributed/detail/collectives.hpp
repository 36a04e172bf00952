// A few values of each rank, brought to all of them. Each of these is collective.
#pragma once

#include <weft/distributed/communicator.hpp>

#include <cstddef>
#include <cstdint>
#include <numeric>
#include <span>
#include <type_traits>
#include <vector>

namespace weft::detail::distribution {

using distributed::communicator;

/// Each rank's value, in their order.
template <class T>
    requires std::is_trivially_copyable_v<T>
std::vector<T> of_each_rank(const communicator& ranks, const T& own) {
    std::vector<T> all(ranks.size(), own);
    if (!ranks.is_alone())
        ranks.agree().all_gather(std::as_bytes(std::span(&own, 1)),
                                 std::as_writable_bytes(std::span(all)).data());
    return all;
}

/// The fold of those, from left to right.
template <class T, class Op>
T fold_over(const communicator& ranks, const T& own, const Op& op) {
    const std::vector<T> all = of_each_rank(ranks, own);
    return std::accumulate(all.begin() + 1, all.end(), all[0], op);
}

/// Replaces each number by its sum over the ranks.
inline void add_up(const communicator& ranks, std::span<std::uint64_t> numbers) {
    if (!ranks.is_alone()) ranks.agree().add_up(numbers);
}

inline std::uint64_t sum_over(const communicator& ranks, std::uint64_t own) {
    add_up(ranks, std::span(&own, 1));
    return own;
}

inline std::uint64_t least_over(const communicator& ranks, std::uint64_t own) {
    return ranks.is_alone() ? own : ranks.agree().least(own);
}

inline std::uint64_t most_over(const communicator& ranks, std::uint64_t own) {
    return ~least_over(ranks, ~own);
}

inline bool is_same_on_all(const communicator& ranks, std::uint64_t own) {
    const std::uint64_t least = least_over(ranks, own);
    return least == most_over(ranks, own);
}

inline bool on_any(const communicator& ranks, bool own) {
    return most_over(ranks, own ? 1 : 0) != 0;
}

/// Gives all ranks the vector or string of one.
template <class List>
void broadcast(const communicator& ranks, std::size_t from, List& list) {
    if (ranks.is_alone()) return;
    list.resize(sum_over(ranks, ranks.rank() == from ? list.size() : 0));
    ranks.agree().broadcast(from, std::as_writable_bytes(std::span(list)));
}

} // namespace weft::detail::distribution
