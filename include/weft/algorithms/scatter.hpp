#pragma once

#include <weft/algorithms/detail/checked_map.hpp>
#include <weft/parallel.hpp>

#include <functional>

namespace weft {
namespace detail {

struct scatter_call {
    WEFT_HD static const char* stray_position() {
        return "scatter: a position in the map lies outside the output";
    }
};

} // namespace detail

/// `out[map[i]] = first[i]`. `out` must not overlap the inputs, and positions are checked as in
/// `gather`. A place that the map names twice keeps one of its values. Of a row or a struct, each
/// member may then come from another of them.
template <class System, iterator_on<System> In, iterator_on<System> Map, output_on<System> Out>
void scatter(In first, size_on<System> n, Map map, Out out) {
    const auto places = detail::checked_permutation<System, detail::scatter_call>(out, map, n);
    detail::require_one_to_one<System>("scatter", first, n, places);
    parallel<System>::transform(first, n, places, std::identity{});
}

} // namespace weft
