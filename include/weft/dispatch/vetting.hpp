// Shows each functor of a call to the system before the call runs.
//
// avx2 learns whether it can use packs, and cuda whether a functor writes to memory. cpu and vulkan
// need no such step: one finds out as it runs, and the other as it traces.
#pragma once

#include <weft/core/context.hpp>
#include <weft/core/effects.hpp>
#include <weft/core/iterator_traits.hpp>
#include <weft/core/size.hpp>
#include <weft/core/systems.hpp>
#include <weft/dispatch/system_list.hpp>
#include <weft/lanes/functional.hpp>
#include <weft/lanes/report.hpp>
#include <weft/systems/contract.hpp>

#include <concepts>
#include <cstddef>
#include <functional>
#include <iterator>
#include <tuple>
#include <type_traits>

namespace weft::detail {

/// Lanes would share the members of a functor, so it cannot change them.
template <class System, class F, class... Arguments>
constexpr void require_const_call() {
    if constexpr (!traces_functors<System> && requires { typename F::is_lanewise; })
        static_assert(std::invocable<const F&, Arguments...> || !std::invocable<F&, Arguments...>,
                      "a lanewise functor is copied, so a change to a member would be lost: make "
                      "its call operator const, and write results with weft::store or an atomic");
}

/// Collects what a system learns from the functors of a call on `n` elements.
template <class System>
class vetting {
public:
    /// Throws `unavailable` on a machine that lacks the system, before any of its code runs.
    explicit vetting(std::size_t n) : n_(n) {
        context<System>::current();
        current_rules.call = call_notes{.report_in_lanes = report_in_lanes_of<System>};
    }

    /// The first argument of the system's primitive.
    on<System> system() const { return system_; }

    /// Those of any `transform_iterator` within `it`.
    template <class It>
    vetting& iterator(const It& it) {
        if constexpr (is_transform<It>)
            iterator(it.base())
                .template function<value_of<std::remove_cvref_t<decltype(it.base())>>>(
                    it.functor());
        else if constexpr (is_permutation<It>)
            iterator(it.map()).iterator(it.base());
        else if constexpr (is_strided<It> || is_reversed<It> || is_member<It>)
            iterator(it.base());
        else if constexpr (is_zip<It>)
            std::apply([this](const auto&... part) { (this->iterator(part), ...); }, it.parts());
        return *this;
    }

    template <class... Arguments, class F>
    vetting& function(F& f) {
        require_const_call<System, std::remove_const_t<F>, const Arguments&...>();
        note<std::remove_const_t<F>>();
        if constexpr (requires { vet_function<Arguments...>(system_, f, n_); })
            vet_function<Arguments...>(system_, f, n_);
        return *this;
    }

    /// The functor of a `for_each`, which may change the elements of `In`.
    template <class In, class F>
    vetting& visitor(F& f) {
        require_const_call<System, F, std::iter_reference_t<In>&>();
        note<F>();
        if constexpr (requires { vet_visitor<In>(system_, f, n_); })
            vet_visitor<In>(system_, f, n_);
        return *this;
    }

    /// The functor of a `for_each_group`, which a system vets as it launches it.
    template <class F>
    vetting& kernel(const F&) {
        note<F>();
        return *this;
    }

private:
    /// The caller's `rules_scope` takes the name away again.
    template <class F>
    static void note() {
        if constexpr (!standard_function<F> && !std::same_as<F, std::identity>)
            current_rules.call.add(type_name<F>);
    }

    on<System> system_{};
    std::size_t n_;
};

/// Returns `call()`, in which a functor that writes to memory is an error. That names `F`, unless
/// the functor belongs to an iterator.
template <class F, class Call>
auto purely(const Call& call) {
    const rules_scope pure({.must_be_pure = true});
    try {
        return call();
    } catch (const impure_functor& caught) {
        blame<F>(caught);
    }
}

/// Returns `run(system)`, for a primitive that reads `in` and folds values of `Acc` with `op`.
template <class System, class Acc, class In, class Op, class Run>
auto folding(const In& in, std::size_t n, Op& op, const Run& run) {
    return purely<Op>([&] {
        return run(vetting<System>(n).iterator(in).template function<Acc, Acc>(op).system());
    });
}

/// A `transform` that checks neither room nor overlap. The caller's rules say whether `f` may
/// write.
template <class System, class In, class Out, class F>
void queue_transform(const In& first, size_on<System> n, const Out& out, F& f) {
    do_transform(
        vetting<System>(n.bound()).iterator(first).template function<value_of<In>>(f).system(),
        detail::unwrap(first), for_system(n), detail::unwrap(out), f);
}

} // namespace weft::detail
