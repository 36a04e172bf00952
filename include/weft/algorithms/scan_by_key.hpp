// Scans that start afresh at each run of keys that compare equal. They fold in the wider of the
// values' and the output's type. `out` is `values`, or overlaps neither input.
#pragma once

#include <weft/parallel.hpp>

#include <functional>
#include <string_view>
#include <type_traits>

namespace weft {
namespace detail {

template <class Acc, class System, class Keys, class Values, class Out, class Init, class Op>
void scan_runs(std::string_view name, Keys keys, size_on<System> n, Values values, Out out,
               const Init& init, Op& op) {
    require_room(name, "the key column", keys, n.bound());
    require_one_to_one<System>(name, values, n, out);
    require_apart<System>(name, keys, n.bound(), out, n.bound());
    n = for_system(n);
    if (n.bound() == 0) return;
    folding<System, Acc>(zip_iterator(keys, values), n.bound(), op, [&](auto system) {
        do_scan_by_key<Acc>(system, detail::unwrap(keys), for_system(n), detail::unwrap(values),
                            detail::unwrap(out), init, op);
    });
}

} // namespace detail

/// `out[i]` folds the values from the start of its run up to `i`.
template <class System, iterator_on<System> Keys, iterator_on<System> Values, output_on<System> Out,
          class Op = std::plus<>>
void inclusive_scan_by_key(Keys keys, size_on<System> n, Values values, Out out, Op op = {}) {
    using folded = detail::accumulator<Values, Out>;
    detail::scan_runs<folded>("inclusive_scan_by_key", keys, n, values, out, detail::no_init{}, op);
}

/// `out[i]` folds `init` and the values of its run that lie before `i`, in the type of `init` if
/// that is wider still.
template <class System, iterator_on<System> Keys, iterator_on<System> Values, output_on<System> Out,
          class T, class Op = std::plus<>>
void exclusive_scan_by_key(Keys keys, size_on<System> n, Values values, Out out, const T& init,
                           Op op = {}) {
    using folded = detail::wider<detail::accumulator<Values, Out>, std::decay_t<const T>>;
    constexpr std::string_view call = "exclusive_scan_by_key";
    detail::scan_runs<folded>(call, keys, n, values, out, detail::initial<folded, Op>(call, init),
                              op);
}

} // namespace weft
