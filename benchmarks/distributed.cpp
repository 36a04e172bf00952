// The distributed calls on ranks of one thread each, beside one process with as many threads:
//     mpirun -n 16 --bind-to none weft-bench-distributed [ELEMENTS]
#include "sorts/keys.hpp"

#include <weft/distributed.hpp>

#include <sched.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <functional>
#include <stdexcept>
#include <string>
#include <thread>

namespace bench {
namespace {

namespace distributed = weft::distributed;
using distributed::communicator;
using distributed::share;

#if WEFT_HAS_AVX2
using host = weft::avx2;
#else
using host = weft::cpu;
#endif

template <class T>
using column = weft::allocation<host, T>;

/// Makes the input, runs one call within `timed`, and returns a digest of this rank's output.
using task =
    std::function<u64(const share&, const std::function<void(std::function<void()>)>& timed)>;

template <class Key>
column<Key> keys_of(const share& own, keys shape, u64 offset = 0) {
    column<Key> made(own.size());
    weft::parallel<weft::cpu>::transform(weft::counting_iterator<u64>(offset + own.first()),
                                         own.size(), made.data(),
                                         grid_key<Key>{shape, own.total()});
    return made;
}

/// The ranks' digests add up to that of one process.
template <class T>
u64 digest_of(const communicator& ranks, const column<T>& part) {
    u64 digest = 0;
    for (std::size_t i = 0, first = share(ranks, part.size()).first(); i < part.size(); ++i)
        digest += scrambled(first + i) * part[i];
    return digest;
}

/// A rank that spun in MPI would take a core from the one that works.
void rest_until_all_are_here() {
    MPI_Request request{};
    MPI_Ibarrier(MPI_COMM_WORLD, &request);
    for (int is_done = 0; MPI_Test(&request, &is_done, MPI_STATUS_IGNORE), is_done == 0;)
        std::this_thread::sleep_for(std::chrono::milliseconds(2));
}

/// Keeps this thread on the rank's own core while it lives. Left to the scheduler, two ranks at
/// times share a core, and all others wait for them. The launcher cannot bind them, since the one
/// process needs all cores.
class own_core {
public:
    explicit own_core(const communicator& ranks) {
        sched_getaffinity(0, sizeof allowed_, &allowed_);
        std::size_t earlier = ranks.rank_on_machine() % CPU_COUNT(&allowed_), core = 0;
        while (!CPU_ISSET(core, &allowed_) || earlier-- > 0)
            ++core;
        cpu_set_t only{};
        CPU_SET(core, &only);
        sched_setaffinity(0, sizeof only, &only);
    }

