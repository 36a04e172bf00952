#pragma once

#include <cstdlib>
#include <string_view>

namespace weft::detail {

/// The value of an environment variable; empty if it is not set.
inline std::string_view environment(const char* name) {
    const char* const value = std::getenv(name); // NOLINT(concurrency-mt-unsafe)
    return value != nullptr ? value : "";
}

} // namespace weft::detail
