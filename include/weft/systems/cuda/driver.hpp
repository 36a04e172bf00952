#pragma once

#include <weft/core/block_pool.hpp>
#include <weft/core/capabilities.hpp>
#include <weft/core/context.hpp>
#include <weft/core/environment.hpp>
#include <weft/core/error.hpp>
#include <weft/core/systems.hpp>
#include <weft/systems/contract.hpp>
#include <weft/systems/cuda/reports.hpp>
#include <weft/systems/cuda/runtime.hpp>

#include <cuda_runtime.h>

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <new>
#include <string>
#include <string_view>
#include <thread>
#include <type_traits>
#include <typeindex>
#include <vector>

namespace weft::detail::cuda_impl {

/// Host memory that kernels can write, so that returning a value takes no copy.
struct pinned_memory {
    static void* allocate(std::size_t bytes) {
        void* data = nullptr;
        check_cuda_allocation(
            cudaHostAlloc(&data, bytes, cudaHostAllocMapped | cudaHostAllocPortable), bytes);
        return data;
    }

    static void deallocate(void* data) noexcept { cudaFreeHost(data); }
};

/// Exists to ask the runtime whether this program has code for a device.
template <class = void>
__global__ void probe_kernel() {}

struct cuda_tag : any_system {};

// Destructors ignore errors: an allocation with static lifetime may outlive the runtime.
class cuda_driver {
public:
    using tag = cuda_tag;

    /// The device of `WEFT_DEVICE` or else the current one, and its legacy default stream, which
    /// keeps calls in order with Thrust's and with `cudaMemcpy`.
    cuda_driver() : cuda_driver(environment("WEFT_DEVICE"), cudaStreamLegacy) {}

    /// A device, and a new stream on it.
    explicit cuda_driver(int device) : cuda_driver(device, nullptr) {
        const device_scope scope(device_);
        check_cuda(cudaStreamCreate(&stream_), "creating a stream");
        own_stream_.reset(stream_);
    }

    /// A device, and your stream on it, which must outlive the context and its allocations.
    cuda_driver(int device, cudaStream_t stream) : cuda_driver(std::to_string(device), stream) {}

    ~cuda_driver() {
        const device_scope scope(device_);
        attachments_.clear();
        free_deferred();
        // If a pool goes while its frees are queued, NVIDIA's driver 580 can deadlock with the
        // waits of other threads.
        const beside_captures allowed;
        if (!is_capturing()) cudaStreamSynchronize(stream_);
        pinned_pool_.trim(); // while the device is still current
    }

    int device() const { return device_; }
    cudaStream_t stream() const { return stream_; }
    block_pool<pinned_memory>& pinned_pool() { return pinned_pool_; }
    cuda_impl::reports& reports() const { return reports_; }

    /// The one `T` that lives as long as this context, such as the handle of a library.
    template <class T>
    T& attachment() {
        const std::lock_guard lock(attachments_mutex_);
        std::shared_ptr<void>& held = attachments_[typeid(T)];
        if (held == nullptr) held = std::make_shared<T>();
        return *static_cast<T*>(held.get());
    }

    /// Whether calls are recorded into a CUDA graph instead of run.
    bool is_capturing() const noexcept {
        const device_scope scope(device_);
        return capture() != capture_of::none;
    }

    /// Pooled memory passes from call to call in the order of one stream. That fails if the stream
    /// is another one for each thread, and a call would ruin the capture of any that it waits for.
    void require_usable_stream(std::string_view action) const {
        require_own_thread(action);
        if (capture() == capture_of::another_stream)
            throw invalid_argument(message("cuda: ", action,
                                           " cannot use the legacy default stream ",
                                           "while another is capturing a CUDA graph"));
    }

    /// For what cannot be part of a graph.
    void require_own_stream(std::string_view action) const {
        require_own_thread(action);
        if (capture() != capture_of::none)
            throw invalid_argument(message(
                "cuda: ", action,
                " cannot run while the stream is capturing a CUDA graph. Allocate ",
                "beforehand, and give a weft::result to each call that would return a value"));
    }

    /// The graph gets a node that allocates and one that frees, so each launch has its own memory.
    void* allocate_in_graph(std::size_t bytes) const {
        const device_scope scope(device_);
        require_usable_stream("a call that needs scratch");
        void* data = nullptr;
        check_cuda_allocation(cudaMallocAsync(&data, bytes, stream_), bytes);
        return data;
    }

    void deallocate_in_graph(void* data) const noexcept {
        const device_scope scope(device_);
        cudaFreeAsync(data, stream_);
    }

    void* allocate(std::size_t bytes) {
        const device_scope scope(device_);
        require_own_stream("an allocation");
        free_deferred();
        void* data = nullptr;
        // The pool would take all the memory there is before it gave up.
        if (bytes > total_bytes_) check_cuda_allocation(cudaErrorMemoryAllocation, bytes);
        check_cuda_allocation(pool_ ? cudaMallocFromPoolAsync(&data, bytes, pool_.get(), stream_)
                                    : cudaMalloc(&data, bytes),
                              bytes);
        return data;
    }

    void deallocate(void* data) noexcept {
        const device_scope scope(device_);
        if (!is_capturing()) return release(data);
        try {
            const std::lock_guard lock(deferred_mutex_);
            deferred_.push_back(data);
        } catch (const std::bad_alloc&) { // the block stays until the pool goes
        }
    }

    void copy(const void* from, void* to, std::size_t bytes) const {
        const device_scope scope(device_);
        check_cuda(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream_), "copying");
    }

