// What the fuzzers share. Each defines `try_input`, which may neither crash nor throw.
#pragma once

#include <cstddef>
#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>

void try_input(std::string_view bytes);

inline void require(bool holds, const std::string& promise) {
    if (!holds) throw std::logic_error("it does not hold that " + promise);
}

// NOLINTNEXTLINE(readability-identifier-naming,misc-definitions-in-headers)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    try_input({reinterpret_cast<const char*>(data), size});
    return 0;
}
