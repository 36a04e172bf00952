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

/// A galloping search first steps past 4 keys, which most runs of equal keys do not have, and then
/// 8 times as far with each probe. It takes a third more probes than one that knows the distance.
inline constexpr unsigned first_gallop = 4, gallop_growth = 8;

/// As `partition_point`, in a time that depends on the distance of the result from `low`.
template <class U, class Test>
WEFT_HD inline U partition_near_low(U low, const U& high, const Test& passes) {
    U step = +first_gallop;
    weft::while_([&] { return high - low >= step && passes(U(low + step - 1u)); },
                 [&] {
                     low += step;
                     step *= +gallop_growth;
                 });
    return weft::partition_point<U>(low, weft::min(high, low + step - 1u), passes);
}

/// The same, from `high`.
template <class U, class Test>
WEFT_HD inline U partition_near_high(const U& low, U high, const Test& passes) {
    U step = +first_gallop;
    weft::while_([&] { return high - low >= step && !passes(U(high - step)); },
                 [&] {
                     high -= step;
                     step *= +gallop_growth;
                 });
    return weft::partition_point<U>(high - weft::min(high - low, step - 1u), high, passes);
}

/// Whether a key lies before the lower bound of a needle, or before its upper bound.
template <bool Upper, class Less>
struct before_bound {
    using order = Less;
    mutable Less less;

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
    auto order = order_for<plain_t<key>, plain_t<Needle>>(less);
    const before_bound<Upper, decltype(order)> before{order};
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
