#pragma once

#include <weft/core/config.hpp>
#include <weft/core/size.hpp>
#include <weft/lanes/control.hpp>
#include <weft/lanes/memory.hpp>
#include <weft/lanes/operators.hpp>

namespace weft {

/// The size, within a functor: its count if it has one, but never more than its bound.
template <class System>
WEFT_HD inline auto load(size_on<System> n) {
    using number = decltype(weft::load(n.count(), 0));
    if (n.count().empty()) return number(n.bound());
    const number count = weft::load(n.count(), 0);
    return number(weft::select(count < n.bound(), count, n.bound()));
}

} // namespace weft
