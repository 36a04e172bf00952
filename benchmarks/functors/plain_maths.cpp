// Compiled twice: with -ffast-math and without.
#include "plain.hpp"

#include <cmath>

namespace bench::plain {

template <bool FastMath, class T>
void evaluate(formula which, const T* in, std::size_t n, T* out) {
    const auto each = [=](auto f) {
        for (std::size_t i = 0; i < n; ++i)
            out[i] = f(in[i]);
    };
    switch (which) {
    case formula::monte_carlo:
        return each([](T u) {
            const T gain = 100 * std::exp(T(0.03) + T(0.11) * std::log(u / (1 - u))) - 105;
            return gain < 0 ? 0 : gain;
        });
    case formula::box_muller:
        return each([](T u) {
            return std::exp(T(0.2) * std::sqrt(-2 * std::log(u)) * std::cos(T(6.25) * u));
        });
    case formula::exp:
        return each([](T u) { return std::exp(20 * u); });
    case formula::exp2:
        return each([](T u) { return std::exp2(20 * u); });
    case formula::log:
        return each([](T u) { return std::log(u); });
    case formula::log2:
        return each([](T u) { return std::log2(u); });
    case formula::log10:
        return each([](T u) { return std::log10(u); });
    case formula::sin:
        return each([](T u) { return std::sin(20 * u); });
    case formula::cos:
        return each([](T u) { return std::cos(20 * u); });
    case formula::tanh:
        return each([](T u) { return std::tanh(4 * u); });
    }
}

#ifdef __FAST_MATH__
constexpr bool fast_math = true;
#else
constexpr bool fast_math = false;
#endif
template void evaluate<fast_math>(formula, const float*, std::size_t, float*);
template void evaluate<fast_math>(formula, const double*, std::size_t, double*);

} // namespace bench::plain
