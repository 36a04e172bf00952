// Which iterators a system takes, and the types that primitives derive from them.
#pragma once

#include <weft/core/iterators.hpp>
#include <weft/core/pointer.hpp>
#include <weft/core/systems.hpp>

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
template <class System, class... Its>
inline constexpr bool reaches<System, zip_iterator<Its...>> = (reaches<System, Its> && ...);

template <class It>
concept random_access = requires(It it, std::ptrdiff_t n) {
    typename value_of<It>;
    it[n];
    it + n;
    it - it;
};

/// Whether threads may write different elements at once. `std::vector<bool>` shares words.
template <class It>
inline constexpr bool is_writable = std::is_assignable_v<std::iter_reference_t<It>, value_of<It>> &&
                                    !std::same_as<std::iter_reference_t<It>, value_of<It>> &&
                                    !std::same_as<It, std::vector<bool>::iterator>;
template <class T>
inline constexpr bool is_writable<discard_iterator<T>> = true;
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

/// `it`, with each contiguous iterator in it as an address. So all of those share one instance of
/// each kernel, and no kernel carries their bounds.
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
    else
        return it;
}

/// Calls `visit` for each iterator that `it` reads or writes through its adaptors. Only a leaf is
/// reversed, and a `member_iterator` is a leaf.
template <class It, class Visit>
void for_each_leaf(const It& it, const Visit& visit) {
    if constexpr (is_transform<It> || is_moving<It>)
        for_each_leaf(it.base(), visit);
    else if constexpr (is_reversed<It>)
        for_each_leaf(it.base(), [&]<class Leaf>(const Leaf& leaf) {
            if constexpr (is_reversed<Leaf>)
                visit(leaf.base());
            else
                visit(std::reverse_iterator<Leaf>(leaf));
        });
    else if constexpr (is_zip<It>)
        std::apply([&](const auto&... part) { (for_each_leaf(part, visit), ...); }, it.parts());
    else
        visit(it);
}

/// Of two types that meet in an accumulation, the one that loses less; `A` if they tie.
template <class A, class B>
constexpr auto wider_of() {
    using std::type_identity;
    if constexpr (std::same_as<B, discarded>)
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
