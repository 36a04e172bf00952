// cpu and avx2 beside their peers, in multiples of a memcpy of the input on all threads.
#include "contest.hpp"
#include "host_peers.hpp"
#include "workload.hpp"

#include <weft/weft.hpp>

#include <cstdio>
#include <exception>

int main(int argc, char** argv) try {
    bench::workload<weft::cpu> work(std::size_t{1} << 24);
    for (const weft::backend& backend : weft::backend::available())
        backend.visit([&]<class System>(System) { bench::enter_weft<System>(work); });
    bench::enter_host_peers(work);

    std::printf("%s\n", weft::parallel<weft::cpu>::capabilities().device.c_str());
    return bench::run_contest(argc, argv, {bench::yardstick::best, "copy", "memcpy"});
} catch (const std::exception& failure) {
    std::fprintf(stderr, "%s\n", failure.what());
    return 1;
}
