#pragma once

#include <weft/parallel.hpp>

#include <cstddef>

namespace weft {
namespace detail {

WEFT_NAME_CALL(unique_by_key);

struct keep_first {
    using is_lanewise = void;

    WEFT_HOST_CALLS_ALLOWED
    template <class U>
    WEFT_HD U operator()(const U& first, const U&) const {
        return first;
    }
};

template <class System, class Keys, class Values, class OutKeys, class OutValues, class Slot>
auto first_of_runs(Keys keys, size_on<System> n, Values values, OutKeys out_keys,
                   OutValues out_values, Slot slot) {
    if constexpr (traces_functors<System> && !lane_value<value_of<Values>> && !is_zip<Values>) {
        // A trace hands a plain struct to a functor only within a tuple.
        return first_of_runs(keys, n, zip_iterator<Values>(values), out_keys,
                             zip_iterator<OutValues>(out_values), slot);
    } else {
        const zip_iterator outs(out_keys, out_values);
        auto call = counting<System, unique_by_key_call>(slot, n.bound(), outs);
        n = call.compacts(zip_iterator(keys, values), n);
        keep_first op;
        return compact_into<System>(call, detail::unwrap(outs), [&](auto to) {
            return call.run([&](auto count) {
                queue_reduce_by_key<value_of<Values>>(keys, n, values, to, call.room(), op, count);
            });
        });
    }
}

} // namespace detail

/// Copies the first element of each run of equal ones to `out`, and returns how many. After a sort
/// those are the distinct elements. `out` needs room for them. It is `first`, or does not overlap
/// the input.
template <class System, iterator_on<System> In, output_on<System> Out>
std::size_t unique(In first, size_on<System> n, Out out) {
    return parallel<System>::run_length_encode(first, n, out, make_discard_iterator());
}

/// Leaves the count in `slot`, and returns the size of the output without waiting.
template <class System, iterator_on<System> In, output_on<System> Out>
size_on<System> unique(In first, size_on<System> n, Out out, count_slot<System> slot) {
    return parallel<System>::run_length_encode(first, n, out, make_discard_iterator(), slot);
}

/// Copies the first key and the first value of each run of equal keys, and returns how many. The
/// outputs need room for them. Each is its input, or overlaps neither.
template <class System, iterator_on<System> Keys, iterator_on<System> Values,
          output_on<System> OutKeys, output_on<System> OutValues>
std::size_t unique_by_key(Keys keys, size_on<System> n, Values values, OutKeys out_keys,
                          OutValues out_values) {
    return detail::first_of_runs(keys, n, values, out_keys, out_values, detail::no_slot{});
}

template <class System, iterator_on<System> Keys, iterator_on<System> Values,
          output_on<System> OutKeys, output_on<System> OutValues>
size_on<System> unique_by_key(Keys keys, size_on<System> n, Values values, OutKeys out_keys,
                              OutValues out_values, count_slot<System> slot) {
    return detail::first_of_runs(keys, n, values, out_keys, out_values, slot);
}

} // namespace weft
