// The memory and threads that cpu and avx2 share.
#pragma once

#include <weft/core/capabilities.hpp>
#include <weft/core/context.hpp>
#include <weft/core/error.hpp>
#include <weft/systems/host/machine.hpp>
#include <weft/systems/host/tuning.hpp>

#include <oneapi/tbb/blocked_range.h>
#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <memory>
#include <string>

#include <sys/mman.h>

namespace weft::detail {

/// A reference to a callable `(first, last)`, so that TBB's templates are instantiated only once.
class range_body {
public:
    template <class Body>
    explicit range_body(const Body& body)
        : body_(&body), call_([](const void* erased, std::size_t first, std::size_t last) {
              (*static_cast<const Body*>(erased))(first, last);
          }) {}

    void operator()(const tbb::blocked_range<std::size_t>& range) const {
        call_(body_, range.begin(), range.end());
    }

private:
    const void* body_;
    void (*call_)(const void*, std::size_t, std::size_t);
};

template <class System, unsigned LaneWidth>
class host_driver {
public:
    static constexpr unsigned lane_width = LaneWidth;

    /// Runs each call in the arena of the thread that makes it.
    host_driver() = default;

    /// Runs calls on at most `threads` threads, the caller's among them.
    explicit host_driver(int threads) {
        if (threads < 1)
            throw invalid_argument(
                message(System::name, ": a context needs at least one thread, not ", threads));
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
        return static_cast<std::size_t>(arena_ != nullptr
                                            ? arena_->max_concurrency()
                                            : tbb::this_task_arena::max_concurrency());
    }

    /// Covers [0, n) with calls of `body` on the context's threads, and rethrows what they throw.
    void share(std::size_t n, range_body body) const {
        // Isolation keeps a waiting caller from running an outer task inside this call's scope.
        // With a group of its own, the call completes even if an outer task is cancelled.
        const auto run = [&] {
            tbb::this_task_arena::isolate([&] {
                tbb::task_group_context group(tbb::task_group_context::isolated);
                tbb::parallel_for(tbb::blocked_range<std::size_t>(0, n), body, group);
            });
        };
        if (arena_ != nullptr)
            arena_->execute(run);
        else
            run();
    }

    static void* allocate(std::size_t bytes) {
        const bool huge = bytes >= 2 * host_tuning::huge_page_bytes;
        void* data = nullptr;
        if (posix_memalign(&data, huge ? host_tuning::huge_page_bytes : allocation_alignment,
                           bytes) != 0)
            throw out_of_memory(message(System::name, ": cannot allocate ", bytes, " bytes"));
#ifdef MADV_HUGEPAGE
        if (huge) madvise(data, bytes, MADV_HUGEPAGE); // advice: a refusal costs only speed
#endif
        return data;
    }

    static void deallocate(void* data) noexcept { std::free(data); }

    // Host calls are over when they return, and host memory has no reserve but the scratch pool.
    static void synchronize() {}
    static void check_errors() {}
    static void trim() {}

    static weft::capabilities capabilities(std::size_t idle_scratch_bytes) {
        const std::uint64_t total = host_memory_bytes();
        return {.backend = std::string(System::name),
                .device = processor_name(),
                .lane_width = lane_width,
                .global_memory_bytes = total,
                .free_memory_bytes =
                    std::min(total, available_host_memory_bytes() + idle_scratch_bytes),
                .double_precision = true,
                .native_factorizations = true,
                .native_sparse_factorizations = true};
    }

private:
    std::unique_ptr<tbb::task_arena> own_arena_;
    tbb::task_arena* arena_ = nullptr;
};

} // namespace weft::detail
