// Functors that find things in columns.
#pragma once

#include <weft/lanes.hpp>
#include <weft/linkage/base.hpp>

namespace weft::linkage::detail {

template <class System>
struct starts_run {
    using is_lanewise = void;
    input<System, u64> keys;

    template <class U>
    WEFT_HD U operator()(const U& i) const {
        return load(keys, i) != load(keys, weft::max(i, 1u) - 1u);
    }
};

template <class System>
struct look_up {
    using is_lanewise = void;
    input<System> table;

    template <class U>
    WEFT_HD U operator()(const U& i) const {
        return load(table, i);
    }
};

/// How many elements of an ascending sequence are less than `x`, if it is from `low` to `high`.
template <class System, class T, class X>
WEFT_HD inline lane<u32, X> count_below(input<System, T> sorted, const X& x, lane<u32, X> low,
                                        lane<u32, X> high) {
    while_([&] { return low < high; },
           [&] {
               const auto middle = low + ((high - low) >> 1);
               const auto is_below = load(sorted, middle) < x;
               low = select(is_below, middle + 1u, low);
               high = select(is_below, high, middle);
           });
    return low;
}

template <class System, class T, class X>
WEFT_HD inline lane<u32, X> count_below(input<System, T> sorted, const X& x) {
    return count_below(sorted, x, 0u, static_cast<u32>(sorted.size()));
}

template <class System>
struct place_among {
    using is_lanewise = void;
    input<System> sorted;

    template <class U>
    WEFT_HD U operator()(const U& x) const {
        return count_below(sorted, x);
    }
};

} // namespace weft::linkage::detail
