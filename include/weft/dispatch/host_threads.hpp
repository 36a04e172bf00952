#pragma once

#include <weft/parallel.hpp>

#include <cstddef>

namespace weft::detail {

/// Calls `f(0)` to `f(n - 1)` on the host's threads, for the steps of an algorithm that stay there
/// whichever system runs the rest.
template <class F>
void on_host_threads(std::size_t n, const F& f) {
    parallel<cpu>::for_each(n, f);
}

} // namespace weft::detail
