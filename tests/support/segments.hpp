// Offsets that cut a sequence into segments of many shapes.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <random>
#include <string>
#include <vector>

namespace test {

/// The offsets of segments with these lengths, from `first` on.
template <class Offset>
std::vector<Offset> offsets_of(const std::vector<std::size_t>& lengths, std::size_t first = 0) {
    std::vector<Offset> offsets{static_cast<Offset>(first)};
    for (const std::size_t length : lengths)
        offsets.push_back(static_cast<Offset>(first += length));
    return offsets;
}

/// Lengths from `draw(random)` that add up to `n`. The last is cut short.
template <class Draw>
std::vector<std::size_t> drawn_lengths(std::size_t n, std::uint64_t seed, const Draw& draw) {
    std::mt19937_64 random(seed);
    std::vector<std::size_t> lengths;
    for (; n > 0; n -= lengths.back())
        lengths.push_back(std::min<std::size_t>(draw(random), n));
    return lengths;
}

/// From 0 to twice the `mean`.
inline std::vector<std::size_t> uniform_lengths(std::size_t n, std::size_t mean,
                                                std::uint64_t seed) {
    return drawn_lengths(n, seed, [&](auto& random) { return random() % (2 * mean + 1); });
}

/// Pareto with exponent 1.1, less one: half are empty, and a few hold most elements.
inline std::vector<std::size_t> power_law_lengths(std::size_t n, std::uint64_t seed) {
    return drawn_lengths(n, seed, [](auto& random) {
        const double unit = static_cast<double>((random() >> 11) + 1) * 0x1p-53;
        return static_cast<std::size_t>(std::pow(unit, -1 / 1.1)) - 1;
    });
}

struct segment_shape {
    std::string name;
    std::vector<std::size_t> lengths;
};

/// Each has about `n` elements, but for the first three, which have one or none.
inline std::vector<segment_shape> segment_shapes(std::size_t n, std::uint64_t seed = 1) {
    std::vector<std::size_t> lonely(n, 0), edges;
    lonely.insert(lonely.begin() + static_cast<std::ptrdiff_t>(n / 3), {n / 2, 0, n - n / 2});
    for (std::size_t power = 1; 6 * power <= n; power *= 2)
        edges.insert(edges.end(), {power - 1, power, power + 1});
    return {{"no segments", {}},
            {"empty segments", {0, 0}},
            {"one element", {1}},
            {"one segment", {n}},
            {"ones", std::vector<std::size_t>(n, 1)},
            {"two long among empty ones", lonely},
            {"around powers of two", edges},
            {"mean 4", uniform_lengths(n, 4, seed)},
            {"mean 100", uniform_lengths(n, 100, seed)},
            {"mean 3000", uniform_lengths(n, 3000, seed)},
            {"power law", power_law_lengths(n, seed)}};
}

} // namespace test
