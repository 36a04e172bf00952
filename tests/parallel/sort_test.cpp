#include "support/conformance.hpp"
#include "support/data.hpp"
#include "support/sorting.hpp"

#include <bit>
#include <limits>
#include <vector>

namespace test {
namespace {

WEFT_SUITE(sort);

TYPED_TEST(sort, matches_serial_at_every_edge_and_width) {
    for (const std::size_t n : edge_sizes()) {
        expect_serial_sort<TypeParam>(random_bits<i8>(n, n));
        expect_serial_sort<TypeParam>(random_bits<u16>(n, n), weft::descending);
        expect_serial_sort<TypeParam>(random_bits<u32>(n, n));
        expect_serial_sort<TypeParam>(random_bits<i64>(n, n));
    }
}

TYPED_TEST(sort, puts_nans_last_in_input_order) {
    const float nan = std::numeric_limits<float>::quiet_NaN(),
                inf = std::numeric_limits<float>::infinity();
    weft::allocation<TypeParam, float> keys{1, -nan, -inf, nan};
    weft::parallel<TypeParam>::sort(keys);
    EXPECT_TRUE(same(weft::to_vector(keys), {-inf, 1, -nan, nan}));

    // Random bits hold NaNs of every sign and payload, and subnormals.
    for (const std::size_t n : {std::size_t{20}, std::size_t{5000}, many}) {
        expect_serial_sort<TypeParam>(random_bits<float>(n, n));
        expect_serial_sort<TypeParam>(random_bits<double>(n, n), weft::descending);
    }
    expect_serial_sort<TypeParam>(std::vector<float>(1000, nan));
}

TYPED_TEST(sort, keeps_subnormal_numbers_apart) {
    std::vector<float> keys;
    for (const u32 bits : random_bits<u32>(131'101, 2))
        keys.push_back(std::bit_cast<float>(bits % 2 == 0 ? bits & 0x8000003eu : bits));
    for (const std::size_t n : {keys.size(), std::size_t{6001}, std::size_t{501}}) { // three sorts
        keys.resize(n);
        expect_serial_sort<TypeParam>(keys);
    }
}

TYPED_TEST(sort, finds_a_digit_that_varies_in_one_key_only) {
    std::vector<u32> keys = random_below<u32>((1 << 22) + 5, 1 << 12, 1);
    expect_serial_sort<TypeParam>(keys);
    keys[1'234'567] = 0x80000000;
    expect_serial_sort<TypeParam>(keys);
    expect_serial_sort<TypeParam>(std::vector<u32>(keys.size(), 42));
}

TYPED_TEST(sort, resizes_the_callers_temporaries) {
    const std::vector<u32> in = random_bits<u32>(many, 1);
    weft::allocation<TypeParam, u32> keys(in), temp;
    weft::allocation<TypeParam, u8> scratch;
    weft::parallel<TypeParam>::sort(keys, temp, scratch);
    EXPECT_TRUE(same(weft::to_vector(keys), permuted(in, sorted_positions(in))));
    EXPECT_EQ(temp.size(), many);
    EXPECT_FALSE(scratch.empty());
    EXPECT_TRUE(throws<weft::invalid_argument>(
        "overlaps", [&] { weft::parallel<TypeParam>::sort(keys.subspan(1), keys, scratch); }));
}

TYPED_TEST(sort, works_after_an_allocation_has_failed) {
    EXPECT_TRUE(throws<weft::out_of_memory>(
        "1125899906842624 bytes", [] { weft::allocation<TypeParam, u8>(std::size_t{1} << 50); }));
    weft::allocation<TypeParam, u32> keys{2, 1};
    weft::parallel<TypeParam>::sort(keys);
    EXPECT_EQ(weft::to_vector(keys), (std::vector<u32>{1, 2}));
}

} // namespace
} // namespace test
