// The lane engine of vulkan: a lane value is a variable of the shader, and operations are recorded.
#pragma once

#include <weft/core/error.hpp>
#include <weft/core/systems.hpp>
#include <weft/lanes/control.hpp>
#include <weft/lanes/operations.hpp>
#include <weft/lanes/trust.hpp>
#include <weft/lanes/varying.hpp>
#include <weft/systems/vulkan/trace/spelling.hpp>
#include <weft/systems/vulkan/trace/trace.hpp>

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <type_traits>
#include <utility>
#include <vector>

namespace weft::detail::vulkan_impl {

template <class T>
struct variable {
    trace_id id;
};

template <class T>
trace_id to_bits(variable<T> x) {
    return trace::current().expression(sizeof(T) == 8 ? scalar::pair : scalar::u32,
                                       spelling_of(scalar_of<T>).to_bits, trace_ids(x.id));
}

template <class T>
variable<T> from_bits(trace_id bits) {
    return {trace::current().expression(scalar_of<T>, spelling_of(scalar_of<T>).from_bits,
                                        trace_ids(bits))};
}

/// A kernel's own kind of index; see prelude.glsl.
struct position {};

/// The address of `base[index]`.
template <class T, class Index>
trace_id element_address(const T* base, variable<Index> index) {
    trace& out = trace::current();
    return out.expression(scalar::pair,
                          !std::is_signed_v<Index> ? "at({0}, {1}, {n}u)"
                          : sizeof(Index) == 8     ? "at({0}, uint64_t({1}), {n}u)"
                                                   : "at({0}, uint({1}), {n}u)",
                          trace_ids(out.number(base, role::argument), index.id), sizeof(T));
}

/// The integer type in which atomics see a `T`.
template <class T>
using atomic_word =
    std::conditional_t<std::integral<T>, T,
                       std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>>;

template <class To, class From>
variable<To> with_bits_of(variable<From> x) {
    if constexpr (std::same_as<To, From>)
        return x;
    else
        return from_bits<To>(to_bits(x));
}

/// Records an atomic on the `place` of an `atomic_word<T>`.
template <class T, class Op, class... Operands>
variable<T> atomic_at(trace_id place, Op op, variable<Operands>... operands) {
    using word = atomic_word<T>;
    return with_bits_of<T>(
        variable<word>{trace::current().add(role::atomic, scalar_of<word>, spell<word>(op),
                                            trace_ids(place, with_bits_of<word>(operands).id...))});
}

struct traced_lanes {
    static constexpr engine_traits traits{.records = true};

    template <class T>
    using storage = variable<T>;

    template <class T, std::size_t Size>
    struct array {
        trace_id id = trace::current().add(role::local_array, scalar_of<T>,
                                           spelling_of(scalar_of<T>).name, trace_ids(), Size);
    };

    struct outer_lanes {
        trace_id result, branch;
    };

    template <class Op, class T, class... Others>
    static auto apply(Op op, variable<T> a, variable<Others>... others) {
        using result = decltype(op(T{}, Others{}...));
        trace& out = trace::current();
        if constexpr (std::integral<T> && one_of<Op, std::divides<>, std::modulus<>>) {
            operation& divisor = out.operations.at(others.id...);
            if (divisor.kind == role::number) divisor.kind = role::divisor;
        }
        return variable<result>{out.expression(scalar_of<result>, spell<T>(op),
                                               trace_ids(a.id, others.id...), 8 * sizeof(T))};
    }

    template <class T>
    static variable<T> apply(op::broadcast<T>, T value) {
        return {trace::current().number(value)};
    }

    template <class T>
    static variable<T> apply(op::copy, variable<T> x) {
        return apply(op::convert<T>{}, x);
    }

