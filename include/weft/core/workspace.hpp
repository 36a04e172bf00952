#pragma once

#include <weft/core/allocation.hpp>
#include <weft/core/block_pool.hpp>
#include <weft/core/context.hpp>

#include <cstddef>
#include <cstdint>
#include <utility>

namespace weft::detail {

/// Temporary memory for one call: the caller's scratch if there is one, else a block from the
/// current context's pool. A block goes back as soon as the work that uses it is queued, because
/// its next user queues behind that work.
template <class System>
class workspace {
public:
    workspace() = default;
    explicit workspace(allocation<System, std::uint8_t>* scratch) : scratch_(scratch) {}
    workspace(const workspace&) = delete;
    workspace& operator=(const workspace&) = delete;
    ~workspace() { release(); }

    /// Room for `count` elements, not initialised. It replaces what an earlier call returned.
    template <class T>
    T* reserve(std::size_t count) {
        const std::size_t bytes = bytes_for<System, T>(count);
        if (scratch_ != nullptr) {
            if (scratch_->size() < bytes) {
                scratch_->resize(0); // nothing in it is worth moving
                scratch_->resize(bytes);
            }
            return reinterpret_cast<T*>(scratch_->data());
        }
        if (pooled_.bytes < bytes) {
            release();
            pooled_ = allocate_or_trim(owner_, [&] { return owner_.scratch_pool().take(bytes); });
        }
        return static_cast<T*>(pooled_.data);
    }

private:
    void release() noexcept {
        if (pooled_.data != nullptr) owner_.scratch_pool().give_back(std::exchange(pooled_, {}));
    }

    const context<System>& owner_ = context<System>::current();
    allocation<System, std::uint8_t>* scratch_ = nullptr;
    block pooled_;
};

} // namespace weft::detail
