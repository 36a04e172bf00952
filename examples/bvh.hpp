// A linear bounding volume hierarchy over spheres, after Karras, "Maximizing Parallelism in the
// Construction of BVHs, Octrees, and k-d Trees" (2012).
#pragma once

#include "geometry.hpp"

#include <weft/weft.hpp>

#include <cstdint>
#include <tuple>

namespace geometry {

using u32 = std::uint32_t;
using u64 = std::uint64_t;

/// A sphere's Morton code of 30 bits, and below that its index, so that no two keys are equal.
struct morton_key {
    using is_lanewise = void;
    box<float> scene;

    template <class F, class U>
    WEFT_HD auto operator()(const std::tuple<sphere<F>, U>& numbered) const {
        const auto spread = [](const F& x, float low, float high) {
            U bits = weft::min(weft::cast<int>((x - low) * (1024 / (high - low))), 1023);
            bits = (bits | bits << 16) & 0x030000ffu;
            bits = (bits | bits << 8) & 0x0300f00fu;
            bits = (bits | bits << 4) & 0x030c30c3u;
            return (bits | bits << 2) & 0x09249249u;
        };
        const vec<F> at = std::get<0>(numbered).centre;
        const U code = spread(at.z, scene.low.z, scene.high.z) << 2 |
                       spread(at.y, scene.low.y, scene.high.y) << 1 |
                       spread(at.x, scene.low.x, scene.high.x);
        return weft::cast<u64>(code) << 32 | std::get<1>(numbered);
    }
};

template <class U>
struct branch {
    U left, right;
};

template <class F>
struct hit {
    F distance;
    sphere<F> ball;
};

/// Of n spheres, nodes 0 to n - 2 are branches, and the rest are leaves in the order of their keys.
/// Node 0 is the root.
template <class System>
struct tree {
    weft::pointer<System, const sphere<float>> spheres;
    weft::pointer<System, const u64> keys;
    weft::pointer<System, branch<u32>> branches;
    weft::pointer<System, u32> parents;
    weft::pointer<System, float>
        corners; ///< Each node's box, as six numbers that atomics can take.

    WEFT_HD u32 first_leaf() const { return static_cast<u32>(branches.size()); }

    WEFT_HD auto sphere_of(const auto& leaf) const {
        return weft::load(spheres, weft::cast<u32>(weft::load(keys, leaf - first_leaf())));
    }

    template <class U, class Load>
    WEFT_HD box<weft::lane<float, U>> box_of(const U& node, Load load) const {
        const U k = 6u * node;
        return {{load(k), load(k + 1u), load(k + 2u)}, {load(k + 3u), load(k + 4u), load(k + 5u)}};
    }

    /// The first sphere that a ray meets, by a depth-first walk.
    template <class F>
    WEFT_HD hit<F> trace(const vec<F>& ray) const {
        using U = weft::lane<u32, F>;
        const vec<F> inverse{1 / ray.x, 1 / ray.y, 1 / ray.z};
        const auto corner = [&](const U& k) { return weft::load(corners, k); };
        hit<F> first{far, {ray, 1}};

        constexpr u32 deepest = 64; // each level takes at least one bit of the keys
        weft::local_array<u32, deepest, U> stack;
        weft::store(stack, 0, 0u);
        U size = 1u;
        const auto visit_leaf = [&](const U& node) {
            const sphere<F> ball = sphere_of(node);
            const F distance = distance_to(ball, ray);
            weft::if_(distance < first.distance, [&] { first = {distance, ball}; });
        };
        const auto visit_branch = [&](const U& node) {
            weft::check(size + 2u <= deepest, "the tree is deeper than the stack");
            const branch<U> children = weft::load(branches, node);
            weft::store(stack, size++, children.right);
            weft::store(stack, size++, children.left);
        };
        weft::while_([&] { return size > 0u; },
                     [&] {
                         const U node = weft::load(stack, --size);
                         weft::if_(distance_to(box_of(node, corner), inverse) < first.distance,
                                   [&] {
                                       weft::if_(
                                           node >= first_leaf(), [&] { visit_leaf(node); },
                                           [&] { visit_branch(node); });
                                   });
                     });
        return first;
    }
};

/// Branch `i` covers a range of keys that begins or ends at key `i`, and splits it at the highest
/// bit in which they differ. So each branch finds its children without the others.
template <class System>
struct find_children {
    using is_lanewise = void;
    tree<System> nodes;

