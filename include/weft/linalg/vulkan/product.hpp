// Dense and batched products on vulkan.
#pragma once

#include <weft/core/temporary.hpp>
#include <weft/linalg/base.hpp>
#include <weft/linalg/matrices.hpp>
#include <weft/linalg/vulkan/kernel.hpp>

#include <algorithm>
#include <bit>
#include <cstddef>

namespace weft::linalg::detail {

inline constexpr const char* product_glsl =
#include <weft/linalg/vulkan/product.glsl>
    ;
inline constexpr const char* thin_glsl =
#include <weft/linalg/vulkan/thin.glsl>
    ;
inline constexpr const char* tiled_glsl =
#include <weft/linalg/vulkan/tiled.glsl>
    ;

/// The parameters of product.glsl, and its passes.
template <class T>
struct dense_job {
    shader_matrix a, b, c;
    VkDeviceAddress partials;
    T alpha, beta;
    u32 a_step, b_step, c_step;
    u32 rows, columns, terms, results;
    u32 slices = 1, slice_terms = terms;
    u32 sharers = 1, along_terms = 0;
    u32 first_group = 0;

    void run_tiled() {
        const VkPhysicalDeviceLimits& limits = current_runtime().device.physical.limits;
        const bool large = std::min(rows, columns) > 64 &&
                           limits.maxComputeSharedMemorySize >= 32768 &&
                           current_runtime().device.most_threads() >= 256;
        const u32 across = large ? 16 : 8, blocks = large ? 2 : 1, side = 4 * across * blocks;
        const std::size_t tiles =
            divide_up(rows, side) * divide_up(columns, side) * (results / rows / columns);
        const std::size_t to_fill = vulkan_tuning::enough_tiles * (large ? 1 : 8) / tiles,
                          to_be_accurate =
                              sizeof(T) == 4 ? divide_up(terms, vulkan_tuning::longest_slice) : 1;
        const auto memory = cut_terms(std::max(to_fill, to_be_accurate));
        partials = address_of(memory.data());
        run_groups<T>("gemm", tiles * slices, across * across, std::size_t{2} * side * slice_terms,
                      *this, [&](trace& out) {
                          out.define("ACROSS", across);
                          out.define("BLOCKS", blocks);
                          out.include(product_glsl);
                          out.include(tiled_glsl);
                      });
        sum_slices();
    }

    void run_thin() {
        share_results((rows > 1 ? a.column_step : b.row_step) == 1);
        const auto memory = cut_terms(vulkan_tuning::enough_thin_groups / thin_groups());
        partials = address_of(memory.data());
        dispatch_thin(false);
        sum_slices();
    }

private:
    void sum_slices() {
        if (slices == 1) return;
        slice_terms = terms = std::exchange(slices, 1);
        share_results(false);
        dispatch_thin(true);
    }

    void share_results(bool terms_are_neighbours) {
        constexpr u32 threads = vulkan_tuning::threads;
        along_terms = terms_are_neighbours ? 1 : 0;
        sharers = terms_are_neighbours ? std::clamp(std::bit_floor(terms / 4), 1u, threads)
                                       : threads / std::bit_ceil(std::min(results, threads));
    }

    std::size_t thin_groups() const { return divide_up(results, vulkan_tuning::threads / sharers); }

    /// Returns the memory for the slices' results, if there are several.
    weft::detail::temporary<vulkan, T> cut_terms(std::size_t wanted) {
        const std::size_t unit = vulkan_tuning::shortest_slice * sharers;
        slice_terms = static_cast<u32>(
            divide_up(divide_up(terms, unit), std::max<std::size_t>(wanted, 1)) * unit);
        slices = static_cast<u32>(divide_up(terms, slice_terms));
        const std::size_t count = slices > 1 ? std::size_t{slices} * results : 0;
        return weft::detail::temporary<vulkan, T>(
            vulkan_impl::kernel_size("gemm's slices of terms", count));
    }

    void dispatch_thin(bool sums_slices) const {
        run_groups<T>("gemv", thin_groups() * slices, vulkan_tuning::threads,
                      std::size_t{vulkan_tuning::threads} / sharers * slice_terms, *this,
                      [&](trace& out) {
                          out.define("SUMS_SLICES", sums_slices);
                          out.include(product_glsl);
                          out.include(thin_glsl);
                      });
    }
};

template <class T>
void multiply(T alpha, matrices<vulkan, const T> a, matrices<vulkan, const T> b, T beta,
              matrices<vulkan, T> c) {
    const auto word = [](auto number) { return static_cast<u32>(number); };
    dense_job<T> job{a,
                     b,
                     c,
                     0,
                     alpha,
                     beta,
                     word(a.step),
                     word(b.step),
                     word(c.step),
                     word(c.rows),
                     word(c.columns),
                     word(a.columns),
                     word(c.size())};
    if (std::min(c.rows, c.columns) > 1 && c[0].size() > 64)
        job.run_tiled();
    else
        job.run_thin();
}

} // namespace weft::linalg::detail
