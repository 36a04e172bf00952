#include "support/conformance.hpp"
#include "support/data.hpp"

#include <weft/algorithms/group_by.hpp>

#include <gtest/gtest.h>

#include <bit>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <functional>
#include <limits>
#include <map>
#include <numeric>
#include <string>
#include <tuple>
#include <vector>

namespace test::group_by_test {

/// Composes the maps `x * a + b`, which do not commute. `a` is 1 or -1, so floats are exact.
struct compose_maps {
    template <class Map>
    WEFT_HD auto operator()(const Map& f, const Map& g) const {
        const auto sign = weft::cast<u32>(weft::cast<i32>(std::get<0>(g)));
        return weft::tuple_of(std::get<0>(f) * std::get<0>(g),
                              std::get<1>(f) * sign + std::get<1>(g));
    }
};

struct falling_key {
    template <class U>
    WEFT_HD U operator()(const U& i) const {
        return ~(i / 3000u);
    }
};

namespace {

WEFT_SUITE(group_by);

/// Up to `groups` keys from all over their type, of which a few are frequent.
std::vector<u32> skewed_group_keys(std::size_t n, u32 groups) {
    std::vector<u32> keys = random_bits<u32>(n, n + groups);
    for (u32& key : keys)
        key = ((key >> 8) % groups >> (key % 2 * key % 8)) * 0x9e3779b9u;
    return keys;
}

TYPED_TEST(group_by, adds_integers_as_a_map_does) {
    const std::pair<std::size_t, u32> cases[] = {
        {0, 1}, {1, 1}, {1025, 4}, {9000, 1}, {70'001, 1000}, {30'000, 1700}, {140'001, 1 << 20}};
    for (const auto& [n, groups] : cases) {
        const std::vector<u32> keys = skewed_group_keys(n, groups);
        const std::vector<u32> values = random_bits<u32>(n, 2);
        std::map<u32, u32> sums;
        for (std::size_t i = 0; i < n; ++i)
            sums[keys[i]] += values[i];
        std::vector<u32> distinct, totals;
        for (const auto& [key, sum] : sums)
            distinct.push_back(key), totals.push_back(sum);

        fenced<TypeParam, u32> in(keys), out_keys(sums.size()), out(sums.size());
        fenced<TypeParam, u32> in_values(values);
        const auto run = [&](auto to) {
            return weft::group_by<TypeParam>(in.begin(), keys.size(), in_values.begin(), to,
                                             out.begin(), std::plus<>{});
        };
        EXPECT_EQ(run(out_keys.begin()), sums.size());
        EXPECT_TRUE(out_keys.holds(distinct));
        EXPECT_TRUE(out.holds(totals));
        if (n == 0) continue;
        EXPECT_TRUE(throws<weft::invalid_argument>("group_by: the output has room",
                                                   [&] { run(out_keys.begin() + 1); }));
        EXPECT_TRUE(throws<weft::invalid_argument>("group_by: an output overlaps",
                                                   [&] { run(in.begin()); }));
        EXPECT_TRUE(in.holds(keys));
    }
}

/// So many rows that a GPU sorts what its tables leave, and no longer the rows.
TYPED_TEST(group_by, takes_keys_that_lie_together) {
    const u32 groups = weft::host_system<TypeParam> ? 30 : 3000, n = groups * 3000;
    weft::allocation<TypeParam, u32> keys(n), out_keys(groups), out(groups);
    weft::allocation<TypeParam, u32> ones(n, 1);
    weft::parallel<TypeParam>::transform(weft::counting_iterator<u32>(0), n, keys.begin(),
                                         falling_key{});
    EXPECT_EQ(weft::group_by<TypeParam>(keys.begin(), n, ones.begin(), out_keys.begin(),
                                        out.begin(), std::plus<>{}),
              groups);
    std::vector<u32> distinct(groups);
    std::iota(distinct.begin(), distinct.end(), 0u - groups);
    EXPECT_TRUE(same(weft::to_vector(out_keys), distinct));
    EXPECT_TRUE(same(weft::to_vector(out), std::vector<u32>(groups, 3000)));
}

TYPED_TEST(group_by, adds_in_the_wider_type_of_the_output) {
    const std::size_t n = 20'000;
    const std::vector<i32> values = random_bits<i32>(n, 5);
    fenced<TypeParam, i32> in_values(values);
    for (const u32 groups : {7u, 9000u}) {
        const std::vector<u32> keys = skewed_group_keys(n, groups);
        std::map<u32, i64> sums;
        for (std::size_t i = 0; i < n; ++i)
            sums[keys[i]] += values[i];
        std::vector<i64> totals;
        totals.reserve(sums.size());
        for (const auto& [key, sum] : sums)
            totals.push_back(sum);
        fenced<TypeParam, u32> in(keys);
        fenced<TypeParam, i64> out(n);
        weft::group_by<TypeParam>(in.begin(), n, in_values.begin(), weft::make_discard_iterator(),
                                  out.begin(), std::plus<>{});
        EXPECT_TRUE(out.holds(totals));
    }
}

TYPED_TEST(group_by, folds_zipped_rows_in_input_order) {
    const std::size_t n = 20'001;
    for (const u32 groups : {3u, 200u, 20'000u}) {
        const std::vector<u32> wide = skewed_group_keys(n, groups);
        const std::vector<i8> narrow(wide.rbegin(), wide.rend());
        std::vector<i8> signs(n);
        std::vector<float> factors = random_below<float>(n, 2, 3);
        std::map<std::tuple<i8, u32>, std::tuple<float, u32>> folds;
        for (std::size_t i = 0; i < n - 1; ++i) {
            signs[i] = narrow[i] < 0 ? -1 : 1;
            const std::tuple map(factors[i] = 2 * factors[i] - 1, static_cast<u32>(i));
            const auto [at, is_new] = folds.emplace(std::tuple(signs[i], wide[i]), map);
            if (!is_new) at->second = compose_maps{}(at->second, map);
        }
        std::vector<i8> first_fields;
        std::vector<u32> terms;
        for (const auto& [key, fold] : folds)
            first_fields.push_back(std::get<0>(key)), terms.push_back(std::get<1>(fold));

        fenced<TypeParam, u32> in_wide(wide), out_wide(n), out_terms(n);
        fenced<TypeParam, float> in_factors(factors), out_factors(n);
        fenced<TypeParam, i8> in_signs(signs), out_signs(n);
        const weft::result<TypeParam> count(n - 1);
        EXPECT_EQ(weft::group_by<TypeParam>(
                      weft::zip_iterator(in_signs.begin(), in_wide.begin()), {n, count},
                      weft::zip_iterator(in_factors.begin(), weft::counting_iterator<u32>(0)),
                      weft::zip_iterator(out_signs.begin(), out_wide.begin()),
                      weft::zip_iterator(out_factors.begin(), out_terms.begin()), compose_maps{}),
                  folds.size());
        EXPECT_TRUE(out_signs.holds(first_fields));
        EXPECT_TRUE(out_terms.holds(terms));
    }
}

TYPED_TEST(group_by, joins_zeros_and_nans_and_repeats_its_sums) {
    const float nan = std::numeric_limits<float>::quiet_NaN(),
                pattern[] = {nan, 0.0F, -2.0F, -0.0F};
    const std::size_t n = 100'000;
    std::vector<float> keys{-nan, -0.0F}, values{0.0F, 0.0F};
    std::vector<double> sums(3);
    for (const u32 bits : random_bits<u32>(n - 2, 4)) {
        keys.push_back(pattern[bits % 4]);
        values.push_back(static_cast<float>(bits) * 1e-9F);
        sums[bits % 2 == 1 ? 1 : 2 - bits % 4] += values.back();
    }
    fenced<TypeParam, float> in(keys), in_values(values);
    weft::result<TypeParam> count;
    const auto check = [&](const auto& run) {
        fenced<TypeParam, float> out_keys(n), out(n), again(n);
        EXPECT_EQ(run(out_keys.begin(), out.begin()), 3u);
        EXPECT_TRUE(out_keys.holds({-2.0F, -0.0F, -nan}));
        const std::vector<float> found = weft::to_vector(out.view());
        for (std::size_t g = 0; g < 3; ++g)
            EXPECT_NEAR(found[g], sums[g], sums[g] * 1e-4);
        run(out_keys.begin(), again.begin());
        EXPECT_TRUE(again.holds(found));
    };
    check([&](auto to_keys, auto to) {
        return weft::group_by<TypeParam>(in.begin(), n, in_values.begin(), to_keys, to,
                                         std::plus<>{});
    });
    check([&](auto to_keys, auto to) {
        return weft::group_by<TypeParam>(in.begin(), n, in_values.begin(), to_keys, to,
                                         std::plus<>{}, count)
            .get();
    });

    if constexpr (std::same_as<TypeParam, weft::cpu>) {
        const std::vector<std::string> words{"b", "a", "b"}, letters{"x", "y", "z"};
        std::vector<std::string> distinct(2), joined(2);
        weft::group_by<TypeParam>(words.begin(), 3, letters.begin(), distinct.begin(),
                                  joined.begin(), std::plus<>{});
        EXPECT_EQ(distinct, (std::vector<std::string>{"a", "b"}));
        EXPECT_EQ(joined, (std::vector<std::string>{"y", "xz"}));
    }
}

#if !WEFT_HAS_CUDA && !WEFT_HAS_VULKAN
// A bare pointer has no end, so the call's own memory may begin within `n` elements of one.
TYPED_TEST(group_by, takes_outputs_that_its_temporaries_follow) {
    constexpr std::size_t groups = 1 << 15, n = 2 * groups, block = 8 * n;
    std::vector<float> keys(n);
    std::iota(keys.begin(), keys.begin() + groups, 0.0F);
    std::iota(keys.begin() + groups, keys.end(), 0.0F);
    fenced<TypeParam, float> in(keys);

    weft::allocation<TypeParam, float> memory(2 * (groups + block));
    float *const distinct = memory.data(), *const sums = distinct + groups + block;
    const weft::context<TypeParam> own(2);
    const auto current = own.make_current();
    for (float* const out : {sums, distinct})
        own.scratch_pool().give_back({out + groups, block * sizeof(float)});
    EXPECT_NO_THROW(
        weft::group_by<TypeParam>(in.begin(), n, in.begin(), distinct, sums, std::plus<>{}));
    own.scratch_pool().take(block * sizeof(float));
    own.scratch_pool().take(block * sizeof(float));

    EXPECT_EQ(distinct[groups - 1], groups - 1);
    EXPECT_EQ(sums[groups - 1], 2 * (groups - 1));
}
#endif

} // namespace
} // namespace test::group_by_test
