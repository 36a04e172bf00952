// How device code that nvcc compiles sends a report. systems/cuda/reports.hpp receives it.
//
// A check can lie deep within any kernel, CUB's too, so it finds its mailbox through a `__device__`
// variable. Each file has its own copy of that, and the linker picks any file's copy of a kernel.
// So every file whose device code reports puts its variable on a list, and the host sets them all.
#pragma once

#include <weft/lanes/report.hpp>

#ifdef __CUDACC__

#include <cuda_runtime.h>

#include <atomic>
#include <cstdint>
#include <mutex>
#include <vector>

namespace weft::detail {

/// In the device's memory. It has two arrays of reports, the *trays*. Lanes fill one while the host
/// reads the other, so the host need not stop other streams.
struct mailbox {
    /// Twice the number of reports that were sent, and in the lowest bit the tray that takes them.
    unsigned long long cursor;
    const char* running; ///< The host's name for the functors of the latest call.
    report* trays;       ///< In the host's memory.
    /// A flag in the host's memory that each report sets, so an empty mailbox costs no kernel.
    volatile std::uint32_t* bell;
};

/// One file's variable for one channel, on the list for as long as the file's code is loaded.
class sender {
public:
    using connector = cudaError_t (*)(mailbox* const&, cudaStream_t);

    struct list {
        std::mutex mutex;
        std::vector<const sender*> all;
    };

    /// How many have ever joined the list. While that is 0, there is nothing to do.
    static inline constinit std::atomic<unsigned> joined{0};

    static list& known() {
        static list* const senders = new list; // static objects may still call primitives
        return *senders;
    }

    sender(channel kind, connector connect) : kind(kind), connect(connect) {
        const std::lock_guard lock(known().mutex);
        known().all.push_back(this);
        ++joined;
    }
    sender(const sender&) = delete;
    sender& operator=(const sender&) = delete;
    ~sender() {
        const std::lock_guard lock(known().mutex);
        std::erase(known().all, this);
    }

    const channel kind;
    const connector connect; ///< Points the variable on the current device to a mailbox.
};

namespace {

/// The host's compiler never sees the body of a `__device__` function. But nvcc has it register
/// each variable that device code uses, which instantiates this type and so defines `listed`.
template <channel Kind>
struct address_slot {
    static const sender listed;
    using defines_listed = std::integral_constant<const sender*, &listed>;

    mailbox* box;
};

template <channel Kind>
__device__ address_slot<Kind> mailbox_address;

template <channel Kind>
cudaError_t connect_mailbox(mailbox* const& box, cudaStream_t stream) {
    return cudaMemcpyToSymbolAsync(mailbox_address<Kind>, &box, sizeof box, 0,
                                   cudaMemcpyHostToDevice, stream);
}

/// It comes before the program's own static objects, which may call primitives.
template <channel Kind>
[[gnu::init_priority(101)]] const sender address_slot<Kind>::listed{Kind, connect_mailbox<Kind>};

} // namespace

template <channel Kind, class... T>
__device__ inline void post(const char* text, T... values) {
    mailbox* const box = mailbox_address<Kind>.box;
    if (box == nullptr) __trap(); // the program's own kernel, before weft has used this device
    const unsigned long long cursor = atomicAdd(&box->cursor, 2);
    *box->bell = 1;
    if (cursor / 2 >= mailbox_capacity(Kind)) return;
    report& own = box->trays[cursor % 2 * mailbox_capacity(Kind) + cursor / 2];
    if constexpr (Kind == channel::bounds) own.culprit = box->running;
    own.hold(values...);
    __threadfence_system();
    *static_cast<const char* volatile*>(&own.text) = text; // which shows that it is complete
}

} // namespace weft::detail

#endif
