// segmented_reduce beside CUB's, or a parallel loop over the segments. expand and
// for_each_in_segments beside the recipe of Thrust's examples: scatter each segment's number to its
// first element, and scan with the maximum.
#pragma once

#include "family.hpp"
#include "peers.hpp"
#include "segment_lengths.hpp"

#include <weft/algorithms/expand.hpp>
#include <weft/algorithms/for_each_in_segments.hpp>
#include <weft/algorithms/segmented_reduce.hpp>

#include <thrust/execution_policy.h>
#include <thrust/fill.h>
#include <thrust/for_each.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/scan.h>
#include <thrust/scatter.h>
#if WEFT_HAS_CUDA
#include <cub/device/device_segmented_reduce.cuh>
#else
#include <execution>
#endif

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <numeric>
#include <string>
#include <vector>

namespace bench {
namespace segments {

template <class System>
struct write_rank {
    weft::pointer<System, u32> out;

    template <class U>
    WEFT_HD void operator()(const U& index, const U&, const U& rank) const {
        weft::store(out, index, rank);
    }
};

struct length_between {
    template <class Pair>
    WEFT_HD auto operator()(const Pair& ends) const {
        return std::get<1>(ends) - std::get<0>(ends);
    }
};

struct times {
    u32 factor;

    template <class U>
    WEFT_HD U operator()(const U& x) const {
        return x * factor;
    }
};

struct rank_from_owner {
    const u32 *offsets, *owners;
    u32* out;

    WEFT_HD void operator()(u32 index) const { out[index] = index - offsets[owners[index]]; }
};

struct sum_of_segment {
    const u32 *values, *offsets;
    u32* sums;

    void operator()(std::size_t s) const {
        sums[s] = std::reduce(values + offsets[s], values + offsets[s + 1]);
    }
};

/// The memory that all tasks of one size share.
template <class System>
struct columns {
    explicit columns(std::size_t n)
        : values(n), out(n), owners(n), counts(n), offsets(n + 1), scratch(1024) {
        weft::parallel<System>::transform(weft::counting_iterator<u64>(0), n, values.begin(),
                                          random_element<u32>{});
    }

    weft::allocation<System, u32> values, out, owners, counts, offsets, expanded;
    weft::allocation<System, std::uint8_t> scratch;
};

/// Gives each of `n` elements the number of its segment.
template <class Policy>
void find_owners(Policy policy, const u32* counts, const u32* offsets, u32 segments, u32* owners,
                 u32 n) {
    const thrust::counting_iterator<u32> numbers(0);
    thrust::fill_n(policy, owners, n, 0u);
    thrust::scatter_if(policy, numbers, numbers + segments, offsets, counts, owners);
    thrust::inclusive_scan(policy, owners, owners + n, owners, weft::maximum<>{});
}

template <class System, class Offsets>
void enter_sums(columns<System>& data, const std::string& shape, Offsets cuts, std::size_t count) {
    const task<System> sums{"segmented sum, " + shape, "u32", data.values.size(),
                            [&data, count] { return digest_of(data.out, count); },
                            [&data, cuts, count] {
                                weft::parallel<System>::transform(
                                    cuts, count + 1, data.offsets.begin(), std::identity{});
                            }};
    sums.enter([&data, count] {
        weft::segmented_reduce<System>(data.values.begin(), data.offsets.begin(), count,
                                       data.out.begin(), 0u, std::plus<>{});
    });
    if constexpr (std::same_as<System, fastest>) {
        const u32 *values = data.values.data(), *offsets = data.offsets.data();
        u32* const out = data.out.data();
#if WEFT_HAS_CUDA
        sums.enter_peer("CUB", [=, &data] {
            std::size_t bytes = data.scratch.size();
            require_success(cub::DeviceSegmentedReduce::Sum(data.scratch.data(), bytes, values, out,
                                                            static_cast<int>(count), offsets,
                                                            offsets + 1));
        });
#else
        const sum_of_segment sum{values, offsets, out};
        const thrust::counting_iterator<std::size_t> numbers(0);
        sums.enter_peer("Thrust", [=] { thrust::for_each_n(thrust::device, numbers, count, sum); });
        sums.enter_peer("std::par", [=] {
            std::for_each_n(std::execution::par, offsets, count,
                            [=](const u32& own) { sum(static_cast<std::size_t>(&own - offsets)); });
        });
#endif
    }
}

template <class System>
void enter_visits(columns<System>& data, const std::string& shape,
                  const weft::allocation<System, u32>& cuts) {
    const auto n = static_cast<u32>(data.values.size()), count = static_cast<u32>(cuts.size() - 1);
    const auto find_counts = [&data, &cuts, count] {
        weft::parallel<System>::transform(weft::zip_iterator(cuts.begin(), cuts.begin() + 1), count,
                                          data.counts.begin(), length_between{});
    };
    const task<System> expansion{"expand, " + shape, "u32", n,
                                 [&data, n] { return digest_of(data.expanded, n); }, find_counts};
    const task<System> ranks{"for_each_in_segments, " + shape, "u32", n,
                             [&data, n] { return digest_of(data.out, n); }, find_counts};
    expansion.enter([&data, count] {
        data.expanded = {};
        data.expanded = weft::expand<System, u32>(data.counts.begin(), count);
    });
    ranks.enter([&data, &cuts, count] {
        weft::for_each_in_segments<System>(cuts.begin(), count, write_rank<System>{data.out});
    });
    if constexpr (std::same_as<System, fastest>) {
        const auto policy = thrust_with_storage();
        const u32* const counts = data.counts.data();
        expansion.enter_peer("Thrust", [=, &data] {
            data.expanded = {};
            data.expanded.resize(n);
            thrust::exclusive_scan(policy, counts, counts + count, data.offsets.data());
            find_owners(policy, counts, data.offsets.data(), count, data.expanded.data(), n);
        });
        ranks.enter_peer("Thrust", [=, &data, &cuts] {
            find_owners(policy, counts, cuts.data(), count, data.owners.data(), n);
            thrust::for_each_n(policy, thrust::counting_iterator<u32>(0), n,
                               rank_from_owner{cuts.data(), data.owners.data(), data.out.data()});
        });
    }
}

} // namespace segments

template <class System>
void enter_segments(System, std::size_t n) {
    auto& data = make_owned<segments::columns<System>>(n);
    const auto enter_even = [&](const char* shape, std::size_t count, std::size_t length) {
        const segments::times spaced{static_cast<u32>(length)};
        segments::enter_sums(
            data, shape, weft::transform_iterator(weft::counting_iterator<u32>(0), spaced), count);
    };
    for (const segment_lengths& lengths : all_segment_lengths) {
        const std::vector<u32> offsets = lengths.offsets(n);
        const auto& cuts = make_owned<weft::allocation<System, u32>>(offsets);
        segments::enter_sums(data, lengths.name, cuts.begin(), cuts.size() - 1);
        segments::enter_visits(data, lengths.name, cuts);
    }
    enter_even("all empty", n, 0);
    enter_even("all ones", n, 1);
    enter_even("one segment", 1, n);
}

} // namespace bench
