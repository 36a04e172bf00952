#pragma once

#include <weft/core/config.hpp>
#include <weft/core/size.hpp>
#include <weft/lanes/control.hpp>
#include <weft/lanes/iterator_memory.hpp>
#include <weft/lanes/math.hpp>

#include <cstdint>

namespace weft::detail {

/// A `size_on` in 32-bit words, as a device may lack wider ones. A `fixed_kernel` can hold it.
struct row_count {
    const std::uint32_t* count;
    std::uint32_t has_count, bound;

    template <class System>
    explicit row_count(size_on<System> n)
        : count(reinterpret_cast<const std::uint32_t*>(n.count().data())),
          has_count(n.count().empty() ? 0 : 1), bound(static_cast<std::uint32_t>(n.bound())) {}

    template <class U>
    WEFT_HD U as() const {
        const auto word = [&](const U& k) { return read_element<engine_of<U>>(count, k, 0); };
        U n = bound;
        weft::if_(U(has_count) != 0u && word(1u) == 0u, [&] { n = weft::min(n, word(0u)); });
        return n;
    }
};

} // namespace weft::detail
