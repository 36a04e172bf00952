// Triangular solves on vulkan. A triangle is two smaller ones and a block, which takes a product.
#pragma once

#include <weft/linalg/base.hpp>
#include <weft/linalg/matrices.hpp>
#include <weft/linalg/vulkan/kernel.hpp>
#include <weft/linalg/vulkan/product.hpp>

#include <bit>

namespace weft::linalg::detail {

inline constexpr const char* triangle_glsl =
#include <weft/linalg/vulkan/triangle.glsl>
    ;

template <class T>
void substitute(matrices<vulkan, const T> a, triangle part, matrices<vulkan, T> b) {
    struct {
        shader_matrix a, b;
        u32 a_first, b_first, rows, sides, is_unit, first_group;
    } job{a, b, 0, 0, static_cast<u32>(b.rows), static_cast<u32>(b.columns), is_unit(part), 0};
    if (!is_lower(part)) { // backwards, it is a lower one
        job.a_first = (job.rows - 1) * (job.a.row_step + job.a.column_step);
        job.b_first = (job.rows - 1) * job.b.row_step;
        for (u32* step : {&job.a.row_step, &job.a.column_step, &job.b.row_step})
            *step = -*step;
    }
    constexpr u32 threads = vulkan_tuning::threads;
    run_groups<T>("triangular_solve", divide_up(job.sides, threads), threads,
                  std::size_t{threads} * job.rows, job, [](trace& out) {
                      out.define("ORDER", vulkan_tuning::largest_triangle);
                      out.include(triangle_glsl);
                  });
}

template <class T>
void solve_triangle(matrices<vulkan, const T> a, triangle part, matrices<vulkan, T> b) {
    if (a.rows <= vulkan_tuning::largest_triangle) return substitute(a, part, b);
    const int n = static_cast<int>(std::bit_floor(a.rows - 1u)), rest = a.rows - n;
    const int first = is_lower(part) ? 0 : rest, second = is_lower(part) ? n : 0;
    const auto solved = b.block(first, 0, n, b.columns), open = b.block(second, 0, rest, b.columns);
    solve_triangle(a.block(first, first, n, n), part, solved);
    multiply(T{-1}, a.block(second, first, rest, n), solved.read(), T{1}, open);
    solve_triangle(a.block(second, second, rest, rest), part, open);
}

} // namespace weft::linalg::detail
