// Binary searches that a functor can call. Each is the work of one thread.
#pragma once

#include <weft/algorithms/detail/key_order.hpp>
#include <weft/lanes.hpp>

#include <functional>
#include <type_traits>

namespace weft {

/// The first index from `low` up to `high` for which `passes(index)` is false, or `high`. It must
/// be true up to some index and false from there on. `U` is a lane value of an integer.
template <class U, class Test>
WEFT_HD inline U partition_point(U low, const std::type_identity_t<U>& high, const Test& passes) {
    // The lengths do not depend on the data, so lanes with one range leave the loop together.
    U length = weft::max(low, high) - low;
    weft::while_([&] { return length != U(0); },
                 [&] {
                     const U half = length >> 1;
                     low = weft::select(passes(U(low + half)), U(low + (length - half)), low);
                     length = half;
                 });
    return low;
}

namespace detail {

/// Most runs of equal keys are shorter than this. One more probe spares those the whole search.
inline constexpr unsigned short_run = 4;

/// As `partition_point`, where the result is often close to `low`.
template <class U, class Test>
WEFT_HD inline U partition_near_low(const U& low, const U& high, const Test& passes) {
    const U probe = low + (short_run - 1);
    return weft::partition_point(low, weft::select(probe < high && !passes(probe), probe, high),
                                 passes);
}

/// The same, close to `high`.
template <class U, class Test>
WEFT_HD inline U partition_near_high(const U& low, const U& high, const Test& passes) {
    const U probe = high - short_run;
    return weft::partition_point<U>(
        weft::select(high - low >= short_run && passes(probe), probe + 1u, low), high, passes);
}

/// Whether a key lies before the lower bound of a needle, or before its upper bound.
template <bool Upper, class Less>
struct before_bound {
    using order = Less;
    Less less;

    template <class Key, class Needle>
    WEFT_HD auto operator()(const Key& key, const Needle& needle) const {
        if constexpr (Upper)
            return !call_on_lanes(less, needle, key);
        else
            return call_on_lanes(less, key, needle);
    }
};

template <bool Upper, class Needle, class Sorted, class Low, class High, class Less>
WEFT_HD inline auto bound_of(const Needle& needle, const Sorted& sorted, const Low& low,
                             const High& high, const Less& less) {
    using key = decltype(weft::load(sorted, low));
    using order = decltype(order_for<plain_t<key>>(less));
    const before_bound<Upper, order> before{order_for<plain_t<key>>(less)};
    using index =
        lane_on<std::common_type_t<plain_t<Low>, plain_t<High>>, engine_of<key, Needle, Low, High>>;
    return weft::partition_point(index(low), index(high), [&](const index& i) {
        return before(weft::load(sorted, i), needle);
    });
}

} // namespace detail

/// The first index from `low` up to `high` whose element is not less than `needle`, or `high`.
/// `sorted` is a pointer, an iterator or a shared array.
template <class Needle, class Sorted, detail::index_operand Low, detail::index_operand High,
          class Less = std::less<>>
WEFT_HD inline auto lower_bound_of(const Needle& needle, const Sorted& sorted, const Low& low,
                                   const High& high, Less less = {}) {
    return detail::bound_of<false>(needle, sorted, low, high, less);
}

/// The same for the first element that is greater.
template <class Needle, class Sorted, detail::index_operand Low, detail::index_operand High,
          class Less = std::less<>>
WEFT_HD inline auto upper_bound_of(const Needle& needle, const Sorted& sorted, const Low& low,
                                   const High& high, Less less = {}) {
    return detail::bound_of<true>(needle, sorted, low, high, less);
}

} // namespace weft