    template <class To, class From>
    static variable<To> apply(op::convert<To>, variable<From> x) {
        constexpr scalar to = scalar_of<To>;
        // NVIDIA's driver 580 has compiled `(x & 1) != int(flag)` wrongly, so the 1 is hidden from
        // it.
        if (std::same_as<From, bool> && (to == scalar::i32 || to == scalar::u32))
            return {trace::current().expression(
                to, to == scalar::i32 ? "int({0} ? ONE : 0u)" : "({0} ? ONE : 0u)",
                trace_ids(x.id))};
        // lavapipe 22 compares `int64_t(x)` with a constant as if `x` had no sign.
        if constexpr (std::integral<To> && sizeof(To) == 8 && std::signed_integral<From> &&
                      sizeof(From) < 8)
            return from_bits<To>(trace::current().expression(scalar::pair, "uvec2({0}, {0} >> 31)",
                                                             trace_ids(x.id)));
        // Mesa turns float(int(x)) into trunc(x), which can be -0.
        if (is_real(to) && std::integral<From> && !std::same_as<From, bool>)
            return {trace::current().expression(to,
                                                to == scalar::f32
                                                    ? "pick({0} == 0, 0.0, float({0}))"
                                                    : "pick({0} == 0, 0.0lf, double({0}))",
                                                trace_ids(x.id))};
        return {trace::current().expression(
            to, to == scalar_of<From> ? "{0}" : spelling_of(to).convert, trace_ids(x.id))};
    }

    template <class To, class From>
    static variable<To> apply(op::reinterpret<To>, variable<From> x) {
        return from_bits<To>(to_bits(x));
    }

    template <class T>
    static void apply(op::assign, variable<T> target, variable<T> x) {
        trace::current().add(role::assignment, scalar_of<T>, "{0} = {1};",
                             trace_ids(target.id, x.id));
    }

    template <class T>
    static variable<T> apply(op::select, variable<bool> condition, variable<T> a, variable<T> b) {
        return {trace::current().expression(
            scalar_of<T>, std::integral<T> ? "{0} ? {1} : {2}" : "pick({0}, {1}, {2})",
            trace_ids(condition.id, a.id, b.id))};
    }

    template <class Then, class Otherwise>
    static void apply(op::branch, variable<bool> condition, Then& then, Otherwise& otherwise) {
        trace& out = trace::current();
        out.statement("if ({0}) {", trace_ids(condition.id));
        out.nest(then, own_body<Then>);
        if constexpr (!std::same_as<std::remove_const_t<Otherwise>, no_body>) {
            out.statement("} else {");
            out.nest(otherwise, own_body<Otherwise>);
        }
        out.statement("}");
    }

    template <class Condition, class Body>
    static void apply(op::loop, Condition& condition, Body& body) {
        trace& out = trace::current();
        const auto round = [&] {
            out.statement(loop_test, trace_ids(cast<bool>(condition()).storage().id));
            body();
        };
        out.statement(loop_head);
        out.nest(round, own_body<Condition> && own_body<Body>);
        out.statement("}");
    }

    template <bool GoesOnIf>
    static outer_lanes apply(op::narrow, std::bool_constant<GoesOnIf>, variable<bool> left) {
        const trace_id result = apply(op::copy{}, left).id;
        return {result,
                trace::current().add(role::statement, scalar::boolean,
                                     GoesOnIf ? "if ({0}) {" : "if (!{0}) {", trace_ids(left.id))};
    }

    template <bool GoesOnIf>
    static variable<bool> apply(op::widen, std::bool_constant<GoesOnIf>, outer_lanes outer,
                                variable<bool> right) {
        trace& out = trace::current();
        const variable<bool> left{outer.result};
        // A right side that only computes is harmless in every lane, and needs no branch.
        if (std::all_of(out.operations.begin() + outer.branch + 1, out.operations.end(),
                        [](const operation& op) { return op.kind <= role::expression; })) {
            out.operations[outer.branch].kind = role::expression; // which nothing uses
            return apply(std::conditional_t<GoesOnIf, std::logical_and<>, std::logical_or<>>{},
                         left, right);
        }
        apply(op::assign{}, left, right);
        out.statement("}");
        return left;
    }

