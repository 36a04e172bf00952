#pragma once

#include <weft/core/block_pool.hpp>
#include <weft/core/capabilities.hpp>
#include <weft/core/context.hpp>
#include <weft/core/environment.hpp>
#include <weft/core/iterators.hpp>
#include <weft/core/systems.hpp>
#include <weft/systems/contract.hpp>
#include <weft/systems/vulkan/device/logical_device.hpp>
#include <weft/systems/vulkan/device/physical_device.hpp>
#include <weft/systems/vulkan/primitives/transfer.hpp>
#include <weft/systems/vulkan/runtime.hpp>

#include <chrono>
#include <cstddef>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <utility>

namespace weft {

/// For a context that opens a device of its own, or takes the application's.
struct vulkan_options {
    std::string device{}; ///< An index, or part of a name; empty for any.
    prefer preference = prefer::speed;
    /// How long a wait may take before it throws.
    std::chrono::nanoseconds timeout = std::chrono::nanoseconds::max();
    /// Where Vulkan's functions come from, if not from the system's loader.
    PFN_vkGetInstanceProcAddr loader = nullptr;
};

namespace detail::vulkan_impl {

struct vulkan_tag : any_system {};

class vulkan_driver {
public:
    using tag = vulkan_tag;

    /// The device of `WEFT_DEVICE`, or else the fastest.
    vulkan_driver() : vulkan_driver(environment("WEFT_DEVICE")) {}

    explicit vulkan_driver(int index) : vulkan_driver(std::to_string(index)) {}
    explicit vulkan_driver(std::string_view name) : shared_(shared_for(name, prefer::speed)) {}
    explicit vulkan_driver(prefer preference) : shared_(shared_for("", preference)) {}

    explicit vulkan_driver(const vulkan_options& options) {
        const auto instance = options.loader != nullptr
                                  ? std::make_shared<vulkan_instance>(options.loader)
                                  : vulkan_instance::shared();
        shared_ = std::make_shared<shared>(vulkan_runtime::open(
            options.timeout, instance, instance->choose(options.device, options.preference)));
    }

    explicit vulkan_driver(const vulkan_handles& handles, const vulkan_options& options = {})
        : shared_(std::make_shared<shared>(vulkan_runtime::open(
              options.timeout, options.loader != nullptr ? options.loader : system_loader(),
              handles))) {}

    /// Whether the default device is a driver that runs on the processor. It opens nothing.
    static bool is_emulated() {
        try {
            return vulkan_instance::shared()
                ->choose(environment("WEFT_DEVICE"), prefer::speed)
                .is_software();
        } catch (const unavailable&) {
            return false;
        }
    }

    const vulkan_handles& handles() const { return runtime().device.handles; }
    const vulkan_device& device() const { return runtime().device.physical; }
    vulkan_runtime& runtime() const { return *shared_->runtime; }

    void* allocate(std::size_t bytes) const { return runtime().memory.allocate(bytes); }
    void deallocate(void* data) const noexcept { runtime().memory.deallocate(data); }

    /// An address means nothing on another device.
    bool reaches(const vulkan_driver& other) const {
        return handles().device == other.handles().device;
    }

    void copy(const void* from, void* to, std::size_t bytes) const {
        copy_on(runtime(), from, to, bytes);
    }
    void upload(const void* from, void* to, std::size_t bytes) const {
        shared_->transfers.upload(from, to, bytes);
    }
    void download(const void* from, void* to, std::size_t bytes) const {
        shared_->transfers.download(from, to, bytes);
    }

    /// Puts the recorded calls on the queue, ahead of what the application submits next.
    void submit() const {
        const auto lock = runtime().lock();
        runtime().commands.submit();
    }

    void synchronize() const {
        const auto lock = runtime().lock();
        runtime().synchronize();
    }

    void check_errors() const {
        const auto lock = runtime().lock();
        runtime().check_errors();
    }

    void trim() const {
        const auto lock = runtime().lock();
        runtime().synchronize();
        runtime().memory.trim();
    }

    weft::capabilities capabilities(std::size_t idle_scratch_bytes) const {
        return {.backend = std::string(vulkan::name),
                .device = device().name,
                .lane_width = runtime().subgroup_size(),
                .global_memory_bytes = runtime().memory.total_bytes(),
                .free_memory_bytes = runtime().memory.free_bytes() + idle_scratch_bytes,
                .double_precision = runtime().device.features.core.shaderFloat64 != VK_FALSE,
                .long_integers = runtime().device.features.core.shaderInt64 != VK_FALSE,
                .runtime_compilation = true};
    }

private:
    struct shared {
        explicit shared(std::shared_ptr<vulkan_runtime> opened) : runtime(std::move(opened)) {}

        std::shared_ptr<vulkan_runtime> runtime;
        staging transfers{*runtime};
    };

    /// Opening a device takes up to half a second, so contexts share one while any of them lives.
    static std::shared_ptr<shared> shared_for(std::string_view wanted, prefer preference) {
        static std::mutex mutex;
        static auto* const open = new std::map<VkPhysicalDevice, std::weak_ptr<shared>>;
        const auto& instance = vulkan_instance::shared();
        const physical_device chosen = instance->choose(wanted, preference);
        const std::lock_guard lock(mutex);
        std::shared_ptr<shared> found = (*open)[chosen.handle].lock();
        if (found == nullptr)
            (*open)[chosen.handle] = found = std::make_shared<shared>(
                vulkan_runtime::open(vulkan_options{}.timeout, instance, chosen));
        return found;
    }

    std::shared_ptr<shared> shared_;
};

} // namespace detail::vulkan_impl

template <>
class detail::driver<vulkan> : public vulkan_impl::vulkan_driver {
public:
    using vulkan_driver::vulkan_driver;
};

namespace detail::vulkan_impl {

inline vulkan_runtime& current_runtime() {
    return current_driver<vulkan>().runtime();
}

} // namespace detail::vulkan_impl
} // namespace weft
