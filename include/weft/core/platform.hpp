// All that weft asks of the operating system beyond standard C++, on Linux, macOS and Windows.
#pragma once

#include <cerrno>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <string>

#ifdef _WIN32
#include <cstring>

#include <fcntl.h>
#include <io.h>
#include <malloc.h>
#include <process.h>
#include <sys/stat.h>
#else
#include <dlfcn.h>
#include <fcntl.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/utsname.h>
#include <unistd.h>
#endif
#ifdef __APPLE__
#include <sys/sysctl.h>
#endif
#if !defined(__x86_64__) && !defined(__aarch64__)
#include <ucontext.h> // for fibers
#endif

namespace weft::detail::platform {

#ifndef _WIN32

/// Null if there is no room.
inline void* allocate_aligned(std::size_t bytes, std::size_t alignment) {
    void* data = nullptr;
    return posix_memalign(&data, alignment, bytes) == 0 ? data : nullptr;
}

inline void free_aligned(void* data) {
    std::free(data);
}

/// Pages that take memory only once they are touched. Null if there is no room.
inline void* map_pages(std::size_t bytes) {
    void* const mapped = mmap(nullptr, bytes, PROT_READ | PROT_WRITE,
                              MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    return mapped != MAP_FAILED ? mapped : nullptr;
}

inline void unmap_pages(void* data, std::size_t bytes) {
    munmap(data, bytes);
}

/// A refusal costs only speed.
inline void advise_huge_pages([[maybe_unused]] void* data, [[maybe_unused]] std::size_t bytes,
                              [[maybe_unused]] bool are_wanted) {
#ifdef MADV_HUGEPAGE
    madvise(data, bytes, are_wanted ? MADV_HUGEPAGE : MADV_NOHUGEPAGE);
#endif
}

inline std::uint64_t memory_bytes() {
    return static_cast<std::uint64_t>(sysconf(_SC_PHYS_PAGES)) *
           static_cast<std::uint64_t>(sysconf(_SC_PAGESIZE));
}

/// Linux has a better figure under /proc.
inline std::uint64_t free_memory_bytes() {
#ifdef __APPLE__
    int percent = 0;
    std::size_t size = sizeof percent;
    sysctlbyname("kern.memorystatus_level", &percent, &size, nullptr, 0);
    return memory_bytes() / 100 * static_cast<std::uint64_t>(percent);
#else
    return static_cast<std::uint64_t>(sysconf(_SC_AVPHYS_PAGES)) *
           static_cast<std::uint64_t>(sysconf(_SC_PAGESIZE));
#endif
}

inline std::string architecture() {
    utsname names{};
    uname(&names);
    return names.machine;
}

inline int process_id() {
    return getpid();
}

inline void call_in_forked_children(void (*f)()) {
    pthread_atfork(nullptr, nullptr, f);
}

/// Null if either is missing. The library stays open for the life of the process.
inline void* function_in_library(const char* library, const char* name) {
    void* const opened = dlopen(library, RTLD_NOW | RTLD_LOCAL);
    return opened != nullptr ? dlsym(opened, name) : nullptr;
}

/// Takes the characters of a `std::filesystem::path`.
inline std::FILE* open_file(const char* path, const char* mode) {
    return std::fopen(path, mode);
}

/// Writes where a descriptor stands. Opening its file anew would lose that, and fail for a socket.
inline std::FILE* stream_of(int descriptor) {
    const int mode = fcntl(descriptor, F_GETFL);
    errno = EBADF;
    return mode == -1 || (mode & O_ACCMODE) == O_RDONLY ? nullptr : fdopen(dup(descriptor), "wb");
}

inline bool bring_to_disk(std::FILE* flushed) {
    return fsync(fileno(flushed)) == 0;
}

#else

// Under names of their own, since <windows.h> would give the user macros such as `min` and `near`.
namespace kernel32 {

struct memory_status {
    std::uint32_t size = sizeof(memory_status), load = 0;
    std::uint64_t total = 0, free = 0, others[5] = {};
};

inline constexpr std::uint32_t commit = 0x1000, reserve = 0x2000, release = 0x8000, read_write = 4;

void* virtual_alloc(void*, std::size_t, std::uint32_t, std::uint32_t) asm("VirtualAlloc");
int virtual_free(void*, std::size_t, std::uint32_t) asm("VirtualFree");
int read_memory_status(memory_status*) asm("GlobalMemoryStatusEx");
void* load_library(const char*) asm("LoadLibraryA");
void* find_function(void*, const char*) asm("GetProcAddress");

inline memory_status memory() {
    memory_status status;
    read_memory_status(&status);
    return status;
}

} // namespace kernel32

inline void* allocate_aligned(std::size_t bytes, std::size_t alignment) {
    return _aligned_malloc(bytes, alignment);
}

inline void free_aligned(void* data) {
    _aligned_free(data);
}

inline void* map_pages(std::size_t bytes) {
    using namespace kernel32;
    return virtual_alloc(nullptr, bytes, reserve | commit, read_write);
}

inline void unmap_pages(void* data, std::size_t) {
    kernel32::virtual_free(data, 0, kernel32::release);
}

inline void advise_huge_pages(void*, std::size_t, bool) {}

inline std::uint64_t memory_bytes() {
    return kernel32::memory().total;
}

inline std::uint64_t free_memory_bytes() {
    return kernel32::memory().free;
}

inline std::string architecture() {
    const char* const name = std::getenv("PROCESSOR_IDENTIFIER");
    return name != nullptr ? name : "unknown processor";
}

inline int process_id() {
    return _getpid();
}

inline void call_in_forked_children(void (*)()) {}

inline void* function_in_library(const char* library, const char* name) {
    void* const opened = kernel32::load_library(library);
    return opened != nullptr ? kernel32::find_function(opened, name) : nullptr;
}

/// The runtime of most MinGW toolchains rejects the mode "x".
inline std::FILE* open_file(const wchar_t* path, const char* mode) {
    if (std::strchr(mode, 'x') == nullptr)
        return _wfopen(path, std::wstring(mode, mode + std::strlen(mode)).c_str());
    const int made = _wopen(path, _O_WRONLY | _O_CREAT | _O_EXCL | _O_BINARY, _S_IREAD | _S_IWRITE);
    return made != -1 ? _fdopen(made, "wb") : nullptr;
}

inline std::FILE* stream_of(int descriptor) {
    return _fdopen(_dup(descriptor), "wb");
}

inline bool bring_to_disk(std::FILE* flushed) {
    return _commit(_fileno(flushed)) == 0;
}

#endif

#if defined(_WIN32)
inline constexpr const char* vulkan_loader = "vulkan-1.dll";
#elif defined(__APPLE__)
inline constexpr const char* vulkan_loader = "libvulkan.1.dylib";
#elif defined(__ANDROID__)
inline constexpr const char* vulkan_loader = "libvulkan.so";
#else
inline constexpr const char* vulkan_loader = "libvulkan.so.1";
#endif

} // namespace weft::detail::platform
