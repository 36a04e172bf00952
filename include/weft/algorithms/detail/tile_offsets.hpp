// Decoupled look-back on groups (Merrill and Garland, 2016): each tile learns how many results the
// earlier tiles have, in the pass that finds them.
//
// No group relies on the progress of another. One that waits too long for a tile counts that tile's
// results itself, which is the decoupled fallback of Smith, Levien and Owens.
#pragma once

#include <weft/groups.hpp>
#include <weft/parallel.hpp>

#include <cstddef>
#include <cstdint>

namespace weft::detail {

template <class System>
struct tile_offsets {
    /// Two for each tile, and two more. They start as zeros.
    pointer<System, std::uint32_t> words;

    /// Any `tile` up to their number.
    template <class U>
    WEFT_HD void clear(const U& tile) const {
        weft::store(words, 2u * tile, 0u);
        weft::store(words, 2u * tile + 1u, 0u);
    }

    /// Hands out tiles in the order in which groups start, so that all earlier ones are under way.
    template <class Group>
    WEFT_HD count_in<Group> take_tile(Group group) const {
        const auto ticket = group.template scratch<std::uint32_t>();
        weft::if_(group.thread() == 0u,
                  [&] { weft::store(ticket, 0u, weft::atomic_add(words, words.size() - 1, 1u)); });
        group.barrier();
        return weft::load(ticket, 0u);
    }

    /// The number of results before tile `own`. All threads call `count_results(tile)` together,
    /// perhaps for other tiles too, but last for `own`.
    template <class Group, class Count>
    WEFT_HD auto results_before(Group group, const count_in<Group>& own,
                                const Count& count_results) const {
        using wide = lane<std::uint64_t, Group>;
        count_in<Group> tile = own, count = 0u;
        wide found = late;
        weft::while_([&] { return found >= late; },
                     [&] {
                         count = count_results(tile);
                         publish(group, tile, has_count, count);
                         weft::if_(
                             tile == own,
                             [&] {
                                 found = look_back(group, own);
                                 tile = cast<std::uint32_t>(found);
                             },
                             [&] { tile = own; });
                     });
        const wide before = found - complete;
        publish(group, own, has_prefix, before + count);
        return before;
    }

private:
    // A tile's status is 30 bits in each of its words, below the state. So relaxed atomics of 32
    // bits suffice, and since states only rise, the greater word is the newer.
    static constexpr unsigned value_bits = 30, value_mask = (1u << value_bits) - 1;
    static constexpr unsigned has_count = 1, has_prefix = 2;

    /// A poll takes half a microsecond on an H100, where a tile takes about ten.
    static constexpr unsigned most_polls = 512;

    // The fold of some tiles is their number of results, plus `complete` if it reaches back to the
    // first tile. Or it is `late` plus the number of a tile that has published nothing.
    static constexpr std::uint64_t complete = std::uint64_t{1} << 62, late = 2 * complete;

    struct reach_back {
        template <class U>
        WEFT_HD U operator()(const U& near, const U& far) const {
            return weft::select(near >= +complete, near,
                                weft::select(far >= +late, far, near + far));
        }
    };

    template <class Group>
    WEFT_HD void publish(Group group, const count_in<Group>& tile, unsigned state,
                         const lane<std::uint64_t, Group>& value) const {
        const auto word = group.thread();
        weft::if_(word < 2u, [&] {
            const auto part = cast<std::uint32_t>(value >> (word * value_bits)) & value_mask;
            weft::atomic_max(words, 2u * tile + word, state << value_bits | part);
        });
    }

    template <class U>
    WEFT_HD lane<std::uint64_t, U> status_of(const U& tile) const {
        using wide = lane<std::uint64_t, U>;
        U low = 0u, high = 0u, polls = 0u;
        const auto is_missing = [&] { return low == 0u || (low ^ high) > value_mask; };
        weft::while_([&] { return is_missing() && polls < most_polls; },
                     [&] {
                         low = weft::atomic_load(words, 2u * tile);
                         high = weft::atomic_load(words, 2u * tile + 1u);
                         polls += 1u;
                     });
        const wide value = wide(high & value_mask) << value_bits | (low & value_mask);
        return weft::select(is_missing(), late + wide(tile),
                            weft::select(low >> value_bits == has_prefix, complete + value, value));
    }

    /// Each thread reads one earlier tile, the nearest first.
    template <class Group>
    WEFT_HD auto look_back(Group group, count_in<Group> end) const {
        using wide = lane<std::uint64_t, Group>;
        wide found = 0u;
        weft::while_([&] { return found < complete; },
                     [&] {
                         wide own = complete;
                         weft::if_(group.thread() < end,
                                   [&] { own = status_of(end - 1u - group.thread()); });
                         found = reach_back{}(found, cooperative::reduce(group, own, reach_back{}));
                         end -= Group::size();
                     });
        return found;
    }
};

} // namespace weft::detail
