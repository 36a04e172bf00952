// Components across ranks, by hooking and pointer jumping as Shiloach and Vishkin have them.
//
// In each round a rank contracts its own edges to stars, whose centres are their smallest nodes.
// Each other node of a star hooks onto that centre, or onto a smaller one of another rank. All
// nodes then jump to their roots, and the edges between two trees are left for the next round.
#pragma once

#include <weft/algorithms/connected_components.hpp>
#include <weft/algorithms/count_if.hpp>
#include <weft/algorithms/gather.hpp>
#include <weft/algorithms/scatter.hpp>
#include <weft/distributed/communicator.hpp>
#include <weft/distributed/detail/fetch.hpp>
#include <weft/distributed/detail/transfer.hpp>
#include <weft/distributed/share.hpp>
#include <weft/lanes.hpp>

#include <cstddef>
#include <functional>
#include <tuple>
#include <utility>

namespace weft {
namespace detail::distribution {

struct ends_differ {
    using is_lanewise = void;

    template <class Pair>
    WEFT_HD auto operator()(const Pair& pair) const {
        return std::get<0>(pair) != std::get<1>(pair);
    }
};

template <class System, class Label>
struct hook {
    using is_lanewise = void;
    pointer<System, Label> parents;
    Label first;

    template <class Edge>
    WEFT_HD void operator()(const Edge& edge) const {
        weft::atomic_min(parents, std::get<0>(edge) - first, std::get<1>(edge));
    }
};

template <class System, class Label>
class shared_forest {
public:
    shared_forest(const share& nodes, pointer<System, Label> parents)
        : nodes_(nodes), parents_(parents), first_(static_cast<Label>(nodes.first())) {
        par::transform(counting_iterator(first_), parents.size(), parents.begin(), std::identity{});
    }

    /// `ends` has the first end of each edge, and then the second of each.
    void unite(allocation<System, Label> ends) {
        for (;;) {
            const auto [leaves, centres] = stars_of(ends);
            if (!on_any(nodes_.ranks(), !leaves.empty())) return;
            const transfer hooks = to_owners(nodes_, leaves);
            const column own = hooks.send<System>(leaves), onto = hooks.send<System>(centres);
            par::for_each(zip_iterator(own.begin(), onto.begin()), own.size(),
                          hook<System, Label>{parents_, first_});
            jump_to_roots();
            ends = column(2 * leaves.size());
            weft::copy(leaves, ends.subspan(0, leaves.size()));
            weft::copy(centres, ends.subspan(leaves.size()));
            fetch(nodes_, parents_, ends.view());
        }
    }

    std::size_t count_trees() const {
        const std::size_t others =
            weft::count_if<System>(zip_iterator(counting_iterator(first_), parents_.begin()),
                                   parents_.size(), ends_differ{});
        return sum_over(nodes_.ranks(), parents_.size() - others);
    }

private:
    using par = parallel<System>;
    using column = allocation<System, Label>;

    /// The nodes that are no centres, in ascending order, and the centre of each.
    static std::pair<column, column> stars_of(column& ends) {
        const std::size_t edges = ends.size() / 2;
        const column named = renumber(ends.view());
        column roots(named.size()), leaves(named.size()), centres(named.size());
        weft::connected_components<System>(ends.begin(), ends.subspan(edges).begin(), edges, roots);
        weft::gather<System>(roots.begin(), roots.size(), named.begin(), roots.begin());
        leaves.resize(par::copy_if(zip_iterator(named.begin(), roots.begin()), named.size(),
                                   zip_iterator(leaves.begin(), centres.begin()), ends_differ{}));
        centres.resize(leaves.size());
        return {std::move(leaves), std::move(centres)};
    }

    /// A node is done once its parent is a root.
    void jump_to_roots() {
        column active(parents_.size()), parents(parents_.size());
        const zip_iterator kept(active.begin(), parents.begin());
        active.resize(par::copy_if(zip_iterator(counting_iterator(first_), parents_.begin()),
                                   parents_.size(), kept, ends_differ{}));
        par::transform(active.begin(), active.size(), active.begin(), shifted<Label, true>{first_});
        while (on_any(nodes_.ranks(), !active.empty())) {
            column next(parents.subspan(0, active.size())), moved(active.size());
            fetch(nodes_, parents_, next.view());
            weft::scatter<System>(next.begin(), next.size(), active.begin(), parents_.begin());
            par::transform(zip_iterator(parents.begin(), next.begin()), next.size(), moved.begin(),
                           ends_differ{});
            const column before(active);
            active.resize(par::copy_flagged(zip_iterator(before.begin(), next.begin()), next.size(),
                                            kept, moved.begin()));
        }
    }

    const share& nodes_;
    pointer<System, Label> parents_;
    Label first_;
};

} // namespace detail::distribution

namespace distributed {

/// As `weft::connected_components`. The nodes count through the ranks' `labels`, and any rank may
/// have any edge. It returns the number of all components.
template <class System, iterator_on<System> From, iterator_on<System> To,
          writable_range_on<System> Labels>
std::size_t connected_components(const communicator& ranks, From from, To to, std::size_t edges,
                                 Labels&& labels) {
    using label = detail::range_value<Labels>;
    if (ranks.is_alone()) return weft::connected_components<System>(from, to, edges, labels);
    return ranks.together([&] {
        const auto parents = detail::view_of<System>(labels);
        const share nodes(ranks, parents.size());
        detail::check_edges(from, to, edges, parents, nodes.total(), share(ranks, edges).first());
        allocation<System, label> ends(2 * edges);
        parallel<System>::transform(from, edges, ends.begin(), detail::cast_to<label>{});
        parallel<System>::transform(to, edges, ends.subspan(edges).begin(),
                                    detail::cast_to<label>{});
        ranks.agree(); // an error leaves all labels as they were
        detail::distribution::shared_forest<System, label> trees(nodes, parents);
        trees.unite(std::move(ends));
        return trees.count_trees();
    });
}

} // namespace distributed
} // namespace weft
