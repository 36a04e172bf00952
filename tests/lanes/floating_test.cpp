// Floating results agree within the ULPs that docs/functors.md states.
#include "support/accuracy.hpp"
#include "support/conformance.hpp"
#include "support/data.hpp"
#include "support/lanes.hpp"

#include <cmath>
#include <limits>
#include <vector>

namespace test {
namespace {

WEFT_SUITE(floating_lanes);

struct exact_operations {
    template <class T, class U, class Emit>
    WEFT_HD static void evaluate(const U& a, const U& b, const Emit& emit) {
        emit(a + b);
        emit(a - b);
        emit(a * b);
        emit(-a);
        emit((a < b) + 2 * (a <= b) + 4 * (a > b) + 8 * (a >= b) + 16 * (a == b) + 32 * (a != b) +
             64 * !a);
        emit(weft::isnan(a) + 2 * weft::isinf(a) + 4 * weft::isfinite(a));
        emit(weft::min(a, b));
        emit(weft::max(a, b));
        emit(weft::abs(a));
        emit(weft::copysign(T{2}, b));
        emit(weft::floor(a));
        emit(weft::ceil(a));
        emit(weft::trunc(a));
        emit(weft::round(a));
        emit(weft::cast<float>(a));
        emit(weft::cast<double>(a));

        // Each conversion, on the values that it can hold.
        emit(weft::cast<i8>(weft::select(weft::abs(a) < 128, a, 0)));
        emit(weft::cast<i32>(weft::select(weft::abs(a) < 0x1p31F, a, 0)));
        emit(weft::cast<u32>(weft::select(a > -1 && a < 0x1p32F, a, 0)));
        emit(weft::cast<i64>(weft::select(weft::abs(a) < 0x1p63F, a, 0)));
        emit(weft::cast<u64>(weft::select(a > -1 && a < 0x1p64F, a, 0)));
    }
};

struct division_and_root {
    template <class T, class U, class Emit>
    WEFT_HD static void evaluate(const U& a, const U& b, const Emit& emit) {
        // Vulkan leaves the quotient open if the divisor's inverse is subnormal.
        const T most = 1 / std::numeric_limits<T>::min();
        emit(a / weft::select(weft::abs(b) > most && weft::isfinite(b), most, b));
        emit(weft::sqrt(a));
    }
};

/// The operands have the same sign, so that rounding twice costs at most one ULP.
struct multiply_add {
    template <class T, class U, class Emit>
    WEFT_HD static void evaluate(const U& a, const U& b, const Emit& emit) {
        emit(weft::fma(a, weft::abs(b), a));
    }
};

struct transcendental_functions {
    template <class T, class U, class Emit>
    WEFT_HD static void evaluate(const U& a, const U& b, const Emit& emit) {
        emit(weft::exp(a));
        emit(weft::exp2(a));
        emit(weft::log(a));
        emit(weft::log2(a));
        emit(weft::log10(a));
        emit(weft::pow(a, b));
        emit(weft::sin(a));
        emit(weft::cos(a));
        emit(weft::tan(a));
        emit(weft::asin(a));
        emit(weft::acos(a));
        emit(weft::atan(a));
        emit(weft::atan2(a, b));
        emit(weft::sinh(a));
        emit(weft::cosh(a));
        emit(weft::tanh(a));
    }
};

template <class T>
std::vector<T> real_operands() {
    using limits = std::numeric_limits<T>;
    std::vector<T> values{0,
                          1,
                          0.5,
                          1.5,
                          2.5,
                          std::nextafter(T{0.5}, T{0}),
                          std::nextafter(T{1}, T{2}),
                          88.5,
                          100,
                          127.5,
                          149.5,
                          3e9,
                          1e19,
                          limits::denorm_min(),
                          limits::min(),
                          limits::max(),
                          limits::infinity(),
                          limits::quiet_NaN()};
    for (const T value : random_below<T>(30, 1 << 24, 1))
        values.push_back(std::ldexp(value, -17 - static_cast<int>(values.size() % 10)));
    for (const int exponent : {19, 20, 21, 22, 30, 51, 52})
        values.push_back(std::ldexp(T{1}, exponent) + T{1.5});
    for (const T value : random_bits<T>(10, 2))
        values.push_back(value);
    for (std::size_t i = values.size(); i-- > 0;)
        values.push_back(-values[i]);
    return values;
}

template <class System, class Table, class T>
void expect_within(u64 ulps) {
    std::vector<T> operands = real_operands<T>();
    if (accuracy<System>::flushes)
        std::erase_if(operands, [](T x) { return std::fpclassify(x) == FP_SUBNORMAL; });
    compare_with_scalars<System, Table, T>(operands, [=](T actual, T expected, std::size_t) {
        return agrees<System>(actual, expected, ulps);
    });
}

TYPED_TEST(floating_lanes, basic_operations_are_exact) {
    expect_within<TypeParam, exact_operations, float>(0);
    expect_within<TypeParam, exact_operations, double>(0);
}

TYPED_TEST(floating_lanes, quotients_roots_and_fma_are_as_stated) {
    expect_within<TypeParam, division_and_root, float>(accuracy<TypeParam>::quotients);
    expect_within<TypeParam, division_and_root, double>(accuracy<TypeParam>::double_quotients);
    expect_within<TypeParam, multiply_add, float>(accuracy<TypeParam>::fma);
    expect_within<TypeParam, multiply_add, double>(accuracy<TypeParam>::fma);
}

TYPED_TEST(floating_lanes, transcendental_functions_are_as_stated) {
    expect_within<TypeParam, transcendental_functions, float>(accuracy<TypeParam>::functions);
    if constexpr (accuracy<TypeParam>::has_double_functions)
        expect_within<TypeParam, transcendental_functions, double>(accuracy<TypeParam>::functions);
}

} // namespace
} // namespace test
