// The loops that a user would write without weft. Their files are compiled with -O3 -mavx2.
#pragma once

#include <cstddef>
#include <cstdint>

namespace bench::plain {

using u32 = std::uint32_t;

void page_rank(const u32* offsets, const u32* sources, const float* shares, std::size_t rows,
               float* ranks);
void search(const u32* sorted, u32 size, const u32* needles, std::size_t n, u32* places);
void collatz(const u32* starts, std::size_t n, u32* steps);
void mandelbrot(u32 side, u32* steps);
void shuffle_bits(const u32* rounds, std::size_t n, u32* out);

template <class T>
std::size_t argmin(const T* values, std::size_t n);

enum class formula { monte_carlo, box_muller, exp, exp2, log, log2, log10, sin, cos, tanh };

/// `FastMath` is the form compiled with -ffast-math, which calls the C library's vector maths.
template <bool FastMath, class T>
void evaluate(formula which, const T* in, std::size_t n, T* out);

} // namespace bench::plain
