// cuda and vulkan beside CUB and Thrust, on whatever GPU there is.
#include "../examples/collatz.hpp"
#include "contest.hpp"
#include "labelling.hpp"
#include "workload.hpp"

#include <weft/weft.hpp>

#if WEFT_HAS_CUDA
#include "cub_peer.cuh"
#include "thrust_peer.hpp"

#include <thrust/execution_policy.h>
#endif
#if WEFT_HAS_VULKAN
#include "empty_submit.hpp"
#endif

#include <concepts>
#include <cstddef>
#include <cstdio>
#include <functional>
#include <string>

namespace bench {
namespace {

/// The host's time to queue 100 small calls, without the wait for them.
template <class System>
void enter_small_calls() {
    using par = weft::parallel<System>;
    auto& work = make_owned<workload<System, u32>>(std::size_t{1000});
    const auto enter = [&](const char* task, result kind, auto call) {
        work.enter(task, std::string(System::name), kind, [&work, call] {
            for (int k = 0; k < 100; ++k)
                call();
            return work.n;
        });
    };
    enter("queue 100 transforms", result::column, [&work] {
        par::transform(work.random.begin(), work.n, work.out.begin(), collatz_steps{});
    });
    enter("queue 100 scans", result::column, [&work] {
        par::inclusive_scan(work.random.begin(), work.n, work.out.begin(), std::plus<>{});
    });
    enter("queue 100 sorts", result::sorted_pairs,
          [&work] { par::sort_by_key(work.out, work.numbers); });
}

template <class System, class T>
void enter_size(std::size_t n) {
    using par = weft::parallel<System>;
    const std::string name(System::name);
    if (par::capabilities().free_memory_bytes < 10 * sizeof(T) * n) {
        std::printf("%s has too little memory for %zu elements\n", name.c_str(), n);
        return;
    }
    auto& work = make_owned<workload<System, T>>(n);
    if (sizeof(T) == 8)
        work.sorts.push_back({"sort pairs (32 bits vary)", result::sorted_pairs, spread::narrow});
    enter_weft<System>(work);
    if constexpr (std::same_as<T, u32>)
        work.enter("collatz", name, result::column, [&work] {
            par::transform(work.random.begin(), work.n, work.out.begin(), collatz_steps{});
            par::synchronize();
            return work.n;
        });
#if WEFT_HAS_CUDA
    if constexpr (std::same_as<System, weft::cuda>) make_owned<cub_contender<T>>(work);
#endif
#if WEFT_HAS_VULKAN
    if constexpr (std::same_as<System, weft::vulkan>)
        work.enter(overhead_task, name, result::number, [&submit = make_owned<empty_submit>()] {
            submit.run();
            return 0;
        });
#endif
}

template <class System>
void enter_system() {
    constexpr std::size_t odd = 200'000'033;
    enter_small_calls<System>();
    enter_size<System, u32>(1'000'000);
    enter_size<System, float>(1'000'000);
    enter_size<System, u32>(std::size_t{1} << 24);
    enter_size<System, u32>(std::size_t{1} << 28);
    enter_size<System, u64>(odd / 2 + 1);
    enter_size<System, float>(odd);
    enter_labelling<System>();
#if WEFT_HAS_CUDA
    if constexpr (std::same_as<System, weft::cuda>)
        for (int bits = 10; bits <= 20; bits += 2) {
            auto& work = make_owned<workload<System, u32>>(std::size_t{1} << bits);
            enter_weft<System>(work);
            enter_thrust(work, thrust::device);
        }
#endif
}

} // namespace
} // namespace bench

int main(int argc, char** argv) {
    return bench::run_contest(argc, argv, {"gpu", bench::yardstick::median, "", "CUB"}, [] {
        std::string device = "no GPU";
        for (const weft::backend& backend : weft::backend::available()) {
            if (backend.name() == "cpu") break; // only software drivers follow
            backend.visit([&]<class System>(System) {
                if constexpr (!weft::host_system<System>) {
                    device = backend.capabilities().device;
                    bench::enter_system<System>();
                }
            });
        }
        return device;
    });
}
