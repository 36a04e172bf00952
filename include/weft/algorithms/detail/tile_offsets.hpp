// Decoupled look-back on groups (Merrill and Garland, 2016): each tile learns how many results the
// earlier tiles have, in the pass that finds them.
//
// A group adds up the counts of a window of tiles before its own, and the prefix before those. That
// takes one reduction, where a search for the nearest prefix takes one for each step back.
//
// No group relies on the progress of another. A thread that waits too long for a tile counts that
// tile's results itself, which is the decoupled fallback of Smith, Levien and Owens.
#pragma once

#include <weft/groups.hpp>
#include <weft/parallel.hpp>

#include <cstddef>
#include <cstdint>
#include <functional>

namespace weft::detail {

template <class System>
class tile_offsets {
public:
    static constexpr std::size_t words_for(std::size_t tiles) { return 3 * (tiles + 1); }

    explicit tile_offsets(pointer<System, std::uint32_t> words)
        : counts_(words.subspan(0, words.size() / 3)), prefixes_(words.subspan(words.size() / 3)) {}

    /// An earlier pass calls this for each `tile` up to and including their number.
    template <class U>
    WEFT_HD void clear(const U& tile) const {
        weft::store(counts_, tile, 0u);
        weft::store(prefixes_, 2u * tile, 0u);
        weft::store(prefixes_, 2u * tile + 1u, 0u);
    }

    /// Hands out tiles in the order in which groups start, so that all earlier ones are under way.
    template <class Group>
    WEFT_HD count_in<Group> take_tile(Group group) const {
        const auto ticket = group.template scratch<std::uint32_t>();
        weft::if_(group.thread() == 0u, [&] {
            weft::store(ticket, 0u, weft::atomic_add(counts_, counts_.size() - 1, 1u));
        });
        group.barrier();
        return weft::load(ticket, 0u);
    }

    /// One thread calls this, as early as it can.
    template <class U>
    WEFT_HD void publish_count(const U& tile, const U& count) const {
        weft::atomic_store(counts_, tile, count | +known);
    }

    /// The number of results before tile `own`, which has `count`. `count_alone(tile)` lets one
    /// thread count those of any tile.
    template <class Group, class Count>
    WEFT_HD auto results_before(Group group, const count_in<Group>& own,
                                const count_in<Group>& count, const Count& count_alone) const {
        using number = count_in<Group>;
        static_assert(window % Group::size() == 0);
        constexpr unsigned counts_a_thread = window / Group::size();
        const number thread = group.thread(), first = weft::max(own, +window) - +window;
        const auto tile_at = [&](const auto& k) { return first + thread + k * Group::size(); };

        auto seen = blank_items<number, counts_a_thread>();
        unrolled<counts_a_thread>(
            [&](unsigned k) { seen[k] = weft::atomic_load(counts_, weft::min(tile_at(k), own)); });
        lane<std::uint64_t, Group> sum = 0u;
        weft::if_(thread == 0u, [&, this] { sum = prefix_before(first, count_alone); });

        number missing = 0u;
        unrolled<counts_a_thread>([&](unsigned k) {
            const number word = weft::select(tile_at(k) < own, seen[k], +known);
            sum += word & ~known;
            missing |= weft::select(word == 0u, 1u << k, 0u);
        });
        weft::while_([&] { return missing != 0u; },
                     [&, this] {
                         sum += count_of(tile_at(number(weft::countr_zero(missing))), count_alone);
                         missing &= missing - 1u;
                     });

        const auto before = cooperative::reduce(group, sum, std::plus<>{});
        weft::if_(thread < 2u, [&] {
            const auto half = cast<std::uint32_t>((before + count) >> (thread * +value_bits));
            weft::atomic_store(prefixes_, 2u * own + thread, half | +known);
        });
        return before;
    }

private:
    /// An H200 finishes this many tiles in about 7 us, which leaves the tile before them time to
    /// publish its prefix. Half or twice the window is as fast there.
    static constexpr unsigned window = 512;

    /// Each word says whether it has been written, so relaxed atomics of 32 bits suffice.
    static constexpr unsigned value_bits = 31, known = 1u << value_bits;

    template <class U, class Count>
    WEFT_HD U count_of(const U& tile, const Count& count_alone) const {
        U word = 0u, polls = 0u;
        weft::while_([&] { return word == 0u && polls < most_polls_; },
                     [&] {
                         word = weft::atomic_load(counts_, tile);
                         polls += 1u;
                     });
        weft::if_(word == 0u, [&, this] {
            word = count_alone(tile);
            publish_count(tile, word);
        });
        return word & ~known;
    }

    /// Steps back from tile `end` until it meets a prefix, which it mostly does at once.
    template <class U, class Count>
    WEFT_HD lane<std::uint64_t, U> prefix_before(U end, const Count& count_alone) const {
        using wide = lane<std::uint64_t, U>;
        wide sum = 0u;
        weft::while_([&] { return end > 0u; },
                     [&, this] {
                         end -= 1u;
                         const U low = weft::atomic_load(prefixes_, 2u * end),
                                 high = weft::atomic_load(prefixes_, 2u * end + 1u);
                         weft::if_((low & high) >= +known,
                                   [&] {
                                       sum += wide(high & ~known) << +value_bits | (low & ~known);
                                       end = 0u;
                                   },
                                   [&, this] { sum += count_of(end, count_alone); });
                     });
        return sum;
    }

    pointer<System, std::uint32_t> counts_; ///< Of each tile; and last, the next tile to hand out.
    pointer<System, std::uint32_t> prefixes_; ///< Inclusive, in two words for each tile.
    /// A poll takes about half a microsecond on an H100, and a whole tile about ten. If this were a
    /// constant, nvcc would unroll the whole loop.
    unsigned most_polls_ = 512;
};

} // namespace weft::detail
