#pragma once

#include <weft/core/effects.hpp>
#include <weft/core/iterator_traits.hpp>
#include <weft/systems/cpu/driver.hpp>
#include <weft/systems/host/loops.hpp>
#include <weft/systems/host/schedule.hpp>

#include <cstddef>

namespace weft::detail::cpu_impl {

template <class F, class In>
WEFT_SCALAR_KERNEL void for_each_tile(on<cpu>, In first, std::size_t n, F f) {
    const rules_scope stated_here({}); // so that the compiler drops each store's look at them
    for (std::size_t i = 0; i < n; ++i) {
        auto&& element = at(first, i); // named, so that `auto&` binds to a computed element too
        f(element);
    }
}

/// Only the functors of the input can be held to be pure, so without any the rules are a constant.
template <class In>
inline effect_rules rules_of_transform() {
    return {.must_be_pure = has_functor<In> && current_rules.must_be_pure};
}

template <class F, class In, class Out>
WEFT_SCALAR_KERNEL void transform_tile(on<cpu>, In first, std::size_t n, Out out, F f, stores) {
    const rules_scope stated_here(rules_of_transform<In>());
    for (std::size_t i = 0; i < n; ++i) {
        const value_of<In>& element = at(first, i); // a zip's references become values
        at(out, i) = static_cast<value_of<Out>>(f(element));
    }
}

} // namespace weft::detail::cpu_impl
