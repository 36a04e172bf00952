// The kernel behind for_each, transform and copies.
#pragma once

#include <weft/core/arguments.hpp>
#include <weft/core/divide_up.hpp>
#include <weft/core/error.hpp>
#include <weft/systems/vulkan/primitives/kernel.hpp>
#include <weft/systems/vulkan/primitives/size.hpp>
#include <weft/systems/vulkan/runtime.hpp>
#include <weft/systems/vulkan/trace/access.hpp>

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <string_view>

namespace weft::detail::vulkan_impl {

inline constexpr const char* each_glsl =
#include <weft/systems/vulkan/primitives/each.glsl>
    ;

/// Kernels that need no whole view of their input take it in slices of this many elements.
inline constexpr std::size_t slice_size = std::size_t{1} << 30;

inline unsigned each_threads(const vulkan_runtime& runtime, launch shape) {
    const unsigned most = runtime.device.most_threads();
    if (shape.threads > most)
        throw invalid_argument(message("for_each: ", shape.threads,
                                       " threads in a group, but this device allows at most ",
                                       most));
    return shape.threads != 0 ? shape.threads : std::min(vulkan_tuning::each_threads, most);
}

inline bool is_short(const trace& call) {
    return call.operations.size() <= vulkan_tuning::short_trace &&
           std::none_of(call.operations.begin(), call.operations.end(),
                        [](const operation& op) { return op.text == loop_head; });
}

/// Traces `visit(offset, i, element)` for the element at `offset + i`, and runs it on all `n`.
template <class In, class Visit>
void visit_each(vulkan_runtime& runtime, const char* name, const In& first, size_on<vulkan> n,
                launch shape, const Visit& visit) {
    using element = value_of<In>;
    const unsigned threads = each_threads(runtime, shape);
    const std::size_t slice =
        std::min(slice_size, std::bit_floor(runtime.commands.most_words() / words_in<element>));
    for (std::size_t done = 0; done < n.bound(); done += slice) {
        const auto offset = static_cast<std::ptrdiff_t>(done);
        tile_shape tile{threads, 0};
        const kernel each(runtime, {name, 4, false}, [&](trace& out) {
            trace_size(out, n, done);
            out.include(each_glsl);
            out.define("ELEMENT_WORDS", words_in<element>);
            trace_reader<element>("element read(position i)", first + offset);
            out.function("void visit(position i, element x)", [&] {
                const traced_index i = index_parameter();
                auto x = unpack<element>("x[{n}]");
                visit(offset, i, x);
            });
            // Several loads in flight hide their latency. A long functor hides it anyway.
            if (tile.items == 0)
                tile.items = shape.blocks == 0 && is_short(out)
                                 ? std::max(runtime.tuning.each_words / words_in<element>, 1u)
                                 : 1;
            tile.define(out);
        });
        const auto count = static_cast<std::uint32_t>(std::min(slice, n.bound() - done));
        const std::size_t tiles = divide_up(count, tile.size());
        each.dispatch(std::min<std::size_t>(
                          {tiles, shape.blocks != 0 ? shape.blocks : tiles, each.max_groups(1)}),
                      std::size_t{count} * words_in<element>, count);
    }
}

template <class In, class Out, class F>
void transform_on(vulkan_runtime& runtime, const char* name, const In& first, size_on<vulkan> n,
                  const Out& out, F& f) {
    visit_each(runtime, name, first, n, {},
               [&](std::ptrdiff_t offset, const traced_index& i, const auto& x) {
                   write_traced(out + offset, i, call_traced(f, x));
               });
}

} // namespace weft::detail::vulkan_impl
