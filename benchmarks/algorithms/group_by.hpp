// group_by beside a sort of pairs and a reduction by key.
#pragma once

#include "peers.hpp"

#include <weft/algorithms/group_by.hpp>

#if WEFT_HAS_CUDA
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_reduce.cuh>
#else
#include <thrust/copy.h>
#include <thrust/reduce.h>
#include <thrust/sort.h>
#endif

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <functional>
#include <string>
#include <utility>

namespace bench {

/// Keys from 0 up in random order; the same, hashed; hashed and skewed; or in ascending order.
enum class key_spread { dense, hashed, zipf, sorted };

struct group_key {
    using is_lanewise = void;
    key_spread shape;
    u64 groups, n;

    template <class U>
    WEFT_HD auto operator()(const U& index) const {
        const U bits = scrambled(U(index + n));
        U key = (bits >> 32) * groups >> 32;
        if (shape == key_spread::sorted) key = index * groups / n;
        if (shape == key_spread::zipf) key = key >> (bits & 0xffffu) % weft::bit_width(groups);
        if (shape == key_spread::hashed || shape == key_spread::zipf) key = scrambled(key);
        return weft::cast<u32>(key);
    }

    bool operator==(const group_key&) const = default;
};

/// Sums values of `T`. The tasks share their input, which is made again when the keys change.
template <class System, class T>
class group_by_contest {
    using par = weft::parallel<System>;

public:
    explicit group_by_contest(std::size_t n) : n_(n) {
        par::transform(weft::counting_iterator<u64>(0), n, values_.begin(), random_element<T>{});
        for (const u64 groups : {4, 1000, 100'000, 10'000'000}) {
            enter(groups, "dense", key_spread::dense);
            enter(groups, "hashed", key_spread::hashed);
        }
        enter(1, "dense", key_spread::dense);
        enter(1000, "Zipf", key_spread::zipf);
        enter(100'000, "sorted", key_spread::sorted);
    }

private:
    void enter(u64 groups, const std::string& name, key_spread shape) {
        const task<System> job{
            "group_by " + std::to_string(groups) + " (" + name + ")", name_of<T>, n_,
            [this] { return digest_of(out_keys_, count_) + digest_of(out_values_, count_); },
            [this, keys = group_key{shape, groups, n_}] {
                if (std::exchange(held_, keys) != keys)
                    par::transform(weft::counting_iterator<u64>(0), n_, keys_.begin(), keys);
            }};
        job.enter([this] {
            count_ = weft::group_by<System>(keys_.begin(), n_, values_.begin(), out_keys_.begin(),
                                            out_values_.begin(), std::plus<>{});
        });
        if constexpr (std::same_as<System, fastest>) enter_peer(job);
    }

    void enter_peer(const task<System>& job) {
        sorted_keys_.resize(n_);
        sorted_values_.resize(n_);
        u32* const keys = sorted_keys_.data();
        T* const values = sorted_values_.data();
#if WEFT_HAS_CUDA
        const auto sort = [=, this](void* storage, std::size_t& bytes) {
            return cub::DeviceRadixSort::SortPairs(storage, bytes, keys_.data(), keys,
                                                   values_.data(), values, static_cast<int>(n_));
        };
        std::size_t needed = 0;
        require_success(sort(nullptr, needed));
        storage_.resize(needed);
        enter_cub_counting(job, count_, [=, this](void* storage, std::size_t& bytes, auto* count) {
            std::size_t room = needed;
            if (storage != nullptr) require_success(sort(storage_.data(), room));
            return cub::DeviceReduce::ReduceByKey(storage, bytes, keys, out_keys_.data(), values,
                                                  out_values_.data(), count, ::cuda::std::plus<>{},
                                                  static_cast<int>(n_));
        });
#else
        job.enter_peer("Thrust", [=, this] {
            thrust::copy_n(thrust::device, keys_.data(), n_, keys);
            thrust::copy_n(thrust::device, values_.data(), n_, values);
            thrust::stable_sort_by_key(thrust::device, keys, keys + n_, values);
            const auto ends = thrust::reduce_by_key(thrust::device, keys, keys + n_, values,
                                                    out_keys_.data(), out_values_.data());
            count_ = static_cast<std::size_t>(ends.first - out_keys_.data());
        });
#endif
    }

    template <class Element>
    using column = weft::allocation<System, Element>;

    std::size_t n_, count_ = 0;
    column<u32> keys_ = column<u32>(n_), out_keys_ = column<u32>(n_), sorted_keys_;
    column<T> values_ = column<T>(n_), out_values_ = column<T>(n_), sorted_values_;
    column<char> storage_; ///< That of CUB's sort.
    group_key held_{};
};

template <class System>
void enter_group_by(System, std::size_t n) {
    make_owned<group_by_contest<System, u32>>(n);
    make_owned<group_by_contest<System, float>>(n);
}

} // namespace bench
