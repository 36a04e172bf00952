#include "support/conformance.hpp"
#include "support/data.hpp"
#include "support/functors.hpp"

#include <functional>
#include <iterator>
#include <tuple>
#include <vector>

namespace test {
namespace {

WEFT_SUITE(iterators);

struct over_ten {
    using is_lanewise = void;

    template <class U>
    WEFT_HD auto operator()(const U& x) const {
        return x / 10u;
    }
};

struct product {
    using is_lanewise = void;

    template <class Pair>
    WEFT_HD auto operator()(const Pair& pair) const {
        return std::get<0>(pair) * std::get<1>(pair);
    }
};

struct split {
    using is_lanewise = void;

    template <class U>
    WEFT_HD auto operator()(const U& x) const {
        return std::make_tuple(x / 256u, x % 256u);
    }
};

struct second_is_odd {
    using is_lanewise = void;

    template <class Pair>
    WEFT_HD auto operator()(const Pair& pair) const {
        return is_odd{}(std::get<1>(pair));
    }
};

/// Uses its argument as a variable.
struct sum_is_large {
    using is_lanewise = void;

    template <class Pair>
    WEFT_HD auto operator()(Pair pair) const {
        auto& [a, b] = pair;
        a += b;
        return a > 5u;
    }
};

/// The first of the pairs with the largest first part.
struct arg_max {
    using is_lanewise = void;

    template <class Pair>
    WEFT_HD Pair operator()(const Pair& a, const Pair& b) const {
        return weft::select(std::get<0>(a) < std::get<0>(b), b, a);
    }
};

static_assert(std::contiguous_iterator<weft::pointer<weft::cpu, int>::iterator>);
static_assert(std::random_access_iterator<weft::counting_iterator<int>>);
static_assert(std::random_access_iterator<weft::constant_iterator<int>>);
static_assert(std::random_access_iterator<weft::transform_iterator<u32*, over_ten>>);

TYPED_TEST(iterators, counting_constant_and_transform_feed_a_reduction) {
    using par = weft::parallel<TypeParam>;
    const auto from_one = weft::make_counting_iterator<u64>(1);
    const auto doubled = weft::make_transform_iterator(
        weft::make_zip_iterator(from_one, weft::make_constant_iterator<u8>(2)), product{});
    EXPECT_EQ(par::sum(doubled, many), many * (many + 1));
    EXPECT_EQ(par::sum(doubled + 10, 2), 2 * (11 + 12));
    EXPECT_EQ(weft::counting_iterator(12) - weft::counting_iterator(-3), 15);
}

TYPED_TEST(iterators, feed_scans_and_runs) {
    using par = weft::parallel<TypeParam>;
    weft::allocation<TypeParam, u32> out(many);
    par::exclusive_scan(weft::constant_iterator(3u), many, out.begin(), 1, std::plus<>{});
    EXPECT_EQ(weft::to_vector(out).back(), 3 * (many - 1) + 1);

    const weft::transform_iterator tens(weft::counting_iterator(0u), over_ten{});
    EXPECT_EQ(par::reduce_by_key(tens, tens + 100'000, weft::constant_iterator(2u),
                                 weft::make_discard_iterator(), out.begin(), std::plus<>{}),
              10'000u);
    EXPECT_EQ(weft::to_vector(out.subspan(0, 10'000)), std::vector<u32>(10'000, 20));
}

TYPED_TEST(iterators, a_zip_is_written_and_compacted_as_one) {
    using par = weft::parallel<TypeParam>;
    constexpr u32 n = 40'001;
    weft::allocation<TypeParam, u64> high(n);
    weft::allocation<TypeParam, u8> low(n);
    const weft::zip_iterator halves(high.begin(), low.begin());
    par::transform(weft::counting_iterator(0u), n, halves, split{});

    std::vector<u64> expected;
    for (u32 i = 1; i < n; i += 2)
        expected.push_back(i / 256);
    fenced<TypeParam, u64> kept(expected.size());
    EXPECT_EQ(par::copy_if(halves, n,
                           weft::zip_iterator(kept.begin(), weft::make_discard_iterator()),
                           second_is_odd{}),
              n / 2);
    EXPECT_TRUE(kept.holds(expected));
}

TYPED_TEST(iterators, only_for_each_lets_a_functor_write_through_a_zip) {
    using par = weft::parallel<TypeParam>;
    weft::allocation<TypeParam, u32> a(101, 1), b(101, 10), out(101);
    const weft::zip_iterator pairs(a.begin(), b.begin());
    par::transform(pairs, 101, out.begin(), sum_is_large{});
    EXPECT_EQ(par::reduce(weft::transform_iterator(pairs, sum_is_large{}), 101, 0u, std::plus<>{}),
              101u);
    EXPECT_EQ(par::copy_if(pairs, 101, weft::zip_iterator(out.begin(), weft::discard_iterator{}),
                           sum_is_large{}),
              101u);
    EXPECT_EQ(weft::to_vector(a), std::vector<u32>(101, 1));
    EXPECT_EQ(weft::to_vector(out), std::vector<u32>(101, 1));
}

TYPED_TEST(iterators, a_zip_is_reduced_as_a_tuple) {
    std::vector<u32> in = random_below<u32>(many, 1000, 1);
    in[200'000] = in[250'000] = 5000;
    const weft::allocation<TypeParam, u32> values(in);
    const weft::zip_iterator numbered(values.begin(), weft::counting_iterator<u64>(0));
    EXPECT_EQ(weft::parallel<TypeParam>::reduce(numbered, many, std::tuple<u32, u64>{}, arg_max{}),
              (std::tuple<u32, u64>{5000, 200'000}));
}

TYPED_TEST(iterators, discard_counts_without_writing) {
    EXPECT_EQ(weft::parallel<TypeParam>::copy_if(weft::counting_iterator(0), many,
                                                 weft::discard_iterator{}, is_odd{}),
              many / 2);
}

} // namespace
} // namespace test
