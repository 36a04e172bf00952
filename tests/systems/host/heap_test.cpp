// What cpu and avx2 ask of the heap, and what they do when it refuses.
#include "support/conformance.hpp"
#include "support/data.hpp"
#include "support/functors.hpp"
#include "support/heap_watch.hpp"
#include "support/whole_pipeline.hpp"

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdlib>
#include <exception>
#include <functional>
#include <vector>

namespace test {
namespace {

WEFT_SUITE(host_heap);

TYPED_TEST(host_heap, is_left_alone_by_repeated_calls) {
    using par = weft::parallel<TypeParam>;
    const auto scope = weft::context<TypeParam>().make_current();
    const weft::allocation<TypeParam, u32> in(random_bits<u32>(many, 1));
    weft::allocation<TypeParam, u32> a(many), b(many);
    const auto allocations_of_all = [&] {
        const std::size_t before = allocations_made();
        par::sum(in.begin(), many);
        par::inclusive_scan(in.begin(), many, a.begin(), std::plus<>{});
        par::copy_if(in.begin(), many, b.begin(), is_odd{});
        par::fill(b.begin(), many, 1);
        par::sort_by_key(a, b);
        par::run_length_encode(in.begin(), many, a.begin(), b.begin());
        par::reduce_by_key(in, in, a, b, std::plus<>{});
        return allocations_made() - before;
    };
    EXPECT_GT(allocations_of_all(), 0u);
    EXPECT_EQ(allocations_of_all(), 0u);
    EXPECT_EQ(allocations_of_all(), 0u);
}

TYPED_TEST(host_heap, can_fail_at_any_allocation_of_a_pipeline) {
    const std::vector<u32> in = random_below<u32>(many, 1000, 1);
    expect_to_survive_shortages<weft::context<TypeParam>>(
        [&] { return whole_pipeline<TypeParam>(in); });
}

/// Sorts with each allocation failing in turn, and then with none. Each value is made of its key.
template <class System, class Value>
bool sort_keeps_its_rows(std::size_t first_spared, std::size_t failed) {
    const std::vector<u32> in = random_bits<u32>(many, 1);
    std::vector<u32> keys = in, sorted = in;
    std::ranges::sort(sorted);
    std::vector<Value> values(many);
    std::ranges::transform(in, values.begin(), [](u32 key) { return Value{key}; });
    for (std::size_t spared = first_spared;; ++spared) {
        const auto scope = weft::context<System>().make_current();
        try {
            const shortage fault(spared, failed);
            weft::parallel<System>::sort_by_key(keys, values);
            break;
        } catch (const std::exception&) {
            if (keys != in) return false;
        }
    }
    return keys == sorted &&
           std::ranges::equal(keys, values, [](u32 key, Value value) { return value[0] == key; });
}

TYPED_TEST(host_heap, leaves_the_input_of_a_sort_intact_when_it_fails) {
    EXPECT_TRUE((sort_keeps_its_rows<TypeParam, std::array<u32, 1>>(0, shortage::all)));
    EXPECT_TRUE((sort_keeps_its_rows<TypeParam, std::array<u32, 5>>(0, shortage::all)));
}

/// Each of these processes is new, so its first failure may strike TBB while that starts.
TYPED_TEST(host_heap, can_fail_while_the_threads_start) {
    GTEST_FLAG_SET(death_test_style, "threadsafe");
    for (std::size_t spared = 0; spared < 8; ++spared)
        EXPECT_EXIT(
            std::_Exit((sort_keeps_its_rows<TypeParam, std::array<u32, 1>>(spared, 1)) ? 0 : 1),
            ::testing::ExitedWithCode(0), "");
}

} // namespace
} // namespace test