    /// The writer leaves out a load whose result is not needed, but an atomic cannot be undone.
    static void apply(op::unneeded, variable<bool> right) {
        const std::vector<operation>& operations = trace::current().operations;
        std::vector<bool> feeds(right.id + 1);
        feeds[right.id] = true;
        for (trace_id id = right.id + 1; id-- > 0;) {
            if (!feeds[id]) continue;
            if (operations[id].kind == role::atomic)
                throw invalid_argument(
                    "vulkan: a plain condition on the left of && or || cannot hold back an atomic "
                    "whose operands are all plain too; put it inside a plain if");
            trace::for_each_operand(operations[id],
                                    [&](trace_id operand, std::size_t) { feeds[operand] = true; });
        }
    }

    template <class T, class Index>
    static variable<T> apply(op::load, const T* base, variable<Index> index) {
        return from_bits<T>(trace::current().add(
            role::load, sizeof(T) == 8 ? scalar::pair : scalar::u32, "load{n}({0})",
            trace_ids(element_address(base, index)), 8 * sizeof(T)));
    }

    template <class T, class Index>
    static void apply(op::store, T* base, variable<Index> index, variable<T> x) {
        trace::current().statement("store{n}({0}, {1});",
                                   trace_ids(element_address(base, index), to_bits(x)),
                                   8 * sizeof(T));
    }

    /// With a loop's own counter as the index, lavapipe 22 reaches the wrong element. The `min`
    /// makes the index another value.
    template <class T, std::size_t Size>
    static variable<T> apply(op::load_local, const array<T, Size>& own,
                             variable<std::uint32_t> index) {
        return {trace::current().add(role::load, scalar_of<T>, "{0}[min({1}, {n}u)]",
                                     trace_ids(own.id, index.id), Size - 1)};
    }

    template <class T, std::size_t Size>
    static void apply(op::store_local, array<T, Size>& own, variable<std::uint32_t> index,
                      variable<T> x) {
        trace::current().statement("{0}[min({1}, {n}u)] = {2};", trace_ids(own.id, index.id, x.id),
                                   Size - 1);
    }

    /// Atomics.
    template <class Op, class T, class Index, class... Operands>
        requires std::invocable<Op, T&, Operands...>
    static variable<T> apply(Op op, T* base, variable<Index> index,
                             variable<Operands>... operands) {
        trace& out = trace::current();
        const trace_id address = element_address(base, index);
        constexpr scalar word = scalar_of<atomic_word<T>>;
        constexpr const char* cell = word == scalar::i32   ? "int_cell({0}).held"
                                     : word == scalar::u32 ? "uint_cell({0}).held"
                                     : word == scalar::i64 ? "int64_cell({0}).held"
                                                           : "uint64_cell({0}).held";
        if constexpr (std::floating_point<T> && std::same_as<Op, op::atomic_add>)
            return {out.add(role::atomic, scalar_of<T>, "add_atomically({0}, {1})",
                            trace_ids(address, operands.id...))};
        else
            return atomic_at<T>(out.add(role::place, word, cell, trace_ids(address)), op,
                                operands...);
    }
};

/// The lanes of `load(table, 0)`: the host cannot read the device's memory, so even an access on
/// scalars is traced. It converts to a scalar only so that a functor's result type can be asked
/// for.
struct any_traced_lanes : traced_lanes {
    static constexpr engine_traits traits{.records = true, .may_be_scalar = true};

    using traced_lanes::apply;

    template <class T>
    static T apply(op::only_lane, variable<T>) {
        throw invalid_argument("vulkan: a functor used the result of a load or an atomic as a "
                               "scalar; declare it as weft::lane<T, U>, and branch with weft::if_");
    }
};

template <class T>
using traced = varying<T, traced_lanes>;

template <class T>
traced<T> lanes_of(variable<T> x) {
    return {computed{}, op::copy{}, x};
}

} // namespace weft::detail::vulkan_impl
