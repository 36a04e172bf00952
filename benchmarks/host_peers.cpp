#include "host_peers.hpp"

#include "thrust_peer.hpp"

#include <oneapi/tbb/parallel_for.h>
#include <thrust/system/tbb/execution_policy.h>

#include <algorithm>
#include <cstring>
#include <execution>
#include <numeric>

namespace bench {
namespace {

template <class T>
void enter_memcpy(workload<weft::cpu, T>& work) {
    work.enter("copy", "memcpy", result::column, [&work] {
        const auto threads = static_cast<std::size_t>(tbb::this_task_arena::max_concurrency());
        tbb::parallel_for(
            std::size_t{0}, threads,
            [&](std::size_t k) {
                const std::size_t first = work.n * k / threads, last = work.n * (k + 1) / threads;
                std::memcpy(&work.out[first], &work.random[first], (last - first) * sizeof(T));
            },
            tbb::static_partitioner{});
        return work.n;
    });
}

template <class T>
void enter_standard_library(workload<weft::cpu, T>& work) {
    using std::execution::par;
    const std::size_t n = work.n;
    T *random = work.random.data(), *out = work.out.data();
    const char* const name = "std::par";
    work.enter("sum", name, result::number, [=] { return std::reduce(par, random, random + n); });
    work.enter("scan", name, result::column,
               [=] { return std::inclusive_scan(par, random, random + n, out) - out; });
    work.enter("copy_if", name, result::column,
               [=] { return std::copy_if(par, random, random + n, out, keeps_half<T>{}) - out; });
    work.enter("sort", name, result::sorted_keys, [=] {
        std::sort(par, out, out + n);
        return n;
    });
}

} // namespace

template <class T>
void enter_host_peers(workload<weft::cpu, T>& work) {
    enter_memcpy(work);
    enter_thrust(work,
                 thrust::tbb::tag{}); // thrust::tbb::par would run scan and copy_if on one core
    enter_standard_library(work);
}

template void enter_host_peers(workload<weft::cpu, u32>&);
template void enter_host_peers(workload<weft::cpu, u64>&);
template void enter_host_peers(workload<weft::cpu, float>&);

} // namespace bench
