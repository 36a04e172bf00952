#include "support/conformance.hpp"
#include "support/data.hpp"
#include "support/functors.hpp"
#include "support/rounding.hpp"
#include "support/serial.hpp"

#include <functional>
#include <vector>

namespace test {
namespace {

WEFT_SUITE(scan);

template <class System, class T, class Op>
void expect_serial_scans(const std::vector<T>& in, Op op, std::size_t margin = 33) {
    using par = weft::parallel<System>;
    fenced<System, T> input(in, margin), inclusive(in.size(), margin), exclusive(in.size(), margin);
    par::inclusive_scan(input.begin(), in.size(), inclusive.begin(), op);
    par::exclusive_scan(input.begin(), in.size(), exclusive.begin(), T{7}, op);
    EXPECT_TRUE(inclusive.holds(serial::inclusive_scan<T>(in, op)));
    EXPECT_TRUE(exclusive.holds(serial::exclusive_scan(in, T{7}, op)));
    EXPECT_TRUE(input.holds(in));
}

TYPED_TEST(scan, matches_serial_at_every_edge_and_width) {
    for (const std::size_t n : edge_sizes()) {
        expect_serial_scans<TypeParam>(random_bits<u8>(n, n), std::plus<>{});
        expect_serial_scans<TypeParam>(random_bits<i16>(n, n), weft::maximum{});
        expect_serial_scans<TypeParam>(random_bits<u32>(n, n), std::plus<u32>{});
        expect_serial_scans<TypeParam>(random_below<double>(n, 1000, n), std::plus<>{});
    }
}

TYPED_TEST(scan, matches_serial_beyond_the_cache) {
    for (const std::size_t margin : {64u, 33u})
        expect_serial_scans<TypeParam>(random_bits<u32>(3'000'001, 1), std::plus<u32>{}, margin);
}

TYPED_TEST(scan, keeps_operands_in_order) {
    for (const std::size_t n : edge_sizes()) {
        expect_serial_scans<TypeParam>(compose<u32>::maps(n, n), compose<u32>{});
        expect_serial_scans<TypeParam>(compose<u64>::maps(n, n), compose<u64>{});
    }
}

TYPED_TEST(scan, shows_the_operator_only_neighbours) {
    weft::allocation<TypeParam, u32> complaints{0};
    for (const std::size_t n : edge_sizes()) {
        weft::allocation<TypeParam, u64> values(unit_intervals(n));
        weft::parallel<TypeParam>::inclusive_scan(values.begin(), n, values.begin(),
                                                  join_intervals<TypeParam>{complaints});
        if (n > 0) {
            EXPECT_EQ(weft::to_vector(values).back(), interval(1, n + 1));
        }
    }
    EXPECT_EQ(weft::to_vector(complaints)[0], 0u);
}

TYPED_TEST(scan, works_in_place) {
    using par = weft::parallel<TypeParam>;
    const auto in = compose<u32>::maps(many, 2);
    fenced<TypeParam, u32> a(in), b(in), c(in);
    par::inclusive_scan(a.begin(), many, a.begin(), std::plus<u32>{});
    par::exclusive_scan(b.begin(), many, b.begin(), 5u, std::plus<u32>{});
    par::exclusive_scan(c.begin(), many, c.begin(), 5u, compose<u32>{});
    EXPECT_TRUE(a.holds(serial::inclusive_scan<u32>(in, std::plus<>{})));
    EXPECT_TRUE(b.holds(serial::exclusive_scan(in, 5u, std::plus<>{})));
    EXPECT_TRUE(c.holds(serial::exclusive_scan(in, 5u, compose<u32>{})));
}

TYPED_TEST(scan, and_reduce_by_key_give_floats_the_same_bits_every_time) {
    // A real GPU needs enough tiles that they overtake each other.
    const bool is_real = weft::parallel<TypeParam>::capabilities().lane_width >= 32;
    const rounding_folds<TypeParam> folds(is_real ? 20'000'003 : 300'007);
    const std::vector<u32> first = folds.run();
    for (int run = 0; run < 5; ++run)
        EXPECT_TRUE(same(folds.run(), first));
}

TYPED_TEST(scan, accumulates_in_the_wider_of_input_and_output) {
    using par = weft::parallel<TypeParam>;
    const weft::allocation<TypeParam, u8> ones(300, 1);
    weft::allocation<TypeParam, u64> wide(300);
    par::inclusive_scan(ones.begin(), 300, wide.begin(), std::plus<>{});
    EXPECT_EQ(weft::to_vector(wide).back(), 300u);

    // In eight bits the maximum would be 255.
    const weft::allocation<TypeParam, u32> large{255, 256, 0, 0, 0, 0, 0, 0, 0, 0};
    weft::allocation<TypeParam, u8> narrow(10);
    par::inclusive_scan(large.begin(), 10, narrow.begin(), weft::maximum{});
    EXPECT_EQ(weft::to_vector(narrow), (std::vector<u8>{255, 0, 0, 0, 0, 0, 0, 0, 0, 0}));
}

TYPED_TEST(scan, is_not_narrowed_by_a_literal_init) {
    weft::allocation<TypeParam, i64> values{i64{1} << 40, 1};
    weft::parallel<TypeParam>::exclusive_scan(values.begin(), 2, values.begin(), 0, std::plus<>{});
    EXPECT_EQ(weft::to_vector(values), (std::vector<i64>{0, i64{1} << 40}));
}

} // namespace
} // namespace test
