// Sizes, counts and folds that stay in the system's memory.
#include "support/conformance.hpp"
#include "support/counted.hpp"

#include <weft/algorithms/unique.hpp>

#include <bit>
#include <cstddef>
#include <functional>
#include <limits>
#include <vector>

namespace test {

/// Adds the size to its element.
template <class System>
struct add_size {
    weft::pointer<System, u32> out;
    weft::size_on<System> n;

    template <class U>
    WEFT_HD void operator()(const U& i) const {
        weft::atomic_add(out, i, weft::cast<u32>(weft::load(n)));
    }
};

template <class T>
struct sum_and_count {
    T sum, count;
};

struct add_both {
    template <class Both>
    WEFT_HD Both operator()(const Both& a, const Both& b) const {
        return {a.sum + b.sum, a.count + b.count};
    }
};

namespace {

WEFT_SUITE(results);

TYPED_TEST(results, every_primitive_stops_at_the_count_or_the_bound) {
    for (const std::size_t count : {0, 1, 2, 4096, 33'001, 70'000})
        expect_counted_primitives<TypeParam>(70'001, count);
    expect_counted_primitives<TypeParam>(0, 5);
    expect_counted_primitives<TypeParam>(100, 0);
    expect_counted_primitives<TypeParam>(100, 101);
    expect_counted_primitives<TypeParam>(8192, (std::size_t{1} << 32) + 3);
}

TYPED_TEST(results, a_functor_sees_no_index_past_the_count_and_can_read_it) {
    using size = weft::size_on<TypeParam>;
    const weft::result<TypeParam> count(3);
    weft::allocation<TypeParam, u32> seen(5, 0);
    for (const size n : {size(5, count), size(2, count), size(1)})
        weft::parallel<TypeParam>::for_each(n, add_size<TypeParam>{seen, n});
    EXPECT_EQ(weft::to_vector(seen), (std::vector<u32>{6, 5, 3, 0, 0}));
}

TYPED_TEST(results, a_chain_runs_from_one_count_to_the_next) {
    tally_chain<TypeParam, float> chain(50'001);
    for (const u64 values : {1000, 1, 2})
        chain.expect_right(values, [&] { chain.queue(); });
}

TYPED_TEST(results, a_counted_sort_keeps_nans_zeros_and_the_last_key_in_order) {
    const float infinity = std::numeric_limits<float>::infinity();
    const std::vector<float> odd_ones{0.0F,
                                      -0.0F,
                                      infinity,
                                      -infinity,
                                      1,
                                      std::bit_cast<float>(~0u),
                                      std::bit_cast<float>(0x7fffffffu),
                                      std::bit_cast<float>(0x7fc00001u)};
    for (const std::size_t bound : {8001, 140'001}) { // a GPU sorts these in different ways
        std::vector<float> keys = random_below<float>(bound, odd_ones.size(), 1);
        for (float& key : keys)
            key = odd_ones[static_cast<std::size_t>(key)];
        const weft::result<TypeParam> count(bound / 4 * 3);
        const weft::size_on<TypeParam> n(keys.size(), count);
        expect_counted_sort<TypeParam, u32>(keys, n, weft::descending);
        expect_counted_sort<TypeParam, blob<19>>(keys, n);
        expect_counted_sort<TypeParam, u32>(random_bits<u8>(keys.size(), 2), n); // in one pass
    }
}

TYPED_TEST(results, a_floating_sum_has_the_same_bits_whatever_the_bound) {
    std::vector<float> in = random_below<float>(many, 1000, 1);
    for (float& x : in)
        x /= 7;
    const weft::allocation<TypeParam, float> values(in);
    for (const std::size_t n : {1000, 100'003}) {
        const weft::result<TypeParam> count(n);
        EXPECT_EQ(weft::parallel<TypeParam>::sum(values.begin(), {many, count}),
                  weft::parallel<TypeParam>::sum(values.begin(), n));
    }
}

TYPED_TEST(results, a_fold_goes_to_any_output_and_takes_its_width) {
    weft::allocation<TypeParam, u32> totals(3, 0);
    const weft::allocation<TypeParam, u8> ones(300, 1);
    weft::parallel<TypeParam>::sum(ones.begin(), 300, totals.begin() + 1);
    EXPECT_EQ(weft::to_vector(totals), (std::vector<u32>{0, 300, 0}));
}

TYPED_TEST(results, a_slot_holds_a_struct) {
    const weft::allocation<TypeParam, sum_and_count<u32>> in{{5, 1}, {7, 2}, {100, 1}};
    const weft::result<TypeParam> count(2);
    weft::result<TypeParam, sum_and_count<u32>> total;
    weft::parallel<TypeParam>::reduce(in.begin(), {3, count}, sum_and_count<u32>{1, 0}, add_both{},
                                      total);
    EXPECT_EQ(total.get().sum, 13u);
    EXPECT_EQ(total.get().count, 3u);
}

TYPED_TEST(results, a_compaction_replaces_its_own_input_and_count) {
    using par = weft::parallel<TypeParam>;
    const std::vector<u32> in = random_runs<u32>(many, 3, 1);
    weft::allocation<TypeParam, u32> data(in);
    weft::result<TypeParam> count(200'000);
    weft::size_on<TypeParam> n(many, count);
    n = par::copy_if(data.begin(), n, data.begin(), is_odd{}, count);
    n = weft::unique<TypeParam>(data.begin(), n, data.begin(), count);
    n = par::copy_flagged(data.begin(), n, data.begin(), data.begin(), count);

    const std::vector<u32> odd = serial::copy_if(first_of(in, 200'000), is_odd{});
    const std::vector<u32> distinct = serial::reduce_by_key(odd, odd, std::plus{}).first;
    EXPECT_EQ(n.get(), distinct.size());
    EXPECT_TRUE(same(weft::to_vector(data), starting_with(distinct, starting_with(odd, in))));
}

TYPED_TEST(results, more_than_fit_are_an_error_by_the_next_wait) {
    using par = weft::parallel<TypeParam>;
    const weft::allocation<TypeParam, u32> in(random_runs<u32>(1000, 1, 1));
    const std::size_t odd = serial::copy_if(weft::to_vector(in), is_odd{}).size();
    weft::allocation<TypeParam, u32> out(odd);
    weft::result<TypeParam> count;
    const auto n = par::copy_if(in.begin(), 1000, out.begin(), is_odd{}, count);
    EXPECT_EQ(n.bound(), odd);
    EXPECT_EQ(n.get(), odd);
    EXPECT_TRUE(throws<weft::invalid_argument>("copy_if: the output has", [&] {
        par::copy_if(in.begin(), 1000, out.begin() + 1, is_odd{}, count);
        par::synchronize();
    }));
    EXPECT_EQ(count.get(), 0u);
    EXPECT_TRUE(throws<weft::invalid_argument>("copy_if: an output overlaps", [&] {
        par::fill(out.begin(), odd, 1);
        par::copy_if(out.begin() + 5, 100, out.begin(), is_odd{}, count);
        par::synchronize();
    }));

    const weft::allocation<TypeParam, u32> equal(300, 1);
    weft::allocation<TypeParam, u8> length(1);
    const auto encode = [&](std::size_t size) {
        const weft::result<TypeParam> keys(size);
        par::run_length_encode(equal.begin(), {300, keys}, out.begin(), length.begin(), count);
        return weft::to_vector(length).at(0);
    };
    EXPECT_EQ(encode(255), 255);
    EXPECT_TRUE(throws<weft::invalid_argument>("use a wider type", [&] { encode(256); }));
    EXPECT_EQ(count.get(), 0u);
}

TYPED_TEST(results, a_bound_needs_room_and_a_count_memory_of_its_own) {
    using par = weft::parallel<TypeParam>;
    using size = weft::size_on<TypeParam>;
    weft::allocation<TypeParam, std::size_t> data(10, 1), out(10);
    const auto refused = [](const char* text, const auto& call) {
        return throws<weft::invalid_argument>(text, call);
    };
    const auto inside = data.subspan(3, 1);
    EXPECT_TRUE(refused("one element", [&] { return size(10, data); }));
    EXPECT_TRUE(refused("room for 10", [&] { par::fill(out.begin(), size(11, inside), 0); }));
    EXPECT_TRUE(refused("overlaps", [&] { par::fill(data.begin(), size(10, inside), 0); }));
    EXPECT_TRUE(refused("sum: an output overlaps",
                        [&] { par::sum(out.begin(), size(10, inside), inside.begin()); }));
    const auto keep = [&](auto slot) {
        par::copy_if(data.begin(), 9, out.begin(), is_odd{}, slot);
    };
    EXPECT_TRUE(refused("overlaps", [&] { keep(data.begin() + 8); }));
    EXPECT_TRUE(refused("the slot has room for 0", [&] { keep(out.end()); }));
}

// With a bare pointer as the output, weft cannot know that these lie in other allocations.
TYPED_TEST(results, a_count_and_a_slot_may_lie_right_behind_the_results) {
    using par = weft::parallel<TypeParam>;
    using sizes = std::vector<std::size_t>;
    weft::allocation<TypeParam, std::size_t> data(sizes{2, 5, 4, 7, 6, 9, 8});
    weft::allocation<TypeParam, std::size_t> memory(sizes{0, 0, 0, 5, 0, 0, 0});
    const auto keep = [&](std::size_t slot) {
        const weft::size_on<TypeParam> n(7, memory.subspan(3, 1));
        par::copy_if(data.begin(), n, memory.begin(), is_odd{}, memory.begin() + slot);
        par::synchronize();
    };
    keep(2);
    EXPECT_EQ(weft::to_vector(memory), (sizes{5, 7, 2, 5, 0, 0, 0}));
    keep(4);
    EXPECT_EQ(memory.get(4), 2u);
    EXPECT_TRUE(throws<weft::invalid_argument>("copy_if: an output overlaps", [&] { keep(1); }));
    EXPECT_EQ(memory.get(1), 0u);
}

} // namespace
} // namespace test
