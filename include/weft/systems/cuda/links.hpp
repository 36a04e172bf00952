// What the tiles of a chain tell each other, in global memory.
#pragma once

#include <weft/systems/cuda/tuning.hpp>
#include <weft/systems/cuda/warp.hpp>

#include <cstddef>
#include <cstdint>

namespace weft::detail {

/// Three words of a value and the state of its tile, which are read and written as one.
struct alignas(16) link_cell {
    std::uint64_t low, high;

    __device__ link_cell load() const {
        link_cell got;
        asm volatile("{ .reg .b128 q; ld.relaxed.gpu.b128 q, [%2]; mov.b128 {%0, %1}, q; }"
                     : "=l"(got.low), "=l"(got.high)
                     : "l"(this)
                     : "memory");
        return got;
    }

    __device__ void store(link_cell put) {
        asm volatile(
            "{ .reg .b128 q; mov.b128 q, {%1, %2}; st.relaxed.gpu.b128 [%0], q; }" ::"l"(this),
            "l"(put.low), "l"(put.high)
            : "memory");
    }
};

/// A value is whole when all its cells show the same state, so neither side needs a fence.
template <class T>
struct chain_links {
    enum state : unsigned { pending, has_own, has_through };
    static constexpr unsigned cells = (in_words<T>::count + 2) / 3;

    /// Tiles that shared a cache line would take it from each other's readers.
    struct alignas(128) link {
        link_cell cell[cells];
    };

    link* links; ///< Zero at the start.

    /// The fold of the tile alone, or of the input up to its end.
    __device__ void publish(unsigned tile, state what, const T& value) const {
        const in_words<T, 3 * cells> parts(value);
        for (unsigned k = 0; k < cells; ++k) {
            const unsigned* const three = parts.words + 3 * k;
            links[tile].cell[k].store(
                {std::uint64_t{three[1]} << 32 | three[0], std::uint64_t{what} << 32 | three[2]});
        }
    }

    /// The fold of all tiles before `tile`, which is not the first. The warp reads 32 of them at
    /// a time, until it meets one that knows its own past. `any` is only a place for values.
    template <class Fold>
    __device__ T look_back(unsigned tile, const T& any, Fold&& fold) const {
        const unsigned lane = this_lane();
        T before = any;
        for (unsigned end = tile;; end -= warp_size) {
            T value = any;
            unsigned complete, needed;
            for (state seen = lane < end ? pending : has_own;;
                 __nanosleep(cuda_tuning::polling_nanoseconds)) {
                if (seen == pending) seen = read(end - 1 - lane, value);
                complete = __ballot_sync(whole_warp, seen == has_through);
                needed = complete ^ (complete - 1); // up to the nearest that is complete
                if ((__ballot_sync(whole_warp, seen == pending) & needed) == 0) break;
            }
            const unsigned busy = __popc(needed);
            value = scan_lanes(value, busy, [&](const T& later, const T& earlier) {
                return fold(earlier, later);
            });
            value = from_lane(value, busy - 1);
            before = end == tile ? value : fold(value, before);
            if (complete != 0) return before;
        }
    }

private:
    __device__ state read(unsigned tile, T& value) const {
        in_words<T, 3 * cells> parts;
        unsigned states = has_own | has_through;
        for (unsigned k = 0; k < cells; ++k) {
            const auto [low, high] = links[tile].cell[k].load();
            parts.words[3 * k] = static_cast<unsigned>(low);
            parts.words[3 * k + 1] = static_cast<unsigned>(low >> 32);
            parts.words[3 * k + 2] = static_cast<unsigned>(high);
            states &= static_cast<unsigned>(high >> 32);
        }
        parts.copy_to(value);
        return static_cast<state>(states);
    }
};

} // namespace weft::detail
