// Two ways in which a warp finds the fold of all tiles before its own, and publishes what later
// tiles need. `own` is its tile's summary. The first tile gets no result.
#pragma once

#include <weft/systems/cuda/tile_status.hpp>
#include <weft/systems/cuda/tuning.hpp>
#include <weft/systems/cuda/warp.hpp>

#include <cstddef>

namespace weft::detail::cuda_impl {

/// Each lane watches one of the statuses before `end`, the first lane the nearest.
template <class T>
struct window {
    using state = typename tile_statuses<T>::state;

    tile_statuses<T> statuses;
    unsigned end;
    T value;
    state seen = this_lane() < end ? state::pending : state::has_summary;

    __device__ void poll() {
        if (seen == state::pending) seen = statuses.read(end - 1 - this_lane(), value);
    }

    __device__ unsigned lanes_that(state has) const {
        return __ballot_sync(whole_warp, seen == has);
    }

    /// Waits for the lanes up to the nearest prefix, or for all if there is none. Returns the lanes
    /// that have a prefix.
    __device__ unsigned await() {
        for (;; __nanosleep(tuning::polling_nanoseconds)) {
            poll();
            const unsigned complete = lanes_that(state::has_prefix);
            if ((lanes_that(state::pending) & (complete ^ (complete - 1))) == 0) return complete;
        }
    }
};

/// Goes back until it meets a prefix, so the grouping depends on how far the other tiles have got.
/// That takes 3 to 7% less time than `prefix_in_batches`. It calls `fence()` before it first
/// publishes, and after it has read.
template <class T, class Fold, class Fence>
__device__ T prefix_as_found(const tile_statuses<T>& statuses, const T& own, Fold&& fold,
                             Fence&& fence) {
    const unsigned tile = blockIdx.x;
    const bool publishes = this_lane() == 0 && tile + 1 < gridDim.x;
    fence();
    if (publishes)
        statuses.publish(tile, tile == 0 ? statuses.has_prefix : statuses.has_summary, own);
    T before = own;
    if (tile == 0) return before;
    for (unsigned end = tile, complete = 0; complete == 0; end -= warp_size) {
        window<T> tiles{statuses, end, own};
        complete = tiles.await();
        const unsigned busy = __popc(complete ^ (complete - 1));
        const T part = from_lane(
            scan_lanes(tiles.value, busy,
                       [&](const T& later, const T& earlier) { return fold(earlier, later); }),
            busy - 1);
        before = end == tile ? part : fold(part, before);
    }
    fence();
    if (publishes) statuses.publish(tile, statuses.has_prefix, fold(before, own));
    return before;
}

/// The statuses of the tiles, and after them those of their batches.
constexpr std::size_t count_statuses(std::size_t tiles) {
    return tiles + tiles / warp_size;
}

/// The same value, of which the compiler knows nothing. So it has no reason to fuse the products
/// and sums of an operator in one way here, and in another there.
template <class T>
__device__ T veiled(T value) {
    in_words<T> parts(value);
    for (unsigned& word : parts.words)
        asm volatile("" : "+r"(word));
    parts.copy_to(value);
    return value;
}

/// Gives a floating result the same bits on every run. A *batch* of 32 tiles is folded as a tree,
/// and batches strictly from left to right, so it makes no difference which of them has a prefix.
///
/// The last tile of a batch publishes its status. That takes a while, so a tile reads the tiles of
/// the batch before its own too.
template <class T, class Fold>
__device__ T prefix_in_batches(const tile_statuses<T>& statuses, const T& own, Fold&& given) {
    const auto fold = [&](const T& a, const T& b) {
        const T left = veiled(a), right = veiled(b);
        return veiled(given(left, right));
    };
    const unsigned lane = this_lane(), tile = blockIdx.x, batch = tile / warp_size,
                   place = tile % warp_size;
    const bool publishes = tile + 1 < gridDim.x, closes = publishes && place == warp_size - 1;
    const tile_statuses<T> of_batches{statuses.statuses + gridDim.x};
    if (publishes && lane == 0) statuses.publish(tile, statuses.has_summary, own);

    window<T> older{of_batches, max(batch, 1U) - 1, own};
    T in_own = own, in_last = own;
    for (bool lacks_own = lane < place, lacks_last = batch > 0;;
         __nanosleep(tuning::polling_nanoseconds)) {
        const unsigned beside = batch * warp_size + lane;
        if (lacks_own) lacks_own = statuses.read(beside, in_own) == statuses.pending;
        if (lacks_last) lacks_last = statuses.read(beside - warp_size, in_last) == statuses.pending;
        older.poll();
        if (!__any_sync(whole_warp, lacks_own || lacks_last)) break;
    }
    in_own = scan_lanes(in_own, place + 1, fold);
    in_last = scan_lanes(in_last, batch > 0 ? warp_size : 0, fold);
    if (closes && lane == place)
        of_batches.publish(batch, batch == 0 ? statuses.has_prefix : statuses.has_summary, in_own);
    const T near = from_lane(in_own, place - 1);
    if (batch == 0) return near;

    T far = from_lane(in_last, warp_size - 1);
    if (batch > 1) {
        unsigned complete = 0;
        while ((complete = older.await()) == 0)
            older.seen = lane < older.end ? statuses.pending : statuses.has_summary;
        unsigned next = __ffs(static_cast<int>(complete)) - 1;
        T known = from_lane(older.value, next);
        while (next > 0)
            known = fold(known, from_lane(older.value, --next));
        far = fold(known, far);
    }
    if (closes && lane == place) of_batches.publish(batch, statuses.has_prefix, fold(far, in_own));
    return place > 0 ? fold(far, near) : far;
}

} // namespace weft::detail::cuda_impl
