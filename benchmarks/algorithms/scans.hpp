// The algorithms that make one pass: searches of unsorted elements, partitions and scans by key.
#pragma once

#include "family.hpp"
#include "peers.hpp"

#include <weft/algorithms/count_if.hpp>
#include <weft/algorithms/find_if.hpp>
#include <weft/algorithms/is_sorted.hpp>
#include <weft/algorithms/min_element.hpp>
#include <weft/algorithms/partition_copy.hpp>
#include <weft/algorithms/remove_if.hpp>
#include <weft/algorithms/scan_by_key.hpp>
#include <weft/algorithms/unique.hpp>

#include <thrust/count.h>
#include <thrust/extrema.h>
#include <thrust/find.h>
#include <thrust/functional.h>
#include <thrust/sort.h>
#if WEFT_HAS_CUDA
#include <cub/device/device_partition.cuh>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>
#include <cub/device/device_select.cuh>
#else
#include <thrust/partition.h>
#include <thrust/remove.h>
#include <thrust/scan.h>
#include <thrust/unique.h>

#include <algorithm>
#include <execution>
#endif

#include <concepts>
#include <cstddef>
#include <functional>
#include <limits>
#include <string>

namespace bench {
namespace scans {

template <class T>
struct below {
    using is_lanewise = void;
    T limit;

    template <class U>
    WEFT_HD auto operator()(const U& x) const {
        return x < limit;
    }
};

/// 1 in one place of `length`, and elsewhere 0.
struct starts_run_of {
    using is_lanewise = void;
    u64 length;

    template <class U>
    WEFT_HD auto operator()(const U& index) const {
        return scrambled(index) % length == 0u;
    }
};

template <class System, class T>
struct columns {
    using column = weft::allocation<System, T>;
    std::size_t n, found = 0;
    column random = make(spread::uniform), rising = make(spread::sorted),
           falling = make(spread::reversed), out = column(n), other = column(n);

    explicit columns(std::size_t size) : n(size) {}

    column make(spread shape) const {
        column made(n);
        weft::parallel<System>::transform(weft::counting_iterator<u64>(0), n, made.begin(),
                                          sort_key<T>{shape, n});
        return made;
    }

    task<System> giving_number(const std::string& name) {
        return {name, name_of<T>, n, [this] { return u64{found}; }};
    }

