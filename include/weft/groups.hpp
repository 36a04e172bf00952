// Kernels whose threads work together.
#pragma once

#include <weft/core/context.hpp>
#include <weft/core/effects.hpp>
#include <weft/core/error.hpp>
#include <weft/dispatch/system_list.hpp>
#include <weft/dispatch/vetting.hpp>
#include <weft/lanes.hpp>
#include <weft/lanes/group/group.hpp>
#include <weft/lanes/group/merge.hpp>
#include <weft/lanes/group/scan.hpp>
#include <weft/lanes/group/shared_array.hpp>
#include <weft/lanes/group/sort.hpp>
#include <weft/lanes/group/tiles.hpp>
#include <weft/systems/contract.hpp>

#include <algorithm>
#include <climits>
#include <cstddef>
#include <utility>

namespace weft {

/// What the current context of `System` allows one group.
template <class System>
group_limits limits_of_groups() {
    context<System>::current();
    return do_limits_of_groups(detail::on<System>{});
}

/// Runs `count` groups of `Threads` threads, in no order. Each thread calls `f(group, arrays...)`,
/// with a `shared_array` for each `shared`.
template <class System, unsigned Threads, class F, class... T>
void for_each_group(std::size_t count, const F& f, shared<T>... arrays) {
    static_assert(Threads % 64 == 0 && Threads > 0 && Threads <= 1024,
                  "a group has a multiple of 64 threads, and at most 1024");
    using detail::message;
    const group_limits most = limits_of_groups<System>();
    if (count > INT_MAX)
        throw invalid_argument(
            message("for_each_group: ", count, " groups are more than ", INT_MAX));
    if (Threads > most.threads)
        throw invalid_argument(message("for_each_group: ", Threads, " threads in a group, but ",
                                       System::name, " allows at most ", most.threads));
    const std::size_t bytes =
        (std::size_t{0} + ... + (std::min<std::size_t>(arrays.size, UINT_MAX) * sizeof(T)));
    if (std::cmp_greater(bytes, most.shared_bytes))
        throw invalid_argument(message("for_each_group: ", bytes, " bytes of shared memory, but ",
                                       System::name, " allows a group at most ",
                                       most.shared_bytes));
    if (count == 0) return;
    const detail::rules_scope may_write({});
    do_for_each_group<Threads>(detail::vetting<System>(count).kernel(f).system(),
                               static_cast<unsigned>(count), f, arrays...);
}

} // namespace weft
