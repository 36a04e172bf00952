#include "support/conformance.hpp"
#include "support/data.hpp"
#include "support/functors.hpp"
#include "support/serial.hpp"

#include <algorithm>
#include <functional>
#include <limits>
#include <vector>

namespace test {
namespace {

WEFT_SUITE(reduce_by_key);
WEFT_SUITE(run_length_encode);

/// Every key its own run; short runs; runs that span tiles.
constexpr u64 run_lengths[] = {1, 8, 40'000};

template <class System, class Key, class Value, class Op>
void expect_serial_runs(const std::vector<Key>& keys, const std::vector<Value>& values, Op op) {
    const auto [expected_keys, expected_values] = serial::reduce_by_key(keys, values, op);
    fenced<System, Key> in_keys(keys), out_keys(expected_keys.size());
    fenced<System, Value> in_values(values), out_values(expected_keys.size());
    EXPECT_EQ(weft::parallel<System>::reduce_by_key(in_keys.begin(), in_keys.end(),
                                                    in_values.begin(), out_keys.begin(),
                                                    out_values.begin(), op),
              expected_keys.size());
    EXPECT_TRUE(out_keys.holds(expected_keys));
    EXPECT_TRUE(out_values.holds(expected_values));
}

template <class System, class Length, class Key>
void expect_serial_lengths(const std::vector<Key>& keys) {
    const auto [expected_keys, expected_lengths] =
        serial::reduce_by_key(keys, std::vector<Length>(keys.size(), 1), std::plus<>{});
    fenced<System, Key> in(keys), out_keys(expected_keys.size());
    fenced<System, Length> out_lengths(expected_keys.size());
    EXPECT_EQ(weft::parallel<System>::run_length_encode(in.begin(), keys.size(), out_keys.begin(),
                                                        out_lengths.begin()),
              expected_keys.size());
    EXPECT_TRUE(out_keys.holds(expected_keys));
    EXPECT_TRUE(out_lengths.holds(expected_lengths));
}

TYPED_TEST(reduce_by_key, matches_serial_at_every_edge_and_width) {
    for (const std::size_t n : edge_sizes())
        for (const u64 length : run_lengths) {
            expect_serial_runs<TypeParam>(random_runs<u32>(n, length, n), random_bits<u32>(n, n),
                                          std::plus<>{});
            expect_serial_runs<TypeParam>(random_runs<u8>(n, length, n),
                                          random_below<double>(n, 1000, n), std::plus<>{});
            expect_serial_runs<TypeParam>(random_runs<float>(n, length, n), random_bits<i16>(n, n),
                                          std::plus<>{});
        }
}

TYPED_TEST(reduce_by_key, matches_serial_beyond_the_cache) {
    expect_serial_runs<TypeParam>(random_runs<u32>(3'000'001, 2, 1), random_bits<u32>(3'000'001, 2),
                                  std::plus<>{});
}

TYPED_TEST(reduce_by_key, keeps_operands_in_order) {
    for (const std::size_t n : edge_sizes())
        for (const u64 length : run_lengths)
            expect_serial_runs<TypeParam>(random_runs<u32>(n, length, n), compose<u32>::maps(n, n),
                                          compose<u32>{});
}

TYPED_TEST(reduce_by_key, shows_the_operator_only_neighbours) {
    weft::allocation<TypeParam, u32> complaints{0}, out_keys;
    weft::allocation<TypeParam, u64> out_values;
    for (const std::size_t n : edge_sizes()) {
        const weft::allocation<TypeParam, u32> keys(random_runs<u32>(n, 8, n));
        const weft::allocation<TypeParam, u64> values(unit_intervals(n));
        const std::size_t runs = weft::parallel<TypeParam>::reduce_by_key(
            keys, values, out_keys, out_values, join_intervals<TypeParam>{complaints});
        if (n > 0) {
            EXPECT_EQ(weft::to_vector(out_values)[runs - 1] & 0xffffffff, n + 1);
        }
    }
    EXPECT_EQ(weft::to_vector(complaints)[0], 0u);
}

TYPED_TEST(reduce_by_key, resizes_its_outputs_and_widens_into_them) {
    const weft::allocation<TypeParam, u32> keys(300, 9);
    const weft::allocation<TypeParam, u8> values(300, 1);
    weft::allocation<TypeParam, u32> out_keys, out_values(1000);
    weft::allocation<TypeParam, u8> scratch;
    EXPECT_EQ(weft::parallel<TypeParam>::reduce_by_key(keys, values.view(), out_keys, out_values,
                                                       scratch, std::plus<>{}),
              1u);
    ASSERT_EQ(out_keys.size(), 300u);
    ASSERT_EQ(out_values.size(), 300u);
    EXPECT_EQ(weft::to_vector(out_keys.subspan(0, 1))[0], 9u);
    EXPECT_EQ(weft::to_vector(out_values.subspan(0, 1))[0], 300u);
}

TYPED_TEST(reduce_by_key, refuses_bad_arguments_and_changes_nothing) {
    using par = weft::parallel<TypeParam>;
    weft::allocation<TypeParam, u32> keys{1, 1, 2}, values{5, 6}, out_keys{7}, out_values{8};
    const std::plus<> add;
    EXPECT_TRUE(throws<weft::invalid_argument>("keys has 3 elements but values has 2", [&] {
        par::reduce_by_key(keys, values, out_keys, out_values, add);
    }));
    EXPECT_TRUE(throws<weft::invalid_argument>(
        "overlaps", [&] { par::reduce_by_key(keys, keys, keys, out_values, add); }));
    EXPECT_TRUE(throws<weft::invalid_argument>("before the start", [&] {
        par::reduce_by_key(keys.end(), keys.begin(), values.begin(), out_keys.begin(),
                           out_values.begin(), add);
    }));
    EXPECT_EQ(weft::to_vector(out_keys), std::vector<u32>{7});
    EXPECT_EQ(weft::to_vector(out_values), std::vector<u32>{8});
}

TYPED_TEST(run_length_encode, matches_serial_at_every_edge_and_width) {
    for (const std::size_t n : edge_sizes())
        for (const u64 length : run_lengths) {
            expect_serial_lengths<TypeParam, u32>(random_runs<u32>(n, length, n));
            expect_serial_lengths<TypeParam, i64>(random_runs<u16>(n, length, n));
            // Random runs of this average stay within 16 bits.
            expect_serial_lengths<TypeParam, u16>(
                random_runs<double>(n, std::min<u64>(length, 4000), n));
        }
}

TYPED_TEST(run_length_encode, compares_with_equality_and_reports_the_first_key) {
    const double nan = std::numeric_limits<double>::quiet_NaN();
    weft::allocation<TypeParam, double> keys{nan, 4, 4, -0.0, +0.0}, out_keys(3);
    weft::allocation<TypeParam, u16> lengths(3);
    weft::allocation<TypeParam, u8> scratch;
    EXPECT_EQ(weft::parallel<TypeParam>::run_length_encode(keys.begin(), 5, out_keys.begin(),
                                                           lengths.begin(), scratch),
              3u);
    EXPECT_TRUE(same(weft::to_vector(out_keys), {nan, 4, -0.0}));
    EXPECT_EQ(weft::to_vector(lengths), (std::vector<u16>{1, 2, 2}));

    const double kinds[] = {nan, -0.0, +0.0, +0.0, 1};
    std::vector<double> mixed;
    for (const u32 kind : random_below<u32>(many, 5, 3))
        mixed.push_back(kinds[kind]);
    expect_serial_lengths<TypeParam, u16>(mixed);
}

} // namespace
} // namespace test
