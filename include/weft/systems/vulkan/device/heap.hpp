// Memory by address, cut from a few large buffers: a device may allow only 4,096 of its own.
#pragma once

#include <weft/core/context.hpp>
#include <weft/core/divide_up.hpp>
#include <weft/core/error.hpp>
#include <weft/systems/vulkan/device/api.hpp>
#include <weft/systems/vulkan/device/logical_device.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <iterator>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <utility>

namespace weft::detail::vulkan_impl {

inline VkDeviceAddress address_of(const void* data) {
    return reinterpret_cast<VkDeviceAddress>(data);
}

/// Where an address lies.
struct buffer_place {
    VkBuffer buffer;
    VkDeviceSize offset;
    std::byte* mapped; ///< In host-visible memory only.
};

/// Freed memory is reused at once, because its next user queues behind its last one.
class vulkan_heap {
public:
    /// The device of an allocation. It expires when that is freed, even if the address is reused.
    using lease = std::weak_ptr<const VkDevice>;

    /// It takes memory with the first of the `kinds` of properties that the device has.
    vulkan_heap(const logical_device& device, std::size_t slab_bytes,
                std::initializer_list<VkMemoryPropertyFlags> kinds)
        : device_(device), slab_bytes_(slab_bytes) {
        const std::uint32_t allowed = requirements_of(make_buffer(1).get()).memoryTypeBits;
        const VkPhysicalDeviceMemoryProperties& memory = device.physical.memory;
        for (const VkMemoryPropertyFlags kind : kinds)
            for (type_ = 0; type_ < memory.memoryTypeCount; ++type_)
                if ((allowed >> type_ & 1) != 0 &&
                    (memory.memoryTypes[type_].propertyFlags & kind) == kind) {
                    maps_ = (kind & VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT) != 0;
                    heap_ = memory.memoryTypes[type_].heapIndex;
                    return;
                }
        vulkan_is_unavailable(device.physical.name + " has no memory for buffers");
    }

    void* allocate(std::size_t bytes) {
        require_own_process();
        const std::lock_guard lock(mutex_);
        const std::size_t size = aligned(bytes);
        auto fit = free_.end();
        for (auto gap = free_.begin(); gap != free_.end(); ++gap)
            if (gap->second >= size && (fit == free_.end() || gap->second < fit->second)) fit = gap;
        if (fit == free_.end()) fit = add_slab(bytes);

        const auto [address, room] = *fit;
        if (room > size) free_.emplace(address + size, room - size);
        fit->second = size;
        used_.insert(free_.extract(fit));
        return reinterpret_cast<void*>(address); // NOLINT(performance-no-int-to-ptr)
    }

    void deallocate(void* data) noexcept {
        const std::lock_guard lock(mutex_);
        leases_.erase(address_of(data));
        const auto gap = free_.insert(used_.extract(address_of(data))).position;
        join_next(gap);
        if (gap != free_.begin()) join_next(std::prev(gap));
    }

    /// Frees the slabs that hold nothing. The device must be idle.
    void trim() {
        const std::lock_guard lock(mutex_);
        std::erase_if(slabs_, [&](const auto& entry) {
            const auto gap = free_.find(entry.first);
            if (gap == free_.end() || gap->second != entry.second.bytes) return false;
            reserved_ -= gap->second;
            free_.erase(gap);
            return true;
        });
    }

    /// Nothing, if the bytes are not from this heap.
    std::optional<buffer_place> find(const void* data, std::size_t bytes) const {
        const std::lock_guard lock(mutex_);
        const auto next = slabs_.upper_bound(address_of(data));
        if (next == slabs_.begin()) return {};
        const auto& [start, found] = *std::prev(next);
        if (address_of(data) - start + bytes > found.bytes) return {};
        const VkDeviceSize offset = address_of(data) - found.address;
        return buffer_place{found.buffer.get(), offset, maps_ ? found.mapped + offset : nullptr};
    }

    /// The same for bytes that must be from this heap.
    buffer_place place_of(const void* data, std::size_t bytes) const {
        if (const auto place = find(data, bytes)) return *place;
        throw invalid_argument("vulkan: the memory is not from an allocation on this device");
    }

    /// Nothing, unless the bytes lie within one live allocation. If there are none, they may also
    /// lie at its end.
    std::optional<lease> lease_of(const void* data, std::size_t bytes) {
        const std::lock_guard lock(mutex_);
        const auto next = used_.upper_bound(address_of(data));
        if (next == used_.begin()) return {};
        const auto [start, size] = *std::prev(next);
        if (bytes > size || address_of(data) - start > size - bytes) return {};
        std::shared_ptr<const VkDevice>& held = leases_[start];
        if (held == nullptr) held = std::make_shared<const VkDevice>(device_.vk.handle);
        return held;
    }

    std::uint64_t total_bytes() const { return device_.physical.memory.memoryHeaps[heap_].size; }

