// Breadth-first search of a power-law graph: equal work for all threads, whatever the degrees.
#include "common/example.hpp"

#include <weft/algorithms/for_each_in_segments.hpp>
#include <weft/weft.hpp>

#include <algorithm>
#include <cstdint>
#include <functional>
#include <iostream>
#include <numeric>
#include <random>
#include <stdexcept>
#include <utility>
#include <vector>

namespace {

using u32 = std::uint32_t;

constexpr u32 unseen = UINT32_MAX;

/// Compressed sparse rows: the neighbours of `v` lie from `starts[v]` up to `starts[v + 1]`.
struct graph {
    std::vector<u32> starts, neighbours;
};

/// Each end of an edge is vertex `v` with a chance that goes as v^(-2/3). This is the model of
/// Chung and Lu, and its degrees follow a power law with exponent 2.5.
graph random_graph(u32 vertices, u32 edges, std::uint64_t seed) {
    std::vector<u32> ends(2 * std::size_t{edges});
    graph made{std::vector<u32>(vertices + 1), ends};
    std::mt19937_64 random(seed);
    for (u32& v : ends) {
        const double unit = static_cast<double>(random() >> 32) * 0x1p-32;
        v = static_cast<u32>(unit * unit * unit * vertices);
        ++made.starts[v];
    }
    std::inclusive_scan(made.starts.begin(), made.starts.end(), made.starts.begin());
    for (std::size_t i = 0; i < ends.size(); ++i)
        made.neighbours[--made.starts[ends[i]]] = ends[i ^ 1];
    return made;
}

template <class System>
struct degree_of {
    weft::pointer<System, const u32> starts;

    template <class U>
    WEFT_HD U operator()(const U& v) const {
        return weft::load(starts, v + 1u) - weft::load(starts, v);
    }
};

/// Follows one edge of the frontier. The first thread to reach a vertex puts it in the next one.
template <class System>
struct follow_edge {
    weft::pointer<System, const u32> starts, neighbours, frontier;
    weft::pointer<System, u32> depths, next, next_size;
    u32 depth;

    template <class U>
    WEFT_HD void operator()(const U&, const U& segment, const U& rank) const {
        const auto first = weft::load(starts, weft::load(frontier, segment));
        const auto v = weft::load(neighbours, first + rank);
        weft::if_(weft::atomic_load(depths, v) == unseen &&
                      weft::atomic_exchange(depths, v, depth) == unseen,
                  [&] { weft::store(next, weft::atomic_add(next_size, 0, 1u), v); });
    }
};

/// How many edges each vertex lies from vertex 0.
template <class System>
std::vector<u32> depths_on(const graph& host) {
    using par = weft::parallel<System>;
    const std::size_t n = host.starts.size() - 1;
    const weft::allocation<System, u32> starts(host.starts), neighbours(host.neighbours);
    weft::allocation<System, u32> depths(n, unseen), frontier(n, 0), next(n), offsets(n + 1, 0);
    weft::result<System, u32> next_size;
    par::fill(depths.begin(), 1, 0);

    for (u32 depth = 1, size = 1; size > 0; ++depth) {
        // Each vertex of the frontier is a segment, and its edges are the elements.
        par::inclusive_scan(weft::transform_iterator(frontier.begin(), degree_of<System>{starts}),
                            size, offsets.begin() + 1, std::plus{});
        par::fill(next_size.begin(), 1, 0);
        weft::for_each_in_segments<System>(offsets.begin(), size,
                                           follow_edge<System>{starts, neighbours, frontier, depths,
                                                               next, next_size.view(), depth});
        size = next_size.get();
        frontier.swap(next);
    }
    return weft::to_vector(depths);
}

std::vector<u32> serial_depths(const graph& host) {
    std::vector<u32> depths(host.starts.size() - 1, unseen), queue{0};
    depths[0] = 0;
    for (std::size_t k = 0; k < queue.size(); ++k)
        for (u32 from = queue[k], i = host.starts[from]; i < host.starts[from + 1]; ++i)
            if (const u32 v = host.neighbours[i]; depths[v] == unseen) {
                depths[v] = depths[from] + 1;
                queue.push_back(v);
            }
    return depths;
}

void run(example::command_line& arguments) {
    std::uint64_t vertices = 200'000, edges = 1'000'000, seed = 1;
    arguments.add_number("--vertices", vertices, 1u << 30, "How many vertices");
    arguments.add_number("--edges", edges, 1u << 30, "How many undirected edges");
    arguments.add_number("--seed", seed, UINT32_MAX, "The seed of the edges");
    arguments.parse("Searches a random power-law graph breadth first, from its first vertex.");
    if (vertices == 0) throw std::runtime_error("--vertices must be at least 1");

    const graph host = random_graph(static_cast<u32>(vertices), static_cast<u32>(edges), seed);
    std::vector<u32> depths = example::on_chosen_system(
        arguments, [&]<class System>(System) { return depths_on<System>(host); });
    example::check(depths, serial_depths(host));

    std::erase(depths, unseen);
    std::cout << "vertices: " << vertices << "\nedges: " << edges << "\nreached: " << depths.size()
              << "\ngreatest depth: " << std::ranges::max(depths) << '\n';
}

} // namespace

int main(int argc, char** argv) {
    return example::command_line::run(argc, argv, run);
}
