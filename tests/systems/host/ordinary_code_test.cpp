// cpu and avx2 take ordinary iterators, callables and types.
#include "support/conformance.hpp"
#include "support/data.hpp"
#include "support/functors.hpp"
#include "support/serial.hpp"

#include <weft/algorithms/unique.hpp>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <deque>
#include <functional>
#include <limits>
#include <memory>
#include <numeric>
#include <span>
#include <string>
#include <vector>

namespace test {
namespace {

WEFT_SUITE(ordinary_code);

u32 twice(u32 x) {
    return 2 * x;
}

TYPED_TEST(ordinary_code, iterators_need_not_be_contiguous) {
    using par = weft::parallel<TypeParam>;
    const std::vector<u32> in = random_bits<u32>(many, 1);
    std::deque<u32> data(in.rbegin(), in.rend()), kept(many);
    kept.resize(par::copy_if(data.rbegin(), many, kept.begin(), is_odd{}));
    par::inclusive_scan(data.rbegin(), many, data.rbegin(), std::plus<>{});
    EXPECT_TRUE(same({kept.begin(), kept.end()}, serial::copy_if(in, is_odd{})));
    EXPECT_TRUE(same({data.rbegin(), data.rend()}, serial::inclusive_scan<u32>(in, std::plus<>{})));
}

TYPED_TEST(ordinary_code, any_container_is_compacted_in_place) {
    using par = weft::parallel<TypeParam>;
    const std::vector<u32> in = random_bits<u32>(many, 1), odd = serial::copy_if(in, is_odd{});
    std::deque<u32> scattered(in.begin(), in.end());
    scattered.resize(par::copy_if(scattered.begin(), many, scattered.begin(), is_odd{}));
    EXPECT_TRUE(same({scattered.begin(), scattered.end()}, odd));

    std::vector<std::string> words;
    for (const u32 x : random_runs<u32>(many, 3, 1))
        words.push_back(std::to_string(x));
    std::vector<std::string> distinct = words;
    distinct.erase(std::unique(distinct.begin(), distinct.end()), distinct.end());
    words.resize(weft::unique<TypeParam>(words.begin(), many, words.begin()));
    EXPECT_TRUE(words == distinct);
}

TYPED_TEST(ordinary_code, a_reversed_input_cannot_be_its_own_output) {
    std::vector<u32> values(1000);
    EXPECT_TRUE(throws<weft::invalid_argument>("overlaps", [&] {
        weft::parallel<TypeParam>::transform(values.rbegin(), 1000, values.begin(), twice);
    }));
}

TYPED_TEST(ordinary_code, any_callable_will_do) {
    using par = weft::parallel<TypeParam>;
    std::vector<u32> values(1000, 1);
    par::transform(values.begin(), 1000, values.begin(), twice);
    par::transform(values.begin(), 1000, values.begin(), std::function<u32(u32)>(twice));
    par::for_each(std::span(values),
                  [owned = std::make_unique<u32>(3)](u32& x) mutable { x += *owned; });
    par::for_each(values, [](auto& x) {
        if (x == 7) x = 70; // generic, but not declared lanewise
    });
    EXPECT_EQ(values, std::vector<u32>(1000, 70));
}

TYPED_TEST(ordinary_code, atomics_give_plain_numbers_to_plain_callables) {
    std::vector<u32> count(1), slots(1000);
    const weft::pointer<TypeParam, u32> counter(count);
    weft::parallel<TypeParam>::for_each(2000, [&](int) {
        const auto slot = weft::atomic_add(counter, 0, 1);
        if (slot < 1000u) slots[slot] += 1;
    });
    EXPECT_EQ(count[0], 2000u);
    EXPECT_EQ(slots, std::vector<u32>(1000, 1));
}

TYPED_TEST(ordinary_code, elements_may_own_memory) {
    using par = weft::parallel<TypeParam>;
    constexpr std::size_t n = 5000;
    std::vector<std::string> words, keys, out(n), out_keys(n);
    for (const int x : random_runs<int>(n, 700, 1)) {
        words.emplace_back(1, static_cast<char>('a' + words.size() % 26));
        keys.push_back("key number " + std::to_string(x));
    }
    const std::plus<> join;
    EXPECT_EQ(par::reduce(words.begin(), n, std::string(">"), join),
              std::accumulate(words.begin(), words.end(), std::string(">")));
    par::inclusive_scan(words.begin(), n, out.begin(), join);
    EXPECT_TRUE(out == serial::inclusive_scan<std::string>(words, join));
    out.resize(par::reduce_by_key(keys.begin(), keys.end(), words.begin(), out_keys.begin(),
                                  out.begin(), join));
    out_keys.resize(out.size());
    EXPECT_TRUE(std::pair(out_keys, out) == serial::reduce_by_key(keys, words, join));
}

TYPED_TEST(ordinary_code, folds_short_and_long_runs_in_turn_and_never_across_two) {
    std::vector<u32> keys, run_lengths;
    for (const u32 draw : random_below<u32>(20'000, 1000, 1)) {
        run_lengths.push_back(1 + (draw < 970 ? draw % 4 : draw % 300));
        keys.insert(keys.end(), run_lengths.back(), static_cast<u32>(run_lengths.size()));
    }
    // A value is its key, and the number of elements in it.
    std::vector<u64> values(keys.size()), out(run_lengths.size()), expected;
    std::ranges::transform(keys, values.begin(), [](u64 key) { return key << 32 | 1; });
    for (const u32 length : run_lengths)
        expected.push_back((expected.size() + 1) << 32 | length);
    std::atomic<int> crossings = 0;
    weft::parallel<TypeParam>::reduce_by_key(keys.begin(), keys.end(), values.begin(),
                                             weft::discard_iterator{}, out.begin(),
                                             [&](u64 a, u64 b) {
                                                 if (a >> 32 != b >> 32) ++crossings;
                                                 return a + static_cast<u32>(b);
                                             });
    EXPECT_TRUE(same(out, expected));
    EXPECT_EQ(crossings, 0);
}

TYPED_TEST(ordinary_code, sorts_long_double_and_bool) {
    std::vector<long double> keys = random_below<long double>(50'000, ~u64{0}, 1);
    for (std::size_t i = 0; i < keys.size(); ++i)
        keys[i] = i % 3 == 0 ? -1 / keys[i] : keys[i];
    std::vector<long double> expected = keys;
    std::sort(expected.begin(), expected.end());
    keys.insert(keys.begin(), -std::numeric_limits<long double>::quiet_NaN());
    weft::parallel<TypeParam>::sort(keys);
    EXPECT_TRUE(std::isnan(keys.back()));
    keys.pop_back();
    EXPECT_TRUE(keys == expected);

    bool flags[100] = {true, false, true};
    weft::parallel<TypeParam>::sort(flags);
    EXPECT_EQ(std::find(flags, flags + 100, true), flags + 98);
    EXPECT_TRUE(flags[99]);
}

} // namespace
} // namespace test
