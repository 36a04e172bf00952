// A round of a selection on groups: it ranks the sample, filters, and ranks what is left if that is
// little. The host waits once, behind all three.
#pragma once

#include <weft/algorithms/detail/select_round.hpp>
#include <weft/core/divide_up.hpp>
#include <weft/groups.hpp>
#include <weft/parallel.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>

namespace weft::detail::selection {

/// Every device allows so many.
inline constexpr unsigned threads = 128;
/// A thread of the filter reads 128 bytes, and has a bit of a word for each element.
/// Listed elements are few, and need registers for their positions too.
template <class T, bool Listed>
inline constexpr unsigned items = std::clamp<unsigned>(128 / sizeof(T), 1, Listed ? 4 : 32);

/// The words at the start of a round's state, which begins as zeros.
enum word : unsigned { low_pivot, high_pivot, skipped_count, kept_count, words };

/// Ranks few elements by comparing all pairs. A group takes one pair of tiles, and the last to add
/// to an element's tally calls `found(rank, element, position)`. `position_of(i)` names them.
template <class Group, class Candidates, class Values, class Positions, class Tallies, class U,
          class PositionOf, class Found>
WEFT_HD inline void rank_pairs(Group group, const Candidates& from, Values values,
                               Positions positions, Tallies tallies, const U& size,
                               const PositionOf& position_of, const Found& found) {
    using number = count_in<Group>;
    constexpr unsigned arrival = 1u << 16; // the bits below it add up the rank
    const number n = cast<std::uint32_t>(size), tiles = (n + (threads - 1)) / threads;
    weft::if_(group.index() < tiles * tiles, [&] {
        const number thread = group.thread(), others = group.index() / tiles * threads;
        const number own = group.index() % tiles * threads + thread;
        const auto clamped = [&](const number& i) { return position_of(U(weft::min(i, n - 1u))); };
        const U at = clamped(own), other = clamped(others + thread);
        const auto x = weft::load(from.first, at);
        weft::store(values, thread, weft::load(from.first, other));
        weft::store(positions, thread, other);
        group.barrier();

        const number count = weft::min(n - others, unsigned{threads});
        number part = arrival, k = 0u;
        weft::while_([&] { return k < count; },
                     [&] {
                         part += goes_before(from.less, weft::load(values, k),
                                             weft::load(positions, k), x, at);
                         k += 1u;
                     });
        weft::if_(own < n, [&] {
            const U tally = weft::atomic_add(tallies, own, part) + part;
            weft::if_(tally / arrival == tiles, [&] { found(tally % arrival, x, at); });
        });
    });
}

template <class System, class In, class Less>
struct round_kernel {
    using is_trusted = void;
    using position = position_on<System>;

    candidates<System, In, Less> from;
    pointer<System, position> state;

    /// Runs a kernel that calls `rank_pairs` on at most `size` elements.
    template <class Kernel>
    static void run_on_pairs(std::size_t size, const Kernel& kernel) {
        const std::size_t tiles = divide_up(size, threads);
        for_each_group<System, threads>(tiles * tiles, kernel, shared<value_of<In>>{threads},
                                        shared<position>{threads});
    }
};

template <class System, class In, class Less>
struct find_pivots : round_kernel<System, In, Less> {
    sample<position_on<System>> drawn;
    pointer<System, position_on<System>> tallies;

    template <class Group, class Values, class Positions>
    WEFT_HD void operator()(Group group, Values values, Positions positions) const {
        using U = lane<position_on<System>, Group>;
        rank_pairs(
            group, this->from, values, positions, tallies, U(drawn.size),
            [&](const U& i) { return this->from.position_of(drawn[i]); },
            [&](const U& rank, const auto&, const U& at) {
                weft::if_(rank == drawn.low, [&] { weft::store(this->state, +low_pivot, at); });
                weft::if_(rank == drawn.high, [&] { weft::store(this->state, +high_pivot, at); });
            });
    }
};

/// `Listed` says whether the candidates have a list, so that the first round needs no registers for
/// positions.
template <class System, class In, class Less, bool Listed>
struct filter_tiles : round_kernel<System, In, Less> {
    static constexpr unsigned each = items<value_of<In>, Listed>, tile = threads * each;

    sample<position_on<System>> drawn;
    pointer<System, position_on<System>> kept;

