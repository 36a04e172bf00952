#include "host_peers.hpp"

#include <oneapi/tbb/parallel_for.h>
#include <thrust/copy.h>
#include <thrust/iterator/constant_iterator.h>
#include <thrust/reduce.h>
#include <thrust/scan.h>
#include <thrust/sort.h>
#include <thrust/system/tbb/execution_policy.h>

#include <algorithm>
#include <cstring>
#include <execution>
#include <numeric>

namespace bench {
namespace {

void enter_memcpy(workload<weft::cpu>& work) {
    work.enter("copy", "memcpy", result::column, [&work] {
        const auto threads = static_cast<std::size_t>(tbb::this_task_arena::max_concurrency());
        tbb::parallel_for(
            std::size_t{0}, threads,
            [&](std::size_t k) {
                const std::size_t first = work.n * k / threads, last = work.n * (k + 1) / threads;
                std::memcpy(&work.out[first], &work.random[first], (last - first) * sizeof(u32));
            },
            tbb::static_partitioner{});
        return work.n;
    });
}

void enter_thrust(workload<weft::cpu>& work) {
    // thrust::tbb::par would run scan and copy_if on one core.
    const thrust::tbb::tag on_tbb;
    const std::size_t n = work.n;
    u32 *random = work.random.data(), *runs = work.runs.data(), *out = work.out.data(),
        *values = work.out_values.data();
    u64* wide_keys = work.wide_keys.data();

    const auto enter = [&](const char* task, result kind, auto call) {
        work.enter(task, "thrust-tbb", kind, call);
    };
    enter("sum", result::number, [=] { return thrust::reduce(on_tbb, random, random + n); });
    enter("scan", result::column,
          [=] { return thrust::inclusive_scan(on_tbb, random, random + n, out) - out; });
    enter("scan_own_operator", result::column, [=] {
        return thrust::inclusive_scan(on_tbb, random, random + n, out, users_add{}) - out;
    });
    enter("copy_if", result::column,
          [=] { return thrust::copy_if(on_tbb, random, random + n, out, is_even{}) - out; });
    enter("run_length", result::two_columns, [=] {
        return thrust::reduce_by_key(on_tbb, runs, runs + n, thrust::make_constant_iterator(1u),
                                     out, values)
                   .first -
               out;
    });
    enter("reduce_by_key", result::two_columns, [=] {
        return thrust::reduce_by_key(on_tbb, runs, runs + n, random, out, values).first - out;
    });
    enter("sort_u32", result::sorted_keys, [=] {
        thrust::sort(on_tbb, out, out + n);
        return n;
    });
    enter("sort_u32_u32", result::sorted_pairs, [=] {
        thrust::stable_sort_by_key(on_tbb, out, out + n, values);
        return n;
    });
    enter("sort_u64_u32", result::sorted_wide_pairs, [=] {
        thrust::stable_sort_by_key(on_tbb, wide_keys, wide_keys + n, values);
        return n;
    });
}

void enter_standard_library(workload<weft::cpu>& work) {
    using std::execution::par;
    const std::size_t n = work.n;
    u32 *random = work.random.data(), *out = work.out.data();

    const auto enter = [&](const char* task, result kind, auto call) {
        work.enter(task, "std-par", kind, call);
    };
    enter("sum", result::number, [=] { return std::reduce(par, random, random + n); });
    enter("scan", result::column,
          [=] { return std::inclusive_scan(par, random, random + n, out) - out; });
    enter("copy_if", result::column,
          [=] { return std::copy_if(par, random, random + n, out, is_even{}) - out; });
    enter("sort_u32", result::sorted_keys, [=] {
        std::sort(par, out, out + n);
        return n;
    });
}

} // namespace

void enter_host_peers(workload<weft::cpu>& work) {
    enter_memcpy(work);
    enter_thrust(work);
    enter_standard_library(work);
}

} // namespace bench
