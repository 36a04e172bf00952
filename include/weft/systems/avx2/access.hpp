// Which functors get packs, and how they are called on them.
#pragma once

#include <weft/core/iterator_traits.hpp>
#include <weft/core/iterators.hpp>
#include <weft/lanes/functional.hpp>
#include <weft/lanes/structs.hpp>
#include <weft/lanes/varying.hpp>
#include <weft/systems/avx2/engine.hpp>
#include <weft/systems/avx2/memory.hpp>
#include <weft/systems/avx2/overloads.hpp>
#include <weft/systems/avx2/pack.hpp>
#include <weft/systems/avx2/struct_pack.hpp>
#include <weft/systems/host/schedule.hpp>

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <tuple>
#include <type_traits>
#include <utility>

namespace weft::detail::avx2_impl {

/// A functor of the user's that has promised to work on lanes.
template <class F>
concept declared_lanewise = requires { typename std::remove_cvref_t<F>::is_lanewise; };

/// Whether `F` may get `T`s in packs. A standard function would hand a struct to an operator of the
/// user's, which has made no such promise.
template <class F, class... T>
concept allows_packs = (declared_lanewise<F> && (lane_value<T> && ...)) ||
                       (lanewise_function<std::remove_cvref_t<F>> && (has_only_numbers<T> && ...));

/// Whether `F` does get `T`s in packs. `Passed` has the arguments of a call in either form.
template <class F, class Passed, class... T>
concept gets_packs =
    allows_packs<F, T...> &&
    ((lane_scalar<T> && ...) || prefers_packs<F, typename Passed::plain, typename Passed::packs>);

template <class... T>
struct passed_values {
    using plain = void(T&...);
    using packs = void(in_packs<T>&...);
};

template <class F, class... T>
concept takes_packs = gets_packs<F, passed_values<T...>, T...>;

template <class F, class In>
concept runs_on_packs = takes_packs<F, value_of<In>>;

template <class F, class In>
using result_of = plain_t<std::invoke_result_t<F&, const value_of<In>&>>;

template <class F, class In>
concept maps_packs = runs_on_packs<F, In> && lane_value<result_of<F, In>>;

/// Whether a `From` converts to a `To` number by number, and not by code of the user's.
template <class From, class To>
inline constexpr bool converts_by_number =
    std::same_as<From, To> || (lane_scalar<From> && lane_scalar<To>);
template <class... From, class... To>
    requires(sizeof...(From) == sizeof...(To))
inline constexpr bool converts_by_number<std::tuple<From...>, std::tuple<To...>> =
    (converts_by_number<From, To> && ...);

/// Whether `Op` can accumulate the elements of `In` in packs of `Acc`.
template <class Op, class In, class Acc>
concept accumulates_packs =
    converts_by_number<value_of<In>, Acc> && takes_packs<Op, Acc, Acc> &&
    converts_by_number<plain_t<std::invoke_result_t<Op&, const Acc&, const Acc&>>, Acc>;

/// The elements that fill whole packs. The scalar kernels take the rest, so no lane is padding.
inline std::size_t whole_packs(std::size_t n) {
    return n - n % pack_width;
}

/// Calls `body(i)` for the first element of each pack, four packs to a round, and prefetches.
template <class Body>
WEFT_AVX2_KERNEL void for_each_pack(std::size_t n, const lookahead& ahead, Body body) {
    static_assert(lookahead::round == 4 * pack_width);
    std::size_t i = 0;
    for (; i + lookahead::round <= n; i += lookahead::round) {
        ahead.fetch(i);
        body(i);
        body(i + pack_width);
        body(i + 2 * pack_width);
        body(i + 3 * pack_width);
    }
    for (; i < n; i += pack_width)
        body(i);
}

/// What a functor returned, be it lanes or plain, as lanes of `T`.
template <class T, class Result>
WEFT_AVX2 in_packs<T> lanes_as(const Result& result) {
    if constexpr (compound<T>)
        return convert_numbers<in_packs<T>>(result);
    else
        return packed<T>(result);
}

/// The same as a pack.
template <class T, class Result>
WEFT_AVX2 pack<T> pack_of(const Result& result) {
    if constexpr (compound<T>)
        return {lanes_as<T>(result)};
    else
        return recast<T>(packed<T>(result).storage());
}

/// Calls `f` with all lanes active. Stating that at each call lets the compiler drop the masks.
template <class F, class... Lanes>
WEFT_AVX2_KERNEL auto call_packed(F& f, Lanes&&... lanes) {
    if constexpr (!standard_function<std::remove_const_t<F>>) activate(splat(true));
    return call_on_lanes(f, std::forward<Lanes>(lanes)...);
}

/// `op(a, b)` in the lanes of `mask`, and `b` in the others.
template <class T, class Op>
WEFT_AVX2 pack<T> combine_where(const pack<bool>& mask, Op& op, const pack<T>& a,
                                const pack<T>& b) {
    if constexpr (!standard_function<Op>) activate(mask);
    return blend(mask, pack_of<T>(call_on_lanes(op, lanes_of(a), lanes_of(b))), b);
}

template <class T, class Op>
WEFT_AVX2 pack<T> combine_packs(Op& op, const pack<T>& a, const pack<T>& b) {
    return pack_of<T>(call_packed(op, lanes_of(a), lanes_of(b)));
}

} // namespace weft::detail::avx2_impl
