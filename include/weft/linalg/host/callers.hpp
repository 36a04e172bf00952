// Threads that call OpenBLAS at the same time.
#pragma once

#include <weft/core/context.hpp>
#include <weft/parallel.hpp>

#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/task_arena.h>

#include <cstddef>
#include <utility>

namespace weft::linalg::detail {

/// Each caller holds one of OpenBLAS's buffers, and it may end the process when they run out.
/// Debian's has 128, of which its own threads keep up to 64.
inline constexpr int most_blas_callers = 32;

/// All calls share it, so the bound also holds for nested ones. It is never freed, since static
/// objects may make calls.
inline const context<cpu>& few_callers() {
    static const auto* const shared = new context<cpu>(*new tbb::task_arena(most_blas_callers));
    return *shared;
}

/// Calls `f(0)` to `f(n - 1)`, which call OpenBLAS, on the context's threads or else on fewer.
template <class System, class F>
void for_each_blas_call(std::size_t n, const F& f) {
    using tbb::global_control;
    if (std::cmp_less_equal(context<System>::current().native().threads(), most_blas_callers) ||
        std::cmp_less_equal(global_control::active_value(global_control::max_allowed_parallelism),
                            most_blas_callers))
        return parallel<System>::for_each(n, f);
    const auto scope = few_callers().make_current();
    parallel<cpu>::for_each(n, f);
}

} // namespace weft::linalg::detail
