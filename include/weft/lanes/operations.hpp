// Every operation on lanes, as a tag whose call operator is its meaning on scalars. The operators
// of C++ use `std::plus<>` and its family as their tags.
#pragma once

#include <weft/core/config.hpp>

#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>
#include <type_traits>

namespace weft::detail::op {

// Operations that only a lane engine has.

template <class T>
struct broadcast {};
struct copy {};
struct assign {};
struct select {};
struct branch {};
struct loop {};
struct load {};
struct store {};
struct load_local {};
struct store_local {};
struct only_lane {};
struct narrow {};   ///< Leaves only some lanes active, and returns what `widen` needs.
struct widen {};    ///< Undoes that, and joins the two sides of an `&&` or an `||`.
struct unneeded {}; ///< A plain left side has settled an `&&` or an `||` whose right side has run.

template <class To>
struct convert {
    WEFT_HD constexpr To operator()(auto x) const { return static_cast<To>(x); }
};

template <class To>
struct reinterpret {
    template <class From>
    WEFT_HD To operator()(From x) const {
        static_assert(sizeof(To) == sizeof(From), "bit_cast needs two types of one size");
        To result;
        __builtin_memcpy(&result, &x, sizeof(To));
        return result;
    }
};

struct shift_left {
    WEFT_HD constexpr auto operator()(auto x, auto count) const { return x << count; }
};

struct shift_right {
    WEFT_HD constexpr auto operator()(auto x, auto count) const { return x >> count; }
};

/// The high half of a product of two `uint32_t`.
struct multiply_high {
    WEFT_HD constexpr std::uint32_t operator()(std::uint32_t a, std::uint32_t b) const {
        return static_cast<std::uint32_t>(std::uint64_t{a} * b >> 32);
    }
};

struct min {
    WEFT_HD constexpr auto operator()(auto a, auto b) const { return b < a ? b : a; }
};

struct max {
    WEFT_HD constexpr auto operator()(auto a, auto b) const { return a < b ? b : a; }
};

struct abs {
    template <class T>
    WEFT_HD T operator()(T x) const {
        if constexpr (std::is_floating_point_v<T>)
            return std::fabs(x);
        else if constexpr (std::is_signed_v<T>)
            return x < 0 ? -x : x;
        else
            return x;
    }
};

// Bit counts take unsigned operands. In device code <bit> compiles, but to loops.

struct popcount {
    WEFT_HD int operator()(auto x) const {
#ifdef __CUDA_ARCH__
        return sizeof(x) == 8 ? __popcll(x) : __popc(x);
#else
        return std::popcount(x);
#endif
    }
};

struct countl_zero {
    WEFT_HD int operator()(auto x) const {
#ifdef __CUDA_ARCH__
        return sizeof(x) == 8 ? __clzll(x) : __clz(x) - (32 - 8 * int{sizeof(x)});
#else
        return std::countl_zero(x);
#endif
    }
};

struct countr_zero {
    WEFT_HD int operator()(auto x) const {
#ifdef __CUDA_ARCH__
        return x == 0 ? 8 * int{sizeof(x)} : (sizeof(x) == 8 ? __ffsll(x) : __ffs(x)) - 1;
#else
        return std::countr_zero(x);
#endif
    }
};

} // namespace weft::detail::op
