// The inputs of the benchmarks, as functions of an index, and the functors that run on them.
#pragma once

#include <weft/weft.hpp>

#include <concepts>
#include <cstdint>
#include <tuple>

namespace bench {

using u32 = std::uint32_t;
using u64 = std::uint64_t;

template <class T>
inline constexpr const char* name_of =
    std::floating_point<T> ? (sizeof(T) == 4 ? "float" : "double")
                           : (sizeof(T) == 4 ? "u32" : "u64");

template <class U>
WEFT_HD inline auto scrambled(const U& index) {
    auto x = (weft::cast<u64>(index) + 1u) * 0x9e3779b97f4a7c15u;
    x = (x ^ (x >> 32)) * 0xd6e8feb86659fd93u;
    x = (x ^ (x >> 32)) * 0xd6e8feb86659fd93u;
    return x ^ (x >> 32);
}

/// Uniform integers; or 1 and -1, whose sums are exact in any order.
template <class T>
struct random_element {
    using is_lanewise = void;

    template <class U>
    WEFT_HD auto operator()(const U& index) const {
        if constexpr (std::floating_point<T>)
            return weft::select((scrambled(index) & 1u) == 0u, T{1}, T{-1});
        else
            return weft::cast<T>(scrambled(index));
    }
};

/// One element in eight starts a run.
struct starts_run {
    using is_lanewise = void;

    template <class U>
    WEFT_HD auto operator()(const U& index) const {
        return weft::cast<u32>(weft::cast<u32>(scrambled(index)) >> 29 == 0u);
    }
};

enum class spread { uniform, narrow, sorted, reversed, few_valued, zipf };

template <class T>
struct sort_key {
    using is_lanewise = void;
    spread shape;
    u64 n;

    template <class U>
    WEFT_HD auto operator()(const U& index) const {
        const u64 step = (sizeof(T) == 8 ? UINT64_MAX : UINT32_MAX) / n;
        U bits = scrambled(index);
        if (shape == spread::narrow) bits = bits >> 32 | u64{0x5eed} << 40;
        if (shape == spread::sorted) bits = index * step;
        if (shape == spread::reversed) bits = (n - 1 - index) * step;
        if (shape == spread::few_valued) bits = scrambled(U(bits & 15u));
        // Each of 24 octaves is as likely as the next, so the chance of k goes as 1 / k.
        if (shape == spread::zipf)
            bits = (bits >> 40 | u64{1} << 23) >> ((bits & 0xffffu) * 24u >> 16);
        if constexpr (std::floating_point<T>)
            return weft::cast<T>(weft::cast<std::int32_t>(bits));
        else
            return weft::cast<T>(bits);
    }
};

/// Keeps half of the elements.
template <class T>
struct keeps_half {
    using is_lanewise = void;

    template <class U>
    WEFT_HD auto operator()(const U& x) const {
        if constexpr (std::floating_point<T>)
            return x > T{0};
        else
            return (x & 1u) == 0u;
    }
};

/// An operator that weft knows nothing about.
struct users_add {
    using is_lanewise = void;

    template <class U, class V>
    WEFT_HD U operator()(const U& a, const V& b) const {
        return a + b;
    }
};

/// What an element at an index adds to a digest.
struct digest_term {
    using is_lanewise = void;

    template <class Pair>
    WEFT_HD auto operator()(const Pair& pair) const {
        return scrambled(scrambled(std::get<0>(pair)) +
                         weft::cast<u64>(weft::cast<std::int64_t>(std::get<1>(pair))));
    }
};

template <template <class, class> class Column, class System, class T>
u64 digest_of(const Column<System, T>& column, std::size_t n) {
    const weft::zip_iterator numbered(weft::counting_iterator<u64>(0), column.begin());
    return weft::parallel<System>::sum(weft::transform_iterator(numbered, digest_term{}), n);
}

} // namespace bench
