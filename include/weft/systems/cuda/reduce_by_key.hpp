// reduce_by_key and run-length encoding on cuda.
//
// CUB reports the last key of a run, compares keys in the output's type, and counts in `int`. It
// gets the cases where none of that shows; the rest is a segmented scan on the tile chain.
#pragma once

#include <weft/core/iterator_traits.hpp>
#include <weft/core/iterators.hpp>
#include <weft/core/systems.hpp>
#include <weft/core/workspace.hpp>
#include <weft/lanes/functional.hpp>
#include <weft/systems/cuda/call.hpp>
#include <weft/systems/cuda/interop.hpp>
#include <weft/systems/cuda/tile_chain.hpp>

#include <cub/device/device_reduce.cuh>
#include <cub/device/device_run_length_encode.cuh>

#include <climits>
#include <concepts>
#include <cstddef>
#include <functional>

namespace weft::detail {

/// Half of what `int` holds, which leaves CUB room to round up to whole tiles.
inline constexpr std::size_t cub_run_limit = INT_MAX / 2 + 1;

/// Of a stretch of the input: how many runs start in it, and the fold since the last start.
template <class Acc>
struct run_summary {
    std::size_t started;
    Acc open;
};

template <class Acc, class Keys, class Values>
struct run_source {
    element_source<value_of<Keys>, Keys> keys;
    element_source<Acc, Values> values;

    __device__ run_summary<Acc> operator()(std::size_t i) const {
        return {i == 0 || !(keys(i - 1) == keys(i)), values(i)};
    }
};

template <class Acc, class Op>
struct run_fold {
    Op op;

    __device__ run_summary<Acc> operator()(const run_summary<Acc>& a, const run_summary<Acc>& b) {
        return {a.started + b.started, b.started > 0 ? b.open : combine(op, a.open, b.open)};
    }
};

/// The start of a run writes its own key, and the value of the run before.
template <class Acc, class Keys, class OutKeys, class OutValues>
struct run_sink {
    element_source<value_of<Keys>, Keys> keys;
    std::size_t n;
    OutKeys out_keys;
    OutValues out_values;
    std::size_t* runs;

    __device__ void operator()(std::size_t i, const run_summary<Acc>& before,
                               const run_summary<Acc>& through) const {
        const std::size_t run = through.started - 1;
        if (i == 0 || before.started != through.started) {
            put(out_keys, run, keys(i));
            if (i > 0) put(out_values, run - 1, before.open);
        }
        if (i + 1 == n) {
            put(out_values, run, through.open);
            *runs = through.started;
        }
    }
};

/// `cub_version(storage, bytes, count, runs)` is instantiated and called only where CUB fits.
template <class Acc, class Keys, class Values, class OutKeys, class OutValues, class Op, class Cub>
std::size_t reduce_runs(const cuda_call& call, Keys keys, std::size_t n, Values values,
                        OutKeys out_keys, OutValues out_values, Op op, workspace<cuda>& scratch,
                        Cub cub_version) {
    if (n == 0) return 0;
    const returned<std::size_t> runs;
    constexpr bool keys_keep_type =
        std::same_as<value_of<Keys>, value_of<OutKeys>> || is_discard<OutKeys>;
    if constexpr (std::integral<value_of<Keys>> && keys_keep_type && commutes<Op, Acc>) {
        if (n <= cub_run_limit) {
            call.run_cub(scratch, [&](void* storage, std::size_t& bytes) {
                return cub_version(storage, bytes, static_cast<int>(n), runs.address());
            });
            return runs.wait();
        }
    }
    chain_tiles<run_summary<Acc>>(
        call, n, run_source<Acc, Keys, Values>{{keys}, {values}}, run_fold<Acc, Op>{op},
        run_sink<Acc, Keys, OutKeys, OutValues>{{keys}, n, out_keys, out_values, runs.address()},
        scratch);
    return runs.wait();
}

template <class Acc, class Keys, class Values, class OutKeys, class OutValues, class Op>
std::size_t reduce_by_key(on<cuda>, Keys keys, std::size_t n, Values values, OutKeys out_keys,
                          OutValues out_values, Op& op, workspace<cuda>& scratch) {
    using key = value_of<Keys>;
    const cuda_call call("reduce_by_key");
    return reduce_runs<Acc>(call, keys, n, values, out_keys, out_values, op, scratch,
                            [&](void* storage, std::size_t& bytes, auto count, std::size_t* runs) {
                                return cub::DeviceReduce::ReduceByKey(
                                    storage, bytes, cub_input<key>(keys), cub_output<key>(out_keys),
                                    cub_input<Acc>(values), cub_output<Acc>(out_values), runs,
                                    cub_operator<Op>(), count, call.stream());
                            });
}

template <class Length, class Keys, class OutKeys, class OutLengths>
std::size_t run_length_encode(on<cuda>, Keys keys, std::size_t n, OutKeys out_keys,
                              OutLengths out_lengths, workspace<cuda>& scratch) {
    using key = value_of<Keys>;
    const cuda_call call("run_length_encode");
    const constant_iterator<Length> ones(1);
    return reduce_runs<Length>(
        call, keys, n, ones, out_keys, out_lengths, std::plus<>{}, scratch,
        [&](void* storage, std::size_t& bytes, auto count, std::size_t* runs) {
            return cub::DeviceRunLengthEncode::Encode(
                storage, bytes, cub_input<key>(keys), cub_output<key>(out_keys),
                cub_output<Length>(out_lengths), runs, count, call.stream());
        });
}

} // namespace weft::detail
