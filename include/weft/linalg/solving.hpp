#pragma once

#include <weft/linalg/base.hpp>
#include <weft/linalg/elements.hpp>
#include <weft/linalg/matrices.hpp>

#include <string_view>

namespace weft::linalg::detail {

/// Checks `a x = b`, and calls `solve` with a copy of `b` on `Home`, by columns. It leaves `x` in
/// the top rows of that.
template <class Home, class A, class System, class T, class Target, class Solve>
void solve_on(std::string_view call, const A& a, matrices<System, const T> b, Target x,
              const Solve& solve) {
    static_assert(std::same_as<Target, matrices<System, T>>,
                  "the operands of a call have one system and one element type");
    if (a.rows != b.rows || a.columns != x.rows || b.columns != x.columns || a.count != b.count ||
        a.count != x.count)
        throw invalid_argument(message(call, ": wrong shapes: ", a.shape(), " times ", x.shape(),
                                       " does not give ", b.shape()));
    if (x.empty()) return;
    const owned_matrices<Home, T> sides = copy_on<Home>(b);
    solve(*sides);
    copy_elements(sides->block(0, 0, x.rows, x.columns).read(), x);
}

} // namespace weft::linalg::detail
