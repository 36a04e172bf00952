// Loads and stores, in the active lanes only. The index must lie within the pointer, which
// `WEFT_CHECK_BOUNDS` checks.
#pragma once

#include <weft/core/allocation.hpp>
#include <weft/core/config.hpp>
#include <weft/core/effects.hpp>
#include <weft/core/pointer.hpp>
#include <weft/lanes/bounds.hpp>
#include <weft/lanes/operations.hpp>
#include <weft/lanes/stack_watch.hpp>
#include <weft/lanes/varying.hpp>

#include <concepts>
#include <cstddef>
#include <type_traits>

namespace weft {
namespace detail {

template <class Index>
concept index_operand = operand<Index> && std::integral<promoted<Index>>;

/// The engine of an access. Where the memory is out of the functor's reach, scalars need one too.
template <class System, class... Operands>
struct access_engine : common_engine<Operands...> {};
template <traces_functors System, class... Operands>
    requires(!any_varying<Operands...>)
struct access_engine<System, Operands...> {
    using type = typename System::lanes;
};

template <class System, class... Operands>
using engine_for = typename access_engine<System, Operands...>::type;

template <class Engine, class System>
concept engine_on = std::is_base_of_v<Engine, typename System::lanes>;

/// An index into `System`'s memory as engines take it: in lanes, and of 32 or 64 bits.
template <class Engine, class System, class Index>
WEFT_HD inline decltype(auto) index_lanes(const Index& index) {
    static_assert(engine_on<Engine, System>,
                  "this pointer belongs to another system than the one that runs the functor");
    return as_lanes<promoted<Index>, Engine>(index);
}

/// Whether a scalar index that only idle lanes would use lies outside `from`. Within it, reading is
/// harmless. The test costs nothing where the compiler knows either half.
template <class System, class T, class Index>
WEFT_HD inline bool is_idle_and_outside([[maybe_unused]] pointer<System, T> from,
                                        [[maybe_unused]] Index index) {
#ifndef __CUDA_ARCH__
    if constexpr (requires { typename System::lanes; })
        return static_cast<std::size_t>(index) >= from.size() && current_rules.idle;
#endif
    return false;
}

} // namespace detail

/// `from[index]`.
template <class System, class T, detail::index_operand Index>
WEFT_HD inline auto load(pointer<System, T> from, Index index) {
    using engine = detail::engine_for<System, Index>;
    using element = std::remove_const_t<T>;
    if constexpr (std::is_void_v<engine>) {
#ifndef __CUDA_ARCH__
        if constexpr (!std::is_const_v<T> && requires { typename System::lanes; }) {
            if (detail::current_rules.idle) [[unlikely]]
                detail::stack_watch::note_plain_load();
        }
#endif
        if constexpr (std::is_trivially_default_constructible_v<element>) {
            if (detail::is_idle_and_outside(from, index)) return element{};
        }
        return WEFT_IN_BOUNDS(index, from.size(), from[static_cast<std::size_t>(index)]);
    } else {
        return WEFT_IN_BOUNDS(
            index, from.size(),
            varying<element, engine>(detail::computed{}, detail::op::load{},
                                     static_cast<const T*>(from.data()),
                                     detail::index_lanes<engine, System>(index).storage()));
    }
}

/// `to[index] = value`. Of several lanes that store to one place, any may win.
template <class System, class T, detail::index_operand Index, class Value>
WEFT_HD inline void store(pointer<System, T> to, Index index, Value value) {
    static_assert(!std::is_const_v<T>,
                  "weft::store needs a pointer to elements that are not const");
    using engine = detail::engine_for<System, Index, Value>;
    if (!detail::may_write()) return;
    if constexpr (std::is_void_v<engine>)
        // NOLINTNEXTLINE(*-char-misuse)
        WEFT_IN_BOUNDS(index, to.size(),
                       (void)(to[static_cast<std::size_t>(index)] = static_cast<T>(value)));
    else
        WEFT_IN_BOUNDS(index, to.size(),
                       detail::execute<engine>(detail::op::store{}, to.data(),
                                               detail::index_lanes<engine, System>(index).storage(),
                                               detail::as_lanes<T, engine>(value).storage()));
}

template <class System, class T, class Index>
WEFT_HD inline T load(const allocation<System, T>&, const Index&) {
    static_assert(detail::never<Index>, "a functor holds the allocation's view(), by value");
    return {};
}

template <class System, class T, class Index, class Value>
WEFT_HD inline void store(const allocation<System, T>& to, const Index& index, const Value&) {
    load(to, index);
}

namespace detail {

/// `load` as a function object.
template <class System, class T>
struct fetch {
    pointer<System, const T> from;

    template <class Index>
    WEFT_HD auto operator()(const Index& i) const {
        return weft::load(from, i);
    }
};

} // namespace detail
} // namespace weft
