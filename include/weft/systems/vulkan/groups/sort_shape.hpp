// The shape of the sample sort on vulkan: the largest that the device has room for.
#pragma once

#include <weft/core/config.hpp>
#include <weft/core/size.hpp>
#include <weft/core/systems.hpp>
#include <weft/systems/common/sample_sort/sorter.hpp>
#include <weft/systems/vulkan/driver.hpp>
#include <weft/systems/vulkan/groups/launch.hpp>
#include <weft/systems/vulkan/primitives/kernel.hpp>
#include <weft/systems/vulkan/primitives/scan.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>

namespace weft::detail::vulkan_impl {

template <class Rank>
class sort_shape {
public:
    static constexpr unsigned most_items = sizeof(Rank) > 4 ? 12 : 16;

    /// For values of that size, which is 0 if there are none.
    sort_shape(vulkan_runtime& runtime, unsigned value_bytes, unsigned alignment)
        : runtime_(&runtime), items_(items_for(runtime.tuning.sample_items)),
          threads_(std::bit_floor(runtime.threads(runtime.tuning.sample_subgroups))),
          buckets_(threads_), value_bytes_(value_bytes),
          unit_bytes_(
              std::min(alignment, runtime.device.features.core.shaderInt64 != VK_FALSE ? 8u : 4u)) {
        while (shared_bytes() > runtime.device.physical.limits.maxComputeSharedMemorySize) {
            if (subgroups() * buckets_ <= threads_ * items_) threads_ /= 2;
            buckets_ /= 2;
        }
    }

    WEFT_HD unsigned items() const { return items_; }
    WEFT_HD unsigned threads() const { return threads_; }
    unsigned subgroups() const { return threads_ / lanes_of_groups(*runtime_); }
    WEFT_HD unsigned buckets() const { return buckets_; }
    WEFT_HD bool is_backwards() const { return is_backwards_; }
    std::size_t overfill() const { return runtime_->tuning.overfill; }
    std::size_t rows_worth_a_look() const { return runtime_->tuning.rows_worth_a_look; }
    std::size_t resident_groups() const { return runtime_->tuning.resident_groups; }
    WEFT_HD bool has_values() const { return value_bytes_ > 0; }
    bool is_suitable() const {
        return runtime_->tuning.has_sample_sort && (!has_values() || unit_bytes_ >= 4);
    }
    void confirm_scan() const { runtime_->confirm_subgroups(); }

    template <class F>
    WEFT_HD void with_values(const F& f) const {
        if (has_values() && unit_bytes_ == 8)
            f(std::uint64_t{}, value_bytes_ / 8);
        else if (has_values())
            f(std::uint32_t{}, value_bytes_ / 4);
    }

    sort_shape finishing() const {
        sort_shape made = *this;
        made.items_ = items_for(runtime_->tuning.finishing_items);
        return made;
    }

    template <class Key>
    bool wants_rehearsal() const {
        const auto lock = runtime_->lock();
        return runtime_->programs.find(identity_of<sample_sort::scatter_rows<Key>>()) == nullptr;
    }

    template <class Kernel>
    void launch(std::size_t count, const Kernel& kernel, sample_sort::shared_sizes sizes) const {
        sample_sort::on_tiles<sort_shape, Kernel> own{*this, kernel};
        const fixed_functor fixed{identity_of<Kernel>(),
                                  std::as_writable_bytes(std::span(&own.kernel, 1))};
        // The kernel takes its threads from the shape, so the size of its `group` is only a bound.
        dispatch_groups(threads_, static_cast<unsigned>(count),
                        tracer_of<1024>(own, shared<std::uint32_t>{sizes.room},
                                        shared<std::uint32_t>{sizes.notes},
                                        shared<Rank>{sizes.ranks}),
                        &fixed);
    }

private:
    template <class Kernel>
    fixed_functor::identity identity_of() const {
        return {
            type_name<Kernel>,
            {items_, threads_, buckets_, subgroups(), is_backwards(), value_bytes_, unit_bytes_}};
    }

    static unsigned items_for(unsigned narrow) {
        return std::max(narrow - (sizeof(Rank) > 4 ? 4 : 0), 8u);
    }

    std::size_t shared_bytes() const {
        const auto sizes = sample_sort::shared_sizes::of(*this);
        return 4 * (sizes.room + sizes.notes + 1) + sizeof(Rank) * sizes.ranks;
    }

    vulkan_runtime* runtime_;
    unsigned items_, threads_, buckets_, value_bytes_, unit_bytes_;
    bool is_backwards_ = runtime_->tuning.order == tile_order::backwards;
};

inline std::size_t do_most_small_rows(on<vulkan>) {
    return current_runtime().tuning.small_sort_rows;
}

template <class Key, class Value>
sort_shape<rank_of<Key>> do_shape_of_sort(on<vulkan>) {
    return {current_runtime(), rows<Key, Value>::has_values ? unsigned{sizeof(Value)} : 0,
            alignof(Value)};
}

} // namespace weft::detail::vulkan_impl
