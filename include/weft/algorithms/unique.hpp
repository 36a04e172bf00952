#pragma once

#include <weft/parallel.hpp>

#include <cstddef>

namespace weft {

/// Copies the first element of each run of equal ones to `out`, and returns how many. After a sort
/// those are the distinct elements. `out` needs room for them. It is `first`, or does not overlap
/// the input.
template <class System, iterator_on<System> In, output_on<System> Out>
std::size_t unique(In first, size_on<System> n, Out out) {
    return parallel<System>::run_length_encode(first, n, out, make_discard_iterator());
}

/// Leaves the count in `slot`, and returns the size of the output without waiting.
template <class System, iterator_on<System> In, output_on<System> Out>
size_on<System> unique(In first, size_on<System> n, Out out, count_slot<System> slot) {
    return parallel<System>::run_length_encode(first, n, out, make_discard_iterator(), slot);
}

} // namespace weft
