// The CUDA runtime's errors as exceptions, and the choice of a device.
#pragma once

#include <weft/core/environment.hpp>
#include <weft/core/error.hpp>

#include <cuda_runtime.h>

#include <cstddef>
#include <string>
#include <string_view>

namespace weft::detail::cuda_impl {

/// Also clears the runtime's record of the error, which the next call would otherwise report.
inline std::string describe(cudaError_t status) {
    cudaGetLastError();
    return message(cudaGetErrorString(status), " (", cudaGetErrorName(status), ")");
}

inline void check_cuda(cudaError_t status, std::string_view action) {
    if (status == cudaSuccess) return;
    const std::string text = message("cuda: ", action, " failed: ", describe(status));
    if (status == cudaErrorMemoryAllocation) throw out_of_memory(text);
    throw device_error(text);
}

inline void check_cuda_allocation(cudaError_t status, std::size_t bytes) {
    if (status == cudaErrorMemoryAllocation)
        throw out_of_memory(message("cuda: cannot allocate ", bytes, " bytes: ", describe(status)));
    check_cuda(status, "allocating");
}

inline void require_cuda(cudaError_t status) {
    if (status != cudaSuccess) throw unavailable("cuda is unavailable: " + describe(status));
}

/// A function of the driver, which the runtime has loaded; or null.
template <class Function>
Function driver_function(const char* name) noexcept {
    void* found = nullptr;
#if CUDART_VERSION >= 12050
    cudaGetDriverEntryPointByVersion(name, &found, 12000, cudaEnableDefault);
#else
    cudaGetDriverEntryPoint(name, &found, cudaEnableDefault);
#endif
    return reinterpret_cast<Function>(found);
}

/// Makes a device the thread's current one, and puts the user's choice back afterwards. If that
/// fails the runtime is broken, and the next call says so.
///
/// A thread that has chosen none seems to have device 0, which `cudaSetDevice` would start. So it
/// is the driver's context that is put back, and that may be none.
class device_scope {
public:
    explicit device_scope(int device) noexcept {
        if (int current = 0; cudaGetDevice(&current) != cudaSuccess || current == device) return;
        static const auto get_context = driver_function<int (*)(void**)>("cuCtxGetCurrent");
        switched_ = get_context != nullptr && get_context(&outer_) == 0 &&
                    cudaSetDevice(device) == cudaSuccess;
    }
    device_scope(const device_scope&) = delete;
    device_scope& operator=(const device_scope&) = delete;
    ~device_scope() {
        if (!switched_) return;
        static const auto set_context = driver_function<int (*)(void*)>("cuCtxSetCurrent");
        set_context(outer_);
    }

private:
    void* outer_ = nullptr;
    bool switched_ = false;
};

inline cudaDeviceProp properties_of(int device) {
    cudaDeviceProp properties{};
    require_cuda(cudaGetDeviceProperties(&properties, device));
    return properties;
}

/// The device with the index `wanted`, or the first with that text in its name; if `wanted` is
/// empty, that of this process's turn, or else the thread's current device.
inline int find_cuda_device(std::string_view wanted) {
    int count = 0;
    const cudaError_t status = cudaGetDeviceCount(&count);
    if (status == cudaErrorInsufficientDriver)
        throw unavailable("cuda is unavailable: there is no NVIDIA driver, or it is too old: " +
                          describe(status));
    require_cuda(status);
    if (wanted.empty()) {
        if (const int turn = gpu_turn; turn >= 0) return turn % count;
        int current = 0;
        require_cuda(cudaGetDevice(&current));
        return current;
    }

    std::string present;
    for (int device = 0; device < count; ++device) {
        const std::string name = properties_of(device).name;
        if (names_device(wanted, device, name)) return device;
        present += message(device == 0 ? "" : ", ", device, " (", name, ")");
    }
    throw unavailable(
        message("cuda is unavailable: there is no device \"", wanted, "\", only ", present));
}

} // namespace weft::detail::cuda_impl
