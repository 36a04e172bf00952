#pragma once

#include <weft/core/block_pool.hpp>
#include <weft/core/context.hpp>
#include <weft/systems/contract.hpp>
#include <weft/systems/vulkan/device/heap.hpp>
#include <weft/systems/vulkan/driver.hpp>
#include <weft/systems/vulkan/runtime.hpp>
#include <weft/systems/vulkan/trace/access.hpp>
#include <weft/systems/vulkan/trace/elements.hpp>

#include <algorithm>
#include <cstddef>
#include <string_view>

namespace weft::detail::vulkan_impl {

/// The slot for the words of a value, as kernels hold it.
struct word_slot {
    void* address;
};

} // namespace weft::detail::vulkan_impl

/// A kernel writes the value straight to the host's memory.
template <class T>
class weft::detail::returned<weft::vulkan, T> {
public:
    explicit returned(std::string_view) {}
    returned(const returned&) = delete;
    returned& operator=(const returned&) = delete;
    ~returned() { runtime_.result_pool.give_back(slot_); }

    /// A number of whole words shares its shader with the calls that do not wait.
    auto slot() const {
        if constexpr (lane_scalar<T> && sizeof(T) >= 4)
            return static_cast<T*>(slot_.data);
        else
            return vulkan_impl::word_slot{slot_.data};
    }

    T wait() const {
        const auto lock = runtime_.lock();
        runtime_.synchronize();
        const std::byte* words = runtime_.host_memory.place_of(slot_.data, 0).mapped;
        return vulkan_impl::from_words<T>(words);
    }

private:
    vulkan_impl::vulkan_runtime& runtime_ = vulkan_impl::current_runtime();
    block slot_ = runtime_.result_pool.take(
        std::max<std::size_t>(4 * vulkan_impl::words_in<T>, allocation_alignment));
};
