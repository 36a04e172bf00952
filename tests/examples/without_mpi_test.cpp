// The examples' ranks in a build that has no MPI.
#include "../../examples/common/ranks.hpp"

#include <gtest/gtest.h>

#include <cstdlib>
#include <stdexcept>

namespace {

// NOLINTBEGIN(concurrency-mt-unsafe)
TEST(without_mpi, one_task_of_a_batch_system_runs_and_several_are_refused) {
    int runs = 0;
    const auto work = [&](const weft::distributed::communicator&) { ++runs; };
    setenv("PMI_RANK", "0", 1);
    example::on_every_rank(work);
    setenv("PMI_SIZE", "2", 1);
    EXPECT_THROW(example::on_every_rank(work), std::runtime_error);
    EXPECT_EQ(runs, 1);
}
// NOLINTEND(concurrency-mt-unsafe)

} // namespace
