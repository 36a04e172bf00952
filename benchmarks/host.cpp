// cpu and avx2 beside their peers, in multiples of a memcpy of the input on all threads.
#include "contest.hpp"
#include "host_peers.hpp"
#include "labelling.hpp"
#include "workload.hpp"

#include <weft/weft.hpp>

#include <oneapi/tbb/task_arena.h>

#include <cstddef>
#include <string>
#include <utility>

namespace bench {
namespace {

/// Sorts of the kind `skewed` also get keys that are not uniform.
template <class T>
void enter_size(std::size_t n, result skewed = result::number) {
    auto& work = make_owned<workload<weft::cpu, T>>(n);
    for (const auto& [name, keys] : {std::pair{" (sorted)", spread::sorted},
                                     {" (reversed)", spread::reversed},
                                     {" (16 values)", spread::few_valued},
                                     {" (Zipf)", spread::zipf}})
        for (std::size_t k = 0; k < 2; ++k)
            if (work.sorts[k].kind == skewed)
                work.sorts.push_back({work.sorts[k].name + name, skewed, keys});
    for (const weft::backend& backend : weft::backend::available())
        backend.visit([&]<class System>(System) { enter_weft<System>(work); });
    enter_host_peers(work);
}

} // namespace
} // namespace bench

int main(int argc, char** argv) {
    using namespace bench;
    const int threads = tbb::this_task_arena::max_concurrency();
    const weft::capabilities host = weft::parallel<weft::cpu>::capabilities();
    return run_contest(argc, argv, {"host", yardstick::best, "copy", "memcpy"}, [&] {
        constexpr std::size_t usual = std::size_t{1} << 24, odd = 15'000'017,
                              large = std::size_t{1} << 28;
        enter_size<u32>(usual, result::sorted_keys);
        enter_size<u64>(usual, result::sorted_pairs);
        enter_size<u32>(odd);
        enter_size<float>(odd);
        if (threads >= 8 && host.free_memory_bytes > 64 * large) enter_size<u32>(large);
        for (const weft::backend& backend : weft::backend::available())
            backend.visit([]<class System>(System) { enter_labelling<System>(); });
        return host.device + ", " + std::to_string(threads) + " threads";
    });
}