    template <class Group, class Start>
    WEFT_HD void operator()(Group group, Start start) const {
        using number = count_in<Group>;
        using U = lane<position_on<System>, Group>;
        const auto& from = this->from;
        // The last tile moves back to be whole, and leaves out what the one before it has.
        const U wanted = U(group.index()) * tile, first = weft::min(wanted, U(from.size - tile));
        const U own = first + group.thread();
        const number repeats =
            (cast<std::uint32_t>(wanted - first) + (threads - 1) - group.thread()) / threads;
        const number fresh =
            weft::select(repeats < each, ~0u >> (32 - each), 0u) & ~0u << (repeats % 32u);
        const auto position_of = [&](const auto& k) {
            if constexpr (Listed)
                return U(weft::load(from.list, own + k * threads));
            else
                return U(own + k * threads);
        };
        auto tile_items = blank_items<lane<value_of<In>, Group>, each>();
        unrolled<each>([&](unsigned k) { tile_items[k] = weft::load(from.first, position_of(k)); });

        const auto those_before = [&](unsigned pivot) {
            const U at = weft::load(this->state, pivot);
            const auto y = weft::load(from.first, at);
            number bits = 0u;
            unrolled<each>([&](unsigned k) {
                bits |= weft::select(goes_before(from.less, tile_items[k], position_of(k), y, at),
                                     1u << k, 0u);
            });
            return bits & fresh;
        };
        const number skips = drawn.has_low() ? those_before(low_pivot) : number(0u);
        number keeps = (drawn.has_high() ? those_before(high_pivot) : fresh) & ~skips;

        // One scan counts both, in the two halves of a word.
        number before = cast<std::uint32_t>(weft::popcount(skips) << 16 | weft::popcount(keeps));
        const number total = cooperative::exclusive_scan(group, before, 0u, std::plus<>{});
        weft::if_(total > 0u, [&] {
            weft::if_(group.thread() == 0u, [&] {
                if (drawn.has_low()) weft::atomic_add(this->state, +skipped_count, total >> 16);
                weft::store(start, 0u, weft::atomic_add(this->state, +kept_count, total & 0xffffu));
            });
            group.barrier();
            U to = weft::load(start, 0u) + (before & 0xffffu);
            weft::while_([&] { return keeps != 0u && to < cast<position_on<System>>(kept.size()); },
                         [&] {
                             const number k = cast<std::uint32_t>(weft::countr_zero(keeps));
                             weft::store(kept, to++, position_of(k));
                             keeps &= keeps - 1u;
                         });
        });
    }

    void run() const {
        for_each_group<System, threads>(divide_up(std::size_t{this->from.size}, tile), *this,
                                        shared<position_on<System>>{1});
    }
};

/// After a filter, it takes the counts from the state, and hands them on to the host.
template <class System, class In, class Less, class Outputs>
struct write_ranks : round_kernel<System, In, Less> {
    Outputs out;
    pointer<System, position_on<System>> tallies, skipped_slot{}, kept_slot{};

    template <class Group, class Values, class Positions>
    WEFT_HD void operator()(Group group, Values values, Positions positions) const {
        using U = lane<position_on<System>, Group>;
        const auto& from = this->from;
        U skipped = 0u, size = from.size;
        if (!this->state.empty()) {
            skipped = weft::load(this->state, +skipped_count);
            size = weft::load(this->state, +kept_count);
            weft::if_(group.index() == 0u && group.thread() == 0u, [&] {
                weft::store(skipped_slot, 0u, skipped);
                weft::store(kept_slot, 0u, size);
            });
        }
        rank_pairs(
            group, from, values, positions, tallies,
            U(weft::select(size > unsigned{few}, 0u, size)),
            [&](const U& i) { return from.position_of(i); },
            [&](const U& rank, const auto& x, const U& at) {
                const U place = skipped + rank - from.low;
                weft::if_(place < from.high - from.low, [&] { out.put(place, x, at); });
            });
    }
};

// These two do what those of select_threads.hpp do.

template <class System, class In, class Less, class Outputs>
void rank_directly(const candidates<System, In, Less>& from, const Outputs& out) {
    const temporary<System, position_on<System>> tallies(from.size);
    parallel<System>::fill(tallies.view().begin(), from.size, 0);
    round_kernel<System, In, Less>::run_on_pairs(
        from.size, write_ranks<System, In, Less, Outputs>{{from, {}}, out, tallies.view()});
}

template <class System, class In, class Less, class Outputs>
round_counts run_round(const candidates<System, In, Less>& from,
                       const sample<position_on<System>>& drawn,
                       pointer<System, position_on<System>> kept, const Outputs& out) {
    using position = position_on<System>;
    returned<System, position> skipped("a selection"), count("a selection");
    const temporary<System, position> memory(words + most_samples + few);
    const auto state = memory.view();
    parallel<System>::fill(state.begin(), state.size(), 0);

    round_kernel<System, In, Less> round{from, state};
    round.run_on_pairs(drawn.size,
                       find_pivots<System, In, Less>{round, drawn, state.subspan(words)});
    if (from.list.empty())
        filter_tiles<System, In, Less, false>{round, drawn, kept}.run();
    else
        filter_tiles<System, In, Less, true>{round, drawn, kept}.run();
    round.from.list = kept;
    round.run_on_pairs(few,
                       write_ranks<System, In, Less, Outputs>{round,
                                                              out,
                                                              state.subspan(words + most_samples),
                                                              {skipped.slot(), 1},
                                                              {count.slot(), 1}});
    return {skipped.wait(), count.wait()};
}

} // namespace weft::detail::selection
