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

/// Calls `f(k, from, to)` on the host's threads for stretch `k`, for each `length` positions below
/// `n`. `f` is compiled for the system. With a `Pure`, a `weft::store` or an atomic within `f` is
/// an error that names that functor.
template <host_system System, class Pure = void, class F>
void for_each_stretch(std::size_t n, std::size_t length, const F& f) {
    parallel<System>::for_each(divide_up(n, length), [&](std::size_t k) {
        const auto run = [&] { f(k, k * length, k * length + std::min(length, n - k * length)); };
        if constexpr (std::is_void_v<Pure>)
            run();
        else
            purely<Pure>(run);
    });
}

} // namespace weft::detail
