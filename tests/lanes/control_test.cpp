// Branches, loops, loads, stores and atomics affect active lanes only.
#include "support/conformance.hpp"
#include "support/data.hpp"
#include "support/lanes.hpp"

#include <algorithm>
#include <cstdint>
#include <limits>
#include <numeric>
#include <random>
#include <vector>

namespace test {
namespace {

WEFT_SUITE(control_flow);
WEFT_SUITE(lane_memory);

/// A loop of its own length in each lane, which changes a copy of its argument.
struct collatz_steps_and_start {
    using is_lanewise = void;

    template <class U>
    WEFT_HD auto operator()(U start) const {
        U n = start;
        weft::lane<u64, U> steps = 0u;
        weft::while_([&] { return n > 1u; },
                     [&] {
                         weft::if_((n & 1u) == 0u, [&] { n >>= 1u; }, [&] { n = n * 3u + 1u; });
                         ++steps;
                     });
        return steps << 32 | start;
    }
};

/// Nested loops and branches, with a condition that is no bool.
struct divisor_weights {
    using is_lanewise = void;

    template <class U>
    WEFT_HD U operator()(U n) const {
        U total = 0, d = n % 50;
        weft::while_([&] { return d; },
                     [&] {
                         weft::if_(n % d == 0, [&] {
                             U rest = d;
                             weft::while_(
                                 [&] { return rest > 0; },
                                 [&] {
                                     weft::if_(rest & 1, [&] { total += d; }, [&] { total -= 1; });
                                     rest /= 2;
                                 });
                         });
                         --d;
                     });
        return total;
    }
};

/// The inactive lanes would divide by 0, and the lowest number by -1.
template <class T>
struct guarded_division {
    using is_lanewise = void;
    T lowest;

    template <class U>
    WEFT_HD U operator()(U x) const {
        const U divisor = x % 5 - 1;
        U result = 7;
        weft::if_(divisor > 0, [&] { result = lowest / divisor + x % divisor; });
        return result;
    }
};

TYPED_TEST(control_flow, each_lane_has_its_own_trip_count) {
    EXPECT_EQ(collatz_steps_and_start{}(27u), u64{111} << 32 | 27);
    expect_as_scalars<TypeParam, u32>(collatz_steps_and_start{});
}

TYPED_TEST(control_flow, nests) {
    expect_as_scalars<TypeParam, i32>(divisor_weights{});
}

TYPED_TEST(control_flow, division_does_not_trap_in_inactive_lanes) {
    expect_as_scalars<TypeParam, i32>(guarded_division<i32>{INT32_MIN});
    expect_as_scalars<TypeParam, i64>(guarded_division<i64>{INT64_MIN});
}

/// `to[i] = from[index[i]]` and `back[index[i]] = i`, where the index is in range.
template <class System, class T, class Index>
struct follow_index {
    using is_lanewise = void;
    weft::pointer<System, const Index> index;
    weft::pointer<System, const T> from;
    weft::pointer<System, T> to, back;

    template <class U>
    WEFT_HD void operator()(U i) const {
        const auto place = weft::load(index, i);
        weft::if_(weft::cast<u64>(place) < from.size(), [&] {
            weft::store(to, i, weft::load(from, place));
            weft::store(back, place, i);
        });
    }
};

template <class System, class T, class Index>
void expect_masked_access() {
    constexpr u32 n = 1003;
    // In order, then shuffled; in both, some indices point far outside.
    std::vector<Index> index(n);
    std::iota(index.begin(), index.end(), 0);
    std::shuffle(index.begin() + 500, index.end(), std::mt19937(1));
    for (u32 i = 100; i < n; i += 1 + i % 7)
        index[i] = std::numeric_limits<Index>::max() - 3;

    const std::vector<T> from = random_below<T>(n, 100, 2);
    std::vector<T> to(n, 1), back(n, 1);
    const weft::allocation<System, Index> index_data(index);
    const weft::allocation<System, T> from_data(from);
    fenced<System, T> to_data(to), back_data(back);
    weft::parallel<System>::for_each(
        n, follow_index<System, T, Index>{index_data, from_data, to_data.view(), back_data.view()});
    for (u32 i = 0; i < n; ++i)
        if (const auto place = static_cast<std::size_t>(index[i]); place < n) {
            to[i] = from[place];
            back[place] = static_cast<T>(i);
        }
    EXPECT_TRUE(to_data.holds(to));
    EXPECT_TRUE(back_data.holds(back));
}

TYPED_TEST(lane_memory, inactive_lanes_neither_load_nor_store) {
    expect_masked_access<TypeParam, i8, u32>();
    expect_masked_access<TypeParam, u16, i64>();
    expect_masked_access<TypeParam, float, u16>();
    expect_masked_access<TypeParam, u64, i32>();
}

/// Five cells for each of three groups, so that lanes of one pack collide.
template <class System, class T>
struct contend {
    using is_lanewise = void;
    weft::pointer<System, const T> values;
    weft::pointer<System, T> cells;

