#pragma once

#include <weft/core/config.hpp>
#include <weft/core/divide_up.hpp>
#include <weft/lanes/group/shared_array.hpp>

#include <cstddef>
#include <cstdint>

namespace weft::detail {

/// Where a shared array lies in a group's block of memory.
template <class T>
struct placed_array {
    std::uint32_t offset, size;

    template <class Threads>
    WEFT_HD shared_array<T, Threads> in(std::byte* memory) const {
        return {reinterpret_cast<T*>(memory + offset), size};
    }
};

/// Lays shared arrays out one after the other, each aligned for the widest load.
struct shared_layout {
    static constexpr std::uint32_t alignment = 16;

    std::uint32_t bytes = 0;

    template <class T>
    placed_array<T> place(shared<T> array) {
        const std::uint32_t offset = bytes;
        bytes +=
            static_cast<std::uint32_t>(divide_up(array.size * sizeof(T), alignment)) * alignment;
        return {offset, static_cast<std::uint32_t>(array.size)};
    }
};

} // namespace weft::detail
