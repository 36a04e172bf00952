#include "support/conformance.hpp"
#include "support/data.hpp"

#include <weft/algorithms/nth_value.hpp>
#include <weft/algorithms/top_k.hpp>

#include <gtest/gtest.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <limits>
#include <numeric>
#include <string>
#include <tuple>
#include <vector>

namespace test::selection_test {

/// Orders rows by their second field alone, so that rows which differ can tie.
struct by_second_field {
    template <class Row>
    WEFT_HD auto operator()(const Row& a, const Row& b) const {
        return std::get<1>(a) < std::get<1>(b) + slack;
    }

    unsigned slack = 0; ///< With any, it is no order.
};

namespace {

WEFT_SUITE(selection);

constexpr float not_a_number = std::numeric_limits<float>::quiet_NaN();

/// The positions from `first` up to `last`, with the largest value first and NaNs last.
std::vector<u32> largest_first(const std::vector<float>& values, std::size_t first,
                               std::size_t last) {
    std::vector<u32> order(last - first);
    std::iota(order.begin(), order.end(), static_cast<u32>(first));
    std::stable_sort(order.begin(), order.end(), [at = values.data()](u32 a, u32 b) {
        return !std::isnan(at[a]) && (std::isnan(at[b]) || at[a] > at[b]);
    });
    return order;
}

template <class T>
std::vector<T> at_positions(const std::vector<T>& values, const std::vector<u32>& positions) {
    std::vector<T> found;
    found.reserve(positions.size());
    for (const u32 position : positions)
        found.push_back(values[position]);
    return found;
}

/// Any bits, with many NaNs; zeros of both signs and a few ones; rising; and a short period.
std::vector<float> floats_to_select(std::size_t n, int shape) {
    std::vector<float> values(n);
    const std::vector<u32> bits = random_bits<u32>(n, n);
    for (std::size_t i = 0; i < n; ++i) {
        const float sign = bits[i] % 2 == 0 ? 1.0F : -1.0F;
        const float shapes[] = {std::bit_cast<float>(bits[i] | 0x70000000u),
                                bits[i] % 997 == 0 ? 1.0F : sign * 0.0F, static_cast<float>(i),
                                static_cast<float>(i % 10)};
        values[i] = shapes[shape];
    }
    return values;
}

TYPED_TEST(selection, matches_a_stable_sort) {
    const std::pair<std::size_t, int> cases[] = {{1, 0},      {129, 0},    {6144, 1},   {6145, 2},
                                                 {40'960, 3}, {40'001, 1}, {200'003, 0}};
    for (const auto& [n, shape] : cases) {
        const std::vector<float> values = floats_to_select(n, shape);
        const std::vector<u32> order = largest_first(values, 0, n);
        fenced<TypeParam, float> in(values);
        for (const std::size_t wanted : {std::size_t{1}, std::size_t{2048}, n / 2 + 1, n}) {
            const std::size_t k = std::min(wanted, n);
            SCOPED_TRACE(testing::Message() << k << " of " << n);
            const std::vector<u32> top(order.begin(),
                                       order.begin() + static_cast<std::ptrdiff_t>(k));
            fenced<TypeParam, float> out(k);
            fenced<TypeParam, u32> positions(k);
            weft::top_k<TypeParam>(in.begin(), n, k, out.begin(), positions.begin());
            EXPECT_TRUE(positions.holds(top));
            EXPECT_TRUE(out.holds(at_positions(values, top)));
            EXPECT_TRUE(
                same<float>({weft::nth_value<TypeParam>(in.begin(), n, k - 1, weft::descending)},
                            {values[top.back()]}));
        }
        EXPECT_TRUE(in.holds(values));
    }
}

TYPED_TEST(selection, takes_rows_a_comparison_and_a_count) {
    const std::size_t n = 20'000;
    const std::vector<u8> fields = random_below<u8>(n + 5, 50, 1);
    std::vector<u64> order(n);
    std::iota(order.begin(), order.end(), 0);
    std::stable_sort(order.begin(), order.end(),
                     [&](u64 a, u64 b) { return fields[a] < fields[b]; });
    fenced<TypeParam, u8> in(fields);
    const weft::result<TypeParam> count(n);
    const weft::zip_iterator rows(weft::counting_iterator<u64>(0), in.begin());
    EXPECT_EQ(weft::nth_value<TypeParam>(rows, {n + 5, count}, 7777, by_second_field{}),
              std::tuple(order[7777], fields[order[7777]]));
    try { // It may give any row or an error, but must end.
        weft::nth_value<TypeParam>(rows, n, 7777, by_second_field{1});
    } catch (const weft::invalid_argument& failure) {
        EXPECT_STREQ(failure.what(), "nth_value: the comparison is not a strict weak order");
    }

    if constexpr (std::same_as<TypeParam, weft::cpu>) {
        std::vector<std::string> words, top(3000);
        for (const u64 position : order)
            words.push_back(std::to_string(position));
        weft::top_k<TypeParam>(words.begin(), n, top.size(), top.begin(),
                               weft::make_discard_iterator());
        std::sort(words.rbegin(), words.rend());
        EXPECT_TRUE(std::equal(top.begin(), top.end(), words.begin()));
    }
}

/// Checks `segmented_top_k`, and that it leaves the places of a short segment alone.
template <class System>
void check_segments(const std::vector<float>& values, const std::vector<u32>& offsets,
                    std::size_t k) {
    SCOPED_TRACE(testing::Message() << "top " << k << " of " << offsets.size() - 1 << " segments");
    const std::size_t segments = offsets.size() - 1;
    std::vector<float> top(segments * k, -7.0F);
    std::vector<u32> origins(segments * k, 7);
    fenced<System, float> in(values), out(top);
    fenced<System, u32> cuts(offsets), positions(origins);
    for (std::size_t s = 0; s < segments; ++s) {
        const std::vector<u32> order = largest_first(values, offsets[s], offsets[s + 1]);
        for (std::size_t rank = 0; rank < std::min(k, order.size()); ++rank) {
            origins[s * k + rank] = order[rank];
            top[s * k + rank] = values[order[rank]];
        }
    }
    weft::segmented_top_k<System>(in.begin(), cuts.begin(), segments, k, out.begin(),
                                  positions.begin());
    EXPECT_TRUE(out.holds(top));
    EXPECT_TRUE(positions.holds(origins));
}

TYPED_TEST(selection, takes_the_top_of_each_segment) {
    check_segments<TypeParam>({1, 5, 4}, {0, 2, 2, 3}, 1);
    check_segments<TypeParam>({1}, {1, 1}, 2);
    const std::vector<u32> offsets{3, 5, 5, 6, 9, 13, 30'000, 30'000, 30'100};
    for (const int shape : {0, 1, 2})
        check_segments<TypeParam>(floats_to_select(30'101, shape), offsets, 3);
    check_segments<TypeParam>(floats_to_select(30'101, 3), offsets, 500);

    fenced<TypeParam, float> in({1, 5, 4}), out(2);
    fenced<TypeParam, u32> cuts({0, 2, 3, 1}), positions(4);
    const auto refuses = [&](const std::string& text, std::size_t segments, std::size_t k,
                             auto to) {
        return throws<weft::invalid_argument>("segmented_top_k: " + text, [&] {
            weft::segmented_top_k<TypeParam>(in.begin(), cuts.begin(), segments, k, to,
                                             positions.begin());
        });
    };
    EXPECT_TRUE(refuses("the output has room", 2, 2, out.begin()));
    EXPECT_TRUE(refuses("the output has room", 2, SIZE_MAX / 2 + 2, out.begin()));
    EXPECT_TRUE(refuses("an output overlaps", 2, 1, in.begin()));
    EXPECT_TRUE(refuses("offsets[2] is 3", 3, 1, out.begin()));
}

TYPED_TEST(selection, puts_nans_last_and_refuses_bad_arguments) {
    using weft::invalid_argument;
    fenced<TypeParam, float> in({not_a_number, 3, 5}), out(2);
    fenced<TypeParam, u32> positions(2);
    const auto top = [&](weft::size_on<TypeParam> n, std::size_t k, auto to) {
        return [=, &in, &positions] {
            weft::top_k<TypeParam>(in.begin(), n, k, to, positions.begin());
        };
    };
    top(0, 0, out.begin())();
    top(3, 2, out.begin())();
    const weft::result<TypeParam> one(1);
    EXPECT_TRUE(throws<invalid_argument>("top_k: k is 4", top(3, 4, out.begin())));
    EXPECT_TRUE(throws<invalid_argument>("top_k: k is 2", top({3, one}, 2, out.begin())));
    EXPECT_TRUE(throws<invalid_argument>("top_k: the input has room", top(4, 2, out.begin())));
    EXPECT_TRUE(throws<invalid_argument>("top_k: the output has room", top(3, 3, out.begin())));
    EXPECT_TRUE(throws<invalid_argument>("top_k: an output overlaps", top(3, 2, in.begin())));
    EXPECT_TRUE(throws<invalid_argument>("nth_value: k is 3", [&] {
        weft::nth_value<TypeParam>(in.begin(), 3, 3, weft::descending);
    }));
    EXPECT_TRUE(out.holds({5, 3}));
    EXPECT_TRUE(positions.holds({2, 1}));
}

} // namespace
} // namespace test::selection_test
