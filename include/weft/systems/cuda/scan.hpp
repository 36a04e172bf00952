#pragma once

#include <weft/core/size.hpp>
#include <weft/core/systems.hpp>
#include <weft/lanes/functional.hpp>
#include <weft/systems/cuda/call.hpp>
#include <weft/systems/cuda/look_back.hpp>
#include <weft/systems/cuda/slice.hpp>

#include <concepts>
#include <cstddef>

namespace weft::detail::cuda_impl {

/// The first half of a scan or a reduction.
template <class Acc, class In, class Op>
struct summary_pass {
    static constexpr auto shape = tuning::tile_shape_for(sizeof(Acc));
    using part = slice<shape.items>;
    using summary = Acc;
    static constexpr bool is_exact = std::integral<Acc>;
    using shared = shared_slice<Acc, shape.items>;

    struct notes {
        Acc* values;
        Acc lanes_before, total;
    };

    In first;
    Op op;

    __device__ Acc fold(const Acc& a, const Acc& b) { return combine(op, a, b); }

    __device__ notes summarise(const part& own, shared& memory) {
        Acc* const values = memory.start(first, own);
        wait_for_staging();
        const Acc* const mine = values + min(own.lane_first(), own.count - 1);
        Acc sum = mine[0];
        own.for_lane_items(1, [&](unsigned k) { sum = fold(sum, mine[k]); });
        sum = scan_lanes(sum, own.busy_lanes(),
                         [&](const Acc& a, const Acc& b) { return fold(a, b); });
        return {values, from_lane(sum, this_lane() - 1), from_lane(sum, own.busy_lanes() - 1)};
    }
};

/// Writes a slice that the lanes have changed in shared memory.
template <class Out, unsigned Items, class T>
__device__ void put_slice(const Out& out, const slice<Items>& own, const T* values) {
    __syncwarp();
#pragma unroll 8
    for (unsigned i = this_lane(); i < own.count; i += warp_size)
        put(out, own.base + i, values[i]);
}

/// With an `Init` it is exclusive.
template <class Acc, class In, class Out, class Op, class Init>
struct scan_pass : summary_pass<Acc, In, Op> {
    using base = summary_pass<Acc, In, Op>;
    Out out;
    Init init;

    __device__ void emit(const typename base::part& own, typename base::shared&,
                         const typename base::notes& found, const Acc* before) {
        if (own.lane_first() < own.count) {
            // Each lane continues from the slices and the lanes before it.
            Acc* const mine = found.values + own.lane_first();
            const bool has_past = before != nullptr || this_lane() > 0;
            Acc carry = before == nullptr  ? found.lanes_before
                        : this_lane() == 0 ? *before
                                           : this->fold(*before, found.lanes_before);
            if constexpr (std::same_as<Init, no_init>) {
                mine[0] = carry = has_past ? this->fold(carry, mine[0]) : mine[0];
                own.for_lane_items(
                    1, [&](unsigned k) { mine[k] = carry = this->fold(carry, mine[k]); });
            } else {
                carry = has_past ? this->fold(init, carry) : init;
                own.for_lane_items(0, [&](unsigned k) {
                    const Acc value = mine[k];
                    mine[k] = carry;
                    carry = this->fold(carry, value);
                });
            }
        }
        put_slice(out, own, found.values);
    }
};

template <class Acc, class In, class Out, class Op>
void do_inclusive_scan(on<cuda>, In first, size_on<cuda> n, Out out, Op& op) {
    const cuda_call call("inclusive_scan");
    if (n.bound() > 0)
        run_pass(call, n, scan_pass<Acc, In, Out, Op, no_init>{{first, op}, out, {}});
}

template <class In, class Out, class Acc, class Op>
void do_exclusive_scan(on<cuda>, In first, size_on<cuda> n, Out out, const Acc& init, Op& op) {
    const cuda_call call("exclusive_scan");
    if (n.bound() > 0) run_pass(call, n, scan_pass<Acc, In, Out, Op, Acc>{{first, op}, out, init});
}

} // namespace weft::detail::cuda_impl
