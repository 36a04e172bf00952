// reduce_by_key and run-length encoding on cuda.
//
// The start of a run writes its own key, and the value of the run that it closes. `run_lengths` and
// `run_folds` are the two ways to find those values.
#pragma once

#include <weft/core/iterator_traits.hpp>
#include <weft/core/size.hpp>
#include <weft/core/systems.hpp>
#include <weft/lanes/functional.hpp>
#include <weft/systems/cuda/call.hpp>
#include <weft/systems/cuda/look_back.hpp>
#include <weft/systems/cuda/slice.hpp>

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <functional>

namespace weft::detail::cuda_impl {

/// Of a stretch of the input: how many runs start in it, and the fold since the last start.
template <class Count, class Acc>
struct run_summary {
    Count started;
    Acc open;

    template <class Op>
    __device__ run_summary then(const run_summary& next, Op& op) const {
        return {static_cast<Count>(started + next.started),
                next.started ? next.open : combine(op, open, next.open)};
    }
};

template <class Count, class Acc>
inline constexpr std::size_t used_bytes<run_summary<Count, Acc>> =
    std::max(sizeof(Count), alignof(Acc)) + sizeof(Acc);

/// Waits for the `staged` keys. Bit k says whether this lane's element k starts a run.
template <class Keys, class Staged, unsigned Items>
__device__ auto mark_starts(const Keys& keys, const Staged& staged, const slice<Items>& own) {
    using key = value_of<Keys>;
    key last = element_at<key>(keys, own.base - (own.base > 0 ? 1 : 0));
    wait_for_staging();
    if (this_lane() > 0) last = staged[min(own.lane_first(), own.count) - 1];
    const auto starts = marked_places<Items>::mark(own, [&](unsigned i) {
        const key next = staged[i];
        const bool differs = !(last == next);
        last = next;
        return differs;
    });
    return starts | (own.base == 0 && this_lane() == 0 ? 1U : 0U);
}

/// The values of runs are the distances between their starts.
template <class Length>
struct run_lengths {
    using value = Length;
    static constexpr std::size_t bytes = 0;
    template <unsigned Items>
    using shared = slice_in_place<Length, Items>;

    std::plus<> op{};

    template <unsigned Items>
    __device__ std::nullptr_t start(const slice<Items>&, shared<Items>&) const {
        return nullptr;
    }

    template <unsigned Items, class Marks>
    __device__ Length summarise(const slice<Items>& own, std::nullptr_t, Marks,
                                const marked_places<Items>& starts, unsigned count) const {
        return own.count - (count > 0 ? starts[count - 1] : 0);
    }

    template <unsigned Items>
    __device__ static Length closed_by(unsigned k, std::nullptr_t,
                                       const marked_places<Items>& starts) {
        return starts[k] - (k > 0 ? starts[k - 1] : 0);
    }
};

template <class Acc, class Values, class Op>
struct run_folds {
    using value = Acc;
    static constexpr std::size_t bytes = sizeof(Acc);
    template <unsigned Items>
    using shared = shared_slice<Acc, Items>;

    Values first;
    Op op;

    template <unsigned Items>
    __device__ Acc* start(const slice<Items>& own, shared<Items>& memory) const {
        return memory.start(first, own);
    }

    /// Leaves at each start the fold of the run before it, as far as that lies in the slice.
    /// Returns the fold of the last run.
    template <unsigned Items, class Marks>
    __device__ Acc summarise(const slice<Items>& own, Acc* values, Marks starts,
                             const marked_places<Items>&, unsigned) {
        Acc* const mine = values + min(own.lane_first(), own.count - 1);
        Acc open = mine[0];
        __syncwarp(); // idle lanes have read the last element
        own.for_lane_items(1, [&](unsigned k) {
            const Acc next = mine[k];
            if (starts >> k & 1) {
                mine[k] = open;
                open = next;
            } else {
                open = combine(op, open, next);
            }
        });

        // A lane's first start closes a run that may have begun in the lanes before.
        using lanes = run_summary<unsigned, Acc>;
        open = scan_lanes(lanes{starts != 0, open}, own.busy_lanes(),
                          [&](const lanes& a, const lanes& b) { return a.then(b, op); })
                   .open;
        const Acc earlier = from_lane(open, this_lane() - 1);
        __syncwarp();
        if (starts != 0 && this_lane() > 0) {
            const unsigned k = marked_places<Items>::lowest(starts);
            mine[k] = k == 0 ? earlier : combine(op, earlier, mine[k]);
        }
        return from_lane(open, own.busy_lanes() - 1);
    }

