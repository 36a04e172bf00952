// Atomics on 32- and 64-bit integers, once for each active lane. Each returns the value that the
// element had before. They are relaxed: they order no other access to memory.
#pragma once

#include <weft/core/config.hpp>
#include <weft/core/effects.hpp>
#include <weft/core/pointer.hpp>
#include <weft/lanes/memory.hpp>
#include <weft/lanes/stack_watch.hpp>
#include <weft/lanes/varying.hpp>

#include <atomic>
#include <concepts>
#include <cstddef>
#include <type_traits>

#ifdef __CUDACC__
#include <cuda/atomic>
#endif

namespace weft {
namespace detail {

#ifdef __CUDA_ARCH__
template <class T>
using atomic_ref = ::cuda::atomic_ref<T, ::cuda::thread_scope_device>;
#define WEFT_RELAXED ::cuda::memory_order_relaxed
#else
using std::atomic_ref;
#define WEFT_RELAXED std::memory_order_relaxed
#endif

namespace op {

struct atomic_load {
    template <class T>
    WEFT_HD T operator()(T& element) const {
        return atomic_ref<T>(element).load(WEFT_RELAXED);
    }
};

struct atomic_add {
    template <class T>
    WEFT_HD T operator()(T& element, T value) const {
        return atomic_ref<T>(element).fetch_add(value, WEFT_RELAXED);
    }
};

struct atomic_compare_exchange {
    template <class T>
    WEFT_HD T operator()(T& element, T expected, T desired) const {
        atomic_ref<T>(element).compare_exchange_strong(expected, desired, WEFT_RELAXED);
        return expected;
    }
};

/// `Pick` is `min` or `max`.
template <class Pick>
struct atomic_pick {
    template <class T>
    WEFT_HD T operator()(T& element, T value) const {
        const atomic_ref<T> shared(element);
#ifdef __CUDA_ARCH__
        return std::same_as<Pick, min> ? shared.fetch_min(value, WEFT_RELAXED)
                                       : shared.fetch_max(value, WEFT_RELAXED);
#else
        T seen = shared.load(WEFT_RELAXED);
        while (Pick{}(seen, value) != seen &&
               !shared.compare_exchange_weak(seen, value, WEFT_RELAXED)) {
        }
        return seen;
#endif
    }
};

} // namespace op

#undef WEFT_RELAXED

/// Runs an atomic in the lanes of `Engine`, or on scalars if that is `void`.
template <class Engine, class Op, class System, class T, class Index, class... Values>
WEFT_HD inline auto atomic_in(Op op, pointer<System, T> target, const Index& index,
                              const Values&... values) {
    static_assert(std::integral<T> && !std::is_const_v<T> && (sizeof(T) == 4 || sizeof(T) == 8),
                  "atomics work on 32- and 64-bit integers that are not const");
    if constexpr (std::is_void_v<Engine>)
        return op(target[static_cast<std::size_t>(index)], static_cast<T>(values)...);
    else
        return varying<T, Engine>(computed{}, op, target.data(),
                                  index_lanes<Engine, System>(index).storage(),
                                  varying<T, Engine>(values).storage()...);
}

/// An atomic that changes memory counts once for each lane even if all its operands are scalars,
/// as in `atomic_add(total, 0, 1)`. Then the lanes are the system's own.
template <class Op, class System, class T, class... Operands>
WEFT_HD inline auto atomic_update(Op op, pointer<System, T> target, const Operands&... operands) {
    [[maybe_unused]] const bool is_active = may_write(); // an engine knows its own active lanes
    if constexpr (any_varying<Operands...>)
        return atomic_in<engine_of<Operands...>>(op, target, operands...);
    else if constexpr (requires { typename System::lanes; })
        return atomic_in<typename System::lanes>(op, target, operands...);
    else
        return is_active ? atomic_in<void>(op, target, operands...) : T{};
}

} // namespace detail

/// Reads an element that other atomics of the same call may be changing.
template <class System, class T, detail::index_operand Index>
WEFT_HD inline auto atomic_load(pointer<System, T> from, Index index) {
    using engine = detail::engine_for<System, Index>;
#ifndef __CUDA_ARCH__
    if constexpr (std::is_void_v<engine> && requires { typename System::lanes; }) {
        if (detail::current_rules.idle) [[unlikely]] {
            // Inspection writes nothing, so a variable that takes this twice would look unchanged.
            detail::stack_watch::note_unsteady_value();
            if (detail::is_idle_and_outside(from, index)) return T{};
        }
    }
#endif
    return detail::atomic_in<engine>(detail::op::atomic_load{}, from, index);
}

template <class System, class T, detail::index_operand Index, detail::operand Value>
WEFT_HD inline auto atomic_add(pointer<System, T> to, Index index, Value value) {
    return detail::atomic_update(detail::op::atomic_add{}, to, index, value);
}

template <class System, class T, detail::index_operand Index, detail::operand Value>
WEFT_HD inline auto atomic_min(pointer<System, T> to, Index index, Value value) {
    return detail::atomic_update(detail::op::atomic_pick<detail::op::min>{}, to, index, value);
}

template <class System, class T, detail::index_operand Index, detail::operand Value>
WEFT_HD inline auto atomic_max(pointer<System, T> to, Index index, Value value) {
    return detail::atomic_update(detail::op::atomic_pick<detail::op::max>{}, to, index, value);
}

/// Stores `desired` if the element equals `expected`. It did so where the result is `expected`.
template <class System, class T, detail::index_operand Index, detail::operand Expected,
          detail::operand Desired>
WEFT_HD inline auto atomic_compare_exchange(pointer<System, T> to, Index index, Expected expected,
                                            Desired desired) {
    return detail::atomic_update(detail::op::atomic_compare_exchange{}, to, index, expected,
                                 desired);
}

} // namespace weft
