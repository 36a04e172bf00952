// Structs and tuples of lane values.
//
// An aggregate template is `interval<float>` in memory and `interval<U>` in a functor: its lanes
// are the same template on the lanes of its arguments. The systems see either as a flat list of
// numbers, in the order of their declarations.
#pragma once

#include <weft/core/config.hpp>
#include <weft/core/iterators.hpp>
#include <weft/lanes/members.hpp>
#include <weft/lanes/varying.hpp>

#include <array>
#include <concepts>
#include <cstddef>
#include <tuple>
#include <type_traits>
#include <utility>

namespace weft {
namespace detail {

/// Takes an instance of a template apart. `with<Map>` has `Map::of<A>` for each type argument `A`.
template <class T>
struct instance {};

template <template <class...> class Template, class... A>
struct instance<Template<A...>> {
    using engine = engine_of<A...>;
    template <class Map>
    using with = Template<typename Map::template of<A>...>;
};

template <template <class, auto, auto...> class Template, class A, auto N, auto... More>
struct instance<Template<A, N, More...>> {
    using engine = engine_of<A>;
    template <class Map>
    using with = Template<typename Map::template of<A>, N, More...>;
};

template <template <auto, class> class Template, auto N, class A>
struct instance<Template<N, A>> {
    using engine = engine_of<A>;
    template <class Map>
    using with = Template<N, typename Map::template of<A>>;
};

template <class T>
concept is_instance = requires { typename instance<T>::engine; };

template <class T, class Map>
using mapped = typename instance<T>::template with<Map>;

/// It does not hold where the template's constraints refuse the new arguments.
template <class T, class Map>
concept maps_with = requires { static_cast<mapped<T, Map>*>(nullptr); };

template <class T>
concept built_on_lanes = !is_varying<T> && !std::is_void_v<typename instance<T>::engine>;

struct to_plain_arguments {
    template <class A>
    using of = typename plain<A>::type;
};

/// An argument that is neither a number nor a template, such as a tag, stays as it is.
template <class Engine>
struct to_lane_arguments {
    template <class A>
    using of = typename std::conditional_t<lane_scalar<A> || is_instance<A>, lanes_for<A, Engine>,
                                           std::type_identity<A>>::type;
};

template <built_on_lanes T>
struct engine<T> {
    using type = typename instance<T>::engine;
};

template <built_on_lanes T>
struct plain<T> {
    using type = mapped<T, to_plain_arguments>;
};

template <class T, class Engine>
    requires(!std::is_void_v<Engine>) && maps_with<T, to_lane_arguments<Engine>>
struct lanes_for<T, Engine> {
    using type = mapped<T, to_lane_arguments<Engine>>;
};

// Which types can be lanes.

/// Lanes live in registers. A struct with more numbers than this is better moved as it is.
inline constexpr std::size_t max_numbers = 64;

template <class T>
inline constexpr bool is_std_array = false;
template <class T, std::size_t N>
inline constexpr bool is_std_array<std::array<T, N>> = true;

/// Lanes that only ever lend their type.
struct trial_lanes {
    static constexpr engine_traits traits{};
    struct outer_lanes {};
    template <class T>
    struct storage {};
};

template <class T>
constexpr std::size_t count_numbers();

/// The numbers in a `T`, which may be lanes or an array. It is 0 if `T` cannot be lanes.
template <class T>
inline constexpr std::size_t number_count = count_numbers<plain_t<T>>();

/// A member of `Whole` that can be lanes. That rules out a base, a union and a packed member.
template <class Whole>
struct is_lane_member {
    template <class T>
    static constexpr bool holds() {
        if constexpr (std::is_base_of_v<T, Whole> || alignof(T) > alignof(Whole))
            return false;
        else
            return number_count<T> > 0;
    }
};

struct is_on_lanes {
    template <class T>
    static constexpr bool holds() {
        return !std::is_void_v<engine_of<T>>;
    }
};

template <class T, class Test>
concept has_only = takes_values<T, false, Test>(
    std::make_index_sequence<count_values<plain_t<T>, false, max_numbers>()>{});

/// Each test guards the next. The template is instantiated on lanes only if all else holds.
template <class T>
concept aggregate_template =
    maps_with<T, to_lane_arguments<trial_lanes>> && std::is_aggregate_v<T> &&
    std::is_trivially_copyable_v<T> && std::is_copy_assignable_v<T> &&
    (is_std_array<T> || !requires { std::tuple_size<T>::value; }) &&
    (count_values<T, false, max_numbers>() <= max_numbers) && (member_count<T> > 0) &&
    (member_count<T> <= max_members) && has_only<T, is_lane_member<T>> &&
    has_only<lane_on<T, trial_lanes>, is_on_lanes>;

struct sum_of_counts {
    template <class... Members>
    WEFT_HD constexpr auto operator()(Members&...) const {
        return std::integral_constant<std::size_t, (number_count<Members> + ...)>{};
    }
};

template <class... Parts>
constexpr std::size_t count_in_tuple(std::tuple<Parts...>*) {
    return ((number_count<Parts> > 0) && ...) ? (number_count<Parts> + ... + 0) : 0;
}

template <class T>
constexpr std::size_t count_numbers() {
    if constexpr (lane_scalar<T>) {
        return 1;
    } else if constexpr (std::is_array_v<T>) {
        return std::extent_v<T> * number_count<std::remove_extent_t<T>>;
    } else if constexpr (is_tuple<T>) {
        return count_in_tuple(static_cast<T*>(nullptr));
    } else if constexpr (!aggregate_template<T>) {
        return 0;
    } else if constexpr (is_std_array<T>) {
        constexpr std::size_t count = std::tuple_size_v<T> * number_count<typename T::value_type>;
        return count <= max_numbers ? count : 0;
    } else {
        using count = decltype(with_members<member_count<T>>(std::declval<T&>(), sum_of_counts{}));
        return count::value <= max_numbers ? count::value : 0;
    }
}

/// A plain type that can be lanes: a number, or a tuple or an aggregate template of such.
template <class T>
concept lane_value =
    lane_scalar<T> || (std::is_class_v<T> && std::is_void_v<engine_of<T>> && number_count<T> > 0);

template <class T>
concept lane_struct = !lane_scalar<T> && !is_tuple<T> && lane_value<T>;

/// A number or a tuple of such, which no code of the user's gives a meaning.
template <class T>
inline constexpr bool has_only_numbers = lane_scalar<T>;
template <class... Parts>
inline constexpr bool has_only_numbers<std::tuple<Parts...>> = (has_only_numbers<Parts> && ...);

// Their numbers.

template <std::size_t k>
using place = std::integral_constant<std::size_t, k>;

template <std::size_t k, class T>
WEFT_HD constexpr auto& number_at(place<k>, T& x);

template <std::size_t k>
struct number_among {
    template <class First, class... Rest>
    WEFT_HD constexpr auto& operator()(First& first, Rest&... rest) const {
        if constexpr (k < number_count<First>)
            return number_at(place<k>{}, first);
        else
            return number_among<k - number_count<First>>{}(rest...);
    }
};

/// Number `k` of a value that is plain or lanes.
template <std::size_t k, class T>
WEFT_HD constexpr auto& number_at(place<k>, T& x) {
    using type = plain_t<T>;
    if constexpr (lane_scalar<type>) {
        return x;
    } else if constexpr (std::is_array_v<type> || is_std_array<type>) {
        constexpr std::size_t each = number_count<decltype(x[0])>;
        return number_at(place<k % each>{}, x[k / each]);
    } else if constexpr (is_tuple<type>) {
        return std::apply(number_among<k>{}, x);
    } else {
        return with_members<member_count<type>>(x, number_among<k>{});
    }
}

template <std::size_t k, class T>
using number_type = std::remove_cvref_t<decltype(number_at(place<k>{}, std::declval<T&>()))>;

/// The bytes from the start of a plain `T` to its number `k`.
template <class T, std::size_t k>
WEFT_HD inline std::size_t offset_of_number(place<k> at) {
    const T sample{};
    return static_cast<std::size_t>(reinterpret_cast<const char*>(&number_at(at, sample)) -
                                    reinterpret_cast<const char*>(&sample));
}

WEFT_HOST_CALLS_ALLOWED
template <class F, std::size_t... k>
WEFT_HD inline void visit_places(F& f, std::index_sequence<k...>) {
    (f(place<k>{}), ...);
}

/// Calls `f(place<k>{})` for each number `k` of a `T`, in order.
template <class T, class F>
WEFT_HD inline void for_each_place(F f) {
    visit_places(f, std::make_index_sequence<number_count<T>>{});
}

WEFT_HOST_CALLS_ALLOWED
template <std::size_t k, class F, class... Values>
WEFT_HD inline void visit_number(place<k> at, F& f, Values&... values) {
    f(number_at(at, values)...);
}

/// Calls `f` with the first number of `a` and of each `b`, by reference, then with the second, and
/// so on. Each value is plain or lanes.
template <class F, class A, class... B>
WEFT_HD inline void for_each_number(F f, A&& a, B&&... b) {
    static_assert(number_count<A> > 0 && ((number_count<A> == number_count<B>) && ...));
    for_each_place<A>([&](auto k) { visit_number(k, f, a, b...); });
}

template <class T, std::size_t First = 0, class F>
WEFT_HD inline T from_numbers(F&& f);

template <class Tuple, std::size_t... k>
WEFT_HD constexpr std::size_t numbers_in_parts(std::index_sequence<k...>) {
    return (number_count<std::tuple_element_t<k, Tuple>> + ... + 0);
}

WEFT_HOST_CALLS_ALLOWED
template <class T, std::size_t First, class F, std::size_t... k>
WEFT_HD inline T tuple_from_numbers(F& f, std::index_sequence<k...>) {
    return T{from_numbers<std::tuple_element_t<k, T>,
                          First + numbers_in_parts<T>(std::make_index_sequence<k>{})>(f)...};
}

// One flat list initialises nested structs and arrays too.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wmissing-braces"
WEFT_HOST_CALLS_ALLOWED
template <class T, std::size_t First, class F, std::size_t... k>
WEFT_HD inline T struct_from_numbers(F& f, std::index_sequence<k...>) {
    return T{static_cast<number_type<k, T>>(f(place<First + k>{}))...};
}
#pragma GCC diagnostic pop

/// The `T`, plain or lanes, whose number `k` is `f(place<k>{})`. The calls are in order. Nothing is
/// assigned, so it does not matter which lanes are active.
WEFT_HOST_CALLS_ALLOWED
template <class T, std::size_t First, class F>
WEFT_HD inline T from_numbers(F&& f) {
    if constexpr (lane_scalar<plain_t<T>>)
        return static_cast<T>(f(place<First>{}));
    else if constexpr (is_tuple<T>)
        return tuple_from_numbers<T, First>(f, std::make_index_sequence<std::tuple_size_v<T>>{});
    else
        return struct_from_numbers<T, First>(f, std::make_index_sequence<number_count<T>>{});
}

template <class From>
struct numbers_of {
    const From& from;

    template <std::size_t k>
    WEFT_HD const auto& operator()(place<k> at) const {
        return number_at(at, from);
    }
};

/// `x` as a `To`, number by number. Either may be lanes.
template <class To, class From>
WEFT_HD inline To convert_numbers(const From& x) {
    static_assert(number_count<To> == number_count<From>);
    return from_numbers<To>(numbers_of<From>{x});
}

} // namespace detail

/// `x` in each of `U`'s lanes. A plain number converts to lanes by itself, but a struct cannot.
template <class U, class T>
WEFT_HD inline lane<detail::plain_t<T>, U> to_lanes(T x) {
    return detail::convert_numbers<lane<detail::plain_t<T>, U>>(x);
}

} // namespace weft
