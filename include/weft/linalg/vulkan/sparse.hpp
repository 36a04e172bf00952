// Sparse products on vulkan.
#pragma once

#include <weft/core/temporary.hpp>
#include <weft/linalg/base.hpp>
#include <weft/linalg/csr.hpp>
#include <weft/linalg/elements.hpp>
#include <weft/linalg/matrices.hpp>
#include <weft/linalg/vulkan/kernel.hpp>

#include <algorithm>
#include <bit>
#include <cstddef>

namespace weft::linalg::detail {

inline constexpr const char* csr_glsl =
#include <weft/linalg/vulkan/csr.glsl>
    ;
inline constexpr const char* csr_vector_glsl =
#include <weft/linalg/vulkan/csr_vector.glsl>
    ;
inline constexpr const char* csr_dense_glsl =
#include <weft/linalg/vulkan/csr_dense.glsl>
    ;
inline constexpr const char* csr_carries_glsl =
#include <weft/linalg/vulkan/csr_carries.glsl>
    ;

template <class T>
class sparse_plan<vulkan, T> {
public:
    explicit sparse_plan(const csr<vulkan, T>& a) : a_(a), starts_(first_rows(a, chunk)) {}

    void multiply(T alpha, matrices<vulkan, const T> b, T beta, matrices<vulkan, T> c) const {
        if (c.columns <= vulkan_tuning::most_sparse_vectors)
            for (int k = 0; k < c.columns; ++k)
                run(alpha, b.block(0, k, b.rows, 1), beta, c.block(0, k, c.rows, 1));
        else if (b.by_rows)
            run(alpha, b, beta, c);
        else
            run(alpha, copy_on<vulkan>(b, true)->read(), beta, c);
    }

private:
    /// Any group has a multiple of 32 threads, and so takes whole chunks.
    static constexpr u32 chunk = 32 * vulkan_tuning::sparse_items;

    struct parameters {
        shader_matrix b, c;
        VkDeviceAddress offsets, indices, values, first_rows, carries;
        T alpha, beta;
        u32 items, chunks, columns, stretch_chunks, stretches, sharers;
        u32 first_group = 0, unused = 0;
    };

    void run(T alpha, matrices<vulkan, const T> b, T beta, matrices<vulkan, T> c) const {
        const auto columns = static_cast<u32>(c.columns),
                   chunks = static_cast<u32>(starts_.size() - 1);
        const u32 threads = current_runtime().threads(),
                  stretch_chunks = columns == 1 ? threads / 32 : 1;
        const auto stretches = static_cast<u32>(divide_up(chunks, stretch_chunks));
        const weft::detail::temporary<vulkan, T> carries(
            vulkan_impl::kernel_size("a sparse product", std::size_t{stretches} * columns));
        const parameters job{b,
                             c,
                             address_of(a_.offsets.data()),
                             address_of(a_.indices.data()),
                             address_of(a_.values.data()),
                             address_of(starts_.data()),
                             address_of(carries.data()),
                             alpha,
                             beta,
                             static_cast<u32>(a_.rows + a_.values.size()),
                             chunks,
                             columns,
                             stretch_chunks,
                             stretches,
                             std::bit_ceil(std::min(columns, vulkan_tuning::threads))};
        if (columns == 1)
            run_vector(job, threads);
        else
            run_shared("csr_gemm", job, csr_dense_glsl);
        if (stretches > 1) run_shared("csr_carries", job, csr_carries_glsl);
    }

    static void include(trace& out, const char* pass_glsl) {
        out.define("CHUNK", chunk);
        out.include(csr_glsl);
        out.include(pass_glsl);
    }

    static void run_vector(const parameters& job, u32 threads) {
        const auto describe = [](trace& out) {
            out.define("ITEMS", vulkan_tuning::sparse_items);
            out.define("SUMMARY_WORDS", 1 + sizeof(T) / 4);
            out.include(vulkan_impl::group_glsl);
            include(out, csr_vector_glsl);
        };
        run_groups<T>("csr_gemv", job.stretches, threads, std::size_t{job.stretch_chunks} * chunk,
                      job, describe, true);
    }

    static void run_shared(const char* name, const parameters& job, const char* pass_glsl) {
        const std::size_t stretches_each = vulkan_tuning::threads / job.sharers;
        run_groups<T>(name, divide_up(job.stretches, stretches_each), vulkan_tuning::threads,
                      stretches_each * job.stretch_chunks * chunk * job.columns, job,
                      [&](trace& out) { include(out, pass_glsl); });
    }

    csr<vulkan, T> a_;
    allocation<vulkan, u32> starts_;
};

} // namespace weft::linalg::detail
