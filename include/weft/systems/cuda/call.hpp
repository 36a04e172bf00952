// What each cuda primitive begins and ends with.
#pragma once

#include <weft/core/block_pool.hpp>
#include <weft/core/context.hpp>
#include <weft/core/systems.hpp>
#include <weft/core/temporary.hpp>
#include <weft/systems/cuda/driver.hpp>
#include <weft/systems/cuda/runtime.hpp>

#include <algorithm>
#include <cstddef>
#include <string_view>

namespace weft::detail::cuda_impl {

/// One primitive's hold on the current context, with its device selected.
class cuda_call {
public:
    /// For a call that needs neither scratch nor a result, and so can be part of a CUDA graph.
    struct capturable {};

    cuda_call(std::string_view name, capturable) : name_(name) {}
    explicit cuda_call(std::string_view name) : name_(name) { driver_.require_own_stream(name); }

    cudaStream_t stream() const { return driver_.stream(); }
    void check(cudaError_t status) const { check_cuda(status, name_); }

    /// Runs `algorithm(storage, bytes)` twice, as CUB wants: to learn the bytes, then with them.
    template <class Algorithm>
    void run_cub(Algorithm algorithm) const {
        std::size_t bytes = 0;
        check(algorithm(nullptr, bytes));
        const temporary<cuda, std::byte> storage(std::max<std::size_t>(bytes, 1));
        check(algorithm(storage.data(), bytes));
    }

private:
    std::string_view name_;
    driver<cuda>& driver_ = current_driver<cuda>();
    device_scope scope_{driver_.device()};
    reporting_scope reporting_{driver_.reports(), name_, driver_.stream()};
};

/// A value that a kernel writes and the host waits for.
template <class T>
class returned {
public:
    returned() = default;
    returned(const returned&) = delete;
    returned& operator=(const returned&) = delete;
    ~returned() { driver_.pinned_pool().give_back(slot_); }

    T* address() const { return static_cast<T*>(slot_.data); }

    /// The call has selected the device and ruled out a capture, which need not be asked again.
    T wait(const cuda_call& call) const {
        check_cuda(cudaStreamSynchronize(call.stream()), "queued work");
        driver_.reports().deliver();
        return *address();
    }

private:
    driver<cuda>& driver_ = current_driver<cuda>();
    block slot_ = driver_.pinned_pool().take(std::max(sizeof(T), allocation_alignment));
};

} // namespace weft::detail::cuda_impl
