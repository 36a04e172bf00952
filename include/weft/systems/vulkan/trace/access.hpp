// Tracing the elements of any iterator, and the functors that are called on them.
//
// The kernels know nothing of types. To them an element is an array of 32-bit words, which the
// traced functions unpack and pack; the driver's compiler keeps it all in registers.
#pragma once

#include <weft/core/iterator_traits.hpp>
#include <weft/core/iterators.hpp>
#include <weft/lanes/functional.hpp>
#include <weft/lanes/iterator_memory.hpp>
#include <weft/lanes/memory.hpp>
#include <weft/lanes/structs.hpp>
#include <weft/lanes/varying.hpp>
#include <weft/systems/vulkan/trace/engine.hpp>
#include <weft/systems/vulkan/trace/functor.hpp>
#include <weft/systems/vulkan/trace/indices.hpp>
#include <weft/systems/vulkan/trace/trace.hpp>

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <functional>
#include <memory>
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

template <class It>
concept reorders = is_strided<It> || is_permutation<It>;

/// The index in `it.base()` of element `i`.
template <reorders It>
auto index_in_base(const It& it, const auto& i) {
    if constexpr (is_strided<It>)
        return stepped(it.position() * it.stride(), widened(i), it.stride());
    else
        return index_from(read_traced(it.map(), i).storage());
}

template <class It>
inline constexpr bool is_in_memory = std::is_pointer_v<It> || is_member<It>;
template <reorders It>
inline constexpr bool is_in_memory<It> =
    is_in_memory<std::remove_cvref_t<decltype(std::declval<It>().base())>>;

/// An iterator whose elements lie in memory.
template <class It>
concept in_memory = is_in_memory<It>;

inline trace_id bytes_after(trace_id address, std::size_t bytes) {
    if (bytes == 0) return address;
    return trace::current().expression(scalar::pair, "at({0}, {n}u, 1u)", trace_ids(address),
                                       static_cast<std::uint32_t>(bytes));
}

template <in_memory It>
trace_id address_at(const It& it, const auto& i) {
    if constexpr (is_member<It>)
        return bytes_after(address_at(it.base(), i), it.offset());
    else if constexpr (reorders<It>)
        return address_at(it.base(), index_in_base(it, i));
    else
        return element_address(it, i);
}

/// Number `k` of the `T` at an address.
template <class T, std::size_t k>
auto load_number(trace_id element, place<k> at) {
    using number = number_type<k, T>;
    return lanes_of(from_bits<number>(trace::current().add(
        role::load, sizeof(number) == 8 ? scalar::pair : scalar::u32, "load{n}({0})",
        trace_ids(bytes_after(element, offset_of_number<T>(at))), 8 * sizeof(number))));
}

template <class T, std::size_t k>
void store_number(trace_id element, place<k> at, const traced<number_type<k, T>>& x) {
    const trace_id address = bytes_after(element, offset_of_number<T>(at));
    trace::current().statement("store{n}({0}, {1});", trace_ids(address, to_bits(x.storage())),
                               8 * sizeof(number_type<k, T>));
}

template <class T>
auto read_at(trace_id address) {
    if constexpr (lane_value<T>)
        return map_numbers<T>([&](auto k) { return load_number<T>(address, k); });
    else
        return record<T>{address};
}

template <in_memory It>
auto read_traced(const It& first, const auto& i) {
    return read_at<value_of<It>>(address_at(first, i));
}

template <class T>
traced<T> read_traced(const counting_iterator<T>& it, const auto& i) {
    if constexpr (std::integral<T>)
        return argument(*it) + cast<T>(number_of<T>(i));
    else // rounds once, as on the host
        return argument(it.start()) +
               cast<T>(argument(std::int64_t{it.position()}) + number_of<std::int64_t>(i));
}

template <class T>
auto read_traced(const constant_iterator<T>& it, const auto&) {
    return argument(*it);
}

template <class It, class F>
auto read_traced(const transform_iterator<It, F>& it, const auto& i) {
    const auto element = read_traced(it.base(), i);
    return traced_as<value_of<transform_iterator<It, F>>>(call_traced(it.functor(), element));
}

template <reorders It>
    requires(!in_memory<It>)
