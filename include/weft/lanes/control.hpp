// Branches and loops on conditions that differ from lane to lane.
//
// A plain variable that a body changes would change once for all lanes. stack_watch.hpp finds
// those.
#pragma once

#include <weft/core/config.hpp>
#include <weft/lanes/operations.hpp>
#include <weft/lanes/structs.hpp>
#include <weft/lanes/varying.hpp>

#include <concepts>
#include <cstddef>
#include <tuple>
#include <type_traits>
#include <utility>

namespace weft {
namespace detail {

struct no_body {
    WEFT_HD void operator()() const {}
};

template <class... Results>
WEFT_HD constexpr void require_no_result() {
    static_assert((std::is_void_v<Results> && ...),
                  "a return inside weft::if_ or weft::while_ leaves only its lambda, and the value "
                  "would be lost: assign it to a lane value and return that at the end, or write "
                  "weft::select");
}

} // namespace detail

/// `std::make_tuple`, which nvcc would take for a call from device code to the host.
WEFT_HOST_CALLS_ALLOWED
template <class... Parts>
WEFT_HD inline std::tuple<Parts...> tuple_of(Parts... parts) {
    return std::tuple<Parts...>(parts...);
}

/// `condition ? a : b` in each lane, with both sides evaluated.
template <class Condition, class A, class B>
WEFT_HD inline auto select(Condition condition, A a, B b) {
    using engine = detail::engine_of<Condition, A, B>;
    if constexpr (std::is_void_v<engine> && !detail::is_tuple<A>) {
        using result = std::common_type_t<A, B>;
        return condition ? static_cast<result>(a) : static_cast<result>(b);
    } else if constexpr (detail::operand<A>) {
        using result = std::common_type_t<detail::plain_t<A>, detail::plain_t<B>>;
        return varying<result, engine>(detail::computed{}, detail::op::select{},
                                       detail::as_lanes<bool, engine>(condition).storage(),
                                       detail::as_lanes<result, engine>(a).storage(),
                                       detail::as_lanes<result, engine>(b).storage());
    } else if constexpr (detail::is_tuple<A>) {
        return [&]<std::size_t... k>(std::index_sequence<k...>) {
            return weft::tuple_of(weft::select(condition, std::get<k>(a), std::get<k>(b))...);
        }(std::make_index_sequence<std::tuple_size_v<A>>{});
    } else if constexpr (std::same_as<A, B> && !detail::is_varying<Condition>) {
        return condition ? a : b;
    } else {
        using result = detail::plain_t<A>;
        static_assert(detail::lane_value<result> && std::same_as<result, detail::plain_t<B>>,
                      "weft::select chooses between numbers, tuples, or two structs of one type, "
                      "which is an aggregate template whose members are all lane values");
        return detail::from_numbers<detail::lane_on<result, engine>>([&](auto k) {
            return weft::select(condition, detail::number_at(k, a), detail::number_at(k, b));
        });
    }
}

/// Runs `then` in the lanes where `condition` holds, and `otherwise` in the rest.
WEFT_HOST_CALLS_ALLOWED
template <class Condition, class Then, class Otherwise>
WEFT_HD inline void if_(Condition condition, Then&& then, Otherwise&& otherwise) {
    detail::require_no_result<decltype(then()), decltype(otherwise())>();
    if constexpr (detail::is_varying<Condition>)
        detail::execute<detail::engine_of<Condition>>(
            detail::op::branch{},
            detail::as_lanes<bool, detail::engine_of<Condition>>(condition).storage(), then,
            otherwise);
    else if (condition)
        then();
    else
        otherwise();
}

template <class Condition, class Then>
WEFT_HD inline void if_(Condition condition, Then&& then) {
    weft::if_(condition, then, detail::no_body{});
}

/// Repeats `body` in each lane for as long as `condition()` holds there.
WEFT_HOST_CALLS_ALLOWED
template <class Condition, class Body>
WEFT_HD inline void while_(Condition&& condition, Body&& body) {
    detail::require_no_result<decltype(body())>();
    using engine = detail::engine_of<decltype(condition())>;
    if constexpr (std::is_void_v<engine>) {
        while (condition())
            body();
    } else {
        detail::execute<engine>(detail::op::loop{}, condition, body);
    }
}

} // namespace weft
