#include "ranks.hpp"

#include "command_line.hpp"

#ifdef WEFT_EXAMPLES_WITH_MPI
#include <weft/distributed/mpi.hpp>
#endif

#include <cstdlib>
#include <exception>
#include <stdexcept>
#include <string_view>

namespace example {

using weft::detail::environment;
using weft::distributed::communicator;

#ifdef WEFT_EXAMPLES_WITH_MPI

void on_every_rank(const std::function<void(const communicator&)>& work) {
    // Starting MPI takes longer than a small job, so it waits for a sign from a launcher.
    if (environment("OMPI_COMM_WORLD_SIZE").empty() && environment("PMIX_RANK").empty() &&
        environment("PMI_RANK").empty())
        return work({});

    int provided = 0;
    MPI_Init_thread(nullptr, nullptr, MPI_THREAD_SERIALIZED, &provided);
    const communicator ranks(MPI_COMM_WORLD);
    weft::distributed::take_own_gpu(ranks);
    bool has_failed = false;
    try {
        ranks.together([&] { work(ranks); });
    } catch (const std::exception& failure) {
        if (ranks.rank() == 0) report(failure);
        has_failed = true;
    }
    // A launcher ends all ranks once one exits with a failure, so none leaves before the report.
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Finalize();
    if (has_failed) throw reported_failure();
}

#else

void on_every_rank(const std::function<void(const communicator&)>& work) {
    // Batch systems set these for a single task too.
    const auto exceeds = [](const char* name, std::string_view alone) {
        return !environment(name).empty() && environment(name) != alone;
    };
    if (exceeds("OMPI_COMM_WORLD_SIZE", "1") || exceeds("PMI_SIZE", "1") ||
        exceeds("PMIX_RANK", "0") || exceeds("PMI_RANK", "0"))
        throw std::runtime_error("this build has no MPI; install it (libopenmpi-dev), and build "
                                 "with -DWEFT_ENABLE_MPI=ON");
    work({});
}

#endif

} // namespace example
