// What becomes of the host's numbers and variables in a traced functor.
#include "fixture.hpp"

#include <climits>
#include <cstddef>
#include <cstdlib>
#include <functional>
#include <tuple>
#include <vector>

namespace test {
namespace {

class tracing : public vulkan_test {
protected:
    /// `f(0)` to `f(9)`.
    template <class F>
    static std::vector<u32> table_of(F f) {
        on_vulkan<u32> out(10);
        vulkan::transform(weft::counting_iterator(0u), 10, out.begin(), f);
        return weft::to_vector(out);
    }
};

struct with_member {
    u32 k;

    template <class U>
    U operator()(const U& x) const {
        return (x + 1000u) / k + x % 7u * (k - 1u) + k / 50u;
    }
};

TEST_F(tracing, a_member_that_changes_costs_at_most_two_compilations) {
    // The count is of shaders that no cache on disk holds, so count the pipelines too.
    const auto scope = pretending().make_current();
    const std::size_t before = weft::compiled_shaders();
    for (u32 k = 1; k <= 100; ++k) {
        const std::vector<u32> table = table_of(with_member{k});
        for (u32 x = 0; x < 10; ++x)
            ASSERT_EQ(table[x], with_member{k}(x)) << "k = " << k;
    }
    EXPECT_LE(weft::compiled_shaders() - before, 2u);
    EXPECT_LE(pretend.pipelines, 2);
}

TEST_F(tracing, a_member_that_steers_the_host_gives_another_shader) {
    for (const bool doubles : {true, false, true})
        EXPECT_EQ(table_of([&](auto x) { return doubles ? x + x : x * x; })[9],
                  doubles ? 18u : 81u);
}

TEST_F(tracing, arguments_beyond_the_push_constants_go_to_a_buffer) {
    on_vulkan<u64> out(2);
    std::vector<u64> weights(300);
    const auto weigh = [&](auto x) {
        weft::lane<u64, decltype(x)> total = 0u;
        for (const u64 weight : weights)
            total = total * x + weight;
        return total;
    };
    std::vector<u64> expected;
    for (const std::size_t k : {0u, 1u}) { // both are queued before either runs
        weights = random_bits<u64>(weights.size(), k);
        vulkan::transform(weft::counting_iterator(3u), 1, out.subspan(k).begin(), weigh);
        expected.push_back(weigh(3u));
    }
    EXPECT_EQ(weft::to_vector(out), expected);
    weights = random_bits<u64>(3000, 2);
    EXPECT_TRUE(throws<weft::invalid_argument>("put large tables in an allocation",
                                               [&] { table_of(weigh); }));
}

TEST_F(tracing, a_scalar_that_changes_in_a_loop_or_a_branch_is_an_error) {
    const auto counts_in_a_scalar = [](auto n) {
        auto steps = 0u;
        weft::while_([&] { return n > 1u; },
                     [&] {
                         n /= 2u;
                         steps += 1u;
                     });
        return steps;
    };
    const auto sets_a_scalar = [](auto n) {
        bool large = false;
        weft::if_(n > 5u, [&] { large = true; });
        return large;
    };
    EXPECT_TRUE(throws<weft::invalid_argument>("must be a lane value",
                                               [&] { table_of(counts_in_a_scalar); }));
    EXPECT_TRUE(
        throws<weft::invalid_argument>("must be a lane value", [&] { table_of(sets_a_scalar); }));
    const auto passes_it_to_a_later_body = [](auto n) {
        unsigned step = 5;
        weft::if_(n > 1u, [&] { step = 9; });
        weft::if_(n > 0u, [&] { n += step; });
        return n;
    };
    const auto counts_within_its_body = [](auto n) {
        unsigned step = 1;
        weft::while_([&] { return n < 100u; }, [&] { n += step++; });
        return n;
    };
    EXPECT_TRUE(throws<weft::invalid_argument>("must be a lane value",
                                               [&] { table_of(passes_it_to_a_later_body); }));
    EXPECT_TRUE(throws<weft::invalid_argument>("must be a lane value",
                                               [&] { table_of(counts_within_its_body); }));
    EXPECT_EQ(table_of([](auto x) { return x + 1u; })[9], 10u);
}

/// Nests `left` branches.
template <class U>
void descend(const U& x, U& depth, unsigned left) {
    if (left > 0) weft::if_(x * 5u > depth, [&] { descend(x, ++depth, left - 1); });
}

TEST_F(tracing, a_recursion_that_only_lanes_end_is_an_error) {
    EXPECT_TRUE(throws<weft::invalid_argument>("write a recursion as a loop", [] {
        table_of([](auto x) {
            decltype(x) depth = 0u;
            descend(x, depth, UINT_MAX);
            return depth;
        });
    }));
}

TEST_F(tracing, a_variable_on_the_heap_is_found_too) {
    EXPECT_TRUE(throws<weft::invalid_argument>("must be a lane value", [] {
        table_of([](auto x) {
            std::vector<unsigned> factor{1};
            weft::if_(x > 5u, [&] { factor[0] = 2; });
            return x * factor[0];
        });
    }));
}

TEST_F(tracing, deep_nests_and_literals_are_right) {
    EXPECT_EQ(table_of([](auto x) {
                  decltype(x) depth = 0u;
                  descend(x, depth, 30);
                  return depth + weft::abs(weft::lane<i64, decltype(x)>(-5));
              })[9],
              35u);
}

TEST_F(tracing, an_access_at_a_scalar_index_runs_on_the_device) {
    const on_vulkan<u32> table{5, 6};
    EXPECT_EQ(table_of([&](auto x) {
                  auto total = weft::load(table.view(), 1);
                  total += x;
                  return total;
              })[9],
              15u);
    EXPECT_TRUE(throws<weft::invalid_argument>("as a scalar", [&] {
        table_of([&](auto x) { return weft::load(table.view(), 0) > 1u ? x : x + x; });
    }));
    EXPECT_TRUE(throws<weft::invalid_argument>("on the host, use weft::copy",
                                               [&] { weft::load(table.view(), 0); }));
}

TEST_F(tracing, a_functor_that_calls_a_primitive_is_an_error) {
    EXPECT_TRUE(throws<weft::invalid_argument>("cannot call primitives", [] {
        table_of([](auto x) { return x + vulkan::sum(weft::counting_iterator(0u), 3); });
    }));
}

TEST_F(tracing, columns_of_plain_structs_do_not_swap_in_place) {
    on_vulkan<std::div_t> a{{1, 2}}, b{{3, 4}};
    EXPECT_TRUE(throws<weft::invalid_argument>("swap columns of plain structs", [&] {
        vulkan::transform(weft::zip_iterator(a.begin(), b.begin()), 1,
                          weft::zip_iterator(b.begin(), a.begin()), std::identity{});
    }));
}

TEST_F(tracing, tuples_are_scanned_and_serve_as_keys) {
    const on_vulkan<u8> major{1, 1, 1, 2};
    const on_vulkan<double> minor{1, 1, 2, 2};
    on_vulkan<u8> largest(4);
    on_vulkan<double> totals(4);
    const weft::zip_iterator pairs(major.begin(), minor.begin());
    EXPECT_EQ(
        vulkan::run_length_encode(pairs, 4, weft::discard_iterator{}, weft::discard_iterator{}),
        3u);
    vulkan::inclusive_scan(pairs, 4, weft::zip_iterator(largest.begin(), totals.begin()),
                           [](auto a, auto b) {
                               return std::make_tuple(weft::max(std::get<0>(a), std::get<0>(b)),
                                                      std::get<1>(a) + std::get<1>(b));
                           });
    EXPECT_EQ(weft::to_vector(largest), (std::vector<u8>{1, 1, 1, 2}));
    EXPECT_EQ(weft::to_vector(totals), (std::vector<double>{1, 2, 4, 6}));
}

} // namespace
} // namespace test
