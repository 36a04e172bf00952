// Sizes whose count a kernel reads from the device's memory.
#pragma once

#include <weft/core/size.hpp>
#include <weft/core/systems.hpp>
#include <weft/systems/vulkan/primitives/kernel.hpp>
#include <weft/systems/vulkan/trace/trace.hpp>

#include <cstddef>
#include <cstdint>

namespace weft::detail::vulkan_impl {

inline constexpr const char* size_glsl =
#include <weft/systems/vulkan/primitives/size.glsl>
    ;
inline constexpr const char* tiles_glsl =
#include <weft/systems/vulkan/primitives/tiles.glsl>
    ;

/// Gives a kernel `uint size()`: how many of its `call.n` elements, which start at the element
/// `skipped` of the input, lie within `n`. Without a count that costs the shader nothing.
inline void trace_size(trace& out, size_on<vulkan> n, std::size_t skipped = 0) {
    out.define("COUNTED", !n.count().empty());
    out.include(size_glsl);
    out.function("uint size()", [&] {
        if (n.count().empty()) return out.statement("result = call.n;");
        const trace_id from =
            out.add(role::expression, scalar::pair, "uvec2({0}, {1})",
                    trace_ids(out.number(std::uint32_t(skipped), role::argument),
                              out.number(std::uint32_t(skipped >> 32), role::argument)));
        out.statement("result = counted(call.n, {0}, {1});",
                      trace_ids(from, out.number(n.count().data(), role::argument)));
    });
}

/// The same with group.glsl and tiles.glsl, for a kernel whose groups take a tile each.
inline void trace_tiles(trace& out, size_on<vulkan> n, std::size_t skipped = 0) {
    trace_size(out, n, skipped);
    out.include(group_glsl);
    out.include(tiles_glsl);
}

/// The elements to dispatch tiles for, of a `bound` of `n` or of a part of it. A count may cut any
/// tile short, so tiles.glsl always needs the group that takes a partial tile. An odd number of
/// elements ensures that there is one, because the size of a tile is even.
inline std::size_t to_dispatch(size_on<vulkan> n, std::size_t bound) {
    return n.count().empty() ? bound : bound | 1;
}

} // namespace weft::detail::vulkan_impl
