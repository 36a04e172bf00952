// Values of any type in a trace, and the functors that are called on them.
//
// The kernels know nothing of types. To them an element is an array of 32-bit words, which the
// traced functions unpack and pack; the driver's compiler keeps it all in registers.
#pragma once

#include <weft/core/iterator_traits.hpp>
#include <weft/core/iterators.hpp>
#include <weft/lanes/functional.hpp>
#include <weft/lanes/memory.hpp>
#include <weft/lanes/structs.hpp>
#include <weft/lanes/varying.hpp>
#include <weft/systems/vulkan/trace/engine.hpp>
#include <weft/systems/vulkan/trace/functor.hpp>
#include <weft/systems/vulkan/trace/indices.hpp>
#include <weft/systems/vulkan/trace/trace.hpp>

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <functional>
#include <tuple>
#include <type_traits>
#include <utility>

namespace weft::detail::vulkan_impl {

/// An enum is a `record` too, but no struct, so it gets a message of its own, before any other.
template <class T>
constexpr auto require_no_enum() {
    static_assert(!std::is_enum_v<T>,
                  "on vulkan an enum can be moved, but not compared or passed to a functor: hold "
                  "it as its underlying integer type");
}

/// An element that cannot be lanes. It can only be moved, so its address stands for it.
template <class T>
struct record {
    trace_id address;

    auto operator<(const record&) const
        requires std::is_enum_v<T>
    {
        return require_no_enum<T>(), false;
    }
};

/// The bytes of a `T`, as a plain struct. See moved.hpp.
template <class T>
class sealed {
public:
    sealed() = default;
    explicit sealed(const T& value) { std::memcpy(bytes_, &value, sizeof(T)); }

private:
    std::byte bytes_[sizeof(T)]{};
};

} // namespace weft::detail::vulkan_impl

template <class T>
struct weft::detail::plain<weft::detail::vulkan_impl::record<T>> {
    using type = T;
};

