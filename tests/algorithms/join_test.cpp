// inner_join, against a map of each key's rows.
#include "support/conformance.hpp"
#include "support/data.hpp"

#include <weft/algorithms/inner_join.hpp>

#include <cmath>
#include <map>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

namespace test::join_test {
namespace {

WEFT_SUITE(joins);

template <class Key, class System, class Index>
void expect_pairs(const std::vector<Key>& a, const std::vector<Key>& b,
                  const weft::row_pairs<System, Index>& found) {
    std::map<Key, std::vector<Index>, weft::detail::key_order<weft::ascending_t>> rows_of;
    for (std::size_t j = 0; j != b.size(); ++j)
        rows_of[b[j]].push_back(static_cast<Index>(j));
    std::vector<Index> left, right;
    for (std::size_t i = 0; i != a.size(); ++i) {
        const std::vector<Index>& rows = rows_of[a[i]];
        left.insert(left.end(), rows.size(), static_cast<Index>(i));
        right.insert(right.end(), rows.begin(), rows.end());
    }
    EXPECT_TRUE(weft::to_vector(found.left) == left) << a.size() << " with " << b.size();
    EXPECT_TRUE(weft::to_vector(found.right) == right) << a.size() << " with " << b.size();
}

TYPED_TEST(joins, pairs_are_in_order) {
    using System = TypeParam;
    const auto check = [](const std::vector<float>& a, std::vector<float> b) {
        const weft::result<System> count(b.size());
        b.push_back(1); // past the count
        const weft::allocation<System, float> in_a(a), in_b(b);
        b.pop_back();
        expect_pairs(a, b,
                     weft::inner_join<System, u32>(in_a.begin(), a.size(), in_b.begin(),
                                                   {in_b.size(), count}));
    };
    check({}, {1});
    check({1}, {});
    check({1, 3}, {2, 4});
    check({NAN, 0.0F, 1, 5, -0.0F}, {1, -0.0F, -NAN, 1, NAN, 0.0F});
    check(random_below<float>(9'000, 5'000, 1), random_below<float>(3'001, 4'000, 2));
    check(random_below<float>(40, 3, 3), random_below<float>(4'000, 2, 4));

    // One key has most rows, and most other rows have no partner.
    std::vector<float> skewed = random_below<float>(1 << 17, 1 << 20, 5);
    for (float& key : skewed)
        key = std::floor(1e6F / (key + 1));
    check(skewed, random_below<float>(4'000, 8'000, 6));
}

TYPED_TEST(joins, too_many_pairs_are_an_error) {
    using System = TypeParam;
    if (weft::parallel<System>::capabilities().global_memory_bytes >> 39 != 0)
        GTEST_SKIP() << "this machine has room for the pairs";
    const weft::allocation<System, float> zeros(1 << 20, 0.0F);
    const auto first = zeros.begin();
    EXPECT_TRUE(throws<weft::out_of_memory>("inner_join: there are 68719476736 pairs", [&] {
        weft::inner_join<System, u32>(first, 1 << 16, first, zeros.size());
    }));
    EXPECT_TRUE(throws<weft::invalid_argument>("inner_join: the second input has room", [&] {
        weft::inner_join<System, u32>(first, 1, first + 1, zeros.size());
    }));
}

TYPED_TEST(joins, zipped_keys_of_two_types_meet_by_value) {
    using System = TypeParam;
    const weft::allocation<System, i16> signs(std::vector<i16>{-1, 7, 7});
    const weft::allocation<System, u16> sizes(std::vector<u16>{7, 65'535, 7});
    const weft::allocation<System, i32> parts(std::vector<i32>{1, 1, 2});
    const auto [left, right] =
        weft::inner_join<System>(weft::zip_iterator(signs.begin(), parts.begin()), 3,
                                 weft::zip_iterator(sizes.begin(), parts.begin()), 3);
    EXPECT_EQ(weft::to_vector(left), (std::vector<std::size_t>{1, 2}));
    EXPECT_EQ(weft::to_vector(right), (std::vector<std::size_t>{0, 2}));
}

#if !WEFT_HAS_CUDA && !WEFT_HAS_VULKAN
TEST(joins_on_the_host, take_strings) {
    const std::vector<std::string> a{"cow", "ant", "bee"}, b{"bee", "cow", "bee"};
    expect_pairs(a, b, weft::inner_join<weft::cpu>(a.begin(), 3, b.begin(), 3));
    const std::vector<std::string_view> views(a.begin(), a.end());
    expect_pairs(a, b, weft::inner_join<weft::cpu>(views.begin(), 3, b.begin(), 3));
}
#endif

} // namespace
} // namespace test::join_test
