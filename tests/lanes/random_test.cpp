#include "support/conformance.hpp"
#include "support/data.hpp"
#include "support/lanes.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <limits>
#include <numbers>
#include <type_traits>
#include <vector>

namespace test {

/// The four words for each row of a seed, a counter and a stream.
template <class System>
struct philox_rows {
    using is_lanewise = void;
    weft::pointer<System, const u64> rows;
    weft::pointer<System, u32> out;

    template <class U>
    WEFT_HD void operator()(U i) const {
        const U row = i % 3u * 3u;
        const auto [a, b, c, d] = weft::random_words(
            weft::load(rows, row), weft::load(rows, row + 1u), weft::load(rows, row + 2u));
        weft::store(out, 4u * i, a);
        weft::store(out, 4u * i + 1u, b);
        weft::store(out, 4u * i + 2u, c);
        weft::store(out, 4u * i + 3u, d);
    }
};

/// The bits of each kind of number, folded. Some lanes are idle while the normal one is drawn.
template <class Real, class Word>
struct draws_of_each_kind {
    using is_lanewise = void;
    u64 seed;

    template <class U>
    WEFT_HD auto operator()(U counter) const {
        weft::lane<Real, U> normal = 0;
        weft::if_(counter % 8u != 0u, [&] { normal = weft::random_normal<Real>(seed, counter); });
        return weft::random_bits<Word>(counter, -1) ^
               weft::bit_cast<Word>(weft::random_uniform<Real>(seed, counter, 5)) ^
               weft::bit_cast<Word>(normal);
    }
};

namespace {

WEFT_SUITE(random_numbers);

TYPED_TEST(random_numbers, philox_gives_the_known_answers_of_random123) {
    const weft::allocation<TypeParam, u64> rows{0,
                                                0,
                                                0,
                                                UINT64_MAX,
                                                UINT64_MAX,
                                                UINT64_MAX,
                                                0x299f31d0a4093822,
                                                0x85a308d3243f6a88,
                                                0x0370734413198a2e};
    const std::vector<u32> answers{0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8,
                                   0x408f276d, 0x41c83b0e, 0xa20bc7c6, 0x6d5451fd,
                                   0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1};
    constexpr u32 n = 999;
    std::vector<u32> expected;
    while (expected.size() < std::size_t{4} * n)
        expected.insert(expected.end(), answers.begin(), answers.end());
    fenced<TypeParam, u32> out(expected.size());
    weft::parallel<TypeParam>::for_each(n, philox_rows<TypeParam>{rows, out.view()});
    EXPECT_TRUE(out.holds(expected));
}

TYPED_TEST(random_numbers, have_the_bits_that_the_host_gives) {
    expect_as_scalars<TypeParam, u32>(draws_of_each_kind<float, u32>{0x0123456789abcdef});
    if (weft::parallel<TypeParam>::capabilities().double_precision)
        expect_as_scalars<TypeParam, u64>(draws_of_each_kind<double, u64>{7});
}

TEST(random_scalars, come_from_the_first_words) {
    EXPECT_EQ(weft::random_bits(0, 0), 0x6627e8d5u);
    EXPECT_EQ(weft::random_bits<u64>(-1, -1, -1), 0x41c83b0e408f276du);
    EXPECT_EQ(weft::random_uniform(0, 0), 0x6627e8p-24F);
    EXPECT_EQ(weft::random_uniform<double>(0, 0), 0xe169c58d6627e8p-56);
    EXPECT_EQ(weft::random_normal(0, 0), weft::normal_from(0x6627e8d5u, 0xe169c58du));
    EXPECT_EQ(weft::random_normal<double>(0, 0),
              weft::normal_from(u64{0xe169c58d6627e8d5}, u64{0x9b00dbd8bc57ac4c}));
}

TEST(random_scalars, uniform_numbers_include_0_and_not_1) {
    EXPECT_EQ(weft::uniform_from(u32{0}), 0);
    EXPECT_EQ(weft::uniform_from(u64{0}), 0);
    EXPECT_EQ(weft::uniform_from(UINT32_MAX), std::nextafter(1.0F, 0.0F));
    EXPECT_EQ(weft::uniform_from(UINT64_MAX), std::nextafter(1.0, 0.0));
}

/// The root magnifies an error in the logarithm where the radius is small.
template <class Word>
void expect_box_muller(long double tolerance) {
    constexpr int bits = std::numeric_limits<Word>::digits;
    std::vector<Word> words = integer_operands<Word>();
    for (const Word word : integer_operands<Word>())
        words.push_back(~word);
    for (const Word word : test::random_bits<Word>(200, 3))
        words.push_back(word);
    const auto fraction = [](Word word) { return std::ldexp((word | 1u) * 1.0L, -bits); };
    for (const Word u : words)
        for (const Word v : words) {
            const long double radius = std::sqrt(-2 * std::log(fraction(u)));
            const long double exact = (v % 2 == 0 ? radius : -radius) *
                                      std::sin(fraction(v) * std::numbers::pi_v<long double> / 2);
            ASSERT_LE(std::abs(weft::normal_from(u, v) - exact),
                      tolerance * std::max(radius, 1 / radius))
                << u << " and " << v;
        }
}

TEST(random_scalars, normal_numbers_follow_the_box_muller_transform) {
    expect_box_muller<u32>(2e-7L);
    expect_box_muller<u64>(2e-16L);
}

/// Kolmogorov and Smirnov's statistic exceeds 1.95 for one seed in a thousand.
TEST(random_scalars, follow_their_distributions) {
    const auto distance = [](auto probability_of_draw) {
        std::vector<double> sample(50'000);
        for (std::size_t i = 0; i < sample.size(); ++i)
            sample[i] = probability_of_draw(i);
        std::ranges::sort(sample);
        const auto n = static_cast<double>(sample.size());
        double furthest = 0;
        for (std::size_t i = 0; i < sample.size(); ++i)
            furthest = std::max(furthest, std::abs(sample[i] - static_cast<double>(i) / n));
        return furthest * std::sqrt(n);
    };
    const auto below = [](double x) { return std::erfc(-x / std::numbers::sqrt2) / 2; };
    EXPECT_LT(distance([](u64 i) { return weft::random_uniform(1, i); }), 1.95);
    EXPECT_LT(distance([](u64 i) { return weft::random_uniform<double>(i, 1); }), 1.95);
    EXPECT_LT(distance([&](u64 i) { return below(weft::random_normal(2, i)); }), 1.95);
    EXPECT_LT(distance([&](u64 i) { return below(weft::random_normal<double>(2, 0, i)); }), 1.95);
}

} // namespace
} // namespace test
