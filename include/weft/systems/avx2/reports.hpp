// A check or a print on plain values, in a functor that may be running on packs.
#pragma once

#include <weft/core/systems.hpp>
#include <weft/lanes/report.hpp>
#include <weft/systems/avx2/engine.hpp>

namespace weft::detail::avx2_impl {

inline void report_in_active_lanes(const report& made) {
    for (const auto is_active : active_lanes.words)
        if (is_active != 0) act_on(made);
}

} // namespace weft::detail::avx2_impl

template <>
inline constexpr auto weft::detail::report_in_lanes_of<weft::avx2> =
    &weft::detail::avx2_impl::report_in_active_lanes;
