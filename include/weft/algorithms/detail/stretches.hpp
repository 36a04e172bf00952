// The host forms of the algorithms cut their input into stretches, and give each to one thread.
#pragma once

#include <weft/core/divide_up.hpp>
#include <weft/parallel.hpp>

#include <algorithm>
#include <cstddef>
#include <type_traits>

namespace weft::detail {

/// The elements of a stretch where each costs little: a few microseconds of work.
inline constexpr std::size_t host_stretch = 8192;

/// Marks a lambda for `for_each_stretch` whose loops should use the system's vector instructions.
/// All that it calls is inlined into the system's own loop, and so compiled for that system.
#define WEFT_VECTORISED __attribute__((always_inline, flatten))

/// Calls `f(k, from, to)` on the host's threads for stretch `k`, for each `length` positions below
/// `n`. With a `Pure`, a `weft::store` or an atomic within `f` is an error that names that functor.
template <host_system System, class Pure = void, class F>
void for_each_stretch(std::size_t n, std::size_t length, const F& f) {
    const auto one = [&](std::size_t k) __attribute__((always_inline)) {
        const rules_scope rules({.must_be_pure = !std::is_void_v<Pure>});
        f(k, k * length, k * length + std::min(length, n - k * length));
    };
    const auto all = [&] { parallel<System>::for_each(divide_up(n, length), one); };
    if constexpr (std::is_void_v<Pure>)
        all();
    else
        purely<Pure>(all);
}

} // namespace weft::detail
