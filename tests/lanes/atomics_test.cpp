// Atomics beyond integer sums, the fence, and arrays of a lane's own.
#include "support/conformance.hpp"
#include "support/data.hpp"
#include "support/lanes.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

namespace test {
namespace {

WEFT_SUITE(atomics);
WEFT_SUITE(local_arrays);

template <class System, class T>
struct changes_bits {
    using is_lanewise = void;
    weft::pointer<System, T> cells, replaced;

    template <class U>
    WEFT_HD void operator()(const U& i) const {
        const auto bit = weft::cast<T>(1u) << (i % 31u * (sizeof(T) / 4));
        weft::atomic_or(cells, 0, bit);
        weft::atomic_and(cells, 1, ~bit);
        weft::atomic_xor(cells, 2, bit);
        weft::store(replaced, i, weft::atomic_exchange(cells, 3, i + 1u));
        weft::if_(i == 77u, [&] { weft::atomic_store(cells, 4, bit); });
    }
};

template <class System, class T>
void expect_bits_changed() {
    constexpr u32 n = 1001;
    weft::allocation<System, T> cells{0, static_cast<T>(-1), 0, 0, 0}, replaced(n);
    weft::parallel<System>::for_each(n, changes_bits<System, T>{cells, replaced});

    const auto bit = [](u32 i) { return static_cast<T>(T{1} << i % 31 * (sizeof(T) / 4)); };
    T any = 0, odd = 0;
    for (u32 i = 0; i < n; ++i) {
        any |= bit(i);
        odd ^= bit(i);
    }
    const std::vector<T> found = weft::to_vector(cells);
    EXPECT_EQ(found, (std::vector<T>{any, static_cast<T>(~any), odd, found[3], bit(77)}));

    // Each value that the cell has held was handed to exactly one lane, or is still there.
    std::vector<T> held = weft::to_vector(replaced), all(n + 1);
    held.push_back(found[3]);
    std::ranges::sort(held);
    std::iota(all.begin(), all.end(), 0);
    EXPECT_EQ(held, all);
}

TYPED_TEST(atomics, change_bits_and_exchange) {
    expect_bits_changed<TypeParam, i32>();
    expect_bits_changed<TypeParam, u64>();
}

template <class System, class T>
struct adds_halves {
    using is_lanewise = void;
    weft::pointer<System, T> cells, before;

    template <class U>
    WEFT_HD void operator()(const U& i) const {
        weft::store(before, i, weft::atomic_add(cells, 0, 0.5F));
        weft::atomic_add(cells, 1u + i % 2u, weft::cast<T>(i));
        weft::atomic_compare_exchange(cells, 3, -0.0, 2.5);
        weft::atomic_compare_exchange(cells, 4, -0.0, 2.5);
    }
};

template <class System, class T>
void expect_exact_sums() {
    constexpr u32 n = 3001;
    weft::allocation<System, T> cells{0, 0, 0, -0.0, 0}, before(n);
    weft::parallel<System>::for_each(n, adds_halves<System, T>{cells, before});
    EXPECT_TRUE(same(weft::to_vector(cells), {1500.5, 1500 * 1501, 1500 * 1500, 2.5, 0}));
    std::vector<T> seen = weft::to_vector(before);
    std::ranges::sort(seen);
    for (u32 i = 0; i < n; ++i)
        ASSERT_EQ(2 * seen[i], static_cast<T>(i));
}

TYPED_TEST(atomics, add_floating_numbers) {
    expect_exact_sums<TypeParam, float>();
    expect_exact_sums<TypeParam, double>();
}

/// Sums a binary tree from its leaves up: the second child to arrive reads its sibling's store.
template <class System>
struct climbs_tree {
    using is_lanewise = void;
    weft::pointer<System, u32> sums, arrivals;

    template <class U>
    WEFT_HD void operator()(const U& i) const {
        const auto leaves = static_cast<u32>(arrivals.size());
        U node = leaves + i * 40'503u % leaves; // siblings lie far apart
        weft::store(sums, node, node);
        const auto is_second = [&] {
            weft::fence();
            return weft::atomic_add(arrivals, node / 2u, 1u) == 1u;
        };
        weft::while_([&] { return node > 1u && is_second(); },
                     [&] {
                         weft::fence();
                         node /= 2u;
                         weft::store(sums, node,
                                     weft::load(sums, 2u * node) +
                                         weft::load(sums, 2u * node + 1u));
                     });
    }
};

TYPED_TEST(atomics, with_fences_pass_plain_stores_between_lanes) {
    constexpr u32 leaves = 1 << 18;
    weft::allocation<TypeParam, u32> sums(std::size_t{2} * leaves, 0), arrivals(leaves, 0);
    weft::parallel<TypeParam>::for_each(leaves, climbs_tree<TypeParam>{sums, arrivals});
    std::vector<u32> expected(sums.size());
    std::iota(expected.begin(), expected.end(), 0);
    for (std::size_t node = leaves - 1; node > 0; --node)
        expected[node] = expected[2 * node] + expected[2 * node + 1];
    EXPECT_TRUE(same(weft::to_vector(sums), expected));
}

/// Pushes the digits of a number, and pops them into another.
struct weighs_digits {
    using is_lanewise = void;

    template <class U>
    WEFT_HD auto operator()(U x) const {
        weft::local_array<u8, 10, U> digits;
        weft::local_array<double, 2, U> weights;
        weft::store(weights, 0, 0.5);
        weft::store(weights, 1, x);
        U depth = 0u;
        weft::while_([&] { return x > 0u; },
                     [&] {
                         weft::store(digits, depth++, x % 10u + 250u);
                         x /= 10u;
                     });
        weft::lane<double, U> total = 0;
        weft::while_([&] { return depth > 0u; },
                     [&] {
                         const auto digit = weft::load(digits, --depth);
                         total = 2 * total + digit * weft::load(weights, digit % 2);
                     });
        return total;
    }
};

TYPED_TEST(local_arrays, take_an_index_for_each_lane) {
    EXPECT_EQ(weighs_digits{}(27u), 2 * 252 * 0.5 + 1 * 27);
    expect_as_scalars<TypeParam, u32>(weighs_digits{});
}

} // namespace
} // namespace test