    task<System> giving_column(const std::string& name) {
        return {name, name_of<T>, n, [this] { return digest_of(out, found); }};
    }
};

template <class System, class T>
void enter_searches(columns<System, T>& data) {
    const std::size_t n = data.n;
    std::size_t& found = data.found;
    constexpr bool has_peers = std::same_as<System, fastest>;
    const auto enter_peers = [&]([[maybe_unused]] const task<System>& job,
                                 [[maybe_unused]] const T* first, [[maybe_unused]] auto thrusts,
                                 [[maybe_unused]] auto standard) {
        if constexpr (has_peers) {
            job.enter_peer("Thrust", [=, &found, on = thrust_with_storage()] {
                found = static_cast<std::size_t>(thrusts(on, first, first + n));
            });
#if !WEFT_HAS_CUDA
            job.enter_peer("std::par", [=, &found] {
                found = static_cast<std::size_t>(standard(std::execution::par, first, first + n));
            });
#endif
        }
    };

    for (auto* const in : {&data.random, &data.falling}) {
        const auto job = data.giving_number(in == &data.random ? "argmin" : "argmin, falling");
        job.enter([=, &found] { found = weft::min_element<System>(in->begin(), n); });
#if WEFT_HAS_CUDA
        if constexpr (has_peers)
            enter_cub_counting(job, found,
                               [=, least = data.out.data()](void* room, auto& bytes, auto* at) {
                                   return cub::DeviceReduce::ArgMin(room, bytes, in->data(), least,
                                                                    at, static_cast<long>(n));
                               });
#else
        enter_peers(
            job, in->data(),
            [](auto on, auto a, auto b) { return thrust::min_element(on, a, b) - a; },
            [](auto on, auto a, auto b) { return std::min_element(on, a, b) - a; });
#endif
    }

    const auto both = data.giving_number("minmax_element");
    both.enter(
        [=, &data] { data.found = weft::minmax_element<System>(data.random.begin(), n).first; });
    enter_peers(
        both, data.random.data(),
        [](auto on, auto a, auto b) { return thrust::minmax_element(on, a, b).first - a; },
        [](auto on, auto a, auto b) { return std::minmax_element(on, a, b).first - a; });

    const below<T> half{std::numeric_limits<T>::max() / 2};
    const auto count = data.giving_number("count_if");
    count.enter([=, &data] { data.found = weft::count_if<System>(data.random.begin(), n, half); });
    enter_peers(
        count, data.random.data(),
        [=](auto on, auto a, auto b) { return thrust::count_if(on, a, b, half); },
        [=](auto on, auto a, auto b) { return std::count_if(on, a, b, half); });

    for (const bool early : {false, true}) {
        const below<T> wanted{early ? std::numeric_limits<T>::max() / 100 * 99 : 1};
        const auto find = data.giving_number(early ? "find_if, at 1%" : "find_if, at the end");
        find.enter(
            [=, &data] { data.found = weft::find_if<System>(data.falling.begin(), n, wanted); });
        enter_peers(
            find, data.falling.data(),
            [=](auto on, auto a, auto b) { return thrust::find_if(on, a, b, wanted) - a; },
            [=](auto on, auto a, auto b) { return std::find_if(on, a, b, wanted) - a; });
    }

    const auto sorted = data.giving_number("is_sorted");
    sorted.enter([=, &data] { data.found = weft::is_sorted<System>(data.rising.begin(), n); });
    enter_peers(
        sorted, data.rising.data(),
        [](auto on, auto a, auto b) { return thrust::is_sorted(on, a, b); },
        [](auto on, auto a, auto b) { return std::is_sorted(on, a, b); });
}

template <class System, class T>
void enter_partitions(columns<System, T>& data, unsigned percent) {
    const std::size_t n = data.n;
    const below<T> pred{std::numeric_limits<T>::max() / 100 * percent};
    const std::string suffix = ", " + std::to_string(percent) + "%";
    auto split = data.giving_column("partition" + suffix),
         remove = data.giving_column("remove_if" + suffix);
    remove.prepare = [&data] { weft::copy(data.random, data.out); };
    split.enter([=, &data] {
        data.found = weft::partition_copy<System>(data.random.begin(), n, data.out.begin(),
                                                  data.other.begin(), pred);
    });
    remove.enter([=, &data] { data.found = weft::remove_if<System>(data.out.begin(), n, pred); });
    if constexpr (std::same_as<System, fastest>) {
        T *const in = data.random.data(), *const out = data.out.data();
#if WEFT_HAS_CUDA
        const int size = static_cast<int>(n);
        enter_cub_counting(split, data.found, [=](void* room, auto& bytes, auto* count) {
            return cub::DevicePartition::If(room, bytes, in, out, count, size, pred);
        });
        enter_cub_counting(remove, data.found, [=](void* room, auto& bytes, auto* count) {
            return cub::DeviceSelect::If(room, bytes, out, count, size, thrust::not_fn(pred));
        });
#else
        const auto note = [=, &data](const T* end) {
            data.found = static_cast<std::size_t>(end - out);
        };
        T* const rest = data.other.data();
        split.enter_peer("Thrust", [=] {
            note(thrust::partition_copy(thrust::device, in, in + n, out, rest, pred).first);
        });
        split.enter_peer("std::par", [=] {
            note(std::partition_copy(std::execution::par, in, in + n, out, rest, pred).first);
        });
        remove.enter_peer("Thrust",
                          [=] { note(thrust::remove_if(thrust::device, out, out + n, pred)); });
        remove.enter_peer("std::par",
                          [=] { note(std::remove_if(std::execution::par, out, out + n, pred)); });
#endif
    }
}

template <class System, class T>
void enter_runs(columns<System, T>& data, u64 length) {
    const std::size_t n = data.n;
    auto& keys = make_owned<weft::allocation<System, T>>(n);
    weft::parallel<System>::transform(weft::counting_iterator<u64>(0), n, keys.begin(),
                                      starts_run_of{length});
    weft::parallel<System>::inclusive_scan(keys.begin(), n, keys.begin(), std::plus{});

    const std::string suffix = ", runs of " + std::to_string(length);
    auto scan = data.giving_column("scan by key" + suffix),
         exclusive = data.giving_column("exclusive" + suffix);
    scan.prepare = exclusive.prepare = [&data] { data.found = data.n; };
    const auto unique = data.giving_column("unique_by_key" + suffix);
    const auto values = data.random.begin(), results = data.out.begin();
    auto in_place = data.giving_column("scan by key in place" + suffix);
    in_place.prepare = [=, &data] {
        weft::parallel<System>::transform(values, data.found = n, results, std::identity{});
    };
    in_place.enter(
        [=, &keys] { weft::inclusive_scan_by_key<System>(keys.begin(), n, results, results); });
    scan.enter(
        [=, &keys] { weft::inclusive_scan_by_key<System>(keys.begin(), n, values, results); });
    exclusive.enter(
        [=, &keys] { weft::exclusive_scan_by_key<System>(keys.begin(), n, values, results, 0); });
    unique.enter([=, &keys, &data] {
        data.found =
            weft::unique_by_key<System>(keys.begin(), n, values, data.other.begin(), results);
    });
    if constexpr (std::same_as<System, fastest>) {
        T *const key = keys.data(), *const in = data.random.data(), *const out = data.out.data(),
                 *const out_keys = data.other.data();
#if WEFT_HAS_CUDA
        const int size = static_cast<int>(n);
        auto& unused = make_owned<std::size_t>();
        enter_cub_counting(scan, unused, [=](void* room, auto& bytes, auto*) {
            return cub::DeviceScan::InclusiveSumByKey(room, bytes, key, in, out, size);
        });
        enter_cub_counting(in_place, unused, [=](void* room, auto& bytes, auto*) {
            return cub::DeviceScan::InclusiveSumByKey(room, bytes, key, out, out, size);
        });
        enter_cub_counting(exclusive, unused, [=](void* room, auto& bytes, auto*) {
            return cub::DeviceScan::ExclusiveSumByKey(room, bytes, key, in, out, size);
        });
        enter_cub_counting(unique, data.found, [=](void* room, auto& bytes, auto* count) {
            return cub::DeviceSelect::UniqueByKey(room, bytes, key, in, out_keys, out, count, size);
        });
#else
        const auto on = thrust::device;
        scan.enter_peer("Thrust",
                        [=] { thrust::inclusive_scan_by_key(on, key, key + n, in, out); });
        in_place.enter_peer("Thrust",
                            [=] { thrust::inclusive_scan_by_key(on, key, key + n, out, out); });
        exclusive.enter_peer("Thrust",
                             [=] { thrust::exclusive_scan_by_key(on, key, key + n, in, out); });
        unique.enter_peer("Thrust", [=, &data] {
            const auto ends = thrust::unique_by_key_copy(on, key, key + n, in, out_keys, out);
            data.found = static_cast<std::size_t>(ends.second - out);
        });
#endif
    }
}

} // namespace scans

template <class System>
void enter_scans(System, std::size_t n) {
    auto& narrow = make_owned<scans::columns<System, u32>>(n);
    scans::enter_searches(narrow);
    for (const unsigned percent : {1, 50})
        scans::enter_partitions(narrow, percent);
    for (const u64 length : {1, 8, 100'000})
        scans::enter_runs(narrow, length);

    auto& wide = make_owned<scans::columns<System, u64>>(n);
    scans::enter_searches(wide);
    scans::enter_partitions(wide, 50);
    scans::enter_runs(wide, 8);
}

} // namespace bench
