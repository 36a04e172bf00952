// Tracing reads and writes through any iterator.
#pragma once

#include <weft/core/iterator_traits.hpp>
#include <weft/core/iterators.hpp>
#include <weft/lanes/iterator_memory.hpp>
#include <weft/lanes/structs.hpp>
#include <weft/lanes/varying.hpp>
#include <weft/systems/contract.hpp>
#include <weft/systems/vulkan/trace/engine.hpp>
#include <weft/systems/vulkan/trace/indices.hpp>
#include <weft/systems/vulkan/trace/trace.hpp>
#include <weft/systems/vulkan/trace/values.hpp>

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <tuple>
#include <type_traits>
#include <utility>

namespace weft::detail::vulkan_impl {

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

template <class In>
void vet_input(on<vulkan>&, const In& first) {
    trace unused;
    unused.record([&](trace&) { read_traced(first, index_parameter()); });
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
