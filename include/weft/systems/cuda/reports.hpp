// What kernels tell the host, and what calls tell a profiler.
#pragma once

#include <weft/core/effects.hpp>
#include <weft/core/error.hpp>
#include <weft/lanes/mailbox.hpp>
#include <weft/systems/cuda/mailboxes.hpp>
#include <weft/systems/cuda/runtime.hpp>

#include <cuda_runtime.h>
#include <nvtx3/nvToolsExt.h>

#include <algorithm>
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
/// that may have caused it: one that has made a call since its last wait, or has captured a graph.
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

    /// Before a call launches its kernels.
    void begin_call(cudaStream_t stream) {
        if (sender::joined == 0) return;
        cudaStreamCaptureStatus status = cudaStreamCaptureStatusNone;
        if (cudaStreamIsCapturing(stream, &status) != cudaSuccess) cudaGetLastError();
        const auto lock = connect();
        has_queued_ = true;
        has_captured_ = has_captured_ || status == cudaStreamCaptureStatusActive;
        mailbox* const box = device_->boxes.for_bounds();
        if (box != nullptr && current_rules.call.functors[0] != nullptr)
            note_functors_kernel<><<<1, 1, 0, stream>>>(
                box, device_->names.insert(current_rules.call.names(" or ")).first->c_str());
    }

    /// After a wait.
    void deliver() {
        if (sender::joined == 0) return;
        const auto lock = connect();
        if (const std::optional<std::string> failure = device_->boxes.collect()) blame(*failure);
        has_queued_ = false;
        if (const auto failure = std::exchange(failure_, std::nullopt))
            throw failed_check(*failure);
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
        std::call_once(joins_device_, [this] {
            device_state& device = of_current_device();
            const std::lock_guard lock(device.mutex);
            device.contexts.push_back(this);
            device_ = &device;
        });
        std::unique_lock lock(device_->mutex);
        device_->boxes.connect();
        return lock;
    }

    /// If no context may have caused it, the program's own kernel has, and this one is told.
    void blame(const std::string& failure) {
        std::vector<reports*> suspects;
        for (reports* const each : device_->contexts)
            if (each->has_queued_ || each->has_captured_) suspects.push_back(each);
        if (suspects.empty()) suspects.push_back(this);
        for (reports* const each : suspects)
            if (!each->failure_)
                each->failure_ = suspects.size() == 1
                                     ? failure
                                     : failure + " (in this context or another on its device)";
    }

    std::once_flag joins_device_;
    device_state* device_ = nullptr;
    bool has_queued_ = false, has_captured_ = false;
    std::optional<std::string> failure_;
};

/// The NVTX domain "weft". It is null unless a profiler is attached.
inline nvtxDomainHandle_t profiler_domain() {
    static const nvtxDomainHandle_t domain = nvtxDomainCreateA("weft");
    return domain;
}

/// Lives as long as one call of a primitive, with the device selected.
class reporting_scope {
public:
    reporting_scope(reports& context, std::string_view call, cudaStream_t stream) {
        context.begin_call(stream);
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
    reporting_scope(const reporting_scope&) = delete;
    reporting_scope& operator=(const reporting_scope&) = delete;

    ~reporting_scope() {
        if (profiler_domain() != nullptr) nvtxDomainRangePop(profiler_domain());
    }
};

} // namespace weft::detail::cuda_impl
