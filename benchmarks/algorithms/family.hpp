// What the benchmarks of the algorithms share. nvcc builds them for the GPUs, beside CUB and
// Thrust, and the C++ compiler for the host, beside Thrust on TBB and the standard library.
#pragma once

#include "../contest.hpp"
#include "../inputs.hpp"

#include <weft/weft.hpp>

#include <cstddef>
#include <functional>
#include <string>
#include <utility>

namespace bench {

#if WEFT_HAS_CUDA
using fastest = weft::cuda;
#elif WEFT_HAS_AVX2
using fastest = weft::avx2;
#else
using fastest = weft::cpu;
#endif

/// One task at one size, which weft and its peers enter in turn.
template <class System>
struct task {
    std::string name, type;
    std::size_t n;
    std::function<u64()> digest;
    std::function<void()> prepare = [] {};

    void enter_peer(std::string peer, std::function<void()> run) const {
        const auto and_wait = [](std::function<void()> step) {
            return [step = std::move(step)] {
                step();
                weft::parallel<System>::synchronize();
            };
        };
        bench::enter(
            {name, type, n, std::move(peer), and_wait(prepare), and_wait(std::move(run)), digest});
    }

    void enter(std::function<void()> run) const {
        enter_peer(std::string(System::name), std::move(run));
    }
};

/// Times the tasks that `enter(System{}, n)` enters, on one size at a time.
template <class Enter>
int run_family(int argc, char** argv, const Enter& enter) {
    constexpr bool on_gpus = WEFT_HAS_CUDA;
    int status = 0;
    for (const std::size_t n : {std::size_t{1'000'000}, std::size_t{1} << (on_gpus ? 28 : 25)}) {
        const yardstick against{on_gpus ? "algorithms-gpu" : "algorithms-host", yardstick::median,
                                "", on_gpus ? "CUB" : "Thrust", on_gpus ? "Thrust" : "std::par"};
        status |= run_contest(argc, argv, against, [&] {
#if WEFT_HAS_CUDA && WEFT_HAS_VULKAN
            enter(weft::vulkan{}, n);
#endif
            enter(fastest{}, n);
            return weft::parallel<fastest>::capabilities().device;
        });
    }
    return status;
}

} // namespace bench
