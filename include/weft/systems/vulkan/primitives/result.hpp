#pragma once

#include <weft/core/block_pool.hpp>
#include <weft/core/context.hpp>
#include <weft/systems/vulkan/device/heap.hpp>
#include <weft/systems/vulkan/runtime.hpp>
#include <weft/systems/vulkan/trace/access.hpp>
#include <weft/systems/vulkan/trace/elements.hpp>

#include <algorithm>
#include <cstddef>

namespace weft::detail::vulkan_impl {

/// A value whose words a kernel writes straight to the host's memory.
template <class T>
class host_result {
public:
    explicit host_result(vulkan_runtime& runtime)
        : runtime_(runtime), slot_(runtime.result_pool.take(
                                 std::max<std::size_t>(4 * words_in<T>, allocation_alignment))) {}
    host_result(const host_result&) = delete;
    host_result& operator=(const host_result&) = delete;
    ~host_result() { runtime_.result_pool.give_back(slot_); }

    VkDeviceAddress address() const { return address_of(slot_.data); }

    T wait() const {
        const auto lock = runtime_.lock();
        runtime_.synchronize();
        const std::byte* words = runtime_.host_memory.place_of(slot_.data, 0).mapped;
        return from_words<T>(words);
    }

private:
    vulkan_runtime& runtime_;
    block slot_;
};

} // namespace weft::detail::vulkan_impl
