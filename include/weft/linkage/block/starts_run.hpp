#pragma once

#include <weft/lanes.hpp>
#include <weft/linkage/base.hpp>

namespace weft::linkage::detail {

/// 1 where a key differs from the one before it, so that a scan numbers the runs from 0.
template <class System>
struct starts_run {
    using is_lanewise = void;
    input<System, u64> keys;

    template <class U>
    WEFT_HD U operator()(const U& i) const {
        return load(keys, i) != load(keys, weft::max(i, 1u) - 1u);
    }
};

} // namespace weft::linkage::detail
