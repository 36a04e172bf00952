#pragma once

#include <algorithm>
#include <cstddef>
#include <mutex>
#include <utility>
#include <vector>

namespace weft::detail {

struct block {
    void* data = nullptr;
    std::size_t bytes = 0;
};

/// Keeps blocks from `Source` (`allocate`, `deallocate`) between calls, so that a repeated call
/// allocates nothing. It never holds more blocks than have been in use at one time.
template <class Source>
class block_pool {
public:
    explicit block_pool(Source& source) : source_(source) {}
    block_pool(const block_pool&) = delete;
    block_pool& operator=(const block_pool&) = delete;
    ~block_pool() { trim(); }

    /// The smallest idle block of at least `bytes`, or a new one in place of the largest.
    block take(std::size_t bytes) {
        const std::lock_guard lock(mutex_);
        if (const auto fit = first_of_at_least(bytes); fit != idle_.end()) {
            const block found = *fit;
            idle_.erase(fit);
            return found;
        }
        if (!idle_.empty()) free_largest();
        idle_.reserve(blocks_ + 1); // so that give_back cannot fail
        const block fresh{source_.allocate(bytes), bytes};
        ++blocks_;
        return fresh;
    }

    void give_back(block used) noexcept {
        const std::lock_guard lock(mutex_);
        idle_.insert(first_of_at_least(used.bytes), used);
    }

    void trim() noexcept {
        const std::lock_guard lock(mutex_);
        while (!idle_.empty())
            free_largest();
    }

    std::size_t idle_bytes() const {
        const std::lock_guard lock(mutex_);
        std::size_t total = 0;
        for (const block& idle : idle_)
            total += idle.bytes;
        return total;
    }

private:
    auto first_of_at_least(std::size_t bytes) {
        return std::partition_point(idle_.begin(), idle_.end(),
                                    [&](const block& idle) { return idle.bytes < bytes; });
    }

    void free_largest() noexcept {
        source_.deallocate(idle_.back().data);
        idle_.pop_back();
        --blocks_;
    }

    Source& source_;
    mutable std::mutex mutex_;
    std::vector<block> idle_; // in order of size
    std::size_t blocks_ = 0;  // idle or in use
};

} // namespace weft::detail
