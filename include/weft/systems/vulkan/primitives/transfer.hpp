// Copies within a device, and to and from the host.
#pragma once

#include <weft/core/divide_up.hpp>
#include <weft/systems/vulkan/device/heap.hpp>
#include <weft/systems/vulkan/primitives/each.hpp>
#include <weft/systems/vulkan/runtime.hpp>
#include <weft/systems/vulkan/tuning.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <functional>
#include <mutex>

namespace weft::detail::vulkan_impl {

/// A shader needs only addresses, and on an H100 is five times as fast as `vkCmdCopyBuffer`.
inline void copy_on(vulkan_runtime& runtime, const void* from, void* to, std::size_t bytes) {
    std::identity same;
    const std::size_t words = (address_of(from) | address_of(to)) % 4 == 0 ? bytes / 4 : 0;
    transform_on(runtime, "copy", static_cast<const std::uint32_t*>(from), words,
                 static_cast<std::uint32_t*>(to), same);
    transform_on(runtime, "copy", static_cast<const std::uint8_t*>(from) + 4 * words,
                 bytes - 4 * words, static_cast<std::uint8_t*>(to) + 4 * words, same);
}

/// Host-visible memory that transfers pass through. Uploads fill it from front to back, and wait
/// only when it is full.
class staging {
public:
    explicit staging(vulkan_runtime& runtime) : runtime_(runtime) {}
    staging(const staging&) = delete;
    staging& operator=(const staging&) = delete;

    void upload(const void* from, void* to, std::size_t bytes) {
        in_pieces(bytes, [&, this](std::size_t done, std::size_t size, std::byte* piece,
                                   buffer_place place) {
            std::memcpy(place.mapped, static_cast<const std::byte*>(from) + done, size);
            std::byte* const target = static_cast<std::byte*>(to) + done;
            if (const auto own = runtime_.memory.find(target, size))
                copy(place, *own, size);
            else
                copy_on(runtime_, piece, target, size);
        });
    }

    void download(const void* from, void* to, std::size_t bytes) {
        in_pieces(bytes, [&, this](std::size_t done, std::size_t size, std::byte* piece,
                                   buffer_place place) {
            const std::byte* const source = static_cast<const std::byte*>(from) + done;
            if (const auto own = runtime_.memory.find(source, size))
                copy(*own, place, size);
            else
                copy_on(runtime_, source, piece, size);
            empty();
            std::memcpy(static_cast<std::byte*>(to) + done, place.mapped, size);
        });
    }

private:
    static constexpr std::size_t capacity = vulkan_tuning::staging_bytes;

    template <class Move>
    void in_pieces(std::size_t bytes, Move move) {
        const std::lock_guard lock(mutex_);
        for (std::size_t done = 0; done < bytes; done += capacity) {
            const std::size_t size = std::min(capacity, bytes - done);
            if (used_ + size > capacity) empty();
            std::byte* const piece = memory_ + used_;
            used_ += divide_up(size, 64) * 64;
            move(done, size, piece, runtime_.host_memory.place_of(piece, size));
        }
    }

    void copy(buffer_place from, buffer_place to, std::size_t bytes) const {
        const auto lock = runtime_.lock();
        runtime_.commands.copy(from, to, bytes);
    }

    void empty() {
        const auto lock = runtime_.lock();
        runtime_.synchronize();
        used_ = 0;
    }

    vulkan_runtime& runtime_;
    std::mutex mutex_;
    std::byte* const memory_ = static_cast<std::byte*>(runtime_.host_memory.allocate(capacity));
    std::size_t used_ = 0;
};

} // namespace weft::detail::vulkan_impl