    own_core(const own_core&) = delete;
    own_core& operator=(const own_core&) = delete;
    ~own_core() { sched_setaffinity(0, sizeof allowed_, &allowed_); }

private:
    cpu_set_t allowed_{};
};

struct timing {
    double seconds = 1e9;
    u64 digest = 0, bytes = 0;
};

/// The best of five runs.
timing time_on(const communicator& ranks, int threads, std::size_t n, const task& run) {
    const auto scope = weft::context<host>(threads).make_current();
    timing best;
    for (int k = 0; k < 5; ++k)
        best.digest = run(share::evenly(ranks, n), [&](const std::function<void()>& call) {
            ranks.together([] {});
            const u64 before = ranks.bytes_sent();
            const double start = MPI_Wtime();
            call();
            best.seconds = std::min(best.seconds, MPI_Wtime() - start);
            best.bytes = ranks.bytes_sent() - before;
        });
    for (u64* const own : {&best.digest, &best.bytes})
        *own = distributed::sum<weft::cpu>(ranks, own, 1);
    return best;
}

void compare(const communicator& ranks, const std::string& name, std::size_t n, const task& run) {
    const timing alone =
        ranks.rank() == 0 ? time_on({}, static_cast<int>(ranks.size()), n, run) : timing{};
    rest_until_all_are_here();
    const own_core bound(ranks);
    const timing shared = time_on(ranks, 1, n, run);
    if (ranks.rank() != 0) return;
    if (shared.digest != alone.digest) throw std::runtime_error(name + ": the results differ");
    std::printf("%-34s %11zu %9.1f %9.1f %6.2f %7.1f\n", name.c_str(), n, 1e3 * alone.seconds,
                1e3 * shared.seconds, shared.seconds / alone.seconds,
                static_cast<double>(shared.bytes) / static_cast<double>(n));
}

template <class Key>
void compare_sorts(const communicator& ranks, std::size_t n, const std::string& type) {
    for (const auto& [shape, name] : distributions_of<Key>()) {
        compare(ranks, "sort, " + type + ", " + name, n,
                [shape = shape](const share& own, const auto& timed) {
                    column<Key> sorted = keys_of<Key>(own, shape);
                    timed([&] { distributed::sort<host>(own.ranks(), sorted); });
                    return digest_of(own.ranks(), sorted);
                });
        if (shape != keys::uniform && shape != keys::zipf) continue;
        compare(ranks, "sort_by_key, " + type + ", " + name, n,
                [shape = shape](const share& own, const auto& timed) {
                    column<Key> sorted = keys_of<Key>(own, shape);
                    column<u32> values = keys_of<u32>(own, keys::uniform, own.total());
                    timed([&] { distributed::sort_by_key<host>(own.ranks(), sorted, values); });
                    return digest_of(own.ranks(), values);
                });
    }
}

void compare_others(const communicator& ranks, std::size_t n) {
    compare(ranks, "sum", n, [](const share& own, const auto& timed) {
        const column<u32> in = keys_of<u32>(own, keys::uniform);
        u64 total = 0;
        timed([&] { total = distributed::sum<host>(own.ranks(), in.begin(), in.size()); });
        return own.ranks().rank() == 0 ? total : 0;
    });
    compare(ranks, "inclusive_scan", n, [](const share& own, const auto& timed) {
        column<u32> in = keys_of<u32>(own, keys::uniform);
        timed([&] {
            distributed::inclusive_scan<host>(own.ranks(), in.begin(), in.size(), in.begin(),
                                              std::plus<>{});
        });
        return digest_of(own.ranks(), in);
    });
    compare(ranks, "group_by, Zipf", n / 4, [](const share& own, const auto& timed) {
        const column<u32> in = keys_of<u32>(own, keys::zipf);
        column<u32> groups(in.size()), sums(in.size());
        timed([&] {
            sums.resize(distributed::group_by<host>(own.ranks(), in.begin(), in.size(), in.begin(),
                                                    groups.begin(), sums.begin(), std::plus<>{}));
        });
        return digest_of(own.ranks(), sums);
    });
    compare(ranks, "inner_join, one match each", n / 8, [](const share& own, const auto& timed) {
        const column<u64> in = keys_of<u64>(own, keys::uniform);
        weft::row_pairs<host> pairs;
        timed([&] {
            pairs = distributed::inner_join<host>(own.ranks(), in.begin(), in.size(), in.begin(),
                                                  in.size());
        });
        return digest_of(own.ranks(), pairs.right);
    });
    compare(ranks, "connected_components, an edge each", n / 8,
            [](const share& own, const auto& timed) {
                column<u32> from = keys_of<u32>(own, keys::uniform),
                            to = keys_of<u32>(own, keys::uniform, own.total()), labels(own.size());
                for (column<u32>* const ends : {&from, &to})
                    for (u32& node : *ends)
                        node = static_cast<u32>(node % own.total());
                timed([&] {
                    distributed::connected_components<host>(own.ranks(), from.begin(), to.begin(),
                                                            from.size(), labels);
                });
                return digest_of(own.ranks(), labels);
            });
}

} // namespace
} // namespace bench

int main(int argc, char** argv) {
    int provided = 0, status = EXIT_SUCCESS;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
    try {
        const bench::communicator ranks(MPI_COMM_WORLD);
        const std::size_t n = argc > 1 ? std::stoull(argv[1]) : ranks.size() << 23;
        if (ranks.rank() == 0)
            std::printf("%zu ranks; the best ms of one process and of the ranks, their ratio, and "
                        "the bytes sent for each element\n",
                        ranks.size());
        ranks.together([&] {
            bench::compare_sorts<bench::u32>(ranks, n, "u32");
            bench::compare_sorts<bench::u64>(ranks, n, "u64");
            bench::compare_others(ranks, n);
        });
    } catch (const std::exception& failure) {
        (void)std::fprintf(stderr, "%s\n", failure.what());
        status = EXIT_FAILURE;
    }
    MPI_Finalize();
    return status;
}
