// What can go wrong on the fibers that run a group.
#include "support/conformance.hpp"
#include "support/data.hpp"

#include <weft/groups.hpp>

#include <atomic>
#include <cstdint>
#include <functional>
#include <stdexcept>
#include <vector>

namespace test {
namespace {

TEST(fibers, pass_an_exception_to_the_caller_and_then_work_again) {
    std::atomic<u32> passed = 0;
    const auto run = [&](u32 thrower) {
        weft::for_each_group<weft::cpu, 64>(50, [&](auto group) {
            group.barrier();
            if (group.index() * 64 + group.thread() == thrower) throw std::domain_error("mine");
            group.barrier();
            ++passed;
        });
    };
    EXPECT_TRUE(throws<std::domain_error>("mine", [&] { run(1234); }));
    passed = 0;
    run(UINT32_MAX);
    EXPECT_EQ(passed, 50u * 64);
}

TEST(fibers, may_run_groups_of_their_own) {
    std::vector<u32> totals(3);
    weft::for_each_group<weft::cpu, 64>(3, [&](auto outer) {
        u32 inner_total = 0;
        if (outer.thread() == 9)
            weft::for_each_group<weft::cpu, 128>(1, [&](auto inner) {
                inner_total = weft::cooperative::reduce(inner, inner.thread(), std::plus<>{});
            });
        totals[outer.index()] = weft::cooperative::reduce(outer, inner_total, std::plus<>{});
    });
    EXPECT_EQ(totals, std::vector<u32>(3, 127 * 64));
}

TEST(fibers, name_the_limit_of_their_stacks) {
    EXPECT_TRUE(throws<weft::invalid_argument>("at most 224 KB", [] {
        weft::for_each_group<weft::cpu, 64>(1, [](auto group) {
            u32 large[60'000];
            asm volatile("" : : "r"(&large) : "memory");
            group.barrier();
        });
    }));
}

} // namespace
} // namespace test
