#include "heap_watch.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>
#include <cstdlib>

namespace test {
namespace {

std::atomic<std::size_t> made{0}, first_to_fail{0}, end_of_failures{0};
std::atomic<std::ptrdiff_t> alive{0};

/// weft's blocks, since `free` is also given what came from elsewhere.
std::array<std::atomic<void*>, 1024> blocks;

bool replace_block(void* from, void* to) {
    return std::ranges::any_of(blocks, [&](std::atomic<void*>& slot) {
        void* expected = from;
        return slot.load(std::memory_order_relaxed) == from &&
               slot.compare_exchange_strong(expected, to, std::memory_order_relaxed);
    });
}

void* watched(void* data) {
    if (data != nullptr && replace_block(nullptr, data)) count_alive(1);
    return data;
}

void* released(void* data) {
    if (data != nullptr && replace_block(data, nullptr)) count_alive(-1);
    return data;
}

} // namespace

bool may_allocate() {
    const std::size_t turn = made.fetch_add(1, std::memory_order_relaxed);
    return turn < first_to_fail.load(std::memory_order_relaxed) ||
           turn >= end_of_failures.load(std::memory_order_relaxed);
}

void count_alive(std::ptrdiff_t change) {
    alive.fetch_add(change, std::memory_order_relaxed);
}

std::size_t allocations_made() {
    return made;
}

std::ptrdiff_t allocations_alive() {
    return alive;
}

shortage::shortage(std::size_t spared, std::size_t failed) {
    first_to_fail = made + spared;
    end_of_failures = first_to_fail + failed;
}

shortage::~shortage() {
    end_of_failures = 0;
}

} // namespace test

// The linker's --wrap sends the program's own calls here.
// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming)
#ifdef _WIN32
// For a function of a DLL, lld sends `__real_` here too, so these call its equivalents.
extern "C" void* __wrap__aligned_malloc(std::size_t bytes, std::size_t alignment) {
    if (!test::may_allocate()) return nullptr;
    return test::watched(_aligned_offset_malloc(bytes, alignment, 0));
}

extern "C" void __wrap__aligned_free(void* data) {
    if (data != nullptr) _aligned_realloc(test::released(data), 0, 1);
}
#else
extern "C" int __real_posix_memalign(void**, std::size_t, std::size_t);
extern "C" void __real_free(void*);

extern "C" int __wrap_posix_memalign(void** data, std::size_t alignment, std::size_t bytes) {
    if (!test::may_allocate()) return ENOMEM;
    const int failure = __real_posix_memalign(data, alignment, bytes);
    if (failure == 0) test::watched(*data);
    return failure;
}

extern "C" void __wrap_free(void* data) {
    __real_free(test::released(data));
}
#endif
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)

void* operator new(std::size_t bytes, const std::nothrow_t&) noexcept {
    void* const data = test::may_allocate() ? std::malloc(bytes) : nullptr;
    if (data != nullptr) test::count_alive(1);
    return data;
}

void* operator new(std::size_t bytes) {
    if (void* const data = operator new(bytes, std::nothrow)) return data;
    throw std::bad_alloc();
}

void operator delete(void* data) noexcept {
    if (data != nullptr) test::count_alive(-1);
#ifdef _WIN32
    std::free(data);
#else
    __real_free(data);
#endif
}

void operator delete(void* data, std::size_t) noexcept {
    operator delete(data);
}
