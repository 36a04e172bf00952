// The forest that connected components grow, safe to use from all lanes at once.
#pragma once

#include <weft/parallel.hpp>

#include <concepts>
#include <cstddef>
#include <functional>
#include <limits>
#include <tuple>
#include <utility>

namespace weft::detail {

/// Each node holds its parent, which is never larger than itself; so a root is the smallest node of
/// its tree. A parent only ever falls, which makes a stale read harmless.
template <class System, class Label>
struct forest {
    pointer<System, Label> parents;

    /// Walks to the root, and halves the path on the way.
    template <class U>
    WEFT_HD U root(U node) const {
        U parent = atomic_load(parents, node);
        while_([&] { return parent != node; },
               [&] {
                   const U grandparent = atomic_load(parents, parent);
                   if_(grandparent != parent, [&] { atomic_min(parents, node, grandparent); });
                   node = parent;
                   parent = grandparent;
               });
        return node;
    }

    /// Hangs the larger root under the smaller. If another lane got there first, it starts again
    /// from what that lane wrote.
    template <class U>
    WEFT_HD void unite(U a, U b) const {
        while_(
            [&, this] {
                a = root(a);
                b = root(b);
                return a != b;
            },
            [&] {
                const U smaller = weft::min(a, b), larger = weft::max(a, b);
                a = atomic_compare_exchange(parents, larger, larger, smaller);
                b = smaller;
            });
    }
};

/// Points every node at its root. A negative label marks a node that takes no part.
template <class System, class Label>
struct flatten {
    using is_lanewise = void;
    forest<System, Label> trees;

    template <class U>
    WEFT_HD void operator()(const U& node) const {
        const U parent = atomic_load(trees.parents, node);
        if_(parent < node && parent + 1 > 0, [&] {
            const U top = trees.root(parent);
            if_(top != parent, [&] { atomic_min(trees.parents, node, top); });
        });
    }
};

struct is_root {
    using is_lanewise = void;

    template <class Pair>
    WEFT_HD auto operator()(const Pair& node_and_label) const {
        return std::get<0>(node_and_label) == std::get<1>(node_and_label);
    }
};

template <class Label>
void require_labels_fit(std::size_t nodes) {
    static_assert(std::integral<Label> && sizeof(Label) >= 4, "labels are 32- or 64-bit integers");
    if (std::cmp_greater(nodes, std::numeric_limits<Label>::max()))
        throw invalid_argument(
            message("there are ", nodes, " elements to label, which needs 64-bit labels"));
}

template <class System, class Label>
std::size_t count_roots(pointer<System, Label> parents) {
    const transform_iterator roots(zip_iterator(counting_iterator<Label>(0), parents.begin()),
                                   is_root{});
    return static_cast<std::size_t>(
        parallel<System>::reduce(roots, parents.size(), Label{0}, std::plus<>{}));
}

/// Turns a forest into labels, and returns the number of its trees.
template <class System, class Label>
std::size_t finish_labels(pointer<System, Label> labels) {
    parallel<System>::for_each(static_cast<Label>(labels.size()), flatten<System, Label>{{labels}});
    return count_roots(labels);
}

} // namespace weft::detail
