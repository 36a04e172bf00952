// The processes of one run: those that mpirun has started, or this one alone.
#pragma once

#include <weft/distributed/communicator.hpp>

#include <functional>

namespace example {

/// Calls `work` in each process, on its own GPU. If any fail, all do, and one gives the reason.
void on_every_rank(const std::function<void(const weft::distributed::communicator&)>& work);

} // namespace example
