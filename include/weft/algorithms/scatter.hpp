#pragma once

#include <weft/algorithms/detail/checked_map.hpp>
#include <weft/parallel.hpp>

#include <functional>
#include <type_traits>

namespace weft {
namespace detail {

struct scatter_call {
    WEFT_HD static const char* stray_position() {
        return "scatter: a position in the map lies outside the output, or past where that "
               "overlaps an input";
    }
};

/// Two threads that assign to one string, for example, would corrupt it.
template <class Out>
bool has_trivial_elements(const Out& out) {
    bool all = true;
    for_each_leaf(out, [&]<class Leaf>(const Leaf&) {
        all = all && std::is_trivially_copy_constructible_v<value_of<Leaf>>;
    });
    return all;
}

} // namespace detail

/// `out[map[i]] = first[i]`. The output ends with its view, or where an input begins, and positions
/// are checked as in `gather`. A place that the map names twice keeps one of its values. Of a row
/// or a struct, each member may then come from another of them. One thread writes elements such as
/// strings, which are not trivially copyable.
template <class System, iterator_on<System> In, iterator_on<System> Map, output_on<System> Out>
void scatter(In first, size_on<System> n, Map map, Out out) {
    if (detail::picks_nothing(out, n)) return;
    detail::require_one_to_one<System>("scatter", first, n, permutation_iterator(out, map));
    const auto places = detail::checked_permutation<System, detail::scatter_call>(
        out, map, zip_iterator(first, map), n.bound());
    const auto run = [&] { parallel<System>::transform(first, n, places, std::identity{}); };
    if constexpr (host_system<System>) {
        if (!detail::has_trivial_elements(out)) {
            const auto alone = context<System>(1).make_current();
            return run();
        }
    }
    run();
}

} // namespace weft
