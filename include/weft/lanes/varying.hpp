// Lane values: what a portable functor receives when a system does not call it with scalars.
//
// This layer decides, once, what C++ means on lanes: promotions, conversions and result types. A
// system supplies an *engine* that carries the operations out, by computing or by recording them:
//
//     Engine::storage<T>           what a lane value of type T holds
//     Engine::apply(tag, args...)  an operation of operations.hpp, on storages of the right types
//     Engine::outer_lanes          what `narrow` returns
//     Engine::traits               an `engine_traits`
//
// Every public function takes its operands by value. A reference would need the address of a
// `constexpr` constant, and under nvcc one at namespace scope has none in device code.
#pragma once

#include <weft/core/config.hpp>
#include <weft/core/iterators.hpp>
#include <weft/core/systems.hpp>
#include <weft/lanes/operations.hpp>

#include <concepts>
#include <limits>
#include <type_traits>
#include <utility>

namespace weft {

/// The types that lanes can hold: `bool`, integers of 8 to 64 bits, `float` and `double`.
template <class T>
concept lane_scalar = (std::integral<T> && sizeof(T) <= 8) || detail::one_of<T, float, double>;

template <class T, class Engine>
class varying;

namespace detail {

struct engine_traits {
    /// Its operations touch no memory: they are written down, or only looked at.
    bool records = false;
    /// Its values come from scalar operands, so they must also serve a functor that has scalars.
    bool may_be_scalar = false;
    /// A functor that puts its lanes into a plain variable can be run element by element instead.
    bool has_fallback = false;
};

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

/// What may stand beside `Engine`'s lanes in an `&&` or an `||` that this engine carries out.
template <class T, class Engine>
concept joins =
    operand<T> &&
    (std::same_as<engine_of<T>, Engine> ||
     (!Engine::traits.may_be_scalar && std::same_as<engine_of<varying<bool, Engine>, T>, Engine>));

/// The left side of `&&`, which `GoesOnIf` it is true, or of `||`. An overloaded operator gets its
/// right side already evaluated, but C++ initialises the left parameter before it starts on that.
/// So this constructor can switch off the lanes that the left side settles, and `join` back on.
template <class Engine, bool GoesOnIf>
class left_side {
public:
    template <joins<Engine> Left>
    WEFT_HD left_side(Left left) : outer_(narrow(left)) {}

    WEFT_HD varying<bool, Engine> join(const varying<bool, Engine>& right) const {
        return {computed{}, op::widen{}, std::bool_constant<GoesOnIf>{}, outer_, right.storage()};
    }

protected:
    left_side() = default;

private:
    WEFT_HD static auto narrow(const varying<bool, Engine>& left) {
        return execute<Engine>(op::narrow{}, std::bool_constant<GoesOnIf>{}, left.storage());
    }

    typename Engine::outer_lanes outer_{};
};

template <class Engine>
struct left_sides : left_side<Engine, true>, left_side<Engine, false> {};

struct no_left_sides {};

/// Gives lane values their `&&` and `||`. These must beat the built-in ones wherever a value also
/// converts to `bool`, and a conversion to a base class does.
template <class Engine>
struct short_circuits
    : std::conditional_t<Engine::traits.records, left_sides<Engine>, no_left_sides> {
    template <joins<Engine> Right>
    friend WEFT_HD varying<bool, Engine> operator&&(left_side<Engine, true> left, Right right) {
        return left.join(right);
    }

    template <joins<Engine> Right>
    friend WEFT_HD varying<bool, Engine> operator||(left_side<Engine, false> left, Right right) {
        return left.join(right);
    }
};

template <class T>
concept lane_number = lane_scalar<T> && !std::same_as<T, bool>;

template <class Engine>
concept has_fallback = Engine::traits.has_fallback;

template <class Engine>
concept refuses_conditions = Engine::traits.records && !Engine::traits.may_be_scalar;

template <class Engine>
concept lacks_fallback = !has_fallback<Engine>;

template <class T>
WEFT_HD bool refuse_condition() {
    static_assert(never<T>, "lanes may disagree on a condition: write weft::if_, weft::while_ or "
                            "weft::select instead of if, while or ?:, and weft::min for std::min");
    return false;
}

/// What becomes of lanes that meet a plain number. Recorded lanes of `bool` get no such template,
/// since beside one g++ would not quote the advice for a plain `if`.
template <class T, class Engine>
struct to_plain {};

template <class T, has_fallback Engine>
struct to_plain<T, Engine> {
    /// For `auto best = load(table, 0); best = x;`, where only vulkan's load gives a lane value.
    template <lane_number U>
    WEFT_HD operator U() const {
        const varying<U, Engine> lanes(static_cast<const varying<T, Engine>&>(*this));
        return execute<Engine>(op::only_lane{}, lanes.storage());
    }

