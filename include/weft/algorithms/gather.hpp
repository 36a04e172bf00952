#pragma once

#include <weft/algorithms/detail/checked_map.hpp>
#include <weft/parallel.hpp>

#include <functional>

namespace weft {
namespace detail {

struct gather_call {
    WEFT_HD static const char* stray_position() {
        return "gather: a position in the map lies outside the source";
    }
};

} // namespace detail

/// `out[i] = source[map[i]]`. `out` may be `map`, and must not overlap the source. A position
/// outside the source is an `invalid_argument` on the host, and on a GPU a `failed_check` by the
/// next wait.
template <class System, iterator_on<System> Map, iterator_on<System> Source, output_on<System> Out>
void gather(Map map, size_on<System> n, Source source, Out out) {
    const auto picked = detail::checked_permutation<System, detail::gather_call>(source, map, n);
    detail::require_one_to_one<System>("gather", picked, n, out);
    parallel<System>::transform(picked, n, out, std::identity{});
}

} // namespace weft
