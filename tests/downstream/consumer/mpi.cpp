#include <weft/distributed.hpp>
#include <weft/weft.hpp>

#include <exception>
#include <iostream>

int main(int argc, char** argv) try {
    MPI_Init(&argc, &argv);
    const int sum = weft::distributed::sum<weft::cpu>(
        weft::distributed::communicator(MPI_COMM_WORLD), weft::counting_iterator(1), 100);
    MPI_Finalize();
    return sum == 5050 ? 0 : 1;
} catch (const std::exception& failure) {
    std::cerr << failure.what() << '\n';
    return 1;
}
