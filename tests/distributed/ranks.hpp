// Each rank makes the whole input, takes its stretch, and checks its stretch of the whole output.
#pragma once

#include "support/conformance.hpp"
#include "support/data.hpp"

#include <weft/distributed.hpp>

#include <cstddef>
#include <vector>

namespace test {

namespace distributed = weft::distributed;

#if WEFT_HAS_CUDA
using first_system = weft::cuda;
#elif WEFT_HAS_VULKAN
using first_system = weft::vulkan;
#elif WEFT_HAS_AVX2 && !defined(__clang_analyzer__)
using first_system = weft::avx2;
#else
using first_system = weft::cpu;
#endif

class on_ranks : public on_system<first_system> {
protected:
    const distributed::communicator ranks{MPI_COMM_WORLD};

    /// Calls `run(System{})`, with cpu on every third rank.
    template <class Run>
    void on_own_system(const Run& run) const {
        if (ranks.rank() % 3 == 1)
            run(weft::cpu{});
        else
            run(first_system{});
    }

    /// Ways to share `n` elements: evenly, all on the last rank, and unevenly with none on rank 1.
    std::vector<distributed::share> shares_of(std::size_t n) const {
        const std::size_t own = ranks.rank(), last = ranks.size() - 1;
        const auto first = [&](std::size_t rank) {
            const std::size_t steps = rank > 1 ? rank - 1 : rank;
            return rank > last ? n : n * steps * steps / (last * last + 2);
        };
        return {distributed::share::evenly(ranks, n),
                {ranks, own == last ? n : 0},
                {ranks, first(own + 1) - first(own)}};
    }
};

template <class T>
std::vector<T> stretch(const std::vector<T>& whole, const distributed::share& own) {
    const auto at = [&](std::size_t k) {
        return whole.begin() + static_cast<std::ptrdiff_t>(std::min(k, whole.size()));
    };
    return {at(own.first()), at(own.end())};
}

/// Whether the ranks' parts, joined in their order, are the whole.
template <class T>
::testing::AssertionResult joins_to(const distributed::communicator& ranks,
                                    const std::vector<T>& part, const std::vector<T>& whole) {
    const distributed::share own(ranks, part.size());
    if (own.total() != whole.size())
        return ::testing::AssertionFailure() << own.total() << " in all, not " << whole.size();
    if constexpr (std::is_arithmetic_v<T>)
        return same(part, stretch(whole, own));
    else
        return ::testing::AssertionResult(part == stretch(whole, own));
}

} // namespace test
