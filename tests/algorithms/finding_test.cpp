// count_if, find_if, is_sorted and the extreme elements.
#include "support/conformance.hpp"
#include "support/data.hpp"
#include "support/functors.hpp"
#include "support/serial.hpp"

#include <weft/algorithms/count_if.hpp>
#include <weft/algorithms/find_if.hpp>
#include <weft/algorithms/is_sorted.hpp>
#include <weft/algorithms/min_element.hpp>

#include <algorithm>
#include <cstddef>
#include <functional>
#include <iterator>
#include <limits>
#include <numeric>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

namespace test::finding_test {

using positions = std::pair<std::size_t, std::size_t>;

template <class T, class It>
std::size_t position(const std::vector<T>& values, It it) {
    return static_cast<std::size_t>(it - values.begin());
}

template <class T, class Less = std::less<>>
positions extremes_of(const std::vector<T>& values, Less less = {}) {
    return {position(values, std::min_element(values.begin(), values.end(), less)),
            position(values, std::max_element(values.begin(), values.end(), less))};
}

template <class T>
struct point {
    T x, y;
};

struct by_height {
    template <class T>
    WEFT_HD auto operator()(const point<T>& a, const point<T>& b) const {
        return a.y < b.y;
    }
};

struct is_multiple {
    using is_lanewise = void;
    u64 of;

    template <class U>
    WEFT_HD auto operator()(const U& x) const {
        return x % of == 0u;
    }
};

template <class System>
struct leaves_a_mark {
    weft::pointer<System, u32> mark;

