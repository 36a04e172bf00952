// The plain and the segmented sorts, against the standard library.
#include "support/conformance.hpp"
#include "support/data.hpp"
#include "support/segments.hpp"
#include "support/sorting.hpp"

#include <weft/algorithms/segmented_sort.hpp>
#include <weft/algorithms/stable_sort.hpp>

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <functional>
#include <limits>
#include <memory>
#include <numeric>
#include <stdexcept>
#include <string>
#include <tuple>
#include <vector>

namespace sorts_test {

using namespace test;

WEFT_SUITE(sorts);

/// The low byte shows the order of ties. Keys that span more than 2^31 have no order, but cycles.
struct by_bits {
    template <class U>
    WEFT_HD auto operator()(const U& a, const U& b) const {
        return weft::cast<i32>((a | 0xffu) - (b | 0xffu)) < 0;
    }
};

/// Keys that `by_bits` puts into so many classes.
inline std::vector<u32> random_keys(std::size_t n, u64 classes) {
    return random_below<u32>(n, classes << 8, n);
}

/// The positions below `n`, with those of each segment in sorted order.
inline std::vector<std::size_t>
order_by(std::size_t n, const std::vector<u32>& offsets,
         const std::function<bool(std::size_t, std::size_t)>& precedes) {
    std::vector<std::size_t> order(n);
    std::iota(order.begin(), order.end(), std::size_t{0});
    for (std::size_t s = 0; s + 1 < offsets.size(); ++s)
        std::stable_sort(order.data() + offsets[s], order.data() + offsets[s + 1],
                         [&](std::size_t a, std::size_t b) { return precedes(a, b); });
    return order;
}

template <class Key, class Less>
std::vector<std::size_t> order_in(const std::vector<Key>& keys, const std::vector<u32>& offsets,
                                  const Less& less) {
    return order_by(keys.size(), offsets,
                    [&](std::size_t a, std::size_t b) { return less(keys[a], keys[b]); });
}

template <class Key, class Less>
std::vector<std::size_t> order_of(const std::vector<Key>& keys, const Less& less) {
    return order_in(keys, {0, static_cast<u32>(keys.size())}, less);
}

template <class System>
void expect_sorted(const std::vector<u32>& keys) {
    fenced<System, u32> data(keys);
    weft::stable_sort<System>(data.begin(), keys.size(), by_bits{});
    EXPECT_TRUE(data.holds(permuted(keys, order_of(keys, by_bits{})))) << keys.size() << " keys";
}

TYPED_TEST(sorts, by_a_comparison_at_the_edges_of_tiles) {
    for (const std::size_t n :
         {0, 1, 2, 3, 5, 21, 22, 43, 257, 2688, 2689, 5376, 5377, 10'753, 21'504, 21'505, 90'001})
        expect_sorted<TypeParam>(random_keys(n, 4000));
}

TYPED_TEST(sorts, skewed_and_ordered_keys) {
    expect_sorted<TypeParam>(random_keys(40'000, 1));
    expect_sorted<TypeParam>(random_keys(40'000, 3));
    std::vector<u32> keys = random_keys(40'000, 1 << 23);
    for (u32& key : keys)
        key >>= key % 24;
    expect_sorted<TypeParam>(keys);
    for (u32 i = 0; i < keys.size(); ++i)
        keys[i] = 37 * i;
    expect_sorted<TypeParam>(keys);
    std::reverse(keys.begin(), keys.end());
    expect_sorted<TypeParam>(keys);
}

TYPED_TEST(sorts, a_count_on_the_device_limits_the_sort) {
    const std::vector<u32> keys = random_keys(50'000, 256);
    for (const u32 count : {0u, 7u, 12'000u, 50'000u}) {
        fenced<TypeParam, u32> data(keys);
        const weft::result<TypeParam> slot(count);
        weft::stable_sort<TypeParam>(data.begin(), {keys.size(), slot}, by_bits{});
        EXPECT_TRUE(data.holds(permuted(keys, order_in(keys, {0, count}, by_bits{}))));
    }
}

TYPED_TEST(sorts, a_comparison_that_is_no_order_stays_within_the_elements) {
    const std::size_t n = 40'000;
    std::vector<u32> keys = random_bits<u32>(n, 3);
    fenced<TypeParam, u32> data(keys);
    weft::stable_sort<TypeParam>(data.begin(), n, by_bits{});
    const std::vector<u32> found = weft::to_vector(data.view());
    EXPECT_TRUE(data.holds(found));
    std::sort(keys.begin(), keys.end());
    EXPECT_TRUE(
        std::ranges::all_of(found, [&](u32 x) { return std::ranges::binary_search(keys, x); }));
}

TYPED_TEST(sorts, zipped_keys_compare_field_by_field_with_nans_last) {
    const float nan = std::numeric_limits<float>::quiet_NaN();
    const std::vector<float> majors{nan, 0.0F, 2, -0.0F, -nan, 0.0F, 2};
    const std::vector<i32> minors{1, -4, 5, 3, 2, -4, 6};
    const std::vector<u32> values{0, 1, 2, 3, 4, 5, 6};
    const std::vector<std::size_t> order{6, 2, 3, 1, 5, 4, 0};
    fenced<TypeParam, float> a(majors);
    fenced<TypeParam, i32> b(minors);
    fenced<TypeParam, u32> c(values);
    weft::stable_sort_by_key<TypeParam>(weft::zip_iterator(a.begin(), b.begin()), 7, c.begin(),
                                        std::greater{});
    EXPECT_TRUE(a.holds(permuted(majors, order)));
    EXPECT_TRUE(b.holds(permuted(minors, order)));
    EXPECT_TRUE(c.holds(permuted(values, order)));
}

TYPED_TEST(sorts, wide_values_move_with_their_keys) {
    const std::size_t n = 20'000;
    const std::vector<u32> keys = random_keys(n, 256);
    const std::vector<blob<21>> values = random_bits<blob<21>>(n, 5);
    const std::vector<std::size_t> order = order_of(keys, by_bits{});
    fenced<TypeParam, u32> key_data(keys);
    fenced<TypeParam, blob<21>> value_data(values);
    weft::stable_sort_by_key<TypeParam>(key_data.begin(), n, value_data.begin(), by_bits{});
    EXPECT_TRUE(key_data.holds(permuted(keys, order)));
    EXPECT_TRUE(value_data.holds(permuted(values, order)));
}

/// Three elements lie before the first segment, and two after the last.
template <class System>
void expect_sorted_segments(const std::vector<std::size_t>& lengths) {
    const std::vector<u32> offsets = offsets_of<u32>(lengths, 3);
    weft::allocation<System, u32> cuts(offsets);
    const std::vector<u32> keys = random_keys(offsets.back() + 2, 256);
    fenced<System, u32> data(keys);
    weft::segmented_sort<System>(data.begin(), cuts.begin(), lengths.size(), by_bits{});
    EXPECT_TRUE(data.holds(permuted(keys, order_in(keys, offsets, by_bits{}))));
}

TYPED_TEST(sorts, segments_of_every_shape) {
    for (const segment_shape& shape : segment_shapes(40'000)) {
        SCOPED_TRACE(shape.name);
        expect_sorted_segments<TypeParam>(shape.lengths);
    }
    for (const std::size_t length : {2, 21, 22, 42, 43, 1075, 2150, 2151, 2688, 5377}) {
        SCOPED_TRACE(length);
        expect_sorted_segments<TypeParam>(std::vector<std::size_t>(24'000 / length, length));
    }
    expect_sorted_segments<TypeParam>({9000, 1, 30'000, 13'000, 0, 5, 26'000});
}

TYPED_TEST(sorts, segments_by_key_with_a_count_on_the_device) {
    const std::vector<u32> offsets = offsets_of<u32>({5, 0, 20'000, 300, 9000, 8});
    weft::allocation<TypeParam, u32> cuts(offsets);
    const std::vector<u32> keys = random_keys(offsets.back(), 100),
                           values = random_bits<u32>(keys.size(), 8);
    const std::vector<std::size_t> order =
        order_in(keys, {offsets.begin(), offsets.end() - 1}, by_bits{});
    fenced<TypeParam, u32> key_data(keys), value_data(values);
    const weft::result<TypeParam> count(5);
    weft::segmented_sort_by_key<TypeParam>(key_data.begin(), cuts.begin(), {6, count},
                                           value_data.begin(), by_bits{});
    EXPECT_TRUE(key_data.holds(permuted(keys, order)));
    EXPECT_TRUE(value_data.holds(permuted(values, order)));
}

TYPED_TEST(sorts, only_the_segments_change) {
    weft::allocation<TypeParam, u32> data(std::vector<u32>{9, 8, 7, 6, 5}),
        cuts(std::vector<u32>{2, 4});
    weft::segmented_sort<TypeParam>(data.begin(), cuts.begin(), 1);
    EXPECT_EQ(weft::to_vector(data), (std::vector<u32>{9, 8, 6, 7, 5}));
}

TYPED_TEST(sorts, long_segments_take_a_radix_sort) {
    const std::vector<u32> offsets = offsets_of<u32>({50, 20'001, 20'000, 60, 30'000});
    weft::allocation<TypeParam, u32> cuts(offsets);
    const std::vector<u32> keys = random_bits<u32>(offsets.back(), 10);
    fenced<TypeParam, u32> data(keys);
    const weft::detail::whole_input<TypeParam> segments{cuts.begin(), 5, 0, 30'000, keys.size()};
    weft::detail::sort_each_segment(data.begin(), weft::detail::no_values{}, segments,
                                    weft::detail::order_for<u32>(weft::ascending), 20'000);
    EXPECT_TRUE(data.holds(permuted(keys, order_in(keys, offsets, std::less{}))));
}

TYPED_TEST(sorts, bad_arguments_change_nothing) {
    using weft::invalid_argument;
    const std::vector<u32> keys{4, 3, 2, 1};
    weft::allocation<TypeParam, u32> data(keys), cuts(std::vector<u32>{0, 3, 2, 5});
    const auto first = data.begin();
    const auto segments = [&](auto offsets, std::size_t count) {
        return [=] { weft::segmented_sort<TypeParam>(first, offsets, count, by_bits{}); };
    };
    EXPECT_TRUE(
        throws<invalid_argument>("segmented_sort: offsets[1] is 3", segments(cuts.begin(), 2)));
    EXPECT_TRUE(throws<invalid_argument>("segmented_sort: the key column has room for 4",
                                         segments(cuts.begin() + 2, 1)));
    EXPECT_TRUE(throws<invalid_argument>("offsets has room for 4", segments(cuts.begin(), 4)));
    EXPECT_TRUE(throws<invalid_argument>("segmented_sort: an output overlaps", [&] {
        weft::segmented_sort<TypeParam>(cuts.begin(), cuts.begin(), 1, by_bits{});
    }));
    EXPECT_TRUE(throws<invalid_argument>("stable_sort: the key column has room for 4", [&] {
        weft::stable_sort<TypeParam>(first, 5, by_bits{});
    }));
    EXPECT_TRUE(throws<invalid_argument>("stable_sort_by_key: an output overlaps", [&] {
        weft::stable_sort_by_key<TypeParam>(first, 3, first + 1, by_bits{});
    }));
    EXPECT_EQ(weft::to_vector(data), keys);
}

TYPED_TEST(sorts, the_host_moves_strings_and_keeps_them_if_the_comparison_throws) {
    if constexpr (weft::host_system<TypeParam>) {
        std::vector<std::string> words;
        std::vector<std::unique_ptr<u32>> owned;
        for (const u32 number : random_below<u32>(3000, 500, 9)) {
            words.push_back(std::to_string(number) + " is too long for a small string");
            owned.push_back(std::make_unique<u32>(static_cast<u32>(owned.size())));
        }
        const std::vector<std::string> before = words;
        std::atomic<int> left = 9000;
        const auto sort = [&] {
            weft::stable_sort_by_key<TypeParam>(words.begin(), words.size(), owned.begin(),
                                                [&](const std::string& a, const std::string& b) {
                                                    if (--left == 0) throw std::range_error("late");
                                                    return a < b;
                                                });
        };
        EXPECT_TRUE(throws<std::range_error>("late", sort));
        EXPECT_EQ(words, before);
        sort();
        const std::vector<std::size_t> order = order_of(before, std::less{});
        EXPECT_EQ(words, permuted(before, order));
        EXPECT_TRUE(std::ranges::equal(owned, order, {}, [](const auto& own) { return *own; }));
    }
}

} // namespace sorts_test
