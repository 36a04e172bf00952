// Reduction on vulkan: each group folds a tile, and the tiles' results are folded again. The order
// is fixed, so a floating result has the same bits every time.
#pragma once

#include <weft/core/divide_up.hpp>
#include <weft/core/error.hpp>
#include <weft/core/systems.hpp>
#include <weft/core/temporary.hpp>
#include <weft/lanes/functional.hpp>
#include <weft/systems/vulkan/driver.hpp>
#include <weft/systems/vulkan/primitives/each.hpp>
#include <weft/systems/vulkan/primitives/kernel.hpp>
#include <weft/systems/vulkan/primitives/result.hpp>
#include <weft/systems/vulkan/primitives/size.hpp>
#include <weft/systems/vulkan/trace/access.hpp>

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>

namespace weft::detail::vulkan_impl {

inline constexpr const char* reduce_glsl =
#include <weft/systems/vulkan/primitives/reduce.glsl>
    ;

struct reduce_parameters {
    VkDeviceAddress partials; ///< What to fold, or 0 for the input.
    VkDeviceAddress results;
    std::uint32_t n;
    std::uint32_t is_last;
    std::uint32_t first_result;
    std::uint32_t first_group = 0;
};

/// `describe(trace&, offset)` traces the functions of reduce.glsl for the input from `offset` on.
template <class Describe>
void reduce_tiles(vulkan_runtime& runtime, size_on<vulkan> size, unsigned words, bool any_order,
                  const Describe& describe) {
    const std::size_t n = size.bound();
    tile_shape tile = shape_for(
        runtime, any_order ? runtime.tuning.reduce_words : runtime.tuning.ordered_reduce_words,
        words, 0, group_bytes(runtime, words, runtime.threads()));
    tile.whole_from = tile_shape::never; // on an H100 it gains nothing, or costs a tenth
    const std::size_t slice = slice_size / tile.size() * tile.size(),
                      tiles = divide_up(n, tile.size());
    if (tiles > UINT32_MAX)
        throw invalid_argument(message("vulkan: this reduce takes at most ",
                                       std::size_t{UINT32_MAX} * tile.size(), " elements, not ",
                                       n));
    // Each level is at most half as long as the one before.
    const temporary<vulkan, std::uint32_t> levels(2 * (tiles + 64) * words);
    const std::uint32_t* partials = levels.data();

    for (std::size_t done = 0; done < n; done += slice) {
        const kernel fold(runtime, {"reduce", sizeof(reduce_parameters)}, [&](trace& out) {
            tile.define(out);
            out.define("SUMMARY_WORDS", words);
            out.define("ANY_ORDER", any_order);
            trace_tiles(out, size, done);
            out.include(reduce_glsl);
            describe(out, static_cast<std::ptrdiff_t>(done));
        });
        const auto level = [&](const std::uint32_t* from, std::size_t count,
                               const std::uint32_t* to, std::size_t first_result, bool is_last) {
            fold.dispatch_tiles(to_dispatch(size, count), tile,
                                reduce_parameters{address_of(from), address_of(to),
                                                  static_cast<std::uint32_t>(count), is_last,
                                                  static_cast<std::uint32_t>(first_result)});
        };
        level(nullptr, std::min(slice, n - done), partials, done / tile.size(), tiles == 1);
        for (std::size_t count = tiles; n - done <= slice && count > 1;
             count = divide_up(count, tile.size())) {
            const std::uint32_t* const next = partials + 1 + count * words;
            level(partials, count, next, 0, count <= tile.size());
            partials = next;
        }
    }
}

template <class In, class Acc, class Op, class Out>
void do_reduce(on<vulkan>, In first, size_on<vulkan> n, Acc init, Op& op, Out result) {
    reduce_tiles(current_runtime(), n, words_in<Acc>, commutes<Op, Acc>,
                 [&](trace& out, std::ptrdiff_t offset) {
                     trace_reader<Acc>("summary element(position i)", first + offset);
                     trace_operator<Acc>("summary fold(summary a, summary b)", op);
                     out.function("summary seed()", [&] { give<Acc>(argument(init)); });
                     const char* const writer = "void write_result(position i, summary x)";
                     if constexpr (std::same_as<Out, word_slot>)
                         out.function(writer, [&] {
                             out.statement("store_words({0}, x);",
                                           trace_ids(out.number(result.address, role::argument)));
                         });
                     else
                         trace_writer<Acc>(writer, result);
                 });
}

} // namespace weft::detail::vulkan_impl
