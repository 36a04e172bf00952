// reduce_by_key on vulkan, and run-length encoding as its special case.
#pragma once

#include <weft/core/iterator_traits.hpp>
#include <weft/core/iterators.hpp>
#include <weft/core/systems.hpp>
#include <weft/core/workspace.hpp>
#include <weft/lanes/key_rank.hpp>
#include <weft/lanes/operators.hpp>
#include <weft/systems/vulkan/access.hpp>
#include <weft/systems/vulkan/driver.hpp>
#include <weft/systems/vulkan/result.hpp>
#include <weft/systems/vulkan/tile_chain.hpp>

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <tuple>

namespace weft::detail {

inline constexpr const char* runs_glsl =
#include <weft/systems/vulkan/glsl/runs.glsl>
    ;

/// `a == b`. Floating keys are compared by rank, because a device may take subnormals for zero.
template <class Lanes>
traced<bool> keys_are_equal(const Lanes& a, const Lanes& b) {
    using key = plain_t<Lanes>;
    static_assert(!is_record<Lanes>, "on vulkan, keys are numbers or tuples of numbers");
    if constexpr (is_tuple<key>) {
        return std::apply(
            [](const auto&... equal) { return (equal && ...); },
            map_parts<key>([&](auto k) { return keys_are_equal(std::get<k>(a), std::get<k>(b)); }));
    } else if constexpr (std::integral<key>) {
        return a == b;
    } else {
        const key_rank<key> rank(key_bits<key>, ascending);
        const auto first = rank(a);
        return first == rank(b) && ~first != 0u;
    }
}

template <class Acc, class Keys, class Values, class OutKeys, class OutValues, class Op>
std::size_t reduce_runs_on(const char* name, const Keys& keys, std::size_t n, const Values& values,
                           const OutKeys& out_keys, const OutValues& out_values, Op& op,
                           workspace<vulkan>& scratch) {
    using key = value_of<Keys>;
    constexpr unsigned words = words_in<Acc>;
    vulkan_runtime& runtime = current_runtime();
    if (n == 0) return 0;
    const host_result<std::uint32_t> runs(runtime);
    const chain job{
        .name = name,
        .tile = staged_shape(runtime, runtime.tuning.run_words, words_in<key> + words, words),
        .summary_words = 1 + words,
        .count = runs.address()};
    chain_tiles(runtime, job, n, scratch, [&](trace& call) {
        call.define("KEY_WORDS", words_in<key>);
        call.define("VALUE_WORDS", words);
        call.include(staging_glsl);
        call.include(runs_glsl);
        trace_reader<key>("key read_key(position i)", keys);
        trace_reader<Acc>("value read_value(position i)", values);
        trace_writer<key>("void write_key(position i, key x)", out_keys);
        trace_writer<Acc>("void write_value(position i, value x)", out_values);
        trace_operator<Acc>("value combine(value a, value b)", op);
        call.function("bool same(key a, key b)", [&] {
            const auto a = unpack<key>("a[{n}]"), b = unpack<key>("b[{n}]");
            give_plain<bool>(keys_are_equal(a, b));
        });
    });
    return runs.wait();
}

template <class Acc, class Keys, class Values, class OutKeys, class OutValues, class Op>
std::size_t reduce_by_key(on<vulkan>, Keys keys, std::size_t n, Values values, OutKeys out_keys,
                          OutValues out_values, Op& op, workspace<vulkan>& scratch) {
    return reduce_runs_on<Acc>("reduce_by_key", keys, n, values, out_keys, out_values, op, scratch);
}

/// No run outgrows 32 bits here, whatever `Length` is.
template <class Length, class Keys, class OutKeys, class OutLengths>
std::size_t run_length_encode(on<vulkan>, Keys keys, std::size_t n, OutKeys out_keys,
                              OutLengths out_lengths, workspace<vulkan>& scratch) {
    std::plus<> add;
    return reduce_runs_on<std::uint32_t>("run_length_encode", keys, n,
                                         constant_iterator<std::uint32_t>(1), out_keys, out_lengths,
                                         add, scratch);
}

} // namespace weft::detail
