// Searches for many needles in one sorted sequence.
#pragma once

#include <weft/algorithms/detail/pure_order.hpp>
#include <weft/algorithms/detail/search_threads.hpp>
#include <weft/algorithms/detail/search_tree.hpp>
#include <weft/algorithms/partition_point.hpp>
#include <weft/dispatch/pure_inputs.hpp>
#include <weft/parallel.hpp>

#include <cstddef>
#include <functional>
#include <string_view>
#include <type_traits>
#include <utility>

namespace weft {
namespace detail {

struct give_position {
    template <class Needle, class Position>
    WEFT_HD Position operator()(const Needle&, const Position& position) const {
        return position;
    }
};

/// `out[i] = finish(needles[i], k)`, where `k` keys pass `before(key, needles[i])`.
template <class System, class Sorted, class Needles, class Out, class Before, class Finish>
void search_unchecked(Sorted sorted, size_on<System> n, Needles needles, size_on<System> m, Out out,
                      const Before& before, const Finish& finish) {
    require_pure_inputs<System>(sorted, needles);
    if constexpr (host_system<System>)
        search_on_threads<System>(detail::unwrap(sorted), for_system(n), detail::unwrap(needles),
                                  for_system(m), detail::unwrap(out), before, finish);
    else
        search_through_tree<System, node_bits<value_of<Sorted>>>(sorted, n, needles, m, out, before,
                                                                 finish);
}

template <class System, bool Upper, class Sorted, class Needles, class Out, class Less>
void search(std::string_view call, Sorted sorted, size_on<System> n, Needles needles,
            size_on<System> m, Out out, Less less) {
    using key = value_of<Sorted>;
    using needle = value_of<Needles>;
    require_room(call, "the sorted input", sorted, n.bound());
    require_one_to_one<System>(call, needles, m, out);
    require_apart<System>(call, sorted, n.bound(), out, m.bound());
    require_count_apart(call, n, out, m.bound());
    require_positions_fit<value_of<Out>>(call, n.bound());

    auto order = pure_order<System, std::conditional_t<Upper, needle, key>,
                            std::conditional_t<Upper, key, needle>>(std::move(less));
    search_unchecked(sorted, n, needles, m, out,
                     before_bound<Upper, decltype(order)>{std::move(order)}, give_position{});
}

} // namespace detail

/// `out[i]` is the number of elements of `sorted` that are less than `needles[i]`: the first place
/// at which it could be inserted. The needles are in any order. `out` is `needles`, or overlaps no
/// input, and its type must hold `n`.
template <class System, iterator_on<System> Sorted, iterator_on<System> Needles,
          output_on<System> Out, class Less = std::less<>>
void lower_bound(Sorted sorted, size_on<System> n, Needles needles, size_on<System> m, Out out,
                 Less less = {}) {
    detail::search<System, false>("lower_bound", sorted, n, needles, m, out, std::move(less));
}

/// The same for the last such place: the number of elements than which `needles[i]` is not less.
template <class System, iterator_on<System> Sorted, iterator_on<System> Needles,
          output_on<System> Out, class Less = std::less<>>
void upper_bound(Sorted sorted, size_on<System> n, Needles needles, size_on<System> m, Out out,
                 Less less = {}) {
    detail::search<System, true>("upper_bound", sorted, n, needles, m, out, std::move(less));
}

} // namespace weft