    template <class I>
    WEFT_HD void operator()(I i) const {
        const auto key = weft::load(nodes.keys, i);
        const auto shared_bits = [&](const I& j) {
            I bits = -1;
            weft::if_(weft::cast<u32>(j) <= nodes.first_leaf(),
                      [&] { bits = weft::countl_zero(key ^ weft::load(nodes.keys, j)); });
            return bits;
        };
        const I way = weft::select(shared_bits(i + 1) > shared_bits(i - 1), 1, -1);
        // The furthest key that way which shares more than `bits` with this one.
        const auto furthest = [&](const I& bits) {
            I step = 1, reach = 0;
            weft::while_([&] { return shared_bits(i + way * step) > bits; }, [&] { step *= 2; });
            weft::while_([&] { return (step >>= 1) > 0; },
                         [&] {
                             reach += weft::select(shared_bits(i + way * (reach + step)) > bits,
                                                   step, 0);
                         });
            return i + way * reach;
        };
        const I end = furthest(shared_bits(i - way));
        const I split = furthest(shared_bits(end)) + weft::min(way, 0);

        const u32 leaves = nodes.first_leaf();
        const branch<weft::lane<u32, I>> children{
            split + weft::select(split == weft::min(i, end), leaves, 0u),
            split + 1 + weft::select(split + 1 == weft::max(i, end), leaves, 0u)};
        weft::store(nodes.branches, i, children);
        weft::store(nodes.parents, children.left, i);
        weft::store(nodes.parents, children.right, i);
    }
};

/// A thread climbs from each leaf. The first to reach a branch stops, and the second, for which
/// both children's boxes are ready, goes on. The fences order the boxes with the count of arrivals.
template <class System>
struct refit {
    using is_lanewise = void;
    tree<System> nodes;
    weft::pointer<System, u32> arrivals;

    template <class U>
    WEFT_HD void operator()(U node) const {
        const auto corner = [&](const U& k) { return weft::atomic_load(nodes.corners, k); };
        const auto publish = [&](const box<weft::lane<float, U>>& bounds) {
            U k = 6u * node;
            const auto put = [&](const auto&... x) {
                (weft::atomic_store(nodes.corners, k++, x), ...);
            };
            const auto& [low, high] = bounds;
            put(low.x, low.y, low.z, high.x, high.y, high.z);
            weft::fence();
        };
        const auto comes_second = [&] {
            return node != 0u &&
                   weft::atomic_add(arrivals, weft::load(nodes.parents, node), 1u) == 1u;
        };
        publish(enclose{}(nodes.sphere_of(node)));
        weft::while_(comes_second, [&] {
            weft::fence();
            node = weft::load(nodes.parents, node);
            const branch<U> children = weft::load(nodes.branches, node);
            publish(enclose{}(nodes.box_of(children.left, corner),
                              nodes.box_of(children.right, corner)));
        });
    }
};

/// Builds and owns the tree over one sphere or more, which must outlive it.
template <class System>
class hierarchy {
public:
    explicit hierarchy(weft::pointer<System, const sphere<float>> spheres)
        : spheres_(spheres), keys_(spheres.size()), branches_(spheres.size() - 1),
          parents_(2 * spheres.size() - 1), corners_(6 * parents_.size()) {
        using par = weft::parallel<System>;
        const auto n = static_cast<u32>(spheres.size());
        const box<float> empty{{far, far, far}, {-far, -far, -far}};
        const box<float> scene =
            par::reduce(weft::transform_iterator(spheres.begin(), enclose{}), n, empty, enclose{});
        par::transform(weft::zip_iterator(spheres.begin(), weft::counting_iterator(0u)), n,
                       keys_.begin(), morton_key{scene});
        par::sort(keys_);
        par::for_each(static_cast<int>(n - 1), find_children<System>{view()});
        weft::allocation<System, u32> arrivals(n - 1, 0);
        par::for_each(weft::index_range<u32>{n - 1, 2 * n - 1}, refit<System>{view(), arrivals});
    }

    tree<System> view() { return {spheres_, keys_, branches_, parents_, corners_}; }

private:
    weft::pointer<System, const sphere<float>> spheres_;
    weft::allocation<System, u64> keys_;
    weft::allocation<System, branch<u32>> branches_;
    weft::allocation<System, u32> parents_;
    weft::allocation<System, float> corners_;
};

} // namespace geometry
