// partition_copy and remove_if.
#include "support/conformance.hpp"
#include "support/data.hpp"
#include "support/functors.hpp"
#include "support/serial.hpp"

#include <weft/algorithms/partition_copy.hpp>
#include <weft/algorithms/remove_if.hpp>

#include <algorithm>
#include <cstddef>
#include <functional>
#include <iterator>
#include <memory>
#include <tuple>
#include <vector>

namespace test::partition_test {

template <class T>
struct wide {
    T words[8];
};

/// Takes the first number of a struct or a row.
struct is_below {
    u32 limit;

    template <class U>
    WEFT_HD auto operator()(const U& x) const {
        if constexpr (requires { x.words; })
            return x.words[0] < limit;
        else if constexpr (weft::detail::is_tuple<U>)
            return std::get<0>(x) < limit;
        else
            return x < limit;
    }
};

/// `values`, with those that do not satisfy `pred` written over the start.
template <class T, class Pred>
std::vector<T> after_removal(std::vector<T> values, Pred pred) {
    std::ranges::copy(serial::copy_if(values, std::not_fn(pred)), values.begin());
    return values;
}

template <class System, class T>
void expect_removal(const std::vector<T>& values, u32 limit) {
    const is_below pred{limit};
    fenced<System, T> data(values);
    EXPECT_EQ(weft::remove_if<System>(data.begin(), values.size(), pred),
              values.size() - serial::copy_if(values, pred).size());
    EXPECT_TRUE(data.holds(after_removal(values, pred)));
}

WEFT_SUITE(partitions);

TYPED_TEST(partitions, match_the_standard_library) {
    u32 turn = 0;
    for (const std::size_t n : edge_sizes()) {
        SCOPED_TRACE(n);
        const std::vector<u16> values = random_below<u16>(n, 100, n);
        const u32 limits[] = {50, 0, 1, 99, 100};
        const is_below pred{limits[turn++ % 5]};
        std::vector<u16> low, high;
        std::ranges::partition_copy(values, std::back_inserter(low), std::back_inserter(high),
                                    pred);
        fenced<TypeParam, u16> in(values), out_low(low.size()), out_high(high.size());
        EXPECT_EQ(
            weft::partition_copy<TypeParam>(in.begin(), n, out_low.begin(), out_high.begin(), pred),
            low.size());
        EXPECT_TRUE(out_low.holds(low));
        EXPECT_TRUE(out_high.holds(high));
        expect_removal<TypeParam>(values, pred.limit);
    }
}

TYPED_TEST(partitions, both_sides_can_share_one_array) {
    using S = TypeParam;
    const std::vector<u32> values = random_bits<u32>(many, 1);
    std::vector<u32> expected = serial::copy_if(values, is_odd{});
    const std::ptrdiff_t odd = std::ssize(expected);
    std::ranges::remove_copy_if(values, std::back_inserter(expected), is_odd{});
    fenced<S, u32> in(values), out(many);
    weft::partition_copy<S>(in.begin(), many, out.begin(), out.begin() + odd, is_odd{});
    EXPECT_TRUE(out.holds(expected));

    std::reverse(expected.begin() + odd, expected.end());
    weft::partition_copy<S>(in.begin(), many, out.begin(), weft::reverse_iterator(out.end()),
                            is_odd{});
    EXPECT_TRUE(out.holds(expected));
}

TYPED_TEST(partitions, removing_the_first_element_moves_all_others) {
    constexpr std::size_t n = 2'000'003;
    std::vector<u16> narrow(n);
    for (std::size_t i = 1; i < n; ++i)
        narrow[i] = static_cast<u16>(i % 65'521 + 1);
    expect_removal<TypeParam>(narrow, 1);

    std::vector<wide<u32>> structs = random_bits<wide<u32>>(60'001, 2);
    structs[0].words[0] = 0;
    expect_removal<TypeParam>(structs, 1);
}

TYPED_TEST(partitions, rows_are_removed_from_all_columns) {
    const std::vector<u32> keys = random_below<u32>(many, 100, 1);
    const std::vector<double> copies(keys.begin(), keys.end());
    fenced<TypeParam, u32> key_data(keys);
    fenced<TypeParam, double> copy_data(copies);
    const is_below pred{30};
    weft::remove_if<TypeParam>(weft::zip_iterator(key_data.begin(), copy_data.begin()), many, pred);
    EXPECT_TRUE(key_data.holds(after_removal(keys, pred)));
    EXPECT_TRUE(copy_data.holds(after_removal(copies, pred)));
}

TYPED_TEST(partitions, take_and_leave_counts_in_the_systems_memory) {
    using S = TypeParam;
    constexpr std::size_t bound = 70'000;
    const std::vector<u16> all = random_below<u16>(bound, 100, 1);
    const is_below pred{40};
    for (const std::size_t count : {0, 1, 33'001, 70'000, 80'000}) {
        SCOPED_TRACE(count);
        std::vector<u16> values = all, low, high, left = all;
        values.resize(std::min(count, bound));
        std::ranges::partition_copy(values, std::back_inserter(low), std::back_inserter(high),
                                    pred);
        weft::result<S> counter(count), found;
        const weft::size_on<S> n(bound, counter);
        fenced<S, u16> in(all), out_low(low.size()), out_high(high.size());
        weft::partition_copy<S>(in.begin(), n, out_low.begin(), out_high.begin(), pred, found);
        EXPECT_EQ(found.get(), low.size());
        EXPECT_TRUE(out_low.holds(low));
        EXPECT_TRUE(out_high.holds(high));

        EXPECT_EQ(weft::remove_if<S>(in.begin(), n, pred, counter).get(), high.size());
        std::ranges::copy(high, left.begin());
        EXPECT_TRUE(in.holds(left));
    }
}

TYPED_TEST(partitions, refuse_too_little_room_and_overlap) {
    using S = TypeParam;
    using error = weft::invalid_argument;
    constexpr std::size_t n = 1000;
    fenced<S, u16> in(std::vector<u16>(n, 5)), small(n - 1), large(n);
    const is_below all{6}, none{5};
    const auto split = [&](auto out_true, auto out_false, is_below pred, auto&... slot) {
        weft::partition_copy<S>(in.begin(), n, out_true, out_false, pred, slot...);
        weft::parallel<S>::synchronize();
    };
    const char* const no_room = "partition_copy: the output has room for 999";
    const char* const overlap = "partition_copy: an output overlaps";
    EXPECT_TRUE(throws<error>(no_room, [&] { split(small.begin(), large.begin(), all); }));
    EXPECT_TRUE(throws<error>(no_room, [&] { split(large.begin(), small.begin(), none); }));
    EXPECT_TRUE(throws<error>(overlap, [&] { split(in.begin(), large.begin(), all); }));
    EXPECT_TRUE(throws<error>(overlap, [&] { split(large.begin(), in.begin(), all); }));
    EXPECT_TRUE(throws<error>(overlap, [&] { split(large.begin(), large.begin() + 9, all); }));
    EXPECT_TRUE(throws<error>(overlap, [&] { split(large.begin() + 9, large.begin(), none); }));

    weft::result<S> slot;
    EXPECT_TRUE(throws<weft::invalid_argument>("partition_copy: the output has", [&] {
        split(large.begin(), small.begin(), none, slot);
    }));
    const std::vector<u16> partly = weft::to_vector(small.view());
    EXPECT_TRUE(small.holds(partly));
    EXPECT_TRUE(throws<error>("remove_if: the input has room for 1000",
                              [&] { weft::remove_if<S>(in.begin(), n + 1, all); }));
}

#if !WEFT_HAS_CUDA && !WEFT_HAS_VULKAN
TYPED_TEST(partitions, only_columns_that_meet_are_refused) {
    std::vector<u32> memory(9000);
    const weft::zip_iterator rows(weft::counting_iterator(0u), weft::counting_iterator(0u));
    u32* const p = memory.data();
    EXPECT_EQ(weft::partition_copy<TypeParam>(rows, 1000, weft::zip_iterator(p, p + 5500),
                                              weft::zip_iterator(p + 500, p + 5000), is_below{500}),
              500u);
    EXPECT_EQ(memory[5499], 999u);

    const weft::pointer<TypeParam, u32> front(p, 500);
    EXPECT_TRUE(throws<weft::invalid_argument>("overlaps", [&] {
        weft::partition_copy<TypeParam>(weft::counting_iterator(0u), 1000, front.begin(),
                                        weft::reverse_iterator(p + 800), is_below{400});
    }));
}

TYPED_TEST(partitions, remove_if_moves_objects) {
    std::vector<std::unique_ptr<int>> owners(4);
    owners[0] = std::make_unique<int>(1), owners[3] = std::make_unique<int>(2);
    ASSERT_EQ(weft::remove_if<TypeParam>(owners.begin(), 4, [](const auto& own) { return !own; }),
              2u);
    EXPECT_EQ(*owners[0] * 10 + *owners[1], 12);
}
#endif

} // namespace test::partition_test