    template <class U>
    WEFT_HD void operator()(U i) const {
        const auto value = weft::load(values, i);
        const U group = i % 3 * 5;
        weft::if_(i % 7 != 0, [&] {
            weft::atomic_add(cells, group, value >> 20);
            weft::atomic_min(cells, group + 1, value);
            weft::atomic_max(cells, group + 2, value);
            const auto winner = weft::atomic_compare_exchange(cells, group + 3, 0, 77) == T{0};
            weft::if_(winner, [&] {
                weft::atomic_add(cells, group + 4, weft::atomic_load(cells, group + 3));
            });
        });
    }
};

template <class System, class T>
void expect_serial_atomics() {
    const std::vector<T> values = random_bits<T>(100'003, 3);
    std::vector<T> expected;
    for (int group = 0; group < 3; ++group)
        expected.insert(expected.end(),
                        {0, std::numeric_limits<T>::max(), std::numeric_limits<T>::min(), 0, 0});
    const weft::allocation<System, T> input(values);
    weft::allocation<System, T> cells(expected);
    weft::parallel<System>::for_each(100'003, contend<System, T>{input, cells});
    for (std::size_t i = 0; i < values.size(); ++i) {
        if (i % 7 == 0) continue;
        T* const group = &expected[i % 3 * 5];
        group[0] += values[i] >> 20;
        group[1] = std::min(group[1], values[i]);
        group[2] = std::max(group[2], values[i]);
        group[3] = group[4] = 77;
    }
    EXPECT_EQ(weft::to_vector(cells), expected);
}

TYPED_TEST(lane_memory, atomics_act_once_for_each_active_lane) {
    expect_serial_atomics<TypeParam, i32>();
    expect_serial_atomics<TypeParam, u32>();
    expect_serial_atomics<TypeParam, i64>();
    expect_serial_atomics<TypeParam, u64>();
}

/// No operand of the atomic is a lane value, yet each lane must get a slot of its own.
template <class System>
struct append_multiples_of_three {
    using is_lanewise = void;
    weft::pointer<System, u32> count, queue;

    template <class U>
    WEFT_HD void operator()(U i) const {
        weft::if_(i % 3u == 0u, [&] {
            const auto slot = weft::atomic_add(count, 0, 1);
            weft::if_(slot < queue.size(), [&] { weft::store(queue, slot, i); });
        });
    }
};

TYPED_TEST(lane_memory, an_atomic_on_scalars_serves_each_lane) {
    weft::allocation<TypeParam, u32> count{0}, queue(10'001);
    weft::parallel<TypeParam>::for_each(30'003u,
                                        append_multiples_of_three<TypeParam>{count, queue});
    ASSERT_EQ(weft::to_vector(count)[0], 10'001u);
    std::vector<u32> appended = weft::to_vector(queue);
    std::sort(appended.begin(), appended.end());
    for (u32 k = 0; k < appended.size(); ++k)
        ASSERT_EQ(appended[k], 3 * k);
}

} // namespace
} // namespace test
