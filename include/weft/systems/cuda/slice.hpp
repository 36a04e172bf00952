// A warp's part of a tile, and how it gets to shared memory and back.
#pragma once

#include <weft/core/iterator_traits.hpp>
#include <weft/systems/cuda/tuning.hpp>
#include <weft/systems/cuda/warp.hpp>

#include <cuda_pipeline.h>

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace weft::detail::cuda_impl {

/// One or more elements. Each lane folds `Items` consecutive ones, as far as there are any.
template <unsigned Items>
struct slice {
    static constexpr unsigned capacity = warp_size * Items;

    std::size_t base;
    unsigned count;
    std::size_t rest; ///< The elements from `base` to the end of the input.

    /// The slice from `base` on, of an input of more than `base` elements.
    __device__ static slice at(std::size_t base, std::size_t n) {
        return {base, static_cast<unsigned>(min(n - base, std::size_t{capacity})), n - base};
    }

    __device__ bool is_last() const { return rest <= capacity; }

    __device__ unsigned busy_lanes() const { return (count + Items - 1) / Items; }
    __device__ unsigned lane_first() const { return this_lane() * Items; }

    /// Calls `f(k)` for this lane's elements from its `first` on.
    template <class F>
    __device__ void for_lane_items(unsigned first, F f) const {
        if (count == capacity) {
#pragma unroll
            for (unsigned k = first; k < Items; ++k)
                f(k);
        } else {
#pragma unroll 1
            for (unsigned k = first; k < Items && lane_first() + k < count; ++k)
                f(k);
        }
    }
};

/// Room in shared memory, whatever the constructors of `T`.
template <class T, std::size_t Count, std::size_t Slack = 0>
struct shared_room {
    alignas(T) alignas(16) std::byte bytes[Count * sizeof(T) + Slack];

    __device__ T& operator[](unsigned i) { return reinterpret_cast<T*>(bytes)[i]; }
};

template <class T, class It>
__device__ T element_at(const It& first, std::size_t i) {
    return converted<T>(static_cast<value_of<It>>(first[i]));
}

/// `out[i] = value`, converted as a host system would convert it.
template <class Out, class T>
__device__ void put(const Out& out, std::size_t i, const T& value) {
    if constexpr (!is_discard<Out>) out[i] = converted<value_of<Out>>(value);
}

inline constexpr unsigned cache_line = 128;

__device__ inline void prefetch_line(const std::byte* address) {
    asm volatile("prefetch.global.L2 [%0];" ::"l"(__cvta_generic_to_global(address)));
}

/// A slice in shared memory. Loads from an address pass through no registers, so that a
/// multiprocessor can have its whole shared memory on the way.
template <class T, unsigned Items>
class shared_slice {
    static_assert(sizeof(T) <= 1024, "on cuda, a scan or reduction accumulates at most 1024 bytes");

public:
    /// The elements are there after `wait_for_staging`.
    template <class In>
    __device__ T* start(const In& first, const slice<Items>& part) {
        if constexpr (std::is_pointer_v<In> && std::same_as<value_of<In>, T> &&
                      std::is_trivially_copyable_v<T>) {
            const auto* const from = reinterpret_cast<const std::byte*>(first + part.base);
            if (part.rest * sizeof(T) > tuning::prefetch_bytes + whole)
                prefetch(from + tuning::prefetch_bytes);
            return start_bytes(from, part.count * sizeof(T));
        } else {
#pragma unroll 8
            for (unsigned i = this_lane(); i < part.count; i += warp_size)
                room_[i] = element_at<T>(first, part.base + i);
            return &room_[0];
        }
    }

private:
    static constexpr unsigned chunk = 16, whole = slice<Items>::capacity * sizeof(T);

    /// Asks for a later slice in L2. Its tile then loads sooner, and so keeps others waiting less.
    __device__ static void prefetch(const std::byte* from) {
#pragma unroll
        for (unsigned at = 0; at < whole; at += warp_size * cache_line)
            if (const unsigned own = at + this_lane() * cache_line; own < whole)
                prefetch_line(from + own);
    }

    /// The copy is as far from a whole chunk as the original, so only its ends go byte by byte.
    __device__ T* start_bytes(const std::byte* from, unsigned size) {
        const auto skew = static_cast<unsigned>(reinterpret_cast<std::uintptr_t>(from) % chunk);
        const unsigned lane = this_lane();
        if (skew == 0 && size == whole) {
#pragma unroll
            for (unsigned at = 0; at < whole; at += warp_size * chunk)
                if (const unsigned own = at + lane * chunk;
                    at + warp_size * chunk <= whole || own < whole)
                    __pipeline_memcpy_async(room_.bytes + own, from + own, chunk);
            return &room_[0];
        }
        const unsigned head = min((chunk - skew) % chunk, size),
                       tail = size - (size - head) % chunk;
        std::byte* const to = room_.bytes + skew;
#pragma unroll 1
        for (unsigned at = head + lane * chunk; at < tail; at += warp_size * chunk)
            __pipeline_memcpy_async(to + at, from + at, chunk);
        if (const unsigned at = lane < chunk ? lane : tail + lane - chunk;
            at < (lane < chunk ? head : size))
            to[at] = from[at];
        return reinterpret_cast<T*>(to);
    }

    shared_room<T, slice<Items>::capacity, chunk> room_;
};

__device__ inline void wait_for_staging() {
    __pipeline_commit();
    __pipeline_wait_prior(0);
    __syncwarp();
}

/// For elements that are large or seldom read: they stay where they are.
template <class T, unsigned Items>
struct slice_in_place {
    template <class In>
    struct elements {
        const In& first;
        std::size_t base;

        __device__ T operator[](unsigned i) const { return element_at<T>(first, base + i); }
    };

    template <class In>
    __device__ elements<In> start(const In& first, const slice<Items>& part) const {
        return {first, part.base};
    }
};

template <class T>
inline constexpr std::size_t staged_bytes = sizeof(T) <= tuning::largest_staged ? sizeof(T) : 0;

template <class T, unsigned Items>
using shared_if_small =
    std::conditional_t<(staged_bytes<T> > 0), shared_slice<T, Items>, slice_in_place<T, Items>>;

/// The places within a slice of the elements that are marked, in order.
template <unsigned Items>
class marked_places {
public:
    static_assert(Items <= 64);
    using marks = std::conditional_t<(Items > 32), std::uint64_t, std::uint32_t>;

    /// Bit k says whether `is_marked` holds for the place of this lane's element k.
    template <class IsMarked>
    __device__ static marks mark(const slice<Items>& part, IsMarked is_marked) {
        marks own = 0;
        part.for_lane_items(
            0, [&](unsigned k) { own |= marks{is_marked(part.lane_first() + k)} << k; });
        return own;
    }

    /// Returns how many the warp has.
    __device__ unsigned collect(const slice<Items>& part, marks own) {
        const unsigned count = __popcll(own);
        const unsigned through =
            scan_lanes(count, warp_size, [](unsigned a, unsigned b) { return a + b; });
        for (unsigned next = through - count; own != 0; own &= own - 1)
            places_[next++] = static_cast<std::uint16_t>(part.lane_first() + lowest(own));
        __syncwarp();
        return from_lane(through, warp_size - 1);
    }

    __device__ unsigned operator[](unsigned k) const { return places_[k]; }

    __device__ static unsigned lowest(marks own) {
        return (Items > 32 ? __ffsll(static_cast<long long>(own)) : __ffs(static_cast<int>(own))) -
               1;
    }

private:
    std::uint16_t places_[slice<Items>::capacity];
};

} // namespace weft::detail::cuda_impl
