// A device with its memory, its commands and its shaders. Contexts on one device share one.
#pragma once

#include <weft/core/block_pool.hpp>
#include <weft/core/context.hpp>
#include <weft/core/error.hpp>
#include <weft/systems/common/zero_stock.hpp>
#include <weft/systems/vulkan/compile/programs.hpp>
#include <weft/systems/vulkan/device/commands.hpp>
#include <weft/systems/vulkan/device/heap.hpp>
#include <weft/systems/vulkan/device/logical_device.hpp>
#include <weft/systems/vulkan/mailboxes.hpp>
#include <weft/systems/vulkan/trace/trace.hpp>
#include <weft/systems/vulkan/tuning.hpp>

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <utility>

namespace weft::detail::vulkan_impl {

class vulkan_runtime {
public:
    /// What a kernel writes to `faults`.
    enum fault : std::uint32_t { cut_loops = 1, partial_subgroups };

    /// `where` goes to `logical_device`. If the device never ends its work, the runtime is leaked:
    /// freeing what a device still uses would be worse.
    template <class... Where>
    static std::shared_ptr<vulkan_runtime> open(std::chrono::nanoseconds timeout,
                                                const Where&... where) {
        return {new vulkan_runtime(timeout, where...), [](vulkan_runtime* runtime) {
                    if (!is_forked_child && runtime->commands.drain()) delete runtime;
                }};
    }

    /// Guards everything here but the heaps and the pool, which must not be asked for memory
    /// while it is held.
    [[nodiscard]] std::unique_lock<std::mutex> lock() {
        if (trace::is_running())
            throw invalid_argument("vulkan: a functor cannot call primitives or move data");
        require_own_process();
        return std::unique_lock(mutex_);
    }

    /// Call it with the lock held.
    void synchronize() {
        commands.synchronize();
        deliver();
    }

    void check_errors() {
        if (commands.is_idle()) deliver();
    }

    /// Call these two with the lock held, too.
    void clear(void* first, std::size_t bytes) {
        commands.clear(memory.place_of(first, bytes), bytes);
    }

    /// At most `zero_stock::largest_piece` bytes, which are zero for the next kernel.
    std::byte* take_zeros(std::size_t bytes) {
        return zeros_ + stock_.take(bytes, [&, this] { clear(zeros_, zero_stock::bytes); });
    }

    /// Throws if a kernel has not run for want of full subgroups. Only where that can be, it waits.
    void confirm_subgroups() {
        if (device.features.full_subgroups()) return;
        const auto held = lock();
        synchronize();
    }

    /// An older lavapipe silently ends all loops once an invocation has made 65,535 rounds.
    bool cuts_loops() const { return device.physical.is_lavapipe(); }

    unsigned subgroup_size() const { return device.subgroup_size(); }

    /// The size of a group, for the kernels that use subgroups.
    unsigned threads() const { return threads(tuning.subgroups); }

    unsigned threads(unsigned subgroups) const {
        return std::min(subgroups * std::min(subgroup_size(), 32u), device.most_threads()) /
               subgroup_size() * subgroup_size();
    }

    const logical_device device;
    vulkan_tuning tuning = device.physical.is_software() ? vulkan_tuning::for_software()
                           : device.physical.is_nvidia() ? vulkan_tuning::for_nvidia()
                                                         : vulkan_tuning{};
    vulkan_heap memory{device, vulkan_tuning::slab_bytes, {VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT}};
    vulkan_heap host_memory{device,
                            2 * vulkan_tuning::staging_bytes,
                            {visible | VK_MEMORY_PROPERTY_HOST_CACHED_BIT, visible}};
    block_pool<vulkan_heap> result_pool{host_memory};
    program_cache programs{device};
    command_stream commands;
    mailboxes reports{memory, host_memory, commands};

    // Each command has these to itself, as it runs alone.
    std::byte* const more_arguments =
        static_cast<std::byte*>(memory.allocate(program_cache::most_buffer_bytes));
    std::byte* const constants =
        static_cast<std::byte*>(memory.allocate(program_cache::most_buffer_bytes));
    void* const faults = host_memory.allocate(sizeof(std::uint32_t));

    // Kept, so that a repeated call allocates nothing.
    trace call;
    std::string arguments, label;

private:
    static constexpr VkMemoryPropertyFlags visible =
        VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;

    template <class... Where>
    explicit vulkan_runtime(std::chrono::nanoseconds timeout, const Where&... where)
        : device(where...), commands(device, host_memory, tuning, timeout) {
        watch_forks();
        fault_word() = 0;
        call.constants_address = constants;
    }

    std::uint32_t& fault_word() const {
        return *reinterpret_cast<std::uint32_t*>(host_memory.place_of(faults, 4).mapped);
    }

    /// Prints and throws what the kernels that have ended had to say.
    void deliver() {
        const std::optional<lane_failure> failure = reports.collect();
        const std::uint32_t found = std::exchange(fault_word(), 0);
        if (found == cut_loops)
            throw device_error("vulkan: lavapipe cut an invocation's loops short at its limit of "
                               "65535 rounds, so the results are wrong");
        if (found == partial_subgroups)
            throw device_error("vulkan: the device did not fill its subgroups, so a call has not "
                               "run; it needs the feature computeFullSubgroups");
        if (failure) failure->raise();
    }

    std::mutex mutex_;
    std::byte* const zeros_ = static_cast<std::byte*>(memory.allocate(zero_stock::bytes));
    zero_stock stock_;
};

} // namespace weft::detail::vulkan_impl
