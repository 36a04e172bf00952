// Tells weft's own kernels from a user's. They are known to be right, so they skip some checks.
#pragma once

#include <type_traits>

namespace weft {
namespace detail {

/// A kernel on groups whose barriers never diverge, and whose own lambdas change no plain variable.
template <class F>
concept trusted_kernel = requires { typename F::is_trusted; };

/// One that vulkan need trace only once: it neither branches on its members, nor computes with them
/// before they are lanes.
template <class F>
concept fixed_kernel = requires { typename F::is_fixed; };

/// Argument-dependent lookup finds this for a lambda of this namespace, or of the next.
template <class Lambda>
void written_in_weft(const Lambda&);

} // namespace detail

namespace cooperative {
using detail::written_in_weft;
}

namespace detail::lookup {

void written_in_weft() = delete; // hides the other from ordinary lookup

template <class Body>
inline constexpr bool is_own = requires(const Body& body) { written_in_weft(body); };
/// A user's template would bring in the namespaces of its arguments.
template <template <class...> class Template, class... Arguments>
inline constexpr bool is_own<Template<Arguments...>> = false;

} // namespace detail::lookup

namespace detail {

/// Whether the body of an `if_` or a `while_` is weft's, and not in a functor that weft calls.
template <class Body>
concept own_body = lookup::is_own<std::remove_cv_t<Body>>;

} // namespace detail
} // namespace weft
