#pragma once

#include <weft/core/block_pool.hpp>
#include <weft/core/capabilities.hpp>
#include <weft/core/error.hpp>
#include <weft/core/systems.hpp>

#include <concepts>
#include <cstddef>
#include <memory>
#include <utility>

namespace weft {
namespace detail {

/// A system's device, queue and memory. systems/contract.hpp lists its members.
template <class System>
class driver {
    static_assert(never<System>,
                  "this system is not part of this file's build. Include <weft/weft.hpp>; for "
                  "weft::cuda, also compile the file with nvcc and link the target weft::cuda; for "
                  "weft::vulkan, link the target weft::vulkan");
};

inline constexpr std::size_t allocation_alignment = 256;

} // namespace detail

/// Where a system's calls run and its memory comes from: a TBB arena, or a device and a stream.
/// Copies share one context, which any number of threads may use at once.
template <class System>
class context {
public:
    class scope;

    /// Makes a new context. docs/backends.md lists the arguments that each system takes.
    template <class... Arguments>
        requires(!std::same_as<std::remove_cvref_t<Arguments>, context> && ...)
    explicit context(Arguments&&... arguments)
        : state_(std::make_shared<state>(std::forward<Arguments>(arguments)...)) {}

    // Moving copies, so that no context is ever empty.
    context(const context&) = default;
    context& operator=(const context&) = default;

    /// The context of the innermost scope on this thread, or else the system's default.
    static const context& current() {
        if (innermost_ != nullptr) return *innermost_;
        // Never destroyed: the destructors of other static objects may still call primitives.
        static const context* const standard = new context();
        return *standard;
    }

    /// Makes this the calling thread's current context for as long as the result lives.
    [[nodiscard]] scope make_current() const { return scope(*this); }

    /// Waits for all queued work, and throws if any of it failed.
    void synchronize() const { native().synchronize(); }

    /// Gives the memory that is held for reuse back to the system.
    void trim() const {
        scratch_pool().trim();
        native().trim();
    }

    weft::capabilities capabilities() const {
        return native().capabilities(scratch_pool().idle_bytes());
    }

    /// The system's own handles, such as `native().stream()` on cuda.
    detail::driver<System>& native() const { return state_->driver; }

    detail::block_pool<detail::driver<System>>& scratch_pool() const { return state_->pool; }

    bool operator==(const context&) const = default;

private:
    struct state {
        template <class... Arguments>
        explicit state(Arguments&&... arguments) : driver(std::forward<Arguments>(arguments)...) {}

        detail::driver<System> driver;
        detail::block_pool<detail::driver<System>> pool{driver};
    };

    std::shared_ptr<state> state_;
    static inline thread_local const context* innermost_ = nullptr;
};

template <class System>
class context<System>::scope {
public:
    explicit scope(const context& chosen)
        : chosen_(chosen), outer_(std::exchange(innermost_, &chosen_)) {}
    scope(const scope&) = delete;
    scope& operator=(const scope&) = delete;
    ~scope() { innermost_ = outer_; }

private:
    context chosen_;
    const context* outer_;
};

namespace detail {

template <class System>
driver<System>& current_driver() {
    return context<System>::current().native();
}

template <class System>
concept captures_graphs = requires(driver<System>& own) { own.is_capturing(); };

/// Whether the current context's calls are recorded into a graph instead of run.
template <class System>
bool is_capturing() {
    if constexpr (captures_graphs<System>)
        return current_driver<System>().is_capturing();
    else
        return false;
}

/// Calls `allocate`; if memory is short, once more after `owner` has let go of its reserves.
template <class System, class Allocate>
auto allocate_or_trim(const context<System>& owner, Allocate allocate) {
    try {
        return allocate();
    } catch (const out_of_memory&) {
        owner.trim();
    }
    try {
        return allocate();
    } catch (const out_of_memory&) {
        owner.trim(); // a pool may have taken all there is before it gave up
        throw;
    }
}

} // namespace detail
} // namespace weft
