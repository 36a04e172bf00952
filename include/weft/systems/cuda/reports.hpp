// What kernels tell the host, and what calls tell a profiler.
#pragma once

#include <weft/core/effects.hpp>
#include <weft/core/error.hpp>
#include <weft/lanes/mailbox.hpp>
#include <weft/systems/cuda/mailboxes.hpp>
#include <weft/systems/cuda/runtime.hpp>

#include <cuda_runtime.h>
#include <nvtx3/nvToolsExt.h>

#include <atomic>
#include <map>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace weft::detail::cuda_impl {

/// The failed checks and the printed lines of one context. Call it with the device selected.
///
/// A kernel cannot tell on which stream it runs. So a failure goes to every context of the device
/// that may have caused it: one whose calls were not yet known to have ended, or that has captured
/// a graph.
class reports {
public:
    reports() = default;
    reports(const reports&) = delete;
    reports& operator=(const reports&) = delete;

    ~reports() {
        if (device_ == nullptr) return;
        const std::lock_guard lock(device_->mutex);
        std::erase(device_->contexts, this);
    }

    /// Before a call launches its kernels. Returns whether the call must also `end_call`.
    bool begin_call(cudaStream_t stream) {
        if (sender::joined == 0) return false;
        cudaStreamCaptureStatus status = cudaStreamCaptureStatusNone;
        if (cudaStreamIsCapturing(stream, &status) != cudaSuccess) cudaGetLastError();
        const auto lock = connect();
        if (!has_queued_) clear_idle_contexts();
        if (mailbox* const box = device_->boxes.for_bounds())
            note_functors_kernel<><<<1, 1, 0, stream>>>(
                box, device_->names.insert(current_rules.call.names(" or ")).first->c_str());
        stream_ = stream;
        has_queued_ = true;
        has_captured_ = has_captured_ || status == cudaStreamCaptureStatusActive;
        ++open_calls_;
        return true;
    }

    void end_call() { --open_calls_; }

    /// After a wait.
    void deliver() {
        if (sender::joined == 0) return;
        const auto lock = connect();
        const bool stays_busy = is_busy();
        collect();
        has_queued_ = stays_busy;
        if (const auto failure = std::exchange(failure_, std::nullopt)) failure->raise();
    }

private:
    struct device_state {
        std::mutex mutex; ///< It also guards the members of its contexts.
        mailboxes boxes;
        std::vector<reports*> contexts;
        std::set<std::string> names; ///< Of functors. A graph holds their addresses.
    };

    static device_state& of_current_device() {
        static std::mutex mutex;
        static auto* const all = new std::map<int, device_state>;
        int device = 0;
        check_cuda(cudaGetDevice(&device), "finding the device");
        const std::lock_guard lock(mutex);
        return (*all)[device];
    }

    std::unique_lock<std::mutex> connect() {
        if (!has_joined_) {
            device_state& device = of_current_device();
            const std::lock_guard lock(device.mutex);
            if (!has_joined_) {
                device.contexts.push_back(this);
                device_ = &device;
                has_joined_ = true;
            }
        }
        std::unique_lock lock(device_->mutex);
        device_->boxes.connect();
        return lock;
    }

    /// Whether another thread has made a call since the wait. That matters only beside other
    /// contexts, and not to one that has captured, whose capture the question might end.
    bool is_busy() const {
        if (!has_queued_ || has_captured_ || device_->contexts.size() == 1) return false;
        const beside_captures allowed;
        return open_calls_ > 0 || cudaStreamQuery(stream_) != cudaSuccess;
    }

    /// Whether all its calls are known to have ended. A query would ruin a capture, and a stream
    /// that may be another for each thread cannot be queried from here.
    bool has_gone_idle() const {
        if (!has_queued_ || has_captured_ || open_calls_ > 0) return false;
        if (stream_ == cudaStreamPerThread || stream_ == nullptr) return false;
        const beside_captures allowed;
        cudaStreamCaptureStatus status = cudaStreamCaptureStatusNone;
        if (cudaStreamIsCapturing(stream_, &status) != cudaSuccess) {
            cudaGetLastError(); // the legacy stream, while another captures
            return false;
        }
        return status == cudaStreamCaptureStatusNone && cudaStreamQuery(stream_) == cudaSuccess;
    }

    /// A context whose calls have ended answers for what has failed so far, and for nothing later.
    /// Its stream is queried first, so that all its reports are among those collected.
    void clear_idle_contexts() {
        std::vector<reports*> idle;
        for (reports* const each : device_->contexts)
            if (each->has_gone_idle()) idle.push_back(each);
        if (idle.empty()) return;
        collect();
        for (reports* const each : idle)
            each->has_queued_ = false;
    }

    void collect() {
        if (const auto failure = device_->boxes.collect()) blame(*failure);
    }

    /// If no context may have caused it, the program's own kernel has, and this one is told.
    void blame(lane_failure failure) {
        std::vector<reports*> suspects;
        for (reports* const each : device_->contexts)
            if (each->has_queued_ || each->has_captured_) suspects.push_back(each);
        if (suspects.empty()) suspects.push_back(this);
        if (suspects.size() > 1) failure.text += " (in this context or another on its device)";
        for (reports* const each : suspects)
            if (!each->failure_) each->failure_ = failure;
    }

    std::atomic<bool> has_joined_{false};
    device_state* device_ = nullptr;
    cudaStream_t stream_ = nullptr;
    std::atomic<unsigned> open_calls_{0};
    bool has_queued_ = false, has_captured_ = false;
    std::optional<lane_failure> failure_;
};

/// The NVTX domain "weft". It is null unless a profiler is attached.
inline nvtxDomainHandle_t profiler_domain() {
    static const nvtxDomainHandle_t domain = nvtxDomainCreateA("weft");
    return domain;
}

/// An NVTX range with the name of a call and of its functors.
class profiled_range {
public:
    explicit profiled_range(std::string_view call) {
        if (profiler_domain() == nullptr) return;
        const std::string functors = current_rules.call.names(", ");
        const std::string label = message(call, functors.empty() ? "" : ": ", functors);
        nvtxEventAttributes_t range{};
        range.version = NVTX_VERSION;
        range.size = NVTX_EVENT_ATTRIB_STRUCT_SIZE;
        range.messageType = NVTX_MESSAGE_TYPE_ASCII;
        range.message.ascii = label.c_str();
        nvtxDomainRangePushEx(profiler_domain(), &range);
    }
    profiled_range(const profiled_range&) = delete;
    profiled_range& operator=(const profiled_range&) = delete;

    ~profiled_range() {
        if (profiler_domain() != nullptr) nvtxDomainRangePop(profiler_domain());
    }
};

/// Lives as long as one call of a primitive, with the device selected.
class reporting_scope {
public:
    reporting_scope(reports& context, std::string_view call, cudaStream_t stream)
        : range_(call), open_(context.begin_call(stream) ? &context : nullptr) {}
    reporting_scope(const reporting_scope&) = delete;
    reporting_scope& operator=(const reporting_scope&) = delete;

    ~reporting_scope() {
        if (open_ != nullptr) open_->end_call();
    }

private:
    profiled_range range_;
    reports* open_;
};

} // namespace weft::detail::cuda_impl
