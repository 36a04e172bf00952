// What each cuda primitive begins and ends with.
#pragma once

#include <weft/core/block_pool.hpp>
#include <weft/core/context.hpp>
#include <weft/core/divide_up.hpp>
#include <weft/core/error.hpp>
#include <weft/core/systems.hpp>
#include <weft/core/temporary.hpp>
#include <weft/systems/contract.hpp>
#include <weft/systems/cuda/driver.hpp>
#include <weft/systems/cuda/runtime.hpp>

#include <algorithm>
#include <climits>
#include <cstddef>
#include <string_view>

namespace weft::detail::cuda_impl {

/// From sm_90 on, a kernel is started while the one before still runs, which hides the latency of
/// its launch (programmatic dependent launch). This waits until all earlier work has ended.
__device__ inline void follow_earlier_work() {
#if __CUDA_ARCH__ >= 900
    asm volatile("griddepcontrol.wait;" ::: "memory");
#endif
}

struct grid_shape {
    unsigned blocks, threads;
    std::size_t shared_bytes = 0;
};

/// Of a kernel's code for one device.
struct kernel_facts {
    int device = -1, most_threads = 0;
    std::size_t static_shared_bytes = 0;
    bool may_start_early = false; ///< Code for an older architecture lacks the wait.
};

/// One primitive's hold on the current context, with its device selected.
class cuda_call {
public:
    /// For a call that needs no scratch, and so nothing of its stream.
    struct capturable {};

    cuda_call(std::string_view name, capturable)
        : name_(name), reporting_(driver_.reports(), name, stream()) {}
    explicit cuda_call(std::string_view name)
        : name_(name), reporting_(driver_.reports(), name, usable_stream()) {}

    cudaStream_t stream() const { return driver_.stream(); }
    void check(cudaError_t status) const { check_cuda(status, name_); }

    /// Queues a kernel that begins with `follow_earlier_work()`.
    template <auto kernel, class... Arguments>
    void launch(grid_shape grid, const Arguments&... arguments) const {
        cudaLaunchAttribute early{};
        early.id = cudaLaunchAttributeProgrammaticStreamSerialization;
        early.val.programmaticStreamSerializationAllowed = facts_of<kernel>().may_start_early;
        const cudaLaunchConfig_t config{grid.blocks, grid.threads, grid.shared_bytes,
                                        stream(),    &early,       1};
        check(cudaLaunchKernelEx(&config, kernel, arguments...));
    }

    /// Every launch needs them, so a thread remembers those for its latest device.
    template <auto kernel>
    kernel_facts facts_of() const {
        thread_local kernel_facts known;
        if (known.device != driver_.device()) {
            cudaFuncAttributes found{};
            check(cudaFuncGetAttributes(&found, kernel));
            known = {driver_.device(), found.maxThreadsPerBlock, found.sharedSizeBytes,
                     found.ptxVersion >= 90};
        }
        return known;
    }

    /// Runs `algorithm(storage, bytes)` twice, as CUB wants: to learn the bytes, then with them.
    template <class Algorithm>
    void run_cub(Algorithm algorithm) const {
        cudaGetLastError(); // CUB would take an error of the user's for its own, and clear it
        std::size_t bytes = 0;
        check(algorithm(nullptr, bytes));
        const temporary<cuda, std::byte> storage(std::max<std::size_t>(bytes, 1));
        check(algorithm(storage.data(), bytes));
    }

private:
    /// The check comes before `reporting_`, which may launch a kernel.
    cudaStream_t usable_stream() const {
        driver_.require_usable_stream(name_);
        return stream();
    }

    std::string_view name_;
    driver<cuda>& driver_ = current_driver<cuda>();
    device_scope scope_{driver_.device()};
    reporting_scope reporting_;
};

/// The blocks of a grid for one or more elements.
inline unsigned count_tiles(std::size_t n, std::size_t tile_size) {
    const std::size_t tiles = divide_up(n, tile_size);
    if (tiles > INT_MAX)
        throw invalid_argument(
            message("cuda: ", n, " elements need more than the ", INT_MAX, " blocks of a grid"));
    return static_cast<unsigned>(tiles);
}

} // namespace weft::detail::cuda_impl

/// A kernel writes the value straight to the host's memory.
template <class T>
class weft::detail::returned<weft::cuda, T> {
public:
    explicit returned(std::string_view call) {
        driver_.require_own_stream(call);
        slot_ = driver_.pinned_pool().take(std::max(sizeof(T), allocation_alignment));
    }
    returned(const returned&) = delete;
    returned& operator=(const returned&) = delete;
    ~returned() { driver_.pinned_pool().give_back(slot_); }

    T* slot() const { return static_cast<T*>(slot_.data); }

    T wait() const {
        cuda_impl::check_cuda(cudaStreamSynchronize(driver_.stream()), "queued work");
        driver_.reports().deliver();
        return *slot();
    }

private:
    driver<cuda>& driver_ = current_driver<cuda>();
    cuda_impl::device_scope scope_{driver_.device()};
    block slot_;
};
