// What cpu and avx2 promise about threads.
#include "support/conformance.hpp"
#include "support/data.hpp"
#include "support/functors.hpp"
#include "support/serial.hpp"
#include "support/sorting.hpp"

#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>

#include <weft/algorithms/remove_if.hpp>

#include <atomic>
#include <cfenv>
#include <chrono>
#include <functional>
#include <numeric>
#include <stdexcept>
#include <thread>
#include <vector>

namespace test {
namespace {

/// More threads than a small machine has cores, so that they are interrupted at any point.
template <class System>
class host_threads : public on_system<System> {
    tbb::global_control limit_{tbb::global_control::max_allowed_parallelism, 8};
};
TYPED_TEST_SUITE(host_threads, systems, system_names);

TYPED_TEST(host_threads, all_round_as_the_caller_does) {
    using par = weft::parallel<TypeParam>;
    std::vector<float> in = random_below<float>(1'000'000, 1 << 24, 1);
    for (float& x : in)
        x /= 7;
    const weft::context<TypeParam> one(1), several(4), standard;
    const auto scan = [&](const weft::context<TypeParam>& threads, int mode) {
        const auto scope = threads.make_current();
        std::vector<float> out(in.size());
        std::fesetround(mode);
        par::inclusive_scan(in.begin(), in.size(), out.begin(), std::plus<>{});
        EXPECT_EQ(std::fegetround(), mode);
        std::fesetround(FE_TONEAREST);
        return out;
    };
    for (const int mode : {FE_TONEAREST, FE_UPWARD, FE_DOWNWARD, FE_TONEAREST}) {
        const std::vector<float> serial = scan(one, mode);
        EXPECT_TRUE(same(scan(several, mode), serial));
        EXPECT_TRUE(same(scan(standard, mode), serial));
    }
    EXPECT_GT(scan(several, FE_UPWARD).back(), scan(several, FE_DOWNWARD).back());
}

TYPED_TEST(host_threads, floating_results_do_not_depend_on_their_number) {
    using par = weft::parallel<TypeParam>;
    std::vector<float> in = random_below<float>(1'000'000, 1 << 24, 1);
    for (float& x : in)
        x = x / 7 - 1e6F;
    const auto scan_and_sum = [&](int threads) {
        const auto scope = weft::context<TypeParam>(threads).make_current();
        std::vector<float> out(in.size());
        par::inclusive_scan(in.begin(), in.size(), out.begin(), std::plus<>{});
        out.push_back(par::sum(in.begin(), in.size()));
        return out;
    };
    const std::vector<float> alone = scan_and_sum(1);
    for (int run = 0; run < 20; ++run)
        EXPECT_TRUE(same(scan_and_sum(2 + run % 7), alone));
}

TYPED_TEST(host_threads, a_sort_does_not_depend_on_their_number) {
    for (const int threads : {1, 3, 8}) {
        const auto scope = weft::context<TypeParam>(threads).make_current();
        expect_serial_sort_by_key<TypeParam>(random_below<u32>(many, 100'000, 1));
    }
}

/// Holds the thread that first meets `trigger` until `released`, for at most ten seconds.
struct stall {
    u32 trigger;
    std::atomic<bool> sprung{false}, released{false}, timed_out{false};

    void at(u32 value) {
        if (value != trigger || sprung.exchange(true)) return;
        const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(10);
        while (!released && !(timed_out = std::chrono::steady_clock::now() > deadline))
            std::this_thread::yield();
    }
};

TYPED_TEST(host_threads, others_finish_a_scan_in_place_past_a_stalled_tile) {
    const auto scope = weft::context<TypeParam>(4).make_current();
    std::vector<u32> values(1'000'000);
    std::iota(values.begin(), values.end(), 0);
    const std::vector<u32> expected = serial::inclusive_scan<u32>(values, std::plus<>{});

    // The stall ends only when the last element has been scanned, which takes all tiles before it.
    stall hold{40'000};
    const auto watched = [&](u32 x) {
        hold.at(x);
        return x;
    };
    const auto add = [&](u32 a, u32 b) {
        if (b == 999'999 && a + b == expected.back()) hold.released = true;
        return a + b;
    };
    weft::parallel<TypeParam>::inclusive_scan(weft::transform_iterator(values.data(), watched),
                                              values.size(), values.begin(), add);
    EXPECT_FALSE(hold.timed_out);
    EXPECT_TRUE(same(values, expected));
}

TYPED_TEST(host_threads, remove_if_overwrites_nothing_that_a_stalled_tile_has_yet_to_read) {
    const auto scope = weft::context<TypeParam>(4).make_current();
    std::vector<u32> values(200'000), expected(values.size() - 1);
    std::iota(values.begin(), values.end(), 0);
    std::iota(expected.begin(), expected.end(), 1);

    stall hold{40'000};
    values.resize(weft::remove_if<TypeParam>(values.begin(), values.size(), [&](u32 x) {
        hold.at(x);
        if (x == expected.back()) hold.released = true;
        return x == 0;
    }));
    EXPECT_TRUE(same(values, expected));
}

TYPED_TEST(host_threads, an_owner_does_not_overwrite_a_tile_that_is_being_recomputed) {
    const auto scope = weft::context<TypeParam>(4).make_current();
    std::vector<u32> values(200'000);
    std::iota(values.begin(), values.end(), 0);
    const std::vector<u32> expected = serial::inclusive_scan<u32>(values, std::plus<>{});

    // The owner stalls until a helper is in its tile. The helper then dawdles, halfway through.
    stall owner{40'000};
    const auto watched = [&](u32 x) {
        if (x == owner.trigger && owner.sprung && !owner.released.exchange(true))
            std::this_thread::sleep_for(std::chrono::milliseconds(100));
        owner.at(x);
        return x;
    };
    weft::parallel<TypeParam>::inclusive_scan(weft::transform_iterator(values.data(), watched),
                                              values.size(), values.begin(), std::plus<>{});
    EXPECT_FALSE(owner.timed_out);
    EXPECT_TRUE(same(values, expected));
}

TYPED_TEST(host_threads, an_exception_reaches_the_caller_and_the_next_call_works) {
    using par = weft::parallel<TypeParam>;
    const auto scope = weft::context<TypeParam>(4).make_current();
    std::vector<u32> in(many), out(many), more(many);
    std::iota(in.begin(), in.end(), 0);
    for (const u32 bad : {1u, 150'000u, u32{many - 1}}) {
        const auto check = [bad](u32 x) {
            if (x == bad) throw std::domain_error("a bad element");
            return true;
        };
        const auto last = [&](u32, u32 b) { return check(b) ? b : 0; };
        const auto expect_thrown = [](const std::function<void()>& call) {
            EXPECT_TRUE(throws<std::domain_error>("a bad element", call));
        };
        const weft::constant_iterator one_key(0);
        expect_thrown([&] { par::for_each(in, check); });
        expect_thrown([&] { par::transform(in.begin(), many, out.begin(), check); });
        expect_thrown([&] { par::reduce(in.begin(), many, 0u, last); });
        expect_thrown([&] { par::inclusive_scan(in.begin(), many, out.begin(), last); });
        expect_thrown([&] { par::copy_if(in.begin(), many, out.begin(), check); });
        expect_thrown([&] {
            par::reduce_by_key(one_key, one_key + many, in.begin(), more.begin(), out.begin(),
                               last);
        });
        EXPECT_EQ(par::copy_if(in.begin(), many, out.begin(), is_odd{}), many / 2);
    }
}

TYPED_TEST(host_threads, primitives_run_inside_tasks_and_inside_functors) {
    using par = weft::parallel<TypeParam>;
    const auto job = [](int seed) {
        const std::vector<u32> in = random_bits<u32>(100'000, static_cast<u64>(seed));
        std::vector<u32> out(in.size());
        par::inclusive_scan(in.begin(), in.size(), out.begin(), std::plus<>{});
        EXPECT_TRUE(same(out, serial::inclusive_scan<u32>(in, std::plus<>{})));
        expect_serial_sort_by_key<TypeParam>(in);
    };
    tbb::task_arena(8).execute([&] {
        tbb::parallel_for(0, 12, job);
        par::for_each(12, job);
    });
}

TYPED_TEST(host_threads, a_context_confines_calls_to_its_arena) {
    tbb::task_arena arena(3);
    const auto concurrency_in = [](const weft::context<TypeParam>& context) {
        const auto scope = context.make_current();
        std::vector<int> seen(100);
        weft::parallel<TypeParam>::for_each(
            seen, [](int& x) { x = tbb::this_task_arena::max_concurrency(); });
        return seen;
    };
    EXPECT_EQ(concurrency_in(weft::context<TypeParam>(arena)), std::vector<int>(100, 3));
    EXPECT_EQ(concurrency_in(weft::context<TypeParam>(5)), std::vector<int>(100, 5));
    EXPECT_TRUE(
        throws<weft::invalid_argument>("at least one thread", [] { weft::context<TypeParam>(0); }));
}

} // namespace
} // namespace test
