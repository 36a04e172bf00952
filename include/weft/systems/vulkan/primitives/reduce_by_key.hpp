// Reductions and scans by key, and run-length encoding on vulkan.
#pragma once

#include <weft/core/iterator_traits.hpp>
#include <weft/core/size.hpp>
#include <weft/core/systems.hpp>
#include <weft/systems/vulkan/driver.hpp>
#include <weft/systems/vulkan/primitives/look_back.hpp>
#include <weft/systems/vulkan/trace/access.hpp>
#include <weft/systems/vulkan/trace/elements.hpp>

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>

namespace weft::detail::vulkan_impl {

inline constexpr const char* starts_glsl =
#include <weft/systems/vulkan/primitives/starts.glsl>
    ;
inline constexpr const char* lengths_glsl =
#include <weft/systems/vulkan/primitives/lengths.glsl>
    ;
inline constexpr const char* run_summary_glsl =
#include <weft/systems/vulkan/primitives/run_summary.glsl>
    ;
inline constexpr const char* scan_by_key_glsl =
#include <weft/systems/vulkan/primitives/scan_by_key.glsl>
    ;
inline constexpr const char* runs_glsl =
#include <weft/systems/vulkan/primitives/runs.glsl>
    ;

/// Runs a pass over the runs of `keys`, which stages keys and values of up to `staged_words`.
template <class Keys, class OutKeys>
void pass_over_runs(const pass_settings& job, unsigned staged_words, const Keys& keys,
                    size_on<vulkan> n, const OutKeys& out_keys, description trace_pass) {
    using key = value_of<Keys>;
    run_pass(current_runtime(), job, n, [&](trace& call) {
        call.define("KEY_WORDS", words_in<key>);
        call.define("STAGED_WORDS", staged_words);
        call.include(staging_glsl);
        call.include(starts_glsl);
        trace_reader<key>("key read_key(position i)", keys);
        trace_writer<key>("void write_key(position i, key x)", out_keys);
        call.function("bool same(key a, key b)", [&] {
            const auto a = unpack<key>("a[{n}]"), b = unpack<key>("b[{n}]");
            give_plain<bool>(keys_are_equal(a, b));
        });
        trace_pass(call);
    });
}

/// The same for a pass that folds values, with the tile and the summary that those need.
template <class Acc, class Keys, class Values, class OutKeys, class OutValues, class Op>
void pass_over_folds(pass_settings job, const Keys& keys, size_on<vulkan> n, const Values& values,
                     const OutKeys& out_keys, const OutValues& out_values, Op& op,
                     description trace_pass) {
    constexpr unsigned words = words_in<Acc>, key_words = words_in<value_of<Keys>>,
                       staged_words = std::max(words, key_words);
    const vulkan_runtime& runtime = current_runtime();
    job.tile = staged_shape(runtime, n, runtime.tuning.run_words, key_words + words, staged_words);
    job.summary_words = 1 + words;
    pass_over_runs(job, staged_words, keys, n, out_keys, [&](trace& call) {
        call.define("VALUE_WORDS", words);
        call.include(run_summary_glsl);
        trace_pass(call);
        trace_reader<Acc>("value read_value(position i)", values);
        trace_writer<Acc>("void write_value(position i, value x)", out_values);
        trace_operator<Acc>("value combine(value a, value b)", op);
    });
}

template <class Acc, class Keys, class Values, class OutKeys, class OutValues, class Op>
void do_reduce_by_key(on<vulkan>, Keys keys, size_on<vulkan> n, Values values, OutKeys out_keys,
                      OutValues out_values, std::size_t room, Op& op, std::size_t* count) {
    pass_over_folds<Acc>({.name = "reduce_by_key", .count = address_of(count), .room = room}, keys,
                         n, values, out_keys, out_values, op,
                         [](trace& call) { call.include(runs_glsl); });
}

template <class Acc, class Keys, class Values, class Out, class Init, class Op>
void do_scan_by_key(on<vulkan>, Keys keys, size_on<vulkan> n, Values values, Out out,
                    const Init& init, Op& op) {
    constexpr bool exclusive = !std::same_as<Init, no_init>;
    pass_over_folds<Acc>(
        {.name = "scan_by_key", .when_silent = fallback_for(values, n.bound(), out)}, keys, n,
        values, discard_iterator<>{}, out, op, [&](trace& call) {
            call.define("EXCLUSIVE", exclusive);
            call.include(scan_by_key_glsl);
            if constexpr (exclusive)
                call.function("value initial()", [&] { give<Acc>(argument(init)); });
        });
}

/// No run outgrows 32 bits here, whatever `Length` is.
template <class Length, class Keys, class OutKeys, class OutLengths>
void do_run_length_encode(on<vulkan>, Keys keys, size_on<vulkan> n, OutKeys out_keys,
                          OutLengths out_lengths, std::size_t room, std::size_t* count) {
    constexpr unsigned words = words_in<value_of<Keys>>;
    const vulkan_runtime& runtime = current_runtime();
    const tile_shape tile = staged_shape(runtime, n, runtime.tuning.length_words, words, words);
    pass_over_runs({.name = "run_length_encode",
                    .tile = tile,
                    .summary_words = 2,
                    .count = address_of(count),
                    .room = room},
                   words, keys, n, out_keys, [&](trace& call) {
                       call.include(lengths_glsl);
                       trace_writer<std::uint32_t>("void write_length(position i, uint[1] x)",
                                                   out_lengths);
                   });
}

} // namespace weft::detail::vulkan_impl
