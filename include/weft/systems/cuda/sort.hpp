// Sorts on cuda: CUB's radix sort, on the digits that matter.
//
// CUB needs its size on the host, and would order NaNs by their bits. So where there is a count or
// may be a NaN, it sorts a copy in which those and the rows past the count have the last key.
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
#include <weft/systems/common/small_sort.hpp>
#include <weft/systems/common/waiting.hpp>
#include <weft/systems/cuda/call.hpp>
#include <weft/systems/cuda/compact.hpp>
#include <weft/systems/cuda/for_each.hpp>
#include <weft/systems/cuda/groups.hpp>
#include <weft/systems/cuda/reduce.hpp>
#include <weft/systems/cuda/tuning.hpp>

#include <cub/device/device_radix_sort.cuh>

#include <bit>
#include <climits>
#include <concepts>
#include <cstddef>
#include <functional>
#include <limits>
#include <type_traits>

namespace weft::detail::cuda_impl {

struct is_nan {
    template <class Key>
    WEFT_HD bool operator()(Key key) const {
        return weft::isnan(key);
    }
};

/// A key that CUB puts behind all numbers, or among the last of them.
template <class Key, class Order>
Key last_key(Order) {
    constexpr bool down = std::same_as<Order, descending_t>;
    if constexpr (std::integral<Key>)
        return down ? std::numeric_limits<Key>::min() : std::numeric_limits<Key>::max();
    else
        return std::bit_cast<Key>(~rank_of<Key>{0} >> (down ? 0 : 1));
}

template <class Key, class Value>
struct pad_row {
    rows<Key, Value> from, to;
    size_on<cuda> n;
    Key last;

    __device__ void operator()(std::size_t i) const {
        const bool is_row = i < weft::load(n);
        Key key = is_row ? from.keys[i] : last;
        if constexpr (!std::integral<Key>) key = weft::isnan(key) ? last : key;
        to.keys[i] = key;
        if constexpr (rows<Key, Value>::has_values)
            to.values[i] = is_row ? from.values[i] : Value{};
    }
};

/// The sort is stable, so the NaNs end the rows in their first order, and get their bits back.
template <class Key, class Value>
struct restore_row {
    rows<Key, Value> from, to;
    size_on<cuda> n;
    const Key* nans;
    const std::size_t* nan_count;

    __device__ void operator()(std::size_t i) const {
        to.put(i, from, i);
        if constexpr (!std::integral<Key>) {
            if (const std::size_t numbers = weft::load(n) - *nan_count; i >= numbers)
                to.keys[i] = nans[i - numbers];
        }
    }
};

/// With 64-bit offsets CUB gives small pairs a smaller tile, which costs 14%. For many keys alone
/// they gain as much, but its histogram then takes 5 microseconds longer.
template <class Key, class Value, class Run>
void with_cub_size(std::size_t n, const Run& run) {
    if constexpr (rows<Key, Value>::has_values && sizeof(Key) == 4 && sizeof(Value) < 8)
        n <= INT_MAX ? run(static_cast<int>(n)) : run(n);
    else if constexpr (!rows<Key, Value>::has_values && sizeof(Key) == 4)
        n < tuning::narrow_offset_rows ? run(static_cast<int>(n)) : run(n);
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

/// Only the last kernel changes `data`, so that holds every row if another cannot be loaded.
template <class Key, class Value, class Order>
void sort_padded(const cuda_call& call, rows<Key, Value> data, rows<Key, Value> spare,
                 size_on<cuda> n, int bits, Order order) {
    constexpr bool floating = !std::integral<Key>;
    const size_on<cuda> all = n.bound();
    const temporary<cuda, Key> keys(n.bound()), nans(floating ? n.bound() : 0);
    const temporary<cuda, Value> values(data.has_values ? n.bound() : 0);
    const temporary<cuda, std::size_t> nan_count(floating ? 1 : 0);
    const rows<Key, Value> padded{keys.data(), values.data()};
    const counting_iterator<std::size_t> positions(0);

    if constexpr (floating) {
        is_nan keep;
        do_copy_if(on<cuda>{}, data.keys, n, nans.data(), n.bound(), keep, nan_count.data(),
                   rejects<>{});
    }
    pad_row<Key, Value> pad{data, padded, n, last_key<Key>(order)};
    do_for_each(on<cuda>{}, positions, all, pad, {});
    restore_row<Key, Value> restore{cub_sort(call, padded, spare, n.bound(), {0, bits}, order),
                                    data, n, nans.data(), nan_count.data()};
    do_for_each(on<cuda>{}, positions, n, restore, {});
}

template <class Key>
bool may_have_nans(const Key* keys, size_on<cuda> n) {
    if constexpr (std::integral<Key>) {
        return false;
    } else {
        std::bit_or<> any;
        return !looks_at_keys(n, tuning::nan_search_rows) ||
               reduce_and_wait(on<cuda>{}, transform_iterator(keys, is_nan{}), n, 0u, any) != 0;
    }
}

template <class Key, class Value, class Order>
void do_sort(on<cuda> system, rows<Key, Value> data, rows<Key, Value> spare, size_on<cuda> n,
             int bits, Order order) {
    static_assert(lane_scalar<Key>,
                  "on cuda, sort keys are integers of at most 64 bits, float or double");
    const cuda_call call("sort");
    if (small_sort::try_sort(system, data, spare, n, bits, order, tuning::small_sort_rows)) return;
    if (!n.count().empty() || may_have_nans(data.keys, n))
        return sort_padded(call, data, spare, n, bits, order);
    bit_range open{0, bits};
    if constexpr (std::integral<Key>) open = bits_to_sort<std::size_t>(data.keys, n, bits);
    if (open.width() > 0)
        do_move_rows(system, cub_sort(call, data, spare, n.bound(), open, order), n, data);
}

template <class Key, class Value>
void do_sort_copy(on<cuda> system, rows<Key, Value> from, std::size_t n, rows<Key, Value> to) {
    const cuda_call call("sort");
    const bit_range open = bits_to_sort<std::size_t>(from.keys, size_on<cuda>(n), key_bits<Key>);
    if (open.width() == 0) return do_move_rows(system, from, size_on<cuda>(n), to);
    with_cub_size<Key, Value>(n, [&](auto count) {
        call.run_cub([&](void* storage, std::size_t& bytes) {
            return cub::DeviceRadixSort::SortPairs(storage, bytes, from.keys, to.keys, from.values,
                                                   to.values, count, open.low, open.high,
                                                   call.stream());
        });
    });
}

} // namespace weft::detail::cuda_impl
