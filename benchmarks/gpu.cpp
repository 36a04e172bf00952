// cuda and vulkan beside CUB, on whatever GPU there is.
#include "../examples/collatz.hpp"
#include "contest.hpp"
#include "workload.hpp"

#include <weft/weft.hpp>

#if WEFT_HAS_CUDA
#include "cub_peer.cuh"
#endif
#if WEFT_HAS_VULKAN
#include "empty_submit.hpp"
#endif

#include <concepts>
#include <cstddef>
#include <cstdio>
#include <exception>
#include <functional>
#include <memory>
#include <string>
#include <utility>
#include <vector>

namespace bench {
namespace {

/// What the entries refer to.
using owners = std::vector<std::shared_ptr<void>>;

template <class T, class... Arguments>
T& make_owned(owners& owned, Arguments&&... arguments) {
    const auto made = std::make_shared<T>(std::forward<Arguments>(arguments)...);
    owned.push_back(made);
    return *made;
}

/// The host's time to queue 100 small calls, without the wait for them.
template <class System>
void enter_small_calls(owners& owned) {
    using par = weft::parallel<System>;
    auto& work = make_owned<workload<System>>(owned, std::size_t{1000});
    const auto enter = [&](const char* task, result kind, auto call) {
        work.enter(task, std::string(System::name), kind, [&work, call] {
            for (int k = 0; k < 100; ++k)
                call();
            return work.n;
        });
    };
    enter("queue_100_transforms", result::column, [&work] {
        par::transform(work.random.begin(), work.n, work.out.begin(), collatz_steps{});
    });
    enter("queue_100_scans", result::column, [&work] {
        par::inclusive_scan(work.random.begin(), work.n, work.out.begin(), std::plus<>{});
    });
    enter("queue_100_sorts", result::sorted_pairs,
          [&work] { par::sort_by_key(work.out, work.out_values); });
}

template <class System>
void enter_size(owners& owned, std::size_t n) {
    using par = weft::parallel<System>;
    const std::string name(System::name);
    if (par::capabilities().free_memory_bytes < 56 * n) {
        std::printf("%s has too little memory for %zu elements\n", name.c_str(), n);
        return;
    }
    auto& work = make_owned<workload<System>>(owned, n);
    enter_weft<System>(work);
    work.enter("collatz", name, result::column, [&work] {
        par::transform(work.random.begin(), work.n, work.out.begin(), collatz_steps{});
        par::synchronize();
        return work.n;
    });
#if WEFT_HAS_CUDA
    if constexpr (std::same_as<System, weft::cuda>) make_owned<cub_contender>(owned, work);
#endif
#if WEFT_HAS_VULKAN
    if constexpr (std::same_as<System, weft::vulkan>)
        work.enter(overhead_task, name, result::number,
                   [&submit = make_owned<empty_submit>(owned)] {
                       submit.run();
                       return std::size_t{0};
                   });
#endif
}

} // namespace
} // namespace bench

int main(int argc, char** argv) try {
    bench::owners owned;
    for (const weft::backend& backend : weft::backend::available()) {
        if (backend.name() == "cpu") break; // only software drivers follow
        backend.visit([&]<class System>(System) {
            if constexpr (!weft::host_system<System>) {
                std::printf("%s: %s\n", backend.name().c_str(),
                            backend.capabilities().device.c_str());
                bench::enter_small_calls<System>(owned);
                for (const int bits : {24, 28})
                    bench::enter_size<System>(owned, std::size_t{1} << bits);
            }
        });
    }
    if (!owned.empty())
        return bench::run_contest(argc, argv, {bench::yardstick::median, "", "cub"});
    std::puts("There is no GPU to measure.");
    return 0;
} catch (const std::exception& failure) {
    std::fprintf(stderr, "%s\n", failure.what());
    return 1;
}
