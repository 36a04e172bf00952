// What cpu and avx2 ask of the heap, and what they do when it refuses.
#include "support/conformance.hpp"
#include "support/data.hpp"
#include "support/functors.hpp"
#include "support/heap_watch.hpp"
#include "support/whole_pipeline.hpp"

#include <algorithm>
#include <cstddef>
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

TYPED_TEST(host_heap, leaves_the_input_of_a_sort_intact_when_it_fails) {
    const std::vector<u32> in = random_bits<u32>(many, 1);
    std::vector<u32> sorted = in, keys = in, values = in;
    weft::parallel<TypeParam>::sort(sorted); // TBB does not recover from a failure while it starts
    std::size_t spared = 0;
    for (;; ++spared) {
        const auto scope = weft::context<TypeParam>().make_current();
        try {
            const shortage fault(spared, shortage::all);
            weft::parallel<TypeParam>::sort_by_key(keys, values);
            break;
        } catch (const std::exception&) {
            ASSERT_TRUE(keys == in && values == in) << "after allocation " << spared;
        }
    }
    EXPECT_GT(spared, 0u);
    EXPECT_TRUE(std::ranges::is_sorted(keys) && keys == sorted && values == sorted);
}

} // namespace
} // namespace test
