// The host's side of lanes/mailbox.hpp: where the kernels on one device leave their reports.
#pragma once

#include <weft/core/error.hpp>
#include <weft/lanes/mailbox.hpp>
#include <weft/lanes/report.hpp>
#include <weft/systems/cuda/runtime.hpp>

#include <cuda_runtime.h>

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <type_traits>
#include <utility>

namespace weft::detail::cuda_impl {

/// Sends further reports to the other tray, with a count of 0, and hands over the old cursor.
template <class = void>
__global__ void swap_trays_kernel(mailbox* box, unsigned long long* cursor) {
    const unsigned long long other_tray = 1 - box->cursor % 2;
    *cursor = atomicExch(&box->cursor, other_tray);
}

template <class = void>
__global__ void note_functors_kernel(mailbox* box, const char* names) {
    box->running = names;
}

/// Copies up to the end of the text, or `room` characters of it.
template <class = void>
__global__ void copy_text_kernel(const char* text, char* to, std::size_t room) {
    for (std::size_t k = 0; k < room && (to[k] = text[k]) != '\0'; ++k) {
    }
}

/// While any stream captures a graph, CUDA refuses allocations and waits even on other streams.
/// This lifts that rule for the calling thread, which must leave the capturing stream alone.
class beside_captures {
public:
    beside_captures() { cudaThreadExchangeStreamCaptureMode(&mode_); }
    beside_captures(const beside_captures&) = delete;
    beside_captures& operator=(const beside_captures&) = delete;
    ~beside_captures() { cudaThreadExchangeStreamCaptureMode(&mode_); }

private:
    cudaStreamCaptureMode mode_ = cudaStreamCaptureModeRelaxed;
};

/// A graph may outlive every context, so these last as long as the process. They work on a stream
/// of their own, with the device selected, for one thread at a time.
class mailboxes {
public:
    /// Gives a mailbox to each file that has joined the list of senders since the last time.
    void connect() {
        const unsigned joined = sender::joined;
        if (joined == connected_) return;
        const beside_captures allowed;
        if (stream_ == nullptr) check(cudaStreamCreateWithFlags(&stream_, cudaStreamNonBlocking));
        if (desk_ == nullptr) desk_ = pinned<desk>(1);
        const std::lock_guard lock(sender::known().mutex);
        for (const sender* const each : sender::known().all) {
            opened& own = boxes_[static_cast<std::size_t>(each->kind)];
            if (own.box == nullptr) own = open(each->kind);
            // A file without code for this device runs no kernel on it.
            const cudaError_t status = each->connect(own.box, stream_);
            check(status == cudaErrorNoKernelImageForDevice ? (cudaGetLastError(), cudaSuccess)
                                                            : status);
        }
        check(cudaStreamSynchronize(stream_));
        connected_ = joined;
    }

    /// Null unless the program checks bounds.
    mailbox* for_bounds() const { return boxes_[static_cast<std::size_t>(channel::bounds)].box; }

    /// Prints the lines that have come, and returns a failure if there was one.
    std::optional<lane_failure> collect() {
        std::optional<lane_failure> failure;
        for (const channel kind : all_channels) {
            const auto number = static_cast<std::size_t>(kind);
            if (boxes_[number].box == nullptr ||
                std::atomic_ref(desk_->bells[number]).exchange(0) == 0)
                continue;
            const beside_captures allowed;
            run(swap_trays_kernel<>, boxes_[number].box, &desk_->cursor);
            const unsigned long long count = desk_->cursor / 2;
            report* const tray = boxes_[number].trays + desk_->cursor % 2 * mailbox_capacity(kind);
            std::map<const char*, std::string> texts;
            const auto spelled = [&](std::uint32_t k) {
                report made = take(tray[k]);
                const auto [text, is_new] = texts.try_emplace(made.text);
                if (is_new) text->second = fetch(made.text);
                made.text = text->second.c_str();
                made.kind = kind;
                return spell_report(made);
            };
            if (kind == channel::lines)
                print_mailbox(count, spelled);
            else if (count > 0)
                failure = failure.value_or(lane_failure{kind, spelled(0)});
        }
        return failure;
    }

private:
    /// The pinned memory that kernels write for the host, apart from the reports themselves.
    struct desk {
        std::uint32_t bells[std::size(all_channels)]; ///< Each channel's `mailbox::bell`.
        unsigned long long cursor;                    ///< From `swap_trays_kernel`.
        char text[256];                               ///< From `copy_text_kernel`.
    };

    struct opened {
        mailbox* box = nullptr;
        report* trays = nullptr;
    };

    static void check(cudaError_t status) { check_cuda(status, "passing on checks and prints"); }

    template <class T>
    static T* pinned(std::size_t count) {
        T* data = nullptr;
        check(cudaMallocHost(&data, count * sizeof(T)));
        std::uninitialized_value_construct_n(data, count);
        return data;
    }

    opened open(channel kind) {
        opened fresh{nullptr, pinned<report>(2 * std::size_t{mailbox_capacity(kind)})};
        const mailbox empty{0, nullptr, fresh.trays, &desk_->bells[static_cast<std::size_t>(kind)]};
        check(cudaMalloc(&fresh.box, sizeof empty));
        check(cudaMemcpyAsync(fresh.box, &empty, sizeof empty, cudaMemcpyHostToDevice, stream_));
        return fresh;
    }

    template <class... Parameters>
    void run(void (*kernel)(Parameters...), std::type_identity_t<Parameters>... arguments) const {
        void* addresses[] = {&arguments...};
        check(cudaLaunchKernel(kernel, 1, 1, addresses, 0, stream_));
        check(cudaStreamSynchronize(stream_));
    }

    /// A kernel of another stream may still be writing the report, or may have died at it.
    report take(report& sent) const {
        while (std::atomic_ref(sent.text).load(std::memory_order_acquire) == nullptr)
            check(cudaStreamSynchronize(stream_));
        return std::exchange(sent, {});
    }

    /// A string literal of device code.
    std::string fetch(const char* text) const {
        constexpr std::size_t room = sizeof(desk::text);
        std::string whole;
        for (std::size_t got = room; got == room; whole.append(desk_->text, got)) {
            run(copy_text_kernel<>, text + whole.size(), desk_->text, room);
            got = std::find(desk_->text, desk_->text + room, '\0') - desk_->text;
        }
        return whole;
    }

    unsigned connected_ = 0;
    cudaStream_t stream_ = nullptr;
    desk* desk_ = nullptr;
    opened boxes_[std::size(all_channels)];
};

} // namespace weft::detail::cuda_impl
