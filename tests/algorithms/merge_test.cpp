// Merges, searches and set operations, against the standard library.
#include "support/conformance.hpp"
#include "support/data.hpp"

#include <weft/algorithms/binary_search.hpp>
#include <weft/algorithms/merge.hpp>
#include <weft/algorithms/set_operations.hpp>

#include <algorithm>
#include <cmath>
#include <functional>
#include <iterator>
#include <numeric>
#include <string>
#include <utility>
#include <vector>

namespace test::merge_test {
namespace {

WEFT_SUITE(merges);

/// The low byte of a key tells equal keys apart. The call operator need not be `const`.
struct ignoring_low_byte {
    template <class U>
    WEFT_HD auto operator()(const U& a, const U& b) {
        return a >> 8u < b >> 8u;
    }
};

struct sorted_pair {
    std::vector<u32> a, b;
};

/// Distinct keys, short runs, runs of many tiles, and inputs that lie apart or differ in size.
/// The first has no small size, for which vulkan would compile a shader of its own.
std::vector<sorted_pair> sorted_pairs() {
    u64 seed = 0;
    const auto keys = [&](std::size_t n, u64 distinct, u32 least = 0) {
        std::vector<u32> made = random_below<u32>(n, distinct << 8, ++seed);
        for (u32& key : made)
            key += least << 8;
        std::stable_sort(made.begin(), made.end(), ignoring_low_byte{});
        return made;
    };
    std::vector<sorted_pair> pairs{{keys(20'000, 9'000), keys(19'000, 9'000)},
                                   {},
                                   {keys(1, 1), {}},
                                   {{}, keys(3000, 9)},
                                   {keys(1, 1), keys(1, 1)},
                                   {keys(20'000, 1), keys(9'001, 1)},
                                   {keys(7'000, 3), keys(30'001, 4)},
                                   {keys(20'000, 300), keys(21'000, 300)},
                                   {keys(35'000, 1 << 20), keys(7, 1 << 20)},
                                   {keys(5'000, 900, 900), keys(5'000, 900)}};
    constexpr std::size_t tile = weft::detail::merge_threads * 23, set_tile = 256 * 31 - 2;
    for (const std::size_t size :
         {tile - 1, tile, tile + 1, set_tile - 1, set_tile, 2 * set_tile + 1})
        pairs.push_back({keys(size / 2, 700), keys(size - size / 2, 700)});
    return pairs;
}

TYPED_TEST(merges, merge_is_stable) {
    using System = TypeParam;
    for (const auto& [a, b] : sorted_pairs()) {
        std::vector<u32> expected;
        std::ranges::merge(a, b, std::back_inserter(expected), ignoring_low_byte{});
        fenced<System, u32> in_a(a), in_b(b), out(expected.size());
        weft::merge<System>(in_a.begin(), a.size(), in_b.begin(), b.size(), out.begin(),
                            ignoring_low_byte{});
        ASSERT_TRUE(out.holds(expected)) << a.size() << " with " << b.size();
    }

    // Keys of two types meet by value.
    const weft::allocation<System, i32> negative(1, -1);
    const weft::allocation<System, u32> positive(1, 1);
    fenced<System, i64> both(2);
    weft::result<System> count(1); // the call replaces its own count
    EXPECT_EQ(
        weft::merge<System>(negative.begin(), {1, count}, positive.begin(), 1, both.begin(), count)
            .get(),
        2U);
    EXPECT_TRUE(both.holds({-1, 1}));
}

TYPED_TEST(merges, values_follow_their_keys) {
    using System = TypeParam;
    const auto check = [&]<class Value>(const std::vector<Value>& values) {
        constexpr std::size_t n = 2'500, m = 3'700;
        std::vector<float> keys = random_below<float>(n + m, 500, 1);
        for (float& key : keys)
            key = key > 490 ? NAN : key < 9 ? std::copysign(0.0F, key - 4) : key;
        const auto order = weft::detail::order_for<float>(std::greater<>{});
        std::stable_sort(keys.begin(), keys.begin() + n, order);
        std::stable_sort(keys.begin() + n, keys.end(), order);

        std::vector<std::size_t> rows(n + m - 100); // the count leaves out the last of `b`
        std::iota(rows.begin(), rows.end(), 0);
        std::ranges::stable_sort(rows, order, [&](std::size_t row) { return keys[row]; });
        std::vector<float> merged_keys;
        std::vector<Value> merged_values;
        for (const std::size_t row : rows) {
            merged_keys.push_back(keys[row]);
            merged_values.push_back(values[row]);
        }

        fenced<System, float> in_keys(keys), out_keys(n + m);
        fenced<System, Value> in_values(values), out_values(n + m);
        weft::result<System> count(m - 100);
        weft::merge_by_key<System>(in_keys.begin(), n, in_values.begin(), in_keys.begin() + n,
                                   {m, count}, in_values.begin() + n, out_keys.begin(),
                                   out_values.begin(), std::greater<>{}, count);
        EXPECT_EQ(count.get(), rows.size());
        EXPECT_TRUE(out_keys.holds(merged_keys));
        EXPECT_TRUE(out_values.holds(merged_values));
    };
    check(random_bits<u64>(6'200, 2));
    check(random_bits<blob<35>>(6'200, 3));

    // Values need no common type.
    const weft::allocation<System, float> keys(std::vector<float>{1, 2});
    fenced<System, float> out_keys(2);
    fenced<System, i64> values(2);
    weft::merge_by_key<System>(keys.begin(), 1, weft::constant_iterator(i64{-1}), keys.begin() + 1,
                               1, weft::constant_iterator(u64{7}), out_keys.begin(), values.begin(),
                               std::greater<>{});
    EXPECT_TRUE(values.holds({7, -1}));
}

TYPED_TEST(merges, set_operations_pair_equal_keys) {
    using System = TypeParam;
    constexpr ignoring_low_byte less;
    for (const sorted_pair& pair : sorted_pairs()) {
        const std::size_t n = pair.a.size(), m = pair.b.size();
        fenced<System, u32> a(pair.a), b(pair.b);
        const auto check = [&](const auto& reference, const auto& call) {
            std::vector<u32> expected;
            reference(pair.a, pair.b, std::back_inserter(expected), less);
            fenced<System, u32> out(expected.size());
            EXPECT_EQ(call(out.begin()), expected.size()) << n << " with " << m;
            EXPECT_TRUE(out.holds(expected)) << n << " with " << m;
        };
        check(std::ranges::set_union, [&](auto out) {
            return weft::set_union<System>(a.begin(), n, b.begin(), m, out, less);
        });
        check(std::ranges::set_intersection, [&](auto out) {
            return weft::set_intersection<System>(a.begin(), n, b.begin(), m, out, less);
        });
        check(std::ranges::set_difference, [&](auto out) {
            return weft::set_difference<System>(a.begin(), n, b.begin(), m, out, less);
        });
        check(std::ranges::set_symmetric_difference, [&](auto out) {
            weft::result<System> count(n); // it replaces its own count, under a wider bound
            const weft::size_on<System> size(n + 33, count);
            return weft::set_symmetric_difference<System>(decltype(out)(a.begin().get()), size,
                                                          b.begin(), m, out, less, count)
                .get();
        });
    }
}

#if WEFT_HAS_CUDA || WEFT_HAS_VULKAN
/// Only the group of the last tile runs, so it has to count the results of all others.
TYPED_TEST(merges, a_group_waits_for_no_other) {
    using System = TypeParam;
    using namespace weft::detail;
    using shape = small_set_shape<System, u32>;
    constexpr std::size_t tiles = 520, n = (tiles - 1) * shape::step / 2 + 9;
    const weft::counting_iterator<u32> numbers(0);
    weft::allocation<System, std::size_t> cuts(2 * (tiles + 1));
    weft::allocation<System, u32> words(tile_offsets<System>::words_for(tiles));
    weft::result<System> total;
    const tile_offsets<System> offsets(words);
    using inputs = sorted_inputs<System, weft::counting_iterator<u32>, weft::counting_iterator<u32>,
                                 key_order<weft::ascending_t>>;
    const inputs in{numbers, n, numbers + 5'000, n, {}, cuts};
    weft::parallel<System>::for_each(tiles + 1, cut_sets<System, shape, inputs>{in, offsets});
    words.set(tiles, tiles - 1); // the next tile to hand out
    weft::for_each_group<System, shape::threads>(
        1,
        combine_sets<System, shape, inputs, weft::discard_iterator<>>{
            in, offsets, in_both, {}, n, total.view()},
        weft::shared<u32>{shape::staged});
    EXPECT_EQ(total.get(), n - 5'000);
}
#endif

TYPED_TEST(merges, bounds_of_needles) {
    using System = TypeParam;
    const auto check = [](const std::vector<float>& sorted, std::size_t n,
                          const std::vector<float>& needles) {
        const auto order = weft::detail::order_for<float>(std::less<>{});
        std::vector<u32> lower, upper;
        for (const float needle : needles) {
            const float* const first = sorted.data();
            const auto [low, high] = std::equal_range(first, first + n, needle, order);
            lower.push_back(static_cast<u32>(low - first));
            upper.push_back(static_cast<u32>(high - first));
        }
        const std::size_t m = needles.size();
        fenced<System, float> in(sorted), wanted(needles);
        fenced<System, u32> out(m);
        const weft::result<System> count(n);
        const weft::size_on<System> size(sorted.size(), count);
        weft::lower_bound<System>(in.begin(), size, wanted.begin(), m, out.begin());
        EXPECT_TRUE(out.holds(lower)) << n;
        weft::upper_bound<System>(in.begin(), size, wanted.begin(), m, out.begin());
        EXPECT_TRUE(out.holds(upper)) << n;
    };
    check({1, 2, NAN}, 3, {NAN, 5, -0.0F, 1, 2});
    check({1, 2}, 0, {1, NAN});
    check({1, 2}, 2, {});

    // Enough needles for a GPU to build a tree, of three levels.
    std::vector<float> sorted(140'001), needles = random_below<float>(1 << 17, 60'000, 5);
    for (std::size_t i = 0; i < sorted.size(); ++i)
        sorted[i] = std::floor(std::pow(static_cast<float>(i) / 600, 2.0F));
    for (const std::size_t n : {140'001U, 4'095U})
        check(sorted, n, needles);
    check(sorted, sorted.size(), {sorted.end() - 9'000, sorted.end()}); // needles in order

    // An integer is not rounded, unless the comparison has a type.
    const weft::allocation<System, i64> integers(
        std::vector<i64>{1, 2, i64{1} << 53, (i64{1} << 53) + 1, INT64_MAX});
    const weft::allocation<System, double> reals(std::vector<double>{1.5, 0x1p53, 0x1p63, NAN});
    fenced<System, u32> places(4);
    weft::upper_bound<System>(integers.begin(), 5, reals.begin(), 4, places.begin());
    EXPECT_TRUE(places.holds({1, 3, 5, 5}));
    constexpr auto as_floats = weft::detail::order_for<double>(std::less<float>{});
    EXPECT_TRUE(as_floats(5.0, NAN) && !as_floats(1.0, 1 + 1e-9));
    EXPECT_FALSE((weft::detail::order_for<int, double>(std::less<int>{})(1, 1.5)));

    // Positions past 2^32, in place.
    const weft::counting_iterator<u64> all(0);
    fenced<System, u64> far({7, u64{5} << 32, u64{1} << 50});
    weft::upper_bound<System>(all, u64{1} << 40, far.begin(), 3, far.begin());
    EXPECT_TRUE(far.holds({8, (u64{5} << 32) + 1, u64{1} << 40}));
}

template <class System>
struct count_copies {
    using is_lanewise = void;
    weft::pointer<System, const u32> falling;
    u32 n;

    template <class U>
    WEFT_HD U operator()(const U& needle) const {
        const U first = weft::lower_bound_of(needle, falling, 0u, n, std::greater<>{});
        return weft::upper_bound_of(needle, falling.begin(), first, n, weft::descending) - first;
    }
};

TYPED_TEST(merges, a_functor_can_search) {
    using System = TypeParam;
    const weft::allocation<System, u32> falling(std::vector<u32>{9, 9, 7, 4, 4, 4, 0});
    fenced<System, u32> out(11);
    weft::parallel<System>::transform(weft::counting_iterator(0U), 11, out.begin(),
                                      count_copies<System>{falling, 7});
    EXPECT_TRUE(out.holds({1, 0, 0, 0, 3, 0, 0, 1, 0, 2, 0}));
}

TYPED_TEST(merges, misuse_stays_within_the_arguments) {
    using System = TypeParam;
    using weft::invalid_argument;
    constexpr ignoring_low_byte less;
    constexpr std::size_t n = 20'000;
    const std::vector<u32> unsorted = random_below<u32>(n, 5 << 8, 1);
    fenced<System, u32> in(unsorted), out(2 * n);
    const auto a = in.begin(), to = out.begin();

    EXPECT_TRUE(throws<invalid_argument>("merge: the output has room for 39999",
                                         [&] { weft::merge<System>(a, n, a, n, to + 1, less); }));
    EXPECT_TRUE(throws<invalid_argument>("merge: an output overlaps",
                                         [&] { weft::merge<System>(a, n, to + n, n, to, less); }));
    EXPECT_TRUE(throws<invalid_argument>("set_union: an output overlaps",
                                         [&] { weft::set_union<System>(a, n, to, n, to, less); }));
    EXPECT_TRUE(throws<invalid_argument>("set_union: the output has room for 0", [&] {
        weft::set_union<System>(a, 1, a, 1, out.end(), less);
    }));
    const weft::counting_iterator<u32> numbers(0);
    EXPECT_TRUE(throws<invalid_argument>("lower_bound: positions up to 4294967296 need", [&] {
        weft::lower_bound<System>(numbers, u64{1} << 32, a, 1, to);
    }));
    EXPECT_TRUE(out.holds({}));

    // Unsorted inputs give results that mean nothing.
    weft::merge<System>(a, n, a + 7, n - 7, to, less);
    EXPECT_LE(weft::set_intersection<System>(a, n, a + 7, n - 7, to, less), n);
    EXPECT_TRUE(out.holds(weft::to_vector(out.view())));
    EXPECT_TRUE(in.holds(unsorted));
}

template <class System>
struct counting_less {
    weft::pointer<System, u32> calls;

    template <class U>
    WEFT_HD auto operator()(const U& a, const U& b) const {
        weft::atomic_add(calls, 0, 1u);
        return a < b;
    }
};

TYPED_TEST(merges, a_comparison_must_be_pure) {
    using System = TypeParam;
    weft::allocation<System, u32> keys(1, 0), calls(1, 0);
    EXPECT_TRUE(throws<weft::invalid_argument>("counting_less", [&] {
        weft::lower_bound<System>(keys.begin(), 1, keys.begin(), 1, weft::discard_iterator{},
                                  counting_less<System>{calls});
    }));
}

#if WEFT_HAS_CUDA // the others take minutes for this many
WEFT_SUITE(huge_merges);

TYPED_TEST(huge_merges, positions_pass_32_bits) {
    using System = TypeParam;
    constexpr std::size_t n = (std::size_t{1} << 32) + 5;
    const weft::counting_iterator<u64> numbers(0);
    weft::allocation<System, u8> out(n + 9); // the low byte of each key
    weft::merge<System>(numbers, n, numbers + (n - 2), 2, out.begin());
    EXPECT_EQ(weft::to_vector(out.subspan(n - 3, 5)), (std::vector<u8>{2, 3, 3, 4, 4}));
    EXPECT_EQ(weft::set_union<System>(numbers + 9, n, numbers, n, out.begin()), n + 9);
    EXPECT_EQ(weft::to_vector(out.subspan(n + 6)), (std::vector<u8>{11, 12, 13}));
}
#endif

#if !WEFT_HAS_CUDA && !WEFT_HAS_VULKAN
TEST(merges_on_the_host, take_strings) {
    using words = std::vector<std::string>;
    const words a{"ant", "bee", "bee"}, b{"bee", "cow"};
    words out(5), values(5);
    weft::merge_by_key<weft::cpu>(a.begin(), 3, a.rbegin(), b.begin(), 2, b.rbegin(), out.begin(),
                                  values.begin());
    EXPECT_EQ(out, (words{"ant", "bee", "bee", "bee", "cow"}));
    EXPECT_EQ(values, (words{"bee", "bee", "ant", "cow", "bee"}));

    out.resize(weft::set_symmetric_difference<weft::cpu>(a.begin(), 3, b.begin(), 2, out.begin()));
    EXPECT_EQ(out, (words{"ant", "bee", "cow"}));

    std::vector<int> places(2);
    weft::upper_bound<weft::cpu>(a.begin(), 3, b.begin(), 2, places.begin());
    EXPECT_EQ(places, (std::vector{3, 3}));
}
#endif

} // namespace
} // namespace test::merge_test
