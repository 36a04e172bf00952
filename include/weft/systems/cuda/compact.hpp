#pragma once

#include <weft/core/iterator_traits.hpp>
#include <weft/core/systems.hpp>
#include <weft/core/workspace.hpp>
#include <weft/systems/cuda/call.hpp>
#include <weft/systems/cuda/for_each.hpp>
#include <weft/systems/cuda/interop.hpp>

#include <cub/device/device_select.cuh>

#include <cstddef>
#include <cstdint>

namespace weft::detail {

template <class In, class Out, class Pred>
std::size_t copy_if(on<cuda>, In first, std::size_t n, Out out, Pred& pred,
                    workspace<cuda>& scratch) {
    using value = value_of<In>;
    const cuda_call call("copy_if");
    if (n == 0) return 0;
    const returned<std::size_t> kept;
    call.run_cub(scratch, [&](void* storage, std::size_t& bytes) {
        return cub::DeviceSelect::If(
            storage, bytes, cub_input<value>(first), cub_output<value>(out), kept.address(),
            static_cast<std::int64_t>(n), returning<bool, value, Pred>{pred}, call.stream());
    });
    return kept.wait();
}

template <class In, class Out, class Flags>
std::size_t copy_flagged(on<cuda>, In first, std::size_t n, Out out, Flags flags,
                         workspace<cuda>& scratch) {
    using value = value_of<In>;
    const cuda_call call("copy_flagged");
    if (n == 0) return 0;
    const returned<std::size_t> kept;
    call.run_cub(scratch, [&](void* storage, std::size_t& bytes) {
        return cub::DeviceSelect::Flagged(
            storage, bytes, cub_input<value>(first), cub_input<bool>(flags), cub_output<value>(out),
            kept.address(), static_cast<std::int64_t>(n), call.stream());
    });
    return kept.wait();
}

} // namespace weft::detail
