// Calling a predicate of the user's from a functor of weft's.
#pragma once

#include <weft/core/effects.hpp>
#include <weft/dispatch/vetting.hpp>
#include <weft/lanes.hpp>

#include <type_traits>

namespace weft::detail {

/// `pred(arguments...)` as a `bool` in each lane.
WEFT_HOST_CALLS_ALLOWED
template <class Pred, class... Arguments>
WEFT_HD inline lane_on<bool, engine_of<Arguments...>> holds(const Pred& pred,
                                                            const Arguments&... arguments) {
    if constexpr (!std::is_void_v<engine_of<Arguments...>>) {
        return cast<bool>(call_on_lanes(pred, arguments...));
    } else if constexpr (std::is_invocable_v<const Pred&, const Arguments&...>) {
        return static_cast<bool>(pred(arguments...));
    } else {
        Pred own = pred; // its call operator is not const, as on the host a `__device__` lambda's
        return static_cast<bool>(own(arguments...));
    }
}

/// Calls `f()` within a kernel. A system that traces finds here whether it writes to memory, which
/// is an error that names `Pure`. For the others, see `require_pure`.
WEFT_HOST_CALLS_ALLOWED
template <class System, class Pure, class F>
WEFT_HD inline void without_writes(const F& f) {
    if constexpr (traces_functors<System>)
        purely<Pure>(f);
    else
        f();
}

/// Shows the functors of `first`, and `pred` on `Arguments`, to a system that finds impure ones
/// before they run.
template <class System, class... Arguments, class In, class Pred>
void require_pure(const In& first, Pred pred) {
    purely<Pred>([&] { vetting<System>(0).iterator(first).template function<Arguments...>(pred); });
}

/// The result's type is spelled out, since the host cannot deduce that of a `__device__` lambda.
template <bool Answer, class Pred>
struct answers {
    Pred pred;

    template <class U>
    WEFT_HD lane_on<bool, engine_of<U>> operator()(const U& x) const {
        return Answer ? detail::holds(pred, x) : !detail::holds(pred, x);
    }
};

/// A predicate for whether `pred` gives `Answer` for a `T`. It takes packs of numbers if that does.
template <bool Answer, class T, class Pred>
auto answering(const Pred& pred) {
    if constexpr (lanewise_function<Pred> && has_only_numbers<T>)
        return lanewise<answers<Answer, Pred>>{{pred}};
    else
        return answers<Answer, Pred>{pred};
}

} // namespace weft::detail
