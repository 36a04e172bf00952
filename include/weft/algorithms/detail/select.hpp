// The elements that a stable sort would put at a few neighbouring ranks, by the sampling of Floyd
// and Rivest (1975).
//
// A round ranks a random sample, takes two pivots from it that very likely bracket the ranks, and
// keeps the positions between those in one pass. It counts what it drops, so it knows if the pivots
// have missed, and is then repeated. Positions break ties, so no two elements are equal.
#pragma once

#include <weft/algorithms/detail/select_groups.hpp>
#include <weft/algorithms/detail/select_round.hpp>
#include <weft/algorithms/detail/select_threads.hpp>
#include <weft/dispatch/pure_inputs.hpp>
#include <weft/parallel.hpp>

#include <algorithm>
#include <cstddef>
#include <limits>
#include <string_view>

namespace weft::detail::selection {

/// Chance fails so many rounds in a row less than once in 10^30 calls.
inline constexpr unsigned most_attempts = 16;

[[noreturn, gnu::cold]] inline void refuse_order(std::string_view call) {
    throw invalid_argument(message(call, ": the comparison is not a strict weak order"));
}

template <class System>
void require_positions(std::string_view call, std::size_t n) {
    if (constexpr std::size_t most = std::numeric_limits<position_on<System>>::max(); n > most)
        throw invalid_argument(
            message(call, ": ", n, " elements, but ", System::name, " takes at most ", most));
}

template <class System, class In, class Less, class Outputs>
void narrow(std::string_view call, const candidates<System, In, Less>& from, const Outputs& out) {
    for (unsigned attempt = 0; attempt < most_attempts; ++attempt) {
        const sample<position_on<System>> drawn(from);
        const temporary<System, position_on<System>> kept(drawn.room());
        const round_counts found = run_round(from, drawn, kept.view(), out);
        if (!from.are_within(found) || found.kept > kept.size() || found.kept == from.size)
            continue;
        if (found.kept > few) narrow(call, from.narrowed(found, kept.view()), out);
        return;
    }
    refuse_order(call);
}

/// Writes the elements of the ranks from `low` up to `high`, and their positions. Those are at
/// least one and at most `most_ranks`. It waits unless `n` is `few`.
template <class System, class In, class Less, class Out, class Positions>
void select_ranks(std::string_view call, In first, std::size_t n, std::size_t low, std::size_t high,
                  Less less, Out out, Positions out_positions) {
    using position = position_on<System>;
    require_positions<System>(call, n);
    require_pure_inputs<System>(first);
    const candidates<System, In, Less> all{first, less, static_cast<position>(n),
                                           static_cast<position>(low), static_cast<position>(high)};
    const outputs<Out, Positions> to{out, out_positions};
    folding<System, value_of<In>>(
        first, n, less, [&](auto) { n <= few ? rank_directly(all, to) : narrow(call, all, to); });
}

/// The position of the element that a stable sort would put at `k`.
template <class System, class In, class Less>
std::size_t nth_position(std::string_view call, In first, std::size_t n, std::size_t k, Less less) {
    using position = position_on<System>;
    const std::size_t found = wait_for<System, position>(call, [&](position* slot) {
        select_ranks<System>(call, first, n, k, k + 1, less, discard_iterator<>{},
                             pointer<System, position>(slot, 1).begin());
    });
    return std::min(found, n - 1); // under an inconsistent comparison, no element may have rank k
}

} // namespace weft::detail::selection
