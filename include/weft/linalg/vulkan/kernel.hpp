// How the kernels of linalg get their operands and run on vulkan.
#pragma once

#include <weft/linalg/base.hpp>
#include <weft/linalg/matrices.hpp>
#include <weft/systems/vulkan/driver.hpp>
#include <weft/systems/vulkan/primitives/kernel.hpp>

#include <algorithm>
#include <cstddef>

namespace weft::linalg::detail {

namespace vulkan_impl = weft::detail::vulkan_impl;

using vulkan_impl::address_of;
using vulkan_impl::current_runtime;
using vulkan_impl::trace;
using vulkan_impl::vulkan_runtime;

namespace vulkan_tuning {

/// Every device allows groups of this size.
inline constexpr u32 threads = 128;
/// A product with fewer tiles, or fewer groups of a thin one, is cut into slices of terms.
inline constexpr std::size_t enough_tiles = 512, enough_thin_groups = 4096;
/// The terms of one thread; and of a tile, since a longer sum of floats loses digits.
inline constexpr std::size_t shortest_slice = 64, longest_slice = 16384;
inline constexpr int largest_triangle = 32;   ///< That is solved without a product.
inline constexpr u32 sparse_items = 7;        ///< Of a thread. Odd, for the banks.
inline constexpr int most_sparse_vectors = 3; ///< More columns are multiplied at once.

} // namespace vulkan_tuning

inline constexpr const char* reals_glsl =
#include <weft/linalg/vulkan/reals.glsl>
    ;

/// The `matrix` of reals.glsl.
struct shader_matrix {
    VkDeviceAddress data;
    u32 row_step, column_step;

    template <class T>
    shader_matrix(matrices<vulkan, T> a)
        : data(address_of(a.data)), row_step(a.row_step()), column_step(a.column_step()) {
        vulkan_impl::kernel_size("a matrix or batch", a.extent());
    }
};

/// Runs `groups` of the kernel that `describe(trace&)` includes. Each reads about `words`.
template <class T, class Parameters>
void run_groups(const char* name, std::size_t groups, u32 threads, std::size_t words,
                const Parameters& parameters, vulkan_impl::description describe,
                bool uses_subgroups = false) {
    const vulkan_impl::kernel compiled(
        current_runtime(), {name, sizeof parameters, uses_subgroups}, [&](trace& out) {
            out.define("THREADS", threads);
            out.define("REAL_BYTES", sizeof(T));
            out.number(T{0}); // a type in the trace is held to IEEE 754
            out.include(reals_glsl);
            describe(out);
        });
    compiled.dispatch_tiles(
        vulkan_impl::kernel_size(name, groups),
        {.threads = 1, .items = 1, .words_each = std::max<std::size_t>(words, 1)}, parameters);
}

} // namespace weft::linalg::detail
