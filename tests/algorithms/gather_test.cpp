// sequence, gather, scatter and adjacent_difference.
#include "support/conformance.hpp"
#include "support/data.hpp"

#include <weft/algorithms/adjacent_difference.hpp>
#include <weft/algorithms/gather.hpp>
#include <weft/algorithms/scatter.hpp>
#include <weft/algorithms/sequence.hpp>

#include <algorithm>
#include <climits>
#include <numeric>
#include <random>
#include <string>
#include <tuple>
#include <type_traits>
#include <vector>

namespace test::gather_test {
namespace {

WEFT_SUITE(elementwise);

const std::vector<std::size_t> sizes{0, 1, 2, 7, 8, 9, 257, 4097, many};

TYPED_TEST(elementwise, sequence_counts_in_the_type_of_its_output) {
    for (const std::size_t n : sizes) {
        fenced<TypeParam, u8> bytes(n);
        fenced<TypeParam, i64> wide(n);
        fenced<TypeParam, float> reals(n);
        weft::sequence<TypeParam>(bytes.begin(), n);
        weft::sequence<TypeParam>(wide.begin(), n, 10u, -INT_MAX);
        weft::sequence<TypeParam>(reals.begin(), n, -1, 0.5F);

        std::vector<u8> wrapped(n);
        std::vector<i64> falling(n);
        std::vector<float> halves(n);
        for (std::size_t i = 0; i < n; ++i) {
            wrapped[i] = static_cast<u8>(i);
            falling[i] = 10 - static_cast<i64>(i) * INT_MAX;
            halves[i] = static_cast<float>(i) / 2 - 1;
        }
        EXPECT_TRUE(bytes.holds(wrapped));
        EXPECT_TRUE(wide.holds(falling));
        EXPECT_TRUE(reals.holds(halves));
    }
}

TYPED_TEST(elementwise, sequence_refuses_to_pass_a_signed_type_or_the_output) {
    weft::allocation<TypeParam, i8> out(200);
    const auto count = [&](std::size_t n, int start, int step) {
        return [=, &out] { weft::sequence<TypeParam>(out.begin(), n, start, step); };
    };
    count(200, 71, -1)();
    EXPECT_EQ(out.get(199), -128);
    EXPECT_TRUE(throws<weft::invalid_argument>("do not fit", count(200, 70, -1)));
    EXPECT_TRUE(throws<weft::invalid_argument>("do not fit", count(2, 128, -1)));
    EXPECT_TRUE(throws<weft::invalid_argument>("sequence: the output has", count(201, 0, 0)));
}

TYPED_TEST(elementwise, sequence_is_exact_between_integers_and_floating_numbers) {
    weft::allocation<TypeParam, i32> whole(4);
    weft::sequence<TypeParam>(whole.begin(), 2, 100'000'001, 1.0F);
    EXPECT_EQ(whole.get(1), 100'000'002);
    EXPECT_TRUE(throws<weft::invalid_argument>(
        "do not fit", [&] { weft::sequence<TypeParam>(whole.begin(), 4, 0, 1e9F); }));
    weft::allocation<TypeParam, float> reals(3);
    weft::sequence<TypeParam>(reals.begin(), 3, 16'777'217, -16'777'216);
    EXPECT_EQ(weft::to_vector(reals), (std::vector<float>{16'777'216, 1, -16'777'215}));
}

TYPED_TEST(elementwise, scatter_keeps_one_of_the_strings_for_a_place) {
    if constexpr (weft::host_system<TypeParam>) {
        std::vector<std::string> words, kept(1);
        words.reserve(20'000);
        for (std::size_t i = 0; i < 20'000; ++i)
            words.emplace_back(i / 10, 'x');
        weft::scatter<TypeParam>(words.begin(), words.size(), weft::constant_iterator(0),
                                 kept.begin());
        EXPECT_NE(std::ranges::find(words, kept[0]), words.end());
    } else {
        GTEST_SKIP() << "only the host takes strings";
    }
}

TYPED_TEST(elementwise, gather_and_scatter_undo_each_other) {
    for (const std::size_t n : sizes) {
        std::vector<i32> order(n);
        std::iota(order.begin(), order.end(), 0);
        std::shuffle(order.begin(), order.end(), std::mt19937(n));
        const auto numbers = random_bits<u16>(n, 1);
        const auto structs = random_bits<blob<6>>(n, 2);
        fenced<TypeParam, i32> map(order);
        fenced<TypeParam, u16> a(numbers), picked_a(n), back_a(n);
        fenced<TypeParam, blob<6>> b(structs), picked_b(n), back_b(n);
        const weft::zip_iterator picked(picked_a.begin(), picked_b.begin());

        weft::gather<TypeParam>(map.begin(), n, weft::zip_iterator(a.begin(), b.begin()), picked);
        std::vector<u16> expected(n);
        std::ranges::transform(order, expected.begin(), [&](i32 k) { return numbers[k]; });
        EXPECT_TRUE(picked_a.holds(expected));

        weft::scatter<TypeParam>(picked, n, map.begin(),
                                 weft::zip_iterator(back_a.begin(), back_b.begin()));
        EXPECT_TRUE(back_a.holds(numbers));
        EXPECT_TRUE(back_b.holds(structs));
    }
}

TYPED_TEST(elementwise, gather_takes_a_count_and_may_replace_its_map) {
    const weft::allocation<TypeParam, i64> source{10, 11, 12};
    weft::allocation<TypeParam, i64> map{2, 2, 0, -1};
    const weft::result<TypeParam> three(3);
    weft::gather<TypeParam>(map.begin(), {4, three}, source.begin(), map.begin());
    EXPECT_EQ(weft::to_vector(map), (std::vector<i64>{12, 12, 10, -1}));

    const weft::result<TypeParam> none(0);
    const auto empty = source.subspan(0, 0).begin();
    EXPECT_NO_THROW(weft::gather<TypeParam>(map.begin(), {4, none}, empty, map.begin()));
    EXPECT_THROW(weft::gather<TypeParam>(map.begin(), {4, three}, empty, map.begin()),
                 weft::invalid_argument);
}

TYPED_TEST(elementwise, gather_and_scatter_take_near_and_far_positions) {
    constexpr auto n = static_cast<i64>(many);
    std::vector<i64> numbers(many), order(many);
    std::iota(numbers.begin(), numbers.end(), 0);
    for (const i64 step : {1, 7919}) {
        std::ranges::transform(numbers, order.begin(), [&](i64 i) { return i * step % n; });
        weft::allocation<TypeParam, i64> source(numbers), map(order), back(many);
        weft::gather<TypeParam>(map.begin(), many, source.begin(), map.begin());
        EXPECT_TRUE(same(weft::to_vector(map), order));
        weft::scatter<TypeParam>(map.begin(), many, map.begin(), back.begin());
        EXPECT_TRUE(same(weft::to_vector(back), numbers));
    }
}

TYPED_TEST(elementwise, gather_and_scatter_stay_within_their_memory) {
    using error = weft::invalid_argument;
    const auto wait = weft::parallel<TypeParam>::synchronize;
    weft::allocation<TypeParam, i64> map(20, 0), other(20, 7), whole(30, 7);
    const auto few = whole.subspan(10, 10).begin();
    const auto gather = [&] { weft::gather<TypeParam>(map.begin(), 20, few, other.begin()); };
    for (const i64 stray : {i64{-1}, i64{10}, i64{1} << 32}) {
        map.set(13, stray);
        EXPECT_TRUE(throws<error>("outside the source", [&] { gather(), wait(); }));
        EXPECT_TRUE(throws<error>("outside the output", [&] {
            weft::scatter<TypeParam>(map.begin(), 20, map.begin(), few);
            wait();
        }));
        whole.set(10, 7);
        EXPECT_EQ(weft::to_vector(whole), std::vector<i64>(30, 7));
    }
    EXPECT_TRUE(throws<weft::invalid_argument>(
        "gather: an output overlaps", [&] { weft::gather<TypeParam>(map.begin(), 10, few, few); }));
    EXPECT_TRUE(throws<weft::invalid_argument>("scatter: an output overlaps", [&] {
        weft::scatter<TypeParam>(few, 10, map.begin(), few);
    }));

    // Within one array, the source reaches up to the output.
    const auto shift = [&](i64 position) {
        map.set(0, position);
        weft::gather<TypeParam>(map.begin(), 5, few, few + 5);
        wait();
    };
    shift(4);
    EXPECT_TRUE(throws<error>("overlaps the output", [&] { shift(5); }));

    EXPECT_TRUE(throws<weft::invalid_argument>("no element 30", [&] { whole.get(30); }));
    EXPECT_TRUE(throws<weft::invalid_argument>("no element 30", [&] { whole.set(30, 0); }));
}

TYPED_TEST(elementwise, adjacent_difference_is_the_standard_one_also_in_place) {
    for (const std::size_t n : sizes) {
        const std::vector<u32> host = random_bits<u32>(n, n);
        std::vector<u32> expected(n);
        std::adjacent_difference(host.begin(), host.end(), expected.begin());
        fenced<TypeParam, u32> in(host), out(n), part(n);
        const weft::result<TypeParam> half(n / 2);

        weft::adjacent_difference<TypeParam>(in.begin(), n, out.begin());
        EXPECT_TRUE(out.holds(expected));
        weft::adjacent_difference<TypeParam>(in.begin(), {n, half}, part.begin());
        weft::adjacent_difference<TypeParam>(in.begin(), n, in.begin());
        EXPECT_TRUE(in.holds(expected));
        expected.resize(n / 2);
        EXPECT_TRUE(part.holds(expected));
    }
}

/// It does not commute, and is not lanewise.
struct later_and_earlier {
    template <class Row>
    WEFT_HD auto operator()(const Row& later, const Row& earlier) const {
        return weft::tuple_of(std::get<0>(later), std::get<1>(earlier));
    }
};

TYPED_TEST(elementwise, adjacent_difference_takes_rows_and_an_operator) {
    weft::allocation<TypeParam, i32> a{1, 2, 3}, b{4, 5, 6};
    const weft::zip_iterator rows(a.begin(), b.begin());
    weft::adjacent_difference<TypeParam>(rows, 3, rows, later_and_earlier{});
    EXPECT_EQ(weft::to_vector(a), (std::vector<i32>{1, 2, 3}));
    EXPECT_EQ(weft::to_vector(b), (std::vector<i32>{4, 4, 5}));
    EXPECT_TRUE(throws<weft::invalid_argument>("adjacent_difference: an output overlaps", [&] {
        weft::adjacent_difference<TypeParam>(rows, 2, rows + 1, later_and_earlier{});
    }));
}

} // namespace
} // namespace test::gather_test
