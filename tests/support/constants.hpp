// A functor that passes constants to the whole vocabulary. Under nvcc, these have no address in
// device code.
#pragma once

#include <weft/weft.hpp>

#include <cstdint>
#include <tuple>

namespace test {

constexpr unsigned shift = 3;
constexpr float one_half = 0.5F;
constexpr bool enabled = true;

template <class System>
struct uses_constants {
    using is_lanewise = void;
    static constexpr unsigned cell = 1;
    weft::pointer<System, std::uint32_t> cells;

    template <class U>
    WEFT_HD U operator()(U x) const {
        U y = shift;
        y += shift;
        y *= (x >> shift) + (shift << (x & cell)) + (enabled && x > shift) + (x < shift || enabled);
        weft::if_(enabled, [&] { y ^= weft::select(enabled, shift, x); });
        y += weft::min(x, shift) + weft::max(shift, x) + weft::clamp(x, cell, shift);
        y += weft::cast<unsigned>(weft::fma(weft::cast<float>(x), one_half, weft::abs(one_half)));
        y += weft::popcount(shift) + weft::bit_width(shift) + weft::bit_cast<unsigned>(one_half);
        y += weft::cast<unsigned>(shift) + std::get<0>(weft::tuple_of(shift, x));
        weft::store(cells, cell, shift);
        weft::atomic_add(cells, 2, shift);
        weft::atomic_min(cells, 0, shift);
        weft::atomic_max(cells, 0, cell);
        weft::atomic_compare_exchange(cells, shift, shift, cell);
        return y + weft::load(cells, shift) + weft::atomic_load(cells, shift);
    }
};

} // namespace test
