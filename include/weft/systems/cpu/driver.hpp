#pragma once

#include <weft/core/context.hpp>
#include <weft/core/systems.hpp>
#include <weft/systems/host/driver.hpp>
#include <weft/systems/host/schedule.hpp>

#include <cstddef>
#include <cstring>

namespace weft::detail {

template <>
class driver<cpu> : public host_driver<cpu, 1> {
public:
    using host_driver::host_driver;
};

// Portable C++ has no streaming stores, and so nothing to fence.

inline void copy_bytes(on<cpu>, const void* from, std::size_t bytes, void* to, stores) {
    std::memcpy(to, from, bytes);
}

inline void fence_stores(on<cpu>) {}

} // namespace weft::detail

// A scalar tile kernel. avx2 calls these for what it cannot run on packs, and inlining them there
// compiles them, and the functor, for AVX2.
#define WEFT_SCALAR_KERNEL [[gnu::always_inline]] inline
