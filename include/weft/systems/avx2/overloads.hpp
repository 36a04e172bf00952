// Whether packs of a struct reach the overload of a functor that the plain struct does.
//
// C++ cannot name the overload that a call picks. But it can set a rival beside the functor's own,
// a template that takes anything, and tell whether one of those is the better match.
#pragma once

#include <concepts>
#include <type_traits>
#include <utility>

namespace weft::detail::avx2_impl {

struct rival_wins {};

/// A constraint breaks a tie only between parameters of one form, so each form has its rival.
template <class U>
using by_value = U;
template <class U>
using by_const_reference = const U&;
template <class U>
using by_reference = U&;

template <class F, template <class> class Form>
struct with_rival : F {
    using F::operator();

    template <class U>
    rival_wins operator()(Form<U>) const;
    template <class U>
    rival_wins operator()(Form<U>, Form<U>) const;
};

template <class F, template <class> class Form, class... Arguments>
concept beats_rival = requires(const with_rival<F, Form>& f) {
    requires !std::same_as<decltype(f(std::declval<Arguments>()...)), rival_wins>;
};

/// Whether `F` has an overload that is special to the `Plain` arguments, and none for the `Packs`.
template <class F, template <class> class Form, class Plain, class Packs>
inline constexpr bool favours_plain = false;
template <class F, template <class> class Form, class... Plain, class... Packs>
    requires beats_rival<F, Form, Plain...> && (!beats_rival<F, Form, Packs...>)
inline constexpr bool favours_plain<F, Form, void(Plain...), void(Packs...)> = true;

/// Nothing can stand beside the overloads of a final class, so it may have any.
template <class F, class Plain, class Packs>
concept has_template_for_plain = std::is_final_v<F> || favours_plain<F, by_value, Plain, Packs> ||
                                 favours_plain<F, by_const_reference, Plain, Packs> ||
                                 favours_plain<F, by_reference, Plain, Packs>;

/// Whether `F` can take `Packs`, and has no overload of its own for the `Plain` arguments, which
/// packs would miss. No template can deduce from braces, so only a plain function takes those.
template <class F, class Plain, class Packs>
inline constexpr bool prefers_packs = false;
template <class F, class... Plain, class... Packs>
    requires(!requires(F& f, Plain... x) { f({x}...); }) &&
                (!has_template_for_plain<std::remove_cvref_t<F>, void(Plain...), void(Packs...)>) &&
                std::invocable<F&, Packs...>
inline constexpr bool prefers_packs<F, void(Plain...), void(Packs...)> = true;

} // namespace weft::detail::avx2_impl
