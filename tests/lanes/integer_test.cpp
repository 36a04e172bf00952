// Integer results follow C++ exactly.
#include "support/conformance.hpp"
#include "support/data.hpp"
#include "support/lanes.hpp"

#include <type_traits>
#include <vector>

namespace test {
namespace {

WEFT_SUITE(integer_lanes);

struct operators {
    template <class T, class U, class Emit>
    WEFT_HD static void evaluate(const U& a, const U& b, const Emit& emit) {
        // Only signed overflow is kept out: C++ gives it no result.
        constexpr bool wraps = std::is_unsigned_v<decltype(+T{})>;
        constexpr int bits = 8 * sizeof(T), spare = wraps ? 0 : 1, half = wraps ? 0 : bits / 2 + 1;
        emit((a >> spare) + (b >> spare));
        emit((a >> spare) - (b >> spare));
        emit((a >> half) * (b >> half));
        emit(-(a >> spare));
        emit(weft::abs(a >> spare));
        const U divisor = weft::select(b == T{0} || (!wraps && b == static_cast<T>(-1)), T{3}, b);
        emit(a / divisor);
        emit(a % divisor);
        emit(a / 10 + a % 7);
        emit((a & b) ^ (~a | 5));
        emit(a << (b & (bits - 1)));
        emit(a >> (b & (bits - 1)));
        emit((a < b) + 2 * (a <= b) + 4 * (a > b) + 8 * (a >= b) + 16 * (a == b) + 32 * (a != b));
        emit(!a + 2 * (a && b) + 4 * (a || b));
        emit(weft::min(a, b));
        emit(weft::max(a, b));
        emit(weft::popcount(a) | weft::countl_zero(a) << 8 | weft::countr_zero(a) << 16 |
             weft::bit_width(a) << 24);
        emit(a + u64{1});

        U x = a >> 2;
        x += b >> 2;
        emit(x++);
        x <<= 3;
        x |= 1;
        emit(--x);
    }
};

struct conversions {
    template <class T, class U, class Emit>
    WEFT_HD static void evaluate(const U& a, const U&, const Emit& emit) {
        emit(weft::cast<bool>(a));
        emit(weft::cast<i8>(a));
        emit(weft::cast<u8>(a));
        emit(weft::cast<i16>(a));
        emit(weft::cast<u16>(a));
        emit(weft::cast<i32>(a));
        emit(weft::cast<u32>(a));
        emit((weft::cast<i64>(a) < 0) + 2 * (weft::cast<u64>(a) >> 63 != 0u));
        emit(weft::bit_cast<std::make_signed_t<T>>(a));
        emit(weft::bit_cast<u32>(weft::cast<float>(a)));
        emit(weft::bit_cast<u64>(weft::cast<double>(a)));
    }
};

struct logic {
    template <class T, class U, class Emit>
    WEFT_HD static void evaluate(const U& x, const U& y, const Emit& emit) {
        const auto a = weft::cast<bool>(x), b = weft::cast<bool>(y);
        emit(a + b);
        emit((a && !b) || (a == b));
        emit(a != b);
        emit(a < b);
        emit(weft::min(a, b) + 2 * weft::max(a, b));
        emit(weft::select(a, b, true));
        emit(weft::cast<float>(a) * 2.5F);
    }
};

template <class System, class Table, class... T>
void expect_exact() {
    const auto equal = [](i64 actual, i64 expected, std::size_t) { return actual == expected; };
    (compare_with_scalars<System, Table, i64>(integer_operands<T>(), equal), ...);
}

TYPED_TEST(integer_lanes, operators_match_scalars) {
    expect_exact<TypeParam, operators, i8, u8, i16, u16, i32, u32, i64, u64>();
}

TYPED_TEST(integer_lanes, casts_match_scalars) {
    expect_exact<TypeParam, conversions, i8, u16, i32, u32, i64, u64>();
}

TYPED_TEST(integer_lanes, bools_match_scalars) {
    expect_exact<TypeParam, logic, u8>();
}

// The tables above compare lanes with weft's scalar functions; this pins those down.
TEST(scalar_functions, count_bits_within_the_operands_width) {
    EXPECT_EQ(weft::popcount(i8{-1}), 8);
    EXPECT_EQ(weft::popcount(u64{0xf0f0} << 40), 8);
    EXPECT_EQ(weft::countl_zero(u16{1}), 15);
    EXPECT_EQ(weft::countl_zero(u32{0}), 32);
    EXPECT_EQ(weft::countr_zero(u8{0}), 8);
    EXPECT_EQ(weft::countr_zero(i64{1} << 40), 40);
    EXPECT_EQ(weft::bit_width(5), 3);
    EXPECT_EQ(weft::clamp(12, 0, 9), 9);
    EXPECT_EQ(weft::min(-1, i64{2}), -1);
    EXPECT_EQ(weft::abs(i8{-128}), 128);
}

} // namespace
} // namespace test
