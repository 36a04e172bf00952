// Merges, set operations and searches on two sorted inputs of n / 2 keys each, and the join.
#pragma once

#include "family.hpp"
#include "peers.hpp"

#include <weft/algorithms/binary_search.hpp>
#include <weft/algorithms/inner_join.hpp>
#include <weft/algorithms/merge.hpp>
#include <weft/algorithms/set_operations.hpp>

#include <thrust/binary_search.h>
#include <thrust/merge.h>
#include <thrust/set_operations.h>
#if WEFT_HAS_CUDA
#include <cub/device/device_merge.cuh>
#else
#include <execution>
#endif

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>

namespace bench {

/// A random number below `limit`, in one place of `rarity`, and elsewhere 0.
struct random_gap {
    using is_lanewise = void;
    u64 limit, rarity;

    template <class U>
    WEFT_HD U operator()(const U& index) const {
        const U bits = scrambled(index);
        return weft::select((bits & 0xffffffu) % rarity == 0u, (bits >> 24) % limit, 0u);
    }
};

template <class System, class T>
struct merge_work {
    using column = weft::allocation<System, T>;
    std::size_t half, count = 0;
    column a = column(half), b = column(half), out = column(2 * half);

    /// Runs of equal keys are about `run` long.
    merge_work(std::size_t n, u64 run) : half(n / 2) {
        for (column* const keys : {&a, &b}) {
            const weft::counting_iterator<u64> index(keys == &a ? 0 : half);
            weft::parallel<System>::transform(index, half, keys->begin(),
                                              random_gap{run == 1 ? 32U : 3U, run});
            weft::parallel<System>::inclusive_scan(keys->begin(), half, keys->begin(), std::plus{});
        }
    }

    task<System> named(const std::string& name) {
        return {name, name_of<T>, 2 * half, [this] { return digest_of(out, count); }};
    }
};

template <class System, class T>
void enter_merge_and_union(merge_work<System, T>& work, const std::string& suffix) {
    const std::size_t half = work.half;
    const auto merge = work.named("merge" + suffix), unite = work.named("set_union" + suffix);
    merge.enter([=, &work] {
        weft::merge<System>(work.a.begin(), half, work.b.begin(), half, work.out.begin());
        work.count = 2 * half;
    });
    unite.enter([=, &work] {
        work.count =
            weft::set_union<System>(work.a.begin(), half, work.b.begin(), half, work.out.begin());
    });
    if constexpr (std::same_as<System, fastest>) {
        T *const a = work.a.data(), *const b = work.b.data(), *const out = work.out.data();
        const auto on = thrust_with_storage();
        const auto enter_peer = [&](const auto& entered, const char* name, auto end_of_output) {
            entered.enter_peer(
                name, [=, &work] { work.count = static_cast<std::size_t>(end_of_output() - out); });
        };
        enter_peer(unite, "Thrust",
                   [=] { return thrust::set_union(on, a, a + half, b, b + half, out); });
#if WEFT_HAS_CUDA
        enter_peer(merge, "CUB", [=, &storage = make_owned<one_block>()] {
            const int size = static_cast<int>(half);
            std::size_t bytes = half; // more than it needs
            char* const room = storage.allocate(size);
            require_success(cub::DeviceMerge::MergeKeys(room, bytes, a, size, b, size, out));
            return out + 2 * half;
        });
#else
        constexpr auto par = std::execution::par;
        enter_peer(merge, "Thrust",
                   [=] { return thrust::merge(on, a, a + half, b, b + half, out); });
        enter_peer(merge, "std::par",
                   [=] { return std::merge(par, a, a + half, b, b + half, out); });
        enter_peer(unite, "std::par",
                   [=] { return std::set_union(par, a, a + half, b, b + half, out); });
#endif
    }
}

template <class System, class T>
void enter_lower_bound(merge_work<System, T>& work) {
    const std::size_t half = work.half;
    auto& random = make_owned<weft::allocation<System, T>>(half);
    weft::parallel<System>::transform(weft::counting_iterator<u64>(2 * half), half, random.begin(),
                                      random_gap{16 * half, 1});
    for (auto* const needles : {&random, &work.b}) {
        const auto search =
            work.named(needles == &random ? "lower_bound, random" : "lower_bound, sorted");
        search.enter([=, &work] {
            weft::lower_bound<System>(work.a.begin(), half, needles->begin(), half,
                                      work.out.begin());
            work.count = half;
        });
        if constexpr (std::same_as<System, fastest>)
            search.enter_peer("Thrust", [=, &work, on = thrust_with_storage()] {
                T *const sorted = work.a.data(), *const first = needles->data();
                thrust::lower_bound(on, sorted, sorted + half, first, first + half,
                                    work.out.data());
                work.count = half;
            });
    }
}

/// Each key of a table once, in a random order.
struct primary_key {
    using is_lanewise = void;
    u64 rows;

    template <class U>
    WEFT_HD U operator()(const U& index) const {
        return index * 2654435761u % rows; // a prime
    }
};

/// Joins two tables of at most 10^7 rows, to about as many pairs. No peer has the call.
template <class System, class T>
void enter_inner_join(std::size_t n) {
    using par = weft::parallel<System>;
    const std::size_t rows = std::min<std::size_t>(n, 10'000'000);
    const auto keys = [&](auto key_at) {
        auto& column = make_owned<weft::allocation<System, T>>(rows);
        par::transform(weft::counting_iterator<u64>(0), rows, column.begin(), key_at);
        return column.begin();
    };
    const auto primary = keys(primary_key{rows}), uniform = keys(random_gap{rows, 1}),
               zipf = keys(sort_key<T>{spread::zipf, rows});
    const auto enter_join = [&](const char* name, auto left, auto right) {
        auto& found = make_owned<weft::row_pairs<System>>();
        const auto digest = [&found] {
            return digest_of(found.left, found.left.size()) ^
                   digest_of(found.right, found.right.size());
        };
        task<System>{name, name_of<T>, rows, digest, [&found] { found = {}; }}.enter(
            [=, &found] { found = weft::inner_join<System>(left, rows, right, rows); });
    };
    enter_join("inner_join", uniform, primary);
    enter_join("inner_join, Zipf left", zipf, primary);
    enter_join("inner_join, Zipf right", primary, zipf);
}

template <class System>
void enter_merges(System, std::size_t n) {
    auto& narrow = make_owned<merge_work<System, u32>>(n, 1U);
    auto& wide = make_owned<merge_work<System, u64>>(n, 1U);
    enter_merge_and_union(narrow, "");
    enter_merge_and_union(wide, "");
    enter_merge_and_union(make_owned<merge_work<System, u32>>(n, 8U), ", short runs");
    enter_merge_and_union(make_owned<merge_work<System, u32>>(n, 100U), ", long runs");
    enter_lower_bound(narrow);
    enter_lower_bound(wide);
    enter_inner_join<System, u32>(n);
    enter_inner_join<System, u64>(n);
}

} // namespace bench
