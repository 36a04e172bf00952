#pragma once

#include <weft/core/columns.hpp>
#include <weft/core/systems.hpp>
#include <weft/core/workspace.hpp>
#include <weft/systems/vulkan/access.hpp>
#include <weft/systems/vulkan/driver.hpp>
#include <weft/systems/vulkan/tile_chain.hpp>

#include <cstddef>

namespace weft::detail {

inline constexpr const char* scan_glsl =
#include <weft/systems/vulkan/glsl/scan.glsl>
    ;

/// An exclusive scan from `*init`, or an inclusive one if that is null.
template <class Acc, class In, class Out, class Op>
void scan_on(on<vulkan>, const In& first, std::size_t n, const Out& out, const Acc* init, Op& op,
             workspace<vulkan>& scratch) {
    vulkan_runtime& runtime = current_runtime();
    if (n == 0) return;
    constexpr unsigned words = words_in<Acc>;
    const bool in_place = clearance_of<vulkan>(out, n, first, n).in_place;
    const chain job{"scan", staged_shape(runtime, runtime.tuning.scan_words, words, words), words,
                    init != nullptr, in_place};
    chain_tiles(runtime, job, n, scratch, [&](trace& call) {
        call.define("VALUE_WORDS", words);
        call.include(staging_glsl);
        call.include(scan_glsl);
        trace_reader<Acc>("summary element(position i)", first);
        trace_operator<Acc>("summary fold(summary a, summary b)", op);
        trace_writer<Acc>("void write(position i, summary x)", out);
        if (init != nullptr) call.function("summary seed()", [&] { give<Acc>(argument(*init)); });
    });
}

template <class Acc, class In, class Out, class Op>
void inclusive_scan(on<vulkan> system, In first, std::size_t n, Out out, Op& op,
                    workspace<vulkan>& scratch) {
    scan_on<Acc>(system, first, n, out, nullptr, op, scratch);
}

template <class In, class Out, class Acc, class Op>
void exclusive_scan(on<vulkan> system, In first, std::size_t n, Out out, const Acc& init, Op& op,
                    workspace<vulkan>& scratch) {
    scan_on<Acc>(system, first, n, out, &init, op, scratch);
}

} // namespace weft::detail