    template <class U, class... Other>
    WEFT_HD auto operator()(const U& x, const Other&...) const {
        weft::store(mark, 0u, x);
        return x > 0u;
    }
};

WEFT_SUITE(finding);

TYPED_TEST(finding, matches_the_standard_library) {
    using S = TypeParam;
    for (const std::size_t n : edge_sizes()) {
        SCOPED_TRACE(n);
        const std::vector<u32> values = random_below<u32>(n, n / 4 + 2, n);
        fenced<S, u32> in(values);
        const auto odd = std::count_if(values.begin(), values.end(), is_odd{});
        EXPECT_EQ(weft::count_if<S>(in.begin(), n, is_odd{}), static_cast<std::size_t>(odd));
        EXPECT_EQ(weft::find_if<S>(in.begin(), n, is_odd{}),
                  position(values, std::find_if(values.begin(), values.end(), is_odd{})));
        EXPECT_EQ(weft::is_sorted_until<S>(in.begin(), n),
                  position(values, std::is_sorted_until(values.begin(), values.end())));
        const positions both = extremes_of(values);
        EXPECT_EQ(weft::min_element<S>(in.begin(), n), both.first);
        EXPECT_EQ(weft::max_element<S>(in.begin(), n), both.second);
        EXPECT_EQ(weft::minmax_element<S>(in.begin(), n), both);
    }
}

TYPED_TEST(finding, sees_one_element_wherever_it_lies) {
    using S = TypeParam;
    constexpr std::size_t n = 40'000;
    weft::allocation<S, u32> in(n, 2u);
    EXPECT_EQ(weft::find_if<S>(in.begin(), n, is_odd{}), n);
    EXPECT_TRUE(weft::is_sorted<S>(in.begin(), n));
    EXPECT_EQ(weft::minmax_element<S>(in.begin(), n), positions(0, 0));
    for (const std::size_t at : {1, 63, 64, 127, 128, 2047, 2048, 8191, 8192, 8193, 39'999}) {
        weft::parallel<S>::fill(in.begin(), n, 2u);
        weft::copy(std::vector{1u}, in.subspan(at, 1));
        EXPECT_EQ(weft::find_if<S>(in.begin(), n, is_odd{}), at);
        EXPECT_EQ(weft::is_sorted_until<S>(in.begin(), n), at);
        EXPECT_FALSE(weft::is_sorted<S>(in.begin(), n));
        EXPECT_EQ(weft::minmax_element<S>(in.begin(), n), positions(at, 0));
    }
}

TYPED_TEST(finding, gives_the_first_of_many_hits_in_a_long_input) {
    constexpr std::size_t n = 9'000'000;
    for (const u64 step : {u64{5}, u64{70'001}, u64{n - 3}, u64{n + 2}})
        EXPECT_EQ(weft::find_if<TypeParam>(weft::counting_iterator<u64>(1), n, is_multiple{step}),
                  std::min<u64>(step - 1, n));
}

TYPED_TEST(finding, an_early_hit_ends_the_search) {
    // To test all of these would take many seconds on a GPU, and hours on the host.
    constexpr std::size_t n = std::size_t{1} << 42;
    EXPECT_EQ(weft::find_if<TypeParam>(weft::counting_iterator<u64>(1), n, is_multiple{1000}),
              999u);
}

TYPED_TEST(finding, zeros_tie_and_nans_are_the_greatest) {
    using S = TypeParam;
    constexpr float nan = std::numeric_limits<float>::quiet_NaN();
    const weft::allocation<S, float> mixed(std::vector{3.0F, -nan, 0.0F, -0.0F, nan}),
        sorted(std::vector{0.0F, -0.0F, 1.0F, nan, -nan});
    EXPECT_EQ(weft::minmax_element<S>(mixed.begin(), 5), positions(2, 1));
    EXPECT_EQ(weft::is_sorted_until<S>(mixed.begin(), 5), 2u);
    EXPECT_TRUE(weft::is_sorted<S>(sorted.begin(), 5));
}

TYPED_TEST(finding, takes_rows_structs_and_the_callers_order) {
    using S = TypeParam;
    const std::vector<u8> major = random_below<u8>(many, 7, 1);
    const std::vector<i64> minor = random_bits<i64>(many, 2);
    std::vector<std::tuple<u8, i64>> rows(many);
    for (std::size_t i = 0; i < many; ++i)
        rows[i] = {major[i], minor[i]};
    fenced<S, u8> majors(major);
    fenced<S, i64> minors(minor);
    EXPECT_EQ(weft::minmax_element<S>(weft::zip_iterator(majors.begin(), minors.begin()), many),
              extremes_of(rows));

    const std::vector<point<i16>> points = random_bits<point<i16>>(many, 3);
    fenced<S, point<i16>> in(points);
    EXPECT_EQ(weft::max_element<S>(in.begin(), many, by_height{}),
              extremes_of(points, by_height{}).second);
}

#if !WEFT_HAS_VULKAN
struct not_const {
    WEFT_HD bool operator()(const blob<40>& x) { return x.bytes[39] > 1; }
    WEFT_HD bool operator()(const blob<40>& a, const blob<40>& b) {
        return a.bytes[39] < b.bytes[39];
    }
};

TYPED_TEST(finding, takes_plain_structs_and_functors) {
    const std::vector<blob<40>> values = random_bits<blob<40>>(20'000, 1);
    fenced<TypeParam, blob<40>> in(values);
    EXPECT_EQ(weft::min_element<TypeParam>(in.begin(), values.size(), not_const{}),
              extremes_of(values, not_const{}).first);
    EXPECT_EQ(weft::count_if<TypeParam>(in.begin(), values.size(), not_const{}),
              serial::copy_if(values, not_const{}).size());
}
#endif

#if !WEFT_HAS_CUDA && !WEFT_HAS_VULKAN
TYPED_TEST(finding, takes_nothing_from_a_move_iterator) {
    std::vector<std::string> words{"a", "c", "b"};
    EXPECT_EQ(weft::max_element<TypeParam>(std::move_iterator(words.begin()), 3), 1u);
    EXPECT_EQ(weft::is_sorted_until<TypeParam>(std::move_iterator(words.begin()), 3), 2u);
    EXPECT_EQ(words[0] + words[1] + words[2], "acb");
}
#endif

TYPED_TEST(finding, takes_and_leaves_counts_in_the_systems_memory) {
    using S = TypeParam;
    constexpr std::size_t bound = 20'000;
    std::vector<u32> all(bound);
    std::iota(all.begin(), all.end(), 0);
    std::ranges::transform(all, all.begin(),
                           [](u32 i) { return i < 9000 ? 50'000 + 2 * i : bound - i; });
    fenced<S, u32> in(all);
    for (const std::size_t count : {0, 1, 2, 2049, 9000, 9001, 9002, 20'000, 30'000}) {
        SCOPED_TRACE(count);
        std::vector<u32> values = all;
        values.resize(std::min(count, bound));
        weft::result<S> counter(count), low, high;
        const weft::size_on<S> n(bound, counter);
        const auto odd = std::count_if(values.begin(), values.end(), is_odd{});
        EXPECT_EQ(weft::count_if<S>(in.begin(), n, is_odd{}, low).get(),
                  static_cast<std::size_t>(odd));
        EXPECT_EQ(weft::is_sorted_until<S>(in.begin(), n, low).get(),
                  std::min<std::size_t>(count, 9000));
        EXPECT_EQ(weft::is_sorted<S>(in.begin(), n), count <= 9000);
        weft::minmax_element<S>(in.begin(), n, low, high);
        EXPECT_EQ(positions(low.get(), high.get()), extremes_of(values));
        EXPECT_EQ(weft::min_element<S>(in.begin(), n, high).get(), low.get());
        EXPECT_EQ(weft::find_if<S>(in.begin(), n, is_odd{}, counter).get(),
                  std::min<std::size_t>(count, 9001));
    }
}

TYPED_TEST(finding, refuses_bad_sizes_slots_and_functors) {
    using S = TypeParam;
    using error = weft::invalid_argument;
    weft::allocation<S, u32> in(100, 1u), mark(1);
    weft::result<S> slot;
    const auto first = in.begin();
    EXPECT_TRUE(throws<error>("count_if: the input has room for 100",
                              [&] { weft::count_if<S>(first, 101, is_odd{}); }));
    EXPECT_TRUE(
        throws<error>("find_if: the input", [&] { weft::find_if<S>(first, -1, is_odd{}); }));
    EXPECT_TRUE(throws<error>("is_sorted: the input", [&] { weft::is_sorted<S>(first, 101); }));
    EXPECT_TRUE(throws<error>("max_element: the input", [&] { weft::max_element<S>(first, 101); }));
    EXPECT_TRUE(throws<error>("minmax_element: an output overlaps",
                              [&] { weft::minmax_element<S>(first, 100, slot, slot); }));
    const leaves_a_mark<S> impure{mark.view()};
    EXPECT_TRUE(throws<error>("leaves_a_mark", [&] { weft::find_if<S>(first, 100, impure); }));
    EXPECT_TRUE(throws<error>("leaves_a_mark", [&] { weft::min_element<S>(first, 100, impure); }));
}

// Software Vulkan devices have too little memory for this, and unoptimised host code takes too
// long.
#if WEFT_HAS_CUDA
WEFT_SUITE(huge_finding);

TYPED_TEST(huge_finding, the_last_of_2_to_the_31_bytes_is_the_largest) {
    constexpr std::size_t n = (std::size_t{1} << 31) - 1;
    weft::allocation<TypeParam, u8> bytes(n, u8{1});
    weft::copy(std::vector<u8>{2}, bytes.subspan(n - 1, 1));
    EXPECT_EQ(weft::max_element<TypeParam>(bytes.begin(), n), n - 1);
}
#endif

} // namespace test::finding_test
