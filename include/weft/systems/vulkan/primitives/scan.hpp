#pragma once

#include <weft/core/size.hpp>
#include <weft/core/systems.hpp>
#include <weft/systems/vulkan/driver.hpp>
#include <weft/systems/vulkan/primitives/look_back.hpp>
#include <weft/systems/vulkan/trace/access.hpp>

#include <cstddef>

namespace weft::detail::vulkan_impl {

inline constexpr const char* scan_glsl =
#include <weft/systems/vulkan/primitives/scan.glsl>
    ;

/// An exclusive scan from `*init`, or an inclusive one if that is null.
template <class Acc, class In, class Out, class Op>
void scan_on(on<vulkan>, const In& first, size_on<vulkan> n, const Out& out, const Acc* init,
             Op& op) {
    vulkan_runtime& runtime = current_runtime();
    if (n.bound() == 0) return;
    constexpr unsigned words = words_in<Acc>;
    const pass_settings job{"scan",
                            staged_shape(runtime, n, runtime.tuning.scan_words, words, words),
                            words, init != nullptr, fallback_for(first, n.bound(), out)};
    run_pass(runtime, job, n, [&](trace& call) {
        call.define("STAGED_WORDS", words);
        call.include(staging_glsl);
        call.include(scan_glsl);
        trace_reader<Acc>("summary element(position i)", first);
        trace_operator<Acc>("summary fold(summary a, summary b)", op);
        trace_writer<Acc>("void write(position i, summary x)", out);
        if (init != nullptr) call.function("summary seed()", [&] { give<Acc>(argument(*init)); });
    });
}

template <class Acc, class In, class Out, class Op>
void do_inclusive_scan(on<vulkan> system, In first, size_on<vulkan> n, Out out, Op& op) {
    scan_on<Acc>(system, first, n, out, nullptr, op);
}

template <class In, class Out, class Acc, class Op>
void do_exclusive_scan(on<vulkan> system, In first, size_on<vulkan> n, Out out, const Acc& init,
                       Op& op) {
    scan_on<Acc>(system, first, n, out, &init, op);
}

} // namespace weft::detail::vulkan_impl
