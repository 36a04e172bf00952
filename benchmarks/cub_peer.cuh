// CUB at its best: 32-bit sizes, storage ready, results written straight to the host.
#pragma once

#include "../examples/collatz.hpp"
#include "workload.hpp"

#include <weft/weft.hpp>

#include <cub/cub.cuh>

#include <algorithm>
#include <stdexcept>

namespace bench {

inline void check(cudaError_t status) {
    if (status != cudaSuccess) throw std::runtime_error(cudaGetErrorString(status));
}

class cub_contender {
public:
    explicit cub_contender(workload<weft::cuda>& work)
        : work_(work), spare_keys_(work.n), spare_values_(work.n) {
        check(cudaMallocHost(&result_, sizeof *result_));
        const int n = static_cast<int>(work.n);
        u32 *random = work.random.data(), *runs = work.runs.data(), *out = work.out.data(),
            *values = work.out_values.data(), *count = result_;

        enter("sum", result::number, [=](void* storage, std::size_t& bytes) {
            return cub::DeviceReduce::Sum(storage, bytes, random, count, n);
        });
        enter("scan", result::column, [=](void* storage, std::size_t& bytes) {
            return cub::DeviceScan::InclusiveSum(storage, bytes, random, out, n);
        });
        enter("scan_own_operator", result::column, [=](void* storage, std::size_t& bytes) {
            return cub::DeviceScan::InclusiveScan(storage, bytes, random, out, users_add{}, n);
        });
        enter("copy_if", result::column, [=](void* storage, std::size_t& bytes) {
            return cub::DeviceSelect::If(storage, bytes, random, out, count, n, is_even{});
        });
        enter("run_length", result::two_columns, [=](void* storage, std::size_t& bytes) {
            return cub::DeviceRunLengthEncode::Encode(storage, bytes, runs, out, values, count, n);
        });
        enter("reduce_by_key", result::two_columns, [=](void* storage, std::size_t& bytes) {
            return cub::DeviceReduce::ReduceByKey(storage, bytes, runs, out, random, values, count,
                                                  ::cuda::std::plus<>{}, n);
        });
        enter("collatz", result::column, [=](void* storage, std::size_t& bytes) {
            bytes = 1;
            return storage == nullptr
                       ? cudaSuccess
                       : cub::DeviceTransform::Transform(random, out, n, collatz_steps{});
        });
        // An even number of passes leaves the result where the input was.
        enter("sort_u32", result::sorted_keys, [=, this](void* storage, std::size_t& bytes) {
            auto keys = with_spare(out);
            return cub::DeviceRadixSort::SortKeys(storage, bytes, keys, n);
        });
        enter_pair_sort("sort_u32_u32", result::sorted_pairs, out);
        enter_pair_sort("sort_u64_u32", result::sorted_wide_pairs, work.wide_keys.data());
    }

    cub_contender(const cub_contender&) = delete;
    cub_contender& operator=(const cub_contender&) = delete;
    ~cub_contender() { cudaFreeHost(result_); }

private:
    template <class Key>
    cub::DoubleBuffer<Key> with_spare(Key* keys) {
        return {keys, reinterpret_cast<Key*>(spare_keys_.data())};
    }

    template <class Key>
    void enter_pair_sort(const char* task, result kind, Key* key_data) {
        enter(task, kind, [=, this](void* storage, std::size_t& bytes) {
            auto keys = with_spare(key_data);
            cub::DoubleBuffer<u32> values(work_.out_values.data(), spare_values_.data());
            return cub::DeviceRadixSort::SortPairs(storage, bytes, keys, values,
                                                   static_cast<int>(work_.n));
        });
    }

    template <class Algorithm>
    void enter(const char* task, result kind, Algorithm algorithm) {
        std::size_t needed = 0;
        check(algorithm(nullptr, needed));
        storage_.resize(std::max(needed, storage_.size()));
        work_.enter(task, "cub", kind, [=, this] {
            std::size_t bytes = storage_.size();
            *result_ = static_cast<u32>(work_.n);
            check(algorithm(storage_.data(), bytes));
            check(cudaStreamSynchronize(nullptr));
            return *result_;
        });
    }

    workload<weft::cuda>& work_;
    weft::allocation<weft::cuda, u64> spare_keys_;
    weft::allocation<weft::cuda, u32> spare_values_;
    weft::allocation<weft::cuda, std::uint8_t> storage_;
    u32* result_ = nullptr;
};

} // namespace bench
