// Which iterators a system takes, and the types that primitives derive from them.
#pragma once

#include <weft/core/iterators.hpp>
#include <weft/core/pointer.hpp>
#include <weft/core/reordering_iterators.hpp>
#include <weft/core/systems.hpp>
#include <weft/core/transform_output_iterator.hpp>

#include <concepts>
#include <iterator>
#include <memory>
#include <tuple>
#include <type_traits>
#include <vector>

namespace weft {
namespace detail {

template <class It>
using value_of = std::iter_value_t<It>;

/// Whether `System` can reach what another library's iterator refers to. A system that knows such
/// iterators to be its own specialises this.
template <class System, class It>
inline constexpr bool reaches_foreign = host_system<System>;

template <class System, class It>
inline constexpr bool reaches = reaches_foreign<System, It>;
template <class System, class Owner, class T>
inline constexpr bool reaches<System, memory_iterator<Owner, T>> = std::same_as<System, Owner>;
template <class System, class T>
inline constexpr bool reaches<System, counting_iterator<T>> = true;
template <class System, class T>
inline constexpr bool reaches<System, constant_iterator<T>> = true;
template <class System, class T>
inline constexpr bool reaches<System, discard_iterator<T>> = true;
template <class System, class It, class F>
inline constexpr bool reaches<System, transform_iterator<It, F>> = reaches<System, It>;
template <class System, class It, class Member>
inline constexpr bool reaches<System, member_iterator<It, Member>> = reaches<System, It>;
template <class System, class It>
inline constexpr bool reaches<System, strided_iterator<It>> = reaches<System, It>;
template <class System, class It>
inline constexpr bool reaches<System, reverse_iterator<It>> = reaches<System, It>;
template <class System, class It, class Map>
inline constexpr bool reaches<System, permutation_iterator<It, Map>> =
    reaches<System, It> && reaches<System, Map>;
template <class System, class It, class F>
inline constexpr bool reaches<System, transform_output_iterator<It, F>> = reaches<System, It>;
template <class System, class... Its>
inline constexpr bool reaches<System, zip_iterator<Its...>> = (reaches<System, Its> && ...);

template <class It>
concept random_access = requires(It it, std::ptrdiff_t n) {
    typename value_of<It>;
    it[n];
    it + n;
    it - it;
};

template <class It>
concept shares_words = std::same_as<std::iter_reference_t<It>, std::vector<bool>::reference>;

/// Whether threads may write different elements at once.
template <class It>
inline constexpr bool is_writable =
    std::is_assignable_v<std::iter_reference_t<It>, value_of<It>> &&
    !std::same_as<std::iter_reference_t<It>, value_of<It>> && !shares_words<It>;
template <class T>
inline constexpr bool is_writable<discard_iterator<T>> = true;
template <class It>
inline constexpr bool is_writable<strided_iterator<It>> = is_writable<It>;
template <class It>
inline constexpr bool is_writable<reverse_iterator<It>> = is_writable<It>;
template <class It, class Map>
inline constexpr bool is_writable<permutation_iterator<It, Map>> = is_writable<It>;
template <class It, class F>
inline constexpr bool is_writable<transform_output_iterator<It, F>> = is_writable<It>;
template <class... Its>
inline constexpr bool is_writable<zip_iterator<Its...>> = (is_writable<Its> && ...);

template <class It>
inline constexpr bool is_discard = false;
template <class T>
inline constexpr bool is_discard<discard_iterator<T>> = true;

/// The address of a contiguous iterator. A system adds the iterators of its own libraries.
template <class It>
struct contiguous {};
template <std::contiguous_iterator It>
struct contiguous<It> {
    static auto* address(const It& it) { return std::to_address(it); }
};

template <class It>
concept has_address = requires(const It& it) { contiguous<It>::address(it); };

template <class It>
inline constexpr bool is_transform = false;
template <class It, class F>
inline constexpr bool is_transform<transform_iterator<It, F>> = true;

template <class It>
inline constexpr bool is_zip = false;
template <class... Its>
inline constexpr bool is_zip<zip_iterator<Its...>> = true;

template <class It>
inline constexpr bool is_member = false;
template <class It, class Member>
inline constexpr bool is_member<member_iterator<It, Member>> = true;

template <class It>
inline constexpr bool is_moving = false;
template <class It>
inline constexpr bool is_moving<std::move_iterator<It>> = true;

template <class It>
inline constexpr bool is_reversed = false;
template <class It>
inline constexpr bool is_reversed<std::reverse_iterator<It>> = true;
template <class It>
inline constexpr bool is_reversed<reverse_iterator<It>> = true;

template <class It>
inline constexpr bool is_strided = false;
template <class It>
inline constexpr bool is_strided<strided_iterator<It>> = true;

template <class It>
inline constexpr bool is_permutation = false;
template <class It, class Map>
inline constexpr bool is_permutation<permutation_iterator<It, Map>> = true;

template <class It>
inline constexpr bool is_transform_output = false;
template <class It, class F>
inline constexpr bool is_transform_output<transform_output_iterator<It, F>> = true;

/// Whether reading an element calls the functor of a `transform_iterator`.
template <class It>
inline constexpr bool has_functor = [] {
    if constexpr (is_strided<It> || is_reversed<It> || is_member<It>)
        return has_functor<std::remove_cvref_t<decltype(std::declval<It>().base())>>;
    else
        return is_transform<It>;
}();
template <class... Its>
inline constexpr bool has_functor<zip_iterator<Its...>> = (has_functor<Its> || ...);
template <class It, class Map>
inline constexpr bool has_functor<permutation_iterator<It, Map>> =
    has_functor<It> || has_functor<Map>;

/// `adapt(it)`, or for a zip the zip of its adapted columns.
template <class It, class Adapt>
auto adapt_columns(const It& it, const Adapt& adapt) {
    if constexpr (is_zip<It>)
        return std::apply(
            [&](const auto&... part) {
                return zip_iterator<decltype(detail::adapt_columns(part, adapt))...>(
                    detail::adapt_columns(part, adapt)...);
            },
            it.parts());
    else
        return adapt(it);
}

template <class It>
auto strided_columns(const It& it, std::ptrdiff_t stride, std::ptrdiff_t position) {
    return detail::adapt_columns(it, [&](const auto& column) {
        return weft::make_strided_iterator(column, stride) + position;
    });
}

/// `it`, with each contiguous iterator in it as an address. So all of those share one instance of
/// each kernel, and no kernel carries their bounds. Systems also meet no `reverse_iterator`, which
/// becomes a stride, and no reordered zip, which becomes a zip of reordered columns.
template <class It>
auto unwrap(const It& it) {
    if constexpr (has_address<It>)
        return contiguous<It>::address(it);
    else if constexpr (is_transform<It>)
        return weft::make_transform_iterator(detail::unwrap(it.base()), it.functor());
    else if constexpr (is_member<It>)
        return weft::make_member_iterator(detail::unwrap(it.base()), it.member());
    else if constexpr (is_zip<It>)
        return std::apply(
            [](const auto&... part) { return weft::make_zip_iterator(detail::unwrap(part)...); },
            it.parts());
    else if constexpr (is_transform_output<It>)
        return weft::make_transform_output_iterator(detail::unwrap(it.base()), it.functor());
    else if constexpr (is_strided<It>)
        return detail::strided_columns(detail::unwrap(it.base()), it.stride(), it.position());
    else if constexpr (is_reversed<It> && std::derived_from<It, iterator_facade<It>>)
        return detail::strided_columns(detail::unwrap(it.base()), -1, 1);
    else if constexpr (is_permutation<It>)
        return detail::adapt_columns(detail::unwrap(it.base()), [&](const auto& column) {
            return weft::make_permutation_iterator(column, detail::unwrap(it.map()));
        });
    else
        return it;
}

/// The element type of an output that takes values of any type.
template <class T>
inline constexpr bool takes_any = std::same_as<T, discarded>;
template <class It, class F>
inline constexpr bool takes_any<untransformed<It, F>> = true;

/// Of two types that meet in an accumulation, the one that loses less; `A` if they tie.
template <class A, class B>
constexpr auto wider_of() {
    using std::type_identity;
    if constexpr (takes_any<B>)
        return type_identity<A>{};
    else if constexpr (!std::is_arithmetic_v<B>)
        return type_identity<std::conditional_t<std::is_convertible_v<A, B>, B, A>>{};
    else if constexpr (!std::is_arithmetic_v<A>)
        return type_identity<A>{};
    else if constexpr (std::is_integral_v<A> == std::is_integral_v<B>)
        return type_identity<
            std::conditional_t<(sizeof(B) > sizeof(A) || std::same_as<A, bool>), B, A>>{};
    else if constexpr (sizeof(A) > sizeof(float) || sizeof(B) > sizeof(float))
        return type_identity<std::common_type_t<A, B, double>>{};
    else
        return type_identity<float>{};
}

template <class A, class B>
struct widen_to : decltype(wider_of<A, B>()) {};

template <class A, class B>
using wider = typename widen_to<A, B>::type;

template <class... A, class... B>
struct widen_to<std::tuple<A...>, std::tuple<B...>> {
    using type = std::tuple<wider<A, B>...>;
};

/// The functor of an output does not say what it takes. So a number is promoted, and widened to
/// what that output stores unless this would turn an integer into a floating number or back.
template <class A, class It, class F>
    requires std::is_arithmetic_v<A>
struct widen_to<A, untransformed<It, F>> {
    using promoted = decltype(+A{});
    using widened = wider<promoted, value_of<It>>;
    using type = std::conditional_t<std::is_arithmetic_v<widened> &&
                                        std::is_integral_v<widened> == std::is_integral_v<A>,
                                    widened, promoted>;
};

template <class T, class Element>
struct convert_for : std::conditional<takes_any<Element>, T, Element> {};
template <class... T, class... Elements>
    requires(sizeof...(T) == sizeof...(Elements))
struct convert_for<std::tuple<T...>, std::tuple<Elements...>> {
    using type = std::tuple<typename convert_for<T, Elements>::type...>;
};

/// What a `T` becomes as it is written to `Out`.
template <class T, class Out>
using written_as = typename convert_for<T, value_of<Out>>::type;

/// The type in which the elements of `In` are folded on their way to `Out`.
template <class In, class Out>
using accumulator =
    wider<value_of<In>, std::conditional_t<is_discard<Out>, discarded, value_of<Out>>>;

} // namespace detail

/// A random-access iterator over elements that `System` can read.
template <class It, class System>
concept iterator_on =
    detail::random_access<It> &&
    detail::reaches<System, It>; // if not, copy the data to a weft::allocation<System, T>

/// A random-access iterator over elements that `System` can write.
template <class It, class System>
concept output_on = iterator_on<It, System> && detail::is_writable<It>;

} // namespace weft
