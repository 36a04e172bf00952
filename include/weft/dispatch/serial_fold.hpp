// A fold on the calling thread, for the host form of an algorithm that shares out its own work.
#pragma once

#include <weft/dispatch/system_list.hpp>
#include <weft/lanes/functional.hpp>
#include <weft/systems/host/loops.hpp>
#include <weft/systems/host/tuning.hpp>

#include <cstddef>
#include <utility>

namespace weft::detail {

/// Folds `n` elements onto `total`, in order. `system` comes from vetting the iterator and `op`.
template <host_system System, class Acc, class In, class Op>
inline Acc fold_serially(on<System> system, Acc total, const In& first, std::size_t n, Op& op) {
    if (n <= host_impl::tuning::few_elements)
        return host_impl::fold_onto(std::move(total), first, n, op);
    return combine(op, total, reduce_tile<Acc>(system, first, n, op));
}

} // namespace weft::detail
