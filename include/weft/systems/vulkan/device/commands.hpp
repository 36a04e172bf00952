// The command buffer that calls are recorded into, each behind the one before.
#pragma once

#include <weft/core/error.hpp>
#include <weft/systems/vulkan/device/api.hpp>
#include <weft/systems/vulkan/device/heap.hpp>
#include <weft/systems/vulkan/device/logical_device.hpp>
#include <weft/systems/vulkan/device/pipeline.hpp>
#include <weft/systems/vulkan/tuning.hpp>

#include <algorithm>
#include <array>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <mutex>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace weft::detail::vulkan_impl {

/// Once work has been lost, nothing in the device's memory can be trusted, and every call throws.
class command_stream {
public:
    command_stream(const logical_device& device, vulkan_heap& host_memory,
                   const vulkan_tuning& tuning, std::chrono::nanoseconds timeout)
        : device_(device), vk_(device.vk), tuning_(tuning), timeout_(timeout),
          batches_{make_batch(host_memory), make_batch(host_memory)} {}

    /// The most work of one submission, and so of one dispatch where its kernel can be cut.
    std::size_t most_words() const {
        const bool is_discrete = device_.physical.type == VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU;
        return tuning_.words_in_a_batch * (is_discrete ? vulkan_tuning::discrete_speed : 1);
    }

    /// `words` is what it reads, as a measure of its time. `buffers` has one entry for each
    /// descriptor of the pipeline, in order. Debuggers and profilers show the `label`. One that
    /// `continues` the last may run beside it.
    void dispatch(const pipeline& program, std::span<const VkDescriptorBufferInfo> buffers,
                  std::string_view push_constants, std::array<std::uint32_t, 3> groups,
                  std::size_t words, std::string_view label, bool continues = false) {
        admit(words);
        VkCommandBuffer commands = continues && open().recorded > 0
                                       ? open().commands
                                       : next_command(buffers.empty() ? kernel : any_command);
        vk_.vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, program.handle());
        if (!buffers.empty()) open().descriptor_pools.push_back(program.bind(commands, buffers));
        if (!push_constants.empty())
            vk_.vkCmdPushConstants(commands, program.layout(), VK_SHADER_STAGE_COMPUTE_BIT, 0,
                                   static_cast<std::uint32_t>(push_constants.size()),
                                   push_constants.data());
        const instance_functions& tools = device_.instance;
        if (tools.has_labels()) {
            auto info = typed<VkDebugUtilsLabelEXT>(VK_STRUCTURE_TYPE_DEBUG_UTILS_LABEL_EXT);
            info.pLabelName = label_.assign(label).c_str();
            tools.vkCmdBeginDebugUtilsLabelEXT(commands, &info);
        }
        vk_.vkCmdDispatch(commands, groups[0], groups[1], groups[2]);
        if (tools.has_labels()) tools.vkCmdEndDebugUtilsLabelEXT(commands);
    }

    void copy(buffer_place from, buffer_place to, std::size_t bytes) {
        admit(bytes / 4);
        const VkBufferCopy region{from.offset, to.offset, bytes};
        vk_.vkCmdCopyBuffer(next_command(), from.buffer, to.buffer, 1, &region);
    }

    /// Whole words only.
    void clear(buffer_place to, std::size_t bytes) {
        admit(bytes / 4);
        vk_.vkCmdFillBuffer(next_command(), to.buffer, to.offset, bytes, 0);
    }

    /// Whole words only, and at most 64 KiB.
    void write(std::string_view bytes, buffer_place to) {
        admit(bytes.size() / 4);
        vk_.vkCmdUpdateBuffer(next_command(), to.buffer, to.offset, bytes.size(), bytes.data());
    }

    /// Hands what is recorded to the device, and does not wait.
    void submit() {
        require_intact();
        batch& full = open();
        if (full.recorded == 0) return;
        full.recorded = 0;
        words_ = 0;
        barrier(full.commands, only_order, only_order);
        // On an H100 this takes under 1 microsecond, and `vkCmdFillBuffer` from 5 to 35.
        vk_.vkCmdUpdateBuffer(full.commands, full.receipt.buffer, full.receipt.offset,
                              sizeof full.serial, &++full.serial);
        barrier(full.commands, any_command, outside);
        check(vk_.vkEndCommandBuffer(full.commands), "recording");
        auto info = typed<VkSubmitInfo>(VK_STRUCTURE_TYPE_SUBMIT_INFO);
        info.commandBufferCount = 1;
        info.pCommandBuffers = &full.commands;
        std::unique_lock<std::mutex> lock;
        if (device_.handles.queue_mutex != nullptr)
            lock = std::unique_lock(*device_.handles.queue_mutex);
        check(vk_.vkQueueSubmit(device_.handles.queue, 1, &info, full.done.get()), "submitting");
        full.running = true;
        open_ ^= 1;
    }

    /// So that the device need not wait while the rest of a long call is recorded.
    void submit_if_idle() {
        if (is_idle()) submit();
    }

    /// After a time-out the work goes on, and a later call may still see it end.
    void synchronize() {
        submit();
        wait_for(open());
        recycle(open()); // while the device is still busy
        wait_for(batches_[open_ ^ 1]);
    }

    /// Whether all that was submitted has ended. It does not wait.
    bool is_idle() {
        require_intact();
        return has_ended(batches_[open_], {}) && has_ended(batches_[open_ ^ 1], {});
    }

    /// Whether the device has let go of everything, after a last wait.
    bool drain() noexcept {
        try {
            submit();
        } catch (const error&) { // NOLINT(bugprone-empty-catch): nobody is left to tell
        }
        bool idle = true;
        for (const batch& each : batches_)
            if (each.running) {
                const VkResult result = wait_on(each, timeout_);
                idle = idle && (result == VK_SUCCESS || result == VK_ERROR_DEVICE_LOST);
            }
        return idle;
    }

