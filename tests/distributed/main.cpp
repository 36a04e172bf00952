// Every rank runs every test, and the launcher fails if any rank does.
#include <weft/distributed.hpp>

#include <gtest/gtest.h>

#include <exception>
#include <iostream>

int main(int argc, char** argv) try {
    int provided = 0;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
    const weft::distributed::communicator ranks(MPI_COMM_WORLD);
    weft::distributed::take_own_gpu(ranks);
    GTEST_FLAG_SET(brief, ranks.rank() > 0);
    ::testing::InitGoogleTest(&argc, argv);
    const int status = RUN_ALL_TESTS();
    MPI_Finalize();
    return status;
} catch (const std::exception& failure) {
    std::cerr << failure.what() << '\n';
    return 1;
}
