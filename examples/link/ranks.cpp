#include "ranks.hpp"

#include "../common/command_line.hpp"
#include "words.hpp"

#ifdef WEFT_LINK_WITH_MPI
#include <mpi.h>
#endif

#include <algorithm>
#include <climits>
#include <cstdint>
#include <cstdlib>
#include <exception>
#include <span>
#include <vector>

namespace linker {
namespace {

/// Starting MPI takes longer than a small job, so it waits for a sign from a launcher.
bool is_launched() {
    const auto is_set = [](const char* name) { return secure_getenv(name) != nullptr; };
    return is_set("OMPI_COMM_WORLD_SIZE") || is_set("PMIX_RANK") || is_set("PMI_RANK");
}

#ifdef WEFT_LINK_WITH_MPI

class world {
public:
    rank own;

    world() {
        int provided = 0, member = 0, size = 0, on_machine = 0;
        MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
        MPI_Comm_rank(MPI_COMM_WORLD, &member);
        MPI_Comm_size(MPI_COMM_WORLD, &size);
        MPI_Comm machine{};
        MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, member, MPI_INFO_NULL, &machine);
        MPI_Comm_rank(machine, &on_machine);
        MPI_Comm_free(&machine);
        own = {{static_cast<unsigned>(member), static_cast<unsigned>(size),
                [this](std::span<const std::uint64_t> words) { return all_gather(words); }},
               static_cast<unsigned>(on_machine)};
    }
    world(const world&) = delete;
    world& operator=(const world&) = delete;
    /// A launcher ends all ranks once one exits with a failure, so none leaves before the report.
    ~world() {
        MPI_Barrier(MPI_COMM_WORLD);
        MPI_Finalize();
    }

    void run(const std::function<void(const rank&)>& work) {
        try {
            work(own);
            exchange_sizes(0);
        } catch (const example::reported_failure&) {
            throw;
        } catch (const std::exception& failure) {
            // The others hear of it at their next exchange, so none is left waiting.
            exchange_sizes(failed);
            example::report(failure);
            throw example::reported_failure();
        }
    }

private:
    static constexpr int failed = -1;

    /// Throws if the first rank that has failed is another.
    std::vector<int> exchange_sizes(int size) const {
        std::vector<int> sizes(own.team.size);
        MPI_Allgather(&size, 1, MPI_INT, sizes.data(), 1, MPI_INT, MPI_COMM_WORLD);
        const auto first = std::ranges::find(sizes, failed);
        if (first != sizes.end() && first != sizes.begin() + own.team.member)
            throw example::reported_failure();
        return sizes;
    }

    std::vector<std::uint64_t> all_gather(std::span<const std::uint64_t> words) const {
        if (words.size() > INT_MAX / own.team.size)
            refuse("a rank has more to send than an MPI message holds");
        const std::vector<int> sizes = exchange_sizes(static_cast<int>(words.size()));
        std::vector<int> starts{0};
        for (const int size : sizes)
            starts.push_back(starts.back() + size);
        std::vector<std::uint64_t> all(static_cast<std::size_t>(starts.back()));
        exchange_sizes(0); // each has the memory
        MPI_Allgatherv(words.data(), static_cast<int>(words.size()), MPI_UINT64_T, all.data(),
                       sizes.data(), starts.data(), MPI_UINT64_T, MPI_COMM_WORLD);
        return all;
    }
};

#endif

} // namespace

void on_every_rank(const std::function<void(const rank&)>& work) {
    if (!is_launched()) return work({});
#ifdef WEFT_LINK_WITH_MPI
    world().run(work);
#else
    refuse(
        "this build has no MPI; install it (libopenmpi-dev), and build with -DWEFT_ENABLE_MPI=ON");
#endif
}

} // namespace linker
