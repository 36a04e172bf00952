#pragma once

#include <weft/core/iterators.hpp>
#include <weft/core/pointer.hpp>
#include <weft/core/systems.hpp>
#include <weft/core/workspace.hpp>
#include <weft/systems/vulkan/access.hpp>
#include <weft/systems/vulkan/driver.hpp>
#include <weft/systems/vulkan/tile_chain.hpp>

#include <cstddef>
#include <iterator>
#include <memory>
#include <tuple>

namespace weft::detail {

inline constexpr const char* scan_glsl =
#include <weft/systems/vulkan/glsl/scan.glsl>
    ;

/// Whether `test` holds for the address of any column that an iterator reads or writes.
template <class It, class Test>
bool any_column(const It& it, const Test& test) {
    if constexpr (std::contiguous_iterator<It>)
        return test(static_cast<const void*>(std::to_address(it)));
    else if constexpr (requires { it.base(); })
        return any_column(it.base(), test);
    else if constexpr (requires { it.parts(); })
        return std::apply([&](const auto&... part) { return (any_column(part, test) || ...); },
                          it.parts());
    else
        return false;
}

/// An exclusive scan from `*init`, or an inclusive one if that is null.
template <class Acc, class In, class Out, class Op>
void scan_on(on<vulkan>, const In& first, std::size_t n, const Out& out, const Acc* init, Op& op,
             workspace<vulkan>& scratch) {
    vulkan_runtime& runtime = current_runtime();
    if (n == 0) return;
    constexpr unsigned words = words_in<Acc>;
    const bool in_place = any_column(first, [&](const void* read) {
        return any_column(out, [&](const void* written) { return read == written; });
    });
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
