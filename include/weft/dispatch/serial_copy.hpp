// A copy on the calling thread, for the host form of an algorithm that shares out its own work.
#pragma once

#include <weft/dispatch/system_list.hpp>
#include <weft/systems/host/schedule.hpp>

#include <cstddef>
#include <functional>

namespace weft::detail {

/// Copies `n` elements, from `first[from]` on, into the cache. `system` comes from vetting `first`.
template <host_system System, class In, class T>
inline void copy_serially(on<System> system, const In& first, std::size_t from, std::size_t n,
                          T* out) {
    transform_tile<std::identity>(system, host_impl::advanced(first, from), n, out, {},
                                  host_impl::stores::cached);
}

} // namespace weft::detail