    /// A pool's memory is not mapped on other devices, even where they have peer access.
    bool reaches(const cuda_driver& other) const { return other.device_ == device_; }

    void upload(const void* from, void* to, std::size_t bytes) const {
        const device_scope scope(device_);
        require_own_stream("a copy to or from the host");
        copy(from, to, bytes);
        synchronize();
    }

    void download(const void* from, void* to, std::size_t bytes) const { upload(from, to, bytes); }

    void synchronize() const {
        const device_scope scope(device_);
        require_own_stream("waiting");
        check_cuda(cudaStreamSynchronize(stream_), "queued work");
        reports_.deliver();
    }

    void check_errors() const {
        const device_scope scope(device_);
        if (is_capturing()) return; // asking would end the capture
        if (const cudaError_t status = cudaStreamQuery(stream_); status != cudaErrorNotReady) {
            check_cuda(status, "queued work");
            reports_.deliver();
        }
    }

    void trim() {
        const device_scope scope(device_);
        require_own_stream("trim");
        free_deferred();
        synchronize(); // a queued free has not reached the pool yet
        if (pool_) check_cuda(cudaMemPoolTrimTo(pool_.get(), 0), "trimming the memory pool");
    }

    weft::capabilities capabilities(std::size_t idle_scratch_bytes) const {
        const device_scope scope(device_);
        const cudaDeviceProp properties = properties_of(device_);
        std::size_t free = 0, total = 0;
        check_cuda(cudaMemGetInfo(&free, &total), "reading the free memory");
        const std::uint64_t reserve = pool_bytes(cudaMemPoolAttrReservedMemCurrent) -
                                      pool_bytes(cudaMemPoolAttrUsedMemCurrent);
        return {.backend = std::string(cuda::name),
                .device = properties.name,
                .lane_width = static_cast<unsigned>(properties.warpSize),
                .global_memory_bytes = total,
                .free_memory_bytes = free + reserve + idle_scratch_bytes,
                .double_precision = true,
                .native_factorizations = true};
    }

private:
    cuda_driver(std::string_view wanted, cudaStream_t stream)
        : device_(find_cuda_device(wanted)), stream_(stream) {
        const device_scope scope(device_);
        cudaFuncAttributes attributes{};
        require_cuda(cudaFuncGetAttributes(&attributes, probe_kernel<>));
        total_bytes_ = properties_of(device_).totalGlobalMem;

        int has_pools = 0; // some virtual GPUs have none
        require_cuda(cudaDeviceGetAttribute(&has_pools, cudaDevAttrMemoryPoolsSupported, device_));
        if (has_pools != 0) create_pool();
    }

    void create_pool() {
        cudaMemPoolProps properties{};
        properties.allocType = cudaMemAllocationTypePinned;
        properties.location = {cudaMemLocationTypeDevice, device_};
        cudaMemPool_t pool = nullptr;
        require_cuda(cudaMemPoolCreate(&pool, &properties));
        pool_.reset(pool);
        std::uint64_t keep_all = UINT64_MAX;
        require_cuda(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &keep_all));
    }

    enum class capture_of : std::uint8_t { none, own_stream, another_stream };

    /// The legacy stream is also out of use while any stream that it would wait for captures.
    capture_of capture() const noexcept {
        cudaStreamCaptureStatus status = cudaStreamCaptureStatusNone;
        if (cudaStreamIsCapturing(stream_, &status) != cudaErrorStreamCaptureImplicit)
            return status == cudaStreamCaptureStatusNone ? capture_of::none
                                                         : capture_of::own_stream;
        cudaGetLastError();
        return capture_of::another_stream;
    }

    void require_own_thread(std::string_view action) const {
        if (stream_ == cudaStreamPerThread && std::this_thread::get_id() != maker_)
            throw invalid_argument(message("cuda: ", action, " on cudaStreamPerThread is for the ",
                                           "thread that made the context; give each its own"));
    }

    /// Once the work that is queued has ended, for which `cudaFree` waits.
    void release(void* data) const noexcept {
        pool_ ? cudaFreeAsync(data, stream_) : cudaFree(data);
    }

    void free_deferred() noexcept {
        const std::lock_guard lock(deferred_mutex_);
        for (void* const data : deferred_)
            release(data);
        deferred_.clear();
    }

    std::uint64_t pool_bytes(cudaMemPoolAttr which) const {
        std::uint64_t bytes = 0;
        if (pool_)
            check_cuda(cudaMemPoolGetAttribute(pool_.get(), which, &bytes),
                       "reading the memory pool");
        return bytes;
    }

    template <class Handle>
    using owned = std::unique_ptr<std::remove_pointer_t<Handle>, cudaError_t (*)(Handle)>;

    int device_;
    cudaStream_t stream_;
    std::thread::id maker_ = std::this_thread::get_id();
    std::size_t total_bytes_ = 0;
    owned<cudaStream_t> own_stream_{nullptr, &cudaStreamDestroy};
    owned<cudaMemPool_t> pool_{nullptr, &cudaMemPoolDestroy};
    pinned_memory pinned_;
    block_pool<pinned_memory> pinned_pool_{pinned_};
    mutable cuda_impl::reports reports_;
    std::mutex deferred_mutex_;
    std::vector<void*> deferred_; ///< Freed during a capture, which would have recorded the free.
    std::mutex attachments_mutex_;
    std::map<std::type_index, std::shared_ptr<void>> attachments_;
};

} // namespace weft::detail::cuda_impl

template <>
class weft::detail::driver<weft::cuda> : public cuda_impl::cuda_driver {
public:
    using cuda_driver::cuda_driver;
};