namespace weft::detail::vulkan_impl {

template <class T>
inline constexpr unsigned words_in = lane_scalar<T> && sizeof(T) <= 4 ? 1 : 2;
template <lane_struct T>
inline constexpr unsigned words_in<T> = []<std::size_t... k>(std::index_sequence<k...>) {
    return (words_in<number_type<k, T>> + ...);
}(std::make_index_sequence<number_count<T>>{});
template <class... T>
inline constexpr unsigned words_in<std::tuple<T...>> = (words_in<T> + ...);

/// `std::tuple(f(0), f(1), ...)`, called in that order, with each position as a type.
template <class Tuple, class F>
auto map_parts(F f) {
    return [&]<std::size_t... k>(std::index_sequence<k...>) {
        return std::tuple<decltype(f(std::integral_constant<std::size_t, k>{}))...>{
            f(std::integral_constant<std::size_t, k>{})...};
    }(std::make_index_sequence<std::tuple_size_v<Tuple>>{});
}

/// The lanes of a `T` whose number `k` is `f(place<k>{})`.
template <class T, class F>
lane_on<T, traced_lanes> map_numbers(F f) {
    return from_numbers<lane_on<T, traced_lanes>>(f);
}

template <class Tuple, class F>
void for_each_part(F f) {
    map_parts<Tuple>([&](auto k) { return f(k), 0; });
}

/// A value of the host, as an argument of the shader.
template <class T>
auto argument(const T& value) {
    trace& out = trace::current();
    if constexpr (lane_scalar<T>) {
        return lanes_of(variable<T>{out.number(value, role::argument)});
    } else if constexpr (is_tuple<T>) {
        return map_parts<T>([&](auto k) { return argument(std::get<k>(value)); });
    } else if constexpr (lane_struct<T>) {
        return map_numbers<T>([&](auto k) { return argument(number_at(k, value)); });
    } else {
        const std::byte* const address = out.constants_address + out.constants.size();
        out.constants.append(reinterpret_cast<const char*>(&value), sizeof(T));
        out.constants.append(-sizeof(T) % 4, '\0');
        return record<T>{out.number(address, role::argument)};
    }
}

/// The `position i` of the function that is being traced.
inline traced_index index_parameter() {
    return {trace::current().expression(scalar::pair, "i")};
}

/// A `uint` of the kernel's own.
inline traced<std::uint32_t> kernel_number(const char* text, trace_ids operands = {}) {
    return lanes_of(
        variable<std::uint32_t>{trace::current().expression(scalar::u32, text, operands)});
}

/// A `T` from the words of a parameter. `word` spells one of them, as in `x[{n}]`.
template <class T>
auto unpack(const char* word, unsigned first = 0) {
    if constexpr (is_tuple<T>) {
        return map_parts<T>([&](auto k) {
            using part = std::tuple_element_t<k, T>;
            return unpack<part>(word, std::exchange(first, first + words_in<part>));
        });
    } else if constexpr (lane_struct<T>) {
        return map_numbers<T>([&](auto k) {
            using number = number_type<k, T>;
            return unpack<number>(word, std::exchange(first, first + words_in<number>));
        });
    } else {
        trace& out = trace::current();
        trace_id bits = out.expression(scalar::u32, word, trace_ids(), first);
        if (words_in<T> == 2)
            bits = out.expression(
                scalar::pair, "uvec2({0}, {1})",
                trace_ids(bits, out.expression(scalar::u32, word, trace_ids(), first + 1)));
        if constexpr (lane_scalar<T>)
            return lanes_of(from_bits<T>(bits));
        else
            return record<T>{bits};
    }
}

/// What a functor returned, be it lanes or plain, as lanes of `T`.
template <class T, class Result>
auto traced_as(const Result& result) {
    if constexpr (lane_scalar<T>) {
        return traced<T>(result);
    } else if constexpr (is_tuple<T>) {
        return map_parts<T>(
            [&](auto k) { return traced_as<std::tuple_element_t<k, T>>(std::get<k>(result)); });
    } else if constexpr (lane_struct<T>) {
        static_assert(std::same_as<plain_t<Result>, T>,
                      "on vulkan a struct does not convert to another type: return one of the type "
                      "that is written or accumulated");
        return convert_numbers<lane_on<T, traced_lanes>>(result);
    } else {
        static_assert(std::same_as<Result, record<T>>,
                      "on vulkan a plain struct can be moved, but not converted or computed: make "
                      "it an aggregate template whose members are all lane values");
        return result;
    }
}

/// Makes `x`, as a `T`, the result of the function that is being traced.
template <class T, class Lanes>
void give(const Lanes& x, unsigned first = 0) {
    trace& out = trace::current();
    if constexpr (is_tuple<T>) {
        for_each_part<T>([&](auto k) {
            using part = std::tuple_element_t<k, T>;
            give<part>(std::get<k>(x), std::exchange(first, first + words_in<part>));
        });
    } else if constexpr (lane_struct<T>) {
        for_each_number(
            [&]<class Number>(const traced<Number>& number) {
                give<Number>(number, std::exchange(first, first + words_in<Number>));
            },
            traced_as<T>(x));
    } else if constexpr (words_in<T> == 1) {
        out.statement("result[{n}] = {0};", trace_ids(to_bits(traced_as<T>(x).storage())), first);
    } else {
        trace_id bits = 0;
        if constexpr (lane_scalar<T>)
            bits = to_bits(traced_as<T>(x).storage());
        else
            bits = traced_as<T>(x).address;
        out.statement("result[{n}] = {0}.x;", trace_ids(bits), first);
        out.statement("result[{n}] = {0}.y;", trace_ids(bits), first + 1);
    }
}

/// The same for a function that returns GLSL's own `bool` or `uint`.
template <class T, class Lanes>
void give_plain(const Lanes& x) {
    trace::current().statement("result = {0};", trace_ids(traced<T>(x).storage().id));
}

template <class T>
inline constexpr bool is_record = false;
template <class T>
inline constexpr bool is_record<record<T>> = true;

template <class F, class... Lanes>
auto call_traced(F& f, Lanes&&... lanes) {
    using plain_f = std::remove_const_t<F>;
    if constexpr (!std::same_as<plain_f, std::identity>) (require_no_enum<plain_t<Lanes>>(), ...);
    static_assert(
        std::same_as<plain_f, std::identity> ||
            !((is_record<std::remove_cvref_t<Lanes>> && !std::is_enum_v<plain_t<Lanes>>) || ...),
        "on vulkan a functor cannot look into a plain struct: make it an aggregate template whose "
        "members are all lane values, such as F and weft::lane<int, F>, or take one member with "
        "weft::member_iterator or weft::load(structs, i, &type::member)");
    // A standard function hands a struct to an operator of the user's.
    if constexpr (std::same_as<plain_f, std::identity> ||
                  (standard_function<plain_f> && (has_only_numbers<plain_t<Lanes>> && ...)))
        return call_on_lanes(f, std::forward<Lanes>(lanes)...);
    else if constexpr (lanewise_function<plain_f> || standard_function<plain_f> ||
                       std::is_invocable_v<F&, Lanes...>)
        return call_watched(f, std::forward<Lanes>(lanes)...);
    else
        static_assert(never<F>,
                      "vulkan traces a functor by calling it with lane values: make its "
                      "parameters generic, as in `template <class U> auto operator()(U x) const`");
}

template <class T, class Index>
    requires(!lane_value<T>)
record<T> call_traced(fetch<vulkan, T>& f, const traced<Index>& place) {
    return {element_address(f.from.data(), place.storage())};
}

/// Traces a function of two `T`s named `a` and `b` that returns `op(a, b)`.
template <class T, class Op>
void trace_operator(const char* signature, Op& op) {
    trace::current().function(signature, [&] {
        const auto a = unpack<T>("a[{n}]"), b = unpack<T>("b[{n}]");
        give<T>(call_traced(op, a, b));
    });
}

} // namespace weft::detail::vulkan_impl
