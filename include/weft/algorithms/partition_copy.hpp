#pragma once

#include <weft/parallel.hpp>

#include <algorithm>
#include <cstddef>

namespace weft {
namespace detail {

WEFT_NAME_CALL(partition_copy);

template <class System, class In, class OutTrue, class OutFalse, class Pred, class Slot>
auto split_by_predicate(In first, size_on<System> n, OutTrue out_true, OutFalse out_false,
                        Pred& pred, Slot slot) {
    auto kept = counting<System, partition_copy_call>(slot, n.bound(), out_true);
    auto rest = counting<System, partition_copy_call>(slot, n.bound(), out_false);
    n = rest.reads(first, kept.reads(first, n));

    // The outputs take `n` elements between them, so one ends at the other only if that lies less
    // than `n - 1` ahead. Two that run towards each other meet at every split or at none.
    const std::size_t most = n.bound() > 0 ? n.bound() - 1 : 0;
    kept.end_at(out_false, most);
    if (kept.room() > 0) rest.end_at(out_true, most);
    const std::size_t share = std::min(kept.room(), most);
    require_apart<System>("partition_copy", out_true, share, out_false,
                          std::min(rest.room(), n.bound() - share));

    const auto size = kept.run([&](auto count) {
        queue_copy_if(first, n, detail::unwrap(out_true), kept.room(), pred, count,
                      rejects{detail::unwrap(out_false), rest.room()});
    });
    rest.admit_rest(n, size);
    return size;
}

} // namespace detail

/// Copies the elements that satisfy `pred` to `out_true` and the others to `out_false`, both in
/// order, and returns how many satisfy it. Each output needs room for its share, and must not
/// overlap the input.
template <class System, iterator_on<System> In, output_on<System> OutTrue,
          output_on<System> OutFalse, class Pred>
std::size_t partition_copy(In first, size_on<System> n, OutTrue out_true, OutFalse out_false,
                           Pred pred) {
    return detail::split_by_predicate(first, n, out_true, out_false, pred, detail::no_slot{});
}

/// Leaves the count in `slot`, and returns the size of `out_true` without waiting.
template <class System, iterator_on<System> In, output_on<System> OutTrue,
          output_on<System> OutFalse, class Pred>
size_on<System> partition_copy(In first, size_on<System> n, OutTrue out_true, OutFalse out_false,
                               Pred pred, count_slot<System> slot) {
    return detail::split_by_predicate(first, n, out_true, out_false, pred, slot);
}

} // namespace weft
