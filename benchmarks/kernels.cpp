// Groups, structs, random numbers and chains of calls on every system, each beside its peer.
#include "chain.hpp"
#include "contest.hpp"
#include "histogram.hpp"
#include "nbody.hpp"
#include "random.hpp"
#include "structs.hpp"

#include <weft/weft.hpp>

#include <string>

int main(int argc, char** argv) {
    return bench::run_contest(argc, argv, {"kernels", bench::yardstick::median, "", "CUB"}, [] {
        std::string devices;
        for (const weft::backend& backend : weft::backend::available()) {
            const std::string device = backend.capabilities().device;
            if (!devices.ends_with(device)) devices += (devices.empty() ? "" : "; ") + device;
            backend.visit([]<class System>(System) {
                bench::enter_histogram<System>();
                bench::enter_nbody<System>();
                bench::enter_chain<System>();
                bench::enter_structs<System>();
                bench::enter_random<System>();
            });
            if (backend.name() == "cpu") break; // only software drivers follow
        }
        return devices;
    });
}