    template <lane_number U>
        requires true // more constrained, so a cast picks it
    WEFT_HD explicit operator U() const {
        static_assert(never<U>,
                      "a lane value is not one number: convert it with weft::cast<T>(x), and "
                      "declare variables as weft::lane<T, U>");
        return {};
    }
};

template <lane_number T, class Engine>
    requires refuses_conditions<Engine> && lacks_fallback<Engine>
struct to_plain<T, Engine> {
    // Compilers quote the line, so its comment is the advice.
    // clang-format off
    template <lane_number U> requires std::same_as<U, T> || std::integral<U>
    operator U() const = delete; // not one number: declare the variable as weft::lane<T, U>, convert with weft::cast<T>, and call weft's maths, not std's
    // clang-format on
};

} // namespace detail

/// One `T` in each of a system's lanes. It converts and computes as `T` does, and assigning to it
/// changes the active lanes only. Functors name it as `weft::lane<T, U>`.
template <class T, class Engine>
class varying : public detail::short_circuits<Engine>, public detail::to_plain<T, Engine> {
    static_assert(lane_scalar<T>, "lanes hold bool, integers of 8 to 64 bits, float and double");
    static constexpr detail::engine_traits traits = Engine::traits;

public:
    template <class Op, class... Arguments>
    WEFT_HD varying(detail::computed, Op op, const Arguments&... arguments)
        : storage_(detail::execute<Engine>(op, arguments...)) {}

    WEFT_HD varying() : varying(T{}) {}

    template <detail::operand U>
        requires(!detail::is_varying<U>)
    WEFT_HD varying(U value)
        : varying(detail::computed{}, detail::op::broadcast<T>{}, static_cast<T>(value)) {}

    /// avx2 asks whether a call of a functor can throw, and passing its arguments must not count.
    // NOLINTNEXTLINE(bugprone-copy-constructor-init): the base holds nothing of the value
    WEFT_HD varying(const varying& other) noexcept(traits.has_fallback)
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

    WEFT_HD operator T() const&
        requires(traits.may_be_scalar)
    {
        return detail::execute<Engine>(detail::op::only_lane{}, storage_);
    }

    WEFT_HD explicit operator bool() const&
        requires detail::refuses_conditions<Engine> && detail::has_fallback<Engine>
    {
        return detail::refuse_condition<T>();
    }

    /// Where what is recorded will run, it takes only what a statement can name. That keeps the
    /// built-in `&&` away from the rest. Compilers quote the line, so its comment is the advice.
    WEFT_HD explicit operator bool() & // write weft::if_, weft::while_ or weft::select
        requires detail::refuses_conditions<Engine> && detail::lacks_fallback<Engine>
    {
        return detail::refuse_condition<T>();
    }

    WEFT_HD const auto& storage() const { return storage_; }

private:
    typename Engine::template storage<T> storage_;
};

namespace detail {

/// structs.hpp adds tuples and structs.
template <class T, class Engine>
struct lanes_for {
    using type = std::conditional_t<std::is_void_v<Engine>, T, varying<T, Engine>>;
};

template <class T, class Engine>
using lane_on = typename lanes_for<T, Engine>::type;

/// `x` as lanes of `T`, and itself if it is that already.
template <class T, class Engine, class X>
WEFT_HD inline std::conditional_t<std::same_as<X, varying<T, Engine>>, const X&, varying<T, Engine>>
as_lanes(const X& x) {
    return x; // NOLINT(bugprone-return-const-ref-from-parameter): callers use it at once
}

/// Applies `op` to scalars or lanes, after converting each operand to `T`.
template <class T, class Op, class... Operands>
WEFT_HD inline auto apply_as(Op op, const Operands&... operands) {
    using engine = engine_of<Operands...>;
    if constexpr (std::is_void_v<engine>) {
        return op(static_cast<T>(operands)...);
    } else {
        using result = decltype(op(std::declval<std::conditional_t<true, T, Operands>>()...));
        return varying<result, engine>(computed{}, op, as_lanes<T, engine>(operands).storage()...);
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
WEFT_HD inline lane<T, U> cast(U x) {
    return static_cast<lane<T, U>>(x);
}

/// `std::bit_cast<T>`, in each lane.
template <class T, detail::operand U>
WEFT_HD inline lane<T, U> bit_cast(U x) {
    return detail::apply_as<detail::plain_t<U>>(detail::op::reinterpret<T>{}, x);
}

} // namespace weft

/// For generic code, such as the initialiser of a member: the limits of lanes are plain numbers.
template <class T, class Engine>
struct std::numeric_limits<weft::varying<T, Engine>> : std::numeric_limits<T> {};
