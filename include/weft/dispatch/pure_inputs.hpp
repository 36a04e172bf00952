// For algorithms that may read an element more than once. The functor of a `transform_iterator`
// then runs as often, so one that writes to memory is an error.
#pragma once

#include <weft/core/iterator_traits.hpp>
#include <weft/core/size.hpp>
#include <weft/core/systems.hpp>
#include <weft/dispatch/vetting.hpp>
#include <weft/systems/contract.hpp>

#include <functional>

namespace weft::detail {

/// Finds such functors before a GPU's kernel runs. The host finds them as it runs them `purely`.
template <class System, class... Ins>
void require_pure_inputs(const Ins&... inputs) {
    const auto vet = []<class In>([[maybe_unused]] const In& first) {
        if constexpr (!host_system<System> && has_functor<In>) {
            purely<In>([&] {
                [[maybe_unused]] auto system = vetting<System>(0).iterator(first).system();
                if constexpr (traces_functors<System>) vet_input(system, detail::unwrap(first));
            });
        }
    };
    (vet(inputs), ...);
}

/// A `transform` that checks neither room nor overlap, and whose input must be pure.
template <class System, class In, class Out, class F = std::identity>
void transform_purely(In first, size_on<System> n, Out out, F f = {}) {
    purely<F>([&] { detail::queue_transform(first, n, out, f); });
}

} // namespace weft::detail
