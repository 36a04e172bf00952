// The radix passes of cuda are CUB's. It needs its size on the host. So where there is a count, it
// sorts a copy in which the rows past the count have the last key.
#pragma once

#include <weft/core/arguments.hpp>
#include <weft/core/iterators.hpp>
#include <weft/core/size.hpp>
#include <weft/core/systems.hpp>
#include <weft/core/temporary.hpp>
#include <weft/lanes/size.hpp>
#include <weft/systems/common/gpu_sort.hpp>
#include <weft/systems/common/key_rank.hpp>
#include <weft/systems/common/rows.hpp>
#include <weft/systems/cuda/call.hpp>
#include <weft/systems/cuda/for_each.hpp>
#include <weft/systems/cuda/reduce.hpp>
#include <weft/systems/cuda/sort_shape.hpp>

#include <cub/device/device_radix_sort.cuh>

#include <climits>
#include <concepts>
#include <cstddef>
#include <limits>

namespace weft::detail::cuda_impl {

template <class Key, class Value>
struct pad_row {
    rows<Key, Value> from, to;
    size_on<cuda> n;
    Key last;

    __device__ void operator()(std::size_t i) const {
        const bool is_row = i < weft::load(n);
        to.keys[i] = is_row ? from.keys[i] : last;
        if constexpr (rows<Key, Value>::has_values)
            to.values[i] = is_row ? from.values[i] : Value{};
    }
};

/// With 64-bit offsets CUB gives small pairs a smaller tile, which costs 14%. Keys alone gain as
/// much.
template <class Key, class Value, class Run>
void with_cub_size(std::size_t n, const Run& run) {
    if constexpr (rows<Key, Value>::has_values && sizeof(Key) == 4 && sizeof(Value) < 8)
        n <= INT_MAX ? run(static_cast<int>(n)) : run(n);
    else
        run(n);
}

/// Sorts `data` by `bits`, and returns whichever of `data` and `spare` holds the result.
template <class Key, class Value, class Order>
rows<Key, Value> cub_sort(const cuda_call& call, rows<Key, Value> data, rows<Key, Value> spare,
                          std::size_t n, bit_range bits, Order) {
    using cub::DeviceRadixSort;
    constexpr bool down = std::same_as<Order, descending_t>, pairs = rows<Key, Value>::has_values;
    cub::DoubleBuffer<Key> keys(data.keys, spare.keys);
    cub::DoubleBuffer<Value> values(data.values, spare.values);
    const auto run = [&](auto count) {
        call.run_cub([&](void* storage, std::size_t& bytes) {
            if constexpr (pairs && down)
                return DeviceRadixSort::SortPairsDescending(storage, bytes, keys, values, count,
                                                            bits.low, bits.high, call.stream());
            else if constexpr (pairs)
                return DeviceRadixSort::SortPairs(storage, bytes, keys, values, count, bits.low,
                                                  bits.high, call.stream());
            else if constexpr (down)
                return DeviceRadixSort::SortKeysDescending(storage, bytes, keys, count, bits.low,
                                                           bits.high, call.stream());
            else
                return DeviceRadixSort::SortKeys(storage, bytes, keys, count, bits.low, bits.high,
                                                 call.stream());
        });
    };
    with_cub_size<Key, Value>(n, run);
    return {keys.Current(), values.Current()};
}

template <class Key, class Value, class Order>
void do_sort_in_passes(on<cuda> system, rows<Key, Value> data, rows<Key, Value> spare,
                       size_on<cuda> n, bit_range open, int, Order order) {
    const cuda_call call("sort");
    if (n.count().empty())
        return do_move_rows(system, cub_sort(call, data, spare, n.bound(), open, order), n, data);

    using limits = std::numeric_limits<Key>;
    const temporary<cuda, Key> keys(n.bound());
    const temporary<cuda, Value> values(data.has_values ? n.bound() : 0);
    const rows<Key, Value> padded{keys.data(), values.data()};
    pad_row<Key, Value> pad{data, padded, n,
                            std::same_as<Order, descending_t> ? limits::min() : limits::max()};
    do_for_each(system, counting_iterator<std::size_t>(0), size_on<cuda>(n.bound()), pad, {});
    do_move_rows(system, cub_sort(call, padded, spare, n.bound(), open, order), n, data);
}

template <class Key, class Value>
void do_copy_in_passes(on<cuda>, rows<Key, Value> from, std::size_t n, rows<Key, Value> to,
                       bit_range open) {
    const cuda_call call("sort");
    with_cub_size<Key, Value>(n, [&](auto count) {
        call.run_cub([&](void* storage, std::size_t& bytes) {
            return cub::DeviceRadixSort::SortPairs(storage, bytes, from.keys, to.keys, from.values,
                                                   to.values, count, open.low, open.high,
                                                   call.stream());
        });
    });
}

} // namespace weft::detail::cuda_impl
