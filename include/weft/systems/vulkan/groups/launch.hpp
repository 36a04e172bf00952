// for_each_group on vulkan. The whole kernel is traced.
#pragma once

#include <weft/core/error.hpp>
#include <weft/core/systems.hpp>
#include <weft/lanes/group/group.hpp>
#include <weft/lanes/trust.hpp>
#include <weft/systems/vulkan/driver.hpp>
#include <weft/systems/vulkan/groups/threads.hpp>
#include <weft/systems/vulkan/primitives/kernel.hpp>
#include <weft/systems/vulkan/trace/functor.hpp>

#include <algorithm>
#include <cstdint>
#include <span>

namespace weft::detail::vulkan_impl {

inline constexpr const char* threads_glsl =
#include <weft/systems/vulkan/groups/threads.glsl>
    ;

inline group_limits do_limits_of_groups(on<vulkan>) {
    const logical_device& device = current_runtime().device;
    return {std::min(device.most_threads(), 1024u),
            device.physical.limits.maxComputeSharedMemorySize - group_scratch_bytes};
}

/// Those of a subgroup, as a group sees it.
inline unsigned lanes_of_groups(const vulkan_runtime& runtime) {
    return std::min(runtime.subgroup_size() / (runtime.tuning.wide_ballots ? 2 : 1), 32u);
}

/// `describe(threads)` traces the body of the kernel. On no groups, it only starts to compile.
inline void dispatch_groups(unsigned size, unsigned count, function_ref<traced_threads&> describe,
                            const fixed_functor* fixed = nullptr) {
    struct parameters {
        std::uint32_t first_group, groups;
    };
    vulkan_runtime& runtime = current_runtime();
    if (size % runtime.subgroup_size() != 0)
        throw invalid_argument(message("for_each_group: ", size, " threads do not fill this ",
                                       "device's subgroups of ", runtime.subgroup_size()));
    traced_threads threads{lanes_of_groups(runtime)};
    const kernel groups(runtime,
                        {.name = "for_each_group",
                         .parameter_bytes = sizeof(parameters),
                         .is_whole = true,
                         .fixed = fixed},
                        [&](trace& out) {
                            out.define("THREADS", size);
                            out.include(threads_glsl);
                            out.define("LANES", threads.lanes);
                            out.function("void run()", [&] { describe(threads); });
                        });
    if (count == 0) groups.compile_ahead();
    const std::size_t words_each = size * vulkan_tuning::words_of_a_thread;
    for (std::uint32_t done = 0, next = 0; done < count; done += next) {
        next = std::min(count - done, groups.max_groups(words_each));
        groups.dispatch(next, next * words_each, parameters{done, count});
    }
}

template <unsigned Size, class F, class... T>
auto tracer_of(const F& f, shared<T>... arrays) {
    return [&f, arrays...](traced_threads& threads) {
        trace::current().is_trusted = trusted_kernel<F>;
        call_watched(f, group<Size, traced_threads>(threads),
                     shared_array<T, traced_threads>(shared_cells<T>::declare(arrays.size),
                                                     static_cast<std::uint32_t>(arrays.size))...);
    };
}

template <unsigned Size, class F, class... T>
void do_for_each_group(on<vulkan>, unsigned count, const F& f, shared<T>... arrays) {
    if constexpr (fixed_kernel<F>) {
        F own = f;
        const fixed_functor fixed{
            {type_name<F>,
             {Size, lanes_of_groups(current_runtime()), static_cast<unsigned>(arrays.size)...}},
            std::as_writable_bytes(std::span(&own, 1))};
        dispatch_groups(Size, count, tracer_of<Size>(own, arrays...), &fixed);
    } else {
        dispatch_groups(Size, count, tracer_of<Size>(f, arrays...));
    }
}

} // namespace weft::detail::vulkan_impl
