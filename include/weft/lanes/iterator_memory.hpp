// Loads and stores through any iterator, in the active lanes only. `WEFT_CHECK_BOUNDS` does not
// check them.
#pragma once

#include <weft/core/config.hpp>
#include <weft/core/effects.hpp>
#include <weft/core/iterator_traits.hpp>
#include <weft/core/iterators.hpp>
#include <weft/lanes/bounds.hpp>
#include <weft/lanes/memory.hpp>
#include <weft/lanes/stack_watch.hpp>
#include <weft/lanes/struct_memory.hpp>
#include <weft/lanes/structs.hpp>
#include <weft/lanes/varying.hpp>

#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

namespace weft {
namespace detail {

/// How the lanes of `Engine` reach `first[index + ahead]`. A system supplies its tag as `system`,
/// and the static functions `read(first, index, ahead)` and `write(first, index, ahead, value)`.
template <class Engine>
struct iterator_access;

/// `first[index + ahead]`, in the lanes of `Engine`, or on scalars if that is `void`.
WEFT_HOST_CALLS_ALLOWED
template <class Engine, class It, class Index>
WEFT_INLINE inline auto read_element(const It& first, const Index& index, unsigned ahead = 0) {
    if constexpr (std::is_void_v<Engine>)
        return static_cast<value_of<It>>(first[static_cast<std::ptrdiff_t>(index) + ahead]);
    else
        return iterator_access<Engine>::read(first, as_lanes<promoted<Index>, Engine>(index),
                                             ahead);
}

/// `first[index + ahead] = value`, likewise.
WEFT_HOST_CALLS_ALLOWED
template <class Engine, class It, class Index, class Value>
WEFT_INLINE inline void write_element(const It& first, const Index& index, const Value& value,
                                      unsigned ahead = 0) {
    if constexpr (is_discard<It>)
        return;
    else if constexpr (std::is_void_v<Engine>)
        first[static_cast<std::ptrdiff_t>(index) + ahead] = converted<value_of<It>>(value);
    else
        iterator_access<Engine>::write(first, as_lanes<promoted<Index>, Engine>(index), ahead,
                                       value);
}

/// Whether only a trace can reach the elements, so that a plain index needs lanes too.
template <class It>
inline constexpr bool is_traced = reaches<vulkan, It> && !reaches<cpu, It>;
template <class It, class F>
inline constexpr bool is_traced<transform_iterator<It, F>> =
    is_traced<It> ||
    std::is_same_v<engine_of<std::invoke_result_t<const F&, const value_of<It>&>>, vulkan::lanes>;
template <class... Its>
inline constexpr bool is_traced<zip_iterator<Its...>> = (is_traced<Its> || ...);
template <class It>
inline constexpr bool is_traced<strided_iterator<It>> = is_traced<It>;
template <class It>
inline constexpr bool is_traced<reverse_iterator<It>> = is_traced<It>;
template <class It, class Map>
inline constexpr bool is_traced<permutation_iterator<It, Map>> = is_traced<It> || is_traced<Map>;

template <class It, class... Operands>
using engine_through = std::conditional_t<is_traced<It> && std::is_void_v<engine_of<Operands...>>,
                                          vulkan::lanes, engine_of<Operands...>>;

template <class Engine, class It>
WEFT_HD constexpr void require_reach() {
    if constexpr (!std::is_void_v<Engine>)
        static_assert(reaches<typename iterator_access<Engine>::system, It>,
                      "this iterator belongs to another system than the one that runs the functor");
}

/// Whether a load at a plain index must be left out. On avx2 plain code also runs while no lane is
/// active, and its index may then lie anywhere. An inspection ends at such a load, and the functor
/// gets scalars.
template <class It>
inline bool skips_idle_load(const It& at) {
    if (!current_rules.idle) [[likely]]
        return false;
    bool is_inside = false;
    if constexpr (requires { at.room(); }) is_inside = at.room() > 0 && at.room() < SIZE_MAX;
    if (!is_inside) stack_watch::note_synchronisation();
    stack_watch::note_plain_load();
    return !is_inside;
}

} // namespace detail

/// `first[index]`, of any iterator on the system. On vulkan, a plain struct that it returns can
/// only be stored.
WEFT_HOST_CALLS_ALLOWED
template <detail::random_access It, detail::index_operand Index>
WEFT_HD inline auto load(const It& first, Index index) {
    using value = detail::value_of<It>;
    using engine = detail::engine_through<It, Index>;
    detail::require_reach<engine, It>();
    if constexpr (std::is_void_v<engine>) {
#ifndef __CUDA_ARCH__
        if constexpr (detail::reaches<avx2, It> && std::is_default_constructible_v<value>) {
            if (detail::skips_idle_load(first + static_cast<std::ptrdiff_t>(index))) return value{};
        }
#endif
        return detail::read_element<void>(first, index);
    } else if constexpr (detail::lane_struct<value> && detail::serves_as_scalar<engine>) {
        return detail::loaded_struct<value, engine>{detail::read_element<engine>(first, index)};
    } else {
        return detail::read_element<engine>(first, index);
    }
}

/// `first[index] = value`. Of several lanes that store to one place, any may win.
WEFT_HOST_CALLS_ALLOWED
template <detail::random_access It, detail::index_operand Index, class Value>
WEFT_HD inline void store(const It& first, Index index, Value value) {
    static_assert(detail::is_writable<It>, "weft::store needs an iterator that can be written");
    using engine = detail::engine_through<It, Index, Value>;
    detail::require_reach<engine, It>();
    if (detail::may_write()) detail::write_element<engine>(first, index, value);
}

} // namespace weft
