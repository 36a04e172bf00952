// Where one thread of the host keeps its counts. Each tally has `add(bin, amount, turn)`, in which
// `turn` differs between neighbouring elements, and `finish()`.
#pragma once

#include <weft/core/pointer.hpp>
#include <weft/dispatch/host_threads.hpp>

#include <atomic>
#include <cstddef>
#include <cstdint>

namespace weft::detail {

/// Private counters. Neighbours take turns among four copies, so that equal ones need not wait for
/// each other's store. With a `stride` of 0 the copies are one.
template <class Count>
struct word_tally {
    static constexpr std::size_t turns = 4;
    Count* copies[turns];

    word_tally(Count* first, std::size_t stride)
        : copies{first, first + stride, first + 2 * stride, first + 3 * stride} {}

    void add(std::size_t bin, std::uint32_t amount, std::size_t turn) const {
        copies[turn % turns][bin] += static_cast<Count>(amount);
    }
    void finish() const {}
};

/// Atomics on the result itself, behind a direct-mapped cache. That gathers the updates of frequent
/// bins, on which threads would contend, and gives the others time to be prefetched.
template <class Count>
class shared_tally {
public:
    template <class System>
    explicit shared_tally(pointer<System, Count> counts) : counts_(counts.data(), counts.size()) {}

    void add(std::size_t bin, std::uint32_t amount, std::size_t) {
        entry& held = cache_[bin * std::uint64_t{0x9e3779b97f4a7c15} >> (64 - cache_bits)];
        if (held.bin != bin) {
            write_back(held);
            held = {bin, 0};
            __builtin_prefetch(counts_.data() + bin, 1);
        }
        held.amount += amount;
    }

    void finish() const {
        for (const entry& held : cache_)
            write_back(held);
    }

private:
    static constexpr int cache_bits = 8; // 4 KB, and more elements than a miss takes

    struct entry {
        std::size_t bin;
        std::uint32_t amount;
    };

    void write_back(const entry& held) const {
        if (held.amount == 0) return;
        std::atomic_ref(counts_.data()[held.bin])
            .fetch_add(static_cast<Count>(held.amount), std::memory_order_relaxed);
    }

    pointer<plain_host, Count> counts_;
    entry cache_[1 << cache_bits] = {};
};

/// Private counters of one byte, four times as many of which fit a cache. They carry to the result.
template <class Count>
struct byte_tally {
    std::uint8_t* bytes;
    shared_tally<Count>& carries;

    void add(std::size_t bin, std::uint32_t amount, std::size_t turn) const {
        const std::uint32_t sum = bytes[bin] + amount;
        bytes[bin] = static_cast<std::uint8_t>(sum);
        if (sum > UINT8_MAX) [[unlikely]]
            carries.add(bin, sum & ~std::uint32_t{UINT8_MAX}, turn);
    }
    void finish() const { carries.finish(); }
};

} // namespace weft::detail
