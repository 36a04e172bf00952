// What the tiles of a decoupled look-back tell each other, in global memory.
#pragma once

#include <weft/systems/cuda/warp.hpp>

namespace weft::detail::cuda_impl {

/// Three words of a value and the state of its tile, which are read and written as one.
///
/// The words are paired only within the instructions. Where C++ pairs them, ptxas 13.0 can let
/// indeterminate padding at the end of one word spill into the next.
struct alignas(16) status_cell {
    unsigned words[3], state;

    __device__ status_cell load() const {
        status_cell got;
        asm volatile("{ .reg .b64 a, b; .reg .b128 q; ld.relaxed.gpu.b128 q, [%4];"
                     "  mov.b128 {a, b}, q; mov.b64 {%0, %1}, a; mov.b64 {%2, %3}, b; }"
                     : "=r"(got.words[0]), "=r"(got.words[1]), "=r"(got.words[2]), "=r"(got.state)
                     : "l"(this)
                     : "memory");
        return got;
    }

    __device__ void store(status_cell put) {
        asm volatile("{ .reg .b64 a, b; .reg .b128 q; mov.b64 a, {%1, %2}; mov.b64 b, {%3, %4};"
                     "  mov.b128 q, {a, b}; st.relaxed.gpu.b128 [%0], q; }" ::"l"(this),
                     "r"(put.words[0]), "r"(put.words[1]), "r"(put.words[2]), "r"(put.state)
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
            statuses[tile].cell[k].store({{three[0], three[1], three[2]}, what});
        }
    }

    /// It sets `value`, whatever it returns.
    __device__ state read(unsigned tile, T& value) const {
        in_words<T, 3 * cells> parts;
        unsigned states = has_summary | has_prefix;
        for (unsigned k = 0; k < cells; ++k) {
            const status_cell got = statuses[tile].cell[k].load();
            unsigned any_bit = 0;
            for (unsigned w = 0; w < 3; ++w)
                any_bit |= parts.words[3 * k + w] = got.words[w];
            // If some words are unused, as padding is, ptxas 13.0 splits the load, and a value can
            // be older than its state. So a test that never holds, as a state is below 4, uses all.
            states &= (any_bit & got.state >> 2) != 0 ? 0 : got.state;
        }
        parts.copy_to(value);
        return static_cast<state>(states);
    }
};

} // namespace weft::detail::cuda_impl