auto read_traced(const It& it, const auto& i) {
    return read_traced(it.base(), index_in_base(it, i));
}

template <class... Its>
auto read_traced(const zip_iterator<Its...>& it, const auto& i) {
    return map_parts<std::tuple<Its...>>(
        [&](auto k) { return read_traced(std::get<k>(it.parts()), i); });
}

/// Copies a `T` from one address to another.
template <class T>
void copy_record(trace_id from, trace_id to) {
    constexpr std::uint32_t unit = std::min<std::uint32_t>(alignof(T), 4);
    trace& out = trace::current();
    const trace_id units = out.expression(scalar::u32, "{n}u", trace_ids(), sizeof(T) / unit);
    out.statement("copy{n}({0}, {1}, {2});", trace_ids(from, to, units), 8 * unit);
}

template <in_memory It, class Lanes>
void write_traced(const It& first, const auto& i, const Lanes& x) {
    using T = value_of<It>;
    const trace_id address = address_at(first, i);
    if constexpr (std::same_as<Lanes, record<sealed<T>>>) {
        copy_record<T>(x.address, address);
    } else if constexpr (lane_value<T>) {
        const auto value = traced_as<T>(x);
        for_each_place<T>([&](auto k) { store_number<T>(address, k, number_at(k, value)); });
    } else {
        copy_record<T>(traced_as<T>(x).address, address);
    }
}

/// `x` as lanes that a functor can take, although it may be plain, or have come as bytes.
template <class Value>
auto unsealed(const Value& x) {
    return traced_as<plain_t<Value>>(x);
}

template <class T>
auto unsealed(const record<sealed<T>>& x) {
    return read_at<T>(x.address);
}

template <class... Parts>
auto unsealed(const std::tuple<Parts...>& x) {
    return map_parts<std::tuple<Parts...>>([&](auto k) { return unsealed(std::get<k>(x)); });
}

template <class T, class Lanes>
void write_traced(const discard_iterator<T>&, const auto&, const Lanes&) {}

template <reorders It, class Lanes>
    requires(!in_memory<It>)
void write_traced(const It& it, const auto& i, const Lanes& x) {
    write_traced(it.base(), index_in_base(it, i), x);
}

template <class It, class F, class Lanes>
void write_traced(const transform_output_iterator<It, F>& it, const auto& i, const Lanes& x) {
    const auto& given = unsealed(x);
    write_traced(it.base(), i, call_traced(it.functor(), given));
}

template <class... Its, class Lanes>
void write_traced(const zip_iterator<Its...>& it, const auto& i, const Lanes& x) {
    for_each_part<std::tuple<Its...>>(
        [&](auto k) { write_traced(std::get<k>(it.parts()), i, std::get<k>(x)); });
}

/// Traces a function of `position i` that returns `first[i]` as a `T`.
template <class T, class In>
void trace_reader(const char* signature, const In& first) {
    trace::current().function(signature, [&] { give<T>(read_traced(first, index_parameter())); });
}

/// Traces a function of `position i` and a `T` named `x` that stores `x` in `out[i]`.
template <class T, class Out>
void trace_writer(const char* signature, const Out& out) {
    trace::current().function(signature, [&] {
        const traced_index i = index_parameter();
        write_traced(out, i, unpack<T>("x[{n}]"));
    });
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

namespace weft::detail {

template <std::derived_from<vulkan_impl::traced_lanes> Engine>
struct iterator_access<Engine> {
    using system = vulkan;

    template <class It, class Index>
    static auto read(const It& first, const varying<Index, Engine>& index, unsigned ahead) {
        using namespace vulkan_impl;
        auto element = read_traced(detail::unwrap(first), index_from(index.storage(), ahead));
        if constexpr (lane_value<value_of<It>> && !std::same_as<Engine, traced_lanes>)
            return convert_numbers<lane_on<value_of<It>, Engine>>(element);
        else
            return element;
    }

    template <class It, class Index, class Value>
    static void write(const It& first, const varying<Index, Engine>& index, unsigned ahead,
                      const Value& x) {
        using namespace vulkan_impl;
        write_traced(detail::unwrap(first), index_from(index.storage(), ahead), x);
    }
};

} // namespace weft::detail
