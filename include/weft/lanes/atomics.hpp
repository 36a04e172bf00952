// Atomics on 32- and 64-bit numbers, once for each active lane. Each returns the value that the
// element had before. They are relaxed: without a `fence`, they order no other access to memory.
#pragma once

#include <weft/core/config.hpp>
#include <weft/core/effects.hpp>
#include <weft/core/pointer.hpp>
#include <weft/lanes/bounds.hpp>
#include <weft/lanes/memory.hpp>
#include <weft/lanes/stack_watch.hpp>
#include <weft/lanes/varying.hpp>

#include <atomic>
#include <concepts>
#include <cstddef>
#include <functional>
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

/// Its result is there only so that engines can treat all atomics alike.
struct atomic_store {
    template <class T>
    WEFT_HD T operator()(T& element, T value) const {
        atomic_ref<T>(element).store(value, WEFT_RELAXED);
        return value;
    }
};

struct atomic_exchange {
    template <class T>
    WEFT_HD T operator()(T& element, T value) const {
        return atomic_ref<T>(element).exchange(value, WEFT_RELAXED);
    }
};

struct atomic_compare_exchange {
    template <class T>
    WEFT_HD T operator()(T& element, T expected, T desired) const {
        atomic_ref<T>(element).compare_exchange_strong(expected, desired, WEFT_RELAXED);
        return expected;
    }
};

/// `element = Op{}(element, value)`.
template <class Op>
struct atomic_fold {
    using fold = Op;

    template <class T>
    WEFT_HD T operator()(T& element, T value) const {
        static_assert(std::integral<T> || std::same_as<Op, std::plus<>>,
                      "of the atomics that compute, only atomic_add takes floating numbers");
        const atomic_ref<T> cell(element);
        if constexpr (std::same_as<Op, std::plus<>>) {
            return cell.fetch_add(value, WEFT_RELAXED);
        } else if constexpr (std::same_as<Op, std::bit_and<>>) {
            return cell.fetch_and(value, WEFT_RELAXED);
        } else if constexpr (std::same_as<Op, std::bit_or<>>) {
            return cell.fetch_or(value, WEFT_RELAXED);
        } else if constexpr (std::same_as<Op, std::bit_xor<>>) {
            return cell.fetch_xor(value, WEFT_RELAXED);
        } else {
#ifdef __CUDA_ARCH__
            return std::same_as<Op, min> ? cell.fetch_min(value, WEFT_RELAXED)
                                         : cell.fetch_max(value, WEFT_RELAXED);
#else
            T seen = cell.load(WEFT_RELAXED);
            while (Op{}(seen, value) != seen &&
                   !cell.compare_exchange_weak(seen, value, WEFT_RELAXED)) {
            }
            return seen;
#endif
        }
    }
};

using atomic_add = atomic_fold<std::plus<>>;

} // namespace op

#undef WEFT_RELAXED

template <class T>
WEFT_HD constexpr void require_atomic_element() {
    static_assert(lane_scalar<T> && !std::is_const_v<T> && sizeof(T) >= 4,
                  "atomics work on 32- and 64-bit numbers that are not const");
}

/// Runs an atomic in the lanes of `Engine`, or on scalars if that is `void`.
template <class Engine, class Op, class System, class T, class Index, class... Values>
WEFT_HD inline auto atomic_in(Op op, pointer<System, T> target, const Index& index,
                              const Values&... values) {
    require_atomic_element<T>();
    if constexpr (std::is_void_v<Engine>)
        return WEFT_IN_BOUNDS(
            index, target.size(),
            op(target[static_cast<std::size_t>(index)], static_cast<T>(values)...));
    else
        return WEFT_IN_BOUNDS(index, target.size(),
                              varying<T, Engine>(computed{}, op, target.data(),
                                                 index_lanes<Engine, System>(index).storage(),
                                                 varying<T, Engine>(values).storage()...));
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

template <class Op, class Array, class Index, class... Values>
    requires requires { typename Array::is_shared; }
WEFT_HD inline auto atomic_update(Op op, const Array& target, const Index& index,
                                  const Values&... values) {
    return WEFT_IN_BOUNDS(index, target.size(), target.atomic(op, index, values...));
}

/// What `fence` calls while this thread traces a functor.
inline constinit thread_local std::add_pointer_t<void()> record_fence = nullptr;

} // namespace detail

// `to` is a `pointer`, or a `shared_array` of a group.

/// Reads an element that other atomics of the same call may be changing.
template <class System, class T, detail::index_operand Index>
WEFT_HD inline auto atomic_load(pointer<System, T> from, Index index) {
    using engine = detail::engine_for<System, Index>;
#ifndef __CUDA_ARCH__
    if constexpr (std::is_void_v<engine> && requires { typename System::lanes; }) {
        if (detail::current_rules.idle) [[unlikely]] {
            // Inspection writes nothing, so a variable that takes this twice would look unchanged.
            detail::stack_watch::note_unsteady_value();
            detail::stack_watch::note_plain_load();
            if (detail::is_idle_and_outside(from, index)) return T{};
        }
    }
#endif
    return detail::atomic_in<engine>(detail::op::atomic_load{}, from, index);
}

template <class To, detail::index_operand Index, detail::operand Value>
WEFT_HD inline void atomic_store(To to, Index index, Value value) {
    detail::atomic_update(detail::op::atomic_store{}, to, index, value);
}

#define WEFT_ATOMIC(name, ...)                                                                     \
    template <class To, detail::index_operand Index, detail::operand Value>                        \
    WEFT_HD inline auto name(To to, Index index, Value value) {                                    \
        return detail::atomic_update(detail::op::__VA_ARGS__{}, to, index, value);                 \
    }

WEFT_ATOMIC(atomic_exchange, atomic_exchange)
WEFT_ATOMIC(atomic_add, atomic_add)
WEFT_ATOMIC(atomic_min, atomic_fold<detail::op::min>)
WEFT_ATOMIC(atomic_max, atomic_fold<detail::op::max>)
WEFT_ATOMIC(atomic_and, atomic_fold<std::bit_and<>>)
WEFT_ATOMIC(atomic_or, atomic_fold<std::bit_or<>>)
WEFT_ATOMIC(atomic_xor, atomic_fold<std::bit_xor<>>)

#undef WEFT_ATOMIC

/// Stores `desired` if the element has the bits of `expected`. The result tells whether it had.
template <class To, detail::index_operand Index, detail::operand Expected, detail::operand Desired>
WEFT_HD inline auto atomic_compare_exchange(To to, Index index, Expected expected,
                                            Desired desired) {
    return detail::atomic_update(detail::op::atomic_compare_exchange{}, to, index, expected,
                                 desired);
}

/// An acquire and release fence across the device. What a lane wrote before a fence and an atomic
/// is seen by any lane that has read that atomic's result and then passed a fence of its own.
WEFT_HD inline void fence() {
#if defined(__CUDA_ARCH__)
    ::cuda::atomic_thread_fence(::cuda::memory_order_acq_rel, ::cuda::thread_scope_device);
#else
    if (detail::record_fence != nullptr) return detail::record_fence();
    detail::stack_watch::note_synchronisation();
#ifdef __SANITIZE_THREAD__
    static std::atomic<int> stand_in; // ThreadSanitizer does not follow fences
    stand_in.fetch_add(0, std::memory_order_acq_rel);
#else
    std::atomic_thread_fence(std::memory_order_acq_rel);
#endif
#endif
}

} // namespace weft
