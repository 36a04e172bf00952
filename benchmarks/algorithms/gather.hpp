// sequence, gather, scatter, adjacent_difference, and a sort of zipped values.
#pragma once

#include "family.hpp"

#include <weft/algorithms/adjacent_difference.hpp>
#include <weft/algorithms/gather.hpp>
#include <weft/algorithms/scatter.hpp>
#include <weft/algorithms/sequence.hpp>

#include <thrust/adjacent_difference.h>
#include <thrust/execution_policy.h>
#include <thrust/gather.h>
#include <thrust/iterator/zip_iterator.h>
#include <thrust/scatter.h>
#include <thrust/sequence.h>
#include <thrust/sort.h>

#include <algorithm>
#include <cstddef>
#include <functional>
#include <numeric>
#include <type_traits>

#if !WEFT_HAS_CUDA
#include <execution>
#endif

namespace bench {

/// Thrust without a wait of its own, as a call of weft has none.
inline auto thrust_without_wait() {
#if WEFT_HAS_CUDA
    return thrust::cuda::par_nosync;
#else
    return thrust::device;
#endif
}

template <class T, class System>
void enter_moves(System, const weft::allocation<System, u32>& order) {
    const std::size_t n = order.size();
    auto &in = make_owned<weft::allocation<System, T>>(n),
         &out = make_owned<weft::allocation<System, T>>(n);
    weft::parallel<System>::transform(weft::counting_iterator<u64>(0), n, in.begin(),
                                      random_element<T>{});
    const auto named = [&](const char* name) {
        return task<System>{name, name_of<T>, n, [&out, n] { return digest_of(out, n); }};
    };
    const auto sequence = named("sequence"), gather = named("gather, random"),
               scatter = named("scatter, random"), difference = named("adjacent_difference");
    const auto from = in.begin(), to = out.begin();
    const auto map = order.begin();
    sequence.enter([=] { weft::sequence<System>(to, n, 5, 3); });
    gather.enter([=] { weft::gather<System>(map, n, from, to); });
    scatter.enter([=] { weft::scatter<System>(from, n, map, to); });
    difference.enter([=] { weft::adjacent_difference<System>(from, n, to); });

    if constexpr (std::is_same_v<System, fastest>) {
        const auto on = thrust_without_wait();
        T *const a = in.data(), *const b = out.data();
        const u32* const k = order.data();
        sequence.enter_peer("Thrust", [=] { thrust::sequence(on, b, b + n, T{5}, T{3}); });
        gather.enter_peer("Thrust", [=] { thrust::gather(on, k, k + n, a, b); });
        scatter.enter_peer("Thrust", [=] { thrust::scatter(on, a, a + n, k, b); });
        difference.enter_peer("Thrust", [=] { thrust::adjacent_difference(on, a, a + n, b); });
#if !WEFT_HAS_CUDA
        gather.enter_peer("std::par", [=] {
            std::transform(std::execution::par, k, k + n, b, [a](u32 i) { return a[i]; });
        });
        difference.enter_peer("std::par",
                              [=] { std::adjacent_difference(std::execution::par, a, a + n, b); });
#endif
    }
}

template <class System>
void enter_zipped_sort(System, const weft::allocation<System, u32>& order) {
    using column = weft::allocation<System, u32>;
    const std::size_t n = order.size();
    auto &keys = make_owned<column>(n), &first = make_owned<column>(n),
         &second = make_owned<column>(n);
    const task<System> sort{"sort_by_key, two columns", "u32", n,
                            [&, n] { return digest_of(first, n) + digest_of(second, n); },
                            [&, n] {
                                weft::copy(order, keys);
                                weft::sequence<System>(first.begin(), n);
                                weft::sequence<System>(second.begin(), n, 0, 3);
                            }};
    sort.enter([&] {
        weft::parallel<System>::sort_by_key(keys,
                                            weft::zip_iterator(first.begin(), second.begin()));
    });
    if constexpr (std::is_same_v<System, fastest>)
        sort.enter_peer("Thrust", [&, n] {
            thrust::stable_sort_by_key(thrust_without_wait(), keys.data(), keys.data() + n,
                                       thrust::make_zip_iterator(first.data(), second.data()));
        });
}

template <class System>
void enter_gather(System system, std::size_t n) {
    auto& order = make_owned<weft::allocation<System, u32>>(n);
    weft::allocation<System, u32> random(n);
    weft::parallel<System>::transform(weft::counting_iterator<u64>(0), n, random.begin(),
                                      random_element<u32>{});
    weft::sequence<System>(order.begin(), n);
    weft::parallel<System>::sort_by_key(random, order);
    enter_moves<u32>(system, order);
    enter_moves<u64>(system, order);
    enter_zipped_sort(system, order);
}

} // namespace bench
