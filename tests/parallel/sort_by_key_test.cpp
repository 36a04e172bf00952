#include "support/conformance.hpp"
#include "support/data.hpp"
#include "support/hard_keys.hpp"
#include "support/sorting.hpp"

#include <algorithm>
#include <climits>
#include <vector>

namespace test {
namespace {

WEFT_SUITE(sort_by_key);

TYPED_TEST(sort_by_key, is_stable_at_every_edge) {
    for (const std::size_t n : edge_sizes()) {
        expect_serial_sort_by_key<TypeParam>(random_below<u32>(n, n / 3 + 1, n));
        expect_serial_sort_by_key<TypeParam>(random_bits<u64>(n, n));
    }
}

TYPED_TEST(sort_by_key, handles_skewed_keys) {
    constexpr std::size_t n = 1'100'003;
    const std::vector<u64> random = random_bits<u64>(n, 5);
    const auto expect_for = [&](auto key_of) {
        std::vector<u64> keys(n);
        for (std::size_t i = 0; i < n; ++i)
            keys[i] = key_of(i, random[i]);
        expect_serial_sort_by_key<TypeParam>(keys);
    };
    expect_for([](u64 i, u64) { return i; });
    expect_for([](u64 i, u64) { return n - i; });
    expect_for([](u64, u64 r) { return r % 3 * 0x5555555555555555; });
    expect_for([](u64, u64 r) { return r >> (r % 64); });
    expect_for([](u64, u64 r) { return r & 0xf00000f00000ff0f; });
    expect_for([](u64, u64 r) { return r % 10 == 0 ? r : 7; });
    // Buckets that one thread splits further: half of them skewed, and half all equal.
    expect_for([](u64, u64 r) { return r % 24 << 59 | (r % 2 == 0 ? r >> (20 + r % 43) : 0); });
}

TYPED_TEST(sort_by_key, is_stable_on_keys_that_crowd_one_bucket_or_bin) {
    const auto expect = [](const auto& keys) { expect_serial_sort_by_key<TypeParam>(keys); };
    for_each_hard_input<u32>(131'101, expect);
    for_each_hard_input<u64>(131'101, expect);
}

TYPED_TEST(sort_by_key, is_not_misled_by_keys_that_are_almost_in_order) {
    constexpr u32 n = 70'001;
    for (const u32 odd_one : {1u, 16'384u, n - 1}) {
        std::vector<u32> rising(n), falling(n);
        for (u32 i = 0; i < n; ++i) {
            rising[i] = i == odd_one ? 0 : 1 + i / 2;
            falling[i] = n - i + (i == odd_one ? 1 : 0); // a tie, which turning round would swap
        }
        expect_serial_sort_by_key<TypeParam>(rising);
        expect_serial_sort_by_key<TypeParam>(falling);
    }
}

TYPED_TEST(sort_by_key, ties_the_zeros_and_keeps_their_bits) {
    weft::allocation<TypeParam, float> keys{+0.0F, -0.0F, +0.0F};
    weft::allocation<TypeParam, u32> values{0, 1, 2};
    weft::parallel<TypeParam>::sort_by_key(keys, values);
    EXPECT_TRUE(same(weft::to_vector(keys), {+0.0F, -0.0F, +0.0F}));
    EXPECT_EQ(weft::to_vector(values), (std::vector<u32>{0, 1, 2}));

    std::vector<float> mixed = random_bits<float>(many, 6);
    for (std::size_t i = 0; i < many; i += 3)
        mixed[i] = mixed[i] < 0 ? -0.0F : +0.0F;
    expect_serial_sort_by_key<TypeParam>(mixed);
    expect_serial_sort_by_key<TypeParam>(mixed, weft::descending);
}

TYPED_TEST(sort_by_key, keeps_ties_in_order_when_descending) {
    weft::allocation<TypeParam, i32> keys{5, 5, INT_MIN, 7};
    weft::allocation<TypeParam, u32> values{0, 1, 2, 3}, temp_values;
    weft::allocation<TypeParam, i32> temp_keys;
    weft::allocation<TypeParam, u8> scratch;
    weft::parallel<TypeParam>::sort_by_key(keys, values, temp_keys, temp_values, scratch,
                                           weft::descending);
    EXPECT_EQ(weft::to_vector(values), (std::vector<u32>{3, 0, 1, 2}));
    expect_serial_sort_by_key<TypeParam>(random_below<i32>(many, 1000, 7), weft::descending);
}

TYPED_TEST(sort_by_key, moves_values_of_any_size) {
    for (const std::size_t n : {std::size_t{100}, std::size_t{7001}, many}) {
        const std::vector<u32> keys = random_below<u32>(n, 50'000, n);
        expect_serial_sort_by_key<TypeParam, blob<3>>(keys);
        expect_serial_sort_by_key<TypeParam, double>(keys);
        expect_serial_sort_by_key<TypeParam, blob<133>>(keys);
    }
}

TYPED_TEST(sort_by_key, looks_only_at_the_low_key_bits) {
    const std::vector<u32> in = random_bits<u32>(many, 8);
    for (const int bits : {0, 1, 7, 13, 31, 32}) {
        std::vector<u32> low(many);
        std::transform(in.begin(), in.end(), low.begin(),
                       [&](u64 key) { return key & ((u64{1} << bits) - 1); });
        const std::vector<u32> expected = permuted(in, sorted_positions(low));
        weft::allocation<TypeParam, u32> keys(in), values(in), temp_keys, temp_values;
        weft::allocation<TypeParam, u8> scratch;
        weft::parallel<TypeParam>::sort_by_key(keys, values, temp_keys, temp_values, scratch, bits);
        EXPECT_TRUE(same(weft::to_vector(keys), expected)) << bits << " bits";
        EXPECT_TRUE(same(weft::to_vector(values), expected)) << bits << " bits";
    }
}

TYPED_TEST(sort_by_key, refuses_bad_arguments_and_changes_nothing) {
    using par = weft::parallel<TypeParam>;
    using refused = weft::invalid_argument;
    weft::allocation<TypeParam, u32> keys{3, 1, 2}, values{4, 5, 6}, temp;
    weft::allocation<TypeParam, i32> signed_keys{3, 1, 2};
    weft::allocation<TypeParam, u8> scratch;
    EXPECT_TRUE(throws<refused>("keys has 3 elements but values has 2",
                                [&] { par::sort_by_key(keys, values.subspan(1)); }));
    EXPECT_TRUE(throws<refused>("num_key_bits is 33", [&] { par::sort_by_key(keys, values, 33); }));
    EXPECT_TRUE(throws<refused>("num_key_bits is -1", [&] { par::sort_by_key(keys, values, -1); }));
    EXPECT_TRUE(throws<refused>(
        "only unsigned", [&] { par::sort_by_key(signed_keys, values, 8, weft::descending); }));
    EXPECT_TRUE(throws<refused>("same allocation",
                                [&] { par::sort_by_key(keys, values, temp, temp, scratch); }));
    EXPECT_TRUE(throws<refused>("overlaps",
                                [&] { par::sort_by_key(keys, values, values, temp, scratch); }));
    EXPECT_EQ(weft::to_vector(keys), (std::vector<u32>{3, 1, 2}));
    EXPECT_EQ(weft::to_vector(values), (std::vector<u32>{4, 5, 6}));
}

} // namespace
} // namespace test
