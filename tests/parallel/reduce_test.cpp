#include "support/conformance.hpp"
#include "support/data.hpp"
#include "support/functors.hpp"

#include <bit>
#include <functional>
#include <limits>
#include <numeric>
#include <type_traits>
#include <vector>

namespace test {
namespace {

WEFT_SUITE(reduce);

template <class System, class T, class Op>
void expect_serial_fold(const std::vector<T>& in, T init, Op op) {
    fenced<System, T> input(in);
    EXPECT_EQ(weft::parallel<System>::reduce(input.begin(), in.size(), init, op),
              std::accumulate(in.begin(), in.end(), init, op))
        << in.size() << " elements";
}

TYPED_TEST(reduce, matches_serial_at_every_edge_and_width) {
    for (const std::size_t n : edge_sizes()) {
        expect_serial_fold<TypeParam>(random_bits<u8>(n, n), u8{3}, std::bit_xor<u8>{});
        expect_serial_fold<TypeParam>(random_bits<i16>(n, n), i16{20000}, weft::minimum{});
        expect_serial_fold<TypeParam>(random_bits<u64>(n, n), u64{3}, std::plus<>{});
        expect_serial_fold<TypeParam>(random_below<float>(n, 1 << 20, n), 0.5F, weft::maximum{});
    }
}

TYPED_TEST(reduce, takes_the_other_standard_operators) {
    std::vector<u32> odd = random_bits<u32>(many, 5), single_bits = odd;
    for (u32& x : odd)
        x |= 0x80000001u;
    for (u32& x : single_bits)
        x = 1u << x % 20;
    expect_serial_fold<TypeParam>(odd, 3u, std::multiplies<>{});
    expect_serial_fold<TypeParam>(odd, ~1u, std::bit_and<>{});
    expect_serial_fold<TypeParam>(single_bits, 1u << 30, std::bit_or<>{});
}

TYPED_TEST(reduce, minimum_passes_over_nans) {
    for (const std::size_t place : {0u, 2u, 64u, 98u}) {
        std::vector<float> in(100, 1);
        in[place] = std::numeric_limits<float>::quiet_NaN();
        in[place + 1] = -5;
        const weft::allocation<TypeParam, float> values(in);
        EXPECT_EQ(weft::parallel<TypeParam>::reduce(values.begin(), 100, 9.0F, weft::minimum{}),
                  -5);
    }
}

TYPED_TEST(reduce, keeps_operands_in_order) {
    for (const std::size_t n : edge_sizes()) {
        expect_serial_fold<TypeParam>(compose<u32>::maps(n, n), 0x30005u, compose<u32>{});
        expect_serial_fold<TypeParam>(compose<u64>::maps(n, n), u64{0x300000005}, compose<u64>{});
    }
}

TYPED_TEST(reduce, shows_the_operator_only_neighbours) {
    weft::allocation<TypeParam, u32> complaints{0};
    for (const std::size_t n : edge_sizes()) {
        const weft::allocation<TypeParam, u64> values(unit_intervals(n + 1));
        EXPECT_EQ(weft::parallel<TypeParam>::reduce(values.begin() + 1, n, interval(1, 2),
                                                    join_intervals<TypeParam>{complaints}),
                  interval(1, n + 2));
    }
    EXPECT_EQ(weft::to_vector(complaints)[0], 0u);
}

TYPED_TEST(reduce, widens_through_init_but_is_not_narrowed_by_it) {
    using par = weft::parallel<TypeParam>;
    const weft::allocation<TypeParam, u8> bytes(1000, 200);
    EXPECT_EQ(par::reduce(bytes.begin(), 1000, u64{0}, std::plus<>{}), 200'000u);
    const weft::allocation<TypeParam, u64> large(100, u64{1} << 40);
    EXPECT_EQ(par::reduce(large.begin(), 100, 0, std::plus<>{}), u64{100} << 40);
    const weft::allocation<TypeParam, float> halves(101, 0.5F);
    EXPECT_EQ(par::reduce(halves.begin(), 101, 0, std::plus<>{}), 50.5F);
}

TYPED_TEST(reduce, refuses_an_init_that_would_wrap_around) {
    using par = weft::parallel<TypeParam>;
    using error = weft::invalid_argument;
    weft::allocation<TypeParam, u32> values{3, 9}, out{7, 7};
    const auto first = values.begin();
    const weft::maximum<> larger;
    EXPECT_TRUE(throws<error>("reduce: init is -1, but the call folds in unsigned int",
                              [&] { par::reduce(first, 2, -1, larger); }));
    EXPECT_TRUE(throws<error>("is -1", [&] { par::reduce(first, 2, -1, larger, out.begin()); }));
    const auto scan = [&](auto init) {
        return [&, init] { par::exclusive_scan(first, 2, out.begin(), init, std::plus<>{}); };
    };
    EXPECT_TRUE(throws<error>("init is inf", scan(std::numeric_limits<double>::infinity())));
    EXPECT_TRUE(throws<error>("init is 0.5", scan(0.5)));
    EXPECT_TRUE(throws<error>("init is 4294967296", [&] {
        par::exclusive_scan(first, 2, out.begin(), u64{1} << 32, larger);
    }));
    EXPECT_EQ(weft::to_vector(out), (std::vector<u32>{7, 7}));

    EXPECT_EQ(par::reduce(first, 2, 0, larger), 9u);
    EXPECT_EQ(par::reduce(first, 2, -2, std::plus<>{}), 10u);
    EXPECT_EQ(par::reduce(first, 2, ~0, std::bit_and<>{}), 1u);
}

TYPED_TEST(reduce, sum_has_the_element_type) {
    using par = weft::parallel<TypeParam>;
    const weft::allocation<TypeParam, u8> bytes(300, 1);
    weft::allocation<TypeParam, u8> scratch;
    static_assert(std::is_same_v<decltype(par::sum(bytes.begin(), 0)), u8>);
    EXPECT_EQ(par::sum(bytes.begin(), 300), 44);
    EXPECT_EQ(par::sum(bytes.begin(), 300, scratch), 44);
    EXPECT_EQ(par::sum(bytes.begin(), 0), 0);
}

struct own_plus {
    using is_lanewise = void;

    template <class U>
    WEFT_HD U operator()(const U& a, const U& b) const {
        return a + b;
    }
};

TYPED_TEST(reduce, a_fold_of_floats_has_the_same_bits_every_time) {
    std::vector<float> in = random_below<float>(1'000'000, 1 << 24, 4);
    for (float& x : in)
        x = x / 3 - 2e6F;
    const weft::allocation<TypeParam, float> values(in);
    const double exact = std::accumulate(in.begin(), in.end(), 0.0);
    const auto expect_steady = [&](auto add) {
        const auto fold = [&] {
            return weft::parallel<TypeParam>::reduce(values.begin(), in.size(), 0.0F, add);
        };
        const float first = fold();
        EXPECT_NEAR(first, exact, exact * 1e-5);
        for (int run = 0; run < 20; ++run)
            EXPECT_EQ(std::bit_cast<u32>(fold()), std::bit_cast<u32>(first));
    };
    expect_steady(std::plus<>{});
    expect_steady(own_plus{});
}

} // namespace
} // namespace test
