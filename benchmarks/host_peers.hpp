#pragma once

#include "workload.hpp"

namespace bench {

/// Enters memcpy, Thrust on TBB, and the standard library's parallel algorithms.
void enter_host_peers(workload<weft::cpu>& work);

} // namespace bench
