#pragma once

#include <weft/core/iterator_traits.hpp>
#include <weft/core/size.hpp>
#include <weft/core/systems.hpp>
#include <weft/systems/vulkan/driver.hpp>
#include <weft/systems/vulkan/primitives/look_back.hpp>
#include <weft/systems/vulkan/trace/access.hpp>
#include <weft/systems/vulkan/trace/moved.hpp>

#include <cstddef>
#include <cstdint>

namespace weft::detail::vulkan_impl {

inline constexpr const char* compact_glsl =
#include <weft/systems/vulkan/primitives/compact.glsl>
    ;

/// Keeps the elements for which `keep(i, element)` holds.
template <class In, class Out, class Rest, class Keep>
void compact_on(const char* name, const In& first, size_on<vulkan> n, const Out& out,
                std::size_t room, std::size_t* count, const rejects<Rest>& rest, const Keep& keep) {
    using item = value_of<In>;
    vulkan_runtime& runtime = current_runtime();
    const pass_settings job{
        .name = name,
        .tile = pass_shape(runtime, n, runtime.tuning.compact_words, words_in<item>),
        .summary_words = 1,
        .count = address_of(count),
        .room = room};
    run_pass(runtime, job, n, [&](trace& call) {
        call.define("ITEM_WORDS", words_in<item>);
        call.define("REJECTS", !is_discard<Rest>);
        call.include(compact_glsl);
        trace_reader<item>("item read(position i)", first);
        trace_writer<item>("void write(position i, item x)", out);
        if constexpr (!is_discard<Rest>) {
            trace_writer<item>("void reject(position i, item x)", rest.out);
            call.function("uint reject_room()", [&] {
                give_plain<std::uint32_t>(argument(static_cast<std::uint32_t>(rest.room)));
            });
        }
        call.function("bool keep(position i, item x)", [&] {
            const traced_index i = index_parameter();
            give_plain<bool>(keep(i, unpack<item>("x[{n}]")));
        });
    });
}

template <class In, class Out, class Pred, class Rest>
void do_copy_if(on<vulkan>, In first, size_on<vulkan> n, Out out, std::size_t room, Pred& pred,
                std::size_t* count, rejects<Rest> rest) {
    compact_on("copy_if", first, n, out, room, count, rest,
               [&](const traced_index&, const auto& x) { return call_traced(pred, x); });
}

template <class In, class Out, class Flags>
void do_copy_flagged(on<vulkan>, In first, size_on<vulkan> n, Out out, std::size_t room,
                     Flags flags, std::size_t* count) {
    compact_on("copy_flagged", only_moved(first), n, out, room, count, rejects<>{},
               [&](const traced_index& i, const auto&) { return read_traced(flags, i); });
}

} // namespace weft::detail::vulkan_impl
