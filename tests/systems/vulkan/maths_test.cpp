// The functions of maths.glsl, over the whole range of float.
#include "fixture.hpp"
#include "support/accuracy.hpp"

#include <cmath>
#include <cstddef>
#include <vector>

namespace test {
namespace {

/// Any normal float, or one between 2^-8 and 2^8, or one near 1.
std::vector<float> sweep(u64 seed) {
    std::vector<float> values = random_bits<float>(300'000, seed);
    for (std::size_t i = 0; i < values.size(); ++i) {
        int exponent = 0;
        float& x = values[i];
        if (!std::isnormal(x)) x = 1;
        const float fraction = std::frexp(x, &exponent);
        if (i % (3 + seed) == 1) x = std::ldexp(fraction, exponent % 9);
        if (i % (3 + seed) == 2) x = 1 + std::ldexp(fraction, -std::abs(exponent) % 24);
    }
    return values;
}

/// `f` runs on floats on the device, and on doubles here.
template <class F>
void expect_accurate(const char* name, F f) {
    const std::vector<float> a = sweep(0), b = sweep(1);
    const on_vulkan<float> left(a), right(b);
    on_vulkan<float> out(a.size());
    vulkan::transform(weft::zip_iterator(left.begin(), right.begin()), a.size(), out.begin(),
                      [&](const auto& pair) { return f(std::get<0>(pair), std::get<1>(pair)); });
    const std::vector<float> actual = weft::to_vector(out);
    for (std::size_t i = 0; i < a.size(); ++i) {
        const auto expected = static_cast<float>(f(double{a[i]}, double{b[i]}));
        ASSERT_TRUE(agrees<weft::vulkan>(actual[i], expected, accuracy<weft::vulkan>::functions))
            << std::hexfloat << name << " of " << a[i] << " and " << b[i] << " is " << actual[i]
            << ", not " << expected;
    }
}

#define WEFT_EXPECT_ACCURATE(name, ...)                                                            \
    expect_accurate(#name, [](auto a, [[maybe_unused]] auto b) { return weft::name(__VA_ARGS__); })

TEST_F(vulkan_test, exponentials_and_logarithms_are_accurate) {
    WEFT_EXPECT_ACCURATE(exp, a);
    WEFT_EXPECT_ACCURATE(exp2, a);
    WEFT_EXPECT_ACCURATE(log, a);
    WEFT_EXPECT_ACCURATE(log2, a);
    WEFT_EXPECT_ACCURATE(log10, a);
    WEFT_EXPECT_ACCURATE(pow, a, b);
    WEFT_EXPECT_ACCURATE(sinh, a);
    WEFT_EXPECT_ACCURATE(cosh, a);
    WEFT_EXPECT_ACCURATE(tanh, a);
}

TEST_F(vulkan_test, angles_are_accurate) {
    WEFT_EXPECT_ACCURATE(sin, a);
    WEFT_EXPECT_ACCURATE(cos, a);
    WEFT_EXPECT_ACCURATE(tan, a);
    WEFT_EXPECT_ACCURATE(asin, a);
    WEFT_EXPECT_ACCURATE(acos, a);
    WEFT_EXPECT_ACCURATE(atan, a);
    WEFT_EXPECT_ACCURATE(atan2, a, b);
}

} // namespace
} // namespace test
