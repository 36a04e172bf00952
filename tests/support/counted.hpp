// Calls whose sizes and results stay in the system's memory, beside their textbook versions.
#pragma once

#include "data.hpp"
#include "functors.hpp"
#include "serial.hpp"
#include "sorting.hpp"

#include <weft/weft.hpp>

#include <algorithm>
#include <cstddef>
#include <functional>
#include <numeric>
#include <vector>

namespace test {

template <class T>
std::vector<T> first_of(std::vector<T> values, std::size_t n) {
    values.resize(n);
    return values;
}

/// `values`, with `start` in place of its first elements.
template <class T>
std::vector<T> starting_with(const std::vector<T>& start, std::vector<T> values) {
    std::ranges::copy(start, values.begin());
    return values;
}

template <class System, class Value, class Key, class... Order>
void expect_counted_sort(const std::vector<Key>& keys, weft::size_on<System> n, Order... order) {
    const std::vector<Value> values = random_bits<Value>(keys.size(), 77);
    const auto positions = sorted_positions(first_of(keys, n.get()), order...);
    const auto sorted = [&](const auto& column) {
        return starting_with(permuted(first_of(column, positions.size()), positions), column);
    };
    fenced<System, Key> key_data(keys);
    fenced<System, Value> value_data(values);
    weft::parallel<System>::sort_by_key(key_data.begin(), n, value_data.begin(), order...);
    EXPECT_TRUE(key_data.holds(sorted(keys)));
    EXPECT_TRUE(value_data.holds(sorted(values)));
}

/// Runs every kernel on the first `count` of `bound` elements.
template <class System>
void expect_counted_primitives(std::size_t bound, std::size_t count) {
    using par = weft::parallel<System>;
    SCOPED_TRACE(::testing::Message() << count << " of " << bound);
    const weft::result<System> counter(count);
    const weft::size_on<System> n(bound, counter);
    const compose<u32> op;
    const std::vector<u32> all = op.maps(bound, 1), all_keys = random_runs<u32>(bound, 300, 2);
    const std::vector<u32> in = first_of(all, std::min(count, bound));
    const std::vector<u32> keys = first_of(all_keys, in.size());
    const weft::allocation<System, u32> input(all), input_keys(all_keys);

    weft::result<System, u32> total(7);
    par::reduce(input.begin(), n, 0x30005u, op, total);
    EXPECT_EQ(total.get(), std::accumulate(in.begin(), in.end(), 0x30005u, op));
    par::sum(input.begin(), n, total);
    EXPECT_EQ(total.get(), std::accumulate(in.begin(), in.end(), 0u));
    EXPECT_EQ(par::sum(input.begin(), n), total.get());

    fenced<System, u32> copied(bound), filled(bound), scanned(bound), in_place(all);
    par::transform(input.begin(), n, copied.begin(), std::identity{});
    par::fill(filled.begin(), n, 5);
    par::inclusive_scan(input.begin(), n, scanned.begin(), op);
    par::exclusive_scan(in_place.begin(), n, in_place.begin(), 0x30005u, op);
    EXPECT_TRUE(copied.holds(in));
    EXPECT_TRUE(filled.holds(std::vector<u32>(in.size(), 5)));
    EXPECT_TRUE(scanned.holds(serial::inclusive_scan<u32>(in, op)));
    EXPECT_TRUE(in_place.holds(starting_with(serial::exclusive_scan(in, 0x30005u, op), all)));

    weft::result<System> found(SIZE_MAX);
    const std::vector<u32> odd = serial::copy_if(in, is_odd{});
    fenced<System, u32> kept(bound);
    EXPECT_EQ(par::copy_if(input.begin(), n, kept.begin(), is_odd{}, found).bound(), bound);
    EXPECT_EQ(found.get(), odd.size());
    EXPECT_TRUE(kept.holds(odd));

    const auto [run_keys, folds] = serial::reduce_by_key(keys, in, op);
    fenced<System, u32> out_keys(bound), out_folds(bound), lengths(bound);
    EXPECT_EQ(par::reduce_by_key(input_keys.begin(), n, input.begin(), out_keys.begin(),
                                 out_folds.begin(), op, found)
                  .get(),
              folds.size());
    EXPECT_EQ(par::run_length_encode(input_keys.begin(), n, out_keys.begin(), lengths.begin()),
              folds.size());
    EXPECT_TRUE(out_keys.holds(run_keys));
    EXPECT_TRUE(out_folds.holds(folds));
    EXPECT_TRUE(lengths.holds(
        serial::reduce_by_key(keys, std::vector<u32>(in.size(), 1), std::plus{}).second));

    expect_counted_sort<System, u32>(random_below<u32>(bound, 70'000, 3), n);
}

struct is_positive {
    using is_lanewise = void;

    template <class U>
    WEFT_HD auto operator()(const U& x) const {
        return x > 0;
    }
};

template <class System>
struct subtract_from {
    using is_lanewise = void;
    weft::pointer<System, const u32> total;

    template <class U>
    WEFT_HD U operator()(const U& x) const {
        return weft::load(total, 0) - x;
    }
};

/// Counts the positive keys that differ from each distinct one, without a wait.
template <class System, class Key>
struct tally_chain {
    weft::allocation<System, Key> input, kept{}, distinct{};
    weft::allocation<System, u32> others{};
    weft::result<System> kept_count{}, runs{};
    weft::result<System, u32> total{};

    explicit tally_chain(std::size_t n) : input(n), kept(n), distinct(n), others(n) {}

    void queue() {
        using par = weft::parallel<System>;
        const auto n =
            par::copy_if(input.begin(), input.size(), kept.begin(), is_positive{}, kept_count);
        par::sort(kept.begin(), n);
        const auto m = par::reduce_by_key(kept.begin(), n, weft::constant_iterator(1u),
                                          distinct.begin(), others.begin(), std::plus<>{}, runs);
        par::sum(others.begin(), m, total);
        par::transform(others.begin(), m, others.begin(), subtract_from<System>{total});
    }

    /// `run` calls `queue`, or launches a graph of it.
    template <class Run>
    void expect_right(u64 values, const Run& run) {
        const std::vector<Key> keys = random_below<Key>(input.size(), values, values);
        weft::copy(keys, input);
        run();
        std::vector<Key> positive = serial::copy_if(keys, is_positive{});
        positive = permuted(positive, sorted_positions(positive));
        auto [run_keys, counts] =
            serial::reduce_by_key(positive, std::vector<u32>(positive.size(), 1), std::plus{});
        for (u32& count : counts)
            count = static_cast<u32>(positive.size()) - count;
        ASSERT_EQ(runs.get(), counts.size());
        EXPECT_TRUE(same(weft::to_vector(distinct.subspan(0, counts.size())), run_keys));
        EXPECT_TRUE(same(weft::to_vector(others.subspan(0, counts.size())), counts));
    }
};

} // namespace test
