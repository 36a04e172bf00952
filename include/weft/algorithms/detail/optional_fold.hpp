#pragma once

#include <weft/lanes.hpp>
#include <weft/lanes/group/scan.hpp>

#include <tuple>

namespace weft::detail {

/// Gives any operator an identity. It folds tuples of a flag and a value, and the operator never
/// sees a value whose flag is 0.
template <class Op>
struct optional_fold {
    Op op;

    WEFT_HOST_CALLS_ALLOWED
    template <class Optional>
    WEFT_HD Optional operator()(const Optional& a, const Optional& b) const {
        auto value = std::get<1>(a);
        weft::if_(std::get<0>(b) != 0u, [&] {
            weft::if_(
                std::get<0>(a) != 0u, [&] { value = fold(op, value, std::get<1>(b)); },
                [&] { value = std::get<1>(b); });
        });
        return {std::get<0>(a) | std::get<0>(b), value};
    }
};

} // namespace weft::detail
