// What the tiles of a decoupled look-back tell each other, in global memory.
#pragma once

#include <weft/systems/cuda/warp.hpp>

#include <cstddef>
#include <cstdint>

namespace weft::detail::cuda_impl {

/// Three words of a value and the state of its tile, which are read and written as one.
struct alignas(16) status_cell {
    std::uint64_t low, high;

    __device__ status_cell load() const {
        status_cell got;
        asm volatile("{ .reg .b128 q; ld.relaxed.gpu.b128 q, [%2]; mov.b128 {%0, %1}, q; }"
                     : "=l"(got.low), "=l"(got.high)
                     : "l"(this)
                     : "memory");
        return got;
    }

    __device__ void store(status_cell put) {
        asm volatile(
            "{ .reg .b128 q; mov.b128 q, {%1, %2}; st.relaxed.gpu.b128 [%0], q; }" ::"l"(this),
            "l"(put.low), "l"(put.high)
            : "memory");
    }
};

/// A value is whole when all its cells show the same state, so neither side needs a fence.
template <class T>
struct tile_statuses {
    enum state : unsigned { pending, has_summary, has_prefix };
    static constexpr unsigned cells = (in_words<T>::count + 2) / 3;

    /// Tiles that shared a cache line would take it from each other's readers.
    struct alignas(128) status {
        status_cell cell[cells];
    };

    status* statuses; ///< Zero at the start.

    /// The tile's own summary, or its inclusive prefix: that of the input up to its end.
    __device__ void publish(unsigned tile, state what, const T& value) const {
        const in_words<T, 3 * cells> parts(value);
        for (unsigned k = 0; k < cells; ++k) {
            const unsigned* const three = parts.words + 3 * k;
            statuses[tile].cell[k].store(
                {std::uint64_t{three[1]} << 32 | three[0], std::uint64_t{what} << 32 | three[2]});
        }
    }

    /// It sets `value`, whatever it returns.
    __device__ state read(unsigned tile, T& value) const {
        in_words<T, 3 * cells> parts;
        unsigned states = has_summary | has_prefix;
        for (unsigned k = 0; k < cells; ++k) {
            const auto [low, high] = statuses[tile].cell[k].load();
            unsigned* const three = parts.words + 3 * k;
            three[0] = static_cast<unsigned>(low);
            three[1] = static_cast<unsigned>(low >> 32);
            three[2] = static_cast<unsigned>(high);
            const auto own = static_cast<unsigned>(high >> 32);
            // If some words are unused, as padding is, ptxas 13.0 splits the load, and a value can
            // be older than its state. So a test that never holds, as a state is below 4, uses all.
            states &= ((three[0] | three[1] | three[2]) & own >> 2) != 0 ? 0 : own;
        }
        parts.copy_to(value);
        return static_cast<state>(states);
    }
};

} // namespace weft::detail::cuda_impl
