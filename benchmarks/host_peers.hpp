#pragma once

#include "workload.hpp"

namespace bench {

/// memcpy, Thrust on TBB, and `std::execution::par`.
template <class T>
void enter_host_peers(workload<weft::cpu, T>& work);

} // namespace bench
