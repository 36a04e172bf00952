#pragma once

#include <weft/algorithms/detail/temporary_columns.hpp>
#include <weft/dispatch/pure_inputs.hpp>
#include <weft/parallel.hpp>

#include <cstddef>
#include <functional>
#include <tuple>
#include <type_traits>

namespace weft {
namespace detail {

template <class Op>
struct difference_of_pair {
    mutable Op op;

    WEFT_HOST_CALLS_ALLOWED
    template <class Pair>
    WEFT_HD auto operator()(const Pair& pair) const {
        if constexpr (std::is_void_v<engine_of<Pair>>)
            return op(std::get<0>(pair), std::get<1>(pair));
        else
            return call_on_lanes(op, std::get<0>(pair), std::get<1>(pair));
    }
};

struct one_fewer {
    template <class U>
    WEFT_HD U operator()(const U& count) const {
        return weft::max(count, std::size_t{1}) - 1u;
    }
};

template <class System, class In, class Out, class Op>
void write_differences(In first, size_on<System> n, Out out, const Op& op) {
    using plain = difference_of_pair<Op>;
    const temporary<System, std::size_t> pairs(n.count().size());
    if (!n.count().empty())
        parallel<System>::transform(n.count().begin(), 1, pairs.view().begin(), one_fewer{});

    transform_purely(first, size_on<System>(1, n.count()), out);
    const auto rest = [&](auto difference) {
        transform_purely(zip_iterator(first + 1, first),
                         size_on<System>(n.bound() - 1, pairs.view()), out + 1, difference);
    };
    // A standard function would hand lanes of a struct to an operator that has not asked for them.
    if constexpr (requires { typename Op::is_lanewise; } ||
                  (lanewise_function<Op> && has_only_numbers<value_of<In>>))
        rest(lanewise<plain>{{op}});
    else
        rest(plain{op});
}

} // namespace detail

/// `out[0] = first[0]`, and `out[i] = op(first[i], first[i - 1])`. `out` is `first`, which costs a
/// copy, or does not overlap the input.
template <class System, iterator_on<System> In, output_on<System> Out, class Op = std::minus<>>
void adjacent_difference(In first, size_on<System> n, Out out, Op op = {}) {
    detail::require_one_to_one<System>("adjacent_difference", first, n, out);
    n = detail::for_system(n);
    if (n.bound() == 0) return;
    if (!detail::clearance_of<System>(out, 1, first, 1).in_place)
        return detail::write_differences(first, n, out, op);
    detail::temporary_columns<System, detail::value_of<In>> copy(n.bound());
    detail::transform_purely(first, n, copy.begin());
    detail::write_differences(copy.begin(), n, out, op);
}

} // namespace weft
