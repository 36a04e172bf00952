// Union, intersection and differences of two sequences that are sorted by `less`.
//
// A key may repeat, as in <algorithm>: its k-th copy in `a` pairs with its k-th copy in `b`. Each
// call writes its results in order and returns their number. `out` needs room for that many, and
// must not overlap the inputs. With a `count_slot` as the last argument, a call leaves the number
// there, and returns the size of the output without waiting.
#pragma once

#include <weft/algorithms/detail/pure_order.hpp>
#include <weft/algorithms/detail/set_groups.hpp>
#include <weft/algorithms/detail/set_threads.hpp>
#include <weft/dispatch/pure_inputs.hpp>
#include <weft/parallel.hpp>

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <functional>

namespace weft {
namespace detail {

template <class System, class Name, class A, class B, class Out, class Less, class Slot>
auto set_operation(unsigned keeps, A a, size_on<System> n, B b, size_on<System> m, Out out,
                   const Less& less, Slot slot) {
    using key = merged_value<A, B>;
    const std::size_t most = keeps == in_both ? std::min(n.bound(), m.bound())
                                              : n.bound() + (keeps & only_in_b ? m.bound() : 0);
    auto call = counting<System, Name>(slot, most, out);
    n = call.reads(a, n);
    m = call.reads(b, m);
    require_pure_inputs<System>(a, b);
    auto order = pure_order<System, key>(less);
    return call.run([&](pointer<System, std::size_t> count) {
        if constexpr (host_system<System>)
            count[0] = combine_on_threads<System>(detail::unwrap(a), n.bound(), detail::unwrap(b),
                                                  m.bound(), order, keeps, detail::unwrap(out),
                                                  call.room());
        else
            combine_on_groups<System>(
                sorted_inputs<System, A, B, decltype(order)>{a, n, b, m, order}, keeps, out,
                call.room(), count);
    });
}

} // namespace detail

#define WEFT_SET_OPERATION(name, keeps)                                                            \
    namespace detail {                                                                             \
    WEFT_NAME_CALL(name);                                                                          \
    }                                                                                              \
    template <class System, iterator_on<System> A, iterator_on<System> B, output_on<System> Out,   \
              class Less = std::less<>>                                                            \
        requires(!std::convertible_to<Less&, count_slot<System>>)                                  \
    std::size_t name(A a, size_on<System> n, B b, size_on<System> m, Out out, Less less = {}) {    \
        using namespace detail;                                                                    \
        return set_operation<System, name##_call>(keeps, a, n, b, m, out, less, no_slot{});        \
    }                                                                                              \
    template <class System, iterator_on<System> A, iterator_on<System> B, output_on<System> Out,   \
              class Less>                                                                          \
    size_on<System> name(A a, size_on<System> n, B b, size_on<System> m, Out out, Less less,       \
                         count_slot<System> slot) {                                                \
        using namespace detail;                                                                    \
        return set_operation<System, name##_call>(keeps, a, n, b, m, out, less, slot);             \
    }                                                                                              \
    template <class System, iterator_on<System> A, iterator_on<System> B, output_on<System> Out>   \
    size_on<System> name(A a, size_on<System> n, B b, size_on<System> m, Out out,                  \
                         count_slot<System> slot) {                                                \
        return weft::name<System>(a, n, b, m, out, std::less<>{}, slot);                           \
    }

/// `set_union<System>(a, n, b, m, out [, less] [, slot])`: all of `a`, and of `b` what has no pair.
WEFT_SET_OPERATION(set_union, only_in_a | only_in_b | in_both)
/// The elements of `a` that have a pair.
WEFT_SET_OPERATION(set_intersection, in_both)
/// The elements of `a` that have no pair.
WEFT_SET_OPERATION(set_difference, only_in_a)
/// The elements of either input that have no pair.
WEFT_SET_OPERATION(set_symmetric_difference, only_in_a | only_in_b)

#undef WEFT_SET_OPERATION

} // namespace weft
