// Moving packs to and from memory.
#pragma once

#include <weft/core/systems.hpp>
#include <weft/systems/avx2/arithmetic.hpp>
#include <weft/systems/avx2/convert.hpp>
#include <weft/systems/avx2/driver.hpp>
#include <weft/systems/avx2/pack.hpp>
#include <weft/systems/host/schedule.hpp>

#include <algorithm>
#include <bit>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <functional>
#include <limits>
#include <type_traits>

namespace weft::detail::avx2_impl {

/// Eight consecutive elements.
template <class T>
WEFT_AVX2 pack<T> load_pack(const T* from) {
    if constexpr (sizeof(T) == 8) {
        return make_pack<T>(load_vector<T>(from), load_vector<T>(from + 4));
    } else if constexpr (sizeof(T) == 4) {
        return make_pack<T>(load_vector<T>(from));
    } else if constexpr (sizeof(T) == 2) {
        const __m128i x = _mm_loadu_si128(reinterpret_cast<const __m128i*>(from));
        return make_pack<T>(std::is_signed_v<T> ? _mm256_cvtepi16_epi32(x)
                                                : _mm256_cvtepu16_epi32(x));
    } else {
        const __m128i x = _mm_loadu_si64(from);
        if constexpr (std::same_as<T, bool>)
            return make_pack<T>(_mm256_sub_epi32(_mm256_setzero_si256(), _mm256_cvtepu8_epi32(x)));
        else
            return make_pack<T>(std::is_signed_v<T> ? _mm256_cvtepi8_epi32(x)
                                                    : _mm256_cvtepu8_epi32(x));
    }
}

/// In 16-byte halves, because that is all the alignment a `std::vector` has.
WEFT_AVX2 void stream_vector(void* to, __m256i x) {
    _mm_stream_si128(static_cast<__m128i*>(to), _mm256_castsi256_si128(x));
    _mm_stream_si128(static_cast<__m128i*>(to) + 1, _mm256_extracti128_si256(x, 1));
}

/// `to` is aligned to 16 bytes if the stores are streamed.
template <class T>
WEFT_AVX2 void store_pack(T* to, const pack<T>& x, stores mode = stores::cached) {
    if constexpr (sizeof(T) >= 4) {
        if (mode == stores::streamed) {
            stream_vector(to, raw(low(x)));
            if constexpr (pack<T>::wide) stream_vector(to + 4, raw(high(x)));
        } else {
            store_vector<T>(to, low(x));
            if constexpr (pack<T>::wide) store_vector<T>(to + 4, high(x));
        }
    } else {
        constexpr int kept = std::same_as<T, bool> ? 1 : (1 << 8 * sizeof(T)) - 1;
        const __m256i words = raw(low(x) & kept);
        const __m128i shorts =
            _mm_packus_epi32(_mm256_castsi256_si128(words), _mm256_extracti128_si256(words, 1));
        if constexpr (sizeof(T) == 2)
            _mm_storeu_si128(reinterpret_cast<__m128i*>(to), shorts);
        else
            _mm_storeu_si64(to, _mm_packus_epi16(shorts, shorts));
    }
}

/// `mode`, if `out` can take it.
template <class Out>
stores stores_at(const Out& out, stores mode) {
    if constexpr (std::is_pointer_v<Out>)
        return reinterpret_cast<std::uintptr_t>(out) % 16 == 0 ? mode : stores::cached;
    else
        return stores::cached;
}

/// `memcpy`, whose whole cache lines can stream.
WEFT_AVX2 void copy_bytes(on<avx2>, const void* from, std::size_t bytes, void* to, stores mode) {
    constexpr std::size_t line = 64;
    const auto* source = static_cast<const std::byte*>(from);
    auto* target = static_cast<std::byte*>(to);
    std::size_t done = 0;
    if (mode == stores::streamed) {
        done = std::min(bytes, -reinterpret_cast<std::uintptr_t>(to) % line);
        if (done > 0) std::memcpy(target, source, done);
        for (; done + line <= bytes; done += line) {
            auto* const lines = reinterpret_cast<__m256i*>(target + done);
            _mm256_stream_si256(lines, raw(load_vector<int>(source + done)));
            _mm256_stream_si256(lines + 1, raw(load_vector<int>(source + done + 32)));
        }
    }
    if (done < bytes) std::memcpy(target + done, source + done, bytes - done);
}

/// Streamed stores are not ordered with the others. A thread fences them before it reports back.
inline void fence_stores(on<avx2>) {
    _mm_sfence();
}

/// `first`, `first + 1`, and so on.
template <class T>
WEFT_AVX2 pack<T> iota(T first) {
    using word = word_of<T>;
    return convert<T>(
        compute(std::plus<>{}, splat<word>(first), generate<word>([](unsigned k) { return k; })));
}

/// Whether all lanes are active and address consecutive elements, as most accesses do.
template <class Index>
WEFT_AVX2 bool is_contiguous(const pack<Index>& index, const pack<bool>& active) {
    const Index first = lane_of(index, 0);
    const pack<bool> in_line = compute(std::equal_to<>{}, index, iota(first));
    return bits_of(compute(std::logical_and<>{}, in_line, active)) == all_lanes &&
           first <= std::numeric_limits<Index>::max() - 7;
}

/// Calls `visit(k)` for each lane `k` of `mask`, in order.
template <class Visit>
WEFT_AVX2 void for_each_lane(const pack<bool>& mask, Visit visit) {
    for (unsigned lanes = bits_of(mask); lanes != 0; lanes &= lanes - 1)
        visit(static_cast<unsigned>(std::countr_zero(lanes)));
}

/// The lanes of a pack in memory, for a loop that picks them by number.
template <class T>
struct spilled {
    T lanes[pack_width];

    WEFT_AVX2 explicit spilled(const pack<T>& x) { store_pack(lanes, x); }
};

/// `base[index]` in the active lanes. The others repeat one of them, so
/// that no load needs a branch. Eight loads are as fast as a gather instruction, or faster.
template <class T, class Index>
WEFT_AVX2 pack<T> gather(const T* base, const pack<Index>& index, const pack<bool>& active) {
    if (is_contiguous(index, active)) return load_pack(base + lane_of(index, 0));
    const unsigned lanes = bits_of(active);
    if (lanes == 0) return splat(T{});
    const Index valid = spilled(index).lanes[std::countr_zero(lanes)];
    // All active lanes agree on a table's entry, and so does the last lane that is left in a loop.
    if ((lanes & ~bits_of(compute(std::equal_to<>{}, index, splat(valid)))) == 0)
        return splat(base[valid]);
    const spilled places(blend(active, index, splat(valid)));
    return generate<T>([&](unsigned k) { return base[places.lanes[k]]; });
}

template <class T, class Index>
WEFT_AVX2 void scatter(T* base, const pack<Index>& index, const pack<T>& x,
                       const pack<bool>& active) {
    if (is_contiguous(index, active)) return store_pack(base + lane_of(index, 0), x);
    const spilled places(index);
    const spilled values(x);
    for_each_lane(active, [&](unsigned k) { base[places.lanes[k]] = values.lanes[k]; });
}

} // namespace weft::detail::avx2_impl