private:
    struct batch {
        owned<VkCommandPool> pool;
        owned<VkFence> done;
        VkCommandBuffer commands = nullptr;
        std::vector<owned<VkDescriptorPool>> descriptor_pools;
        /// A wait on a lost device may succeed, so the last command writes the `serial` here.
        buffer_place receipt{};
        std::uint32_t serial = 0;
        unsigned recorded = 0;
        bool running = false, is_spent = false;
    };

    /// One side of a barrier.
    struct scope {
        VkPipelineStageFlags stages;
        VkAccessFlags reads, writes;

        bool operator==(const scope&) const = default;
    };

    /// A dispatch that reaches memory only by address.
    static constexpr scope kernel{VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT, VK_ACCESS_SHADER_READ_BIT,
                                  VK_ACCESS_SHADER_WRITE_BIT};
    static constexpr scope any_command{kernel.stages | VK_PIPELINE_STAGE_TRANSFER_BIT,
                                       VK_ACCESS_MEMORY_READ_BIT, VK_ACCESS_MEMORY_WRITE_BIT};
    static constexpr scope only_order{any_command.stages, 0, 0};
    /// The application's own commands, and the host.
    static constexpr scope outside{VK_PIPELINE_STAGE_ALL_COMMANDS_BIT | VK_PIPELINE_STAGE_HOST_BIT,
                                   VK_ACCESS_MEMORY_READ_BIT, VK_ACCESS_MEMORY_WRITE_BIT};

    batch make_batch(vulkan_heap& host_memory) const {
        batch fresh;
        fresh.receipt =
            host_memory.place_of(host_memory.allocate(sizeof fresh.serial), sizeof fresh.serial);
        std::memset(fresh.receipt.mapped, 0, sizeof fresh.serial);
        const VkCommandPoolCreateInfo pool{VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, nullptr,
                                           VK_COMMAND_POOL_CREATE_TRANSIENT_BIT,
                                           device_.handles.queue_family};
        fresh.pool = create_object(vk_.handle, pool, vk_.vkCreateCommandPool,
                                   vk_.vkDestroyCommandPool, "creating a command pool");
        fresh.done =
            create_object(vk_.handle, typed<VkFenceCreateInfo>(VK_STRUCTURE_TYPE_FENCE_CREATE_INFO),
                          vk_.vkCreateFence, vk_.vkDestroyFence, "creating a fence");
        const VkCommandBufferAllocateInfo buffer{VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                                 nullptr, fresh.pool.get(),
                                                 VK_COMMAND_BUFFER_LEVEL_PRIMARY, 1};
        check_vulkan(vk_.vkAllocateCommandBuffers(vk_.handle, &buffer, &fresh.commands),
                     "allocating a command buffer");
        return fresh;
    }

    batch& open() { return batches_[open_]; }

    /// Submits the batch, if the next command would make it too long.
    void admit(std::size_t words) {
        if (open().recorded == vulkan_tuning::commands_in_a_batch ||
            (words_ > 0 && words_ + words > most_words()))
            submit();
        words_ += words;
    }

    /// The buffer, ready for a command that sees all before it, the application's included.
    VkCommandBuffer next_command(const scope& next = any_command) {
        require_intact();
        batch& current = open();
        if (current.recorded == 0) {
            wait_for(current);
            recycle(current);
            auto info =
                typed<VkCommandBufferBeginInfo>(VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO);
            info.flags = VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT;
            check(vk_.vkBeginCommandBuffer(current.commands, &info), "recording");
        }
        // The narrow barrier between two kernels takes about 2 microseconds less on an H100.
        if (current.recorded == 0)
            barrier(current.commands, outside, any_command);
        else if (last_ == kernel && next == kernel)
            barrier(current.commands, kernel, kernel);
        else
            barrier(current.commands, any_command, any_command);
        last_ = next;
        ++current.recorded;
        return current.commands;
    }

    void barrier(VkCommandBuffer commands, const scope& earlier, const scope& later) const {
        const VkMemoryBarrier memory{VK_STRUCTURE_TYPE_MEMORY_BARRIER, nullptr, earlier.writes,
                                     later.reads | later.writes};
        vk_.vkCmdPipelineBarrier(commands, earlier.stages, later.stages, 0, 1, &memory, 0, nullptr,
                                 0, nullptr);
    }

    VkResult wait_on(const batch& submitted, std::chrono::nanoseconds patience) const {
        VkFence fence = submitted.done.get();
        return vk_.vkWaitForFences(vk_.handle, 1, &fence, VK_TRUE,
                                   static_cast<std::uint64_t>(patience.count()));
    }

    bool has_ended(batch& submitted, std::chrono::nanoseconds patience) {
        if (!submitted.running) return true;
        const VkResult result = wait_on(submitted, patience);
        if (result == VK_TIMEOUT) return false;
        check(result, "queued work");
        if (std::memcmp(submitted.receipt.mapped, &submitted.serial, sizeof submitted.serial) != 0)
            check(VK_ERROR_DEVICE_LOST, "queued work");
        submitted.running = false;
        submitted.is_spent = true;
        return true;
    }

    /// Makes a batch that has ended ready for reuse.
    void recycle(batch& submitted) {
        if (!std::exchange(submitted.is_spent, false)) return;
        VkFence fence = submitted.done.get();
        check(vk_.vkResetFences(vk_.handle, 1, &fence), "resetting a fence");
        check(vk_.vkResetCommandPool(vk_.handle, submitted.pool.get(), 0),
              "resetting a command pool");
        submitted.descriptor_pools.clear();
    }

    /// It polls at first, as CUDA does: a sleeping thread can take milliseconds to wake.
    void wait_for(batch& submitted) {
        using clock = std::chrono::steady_clock;
        if (submitted.running && !device_.physical.is_software()) {
            const auto end = clock::now() + std::min<std::chrono::nanoseconds>(
                                                timeout_, vulkan_tuning::polling_time);
            while (!has_ended(submitted, {}) && clock::now() < end) {
            }
        }
        if (!has_ended(submitted, timeout_))
            throw device_error(message("vulkan: the wait for queued work timed out after ",
                                       timeout_.count() / 1'000'000, " ms"));
    }

    void check(VkResult result, std::string_view action) {
        if (result == VK_SUCCESS) return;
        failure_ = message("vulkan: ", action, " failed: ", describe(result));
        require_intact();
    }

    void require_intact() const {
        if (!failure_.empty()) throw device_error(failure_);
    }

    const logical_device& device_;
    const device_functions& vk_;
    const vulkan_tuning& tuning_;
    std::chrono::nanoseconds timeout_;
    std::array<batch, 2> batches_; // one is recorded while the other may run
    unsigned open_ = 0;
    std::size_t words_ = 0; // of the open batch
    scope last_ = any_command;
    std::string failure_;
    std::string label_; ///< Vulkan wants a null at its end. Kept, so that no dispatch allocates.
};

} // namespace weft::detail::vulkan_impl
