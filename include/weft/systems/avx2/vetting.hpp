// Whether a lanewise functor gives on packs what it gives on scalars.
//
// Once for each call of a primitive, the functor runs on inspected lanes, with no lane active. So
// the answer does not depend on the data, and the kernels need no check of their own. A functor
// that changes a plain variable under lane control, or puts lanes or an atomic's result into one,
// then runs element by element.
#pragma once

#include <weft/core/effects.hpp>
#include <weft/core/function_ref.hpp>
#include <weft/core/iterator_traits.hpp>
#include <weft/core/systems.hpp>
#include <weft/lanes/functional.hpp>
#include <weft/lanes/stack_watch.hpp>
#include <weft/systems/avx2/access.hpp>
#include <weft/systems/avx2/driver.hpp>
#include <weft/systems/avx2/engine.hpp>
#include <weft/systems/avx2/for_each.hpp>
#include <weft/systems/avx2/inspection.hpp>

#include <cstddef>
#include <tuple>
#include <type_traits>

namespace weft::detail::avx2_impl {

template <class T>
struct inspected {
    using type = lane_on<T, inspected_lanes>;
};

/// An element as `for_each` passes it, which for a zip is a tuple of references.
template <class It>
struct inspected_element {
    typename inspected<value_of<It>>::type passed;
};
template <class... Its>
struct inspected_element<zip_iterator<Its...>> {
    std::tuple<inspected_element<Its>...> parts;
    std::tuple<decltype(inspected_element<Its>::passed)&...> passed =
        std::apply([](auto&... part) { return std::tie(part.passed...); }, parts);
};

[[gnu::noinline]] WEFT_AVX2 stack_watch::findings watch_with_no_lanes(function_ref<> functor,
                                                                      bool is_noexcept) {
    const rules_scope idle({.must_be_pure = current_rules.must_be_pure, .idle = true});
    const lane_scope scope;
    activate(splat(false));
    return stack_watch::over(functor, is_noexcept);
}

template <class F>
bool suits_packs(bool is_noexcept, function_ref<> call) {
    try {
        const stack_watch::findings found = watch_with_no_lanes(call, is_noexcept);
        return !found.changed_plain_variable && !found.nested_too_deep && !found.was_blind &&
               !found.met_unsteady_value;
    } catch (const impure_functor& caught) {
        blame<F>(caught);
    } catch (...) {
        return false; // on scalars it either works, or throws at an element that calls for it
    }
}

/// Whether the compiler may fuse or reorder floating operations, which it does in each form of a
/// functor as it sees fit.
#if defined(__FMA__) || defined(__ASSOCIATIVE_MATH__) || defined(__FAST_MATH__)
inline constexpr bool rounds_freely = true;
#else
inline constexpr bool rounds_freely = false;
#endif

template <class F>
void inspect(on<avx2>& system, bool is_noexcept, function_ref<> call) {
    inspected_habits = {};
    system.uses_packs = suits_packs<F>(is_noexcept, call);
    system.loops |= inspected_habits.loops;
    system.computes_long |= inspected_habits.has_elementary;
    system.rounds_by_form |= rounds_freely && inspected_habits.has_floats;
}

/// What a standard function does is known, so only the user's are inspected.
template <class... Arguments, declared_lanewise F>
    requires takes_packs<F, Arguments...> &&
             lane_value<plain_t<std::invoke_result_t<F&, const Arguments&...>>>
void vet_function(on<avx2>& system, F& f, std::size_t n) {
    if (n < pack_width || !system.uses_packs) return;
    constexpr bool is_noexcept =
        std::is_nothrow_invocable_v<const F&, typename inspected<Arguments>::type&...>;
    inspect<std::remove_const_t<F>>(system, is_noexcept, [&] {
        const kernel_copy<F> own = f; // on the stack, so that its mutable members are watched
        std::tuple<typename inspected<Arguments>::type...> arguments;
        std::apply([&](auto&... lanes) { (void)own(lanes...); }, arguments);
    });
}

template <class In, declared_lanewise F>
    requires visits_packs<F, In>
void vet_visitor(on<avx2>& system, F& f, std::size_t n) {
    if (n < pack_width || !system.uses_packs) return;
    constexpr bool is_noexcept =
        std::is_nothrow_invocable_v<const F&, decltype(inspected_element<In>::passed)&>;
    inspect<F>(system, is_noexcept, [&] {
        const kernel_copy<F> own = f;
        inspected_element<In> element;
        (void)own(element.passed);
    });
}

} // namespace weft::detail::avx2_impl
