// Keys that are built to crowd one bucket or one bin of a sort.
#pragma once

#include "data.hpp"

#include <cstddef>
#include <limits>
#include <vector>

namespace test {

/// Calls `visit(keys)` for each such input of `n` unsigned keys.
template <class Key, class Visit>
void for_each_hard_input(std::size_t n, const Visit& visit) {
    constexpr Key most = std::numeric_limits<Key>::max();
    const std::vector<Key> random = random_bits<Key>(n, n);
    const auto visit_by = [&](auto key_of) {
        std::vector<Key> keys(n);
        for (std::size_t i = 0; i < n; ++i)
            keys[i] = static_cast<Key>(key_of(i, random[i]));
        visit(keys);
    };
    visit(random);
    visit_by([](std::size_t, Key) { return most; });
    visit_by([](std::size_t, Key r) { return r % 3 == 0 ? r : r % 3 == 1 ? most : 0; });
    visit_by([](std::size_t i, Key r) { return r % 100 == 0 ? r : i; });
    visit_by([](std::size_t, Key r) { return r >> (r % (8 * sizeof r)); });
    visit_by([&](std::size_t, Key r) { return r % (n / 40 + 1); });
    // Far apart, small crowds whose keys differ in the last bits alone; and the same with large
    // ones.
    visit_by([&](std::size_t i, Key r) { return random[i % (n / 3 + 1)] ^ (r & 3); });
    visit_by([&](std::size_t i, Key r) { return random[i % (n / 50 + 1)] ^ (r & 255); });
    // As even as hashed ids, but each has many copies.
    visit_by([&](std::size_t, Key r) { return random[r % (n / 30 + 1)]; });
    // A sample misses the one key that stretches the range.
    visit_by([&](std::size_t i, Key r) { return i == n / 2 ? most : r % 1000; });
}

} // namespace test
