// Scans by key on cuda. Keys and values wait in shared memory, and a lane keeps a bit for each of
// its elements that starts a run.
#pragma once

#include <weft/core/divide_up.hpp>
#include <weft/core/iterator_traits.hpp>
#include <weft/core/size.hpp>
#include <weft/core/systems.hpp>
#include <weft/lanes/functional.hpp>
#include <weft/systems/contract.hpp>
#include <weft/systems/cuda/call.hpp>
#include <weft/systems/cuda/look_back.hpp>
#include <weft/systems/cuda/reduce_by_key.hpp>
#include <weft/systems/cuda/scan.hpp>
#include <weft/systems/cuda/slice.hpp>

#include <concepts>
#include <cstddef>

namespace weft::detail::cuda_impl {

/// Of a stretch of the input: the fold since the last start of a run, and whether it has a start.
/// In this order, 8-byte values fit one cell of a status.
template <class Acc>
struct open_run {
    Acc open;
    unsigned started;
};

template <class Acc>
inline constexpr std::size_t used_bytes<open_run<Acc>> = (divide_up(sizeof(Acc), 4) + 1) * 4;

template <class Acc, class Keys, class Values, class Out, class Init, class Op>
struct keyed_scan_pass {
    using key = value_of<Keys>;
    static constexpr auto shape = tuning::tile_shape_for(staged_bytes<key> + sizeof(Acc));
    using part = slice<shape.items>;
    using summary = open_run<Acc>;
    static constexpr bool is_exact = std::integral<Acc>;

    struct shared {
        shared_if_small<key, shape.items> keys;
        shared_slice<Acc, shape.items> values;
    };

    struct notes {
        Acc* values;
        typename marked_places<shape.items>::marks starts;
        summary lanes_before, total;
    };

    Keys keys;
    Values values;
    Out out;
    Init init;
    Op op;

    __device__ summary fold(const summary& a, const summary& b) {
        return {b.started != 0 ? b.open : combine(op, a.open, b.open), a.started | b.started};
    }

    __device__ notes summarise(const part& own, shared& memory) {
        const auto staged_keys = memory.keys.start(keys, own);
        Acc* const staged = memory.values.start(values, own);
        const auto starts = mark_starts(keys, staged_keys, own);
        const Acc* const mine = staged + min(own.lane_first(), own.count - 1);
        Acc open = mine[0];
        own.for_lane_items(
            1, [&](unsigned k) { open = starts >> k & 1 ? mine[k] : combine(op, open, mine[k]); });
        const summary through =
            scan_lanes(summary{open, starts != 0 ? 1U : 0U}, own.busy_lanes(),
                       [&](const summary& a, const summary& b) { return fold(a, b); });
        return {staged, starts, from_lane(through, this_lane() - 1),
                from_lane(through, own.busy_lanes() - 1)};
    }

    __device__ void emit(const part& own, shared&, const notes& found, const summary* before) {
        if (own.lane_first() < own.count) {
            // The input's first element starts a run, so the first lane's carry is never used.
            Acc* const mine = found.values + own.lane_first();
            Acc carry = before == nullptr  ? found.lanes_before.open
                        : this_lane() == 0 ? before->open
                                           : fold(*before, found.lanes_before).open;
            if constexpr (std::same_as<Init, no_init>) {
                own.for_lane_items(0, [&](unsigned k) {
                    mine[k] = carry = found.starts >> k & 1 ? mine[k] : combine(op, carry, mine[k]);
                });
            } else {
                if ((found.starts & 1) == 0) carry = combine(op, init, carry);
                own.for_lane_items(0, [&](unsigned k) {
                    const Acc value = mine[k];
                    if (found.starts >> k & 1) carry = init;
                    mine[k] = carry;
                    carry = combine(op, carry, value);
                });
            }
        }
        put_slice(out, own, found.values);
    }
};

template <class Acc, class Keys, class Values, class Out, class Init, class Op>
void do_scan_by_key(on<cuda>, Keys keys, size_on<cuda> n, Values values, Out out, const Init& init,
                    Op& op) {
    run_pass(cuda_call("scan_by_key"), n,
             keyed_scan_pass<Acc, Keys, Values, Out, Init, Op>{keys, values, out, init, op});
}

} // namespace weft::detail::cuda_impl
