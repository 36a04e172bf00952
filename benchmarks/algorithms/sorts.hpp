// The stable and the segmented sorts.
#pragma once

#include "family.hpp"
#include "peers.hpp"
#include "segment_lengths.hpp"

#include <weft/algorithms/segmented_sort.hpp>
#include <weft/algorithms/stable_sort.hpp>

#include <thrust/iterator/zip_iterator.h>
#include <thrust/sort.h>

#include <algorithm>
#include <cstddef>
#include <string>
#include <type_traits>
#include <vector>

#if WEFT_HAS_CUDA
#include <cub/device/device_merge_sort.cuh>
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_segmented_sort.cuh>
#else
#include <execution>
#endif

// Its parallel form needs -pthread and -latomic.
#if !WEFT_HAS_CUDA && defined(_REENTRANT) && __has_include(<ips4o.hpp>)
#include <ips4o.hpp>
#include <tbb/info.h>
#define WEFT_BENCH_IPS4O
#endif

namespace bench {

/// An order that weft knows nothing about.
struct users_order {
    template <class U>
    WEFT_HD auto operator()(const U& a, const U& b) const {
        return a < b;
    }
};

/// Keys and a second column, which each run gets anew. CUB may leave its result in the second.
template <class System, class T>
struct sort_columns {
    std::size_t n;
    weft::allocation<System, T> keys, others;
    bool ends_in_others = false;

    explicit sort_columns(std::size_t size) : n(size), keys(size), others(size) {}

