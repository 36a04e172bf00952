// The memory and threads that cpu and avx2 share.
#pragma once

#include <weft/core/capabilities.hpp>
#include <weft/core/context.hpp>
#include <weft/core/error.hpp>
#include <weft/core/function_ref.hpp>
#include <weft/core/platform.hpp>
#include <weft/systems/contract.hpp>
#include <weft/systems/host/machine.hpp>
#include <weft/systems/host/tuning.hpp>

#include <oneapi/tbb/blocked_range.h>
#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/info.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <new>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

namespace weft::detail::host_impl {

/// Whether TBB can be called. If it runs out of memory while it first looks at the machine, it
/// takes that look for still under way, and every later call waits for it for ever.
inline bool tbb_has_started() {
    static const bool started = [] {
        // If memory is short already, this throws instead, and the next call tries again.
        ::operator delete(::operator new(1));
        try {
            return tbb::info::default_concurrency() > 0;
        } catch (const std::bad_alloc&) {
            return false;
        }
    }();
    return started;
}

/// An arena for a container's quota of cores, if that is less than TBB would use. More threads
/// would spend the quota waiting for each other. It is never freed, since static objects may make
/// calls.
inline tbb::task_arena* quota_arena() {
    static tbb::task_arena* const arena = []() -> tbb::task_arena* {
        const std::uint64_t cores = container().cores();
        if (std::cmp_greater_equal(cores, tbb::info::default_concurrency())) return nullptr;
        return new tbb::task_arena(static_cast<int>(cores));
    }();
    return arena;
}

/// The base of the tags of cpu and avx2, through which calls find the primitives of this folder.
struct host_tag : any_system {};

template <class System, unsigned LaneWidth>
class host_driver {
public:
    static constexpr unsigned lane_width = LaneWidth;

    /// Runs each call in the arena of the thread that makes it, or within a container's quota if
    /// that arena has all of the machine's cores.
    host_driver() : quota_(tbb_has_started() ? quota_arena() : nullptr) {}

    /// Runs calls on at most `threads` threads, the caller's among them.
    explicit host_driver(int threads) {
        if (threads < 1)
            throw invalid_argument(
                message(System::name, ": a context needs at least one thread, not ", threads));
        if (!tbb_has_started()) return;
        // TBB prints a warning if an arena asks for more than it allows.
        const auto allowed =
            tbb::global_control::active_value(tbb::global_control::max_allowed_parallelism);
        own_arena_ = std::make_unique<tbb::task_arena>(
            static_cast<int>(std::min<std::size_t>(threads, allowed)));
        arena_ = own_arena_.get();
    }

    /// Runs calls in your arena, which must outlive them.
    explicit host_driver(tbb::task_arena& arena) : arena_(&arena) {}

    std::size_t threads() const {
        if (!tbb_has_started()) return 1;
        const tbb::task_arena* const chosen = arena();
        return static_cast<std::size_t>(chosen != nullptr
                                            ? chosen->max_concurrency()
                                            : tbb::this_task_arena::max_concurrency());
    }

    /// Covers [0, n) with calls of `body` on the context's threads, and rethrows what they throw.
    void share(std::size_t n, function_ref<std::size_t, std::size_t> body) const {
        if (!tbb_has_started()) return body(0, n);
        // With a group of its own, the call completes even if an outer task is cancelled. The group
        // also takes the caller's rounding and flushing modes to every thread.
        using tbb::task_group_context;
        task_group_context group(task_group_context::isolated, task_group_context::fp_settings);
        // Isolation keeps a waiting caller from running an outer task inside this call's scope.
        const auto run = [&] {
            tbb::this_task_arena::isolate([&] {
                using range = tbb::blocked_range<std::size_t>;
                tbb::parallel_for(
                    range(0, n), [body](const range& part) { body(part.begin(), part.end()); },
                    group);
            });
        };
        if (tbb::task_arena* const chosen = arena())
            chosen->execute(run);
        else
            run();
    }

    static void* allocate(std::size_t bytes) {
        const bool huge = bytes >= 2 * tuning::huge_page_bytes;
        void* const data = platform::allocate_aligned(bytes, huge ? tuning::huge_page_bytes
                                                                  : allocation_alignment);
        if (data == nullptr)
            throw out_of_memory(message(System::name, ": cannot allocate ", bytes, " bytes"));
        if (huge) platform::advise_huge_pages(data, bytes, true);
        return data;
    }

    static void deallocate(void* data) noexcept { platform::free_aligned(data); }

    // Host calls are over when they return, and host memory has no reserve but the scratch pool.
    static void synchronize() {}
    static void check_errors() {}
    static void trim() {}

    static weft::capabilities capabilities(std::size_t idle_scratch_bytes) {
        const auto [total, free] = host_memory();
        return {.backend = std::string(System::name),
                .device = processor_name(),
                .lane_width = lane_width,
                .global_memory_bytes = total,
                .free_memory_bytes = std::min(total, free + idle_scratch_bytes),
                .double_precision = true,
                .native_factorizations = true,
                .native_sparse_factorizations = true};
    }

private:
    tbb::task_arena* arena() const {
        return quota_ != nullptr &&
                       tbb::this_task_arena::max_concurrency() == tbb::info::default_concurrency()
                   ? quota_
                   : arena_;
    }

    std::unique_ptr<tbb::task_arena> own_arena_;
    tbb::task_arena *arena_ = nullptr, *quota_ = nullptr;
};

} // namespace weft::detail::host_impl

template <weft::host_system System, class T>
class weft::detail::returned<System, T> {
public:
    explicit returned(std::string_view) {}

    auto* slot() { return &value_; }

    T wait() {
        if constexpr (std::is_scalar_v<T>)
            return value_;
        else
            return std::move(*value_); // NOLINT(bugprone-unchecked-optional-access)
    }

private:
    std::conditional_t<std::is_scalar_v<T>, T, std::optional<T>> value_{};
};
