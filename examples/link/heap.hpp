// glibc keeps freed memory resident, which would add a third to the peak of a large run.
#pragma once

#if __has_include(<malloc.h>)
#include <malloc.h>
#endif

#include <future>

namespace linker {

/// Makes large arrays go back to the system when they are freed. Call it before any thread starts.
inline void keep_large_arrays_apart() {
#ifdef __GLIBC__
    constexpr int large = 4 << 20; // beyond the columns of a batch of pairs
    // NOLINTBEGIN(concurrency-mt-unsafe)
    mallopt(M_MMAP_THRESHOLD, large);
    mallopt(M_TRIM_THRESHOLD, 4 * large);
    // NOLINTEND(concurrency-mt-unsafe)
#endif
}

/// Gives back the small ones too. That takes 50 ms for a million rows, so it can have a thread.
[[nodiscard]] inline std::future<void> trim_heap([[maybe_unused]] bool on_own_thread) {
#ifdef __GLIBC__
    if (on_own_thread) return std::async(std::launch::async, [] { malloc_trim(0); });
    malloc_trim(0);
#endif
    return {};
}

} // namespace linker
