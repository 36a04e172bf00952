// Each operation on lanes, in GLSL. `T` is the type of its operands.
#pragma once

#include <weft/core/systems.hpp>
#include <weft/lanes/atomics.hpp>
#include <weft/lanes/math.hpp>
#include <weft/lanes/operations.hpp>
#include <weft/systems/vulkan/trace/trace.hpp>

#include <concepts>
#include <functional>
#include <type_traits>

namespace weft::detail::vulkan_impl {

// NOLINTBEGIN(bugprone-macro-parentheses)
#define WEFT_SPELL(tag, ...)                                                                       \
    template <class T>                                                                             \
    constexpr const char* spell(tag) {                                                             \
        return __VA_ARGS__;                                                                        \
    }

// GLSL's own functions are too rough, so maths.glsl has these.
#define WEFT_SPELL_FLOAT(name, operands)                                                           \
    template <class T>                                                                             \
    constexpr const char* spell(op::name) {                                                        \
        static_assert(std::same_as<T, float>,                                                      \
                      "on vulkan, weft::" #name                                                    \
                      " takes float only: convert with weft::cast<float>");                        \
        return "maths_" #name operands;                                                            \
    }
// NOLINTEND(bugprone-macro-parentheses)

WEFT_SPELL(std::plus<>, "{0} + {1}")
WEFT_SPELL(std::minus<>, "{0} - {1}")
WEFT_SPELL(std::multiplies<>, "{0} * {1}")
WEFT_SPELL(op::multiply_high, "multiply_high({0}, {1})")
WEFT_SPELL(std::divides<>, "{0} / {1}")
// GLSL's % is undefined for negative operands.
WEFT_SPELL(std::modulus<>, std::is_signed_v<T> ? "{0} - {0} / {1} * {1}" : "{0} % {1}")
WEFT_SPELL(std::negate<>, std::integral<T> ? "-{0}" : "negated({0})")
WEFT_SPELL(std::bit_and<>, "{0} & {1}")
WEFT_SPELL(std::bit_or<>, "{0} | {1}")
WEFT_SPELL(std::bit_xor<>, "{0} ^ {1}")
WEFT_SPELL(std::bit_not<>, "~{0}")
WEFT_SPELL(op::shift_left, sizeof(T) == 8 ? "{0} << uint({1})" : "{0} << {1}")
WEFT_SPELL(op::shift_right, sizeof(T) == 8 ? "{0} >> uint({1})" : "{0} >> {1}")

WEFT_SPELL(std::equal_to<>, "{0} == {1}")
WEFT_SPELL(std::not_equal_to<>, "{0} != {1}")
WEFT_SPELL(std::less<>, "{0} < {1}")
WEFT_SPELL(std::less_equal<>, "{0} <= {1}")
WEFT_SPELL(std::greater<>, "{0} > {1}")
WEFT_SPELL(std::greater_equal<>, "{0} >= {1}")
WEFT_SPELL(std::logical_and<>, "{0} && {1}")
WEFT_SPELL(std::logical_or<>, "{0} || {1}")
WEFT_SPELL(std::logical_not<>, "!{0}")

// GLSL's min and max leave open what becomes of NaNs and zeros.
WEFT_SPELL(op::min, std::same_as<T, bool> ? "{0} && {1}"
                    : std::integral<T>    ? "min({0}, {1})"
                                          : "pick({1} < {0}, {1}, {0})")
WEFT_SPELL(op::max, std::same_as<T, bool> ? "{0} || {1}"
                    : std::integral<T>    ? "max({0}, {1})"
                                          : "pick({0} < {1}, {1}, {0})")
// glslang 12 folds `abs` of a 64-bit literal wrongly.
WEFT_SPELL(op::abs, std::is_unsigned_v<T> ? "{0}"
                    : std::integral<T>    ? "max({0}, -{0})"
                                          : "magnitude({0})")

// `{n}` is the width of the operands.
WEFT_SPELL(op::popcount, "count_ones({0})")
WEFT_SPELL(op::countl_zero, "{n} - 1 - highest_one({0})")
WEFT_SPELL(op::countr_zero, "int(min(uint(lowest_one({0})), {n}u))")

WEFT_SPELL(op::floor, "rounded_down({0})")
WEFT_SPELL(op::ceil, "rounded_up({0})")
WEFT_SPELL(op::trunc, "truncated({0})")
WEFT_SPELL(op::round, "rounded({0})")
WEFT_SPELL(op::copysign, "with_sign_of({0}, {1})")
WEFT_SPELL(op::sqrt, "sqrt({0})")
WEFT_SPELL(op::rsqrt, "inversesqrt({0})")
WEFT_SPELL(op::fma, "fma({0}, {1}, {2})")

WEFT_SPELL_FLOAT(exp, "({0})")
WEFT_SPELL_FLOAT(exp2, "({0})")
WEFT_SPELL_FLOAT(log, "({0})")
WEFT_SPELL_FLOAT(log2, "({0})")
WEFT_SPELL_FLOAT(log10, "({0})")
WEFT_SPELL_FLOAT(pow, "({0}, {1})")
WEFT_SPELL_FLOAT(sin, "({0})")
WEFT_SPELL_FLOAT(cos, "({0})")
WEFT_SPELL_FLOAT(tan, "({0})")
WEFT_SPELL_FLOAT(asin, "({0})")
WEFT_SPELL_FLOAT(acos, "({0})")
WEFT_SPELL_FLOAT(atan, "({0})")
WEFT_SPELL_FLOAT(atan2, "({0}, {1})")
WEFT_SPELL_FLOAT(sinh, "({0})")
WEFT_SPELL_FLOAT(cosh, "({0})")
WEFT_SPELL_FLOAT(tanh, "({0})")

// `{0}` is the place of an integer.
WEFT_SPELL(op::atomic_load, "atomicLoad({0}, RELAXED)")
WEFT_SPELL(op::atomic_store, "atomicStore({0}, {1}, RELAXED)")
WEFT_SPELL(op::atomic_exchange, "atomicExchange({0}, {1})")
WEFT_SPELL(op::atomic_compare_exchange, "atomicCompSwap({0}, {1}, {2})")
WEFT_SPELL(op::atomic_add, "atomicAdd({0}, {1})")
WEFT_SPELL(op::atomic_fold<op::min>, "atomicMin({0}, {1})")
WEFT_SPELL(op::atomic_fold<op::max>, "atomicMax({0}, {1})")
WEFT_SPELL(op::atomic_fold<std::bit_and<>>, "atomicAnd({0}, {1})")
WEFT_SPELL(op::atomic_fold<std::bit_or<>>, "atomicOr({0}, {1})")
WEFT_SPELL(op::atomic_fold<std::bit_xor<>>, "atomicXor({0}, {1})")

#undef WEFT_SPELL_FLOAT
#undef WEFT_SPELL

} // namespace weft::detail::vulkan_impl
