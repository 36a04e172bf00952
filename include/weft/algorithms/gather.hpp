#pragma once

#include <weft/algorithms/detail/checked_map.hpp>
#include <weft/parallel.hpp>

#include <functional>

namespace weft {
namespace detail {

struct gather_call {
    WEFT_HD static const char* stray_position() {
        return "gather: a position in the map lies outside the source, or past where that overlaps "
               "the output";
    }
};

} // namespace detail

/// `out[i] = source[map[i]]`. `out` may be `map`. The source ends with its view, or where `out`
/// begins. A position outside it is an `invalid_argument`, which a GPU throws by the next wait.
template <class System, iterator_on<System> Map, iterator_on<System> Source, output_on<System> Out>
void gather(Map map, size_on<System> n, Source source, Out out) {
    if (detail::picks_nothing(source, n)) return;
    detail::require_one_to_one<System>("gather", permutation_iterator(source, map), n, out);
    const auto picked =
        detail::checked_permutation<System, detail::gather_call>(source, map, out, n.bound());
    parallel<System>::transform(picked, n, out, std::identity{});
}

} // namespace weft
