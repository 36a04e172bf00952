#pragma once

#include <weft/core/iterator_traits.hpp>
#include <weft/core/systems.hpp>
#include <weft/lanes/functional.hpp>
#include <weft/systems/host/loops.hpp>
#include <weft/systems/host/schedule.hpp>
#include <weft/systems/host/tuning.hpp>

#include <cstddef>
#include <optional>
#include <utility>

namespace weft::detail::host_impl {

/// Reduces tiles of a fixed size and folds them in order, so the bits of a floating result do not
/// depend on the threads.
template <class System, class In, class Acc, class Op>
[[gnu::noinline]] Acc reduce_tiles(on<System> system, In first, std::size_t n, Acc init, Op& op) {
    const tiling tiles{n, tuning::tile_size<value_of<In>>};
    const auto reduce_one = [&](tile part) {
        return reduce_tile<Acc>(system, advanced(first, part.offset), part.size, op);
    };
    if (tiles.count() == 1) return combine(op, init, reduce_one(tiles[0]));

    const temporary_objects<System, std::optional<Acc>> partial(tiles.count());
    share_range<System>(tiles.count(), [&](std::size_t k, std::size_t last) {
        for (; k < last; ++k)
            partial[k].emplace(reduce_one(tiles[k]));
    });
    for (std::size_t k = 0; k < tiles.count(); ++k)
        init = combine(op, init, *partial[k]); // NOLINT(bugprone-unchecked-optional-access)
    return init;
}

template <host_system System, class In, class Acc, class Op, class Out>
inline void do_reduce(on<System> system, In first, std::size_t n, Acc init, Op& op, Out result) {
    *result = static_cast<value_of<Out>>(n <= tuning::few_elements
                                             ? fold_onto(std::move(init), first, n, op)
                                             : reduce_tiles(system, first, n, std::move(init), op));
}

} // namespace weft::detail::host_impl
