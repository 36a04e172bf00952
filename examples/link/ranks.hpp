// The processes of one run: those that mpirun has started, or this one alone.
#pragma once

#include <weft/linkage/team.hpp>

#include <functional>

namespace linker {

struct rank {
    weft::linkage::team team{};
    unsigned on_machine = 0; ///< Its number among those that share this machine.

    bool leads() const { return team.member == 0; }
};

/// Calls `work` in each process. If any fail, all do, and the first of them gives the reason.
void on_every_rank(const std::function<void(const rank&)>& work);

} // namespace linker