    template <unsigned Items>
    __device__ static Acc closed_by(unsigned k, const Acc* values,
                                    const marked_places<Items>& starts) {
        return values[starts[k]];
    }
};

template <class Keys, class Runs, class OutKeys, class OutValues>
struct runs_pass {
    using key = value_of<Keys>;
    using value = typename Runs::value;
    static constexpr auto shape = tuning::tile_shape_for(staged_bytes<key> + Runs::bytes + 2);
    using part = slice<shape.items>;
    using summary = run_summary<std::size_t, value>;
    static constexpr bool is_exact = std::integral<value>;

    struct shared {
        shared_if_small<key, shape.items> keys;
        typename Runs::template shared<shape.items> values;
        marked_places<shape.items> starts;
    };

    template <class StagedKeys, class StagedValues>
    struct notes {
        StagedKeys keys;
        StagedValues values;
        summary total;
    };

    Keys first;
    Runs runs;
    OutKeys out_keys;
    OutValues out_values;
    std::size_t room;
    std::size_t* count;

    __device__ summary fold(const summary& a, const summary& b) { return a.then(b, runs.op); }

    __device__ auto summarise(const part& own, shared& memory) {
        const auto keys = memory.keys.start(first, own);
        const auto values = runs.start(own, memory.values);
        const auto starts = mark_starts(first, keys, own);
        const unsigned started = memory.starts.collect(own, starts);
        return notes<decltype(keys), decltype(values)>{
            keys, values, {started, runs.summarise(own, values, starts, memory.starts, started)}};
    }

    template <class Notes>
    __device__ void emit(const part& own, shared& memory, const Notes& found,
                         const summary* before) {
        const std::size_t earlier = before != nullptr ? before->started : 0;
        const bool fits = earlier + found.total.started <= room;
        const auto fitting = static_cast<unsigned>(fits ? found.total.started : 0);
#pragma unroll 2
        for (unsigned k = this_lane(); k < fitting; k += warp_size) {
            put(out_keys, earlier + k, found.keys[memory.starts[k]]);
            value closed = runs.closed_by(k, found.values, memory.starts);
            if (k == 0 && before == nullptr) continue;
            if (k == 0)
                closed =
                    memory.starts[0] == 0 ? before->open : combine(runs.op, before->open, closed);
            put(out_values, earlier + k - 1, closed);
        }
        if (own.is_last() && this_lane() == 0) {
            const summary all = before != nullptr ? fold(*before, found.total) : found.total;
            if (fits) put(out_values, all.started - 1, all.open);
            *count = all.started;
        }
    }
};

template <class Acc, class Keys, class Values, class OutKeys, class OutValues, class Op>
void do_reduce_by_key(on<cuda>, Keys keys, size_on<cuda> n, Values values, OutKeys out_keys,
                      OutValues out_values, std::size_t room, Op& op, std::size_t* count) {
    using pass = runs_pass<Keys, run_folds<Acc, Values, Op>, OutKeys, OutValues>;
    run_pass(cuda_call("reduce_by_key"), n,
             pass{keys, {values, op}, out_keys, out_values, room, count});
}

template <class Length, class Keys, class OutKeys, class OutLengths>
void do_run_length_encode(on<cuda>, Keys keys, size_on<cuda> n, OutKeys out_keys,
                          OutLengths out_lengths, std::size_t room, std::size_t* count) {
    using pass = runs_pass<Keys, run_lengths<Length>, OutKeys, OutLengths>;
    run_pass(cuda_call("run_length_encode"), n, pass{keys, {}, out_keys, out_lengths, room, count});
}

} // namespace weft::detail::cuda_impl
