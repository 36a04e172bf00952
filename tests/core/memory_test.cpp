#include "support/conformance.hpp"
#include "support/data.hpp"

#include <array>
#include <bit>
#include <functional>
#include <span>
#include <thread>
#include <type_traits>
#include <utility>
#include <vector>

namespace test {
namespace {

WEFT_SUITE(memory);
WEFT_SUITE(contexts);

TYPED_TEST(memory, round_trips_host_data) {
    const std::vector<u16> host = random_bits<u16>(1001, 1);
    const weft::allocation<TypeParam, u16> uploaded(host);
    weft::allocation<TypeParam, u16> second(host.size());
    weft::copy(uploaded, second);
    std::array<u16, 3> middle{};
    weft::copy(second.subspan(500, 3), middle);
    EXPECT_EQ(weft::to_vector(second), host);
    EXPECT_EQ(middle, (std::array{host[500], host[501], host[502]}));
    EXPECT_EQ(weft::to_vector(weft::allocation<TypeParam, u16>(second)), host);
    EXPECT_EQ(weft::to_vector(weft::allocation<weft::cpu, u16>(std::span(host))), host);
    EXPECT_TRUE(weft::to_vector(weft::allocation<TypeParam, u16>()).empty());
    EXPECT_EQ(weft::to_vector(weft::allocation<TypeParam, bool>{true, false}),
              (std::vector<bool>{true, false}));
}

TYPED_TEST(memory, refuses_ranges_that_do_not_fit) {
    weft::allocation<TypeParam, u32> three{1, 2, 3};
    EXPECT_TRUE(throws<weft::invalid_argument>("has 2 elements but the target has 3",
                                               [&] { weft::copy(std::vector<u32>(2), three); }));
    EXPECT_TRUE(throws<weft::invalid_argument>("pass the end of 3", [&] { three.subspan(2, 2); }));
    EXPECT_TRUE(throws<weft::invalid_argument>("pass the end of 3", [&] { three.subspan(4); }));
    EXPECT_TRUE(three.subspan(3).empty());
    EXPECT_EQ(weft::to_vector(three), (std::vector<u32>{1, 2, 3}));
}

TYPED_TEST(memory, resizing_keeps_the_elements_even_if_it_fails) {
    weft::allocation<TypeParam, u64> values{1, 2, 3};
    values.resize(100'000);
    EXPECT_TRUE(throws<weft::out_of_memory>("bytes", [&] { values.resize(std::size_t{1} << 47); }));
    EXPECT_TRUE(throws<weft::out_of_memory>("elements of 8 bytes",
                                            [&] { values.resize(std::size_t{1} << 61); }));
    EXPECT_EQ(values.size(), 100'000u);
    const u64* const address = values.data();
    values.resize(2);
    EXPECT_EQ(values.data(), address);
    EXPECT_EQ(weft::to_vector(values), (std::vector<u64>{1, 2}));
}

TYPED_TEST(memory, moving_hands_the_elements_over) {
    weft::allocation<TypeParam, u32> first{1, 2}, second{3};
    const u32* const address = first.data();
    second = std::move(first);
    EXPECT_EQ(second.data(), address);
    EXPECT_EQ(weft::to_vector(second), (std::vector<u32>{1, 2}));
}

template <class System, class Data>
concept sums = requires(Data data) { weft::parallel<System>::sum(data.begin(), 0); };
template <class System, class Data>
concept sorts = requires(Data data) { weft::parallel<System>::sort(data); };
template <class System, class Data>
concept fills = requires(Data data) { weft::parallel<System>::fill(data.begin(), 0, 0); };

// Mixing systems does not compile, and neither does writing to what is const.
static_assert(sums<weft::cpu, weft::pointer<weft::cpu, int>> && sums<weft::cpu, std::vector<int>>);
static_assert(!sums<weft::cpu, weft::pointer<weft::cuda, int>>);
static_assert(!sums<weft::cpu, weft::pointer<weft::avx2, int>>);
static_assert(!sums<weft::cuda, weft::pointer<weft::cpu, int>> &&
              !sums<weft::cuda, std::vector<int>>);
static_assert(sorts<weft::cpu, std::vector<int>> && !sorts<weft::cuda, std::vector<int>>);
static_assert(!sorts<weft::cpu, weft::pointer<weft::cuda, int>>);
static_assert(!sorts<weft::cpu, weft::pointer<weft::cpu, const int>>);
static_assert(fills<weft::cpu, std::vector<int>> && !fills<weft::cpu, const std::vector<int>>);
static_assert(!fills<weft::cpu, std::vector<bool>>);
static_assert(
    !std::is_constructible_v<weft::pointer<weft::cpu, int>, weft::pointer<weft::cuda, int>>);
static_assert(!std::is_constructible_v<weft::pointer<weft::cuda, int>, std::span<int>>);

TYPED_TEST(contexts, a_scope_holds_for_one_thread_until_it_ends) {
    using context = weft::context<TypeParam>;
    const context standard = context::current(), outer, inner;
    {
        const auto outer_scope = outer.make_current();
        {
            const auto inner_scope = inner.make_current();
            EXPECT_TRUE(context::current() == inner);
            std::thread([&] { EXPECT_TRUE(context::current() == standard); }).join();
        }
        EXPECT_TRUE(context::current() == outer);
    }
    EXPECT_TRUE(context::current() == standard);
}

TYPED_TEST(contexts, an_allocation_keeps_its_context_alive) {
    weft::allocation<TypeParam, u32> values;
    {
        const auto scope = weft::context<TypeParam>().make_current();
        values.resize(many);
        weft::parallel<TypeParam>::fill(values.begin(), many, 3);
    }
    EXPECT_FALSE(values.context() == weft::context<TypeParam>::current());
    values.resize(2 * many);
    values.resize(many);
    EXPECT_EQ(weft::to_vector(values), std::vector<u32>(many, 3));
}

TYPED_TEST(contexts, scratch_is_pooled_until_it_is_trimmed) {
    const weft::context<TypeParam> own;
    const auto scope = own.make_current();
    const weft::allocation<TypeParam, u32> values(many, 1);
    EXPECT_EQ(weft::parallel<TypeParam>::sum(values.begin(), many), many);
    const std::size_t pooled = own.scratch_pool().idle_bytes();
    EXPECT_GT(pooled, 0u);
    EXPECT_EQ(weft::parallel<TypeParam>::sum(values.begin(), many), many);
    EXPECT_EQ(own.scratch_pool().idle_bytes(), pooled);
    own.trim();
    EXPECT_EQ(own.scratch_pool().idle_bytes(), 0u);
}

TYPED_TEST(contexts, capabilities_claim_only_what_runs) {
    const weft::capabilities caps = weft::parallel<TypeParam>::capabilities();
    static_assert(!std::is_copy_assignable_v<weft::capabilities>);
    EXPECT_EQ(caps.backend, TypeParam::name);
    EXPECT_FALSE(caps.device.empty());
    EXPECT_GT(caps.free_memory_bytes, 0u);
    EXPECT_LE(caps.free_memory_bytes, caps.global_memory_bytes);
    if (caps.backend == "vulkan")
        EXPECT_TRUE(caps.lane_width >= 4 && std::has_single_bit(caps.lane_width));
    else
        EXPECT_EQ(caps.lane_width, caps.backend == "cpu" ? 1u : caps.backend == "avx2" ? 8u : 32u);
    EXPECT_EQ(caps.runtime_compilation, caps.backend == "vulkan");

    EXPECT_TRUE(caps.backend == "vulkan" || (caps.double_precision && caps.long_integers));
    const weft::allocation<TypeParam, double> beyond_float(1024, 1 + 0x1p-40);
    EXPECT_EQ(weft::parallel<TypeParam>::sum(beyond_float.begin(), 1024), 1024 + 0x1p-30);

    // As in tests/linalg, which exercises them, although this file does not include that layer.
    EXPECT_TRUE(caps.dense_linear_algebra && caps.sparse_linear_algebra &&
                caps.prepared_dense_matrices && caps.prepared_sparse_matrices &&
                caps.reusable_sparse_factorizations && caps.batched_linear_algebra);
    EXPECT_EQ(caps.native_factorizations, caps.backend != "vulkan");
    EXPECT_EQ(caps.native_sparse_factorizations, weft::host_system<TypeParam>);
}

WEFT_SUITE(temporaries);

TYPED_TEST(temporaries, do_not_share_memory_while_they_live) {
    using temporary = weft::detail::temporary<TypeParam, u32>;
    const auto scope = weft::context<TypeParam>().make_current();
    weft::allocation<TypeParam, u8> scratch;
    const void* pooled = nullptr;
    {
        const weft::detail::lent_scratch<TypeParam> lent(scratch);
        for (const std::size_t size : {100, 1000}) {
            const temporary first(size), second(10);
            EXPECT_EQ(static_cast<void*>(first.data()), scratch.data());
            EXPECT_EQ(scratch.size(), 4 * size);
            EXPECT_NE(second.data(), first.data());
            pooled = second.data();
        }
    }
    EXPECT_EQ(temporary(10).data(), pooled);
}

} // namespace
} // namespace test
