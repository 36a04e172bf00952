#pragma once

#include <weft/algorithms/detail/checked_map.hpp>
#include <weft/parallel.hpp>

#include <functional>

namespace weft {
namespace detail {

struct scatter_call {
    WEFT_HD static const char* stray_position() {
        return "scatter: a position in the map lies outside the output, or past where that "
               "overlaps an input";
    }
};

} // namespace detail

/// `out[map[i]] = first[i]`. The output ends with its view, or where an input begins, and positions
/// are checked as in `gather`. A place that the map names twice keeps one of its values. Of a row
/// or a struct, each member may then come from another of them.
template <class System, iterator_on<System> In, iterator_on<System> Map, output_on<System> Out>
void scatter(In first, size_on<System> n, Map map, Out out) {
    if (n.bound() == 0) return;
    detail::require_one_to_one<System>("scatter", first, n, permutation_iterator(out, map));
    const auto places = detail::checked_permutation<System, detail::scatter_call>(
        out, map, zip_iterator(first, map), n.bound());
    parallel<System>::transform(first, n, places, std::identity{});
}

} // namespace weft