    std::uint64_t free_bytes() const {
        const std::lock_guard lock(mutex_);
        std::uint64_t bytes = total_bytes() - reserved_;
        if (device_.physical.has_extension(VK_EXT_MEMORY_BUDGET_EXTENSION_NAME)) {
            auto budget = typed<VkPhysicalDeviceMemoryBudgetPropertiesEXT>(
                VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MEMORY_BUDGET_PROPERTIES_EXT);
            auto all = typed<VkPhysicalDeviceMemoryProperties2>(
                VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MEMORY_PROPERTIES_2);
            all.pNext = &budget;
            device_.instance.vkGetPhysicalDeviceMemoryProperties2(device_.physical.handle, &all);
            const std::uint64_t used = budget.heapUsage[heap_];
            bytes = std::min(bytes, std::max(budget.heapBudget[heap_], used) - used);
        }
        for (const auto& gap : free_)
            bytes += gap.second;
        return bytes;
    }

private:
    struct slab {
        owned<VkDeviceMemory> memory;
        owned<VkBuffer> buffer;
        VkDeviceAddress address; ///< Of the buffer; the usable bytes begin at the next aligned one.
        std::size_t bytes;
        std::byte* mapped;
    };
    using stretches = std::map<VkDeviceAddress, std::size_t>;

    static std::size_t aligned(std::size_t n) {
        return divide_up(n, allocation_alignment) * allocation_alignment;
    }

    void join_next(stretches::iterator gap) {
        const auto next = std::next(gap);
        if (next == free_.end() || next->first != gap->first + gap->second ||
            slabs_.contains(next->first))
            return;
        gap->second += next->second;
        free_.erase(next);
    }

    stretches::iterator add_slab(std::size_t wanted) {
        const auto refuse = [&](const std::string& reason) {
            throw out_of_memory(message("vulkan: cannot allocate ", wanted, " bytes: ", reason));
        };
        const std::size_t most = device_.physical.max_allocation_bytes - 2 * allocation_alignment;
        if (wanted > most)
            refuse(message("the device's maxMemoryAllocationSize and maxBufferSize allow ", most));
        if (aligned(wanted) > total_bytes() - reserved_)
            refuse(message(reserved_, " of the device's ", total_bytes(), " are taken"));
        const std::size_t bytes = aligned(
            std::max(wanted, std::min({slab_bytes_, most, (total_bytes() - reserved_) / 8})));
        try {
            slab fresh = make_slab(bytes);
            const VkDeviceAddress start = aligned(fresh.address);
            slabs_.emplace(start, std::move(fresh));
            reserved_ += bytes;
            return free_.emplace(start, bytes).first;
        } catch (const out_of_memory&) {
            refuse("the device is out of memory");
            throw;
        }
    }

    slab make_slab(std::size_t bytes) const {
        const device_functions& vk = device_.vk;
        slab fresh{{}, make_buffer(bytes + allocation_alignment), 0, bytes, nullptr};
        auto flags = typed<VkMemoryAllocateFlagsInfo>(VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO);
        // NVIDIA's driver then maps it in large pages, which halves the time of scattered access.
        const VkMemoryDedicatedAllocateInfo owner{VK_STRUCTURE_TYPE_MEMORY_DEDICATED_ALLOCATE_INFO,
                                                  nullptr, VK_NULL_HANDLE, fresh.buffer.get()};
        flags.pNext = &owner;
        flags.flags = VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT;
        const VkMemoryAllocateInfo info{VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, &flags,
                                        requirements_of(fresh.buffer.get()).size, type_};
        fresh.memory =
            create_object(vk.handle, info, vk.vkAllocateMemory, vk.vkFreeMemory, "allocating");
        check_vulkan(vk.vkBindBufferMemory(vk.handle, fresh.buffer.get(), fresh.memory.get(), 0),
                     "binding memory");
        const VkBufferDeviceAddressInfo query{VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO, nullptr,
                                              fresh.buffer.get()};
        fresh.address = vk.vkGetBufferDeviceAddress(vk.handle, &query);
        void* mapped = nullptr;
        if (maps_)
            check_vulkan(
                vk.vkMapMemory(vk.handle, fresh.memory.get(), 0, VK_WHOLE_SIZE, 0, &mapped),
                "mapping memory");
        fresh.mapped = static_cast<std::byte*>(mapped);
        return fresh;
    }

    owned<VkBuffer> make_buffer(std::size_t bytes) const {
        auto info = typed<VkBufferCreateInfo>(VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO);
        info.size = bytes;
        info.usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT |
                     VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT |
                     VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT;
        const device_functions& vk = device_.vk;
        return create_object(vk.handle, info, vk.vkCreateBuffer, vk.vkDestroyBuffer,
                             "creating a buffer");
    }

    VkMemoryRequirements requirements_of(VkBuffer buffer) const {
        VkMemoryRequirements requirements{};
        device_.vk.vkGetBufferMemoryRequirements(device_.vk.handle, buffer, &requirements);
        return requirements;
    }

    const logical_device& device_;
    std::size_t slab_bytes_;
    std::uint32_t type_ = 0, heap_ = 0;
    bool maps_ = false;

    mutable std::mutex mutex_;
    std::map<VkDeviceAddress, slab> slabs_;
    stretches free_, used_;
    std::map<VkDeviceAddress, std::shared_ptr<const VkDevice>> leases_; ///< Those asked for.
    std::size_t reserved_ = 0;
};

} // namespace weft::detail::vulkan_impl
