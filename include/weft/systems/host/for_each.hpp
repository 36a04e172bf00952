// for_each and transform on the host.
#pragma once

#include <weft/core/arguments.hpp>
#include <weft/core/iterators.hpp>
#include <weft/core/systems.hpp>
#include <weft/lanes/functional.hpp>
#include <weft/systems/host/scattered.hpp>
#include <weft/systems/host/schedule.hpp>
#include <weft/systems/host/tuning.hpp>

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <functional>

namespace weft::detail::host_impl {

/// Covers `n` elements with calls of `body(tile)`, each a whole number of grains but the last.
template <class System, class Body>
void share_elements(std::size_t n, std::size_t grain, const Body& body) {
    share_range<System>(tiling{n, grain}.count(), [&](std::size_t first, std::size_t last) {
        body(tile{first * grain, std::min(last * grain, n) - first * grain});
    });
}

/// One call of a user's functor may be worth a thread, so its grain is as fine as the lanes allow.
template <class System, class F>
inline constexpr std::size_t grain_for = lanewise_function<F> ? driver<System>::lane_width : 1;

template <host_system System, class In, class F>
void do_for_each(on<System> system, In first, std::size_t n, F& f, launch) {
    share_elements<System>(n, grain_for<System, F>, [&](tile part) {
        for_each_tile<kernel_copy<F>>(system, advanced(first, part.offset), part.size, f);
    });
}

template <host_system System, class In, class Out, class F>
void do_transform(on<System> system, In first, std::size_t n, Out out, F& f) {
    constexpr bool only_moves =
        std::same_as<F, std::identity> &&
        (std::is_pointer_v<In> || std::same_as<In, constant_iterator<value_of<In>>>);
    constexpr std::size_t grain =
        only_moves ? tuning::tile_size<value_of<Out>> : grain_for<System, F>;
    const stores mode = stores_for(first, n, out);
    share_elements<System>(n, grain, [&](tile part) {
        const auto write = [&](tile block, const auto& to) {
            transform_tile<kernel_copy<F>>(system, advanced(first, part.offset + block.offset),
                                           block.size, to, f, mode);
        };
        if constexpr (picks_from_memory<Out>)
            for_each_prefetched(advanced(out, part.offset), part.size, write);
        else
            write(tile{0, part.size}, advanced(out, part.offset));
    });
}

} // namespace weft::detail::host_impl
