// CUB and Thrust at their best: their temporary storage is ready, and CUB writes a count straight
// to the host.
#pragma once

#include "family.hpp"

#include <thrust/execution_policy.h>

#include <cstddef>
#include <memory>
#include <stdexcept>

namespace bench {

#if WEFT_HAS_CUDA

inline void require_success(cudaError_t status) {
    if (status != cudaSuccess) throw std::runtime_error(cudaGetErrorString(status));
}

/// Enters `call(storage, bytes, count)`, and leaves in `found` what that writes to `count`.
template <class Call>
void enter_cub_counting(const task<weft::cuda>& job, std::size_t& found, const Call& call) {
    long long* count = nullptr;
    require_success(cudaMallocHost(&count, sizeof *count));
    keep(std::shared_ptr<void>(count, cudaFreeHost));
    std::size_t needed = 0;
    require_success(call(nullptr, needed, count));
    auto& storage = make_owned<weft::allocation<weft::cuda, char>>(needed + 1);
    job.enter_peer("CUB", [=, &found, &storage] {
        std::size_t bytes = storage.size();
        require_success(call(storage.data(), bytes, count));
        require_success(cudaStreamSynchronize(nullptr));
        found = static_cast<std::size_t>(*count);
    });
}

/// An allocator for a call that holds one block at a time.
struct one_block {
    using value_type = char;
    weft::allocation<weft::cuda, char> bytes;

    char* allocate(std::ptrdiff_t size) {
        if (bytes.size() < static_cast<std::size_t>(size))
            bytes.resize(static_cast<std::size_t>(size));
        return bytes.data();
    }
    void deallocate(char*, std::size_t) {}
};

inline auto thrust_with_storage() {
    return thrust::cuda::par_nosync(make_owned<one_block>());
}

#else

inline auto thrust_with_storage() {
    return thrust::device;
}

#endif

} // namespace bench
