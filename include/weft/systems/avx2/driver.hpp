#pragma once

#include <weft/core/context.hpp>
#include <weft/core/error.hpp>
#include <weft/core/systems.hpp>
#include <weft/systems/avx2/pack.hpp>
#include <weft/systems/host/driver.hpp>

#include <utility>

namespace weft::detail::avx2_impl {

using namespace host_impl;

struct avx2_tag : host_tag {
    /// Cleared for a call with a functor that would be wrong on packs.
    bool uses_packs = true;
    /// Whether a functor of the call has a `while_`, and whether one may round differently on packs
    /// than on scalars.
    bool loops = false, rounds_by_form = false;
    /// Whether one calls `exp` or its like. Its results then come too slowly to stream: loads would
    /// wait behind the streamed stores, which more than doubles the time.
    bool computes_long = false;

    /// Whether the clock may choose between packs and scalars.
    bool races() const { return uses_packs && loops && !rounds_by_form; }
};

} // namespace weft::detail::avx2_impl

/// Every primitive asks for its context first, so no AVX2 code runs unless this check has passed.
template <>
class weft::detail::driver<weft::avx2>
    : public host_impl::host_driver<avx2, avx2_impl::pack_width> {
public:
    using tag = avx2_impl::avx2_tag;

    template <class... Arguments>
    explicit driver(Arguments&&... arguments) : host_driver(std::forward<Arguments>(arguments)...) {
        __builtin_cpu_init(); // a static constructor may be the caller
        if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("bmi") ||
            !__builtin_cpu_supports("bmi2") || !__builtin_cpu_supports("popcnt") ||
            !__builtin_cpu_supports("fma"))
            throw unavailable(
                "avx2 is unavailable: this processor lacks AVX2, BMI1, BMI2, POPCNT or FMA");
    }
};
