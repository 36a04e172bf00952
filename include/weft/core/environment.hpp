#pragma once

#include <atomic>
#include <cstdlib>
#include <string>
#include <string_view>

namespace weft::detail {

/// The value of an environment variable; empty if it is not set.
inline std::string_view environment(const char* name) {
    const char* const value = std::getenv(name); // NOLINT(concurrency-mt-unsafe)
    return value != nullptr ? value : "";
}

/// Whether `wanted` is a device's index, or else part of its name. An empty one names all.
inline bool names_device(std::string_view wanted, int index, std::string_view name) {
    const bool by_index = !wanted.empty() && wanted.find_first_not_of("-0123456789") == wanted.npos;
    return by_index ? wanted == std::to_string(index) : name.find(wanted) != name.npos;
}

/// If it is not negative, this process is that one of several which take a machine's GPUs in turn.
inline constinit std::atomic<int> gpu_turn = -1;

} // namespace weft::detail
