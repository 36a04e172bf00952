// Folds a value from each thread of a group into the slot that it names, in the order of the
// threads. Atomics would do that in any order, and only for a few operators. A slot's number has
// `Bits` bits.
#pragma once

#include <weft/groups.hpp>

#include <cstdint>

namespace weft::detail {

/// A bit for each lane of the subgroup that has this `slot`. For each digit of it, lane `j` finds
/// the lanes whose digit is `j`, which takes half the instructions of each lane finding its own.
template <unsigned Bits, class Group, class U>
WEFT_HD inline U peers_of(Group group, const U& slot) {
    U peers = ~0u, holders = ~0u;
    if (group.subgroup_size() == 1) return peers;
    unsigned low = 0;
    unrolled<Bits>([&](unsigned bit) {
        const U flip = 0u - (group.lane() >> (bit - low) & 1u);
        holders &= group.ballot((slot & 1u << bit) == 0u) ^ flip;
        if (2u << (bit - low) < group.subgroup_size() && bit + 1 < Bits) return;
        peers &= group.shuffle(holders, slot >> low);
        holders = ~0u;
        low = bit + 1;
    });
    return peers;
}

/// Folds `x` over the lanes of a subgroup that are `active` and have one `slot`, in their order.
/// Returns whether this lane is the last of those, which then has their fold.
template <unsigned Bits, class Group, class U, class Active, class Lanes, class Op>
WEFT_HD inline auto fold_peers(Group group, const Active& active, const U& slot, Lanes& x,
                               const Op& op) {
    const U peers = weft::select(active, peers_of<Bits>(group, slot) & group.ballot(active), 0u);
    // Each step doubles the reach of the link to an earlier peer (Wyllie's pointer jumping). The
    // first peer links to itself, plus 32, which a shuffle ignores.
    const U before = peers & ((1u << group.lane()) - 1u);
    U link = weft::select(before == 0u, group.lane() + 32u,
                          cast<std::uint32_t>(weft::bit_width(before) - 1));
    for (unsigned reach = 1; reach < group.subgroup_size(); reach *= 2) {
        const Lanes earlier = group.shuffle(x, link);
        weft::if_(link < 32u, [&] { x = fold(op, earlier, x); });
        if (2 * reach < group.subgroup_size()) link = group.shuffle(link, link);
    }
    return peers >> group.lane() == 1u;
}

/// Folds each active thread's `x` onto `folds[slot]`, in the order of the threads. `is_fresh` says
/// that no earlier subgroup has written that slot.
template <unsigned Bits, class Group, class Folds, class Active, class U, class Flag, class Lanes,
          class Op>
WEFT_HD inline void fold_in_turns(Group group, Folds folds, const Active& active, const U& slot,
                                  const Flag& is_fresh, Lanes x, const Op& op) {
    const auto writes = fold_peers<Bits>(group, active, slot, x, op);
    const U own_turn = weft::select(writes, group.subgroup(), ~0u);
    U turn = 0u;
    const auto take_turn = [&] {
        weft::if_(own_turn == turn, [&] {
            weft::if_(!is_fresh, [&] { x = fold(op, weft::load(folds, slot), x); });
            weft::store(folds, slot, x);
        });
        group.barrier();
        turn += 1u;
    };
    weft::while_([&] { return turn < Group::size() / group.subgroup_size(); }, take_turn);
}

} // namespace weft::detail
