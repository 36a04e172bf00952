// The two kinds of index at which a trace reads an iterator. Neither needs 64-bit integers.
#pragma once

#include <weft/lanes/varying.hpp>
#include <weft/systems/vulkan/trace/engine.hpp>
#include <weft/systems/vulkan/trace/trace.hpp>

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace weft::detail::vulkan_impl {

/// The sum of two `uint`s, of which the second is usually a constant.
using traced_index = variable<position>;

/// The low and the high word of a signed number.
struct wide_index {
    trace_id id;
    /// The same as a sum. The constant folds into a load or a store, as that of a `traced_index`.
    trace_id start = id;
    unsigned ahead = 0;
};

inline wide_index widened(const wide_index& i) {
    return i;
}

inline wide_index widened(const traced_index& i) {
    return {trace::current().expression(scalar::pair, "at(uvec2(0u), {0}, 1u)", trace_ids(i.id))};
}

/// `index + ahead`.
template <std::integral Index>
auto index_from(const variable<Index>& index, unsigned ahead = 0) {
    trace& out = trace::current();
    if constexpr (sizeof(Index) <= 4 && std::is_unsigned_v<Index>) {
        return traced_index{out.expression(scalar::pair, "position({0}, {1})",
                                           trace_ids(index.id, out.number(ahead)))};
    } else {
        const trace_id words =
            sizeof(Index) == 8
                ? to_bits(index)
                : out.expression(scalar::pair, "uvec2({0}, {0} >> 31)", trace_ids(index.id));
        if (ahead == 0) return wide_index{words};
        return wide_index{
            out.expression(scalar::pair, "at({0}, {n}u, 1u)", trace_ids(words), ahead), words,
            ahead};
    }
}

/// `first + i * stride`.
inline wide_index stepped(std::ptrdiff_t first, const wide_index& i, std::ptrdiff_t stride) {
    trace& out = trace::current();
    const auto words = [&](std::ptrdiff_t number) {
        // NOLINTNEXTLINE(performance-no-int-to-ptr): an address is how a trace holds two words
        return out.number(reinterpret_cast<const void*>(number), role::argument);
    };
    const trace_id start = words(first), step = words(stride);
    return {out.expression(scalar::pair,
                           "at({0}, {1}.x, {2}.x) + uvec2(0u, {1}.x * {2}.y + {1}.y * {2}.x)",
                           trace_ids(start, i.id, step))};
}

/// The index as lanes, for counting in `T`. It has 64 bits only if `T` has.
template <class T>
auto number_of(const traced_index& i) {
    return lanes_of(variable<std::uint32_t>{
        trace::current().expression(scalar::u32, "{0}.x + {0}.y", trace_ids(i.id))});
}

template <class T>
auto number_of(const wide_index& i) {
    if constexpr (sizeof(T) == 8)
        return lanes_of(from_bits<std::int64_t>(i.id));
    else
        return lanes_of(variable<std::uint32_t>{
            trace::current().expression(scalar::u32, "{0}.x", trace_ids(i.id))});
}

template <class T>
trace_id element_address(const T* base, const wide_index& i) {
    trace& out = trace::current();
    const trace_id size = out.expression(scalar::u32, "{n}u", trace_ids(), sizeof(T));
    const trace_id start =
        out.expression(scalar::pair, "at({0}, {1}.x, {2}) + uvec2(0u, {1}.y * {2})",
                       trace_ids(out.number(base, role::argument), i.start, size));
    if (i.ahead == 0) return start;
    return out.expression(scalar::pair, "at({0}, {n}u, {1})", trace_ids(start, size), i.ahead);
}

} // namespace weft::detail::vulkan_impl
