// Waiting for what a primitive writes to a slot.
#pragma once

#include <weft/core/size.hpp>
#include <weft/systems/contract.hpp>

#include <string_view>
#include <utility>

namespace weft::detail {

/// Returns the `T` that `run(slot)` has a primitive write. `call` is the name for errors.
template <class System, class T, class Run>
inline T wait_for(std::string_view call, const Run& run) {
    returned<System, T> value(call);
    run(value.slot());
    return value.wait();
}

template <class System, class In, class Acc, class Op>
inline Acc reduce_and_wait(on<System> system, In first, size_on<System> n, Acc init, Op& op) {
    if (n.bound() == 0) return init;
    return wait_for<System, Acc>("reduce", [&](auto slot) {
        do_reduce(system, first, for_system(n), std::move(init), op, slot);
    });
}

} // namespace weft::detail
