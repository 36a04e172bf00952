// Lane values: what a portable functor receives when a system does not call it with scalars.
//
// This layer decides, once, what C++ means on lanes: promotions, conversions and result types. A
// system supplies an *engine* that carries the operations out, by computing or by recording them:
//
//     Engine::storage<T>           what a lane value of type T holds
//     Engine::apply(tag, args...)  an operation of operations.hpp, on storages of the right types
#pragma once

#include <weft/core/config.hpp>
#include <weft/core/iterators.hpp>
#include <weft/core/systems.hpp>
#include <weft/lanes/operations.hpp>

#include <concepts>
#include <tuple>
#include <type_traits>
#include <utility>

namespace weft {

/// The types that lanes can hold: `bool`, integers of 8 to 64 bits, `float` and `double`.
template <class T>
concept lane_scalar = (std::integral<T> && sizeof(T) <= 8) || detail::one_of<T, float, double>;

template <class T, class Engine>
class varying;

namespace detail {

template <class T, class Engine>
struct plain<varying<T, Engine>> {
    using type = T;
};

template <class T>
struct engine {
    using type = void;
};
template <class T, class Engine>
struct engine<varying<T, Engine>> {
    using type = Engine;
};

/// The engine of a mix of scalars and lane values, or `void`. An engine gives way to its base.
template <class... T>
struct common_engine {
    using type = void;
};
template <class T, class... Rest>
struct common_engine<T, Rest...> {
    using first = typename engine<std::remove_cvref_t<T>>::type;
    using rest = typename common_engine<Rest...>::type;
    using type =
        std::conditional_t<std::is_void_v<first> || std::is_base_of_v<rest, first>, rest, first>;
};
template <class... T>
using engine_of = typename common_engine<T...>::type;

template <class... T>
struct engine<std::tuple<T...>> : common_engine<T...> {};

template <class T>
inline constexpr bool is_varying = false;
template <class T, class Engine>
inline constexpr bool is_varying<varying<T, Engine>> = true;

/// A number, or lanes of numbers. An unscoped enumerator is a number, as it is to C++.
template <class T>
concept operand = is_varying<T> || std::is_arithmetic_v<T> ||
                  (std::is_enum_v<T> && std::is_convertible_v<T, int>);

template <class... T>
concept any_varying = (is_varying<T> || ...) && (operand<T> && ...);

/// The one door from portable code to an engine.
WEFT_HOST_CALLS_ALLOWED
template <class Engine, class Op, class... Arguments>
WEFT_INLINE inline auto execute(Op op, Arguments&&... arguments) {
    return Engine::apply(op, arguments...);
}

/// Asks for a lane value that holds the result of an operation.
struct computed {};

} // namespace detail

/// One `T` in each of a system's lanes. It converts and computes as `T` does, and assigning to it
/// changes the active lanes only. Functors name it as `weft::lane<T, U>`.
template <class T, class Engine>
class varying {
    static_assert(lane_scalar<T>, "lanes hold bool, integers of 8 to 64 bits, float and double");
    static constexpr bool may_be_scalar = requires { Engine::may_be_scalar; };

public:
    template <class Op, class... Arguments>
    WEFT_HD varying(detail::computed, Op op, const Arguments&... arguments)
        : storage_(detail::execute<Engine>(op, arguments...)) {}

    WEFT_HD varying() : varying(T{}) {}

    template <detail::operand U>
        requires(!detail::is_varying<U>)
    WEFT_HD varying(U value)
        : varying(detail::computed{}, detail::op::broadcast<T>{}, static_cast<T>(value)) {}

    WEFT_HD varying(const varying& other)
        : varying(detail::computed{}, detail::op::copy{}, other.storage_) {}

    template <class U, class Other>
        requires(std::is_base_of_v<Engine, Other> || std::is_base_of_v<Other, Engine>)
    WEFT_HD varying(const varying<U, Other>& other)
        : varying(detail::computed{}, detail::op::convert<T>{}, other.storage()) {}

    // NOLINTNEXTLINE(bugprone-unhandled-self-assignment): blending lanes with themselves is safe
    WEFT_HD varying& operator=(const varying& other) {
        detail::execute<Engine>(detail::op::assign{}, storage_, other.storage_);
        return *this;
    }

    WEFT_HD operator T() const
        requires may_be_scalar
    {
        return detail::execute<Engine>(detail::op::only_lane{}, storage_);
    }

    // Compilers quote the line, so its comment is the advice.
    // clang-format off
    operator T() const requires(!may_be_scalar && !std::same_as<T, bool>) = delete; // not one number: declare the variable as weft::lane<T, U>, and call weft's maths, not std's
    // clang-format on

    template <lane_scalar U>
        requires(!may_be_scalar)
    WEFT_HD explicit operator U() const {
        static_assert(!std::same_as<U, bool>,
                      "lanes may disagree on a condition: write weft::if_, weft::while_ or "
                      "weft::select instead of if, while or ?:, and weft::min for std::min");
        static_assert(std::same_as<U, bool>,
                      "a lane value is not one number: convert it with weft::cast<T>(x), and "
                      "declare variables as weft::lane<T, U>");
        return {};
    }

    WEFT_HD const auto& storage() const { return storage_; }

private:
    typename Engine::template storage<T> storage_;
};

namespace detail {

template <class T, class Engine>
using lane_on = std::conditional_t<std::is_void_v<Engine>, T, varying<T, Engine>>;

/// Applies `op` to scalars or lanes, after converting each operand to `T`.
template <class T, class Op, class... Operands>
WEFT_HD inline auto apply_as(Op op, const Operands&... operands) {
    using engine = engine_of<Operands...>;
    if constexpr (std::is_void_v<engine>) {
        return op(static_cast<T>(operands)...);
    } else {
        using result = decltype(op(std::declval<std::conditional_t<true, T, Operands>>()...));
        return varying<result, engine>(computed{}, op, varying<T, engine>(operands).storage()...);
    }
}

/// The type in which C++ would do arithmetic on these operands.
template <class... Operands>
using promoted = decltype((+std::declval<plain_t<Operands>>() + ...));

} // namespace detail

/// The lane type of `T` that goes with `U`: `T` itself where `U` is a scalar.
template <class T, class U>
using lane = detail::lane_on<T, detail::engine_of<U>>;

/// `static_cast<T>`, in each lane.
template <class T, class U>
WEFT_HD inline lane<T, U> cast(const U& x) {
    return static_cast<lane<T, U>>(x);
}

/// `std::bit_cast<T>`, in each lane.
template <class T, detail::operand U>
WEFT_HD inline lane<T, U> bit_cast(const U& x) {
    return detail::apply_as<detail::plain_t<U>>(detail::op::reinterpret<T>{}, x);
}

} // namespace weft
