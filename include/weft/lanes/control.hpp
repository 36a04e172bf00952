// Branches and loops on conditions that differ from lane to lane.
//
// A variable that changes inside `if_` or `while_` must be a lane value. A scalar would change once
// for all lanes, whichever of them are active.
#pragma once

#include <weft/core/config.hpp>
#include <weft/lanes/operations.hpp>
#include <weft/lanes/varying.hpp>

#include <cstddef>
#include <tuple>
#include <type_traits>
#include <utility>

namespace weft {

/// `std::make_tuple`, which nvcc would take for a call from device code to the host.
WEFT_HOST_CALLS_ALLOWED
template <class... Parts>
WEFT_HD inline std::tuple<Parts...> tuple_of(const Parts&... parts) {
    return std::tuple<Parts...>(parts...);
}

/// `condition ? a : b` in each lane, with both sides evaluated.
template <class Condition, class A, class B>
WEFT_HD inline auto select(const Condition& condition, const A& a, const B& b) {
    using engine = detail::engine_of<Condition, A, B>;
    if constexpr (std::is_void_v<engine> && !detail::is_tuple<A>) {
        using result = std::common_type_t<A, B>;
        return condition ? static_cast<result>(a) : static_cast<result>(b);
    } else if constexpr (detail::operand<A>) {
        using result = varying<std::common_type_t<detail::plain_t<A>, detail::plain_t<B>>, engine>;
        return result(detail::computed{}, detail::op::select{},
                      varying<bool, engine>(condition).storage(), result(a).storage(),
                      result(b).storage());
    } else {
        return [&]<std::size_t... k>(std::index_sequence<k...>) {
            return weft::tuple_of(weft::select(condition, std::get<k>(a), std::get<k>(b))...);
        }(std::make_index_sequence<std::tuple_size_v<A>>{});
    }
}

/// Runs `then` in the lanes where `condition` holds, and `otherwise` in the rest.
WEFT_HOST_CALLS_ALLOWED
template <class Condition, class Then, class Otherwise>
WEFT_HD inline void if_(const Condition& condition, Then&& then, Otherwise&& otherwise) {
    if constexpr (detail::is_varying<Condition>)
        detail::execute<detail::engine_of<Condition>>(
            detail::op::branch{}, cast<bool>(condition).storage(), then, otherwise);
    else if (condition)
        then();
    else
        otherwise();
}

template <class Condition, class Then>
WEFT_HD inline void if_(const Condition& condition, Then&& then) {
    weft::if_(condition, then, [] {});
}

/// Repeats `body` in each lane for as long as `condition()` holds there.
WEFT_HOST_CALLS_ALLOWED
template <class Condition, class Body>
WEFT_HD inline void while_(Condition&& condition, Body&& body) {
    using engine = detail::engine_of<decltype(condition())>;
    if constexpr (std::is_void_v<engine>) {
        while (condition())
            body();
    } else {
        detail::execute<engine>(detail::op::loop{}, condition, body);
    }
}

} // namespace weft
