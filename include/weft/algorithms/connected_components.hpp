// Connected components of a graph.
#pragma once

#include <weft/algorithms/detail/union_find.hpp>
#include <weft/parallel.hpp>

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <tuple>

namespace weft {
namespace detail {

/// The position of an edge that names a node which does not exist; for any other, the largest.
struct position_if_stray {
    using is_lanewise = void;
    std::uint64_t nodes;

    template <class Edge>
    WEFT_HD auto operator()(const Edge& edge) const {
        const auto& [position, from, to] = edge;
        return select(cast<std::uint64_t>(from) < nodes && cast<std::uint64_t>(to) < nodes,
                      UINT64_MAX, position);
    }
};

template <class System, class Label>
struct unite_edge {
    using is_lanewise = void;
    forest<System, Label> trees;

    template <class Edge>
    WEFT_HD void operator()(const Edge& edge) const {
        trees.unite(cast<Label>(std::get<0>(edge)), cast<Label>(std::get<1>(edge)));
    }
};

/// Throws unless the edges are among so many nodes, which the labels' type can number, and lie
/// apart from those labels. Messages count the edges from `first_edge`.
template <class System, class From, class To, class Label>
void check_edges(From from, To to, std::size_t edges, pointer<System, Label> labels,
                 std::size_t nodes, std::uint64_t first_edge = 0) {
    static_assert(std::integral<value_of<From>> && std::integral<value_of<To>>,
                  "the ends of an edge are integers");
    require_labels_fit<Label>(nodes);
    const zip_iterator pairs(from, to);
    require_room("connected_components", "a column of edges", pairs, edges);
    require_apart<System>("connected_components", pairs, edges, labels.begin(), labels.size());

    const zip_iterator numbered(counting_iterator<std::uint64_t>{first_edge}, from, to);
    const std::uint64_t stray = parallel<System>::reduce(
        transform_iterator(numbered, position_if_stray{nodes}), edges, UINT64_MAX, minimum{});
    if (stray != UINT64_MAX)
        throw invalid_argument(message("connected_components: edge ", stray,
                                       " names a node that is not among the ", nodes));
}

} // namespace detail

/// Labels each node with the smallest node that it is connected to, and returns the number of
/// components. There are `labels.size()` nodes, and undirected edge `e` joins `from[e]` and
/// `to[e]`. An edge to a node that does not exist is an error, which leaves the labels as they
/// were.
template <class System, iterator_on<System> From, iterator_on<System> To,
          writable_range_on<System> Labels>
std::size_t connected_components(From from, To to, std::size_t edges, Labels&& labels) {
    using par = parallel<System>;
    using label = detail::range_value<Labels>;
    const auto parents = detail::view_of<System>(labels);
    detail::check_edges(from, to, edges, parents, parents.size());

    const zip_iterator pairs(from, to);
    par::transform(counting_iterator<label>(0), parents.size(), parents.begin(), std::identity{});
    par::for_each(pairs, pairs + static_cast<std::ptrdiff_t>(edges),
                  detail::unite_edge<System, label>{{parents}});
    return detail::finish_labels(parents);
}

} // namespace weft
