// Memory that a call needs only while it runs.
#pragma once

#include <weft/core/allocation.hpp>
#include <weft/core/block_pool.hpp>
#include <weft/core/context.hpp>
#include <weft/core/pointer.hpp>

#include <cstddef>
#include <cstdint>
#include <utility>

namespace weft::detail {

/// As `resize`, but it moves no elements.
template <class System, class T>
void resize_discarding(allocation<System, T>& memory, std::size_t size) {
    memory.resize(0);
    memory.resize(size);
}

/// While it lives, this thread's temporaries on `System` use the caller's `scratch`, one at a time.
template <class System>
class lent_scratch {
public:
    explicit lent_scratch(allocation<System, std::uint8_t>& scratch)
        : outer_(std::exchange(idle_, &scratch)) {}
    lent_scratch(const lent_scratch&) = delete;
    lent_scratch& operator=(const lent_scratch&) = delete;
    ~lent_scratch() { idle_ = outer_; }

private:
    template <class, class>
    friend class temporary;

    static inline constinit thread_local allocation<System, std::uint8_t>* idle_ = nullptr;
    allocation<System, std::uint8_t>* outer_;
};

/// The same with scratch of its own, for work that needs far more than the pool should keep.
template <class System>
class passing_scratch {
    allocation<System, std::uint8_t> memory_;
    lent_scratch<System> lent_{memory_};
};

/// `size` elements that are not initialised, from the current context's pool or from lent scratch.
/// It may end as soon as the work that uses it is queued, because its next user queues behind that.
/// A graph runs whenever its owner likes, so during a capture the memory is the graph's own.
template <class System, class T>
class temporary {
public:
    explicit temporary(std::size_t size) : size_(size) {
        const std::size_t bytes = bytes_for<System, T>(size);
        if (bytes == 0) return;
        if constexpr (captures_graphs<System>) {
            in_graph_ = owner_.native().is_capturing();
            if (in_graph_) {
                block_ = {owner_.native().allocate_in_graph(bytes), bytes};
                return;
            }
        }
        if (allocation<System, std::uint8_t>* const scratch = lent_scratch<System>::idle_) {
            if (scratch->size() < bytes) resize_discarding(*scratch, bytes);
            block_ = {scratch->data(), bytes};
            borrowed_ = std::exchange(lent_scratch<System>::idle_, nullptr);
        } else {
            block_ = allocate_or_trim(owner_, [&] { return owner_.scratch_pool().take(bytes); });
        }
    }
    temporary(const temporary&) = delete;
    temporary& operator=(const temporary&) = delete;

    ~temporary() {
        if constexpr (captures_graphs<System>) {
            if (in_graph_) {
                owner_.native().deallocate_in_graph(block_.data);
                return;
            }
        }
        if (borrowed_ != nullptr)
            lent_scratch<System>::idle_ = borrowed_;
        else if (block_.data != nullptr)
            owner_.scratch_pool().give_back(block_);
    }

    T* data() const { return static_cast<T*>(block_.data); }
    std::size_t size() const { return size_; }
    pointer<System, T> view() const { return {data(), size_}; }

private:
    const context<System>& owner_ = context<System>::current();
    allocation<System, std::uint8_t>* borrowed_ = nullptr;
    block block_;
    std::size_t size_;
    bool in_graph_ = false;
};

} // namespace weft::detail