    task<System> named(const std::string& name, spread shape, bool has_two = false) {
        const auto digest = [=, this] {
            return digest_of(ends_in_others ? others : keys, n) +
                   (has_two ? 3 * digest_of(others, n) : 0);
        };
        const auto prepare = [=, this] {
            using par = weft::parallel<System>;
            par::transform(weft::counting_iterator<u64>(0), n, keys.begin(), sort_key<T>{shape, n});
            if (has_two)
                par::transform(weft::counting_iterator<u64>(n), n, others.begin(),
                               random_element<T>{});
            ends_in_others = false;
        };
        return {name, name_of<T>, n, digest, prepare};
    }
};

#if WEFT_HAS_CUDA

/// Enters `call(storage, bytes)`.
template <class Call>
void enter_cub_sort(const task<weft::cuda>& job, const Call& call) {
    std::size_t needed = 0;
    require_success(call(nullptr, needed));
    auto& storage = make_owned<weft::allocation<weft::cuda, char>>(needed + 1);
    job.enter_peer("CUB", [=, &storage] {
        std::size_t bytes = storage.size();
        require_success(call(storage.data(), bytes));
    });
}

/// Likewise for `call(storage, bytes, buffers)`, with both columns as its double buffer.
template <class Call>
void enter_cub_sort(const task<weft::cuda>& job, sort_columns<weft::cuda, u32>& data,
                    const Call& call) {
    enter_cub_sort(job, [=, &data](void* memory, std::size_t& bytes) {
        cub::DoubleBuffer<u32> buffers(data.keys.data(), data.others.data());
        const cudaError_t status = call(memory, bytes, buffers);
        data.ends_in_others = buffers.selector == 1;
        return status;
    });
}

#endif

template <class System, class T>
void enter_comparison_sort(sort_columns<System, T>& data, const std::string& keys, spread shape) {
    const std::size_t n = data.n;
    const auto job = data.named("stable_sort, less, " + keys, shape);
    job.enter([&, n] { weft::stable_sort<System>(data.keys.begin(), n, users_order{}); });
    if constexpr (std::is_same_v<System, fastest>) {
        T* const first = data.keys.data();
#if WEFT_HAS_CUDA
        enter_cub_sort(job, [=](void* memory, std::size_t& bytes) {
            return cub::DeviceMergeSort::StableSortKeys(memory, bytes, first, static_cast<int>(n),
                                                        users_order{});
        });
#else
        job.enter_peer("Thrust", [=] {
            thrust::stable_sort(thrust::device, first, first + n, users_order{});
        });
        job.enter_peer("std::par", [=] {
            std::stable_sort(std::execution::par, first, first + n, users_order{});
        });
#endif
#ifdef WEFT_BENCH_IPS4O
        auto& pool = make_owned<ips4o::StdThreadPool>(tbb::info::default_concurrency());
        job.enter_peer(
            "IPS4o", [=, &pool] { ips4o::parallel::sort(first, first + n, users_order{}, pool); });
#endif
    }
}

template <class System>
void enter_two_column_sorts(sort_columns<System, u32>& data) {
    const std::size_t n = data.n;
    const auto by_key = data.named("stable_sort_by_key, less", spread::uniform, true),
               zipped = data.named("stable_sort, zipped keys", spread::zipf, true);
    const auto keys = data.keys.begin(), others = data.others.begin();
    by_key.enter([=] { weft::stable_sort_by_key<System>(keys, n, others, users_order{}); });
    zipped.enter([=] { weft::stable_sort<System>(weft::zip_iterator(keys, others), n); });
    if constexpr (std::is_same_v<System, fastest>) {
        const auto on = thrust_with_storage();
        u32 *const a = data.keys.data(), *const b = data.others.data();
        const auto rows = thrust::make_zip_iterator(a, b);
        by_key.enter_peer("Thrust",
                          [=] { thrust::stable_sort_by_key(on, a, a + n, b, users_order{}); });
        zipped.enter_peer("Thrust", [=] {
            thrust::stable_sort(on, rows, rows + static_cast<std::ptrdiff_t>(n));
        });
    }
}

template <class System>
void enter_radix_sort(sort_columns<System, u32>& data) {
    const std::size_t n = data.n;
    const auto job = data.named("stable_sort", spread::uniform);
    job.enter([&, n] { weft::stable_sort<System>(data.keys.begin(), n); });
    if constexpr (std::is_same_v<System, fastest>) {
#if WEFT_HAS_CUDA
        enter_cub_sort(job, data, [=](void* memory, std::size_t& bytes, auto& buffers) {
            return cub::DeviceRadixSort::SortKeys(memory, bytes, buffers, static_cast<int>(n));
        });
#else
        u32* const first = data.keys.data();
        job.enter_peer("Thrust", [=] { thrust::stable_sort(thrust::device, first, first + n); });
#endif
    }
}

template <class System>
void enter_segmented_sort(sort_columns<System, u32>& data, const segment_lengths& lengths) {
    const std::vector<u32> on_host = lengths.offsets(data.n);
    auto& offsets = make_owned<weft::allocation<System, u32>>(on_host);
    const std::size_t segments = offsets.size() - 1;
    const auto job = data.named(std::string("segmented_sort, ") + lengths.name, spread::uniform);
    job.enter([&, segments] {
        weft::segmented_sort<System>(data.keys.begin(), offsets.begin(), segments);
    });
    if constexpr (std::is_same_v<System, fastest>) {
        const u32* const cuts = offsets.data();
#if WEFT_HAS_CUDA
        enter_cub_sort(job, data, [=, n = data.n](void* memory, std::size_t& bytes, auto& buffers) {
            return cub::DeviceSegmentedSort::StableSortKeys(memory, bytes, buffers, n, segments,
                                                            cuts, cuts + 1);
        });
#else
        job.enter_peer("std::par", [=, first = data.keys.data()] {
            std::for_each(std::execution::par, cuts, cuts + segments, [=](const u32& begin) {
                std::stable_sort(first + begin, first + (&begin)[1]);
            });
        });
#endif
    }
}

template <class System>
void enter_sorts(System, std::size_t n) {
    auto& narrow = make_owned<sort_columns<System, u32>>(n);
    enter_radix_sort(narrow);
    enter_comparison_sort(narrow, "uniform", spread::uniform);
    enter_comparison_sort(narrow, "Zipf", spread::zipf);
    enter_comparison_sort(make_owned<sort_columns<System, u64>>(n), "uniform", spread::uniform);
    enter_two_column_sorts(narrow);
    for (const segment_lengths& lengths : all_segment_lengths)
        enter_segmented_sort(narrow, lengths);
    // Too long to merge quickly, and too short for a radix sort each.
    if (n > 40'000'000) enter_segmented_sort(narrow, {"mean 4000000", 4'000'000});
}

} // namespace bench
