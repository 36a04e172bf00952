#include "plain.hpp"

namespace bench::plain {

void page_rank(const u32* offsets, const u32* sources, const float* shares, std::size_t rows,
               float* ranks) {
    for (std::size_t row = 0; row < rows; ++row) {
        float sum = 0;
        for (u32 edge = offsets[row]; edge < offsets[row + 1]; ++edge)
            sum += shares[sources[edge]];
        ranks[row] = 0.15f + 0.85f * sum;
    }
}

void search(const u32* sorted, u32 size, const u32* needles, std::size_t n, u32* places) {
    for (std::size_t i = 0; i < n; ++i) {
        u32 low = 0, high = size;
        while (low < high) {
            const u32 middle = (low + high) >> 1;
            const bool is_below = sorted[middle] < needles[i];
            low = is_below ? middle + 1 : low;
            high = is_below ? high : middle;
        }
        places[i] = low;
    }
}

void collatz(const u32* starts, std::size_t n, u32* steps) {
    for (std::size_t i = 0; i < n; ++i) {
        u32 count = 0;
        for (u32 x = starts[i]; x > 1; ++count)
            x = (x & 1) == 0 ? x >> 1 : x * 3 + 1;
        steps[i] = count;
    }
}

void mandelbrot(u32 side, u32* steps) {
    const float pixel = 3.0f / static_cast<float>(side);
    for (u32 i = 0; i < side * side; ++i) {
        const u32 row = i / side;
        const float a = static_cast<float>(i % side) * pixel - 2.0f,
                    b = static_cast<float>(row) * pixel - 1.5f;
        float x = 0, y = 0;
        u32 count = 0;
        for (; count < 200 && x * x + y * y < 4.0f; ++count) {
            const float next = x * x - y * y + a;
            y = 2.0f * x * y + b;
            x = next;
        }
        steps[i] = count;
    }
}

void shuffle_bits(const u32* rounds, std::size_t n, u32* out) {
    for (std::size_t i = 0; i < n; ++i) {
        u32 x = rounds[i];
        for (u32 round = 0; round < rounds[i]; ++round)
            x = (x ^ x >> 15) * 0x2c1b3c6du + round;
        out[i] = x;
    }
}

template <class T>
std::size_t argmin(const T* values, std::size_t n) {
    T least = values[0];
    std::size_t place = 0;
    for (std::size_t i = 1; i < n; ++i)
        if (values[i] < least) least = values[i], place = i;
    return place;
}

template std::size_t argmin(const u32*, std::size_t);
template std::size_t argmin(const float*, std::size_t);
template std::size_t argmin(const double*, std::size_t);

} // namespace bench::plain
